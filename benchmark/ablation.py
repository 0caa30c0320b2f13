"""A paper's ablation table: train each variant of a tracker's network alike, then run them all."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from ..datasets import InputError, UsageError
from ..reports.evaluation import Evaluation
from ..reports.tables.model import MISSING, Column, Table, number, ranked
from ..reports.tables.scores import speed_cell, speed_notes
from ..trackers import weights
from ..trackers.catalogue import BUILT_IN, FAMILIES, weights_name
from ..trackers.registry import join_spec, resolve
from .arguments import Datasets, WorkspaceLike, open_datasets, open_workspace
from .running.run import RunResult, run
from .scoring.statistics import CONFIDENCE


def ablate(
    tracker: str,
    datasets: Datasets = None,
    *,
    training: Mapping[str, Any] | None = None,
    workspace: WorkspaceLike = None,
    workers: int | None = None,
) -> RunResult:
    """Run the variants with stored weights or, given `training` (keywords of `train`), with new ones."""
    name = FAMILIES.get(tracker, (tracker,))[-1]
    if name not in BUILT_IN or not BUILT_IN[name].ablation:
        choices = ", ".join(name for name, entry in BUILT_IN.items() if entry.ablation)
        raise UsageError(f"{tracker!r} has no ablation; these have one: {choices}")
    entry, store, scored_on = BUILT_IN[name], open_workspace(workspace), open_datasets(datasets)
    files, variants = {}, {}
    for parameters in entry.ablation:
        network = weights_name(name, parameters)
        if training is None:
            files[network] = weights.find(network)
            if files[network] is None:
                raise InputError(
                    f"{network} has no stored weights: give --train to train every variant alike"
                )
        elif network not in files:
            from .training import train

            label = join_spec(name, entry.changed_switches(parameters))
            files[network] = train(label, store.root / "ablation", validations=0, **training)
        spec = resolve(join_spec(name, {"weights": str(files[network])}))
        variants[join_spec(name, parameters)] = replace(spec, parameters=dict(parameters))
    return run(variants, scored_on, workspace=store, workers=workers)


def effect_table(evaluation: Evaluation) -> Table:
    """Each variant's AUC, and its difference from the whole tracker's with a paired interval."""
    trackers = sorted(evaluation.trackers, key=lambda tracker: tracker.name)
    scores = np.stack([tracker.metrics["auc"] for tracker in trackers], 1)
    gaps = scores[:, 1:] - scores[:, :1]
    intervals = [_interval(gap, evaluation.weights) for gap in gaps.T]
    columns = [
        Column.of_text("Variant", (tracker.name for tracker in trackers)),
        Column("AUC", ranked(evaluation.mean(scores))),
        Column("ΔAUC", [number(gap, "+.3f") for gap in (None, *evaluation.mean(gaps))]),
        Column.of_text("95% interval", [MISSING, *intervals], "c"),
        Column("FPS", [speed_cell(tracker) for tracker in trackers]),
    ]
    caption = f"Ablation of {trackers[0].name} on {evaluation.dataset.title}, {evaluation.protocol} protocol"
    return Table(caption, columns, speed_notes(trackers))


def _interval(gaps: NDArray, weights: NDArray) -> str:
    """Student's, since a studentised bootstrap has no bound when most sequences do not differ."""
    count, mean = len(gaps), np.average(gaps, weights=weights)
    if count < 2:
        return MISSING
    error = np.linalg.norm((gaps - mean) * weights) / weights.sum() * np.sqrt(count / (count - 1))
    margin = special.stdtrit(count - 1, (1 + CONFIDENCE) / 2) * error
    return f"{mean - margin:+.3f} to {mean + margin:+.3f}"
