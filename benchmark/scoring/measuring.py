"""Per-frame overlaps and errors, and each sequence's curves."""

import numpy as np
from numpy.typing import NDArray

from ...datasets import iou
from ..results.reading import from_corners, written_as_corners
from .protocols import Curve, Protocol, Rows
from .truth import Truth, centres, join

Array = NDArray[np.float64]

OVERLAP_LEVELS = 200
SUCCESS_RATES = {"sr50": 0.5, "sr75": 0.75}
# Values that pass or fail every threshold. NaN marks a dropped frame, and sorts last.
OVERLAP_OUTCOMES = {"hit": 1.0, "miss": -1.0, "drop": np.nan}
ERROR_OUTCOMES = {"hit": -1.0, "miss": np.inf, "drop": np.nan}


def curves_of(protocol: Protocol) -> dict[str, Curve]:
    curves = {"success": protocol.success, "precision": protocol.precision, "normalised": protocol.normalised}
    return {name: curve for name, curve in curves.items() if curve}


def tally_type(protocol: Protocol) -> np.dtype:
    """One sequence's curves, and what they cannot give. `frames` counts those scored for success."""
    curves = [(name, float, (len(curve.thresholds),)) for name, curve in curves_of(protocol).items()]
    return np.dtype([*curves, *((name, float) for name in ["ao", *SUCCESS_RATES, "frames"])])


@np.errstate(all="ignore")
def tally(truth: Truth, predictions: list[Array]) -> NDArray[np.void]:
    """A row of `tally_type` for each sequence's frames×4 boxes."""
    protocol = truth.protocol
    boxes = _prepare(truth, predictions)
    rows = np.zeros(len(predictions), tally_type(protocol))

    overlaps = _overlaps(truth, boxes)
    totals = np.add.reduceat(np.fmax(overlaps, 0), truth.starts)
    thresholds = (*protocol.success.thresholds, *SUCCESS_RATES.values())
    failed, frames = _count_below(truth, overlaps, thresholds, not protocol.success.inclusive)
    shares = (frames - failed) / np.maximum(frames, 1)
    rows["success"], rows["sr50"], rows["sr75"] = shares[:, :-2], shares[:, -2], shares[:, -1]
    rows["frames"], rows["ao"] = frames[:, 0], totals / np.maximum(frames[:, 0], 1)

    centre = centres(boxes)
    offsets = centre - truth.centres
    if protocol.normalised:
        if protocol.least_size is None:
            relative = centre / truth.sizes - truth.normalised_centres
        else:
            relative = offsets / truth.sizes
        rows["normalised"] = _error_curves(truth, relative, protocol.normalised)
    if protocol.precision:
        rows["precision"] = _error_curves(truth, offsets, protocol.precision)
    return rows


@np.errstate(all="ignore")
def frame_overlaps(truth: Truth, predictions: list[Array]) -> Array:
    """IoU per frame as the protocol counts it, NaN where it leaves a frame out."""
    return np.maximum(_overlaps(truth, _prepare(truth, predictions)), 0)


def pack_overlaps(truth: Truth, predictions: list[Array]) -> list[bytes]:
    """Each sequence's `frame_overlaps` at a byte a frame, which still rounds to the right hundredth."""
    levels = np.fmin(frame_overlaps(truth, predictions) * OVERLAP_LEVELS, 255).astype(np.uint8)
    return [levels[span].tobytes() for span in truth.spans]


def unpack_overlaps(packed: bytes) -> Array:
    levels = np.frombuffer(packed, np.uint8)
    return np.where(levels > OVERLAP_LEVELS, np.nan, np.minimum((levels + 0.5) / OVERLAP_LEVELS, 1))


def _prepare(truth: Truth, predictions: list[Array]) -> Array:
    """The 4×frames boxes that the protocol scores."""
    protocol, starts = truth.protocol, truth.starts
    boxes = join(predictions)
    if protocol.first_frame == "sizes":
        for start in starts:
            if written_as_corners(boxes[None, :, start], truth.written[:, start]):
                boxes[:, start] = from_corners(boxes[:, start])
    if protocol.carried and not (boxes[2:].min() > 0 and boxes[:2].min() > -np.inf):
        lost = np.logical_or.reduce([_rows(boxes, kind) for kind in protocol.carried]) & truth.annotated
        lost[starts] = False
        boxes = carry_forward(boxes, lost)
    if protocol.first_frame == "truth":
        boxes[:, starts] = truth.written[:, starts]
    return truth.adjust(boxes)


def carry_forward(boxes: Array, lost: NDArray[np.bool_]) -> Array:
    """4×frames boxes in which each lost frame has the last box before it that was not lost."""
    return boxes.take(np.maximum.accumulate(np.where(lost, 0, np.arange(len(lost)))), axis=1)


def _rows(boxes: Array, kind: Rows) -> NDArray[np.bool_] | np.bool_:
    if kind == "no_size":
        return (boxes[2:] <= 0).any(axis=0)
    return np.isnan(boxes).all(axis=0) if kind == "all_nan" else np.isnan(boxes).any(axis=0)


def _overlaps(truth: Truth, boxes: Array) -> Array:
    overlaps = np.minimum(iou(boxes.T, truth.boxes.T), 1)  # rounding can exceed 1
    undefined = np.flatnonzero(np.isnan(overlaps))
    both_empty = np.isfinite(boxes[:, undefined] + truth.boxes[:, undefined]).all(axis=0)
    overlaps[undefined] = np.where(both_empty, 0, OVERLAP_OUTCOMES["miss"])
    for frames, outcome in truth.outcomes[truth.protocol.success.overrides]:
        overlaps[frames] = OVERLAP_OUTCOMES[outcome]
    return overlaps


def _error_curves(truth: Truth, offsets: Array, curve: Curve) -> Array:
    """Overwrites the 2×frames `offsets`."""
    np.square(offsets, out=offsets)
    errors = np.sqrt(np.add(offsets[0], offsets[1], out=offsets[0]), out=offsets[0])
    errors[np.isnan(errors)] = ERROR_OUTCOMES["miss"]
    for frames, outcome in truth.outcomes[curve.overrides]:
        errors[frames] = ERROR_OUTCOMES[outcome]
    passed, counted = _count_below(truth, errors, curve.thresholds, curve.inclusive)
    return passed / np.maximum(counted, 1)


def _count_below(
    truth: Truth, values: Array, thresholds: tuple[float, ...], or_equal: bool
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Sequences×thresholds counts, and sequences×1 counts of frames not dropped. Sorts `values` in place."""
    limits = np.array([*thresholds, np.nan])
    limits[:-1] = np.nextafter(limits[:-1], np.inf) if or_equal else limits[:-1]
    counts = np.empty((len(truth.spans), len(limits)), np.intp)
    for index, span in enumerate(truth.spans):
        part = values[span]
        part.sort()
        counts[index] = part.searchsorted(limits)
    return counts[:, :-1], counts[:, -1:]


def metrics_of(rows: NDArray[np.void], protocol: Protocol) -> dict[str, Array]:
    """Each sequence's headline figures, from its row of `tally_type`."""

    def area(name: str) -> Array:
        curve = rows[name]
        return (
            np.trapezoid(curve, dx=1 / (curve.shape[-1] - 1)) if protocol.trapezoid else curve.mean(axis=-1)
        )

    def at(name: str, threshold: float) -> Array:
        return rows[name][..., np.abs(np.subtract(curves_of(protocol)[name].thresholds, threshold)).argmin()]

    metrics = {"auc": area("success")}
    if protocol.precision:
        metrics["dp20"] = at("precision", 20)
    if protocol.normalised:
        metrics |= {"pnorm": at("normalised", 0.2), "pnorm_auc": area("normalised")}
    if protocol.trapezoid:
        metrics["precision_auc"] = area("precision")
    return metrics | {name: rows[name] for name in ["ao", *SUCCESS_RATES]}
