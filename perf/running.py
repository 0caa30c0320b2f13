"""Time the runner beside got10k's own loop, beside itself on one worker, and beside Pillow and NumPy.

    TRACKBENCH_REFERENCE_DATA=... python perf/running.py jpeg|small|three|compute|mosaic [--rounds 1]

Each side is a new process. `whole` is its wall time, with imports and, for `bench run`, scoring. `loop` is
the time inside the peer's loop or inside `run(...)`, which includes starting the workers.
"""

import argparse
import itertools
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

TRACKERS = """
class Reader:
    def __init__(self, copy=0, view="rgb"):
        self.view = view

    def init(self, frame, box):
        self.box = box
        self.update(frame)

    def update(self, frame):
        getattr(frame, self.view)[0, 0, 0]
        return self.box


class Busy(Reader):
    def update(self, frame):
        frame.rgb[0, 0, 0]
        sum(number * number for number in range(100_000))
        return self.box
"""
GOT10K = """
import sys, time
from pathlib import Path
import numpy as np
from got10k.experiments import ExperimentOTB
from got10k.trackers import Tracker

class Reader(Tracker):
    def init(self, image, box):
        self.box = box
        self.update(image)

    def update(self, image):
        np.asarray(image)[0, 0, 0]
        return self.box

class Clips(list):
    seq_names = sorted(path.name for path in Path("clips").iterdir())

started = time.perf_counter()
experiment = ExperimentOTB.__new__(ExperimentOTB)  # its constructor would download OTB
experiment.result_dir = "runs"
experiment.dataset = Clips(
    (sorted(map(str, clip.glob("*.jpg"))), np.loadtxt(clip / "groundtruth.txt", delimiter=","))
    for clip in sorted(Path("clips").iterdir())
)
for copy in range(int(sys.argv[1])):
    experiment.run(Reader(f"reader{copy}"))
print(time.perf_counter() - started)
"""
PILLOW = """
import time
from pathlib import Path
import numpy as np
from PIL import Image

started = time.perf_counter()
for path in sorted(Path("clips").glob("*/*.png")):
    mosaic = np.asarray(Image.open(path))
    height, width = mosaic.shape[0] // 5, mosaic.shape[1] // 5
    cube = mosaic.reshape(height, 5, width, 5).transpose(0, 2, 1, 3).reshape(height, width, 25).astype("f4")
print(time.perf_counter() - started)
"""
API = """
import sys, time
from trackbench.benchmark import run

started = time.perf_counter()
assert not run(sys.argv[1], sys.argv[2], workers=int(sys.argv[3]) or None).failures
print(time.perf_counter() - started)
"""


def write_clips(root: Path, sources: list[list[Path]], count: int, laps: int) -> None:
    """Each clip plays one source's frames so many times."""
    for number, files in zip(range(count), itertools.cycle(sources)):
        clip = root / "clips" / f"clip{number}"
        clip.mkdir(parents=True)
        (clip / "groundtruth.txt").write_text("20,20,40,40\n" * len(files) * laps)
        for index, source in enumerate(files * laps, 1):
            shutil.copyfile(source, clip / f"{index:05}{source.suffix}")


def as_sixteen_bits(source: Path, target: Path) -> Path:
    """A real 8-bit mosaic as HOT stores one: whole tiles, and 9 bits in 16."""
    mosaic = np.asarray(Image.open(source))[:1080, :2045].astype(np.uint16)
    Image.fromarray(2 * mosaic + np.random.default_rng(0).integers(2, size=mosaic.shape, dtype="u2")).save(
        target
    )
    return target


def timed(root: Path, *arguments: str) -> tuple[float, str]:
    shutil.rmtree(root / "runs", ignore_errors=True)
    started = time.perf_counter()
    done = subprocess.run([sys.executable, *arguments], cwd=root, capture_output=True, text=True, check=True)
    return time.perf_counter() - started, done.stdout.splitlines()[-1]


def ours(root: Path, trackers: str, dataset: str, workers: int = 0) -> tuple[float, float]:
    options = [
        "--trackers",
        trackers,
        "--datasets",
        dataset,
        "--no-report",
        *[f"--workers={workers}"] * (workers > 0),
    ]
    whole, _ = timed(root, "-m", "trackbench.benchmark", "run", *options)
    return whole, float(timed(root, "-c", API, trackers, dataset, str(workers))[1])


def peer(root: Path, script: str, *arguments: str) -> tuple[float, float]:
    whole, loop = timed(root, "-c", script, *arguments)
    return whole, float(loop)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=["jpeg", "small", "three", "compute", "mosaic"])
    parser.add_argument("--rounds", type=int, default=1)
    case, rounds = vars(parser.parse_args()).values()
    data = Path(os.environ["TRACKBENCH_REFERENCE_DATA"])
    otb = [sorted(folder.glob("*.jpg")) for folder in sorted(data.glob("video/OTB/*/img"))]
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        (root / "mine.py").write_text(TRACKERS)
        dataset = "folder:nir=clips" if case == "mosaic" else "folder=clips"
        if case == "mosaic":
            real = sorted(data.glob("spectral/ximea-nir-5x5/*.png"))
            write_clips(root, [[as_sixteen_bits(path, root / path.name) for path in real]], 6, 60)
            sides = (peer, PILLOW), (ours, "mine.py:Reader:view=cube", dataset)
        elif case == "compute":
            write_clips(root, otb, 11, 1)
            sides = (ours, "mine.py:Busy", dataset, 1), (ours, "mine.py:Busy", dataset, 2)
        else:
            others = {path.parent for path in data.glob("video/**/*.jpg")} - {
                files[0].parent for files in otb
            }
            clips = (
                otb if case == "small" else [*otb, *(sorted(each.glob("*.jpg")) for each in sorted(others))]
            )
            write_clips(root, clips, 4 * len(clips), 2)
            copies = 3 if case == "three" else 1
            trackers = ",".join(f"mine.py:Reader:copy={copy}" for copy in range(copies))
            sides = (peer, GOT10K, str(copies)), (ours, trackers, dataset)
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
        timed(
            root,
            "-m",
            "trackbench.benchmark",
            "run",
            "--trackers=still",
            f"--datasets={dataset}",
            "--no-report",
        )
        if hasattr(os, "sync"):
            os.sync()
        times = [[side(root, *arguments) for side, *arguments in sides] for _ in range(rounds)]
    for column, name in enumerate(("whole", "loop")):
        before, after = (statistics.median(pair[side][column] for pair in times) for side in (0, 1))
        print(f"{case} {name}: baseline {before:.2f} s, trackbench {after:.2f} s, {before / after:.2f}×")


if __name__ == "__main__":
    main()
