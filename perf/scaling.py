"""The runner's time per job from 100 to 10,000 jobs, and its memory from 1,000 to 50,000 frames.

python perf/scaling.py
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

TRACKER = """
class Reader:
    def init(self, frame, box): frame.rgb
    def update(self, frame): return frame.rgb[0, 0, 0], 1, 9, 9
"""
TIMED = """
import sys, time
from trackbench.benchmark import run

for _ in ("first", "resumed"):
    started = time.perf_counter()
    assert not run("reader.py", f"folder={sys.argv[1]}").failures
    print(time.perf_counter() - started)
"""
WATCHED = """
import sys, threading, time, psutil
from trackbench.benchmark import run

thread = threading.Thread(target=run, args=("reader.py", f"folder={sys.argv[1]}"), kwargs={"workers": 1})
thread.start()
command, peak = psutil.Process(), 0
while thread.is_alive():
    try:
        peak = max(peak, sum(one.memory_info().rss for one in (command, *command.children())))
    except psutil.NoSuchProcess:
        pass
    time.sleep(0.02)
print(peak / 1e6)
"""


def measure(root: Path, script: str, sequences: int, frames: int) -> list[float]:
    name = f"{sequences}x{frames}"
    for number in range(sequences):
        clip = root / name / f"clip{number}"
        clip.mkdir(parents=True)
        (clip / "groundtruth.txt").write_text("10,12,20,20\n" * frames)
        for index in range(1, frames + 1):
            if index % 1000 == 1:  # a file takes only so many links
                (first := clip / f"{index}.jpg").write_bytes((root / "frame.jpg").read_bytes())
            else:
                os.link(first, clip / f"{index}.jpg")
    done = subprocess.run([sys.executable, "-c", script, name], cwd=root, capture_output=True, check=True)
    return [float(word) for word in done.stdout.split()]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        (root / "reader.py").write_text(TRACKER)
        Image.fromarray(np.full((240, 320, 3), 90, np.uint8)).save(root / "frame.jpg")
        for jobs in (100, 1000, 10_000):
            first, resumed = (1000 * seconds / jobs for seconds in measure(root, TIMED, jobs, 2))
            print(f"{jobs} jobs of two frames: {first:.2f} ms each; {resumed:.2f} ms when already stored")
        for frames in (1000, 10_000, 50_000):
            print(
                f"{frames} frames of 230 kB: {measure(root, WATCHED, 1, frames)[0]:.0f} MB in all processes"
            )


if __name__ == "__main__":
    main()
