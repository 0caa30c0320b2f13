import cv2
import numpy as np
import pytest
from scipy.io import savemat

from trackbench.datasets import Box, Frame, InputError, iou
from trackbench.trackers.mht.library import Library
from trackbench.trackers.mht.tracker import Mht, Pose

RNG = np.random.default_rng(0)
SPECTRA = RNG.random((9, 6)).round(3)
SCENE = cv2.resize(RNG.dirichlet([0.3] * 3, (30, 40)), (160, 120)) @ SPECTRA[:3]


def started(box, **parameters):
    tracker = Mht(**parameters)
    tracker.init(Frame(SCENE), box)
    return tracker


@pytest.mark.parametrize(
    ("box", "pose", "cells", "support"),
    [
        (Box(60, 40, 25, 18), (49, 72, 1), 27, np.s_[11:15, 10:16]),
        (Box(30, 30, 100, 64), (62, 80, 2), 50, np.s_[21:29, 19:31]),
    ],
)
def test_geometry(box, pose, cells, support):
    tracker = started(box)
    assert (tracker.pose, tracker.cells, tracker.support) == (pose, cells, support)
    assert [group.shape[2] for group in tracker.model] == [3, 2 * 52]
    assert tracker.update(Frame(SCENE)) == box


def test_it_follows_a_zoom():
    tracker = started(Box(64, 44, 32, 32))
    for time in range(1, 21):
        zoom = cv2.getRotationMatrix2D((79.5, 59.5), 0, 1.012**time)
        box = tracker.update(Frame(cv2.warpAffine(SCENE, zoom, (160, 120))))
    assert iou(box, Box.around(80, 60, 40.6, 40.6)) > 0.85


def test_it_tells_the_target_from_a_nearer_twin_of_other_materials():
    target = SCENE[:16, :16]
    twin = target[..., ::-1]  # the same in grey
    first, second = np.full((2, 120, 160, 6), 0.3)
    first[50:66, 70:86] = second[50:66, 82:98] = target
    second[50:66, 62:78] = twin
    tracker = Mht()
    tracker.init(Frame(first), Box(70, 50, 16, 16))
    assert iou(tracker.update(Frame(second)), Box(82, 50, 16, 16)) > 0.75


def test_a_group_that_strays_loses_weight(monkeypatch):
    tracker = started(Box(60, 40, 20, 20))
    joint, astray = Pose(50, 72, 1), Pose(50, 74, 1)
    monkeypatch.setattr(tracker, "_poses", lambda responses: [joint, astray, joint])
    tracker.update(Frame(SCENE))
    strayed, agreed = np.exp([-((4 / 22) ** 2), -4, -16 / 40]).sum(), 2 + np.exp(-4 / 40)
    shift = 0.0023 * (strayed / (strayed + agreed) - 0.5)
    np.testing.assert_allclose(tracker.weights - 0.5, [shift, -shift], atol=1e-7)


WRITERS = {
    "a.npy": np.save,
    "a.MAT": lambda path, table: savemat(path, {"lib": table, "nm": np.arange(6), "sensor": "vis"}),
    "a.txt": lambda path, table: np.savetxt(path, table, header="spectra"),
    "a.csv": lambda path, table: path.write_text(
        "\ufeffBand 1;Band 2\r\n" + "\r\n".join(";".join(map(str, row)).replace(".", ",") for row in table),
        encoding="utf-8",
    ),
}


@pytest.mark.parametrize("table", [SPECTRA, SPECTRA.T], ids=["rows", "columns"])
@pytest.mark.parametrize("name", WRITERS)
def test_a_library_in_any_form(tmp_path, name, table):
    WRITERS[name](tmp_path / name, table)
    assert Library(tmp_path / name).atoms(6).tolist() == SPECTRA.tolist()


def test_a_library_gives_the_endmembers(tmp_path):
    np.save(tmp_path / "library.npy", SPECTRA / SCENE.max())
    simplex = started(Box(60, 40, 24, 24), library=tmp_path / "library.npy").simplex
    shares = simplex.abundances((SPECTRA[:3] / SCENE.max()).astype(np.float32))
    np.testing.assert_allclose(shares @ shares.T, np.eye(3), atol=1e-4)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.npy", SPECTRA * 4095, "from 0 to 1"),
        ("a.npy", SPECTRA[:, :5], "9×5, but the video has 6 bands"),
        ("a.npy", SPECTRA[:6], "rows or columns"),
        ("a.npy", SPECTRA[[0, 0]], "two different"),
        ("a.npy", SPECTRA[0], "shape"),
        ("a.npy", SPECTRA.repeat(600, 0), "up to 5000"),
        ("a.npy", SPECTRA * np.nan, "missing"),
        ("a.npy", SPECTRA * 1j, "not a readable"),
        ("a.mat", {"one": SPECTRA, "two": SPECTRA}, "one and two"),
        ("a.mat", "0.1,0.2", "not a readable"),
        ("a.csv", "470,480\n0.1,0.2", "wavelengths"),
        ("a.csv", "#DIV/0!,0.2,0.3\n0.1,0.2,0.3", "line 1: '#DIV/0!'"),
        ("a.csv", "0.1,0.2\n0.3", "line 2"),
        ("a.csv", "", "no row"),
        ("a.csv", None, "No such file"),
    ],
)
def test_a_faulty_library_is_refused_with_its_cause(tmp_path, name, content, message):
    path = tmp_path / name
    if isinstance(content, str):
        path.write_text(content)
    elif content is not None:
        (savemat if isinstance(content, dict) else np.save)(path, content)
    with pytest.raises(InputError, match=message):
        started(Box(60, 40, 24, 24), library=path)
