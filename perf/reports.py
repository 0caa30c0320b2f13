"""Time `bench report` and `bench export` on LaSOT, beside got10k's report.

    TRACKBENCH_REFERENCE_DATA=... python perf/reports.py [--sets 20] [--only report,export,got10k]

got10k's report is a JSON file and two PNG plots. It has no experiment for LaSOT,
so its OTB one is given LaSOT's boxes.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from scoring import timed, write_sets

PEER = """
import sys
from pathlib import Path
import matplotlib
import numpy as np
matplotlib.use("agg")
from got10k.experiments import ExperimentOTB

class Annotations(list):
    pass

paths = sorted(Path(sys.argv[1]).glob("*-*.txt"))
experiment = ExperimentOTB.__new__(ExperimentOTB)
experiment.dataset = Annotations((None, np.loadtxt(path, delimiter=",")) for path in paths)
experiment.dataset.seq_names = [path.stem for path in paths]
experiment.nbins_iou, experiment.nbins_ce = 21, 51
experiment.result_dir, experiment.report_dir = sys.argv[2:]
experiment.report([path.name for path in Path(sys.argv[2]).iterdir()])
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", type=int, default=20)
    parser.add_argument("--only", default="report,export,got10k")
    arguments = parser.parse_args()
    data = Path(os.environ["TRACKBENCH_REFERENCE_DATA"])
    annotations = data / "annotations/lasot"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_sets(data, folder / "sets", arguments.sets)
        choices = ["--datasets", f"lasot={annotations}", "--results", folder / "sets"]
        for job in arguments.only.split(","):
            out = folder / job
            if job == "got10k":
                command = [sys.executable, "-W", "ignore", "-c", PEER, annotations, folder / "sets", out]
            else:
                command = [sys.executable, "-m", "trackbench.benchmark", job, *choices, "--out", out]
            for cache in ("cold", "warm") if job == "report" else ("cold",):
                seconds, peak, _ = timed(command, folder / f"cache-{job}")
                sizes = [path.stat().st_size for path in out.rglob("*") if path.is_file()]
                written = f"{len(sizes)} files, {sum(sizes) / 1e6:.1f} MB"
                print(f"{job:7} {cache} {seconds:6.1f} s  peak {peak:4.0f} MB  {written}", flush=True)


if __name__ == "__main__":
    main()
