"""Time `bench score` beside np.loadtxt with got10k's metrics and curves, and measure its peak memory.

    TRACKBENCH_REFERENCE_DATA=... python perf/scoring.py [--sets 8] [--rounds 3] [--no-peer]

The LaSOT sets alternate between ATOM's whole pixels (11 MB) and SiamBAN's full precision (50 MB).
Each copy differs in its first row, so that no set can be answered from another.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import psutil

PEER = """
import json, sys, time
from pathlib import Path
import numpy as np
from got10k.experiments import ExperimentOTB
from got10k.utils.metrics import center_error, rect_iou

started = time.perf_counter()
experiment = ExperimentOTB.__new__(ExperimentOTB)
experiment.nbins_iou, experiment.nbins_ce = 21, 51
truth = {path.name: np.loadtxt(path, delimiter=",") for path in Path(sys.argv[1]).glob("*-*.txt")}
scores = {}
for tracker in Path(sys.argv[2]).iterdir():
    curves = []
    for name, true_boxes in truth.items():
        boxes = np.loadtxt(tracker / name, delimiter=",")
        boxes[0] = true_boxes[0]
        overlaps, errors = rect_iou(boxes, true_boxes), center_error(boxes, true_boxes)
        curves.append(experiment._calc_curves(overlaps, errors)[0])
    scores[tracker.name] = np.mean(curves)
print(json.dumps({"seconds": time.perf_counter() - started, "auc": scores}))
"""


def write_sets(data: Path, folder: Path, count: int) -> None:
    with zipfile.ZipFile(data / "results/lasot/SiamBAN.zip") as archive:
        siamban = {Path(n).name: archive.read(n) for n in archive.namelist() if n.endswith(".txt")}
    atom = {path.name: path.read_bytes() for path in (data / "results/lasot/ATOM").iterdir()}
    for index in range(count):
        (folder / f"set{index}").mkdir(parents=True)
        for name, content in (siamban if index % 2 else atom).items():
            (folder / f"set{index}" / name).write_bytes(b"%d" % (index + 1) + content)


def timed(command: list, cache: Path) -> tuple[float, float, str]:
    """Wall seconds, peak megabytes and output. The peak is polled, as a child's own count starts at ours."""
    # An installed package has its bytecode compiled, so both sides may keep theirs.
    environment = os.environ | {"TRACKBENCH_CACHE": str(cache), "PYTHONDONTWRITEBYTECODE": ""}
    with tempfile.TemporaryFile("w+") as output:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(command, stdout=output, env=environment)
        while (status := process.poll()) is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.005)
        seconds = time.perf_counter() - started
        if status:
            raise subprocess.CalledProcessError(status, command)
        output.seek(0)
        return seconds, peak / 1e6, output.read()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=8)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--no-peer", action="store_true")
    options = parser.parse_args()
    data = Path(os.environ["TRACKBENCH_REFERENCE_DATA"])
    truth = data / "annotations/lasot"
    seconds: dict[str, list[float]] = {}
    peak = 0.0
    with tempfile.TemporaryDirectory() as scratch:
        results, cache = Path(scratch, "results"), Path(scratch, "cache")
        write_sets(data, results, options.sets)
        ours = [sys.executable, "-m", "trackbench.benchmark", "score", "--format", "json"]
        ours += ["--datasets", f"lasot={truth}", "--results", results]
        for _ in range(options.rounds):
            shutil.rmtree(cache, ignore_errors=True)
            for label in ("bench score, no cache", "bench score, again"):
                elapsed, megabytes, _ = timed(ours, cache)
                seconds.setdefault(label, []).append(elapsed)
                peak = max(peak, megabytes)
            if not options.no_peer:
                elapsed, _, output = timed([sys.executable, "-c", PEER, truth, results], cache)
                peer = json.loads(output)
                seconds.setdefault("got10k, whole command", []).append(elapsed)
                seconds.setdefault("got10k, without its imports", []).append(peer["seconds"])
        if not options.no_peer:
            rows = json.loads(timed([*ours, "--protocol", "got10k"], cache)[2])
            print(
                f"largest AUC difference: {max(abs(r['auc'] - peer['auc'][r['tracker']]) for r in rows):.1e}"
            )
    medians = {label: statistics.median(values) for label, values in seconds.items()}
    for label, median in medians.items():
        ratio, rounds = median / medians["bench score, no cache"], seconds[label]
        print(f"{label:30} {median:6.2f} s ({min(rounds):.2f} to {max(rounds):.2f})  {ratio:5.1f}×")
    print(f"peak memory of bench score: {peak:.0f} MB, with {options.sets} sets")


if __name__ == "__main__":
    main()
