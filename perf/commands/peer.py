"""got10k's side of each job. It runs in the input's folder, and imports nothing of trackbench's.

Its experiments are made without their constructors, which would download OTB. Annotations are read once,
although got10k's own datasets read them again for each tracker.
"""

import json
from pathlib import Path

import numpy as np
from got10k.experiments import ExperimentGOT10k, ExperimentOTB
from got10k.trackers import Tracker
from mine import box_in
from PIL import Image


class Reader(Tracker):
    def __init__(self, name, work):
        super().__init__(name, is_deterministic=True)
        self.work = work

    def init(self, image, box):
        self.update(image)

    def update(self, image):
        return box_in(np.asarray(image), self.work)


class Clips(list):
    def __init__(self, annotations):
        super().__init__(
            (sorted(map(str, path.parent.glob("*.jpg"))), np.loadtxt(path, delimiter=","))
            for path in annotations.values()
        )
        self.seq_names = list(annotations)


def experiment_on(annotations, results):
    experiment = ExperimentOTB.__new__(ExperimentOTB)
    experiment.dataset, experiment.result_dir, experiment.report_dir = Clips(annotations), results, "out"
    experiment.nbins_iou, experiment.nbins_ce = 21, 51
    return experiment


def run(trackers=1, work=0, report=False):
    annotations = {path.parent.name: path for path in sorted(Path("clips").glob("*/groundtruth.txt"))}
    experiment = experiment_on(annotations, "out/results/clips")
    names = [f"reader{copy}" for copy in range(trackers)]
    for name in names:
        experiment.run(Reader(name, work))
    if report:
        experiment.report(names)


def run_on_mosaics():
    """got10k reads no mosaics, so this is what its users write."""
    Path("out/results/clips/reader").mkdir(parents=True)
    for clip in Path("clips").iterdir():
        boxes = []
        for path in sorted(clip.glob("*.png")):
            mosaic = np.asarray(Image.open(path))
            height, width = mosaic.shape[0] // 5, mosaic.shape[1] // 5
            tiles = mosaic.reshape(height, 5, width, 5).transpose(0, 2, 1, 3)
            boxes.append(box_in(tiles.reshape(height, width, 25).astype("f4")))
        np.savetxt(f"out/results/clips/reader/{clip.name}.txt", boxes, "%.3f", ",")


def on_result_sets():
    annotations = {path.parent.name: path for path in sorted(Path("truth").glob("*/groundtruth.txt"))}
    return experiment_on(annotations, "sets"), sorted(path.name for path in Path("sets").iterdir())


def curves_of(experiment, tracker):
    """The scoring inside `report`: each sequence's success and precision curves."""
    curves = []
    for name, (_, truth) in zip(experiment.dataset.seq_names, experiment.dataset, strict=True):
        boxes = np.loadtxt(f"sets/{tracker}/{name}.txt", delimiter=",")
        boxes[0] = truth[0]
        curves.append(experiment._calc_curves(*experiment._calc_metrics(boxes, truth)))
    return [np.array(part) for part in zip(*curves, strict=True)]


def score():
    experiment, trackers = on_result_sets()
    save({tracker: curves_of(experiment, tracker)[0].mean() for tracker in trackers})


def report():
    experiment, trackers = on_result_sets()
    save({name: scores["overall"]["success_score"] for name, scores in experiment.report(trackers).items()})


def export():
    """Success and precision plots, overall and for each attribute, from curves that are computed once."""
    experiment, trackers = on_result_sets()
    curves = {tracker: curves_of(experiment, tracker) for tracker in trackers}
    for attribute, names in json.loads(Path("attributes.json").read_text()).items():
        members = np.isin(experiment.dataset.seq_names, names)
        performance = {}
        for tracker, both in curves.items():
            success, precision = (part[members].mean(axis=0).tolist() for part in both)
            overall = {"success_curve": success, "success_score": np.mean(success)}
            overall |= {"precision_curve": precision, "precision_score": precision[20]}
            performance[tracker] = {"overall": overall}
        experiment.report_dir = f"out/{attribute}"
        (folder := Path(experiment.report_dir, trackers[0])).mkdir(parents=True)
        (folder / "performance.json").write_text(json.dumps(performance))
        experiment.plot_curves(trackers)
    save({tracker: success.mean() for tracker, (success, _) in curves.items()})


def submit():
    ExperimentGOT10k("GOT-10k", "test", result_dir="results").report(["mine"])
    Path("results/GOT-10k/mine.zip").replace("out/mine.zip")


def save(scores):
    rows = [{"tracker": tracker, "auc": auc} for tracker, auc in scores.items()]
    Path("out/scores.json").write_text(json.dumps(rows))
