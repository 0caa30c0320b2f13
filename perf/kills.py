"""Kill `bench run` at random moments, resume it, and compare the boxes with an undisturbed run's.

    python perf/kills.py [--kills 50] [--small-disk FOLDER]

A kill takes the command, one of its trackers' processes, or all of them; or it is Ctrl-C. After each, every
stored file must be whole, and `bench score` must give the undisturbed score or none. FOLDER is on a file
system of a megabyte or two, such as a tmpfs, which is filled up before a run and freed after it.
"""

import argparse
import json
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
from PIL import Image

SEQUENCES, FRAMES = 60, 12
TRACKER = """
import random, time

class Walker:
    def __init__(self, step): self.step = step
    def init(self, frame, box): self.x = box.x
    def update(self, frame):
        time.sleep(0.001)
        self.x += self.step * random.random()
        return self.x, frame.rgb.mean() / 9, 20, 20
"""
BENCH = [sys.executable, "-m", "trackbench.benchmark"]
TRACKERS = "--trackers=walker.py:step=1,walker.py:step=2"


def write_project(root: Path) -> None:
    (root / "walker.py").write_text(TRACKER)
    generator = np.random.default_rng(0)
    for number in range(SEQUENCES):
        clip = root / f"clips/clip{number}"
        clip.mkdir(parents=True)
        (clip / "groundtruth.txt").write_text("10,12,20,20\n" * FRAMES)
        for index in range(1, FRAMES + 1):
            Image.fromarray(generator.integers(256, size=(48, 64, 3), dtype="u1")).save(clip / f"{index}.jpg")


def start(root: Path, workspace: Path) -> psutil.Popen:
    options = [TRACKERS, "--datasets=folder=clips", f"--workspace={workspace}", "--workers=2", "--no-report"]
    return psutil.Popen(
        [*BENCH, "run", *options], cwd=root, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )


def stored(workspace: Path) -> dict[Path, bytes]:
    return {path.relative_to(workspace): path.read_bytes() for path in workspace.glob("results/*/*/*.txt")}


def scores(root: Path, workspace: Path) -> set[tuple[str, float]]:
    command = [*BENCH, "score", "--datasets=folder=clips", f"--workspace={workspace}", "--format=json"]
    printed = subprocess.run(command, cwd=root, capture_output=True).stdout
    return {(row["tracker"], row["auc"]) for row in json.loads(printed or "[]")}


def disturb(bench: psutil.Popen, how: str, chance: random.Random) -> None:
    hosts = bench.children()
    victims = {"a tracker": chance.sample(hosts, min(1, len(hosts))), "all": [bench, *hosts]}.get(
        how, [bench]
    )
    for victim in victims:
        with suppress(psutil.NoSuchProcess):
            victim.send_signal(signal.SIGINT) if how == "Ctrl-C" else victim.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--small-disk", type=Path)
    kills, small_disk = vars(parser.parse_args()).values()
    chance, done, resumed = random.Random(0), Counter[str](), 0
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        write_project(root)
        started = time.perf_counter()
        start(root, root / "undisturbed").communicate()
        seconds = time.perf_counter() - started
        expected, right = stored(root / "undisturbed"), scores(root, root / "undisturbed")
        assert len(expected) == 2 * SEQUENCES and len(right) == 2

        def check(workspace: Path) -> bool:
            """Whether the run is complete."""
            assert stored(workspace).items() <= expected.items() and scores(root, workspace) <= right
            return stored(workspace) == expected

        workspace = root / "runs"
        while done.total() < kills:
            bench, how = start(root, workspace), chance.choice(["the command", "a tracker", "all", "Ctrl-C"])
            time.sleep(chance.uniform(0.1, 0.7) * seconds)
            if bench.poll() is None:
                disturb(bench, how, chance)
                done[how] += 1
            bench.communicate()
            if check(workspace):
                shutil.rmtree(workspace)
                resumed += 1
        start(root, workspace).communicate()
        assert check(workspace)
        print(f"{dict(done)}: {resumed + 1} runs completed, each equal to the undisturbed one")

        if small_disk:
            ballast, workspace = small_disk / "ballast", small_disk / "runs"
            ballast.write_bytes(bytes(shutil.disk_usage(small_disk).free - 300_000))
            bench = start(root, workspace)
            message = bench.communicate()[1].decode().splitlines()[-1]
            assert bench.returncode == 1 and not check(workspace)
            kept = len(stored(workspace))
            ballast.unlink()
            start(root, workspace).communicate()
            assert check(workspace)
            print(f"Full disk: {message}\n{kept} results kept; the resumed run equals the undisturbed one")


if __name__ == "__main__":
    main()
