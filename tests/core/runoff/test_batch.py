"""Multi-station jobs: failures, progress, cancellation and serialization."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from pydantic import TypeAdapter

from hydrogui.core.errors import CancelledError
from hydrogui.core.runoff.evaluation.backtest import compare_models
from hydrogui.core.runoff.forecast import forecast_stations
from hydrogui.core.runoff.settings import ComparisonSettings, ForecastSettings, ModelSetup
from hydrogui.core.timeseries.station_record import StationSeries
from tests.core.runoff.synthetic import (
    FAST_TUNING,
    START_MONTH,
    build_record,
    generate_flows,
    run_backtests,
    run_forecasts,
)


class RecordingProgress:
    def __init__(self, cancel_after=2.0):
        self.fractions, self.published, self.cancel_after = [], [], cancel_after

    def report(self, fraction, message=""):
        self.fractions.append(fraction)
        if fraction > self.cancel_after:
            raise CancelledError

    def publish(self, partial):
        self.published.append(partial)


RECORD = build_record(
    generate_flows(),
    StationSeries("short", START_MONTH, generate_flows(30)),
    StationSeries("rain", START_MONTH, generate_flows(seed=1), kind="precipitation"),
    StationSeries("tributary", START_MONTH + 7, generate_flows(150, seed=2)),
)


def test_failed_station_is_reported_and_others_complete():
    progress = RecordingProgress()
    result = compare_models(RECORD, ComparisonSettings(models=("vmd-lssvm",)), progress)
    assert result.stations == ("river", "tributary")
    assert [backtest.model for backtest in result.backtests] == ["vmd-lssvm", "climatology", "persistence"] * 2
    assert [failure.station for failure in result.failures] == ["short"]
    assert set(progress.published) == {*result.backtests, *result.failures}
    assert min(progress.fractions) >= 0
    assert progress.fractions[-1] == pytest.approx(1)
    single_station = run_backtests(build_record(generate_flows()), ("vmd-lssvm",))["vmd-lssvm"]
    np.testing.assert_array_equal(result.backtests[0].test.deciles, single_station.test.deciles)


def test_predictor_is_excluded_from_stations():
    result = forecast_stations(RECORD, ForecastSettings(models=("lssvm",), setup=ModelSetup(predictors=("tributary",))))
    assert result.stations == ("river",)


def test_cancellation_stops_comparison():
    progress = RecordingProgress(cancel_after=0.2)
    with pytest.raises(CancelledError):
        compare_models(build_record(generate_flows()), ComparisonSettings(setup=ModelSetup(FAST_TUNING)), progress)
    assert "ceemdan-lssvm" not in [backtest.model for backtest in progress.published]


def test_forecast_backtest_equals_comparison_backtest():
    forecast = run_forecasts(build_record(generate_flows()), include_backtest=True, lead_count=3)["lssvm"]
    comparison = run_backtests(build_record(generate_flows()), lead_count=12)["lssvm"].test
    np.testing.assert_allclose(forecast.backtest.test.deciles, comparison.select_rows(comparison.leads <= 3).deciles)


def test_results_round_trip_through_json_and_pickle():
    settings = {"models": ("vmd-lssvm",), "setup": ModelSetup(FAST_TUNING)}
    forecast = forecast_stations(RECORD, ForecastSettings(include_backtest=True, **settings))
    comparison = compare_models(build_record(generate_flows()), ComparisonSettings(protocol="published", **settings))
    for result in (forecast, comparison):
        adapter = TypeAdapter(type(result))
        saved = adapter.dump_json(result)
        assert adapter.dump_json(pickle.loads(pickle.dumps(adapter.validate_json(saved)))) == saved


@pytest.mark.skipif(sys.version_info < (3, 15), reason="needs lazy imports")
def test_import_loads_no_heavy_library():
    code = "import sys, hydrogui.core.runoff; print({'numba', 'scipy', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
