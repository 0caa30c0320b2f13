"""What each metric and curve is called, and which ones lead a table."""

from dataclasses import dataclass

import numpy as np

from .evaluation import Array, Evaluation

METRICS = {
    "auc": "AUC",
    "dp20": "DP@20",
    "pnorm": "Pnorm",
    "pnorm_auc": "Pnorm area",
    "precision_auc": "Precision area",
    "ao": "AO",
    "sr50": "SR@0.5",
    "sr75": "SR@0.75",
}
HEADLINES = {
    "got10k_benchmark": ("ao", "sr50", "sr75"),
    "trackingnet": ("auc", "precision_auc", "pnorm_auc"),
}
SIGNIFICANCE = 0.05
# Flipping the signs of n paired differences gives no p-value below 2 / 2ⁿ, so fewer would all tie.
FEWEST_SEQUENCES = 6


@dataclass(frozen=True)
class Curve:
    """`metrics` can rank a plot's legend; the first that the protocol headlines does."""

    title: str
    x_label: str
    y_label: str
    metrics: tuple[str, ...]


CURVES = {
    "success": Curve("Success", "Overlap threshold", "Success rate", ("auc", "ao")),
    "precision": Curve(
        "Precision", "Location error threshold (pixels)", "Precision", ("dp20", "precision_auc")
    ),
    "normalised": Curve(
        "Normalised precision", "Normalised error threshold", "Normalised precision", ("pnorm", "pnorm_auc")
    ),
}


def headline(evaluation: Evaluation) -> list[str]:
    """The metrics that papers print for this protocol. The first one ranks the trackers."""
    keys = HEADLINES.get(evaluation.rule, ("auc", "dp20", "pnorm"))
    return [key for key in keys if key in evaluation.trackers[0].metrics]


def curve_metric(evaluation: Evaluation, curve: str) -> str:
    """The metric that ranks a plot's legend."""
    return next(key for key in headline(evaluation) if key in CURVES[curve].metrics)


def sequence_scores(evaluation: Evaluation, key: str) -> Array:
    """trackers×sequences, NaN where the protocol leaves a sequence no frame to score."""
    return np.where(evaluation.weights > 0, [tracker.metrics[key] for tracker in evaluation.trackers], np.nan)


def testable(evaluation: Evaluation) -> bool:
    return bool(evaluation.p_values) and int(np.count_nonzero(evaluation.weights)) >= FEWEST_SEQUENCES


def within_noise(evaluation: Evaluation, name: str) -> list[int]:
    """The ranks, from 1, of the trackers that the paired test cannot tell from this one."""
    if not testable(evaluation):
        return []
    return [
        rank
        for rank, other in enumerate(evaluation.trackers, 1)
        if other.name != name and evaluation.p_values.get((name, other.name), 0) >= SIGNIFICANCE
    ]
