"""How often the 95% intervals hold the true mean, and how often the paired test cries wolf, by simulation.

    TRACKBENCH_REFERENCE_DATA=... python perf/intervals.py [--trials 1000]

The population is real: each tracker's scores on LaSOT's or OTB100's sequences. Benchmarks are drawn from it.
"""

import argparse
import os
from pathlib import Path

import numpy as np

from trackbench.benchmark import evaluate, load_dataset
from trackbench.benchmark.scoring.statistics import bootstrap_intervals, paired_p_values


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    trials = parser.parse_args().trials
    data = Path(os.environ["TRACKBENCH_REFERENCE_DATA"])
    random = np.random.default_rng(1)
    print("population  sequences  AUC covered  DP@20 covered  false alarms at 0.05")
    for kind, sizes in {"otb100": (12, 35, 100), "lasot": (12, 35, 280)}.items():
        dataset = load_dataset(f"{kind}={data / 'annotations' / kind}")
        trackers = evaluate(dataset, results=data / "results" / kind).trackers
        population = np.stack([t.metrics[metric] for metric in ("auc", "dp20") for t in trackers], axis=1)
        # Two real trackers, shifted to have the same mean.
        equals = population[:, :2] - population[:, :2].mean(axis=0)
        for size in sizes:
            covered, alarms = [], []
            for drawn in random.integers(len(population), size=(trials, size)):
                low, high = bootstrap_intervals(population[drawn], np.ones(size))
                covered.append((low <= population.mean(axis=0)) & (population.mean(axis=0) <= high))
                alarms.append(paired_p_values(equals[drawn], np.ones(size))[0, 1] < 0.05)
            auc, dp20 = np.mean(covered, axis=0).reshape(2, -1).mean(axis=1)
            print(f"{kind:10}  {size:9}  {auc:11.1%}  {dp20:13.1%}  {np.mean(alarms):20.1%}")


if __name__ == "__main__":
    main()
