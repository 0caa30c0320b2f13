"""What each metric and curve is called, and which ones lead a table."""

from dataclasses import dataclass

from .evaluation import Evaluation

METRICS = {
    "auc": "AUC",
    "dp20": "DP@20",
    "pnorm": "Pnorm",
    "pnorm_auc": "Pnorm area",
    "ao": "AO",
    "sr50": "SR@0.5",
    "sr75": "SR@0.75",
}
SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class Curve:
    """`metrics` can rank a plot's legend; the first that the protocol headlines does."""

    title: str
    x_label: str
    y_label: str
    metrics: tuple[str, ...]


CURVES = {
    "success": Curve("Success", "Overlap threshold", "Success rate", ("auc", "ao")),
    "precision": Curve("Precision", "Location error threshold (pixels)", "Precision", ("dp20",)),
    "normalised": Curve(
        "Normalised precision", "Normalised error threshold", "Normalised precision", ("pnorm", "pnorm_auc")
    ),
}


def headline(evaluation: Evaluation) -> list[str]:
    """The metrics that papers print for this protocol. The first one ranks the trackers."""
    return [
        key for key in ("auc", "dp20", "pnorm") if any(key in t.metrics for t in evaluation.trackers)
    ] or ["auc"]


def within_noise(evaluation: Evaluation, name: str) -> list[int]:
    """The ranks, from 1, of the trackers that the paired test cannot tell from this one."""
    return [
        rank
        for rank, other in enumerate(evaluation.trackers, 1)
        if other.name != name and evaluation.p_values.get((name, other.name), 0) >= SIGNIFICANCE
    ]
