import numpy as np
import pytest
from scipy.stats import permutation_test

from trackbench.benchmark.scoring.statistics import bootstrap_intervals, paired_p_values


@pytest.mark.parametrize("sequences", [12, 35, 100])
@pytest.mark.parametrize("pooled", [False, True])
def test_intervals_cover_the_true_mean_of_skewed_scores(sequences, pooled):
    random = np.random.default_rng(sequences)
    weights = random.integers(50, 150, sequences) if pooled else np.ones(sequences)
    low, high = bootstrap_intervals(random.beta(2, 1, (sequences, 1500)), weights)
    assert np.mean((low <= 2 / 3) & (high >= 2 / 3)) == pytest.approx(0.955, abs=0.02)


def test_equal_scores_give_a_point():
    bounds = bootstrap_intervals(np.tile([0, 0.1, 1], (7, 1)), np.ones(7))
    np.testing.assert_allclose(bounds, [[0, 0.1, 1]] * 2, atol=1e-6)


def test_the_paired_test_agrees_with_scipys_exact_one():
    values = np.random.default_rng(0).normal([0.5, 0.56], 0.1, (12, 2))
    exact = permutation_test(
        values.T, lambda a, b, axis: (a - b).mean(axis), permutation_type="samples"
    ).pvalue
    np.testing.assert_allclose(paired_p_values(values, np.ones(12)), [[1, exact], [exact, 1]], atol=0.015)


def test_the_paired_test_seldom_separates_equal_trackers():
    random = np.random.default_rng(0)
    values = random.beta(2, 1, (35, 1)) + random.normal(0, 0.1, (35, 120))
    p_values = paired_p_values(values, np.ones(35))[np.triu_indices(120, 1)]
    assert np.mean(p_values < 0.05) == pytest.approx(0.05, abs=0.025)
