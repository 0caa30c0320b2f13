"""The rules of each benchmark and toolkit, as data. `measuring` applies them and knows no dataset by name."""

from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Literal

import numpy as np

from ...datasets import Dataset, UsageError

# Kinds of frame, by their ground truth.
Frames = Literal["absent", "nan", "no_size", "not_positive", "centre_not_positive", "invisible"]
# Kinds of predicted row.
Rows = Literal["all_nan", "any_nan", "no_size"]
Outcome = Literal["hit", "miss", "drop"]


@dataclass(frozen=True)
class Curve:
    """A share of frames at each threshold; a value equal to a threshold passes only if `inclusive`.

    `overrides` fix the outcome of some kinds of frame, later ones winning. Dropped frames do not count.
    """

    thresholds: tuple[float, ...]
    inclusive: bool
    overrides: tuple[tuple[Frames, Outcome], ...] = ()

    def where(self, **overrides: Outcome) -> "Curve":
        return replace(self, overrides=tuple(overrides.items()))  # type: ignore[arg-type]


@dataclass(frozen=True)
class Protocol:
    name: str
    summary: str
    success: Curve
    precision: Curve | None = None
    normalised: Curve | None = None
    # "sizes" is as given, except that a row of corners is read as such.
    first_frame: Literal["truth", "given", "sizes", "dropped"] = "truth"
    # Predicted rows that take the previous row's box, in frames whose ground truth is not NaN.
    carried: tuple[Rows, ...] = ()
    # The normalised error divides each centre by the true size, or their difference by at least `least_size`.
    least_size: float | None = None
    rounded: bool = False
    clipped: bool = False
    pooled: bool = False
    trapezoid: bool = False


def _grid(steps: int, end: float) -> tuple[float, ...]:
    return tuple(np.linspace(0, end, steps + 1).tolist())


def _matlab_grid(steps: int) -> tuple[float, ...]:
    """MATLAB's 0:step:1 builds its upper half downward from 1, which differs in the last bit."""
    return tuple(
        k * (1 / steps) if k <= steps / 2 else 1 - (steps - k) * (1 / steps) for k in range(steps + 1)
    )


SUCCESS = Curve(_grid(20, 1), inclusive=False)
MATLAB_SUCCESS = Curve(_matlab_grid(20), inclusive=False)
HOT_SUCCESS = Curve(_matlab_grid(50)[1:], inclusive=True)
PRECISION = Curve(_grid(50, 50), inclusive=True)
NORMALISED = Curve(tuple(k / 100 for k in range(51)), inclusive=True)

OTB = Protocol(
    "otb",
    "OTB's MATLAB toolkit: an unannotated frame is a miss for success and a hit for precision",
    MATLAB_SUCCESS.where(not_positive="miss"),
    PRECISION.where(not_positive="hit"),
    NORMALISED.where(not_positive="hit"),
    carried=("all_nan", "no_size"),
)
LASOT = Protocol(
    "lasot",
    "LaSOT's MATLAB toolkit: OTB's rule, and a frame flagged absent is a miss on every curve",
    MATLAB_SUCCESS.where(not_positive="miss", absent="miss"),
    PRECISION.where(not_positive="hit", absent="miss"),
    NORMALISED.where(not_positive="hit", absent="miss"),
    carried=("any_nan", "no_size"),
)
HOT = Protocol(
    "hot",
    "The HOT organisers' MATLAB code: IoU at least each of 50 thresholds from 0.02, error below 20 px",
    HOT_SUCCESS,
    replace(PRECISION, inclusive=False),
    first_frame="sizes",
    carried=("any_nan",),
)
GOT10K_BENCHMARK = Protocol(
    "got10k_benchmark",
    "GOT-10k's AO and SR: visible frames after the first, pooled over sequences, boxes kept inside the image",
    Curve(_grid(100, 1), inclusive=False).where(invisible="drop"),
    first_frame="dropped",
    carried=("any_nan",),
    clipped=True,
    pooled=True,
)
PYTRACKING = Protocol(
    "pytracking",
    "pytracking's analysis: an unannotated frame is a miss, also for precision except on UAV123",
    SUCCESS.where(not_positive="miss", absent="miss"),
    PRECISION.where(not_positive="miss", absent="miss"),
    NORMALISED.where(not_positive="hit", absent="miss"),
    carried=("any_nan", "no_size"),
)

RULES = (
    OTB,
    replace(OTB, name="uav123", summary="UAV123's MATLAB toolkit, which scores as OTB's does"),
    LASOT,
    HOT,
    replace(
        HOT,
        name="hot_challenge",
        summary="HOT's challenge script: as hot, but a true value of 0 or less is a miss for success",
        success=HOT_SUCCESS.where(not_positive="miss"),
    ),
    Protocol(
        "hot_papers",
        "What recent HOT papers report: OTB's comparisons on HOT's 50 thresholds",
        replace(HOT_SUCCESS, inclusive=False),
        PRECISION.where(not_positive="hit"),
        carried=("any_nan",),
    ),
    GOT10K_BENCHMARK,
    Protocol(
        "got10k",
        "The got10k package: frames with NaN ground truth are dropped, and absent flags ignored",
        SUCCESS.where(nan="drop"),
        PRECISION.where(nan="drop"),
        Curve(_grid(50, 0.5), inclusive=True).where(nan="drop"),
        least_size=1,
    ),
    Protocol(
        "pysot",
        "pysot's toolkit: the first frame is scored as written",
        SUCCESS.where(no_size="miss", absent="miss"),
        PRECISION.where(centre_not_positive="hit", absent="miss"),
        NORMALISED.where(centre_not_positive="hit", absent="miss"),
        first_frame="given",
    ),
    PYTRACKING,
    Protocol(
        "trackingnet",
        "TrackingNet's devkit: whole-pixel boxes, IoU at least each threshold, areas by the trapezoid rule",
        replace(SUCCESS, inclusive=True),
        Curve(_grid(20, 50), inclusive=True),
        Curve(_grid(20, 0.5), inclusive=True),
        least_size=0,
        rounded=True,
        trapezoid=True,
    ),
    Protocol(
        "visible_only",
        "OTB's thresholds, leaving out the frames with no visible target",
        MATLAB_SUCCESS.where(invisible="drop"),
        PRECISION.where(invisible="drop"),
        NORMALISED.where(invisible="drop"),
        carried=("any_nan", "no_size"),
    ),
)

# Where a toolkit treats one benchmark in a way of its own: (toolkit, the benchmark's rule).
ADAPTED = {
    ("pytracking", "uav123"): replace(PYTRACKING, precision=PRECISION.where(not_positive="hit")),
    ("got10k", "got10k_benchmark"): GOT10K_BENCHMARK,
}


@dataclass(frozen=True)
class Official:
    summary: str = "The dataset's own rule; the default"


PROTOCOLS: dict[str, Protocol | Official] = {"official": Official(), **{rule.name: rule for rule in RULES}}


def find_protocol(name: str, dataset: Dataset) -> Protocol:
    """The rule that a name means on this dataset."""
    key = name.lower().replace("-", "_")
    rule = ADAPTED.get((key, dataset.protocol)) or PROTOCOLS.get(
        dataset.protocol if key == "official" else key
    )
    if not isinstance(rule, Protocol):
        close = get_close_matches(key, PROTOCOLS, n=1)
        hint = f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(PROTOCOLS)}"
        raise UsageError(f"unknown protocol {name!r}; {hint}")
    return rule


def protocols_for(dataset: Dataset) -> list[str]:
    """`official` and every other rule that can be applied: clipping needs the size of the image."""
    sized = all(sequence.image_size for sequence in dataset)
    others = [rule.name for rule in RULES if rule.name != dataset.protocol and (sized or not rule.clipped)]
    return ["official", *others]
