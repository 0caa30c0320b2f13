"""All of one tracker's results in memory, checked as scoring checks them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...datasets import Dataset, InputError, Sequence
from .reading import decode_times, describe_faults, read_boxes, read_content, wrong_form
from .result_set import ResultSet

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Loaded:
    """Each sound sequence's frames×4 boxes, one array for each repeated run, and its seconds per frame."""

    boxes: dict[str, list[Array]]
    times: dict[str, Array]


def load_results(dataset: Dataset, tracker: ResultSet, partial: bool = False) -> Loaded:
    """A missing or faulty sequence is an error, unless `partial` accepts whichever are sound."""
    boxes, times, faults = {}, {}, {}
    for sequence in dataset:
        if sequence.name not in tracker.boxes or sequence.name in tracker.faults:
            continue
        try:
            boxes[sequence.name] = [
                read_boxes(sequence, f, tracker.corners) for f in tracker.boxes[sequence.name]
            ]
        except InputError as error:
            faults[sequence.name] = error
        else:
            if (seconds := _times(sequence, tracker)) is not None:
                times[sequence.name] = seconds
    reason = describe_faults(dataset, tracker, faults)
    if reason and (not partial or not boxes or wrong_form(faults)):
        raise InputError(reason)
    return Loaded(boxes, times)


def _times(sequence: Sequence, tracker: ResultSet) -> Array | None:
    file = tracker.times.get(sequence.name)
    try:
        return decode_times([(sequence, file, read_content(sequence, file))])[0] if file else None
    except InputError:
        return None
