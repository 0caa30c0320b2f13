"""An evaluation on some of its sequences, such as one sensor's or attribute's, ranked and tested again."""

from dataclasses import replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from ...reports.evaluation import Evaluation
from ...reports.metrics import headline
from .evaluating import with_statistics


def restrict(evaluation: Evaluation, members: NDArray[np.bool_]) -> Evaluation:
    """Speed and the spread over repeats are known only for the whole, so the part has neither."""
    key, weights = headline(evaluation)[0], evaluation.weights[members]
    trackers = [
        replace(
            tracker,
            metrics={name: tracker.metrics[name][members] for name in headline(evaluation)},
            curves={name: values[members] for name, values in tracker.curves.items()},
            intervals={},
            spread={},
            fps=None,
        )
        for tracker in evaluation.trackers
    ]
    trackers.sort(key=lambda tracker: -np.average(tracker.metrics[key], weights=weights))
    trackers, p_values = with_statistics(trackers, weights, key)
    dataset = replace(evaluation.dataset, sequences=tuple(compress(evaluation.dataset, members)))
    return replace(evaluation, dataset=dataset, weights=weights, trackers=tuple(trackers), p_values=p_values)
