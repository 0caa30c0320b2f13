import shutil
import zipfile

import numpy as np
import pytest
from scipy.io import savemat

from trackbench.benchmark import evaluate
from trackbench.datasets import InputError, UsageError

AUC = (20 + 5 * 16) / 6 / 21  # a perfect first frame, then five with an IoU of 26/34


def scores(dataset, results, **options):
    evaluation = evaluate(dataset, results=results, **options)
    assert evaluation.left_out == {}
    return {t.name: pytest.approx(evaluation.mean(t.metrics["auc"])) for t in evaluation.trackers}


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize(
    "pattern",
    [
        "KCF/{}.txt",
        "KCF/{}.CSV",
        "KCF/{}_001.txt",
        "KCF/{}_KCF.txt",
        "KCF/{}_gt.txt",
        "KCF/{}_v2_final.txt",
        "KCF/uav_{}.txt",
        "KCF/KCF/{}.txt",
        "KCF/default/{}.txt",
        "KCF/OTB100/{}.txt",
        "KCF/{0}/{0}_001.txt",
        "KCF_tracking_result/{}.txt",
    ],
)
def test_layouts(dataset, write, tmp_path, pattern, zipped):
    write(f"all/{pattern}")
    [folder] = (tmp_path / "all").iterdir()
    for clutter in (".DS_Store", "__MACOSX/._car11.txt", "readme.txt", "car11_score.txt"):
        (folder / clutter).parent.mkdir(exist_ok=True)
        (folder / clutter).write_bytes(b"\0\1")
    own = folder
    if zipped:
        own = shutil.make_archive(folder, "zip", folder)
        shutil.rmtree(folder)
    assert scores(dataset, tmp_path / "all") == scores(dataset, own) == {"KCF": AUC}


def test_trackers_below_a_benchmark_level_or_a_parameter_level(dataset, write, tmp_path):
    for folder in ("OTB2015/A", "OTB2015/B", "dimp/dimp18", "dimp/dimp50", "ostrack_256", "ostrack_384"):
        write(f"all/{folder}/{{}}.txt")
    write("all/UAV123/A/{}.txt", only=slice(1))
    for name in ("bike1", "bike2", "bike3"):
        (tmp_path / f"all/UAV123/A/{name}.txt").touch()
    expected = dict.fromkeys(["A", "B", "dimp/dimp18", "dimp/dimp50", "ostrack_256", "ostrack_384"], AUC)
    assert scores(dataset, tmp_path / "all") == expected
    assert scores(dataset, shutil.make_archive(tmp_path / "rivals", "zip", tmp_path, "all")) == expected
    assert scores(dataset, tmp_path / "all", trackers=["OSTrack-256"]) == {"ostrack_256": AUC}
    with pytest.raises(UsageError, match="ostrack_256"):
        scores(dataset, tmp_path / "all", trackers=["ostrack_25"])


@pytest.mark.parametrize("pattern", ["T/{{}}_00{}.txt", "T/default_00{}/{{}}.txt", "T_00{}/{{}}.txt"])
def test_repeated_runs_are_averaged(dataset, write, tmp_path, pattern):
    write(pattern.format(1))
    write(pattern.format(2), shift=0)
    [tracker] = evaluate(dataset, results=tmp_path).trackers
    assert (tracker.name, tracker.metrics["auc"][0]) == ("T", pytest.approx((AUC + 20 / 21) / 2))
    assert tracker.spread["auc"] == pytest.approx(np.std([AUC, 20 / 21], ddof=1))


@pytest.mark.parametrize("pattern", ["T/{}_time.txt", "T/times/{}_time.txt", "T/times/{}.txt"])
def test_speed_is_frames_over_total_time_and_needs_every_sequence(dataset, write, tmp_path, pattern):
    write("T/{}.txt")
    seconds = np.array([0.5, 0.1, 0.1, 0.1, 0.1, 0.1])
    write(pattern, change=lambda _: seconds, only=slice(2))
    assert evaluate(dataset, results=tmp_path).trackers[0].fps is None
    write(pattern, change=lambda _: np.c_[seconds / 2, seconds * 1.5], only=slice(2, 3))
    assert evaluate(dataset, results=tmp_path / "T").trackers[0].fps == pytest.approx(6)


def test_matlab_structs_of_several_trackers_in_one_folder(dataset, tmp_path):
    for sequence in dataset:
        for tracker, shift in [("KCF", 4), ("C_COT", 0)]:
            boxes = (sequence.groundtruth + [shift, 0, 0, 0]).astype(np.uint8)  # noqa: RUF005
            cell = np.array([{"type": "rect", "res": boxes, "fps": 25}, {"type": "rect", "res": boxes[3:]}])
            savemat(tmp_path / f"{sequence.name}_{tracker}.mat", {"results": cell})
    assert scores(dataset, tmp_path) == {"KCF": AUC, "C_COT": 20 / 21}
    assert evaluate(dataset, results=tmp_path).trackers[0].fps == pytest.approx(25)


def test_a_kaggle_table_in_any_order(dataset, tmp_path):
    rows = [
        f"{s.name}_{n},{x + 4},{y},{w},{h}"
        for s in dataset
        for n, (x, y, w, h) in enumerate(s.groundtruth, 1)
    ]
    (tmp_path / "T.csv").write_text("\n".join(["ID,x,y,width,height", *reversed(rows)]))
    assert scores(dataset, tmp_path) == scores(dataset, tmp_path / "T.csv") == {"T": AUC}
    (tmp_path / "T.csv").write_text("\n".join(["ID,x,y,width,height", *rows[1:]]))
    assert "no row for car1_1_1" in evaluate(dataset, results=tmp_path).left_out["T"]


def test_a_similar_name_never_stands_in_for_a_missing_sequence(dataset, write, tmp_path):
    write("T/{}.txt")
    (tmp_path / "T/car1_1.txt").rename(tmp_path / "T/car1_1_s.txt")
    assert "no file for car1_1" in evaluate(dataset, results=tmp_path).left_out["T"]


@pytest.mark.parametrize("twin", ["jogging_1.txt", "Jogging.1_001.txt", "Jogging.1 (1).txt", "Jogging.1.csv"])
def test_two_files_for_one_sequence(dataset, write, tmp_path, twin):
    write("T/{}.txt")
    shutil.copy(tmp_path / "T/Jogging.1.txt", tmp_path / "T" / twin)
    reason = evaluate(dataset, results=tmp_path).left_out["T"]
    assert "two files for one sequence" in reason
    assert twin in reason


@pytest.mark.parametrize(
    ("member", "megabytes", "message"),
    [
        ("../car11.txt", 0, "leads out"),
        ("/tmp/car11.txt", 0, "leads out"),
        ("a\\..\\..\\car11.txt", 0, "leads out"),
        ("a/" * 20 + "car11.txt", 0, "folders deep"),
        ("car11.txt", 1, "131072 rows"),
        ("car11.txt", 65, "expands to more than"),
        ("car11.txt", 2, "too large"),
    ],
)
def test_a_hostile_zip_is_refused_and_the_rest_scored(dataset, write, tmp_path, member, megabytes, message):
    write("good/{}.txt")
    with zipfile.ZipFile(tmp_path / "bad.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(member, b"1,1,1,1\n" * (megabytes << 17))
    evaluation = evaluate(dataset, results=tmp_path)
    assert [tracker.name for tracker in evaluation.trackers] == ["good"]
    assert message in evaluation.left_out["bad"]


def test_folders_without_results_are_named(dataset, write, tmp_path):
    with pytest.raises(InputError, match="no file is named after a sequence"):
        evaluate(dataset, results=tmp_path)
    write("good/{}.txt")
    (tmp_path / "empty").mkdir()
    (tmp_path / "cut.zip").write_bytes(b"PK")
    (tmp_path / "packed.7z").touch()
    assert evaluate(dataset, results=tmp_path).left_out.keys() == {"empty", "cut", "packed"}
