"""Gap filling and standardized anomalies."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from hydrogui.core.timeseries.anomalies import WARM_UP_MONTHS, FlowScaler, compute_log_anomalies
from hydrogui.core.timeseries.gap_filling import fill_gaps
from hydrogui.core.timeseries.station_record import StationSeries
from tests.core.runoff.synthetic import START_MONTH, generate_flows


@given(st.sets(st.integers(1, 148), max_size=40), st.integers(WARM_UP_MONTHS, 149))
def test_gap_filling_and_anomalies_are_causal(gaps, prefix_length):
    flows = generate_flows(150)
    flows[list(gaps - {prefix_length - 1})] = np.nan
    (full, is_filled), (prefix, _is_filled) = (
        fill_gaps(StationSeries("river", START_MONTH, values)) for values in (flows, flows[:prefix_length])
    )
    assert (is_filled == np.isnan(flows)).all()
    assert (full.values[~is_filled] == flows[~is_filled]).all()
    assert (full.values > 0).all()
    np.testing.assert_array_equal(full.values[:prefix_length], prefix.values)
    np.testing.assert_array_equal(compute_log_anomalies(full)[:prefix_length], compute_log_anomalies(prefix))


@given(st.sampled_from([0, 0.25, 0.7]), st.floats(1e-6, 1e9), st.integers(0, 99))
def test_flow_scaler_round_trip(power, unit, seed):
    flows, months = unit * generate_flows(120, seed), np.arange(120)
    scaler = FlowScaler.fit(flows, months, power)
    np.testing.assert_allclose(scaler.inverse_transform(scaler.transform(flows, months), months), flows, rtol=1e-9)
