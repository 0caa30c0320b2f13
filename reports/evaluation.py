"""The scores of several trackers on one dataset: what every table, figure and page is a view of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ..datasets import Dataset, Sequence

Array = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class TrackerScores:
    """One tracker's results. Arrays have a row for each of the dataset's sequences, averaged over repeats.

    `metrics` holds `auc`, `dp20`, `pnorm`, `pnorm_auc`, `precision_auc`, `ao`, `sr50` and `sr75`, and
    `curves` holds `success`, `precision` and `normalised`; what the protocol does not measure is left out.
    `intervals` are 95% bootstrap intervals of the overall metrics, and `spread` their standard deviation over
    repeated runs. `boxes` reads the frames×4 boxes, and `overlaps` their IoU per frame as the protocol counts
    it, NaN where it leaves a frame out. `provenance` says what made the results, as text to show: weights,
    parameters, hardware.
    """

    name: str
    metrics: Mapping[str, Array]
    curves: Mapping[str, Array]
    boxes: Callable[[Sequence], Array]
    overlaps: Callable[[Sequence], Array]
    intervals: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    spread: Mapping[str, float] = field(default_factory=dict)
    fps: float | None = None
    fps_contended: bool = False
    provenance: Mapping[str, str] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<TrackerScores of {self.name}: {', '.join(self.metrics)}>"


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Trackers with complete results on `dataset`, best first.

    `thresholds` gives each curve's x axis and `weights` each sequence's share of a mean. `p_values` holds the
    paired test on AUC for every ordered pair of trackers. `left_out` says why a tracker has no scores.
    `rule` is the protocol that `protocol` means on this dataset, such as `otb` for `official`.
    """

    dataset: Dataset
    protocol: str
    thresholds: Mapping[str, Array]
    weights: Array
    trackers: tuple[TrackerScores, ...]
    p_values: Mapping[tuple[str, str], float] = field(default_factory=dict)
    left_out: Mapping[str, str] = field(default_factory=dict)
    rule: str = ""

    def __repr__(self) -> str:
        names = ", ".join(tracker.name for tracker in self.trackers)
        return f"<Evaluation on {self.dataset.title}, {self.protocol} protocol: {names}>"

    @property
    def attributes(self) -> list[str]:
        scored = (sequence for sequence, weight in zip(self.dataset, self.weights, strict=True) if weight)
        return sorted({name for sequence in scored for name in sequence.attributes})

    def members(self, attribute: str | None = None) -> NDArray[np.bool_]:
        """Which sequences carry the attribute; all of them for None."""
        return np.array([attribute is None or attribute in sequence.attributes for sequence in self.dataset])

    def mean(self, values: Array, attribute: str | None = None) -> Array:
        """The protocol's average of a metric or curve over the sequences with the attribute."""
        members = self.members(attribute)
        return np.average(values[members], axis=0, weights=self.weights[members])
