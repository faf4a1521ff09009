import numpy as np
import pytest
from dieboldmariano import NegativeVarianceException, dm_test
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from hydrogui.core.significance import (
    AccuracyTest,
    apply_holm_correction,
    compute_diebold_mariano,
    compute_two_sided_p_value,
)


@given(st.integers(0, 1000), st.integers(24, 150), st.integers(1, 12), st.sampled_from([np.square, np.abs]))
def test_matches_independent_implementation(seed, count, horizon, loss):
    rng = np.random.default_rng(seed)
    observed = rng.normal(size=count)
    first, second = observed + rng.normal(size=count), observed + rng.normal(0, 1.3, count)
    options = {"loss": lambda actual, predicted: loss(actual - predicted), "h": horizon, "harvey_correction": True}
    try:
        expected = dm_test(observed, first, second, **options)
    except NegativeVarianceException:
        expected = dm_test(observed, first, second, variance_estimator="bartlett", **options)
    result = compute_diebold_mariano(loss(first - observed), loss(second - observed), horizon)
    assert (result.statistic, result.p_value) == pytest.approx(expected, abs=1e-7)


@given(st.floats(-40, 40), st.integers(1, 5000))
def test_p_value_matches_scipy(statistic, degrees_of_freedom):
    expected = 2 * stats.t.sf(abs(statistic), degrees_of_freedom)
    assert compute_two_sided_p_value(statistic, degrees_of_freedom) == pytest.approx(expected, abs=1e-8)


def test_gaps_are_excluded():
    first, second = np.random.default_rng(0).random((2, 40))
    first[[3, 20]] = np.nan
    is_valid = np.isfinite(first)
    result, expected = (
        compute_diebold_mariano(first, second),
        compute_diebold_mariano(first[is_valid], second[is_valid]),
    )
    assert (result.pair_count, result.statistic) == (38, pytest.approx(expected.statistic))


@pytest.mark.parametrize(("count", "offset"), [(3, np.arange(3)), (50, 0), (50, 0.1)])
def test_short_or_constant_difference_is_not_significant(count, offset):
    losses = np.random.default_rng(0).random(count)
    result = compute_diebold_mariano(losses, losses + offset)
    assert np.isnan(result.p_value) and not result.is_significant


def test_holm_correction_skips_undefined_tests():
    tests = apply_holm_correction([AccuracyTest(9, 1, p_value) for p_value in (0.04, np.nan, 0.01, 0.03, 0.9)])
    np.testing.assert_allclose([test.adjusted_p_value for test in tests], [0.09, np.nan, 0.04, 0.09, 0.9])


def test_equally_accurate_models_rarely_differ_after_correction():
    rng, pairs = np.random.default_rng(1), list(zip(*np.triu_indices(4, 1), strict=True))
    finding_count = 0
    for losses in rng.normal(size=(500, 4, 24)) ** 2:
        tests = apply_holm_correction([compute_diebold_mariano(losses[i], losses[j]) for i, j in pairs])
        finding_count += any(test.is_significant for test in tests)
    assert finding_count <= 0.05 * 500
