"""KCF beside OpenCV's and the authors', and the speed of the correlation filters.

    OMP_NUM_THREADS=1 python perf/filters.py [kcf|csrt|speed ...]

`kcf` and `csrt` read the OTB clips and the authors' results from TRACKBENCH_REFERENCE_DATA.
"""

import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from scipy.io import loadmat

from trackbench.benchmark import run, score
from trackbench.datasets import Box, Frame, load_dataset
from trackbench.datasets.synthetic.staging import Stage
from trackbench.datasets.synthetic.stock import Stock
from trackbench.trackers.registry import resolve

AUTHORS_SETTINGS = {"sigma": 0.5, "interp_factor": 0.02, "output_sigma_factor": 0.1}


class OpenCv:
    def __init__(self, kind, **settings):
        self.kind, self.settings = kind, settings

    def init(self, frame, box):
        cls = getattr(cv2, f"Tracker{self.kind}")
        parameters = cls.Params()
        for name, value in self.settings.items():
            setattr(parameters, name, value)
        self.tracker = cls.create(parameters)
        self.tracker.init(cv2.cvtColor(frame.rgb, cv2.COLOR_RGB2BGR), [round(value) for value in box])

    def update(self, frame):
        found, box = self.tracker.update(cv2.cvtColor(frame.rgb, cv2.COLOR_RGB2BGR))
        return box if found else None


def reference(path):
    return Path(os.environ["TRACKBENCH_REFERENCE_DATA"], path)


def compare(trackers):
    """Print each tracker's scores on the clips. Gives the clips, and each one's boxes after the first."""
    dataset, boxes = load_dataset(f"otb100={reference('video/OTB')}"), {}
    with tempfile.TemporaryDirectory() as workspace:
        result = run(trackers, dataset, workspace=workspace, workers=1)
        for row in result.scores:
            name = row["tracker"]
            files = (result.runs[dataset.name, name].folder / f"{one.name}.txt" for one in dataset)
            boxes[name] = np.vstack([np.loadtxt(path, delimiter=",")[1:] for path in files])
            lost = np.isnan(boxes[name][:, 0]).mean()
            print(
                f"{name}: AUC {row['auc']:.3f}, DP {row['dp20']:.3f}, {row['fps']:.0f} FPS, {lost:.1%} lost"
            )
    return dataset, boxes


def kcf():
    dataset, boxes = compare(
        {
            "opencv": OpenCv("KCF"),
            "opencv-no-threshold": OpenCv("KCF", detect_thresh=0),
            "opencv-authors-settings": OpenCv("KCF", detect_thresh=0, **AUTHORS_SETTINGS),
            "kcf": "kcf",
        }
    )
    published = reference("results/otb100/KCF")
    for row in score(dataset, results=published).itertuples():
        print(f"the authors' files: AUC {row.auc:.3f}, DP {row.dp20:.3f}")
    files = (published / f"{sequence.name.replace('.', '-')}_KCF.mat" for sequence in dataset)
    authors = np.vstack([loadmat(path, simplify_cells=True)["results"]["res"][1:] for path in files])
    print(f"{(boxes['kcf'] == authors).all(1).mean():.1%} of kcf's {len(authors)} boxes are the authors'")


def csrt():
    compare({"csrt": "csrt", "opencv-no-threshold": OpenCv("CSRT", psr_threshold=0)})


def speed():
    """On decoded 512×256 frames. MHT is slowest for a 40 to 64 pixel target in the middle of the frame."""
    cv2.setNumThreads(1)
    for bands, names in ((16, ("mht", "csrt", "kcf")), (25, ("mht",))):
        frames = centred_clip(bands)
        cases = [(name, side) for name in names for side in (24, 48, 64, 96)]
        rounds = [
            [frames_per_second(name, frames, Box.around(256, 128, side, side)) for name, side in cases]
            for _ in range(3)
        ]
        for (name, side), speeds in zip(cases, zip(*rounds, strict=True), strict=True):
            print(f"{name}, {bands} bands, {side}×{side} target: {statistics.median(speeds):.1f} FPS")


def centred_clip(bands):
    """Thirty generated frames, rolled so that the target starts in the middle."""
    rng = np.random.default_rng(0)
    scene = Stage(rng, Stock(), (), (512, 256), bands).scene()
    shots = [scene.shoot(time, rng) for time in range(30)]
    shift = np.subtract((256, 128), shots[0].box.centre).astype(int)
    cubes = (np.roll(shot.light, shift, (1, 0)).astype(np.float32) for shot in shots)
    return [Frame(rgb=Frame(cube).rgb, cube=cube) for cube in cubes]


def frames_per_second(name, frames, box):
    """The first frame counts too."""
    tracker, start = resolve(name).create(), time.perf_counter()
    tracker.init(frames[0], box)
    for frame in frames[1:]:
        tracker.update(frame)
    return len(frames) / (time.perf_counter() - start)


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (kcf, csrt, speed)}
    for name in sys.argv[1:] or jobs:
        jobs[name]()
