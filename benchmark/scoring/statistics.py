"""How much a score owes to the choice of sequences. Draws are seeded, so the figures repeat."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

CONFIDENCE = 0.95
RESAMPLES = 2000
SIGN_FLIPS = 4999
BLOCK_CELLS = 1 << 16


def _blocks(draws: int, sequences: int) -> Iterator[int]:
    """Numbers of draws that keep memory flat however many sequences there are."""
    step = max(BLOCK_CELLS // sequences, 16)
    return (min(step, draws - start) for start in range(0, draws, step))


@np.errstate(all="ignore")
def bootstrap_intervals(values: Array, weights: Array) -> Array:
    """2×columns bounds for the weighted means of sequences×columns scores between 0 and 1.

    The bootstrap is studentised: percentile intervals are too narrow on a few dozen skewed scores.
    """
    count = len(values)
    mean = np.average(values, axis=0, weights=weights)
    residuals = (values - mean) * weights[:, None]
    error = np.sqrt(np.square(residuals).sum(axis=0)) / weights.sum()
    error[error < 1e-12] = 0  # equal scores, but for rounding
    random = np.random.default_rng(0)
    statistics = []
    for draws in _blocks(RESAMPLES, count):
        picks = random.integers(count, size=(draws, count)) + np.arange(draws)[:, None] * count
        times = np.bincount(picks.ravel(), minlength=draws * count).reshape(draws, count).astype(float)
        total = (times @ weights)[:, None]
        shift = times @ residuals / total
        squares = times @ residuals**2 - 2 * shift * (times @ (residuals * weights[:, None]))
        squares += shift**2 * (times @ weights**2)[:, None]
        statistics.append(np.nan_to_num(shift * total / np.sqrt(np.maximum(squares, 0))))
    ordered = np.sort(np.concatenate(statistics), axis=0)
    tail = round(RESAMPLES * (1 - CONFIDENCE) / 2) - 1
    return np.clip(mean - ordered[[-1 - tail, tail]] * error, 0, 1)


def paired_p_values(values: Array, weights: Array) -> Array:
    """Columns×columns two-sided p-values for equal means, by flipping the signs of paired differences."""
    count, columns = values.shape
    weighted = values * (weights / weights.sum())[:, None]
    random = np.random.default_rng(0)
    flipped = np.concatenate(
        [
            (random.integers(2, size=(draws, count), dtype=bool) * 2.0 - 1) @ weighted
            for draws in _blocks(SIGN_FLIPS, count)
        ]
    )
    observed = weighted.sum(axis=0)
    extreme = [
        (np.abs(flipped - flipped[:, [column]]) >= np.abs(observed - observed[column]) - 1e-12).sum(axis=0)
        for column in range(columns)
    ]
    return (np.array(extreme) + 1) / (SIGN_FLIPS + 1)
