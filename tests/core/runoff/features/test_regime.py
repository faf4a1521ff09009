import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from hydrogui.core.runoff.features.regime import find_regime_start
from tests.core.runoff.synthetic import generate_flows


@given(st.integers(0, 9999), st.integers(84, 1200), st.booleans())
def test_stationary_series_has_one_regime(seed, month_count, has_outlier):
    flows = generate_flows(month_count, seed)
    flows[seed % month_count] *= 1e4 if has_outlier else 1
    flows[40:60] = np.nan
    assert find_regime_start(flows) == 0


@given(st.integers(0, 999), st.integers(10, 34))
def test_seasonality_change_with_constant_mean_is_detected(seed, year):
    flows = generate_flows(480, seed)
    flows[12 * year :] = flows.mean() * (flows[12 * year :] / flows.mean()) ** 0.15
    assert abs(find_regime_start(flows) - 12 * year) <= 12


def test_latest_of_two_changes_is_returned():
    assert find_regime_start(generate_flows(600) * np.repeat([1, 0.1, 0.01], [240, 180, 180])) == 420
