"""Traces that are correlated between stations, and the basin total."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from hydrogui.core.errors import InputError
from hydrogui.core.runoff.forecast import forecast_stations
from hydrogui.core.runoff.products.display import DisplaySettings
from hydrogui.core.runoff.settings import ForecastSettings
from hydrogui.core.timeseries.station_record import StationRecord, StationSeries
from hydrogui.presentation.runoff.basin import compute_basin_total
from tests.core.runoff.synthetic import START_MONTH, generate_flows

# The log anomalies of "near" have a correlation of 0.8 with those of "main"; "far" is independent.
SEASON = 50 * np.exp(0.8 * np.sin(2 * np.pi * np.arange(300) / 12))
MAIN, OTHER, FAR = (generate_flows(300, seed) for seed in range(3))
FLOWS = {"main": MAIN, "near": 0.5 * SEASON * (MAIN / SEASON) ** 0.8 * (OTHER / SEASON) ** 0.6, "far": 0.2 * FAR}
RECORD = StationRecord("basin", tuple(StationSeries(name, START_MONTH, FLOWS[name], "m³/s") for name in FLOWS))
ALL_STATIONS = DisplaySettings(basin_stations=tuple(FLOWS))


def run_basin(record=RECORD, **settings):
    return forecast_stations(record, ForecastSettings(models=("lssvm",), **settings)).forecasts


@pytest.fixture(scope="module")
def forecasts(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HYDROGUI_HOME", str(tmp_path_factory.mktemp("home")))
        return run_basin(include_backtest=True)


@pytest.mark.parametrize("leads", [slice(0, 1), slice(2, 8)])
def test_traces_keep_the_correlation_between_stations(forecasts, leads):
    main, near, far = (forecast.traces[:, leads].sum(axis=1) for forecast in forecasts)
    assert stats.spearmanr(main, near).statistic == pytest.approx(0.8, abs=0.1)
    assert stats.spearmanr(main, far).statistic == pytest.approx(0, abs=0.2)


def test_traces_do_not_depend_on_the_other_selected_stations(forecasts):
    np.testing.assert_array_equal(run_basin(stations=("near",))[0].traces, forecasts[1].traces)


def test_stations_that_may_be_nested_are_not_added_by_default(forecasts):
    basin = compute_basin_total(forecasts, DisplaySettings())
    assert basin.stations == ("main", "far")
    assert "may lie upstream" in basin.note


def test_total_adds_traces_normals_and_backtests_in_a_common_unit(forecasts):
    mixed = [forecasts[0], DisplaySettings("10⁴ m³").convert_forecast(forecasts[1]), forecasts[2]]
    basin = compute_basin_total(mixed, ALL_STATIONS).forecast
    np.testing.assert_allclose(basin.traces, sum(forecast.traces for forecast in forecasts))
    display = DisplaySettings("m³", season=(2, 5))
    total, *parts = map(display.summarize_season, (basin, *forecasts))
    assert total.total.normal == pytest.approx(sum(part.total.normal for part in parts))
    np.testing.assert_allclose(total.scores.forecast, sum(part.scores.forecast for part in parts))


def test_late_station_contributes_its_forecast_of_the_month_that_it_lacks():
    main, near, _far = RECORD.series
    current, late = run_basin(StationRecord("basin", (main, replace(near, values=near.values[:-1]))))
    basin = compute_basin_total([current, late], DisplaySettings(basin_stations=("main", "near"))).forecast
    np.testing.assert_allclose(basin.traces[:, 0], MAIN[-1] + late.traces[:, 0])
    np.testing.assert_allclose(basin.traces[:, 1], current.traces[:, 0] + late.traces[:, 1])
    assert stats.spearmanr(current.traces[:, 0], late.traces[:, 1]).statistic > 0.5


@pytest.mark.parametrize("season", [(11, 2), (2, 5)])
def test_season_total_is_verified_with_a_late_station(season):
    main, near, _far = RECORD.series
    members = run_basin(StationRecord("basin", (main, replace(near, values=near.values[:-1]))), include_backtest=True)
    basin = compute_basin_total(members, DisplaySettings(basin_stations=("main", "near"))).forecast
    total, *parts = (DisplaySettings("m³", season=season).summarize_season(f).scores for f in (basin, *members))
    assert len(total.last_months) >= 5
    for name in ("observed", "forecast", "climatology"):
        expected = sum(getattr(part, name)[np.isin(part.last_months, total.last_months)] for part in parts)
        np.testing.assert_allclose(getattr(total, name), expected)


def test_missing_station_or_area_prevents_the_total(forecasts):
    with pytest.raises(InputError, match="far has no forecast"):
        ALL_STATIONS.select_basin_forecasts(forecasts[:2])
    depths = [DisplaySettings("mm", {forecast.station: 100}).convert_forecast(forecast) for forecast in forecasts]
    with pytest.raises(InputError, match="main is a depth"):
        ALL_STATIONS.select_basin_forecasts(depths)
    basin = compute_basin_total(depths, replace(ALL_STATIONS, areas_km2=dict.fromkeys(FLOWS, 100))).forecast
    np.testing.assert_allclose(basin.mean, sum(forecast.mean for forecast in forecasts))
