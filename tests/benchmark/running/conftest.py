import os
import subprocess
import sys
import time
from pathlib import Path
from textwrap import dedent

import numpy as np
import pytest
from PIL import Image

from trackbench.benchmark import run

LENGTHS = {"a": 6, "b": 9, "c": 4, "d": 5}

# Its boxes depend on the pixels, on seeded random numbers and on a count that `init` does not reset.
# It logs each start. While the file `faults` exists, `fault` is run on sequence b's third frame.
WALKER = """
import os, random, time
import numpy as np
from trackbench.trackers import Tracker

class Walker(Tracker):
    def __init__(self, step=1.0, fault="pass", pause=0.0):
        self.step, self.fault, self.pause, self.count = step, fault, pause, 0

    def init(self, frame, box):
        self.box, self.name = box, "abcd"[int(box.x) - 10]
        with open("starts.log", "a") as log:
            log.write(self.name)

    def update(self, frame):
        self.count += 1
        time.sleep(self.pause)
        if (self.name, self.count) == ("b", 2) and os.path.exists("faults"):
            exec(self.fault)
        x = self.box.x + self.step * self.count + random.random() + np.random.rand()
        return x, float(frame.rgb.mean()) / 10, self.box.w, self.box.h
"""


class Project:
    """The current folder, with four tiny clips and a tracker in walker.py."""

    data = "folder=clips"

    def __init__(self):
        self.write("walker.py", WALKER)
        for number, (name, length) in enumerate(LENGTHS.items()):
            self.write(f"clips/{name}/groundtruth.txt", f"{10 + number},12,20,16\n" * length)
            for index in range(1, length + 1):
                self.paint(name, index, seed=10 * number + index)

    def write(self, name, text):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(dedent(text))

    def paint(self, name, index, seed):
        pixels = np.random.default_rng(seed).integers(256, size=(48, 64, 3), dtype=np.uint8)
        Image.fromarray(pixels).save(f"clips/{name}/{index:04}.jpg")

    def run(self, trackers="walker.py", **options):
        return run(trackers, self.data, **{"workers": 1, **options})

    def command(self, *arguments):
        return [sys.executable, "-m", "trackbench.benchmark", *arguments]

    def bench(self, *arguments, **options):
        return subprocess.run(self.command(*arguments), capture_output=True, text=True, **options)

    def run_arguments(self, trackers, *more):
        return ["run", "--trackers", trackers, "--datasets", self.data, "--no-report", *more]

    def starts(self):
        """The sequences that were started since the last call, in order."""
        log = Path("starts.log")
        names = log.read_text() if log.exists() else ""
        log.unlink(missing_ok=True)
        return names

    def only(self, result):
        (stored,) = result.runs.values()
        return stored

    def boxes(self, result, label=None, repeat=0):
        stored = result.runs["clips", label] if label else self.only(result)
        return {path.stem: path.read_text() for path in stored.folders[repeat].glob("*.txt")}

    def wait_for(self, condition):
        deadline = time.monotonic() + 60
        while not (found := condition()):
            assert time.monotonic() < deadline, "waited a minute in vain"
            time.sleep(0.01)
        return found


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    return Project()


@pytest.fixture(scope="session")
def bare_python(tmp_path_factory):
    """An environment with the standard library alone."""
    folder = tmp_path_factory.mktemp("bare")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
