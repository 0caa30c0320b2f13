"""The ground truth of a few sequences laid end to end, with all that a protocol derives from it alone."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...datasets import Sequence
from .protocols import Curve, Frames, Outcome, Protocol

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]


def centres(boxes: Array) -> Array:
    """2×frames centres of 4×frames boxes. The toolkits' half pixel is kept, since it decides ties."""
    return boxes[:2] + (boxes[2:] - 1) * 0.5


class Truth:
    """Boxes are 4×frames here, so that each coordinate is contiguous."""

    @np.errstate(all="ignore")
    def __init__(self, sequences: list[Sequence], protocol: Protocol) -> None:
        self.protocol = protocol
        lengths = [len(sequence.groundtruth) for sequence in sequences]
        edges = np.cumsum([0, *lengths])
        self.starts = edges[:-1]
        self.spans = [slice(*pair) for pair in pairwise(edges.tolist())]
        self.bounds = None
        if protocol.clipped and all(sequence.image_size for sequence in sequences):
            self.bounds = np.repeat(
                np.array([sequence.image_size for sequence in sequences]).T, lengths, axis=1
            )

        self.written = join([sequence.groundtruth for sequence in sequences])
        self.annotated = ~np.isnan(self.written).any(axis=0)
        self._absent = np.concatenate(
            [
                np.zeros(n, bool) if s.absent is None else s.absent
                for s, n in zip(sequences, lengths, strict=True)
            ]
        )
        self.boxes = self.adjust(self.written)
        self.centres = centres(self.boxes)
        self.sizes = self.boxes[2:]
        if protocol.least_size:
            self.sizes = np.maximum(self.sizes, protocol.least_size)
        elif protocol.least_size is None:
            self.normalised_centres = self.centres / self.sizes
        curves = filter(None, [protocol.success, protocol.precision, protocol.normalised])
        self.outcomes = {curve.overrides: self._outcomes(curve) for curve in curves}

    def adjust(self, boxes: Array) -> Array:
        """What the protocol does to true and predicted boxes alike."""
        if self.protocol.rounded:
            boxes = np.rint(boxes)
        if self.bounds is not None:  # a box that hangs off the left or top is shifted inward, not cropped
            corner = np.clip(boxes[:2], 0, self.bounds)
            boxes = np.concatenate([corner, np.clip(boxes[2:], 0, self.bounds - corner)])
        return boxes

    def _outcomes(self, curve: Curve) -> list[tuple[NDArray[np.intp], Outcome]]:
        outcomes = [(np.flatnonzero(self._frames(kind)), outcome) for kind, outcome in curve.overrides]
        return [*outcomes, (self.starts, "drop")] if self.protocol.first_frame == "dropped" else outcomes

    def _frames(self, kind: Frames) -> Mask:
        tests: dict[Frames, Callable[[], Any]] = {
            "absent": lambda: self._absent,
            "nan": lambda: ~self.annotated,
            "no_size": lambda: ~(self.written[2:] > 0).all(axis=0),
            "not_positive": lambda: ~(self.written > 0).all(axis=0),
            "centre_not_positive": lambda: ~(self.centres > 0).all(axis=0),
            "invisible": lambda: self._absent | ~self.annotated | self._frames("no_size"),
        }
        return tests[kind]()


def join(boxes: list[Array]) -> Array:
    """Frames×4 arrays to one new 4×frames array."""
    return np.concatenate([part.T for part in boxes], axis=1, out=np.empty((4, sum(map(len, boxes)))))
