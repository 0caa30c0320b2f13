"""What happens within a sequence: where trackers lose the target, and which frames tell them apart."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ..datasets import Sequence
from .evaluation import Array, TrackerScores

LOST_OVERLAP = 0.1
LOST_FRAMES = 10


def visible(sequence: Sequence) -> NDArray[np.bool_]:
    """The frames that have an annotated, visible target."""
    truth = sequence.groundtruth
    annotated = (truth[:, 2] > 0) & (truth[:, 3] > 0)
    return annotated if sequence.absent is None else annotated & ~sequence.absent


def overlaps(trackers: Iterable[TrackerScores], sequence: Sequence) -> Array:
    """trackers×frames IoU, NaN where no target is visible or the protocol leaves the frame out."""
    values = np.stack([tracker.overlaps(sequence) for tracker in trackers]).clip(0, 1)
    values[:, ~visible(sequence)] = np.nan
    return values


def shown_boxes(trackers: Iterable[TrackerScores], sequence: Sequence) -> Array:
    """frames×(1+trackers)×4: the ground truth, then each tracker's box. NaN where there is none to draw."""
    truth = np.where(visible(sequence)[:, None], sequence.groundtruth, np.nan)
    boxes = np.stack([truth, *(tracker.boxes(sequence) for tracker in trackers)], axis=1)
    boxes[~(np.isfinite(boxes).all(axis=2) & (boxes[..., 2:] > 0).all(axis=2))] = np.nan
    return boxes


def lost_spans(overlap: Array) -> NDArray[np.intp]:
    """n×2: the first and last frame index of each loss. Frames without a target are passed over."""
    frames = np.flatnonzero(~np.isnan(overlap))
    low = np.concatenate([[False], overlap[frames] < LOST_OVERLAP, [False]])
    spans = np.flatnonzero(low[1:] != low[:-1]).reshape(-1, 2)
    return frames[spans[spans[:, 1] - spans[:, 0] >= LOST_FRAMES] - (0, 1)]


def binned(values: Array, step: int) -> Array:
    """Means over each `step` frames of trackers×frames, leaving NaN out."""
    starts = np.arange(0, values.shape[1], step)
    counted = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return np.add.reduceat(np.where(counted, values, 0), starts, 1) / np.add.reduceat(
            counted, starts, 1, int
        )


def telling_frames(values: Array, count: int) -> list[int]:
    """From each of `count` equal stretches of trackers×frames overlaps, the frame where trackers differ most.

    Frames near a stretch's middle are favoured, which keeps the chosen ones apart. A lone tracker is shown
    at its worst. The first frame, whose box is given, is chosen only if there is no other.
    """
    frames = np.flatnonzero(~np.isnan(values[:, 1:]).any(axis=0)) + 1
    if not len(frames):
        return [0]
    chosen = []
    for stretch in np.array_split(frames, min(count, len(frames))):
        interest = values[:, stretch].std(axis=0) if len(values) > 1 else 1 - values[0, stretch]
        centrality = np.sqrt(np.hanning(len(stretch) + 2)[1:-1])
        chosen.append(int(stretch[np.argmax((interest + 1e-3) * centrality)]))
    return chosen
