"""Parity with the installed got10k package, and the bridge in both directions."""

import shutil

import cv2
import numpy as np
import pytest
from got10k.datasets import OTB
from got10k.experiments import ExperimentGOT10k, ExperimentOTB, ExperimentUAV123
from got10k.trackers import Tracker as Got10kTracker

from trackbench.benchmark import evaluate, load_dataset, score, submit, to_got10k
from trackbench.datasets import UsageError
from trackbench.trackers import Tracker
from trackbench.trackers.registry import resolve


class Drift(Got10kTracker):
    """Moves by the frame's colour, and changes its box in place as many trackers do."""

    def __init__(self):
        super().__init__("Drift", is_deterministic=True)

    def init(self, image, box):
        self.box = box

    def update(self, image):
        self.box[:2] += np.asarray(image)[0, 0, [0, 2]] / 50
        return self.box


class ReadsItsOwnFrames(Drift):
    def update(self, image):
        return super().update(image.astype(float))

    def track(self, img_files, box, visualize=False):
        self.init(cv2.imread(img_files[0]), box)
        return np.array([box.copy(), *(self.update(cv2.imread(file)).copy() for file in img_files[1:])]), None


class ShiftsItsBoxes(Drift):
    def track(self, img_files, box, visualize=False):
        return super().track(img_files, box - 1)


class Forgetful(Tracker):
    """Loses the target in every third frame, and would go wrong if its state outlived a sequence."""

    count = 0

    def init(self, frame, box):
        self.box = box

    def update(self, frame):
        self.count += 1
        return None if self.count % 3 == 0 else self.box._replace(x=self.box.x - self.count)


@pytest.fixture
def got10k_root(tmp_path):
    random = np.random.default_rng(0)
    lengths = {"GOT-10k_Val_000001": 5, "GOT-10k_Val_000002": 14}
    for name, frames in lengths.items():
        folder = tmp_path / "data/val" / name
        folder.mkdir(parents=True)
        for number in range(1, frames + 1):
            cv2.imwrite(str(folder / f"{number:08}.jpg"), np.full((48, 64, 3), (20, 90, 200), np.uint8))
        np.savetxt(folder / "groundtruth.txt", random.normal([2, 20, 30, 30], 3, (frames, 4)), "%.2f", ",")
        for label in ("cover", "absence", "cut_by_image"):
            np.savetxt(folder / f"{label}.label", (np.arange(frames) + 1) % 4, "%d")
        (folder / "meta_info.ini").write_text("[METAINFO]\nresolution: (64, 48)\n")
    (tmp_path / "data/val/list.txt").write_text("\n".join(lengths))
    return tmp_path / "data"


@pytest.mark.parametrize("cls", [Drift, ReadsItsOwnFrames])
def test_a_got10k_tracker_gives_the_same_boxes_here(got10k_root, cls):
    sequence = load_dataset(f"got10k={got10k_root}")[1]
    theirs, _ = cls().track([str(file) for file in sequence.video.files], np.array(sequence.first_box))
    tracker = resolve(cls).create()
    first, *rest = sequence.video
    tracker.init(first, sequence.first_box)
    assert [tracker.update(frame) for frame in rest] == theirs[1:].tolist()


def test_work_hidden_in_track_is_refused():
    with pytest.raises(UsageError, match="does more than read images"):
        resolve(ShiftsItsBoxes).create()


def test_our_tracker_runs_in_their_experiment_and_both_score_it_alike(got10k_root, tmp_path, monkeypatch):
    monkeypatch.setattr(ExperimentGOT10k, "plot_curves", lambda *arguments: None)
    experiment = ExperimentGOT10k(
        str(got10k_root), "val", str(tmp_path / "results"), str(tmp_path / "reports")
    )
    experiment.run(to_got10k(Forgetful))
    boxes = np.loadtxt(
        tmp_path / "results/GOT-10k/Forgetful/GOT-10k_Val_000002/GOT-10k_Val_000002_001.txt", delimiter=","
    )
    assert (boxes[0, 0] - boxes[:5, 0]).tolist() == pytest.approx([0, 1, 2, 2, 4])

    theirs = experiment.report(["Forgetful"])["Forgetful"]["overall"]
    evaluation = evaluate(load_dataset(f"got10k={got10k_root}"), results=tmp_path / "results")
    [ours] = evaluation.trackers
    assert [evaluation.mean(ours.metrics[key]) for key in ("ao", "sr50")] == pytest.approx(
        [theirs["ao"], theirs["sr"]]
    )
    np.testing.assert_allclose(evaluation.mean(ours.curves["success"]), theirs["succ_curve"])

    archive = submit(f"got10k={got10k_root}", results=tmp_path / "results", out=tmp_path, partial=True)
    shutil.unpack_archive(archive, tmp_path / "results/GOT-10k/packed")
    assert experiment.report(["packed"])["packed"]["overall"]["ao"] == theirs["ao"]


class Annotations(list):
    """What an experiment's report needs of a dataset."""

    def __init__(self, names, boxes):
        super().__init__((None, rows) for rows in boxes)
        self.seq_names = names


@pytest.mark.parametrize(
    ("kind", "cls", "tracker"),
    [("otb100", ExperimentOTB, "SiamBAN"), ("uav123", ExperimentUAV123, "SiamRPN-rerun")],
)
def test_it_reads_our_results_and_agrees_on_every_sequence(reference_data, tmp_path, kind, cls, tracker):
    dataset = load_dataset(f"{kind}={reference_data}/annotations/{kind}")
    results = reference_data / "results" / kind
    folder = submit(dataset, tracker, results=results, out=tmp_path, format="got10k-toolkit")
    truth = [np.pad(s.groundtruth, ((s.slack.leading, 0), (0, 0)), "edge") for s in dataset]
    experiment = cls.__new__(cls)  # the constructor downloads the images
    vars(experiment).update(nbins_iou=21, nbins_ce=51, result_dir=folder.parent, report_dir=tmp_path)
    vars(experiment).update(
        dataset=Annotations([s.name for s in dataset], truth), plot_curves=lambda names: None
    )
    theirs = experiment.report([tracker])[tracker]["seq_wise"]
    ours = score(dataset, results=results, trackers=[tracker], protocol="got10k", by="sequence")
    for row in ours[ours.sequence != "Tiger1"].itertuples():
        expected = theirs[row.sequence]["success_score"], theirs[row.sequence]["precision_score"]
        assert (row.auc, row.dp20) == pytest.approx(expected, abs=1e-12)


@pytest.mark.filterwarnings("ignore")
def test_our_otb_names_and_boxes_are_theirs(reference_data):
    theirs = OTB(str(reference_data / "video/OTB"), download=False)
    ours = load_dataset(f"otb100={reference_data}/video/OTB")
    assert theirs.seq_names == [sequence.name for sequence in ours]
    files, boxes = theirs["Jogging.2"]
    assert (files, boxes.tolist()) == (
        [*map(str, ours["Jogging.2"].video.files)],
        ours["Jogging.2"].groundtruth.tolist(),
    )
