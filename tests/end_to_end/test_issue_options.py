"""Issue dates, outlooks and predictors by station, through the commands, the Python API and a saved project."""

import numpy as np
import pandas as pd
import pytest

import hydrogui as hg
from hydrogui.core.runoff.forecast import forecast_stations
from hydrogui.core.runoff.outlook_settings import TypedOutlook
from hydrogui.core.runoff.settings import ForecastSettings
from hydrogui.core.tables.stations import read_station_data
from hydrogui.storage.project_file import load_project, save_project
from hydrogui.storage.project_state import ForecastState, ProjectState
from tests.core.runoff.synthetic import write_basin_file


@pytest.fixture
def path(tmp_path):
    return write_basin_file(tmp_path / "basin.csv")


@pytest.mark.filterwarnings("ignore:.*is late")
def test_command_and_api_agree_on_a_mid_month_issue(command, path, tmp_path):
    arguments = [
        "--predictors",
        "Mill=rain,temp",
        "--outlook",
        "rain outlook",
        "--headline-month",
        "next",
        "--leads",
        "1",
    ]
    summary = command("forecast", path, *arguments, "--outlook-anomaly", "-20", "-o", tmp_path / "out.csv")[1]
    for text in ("Mill, 1990-09:", "Weir, 1990-09:", "Weir is late", "Days 1 to 24 of 1990-08", "Wet scenario"):
        assert text in summary
    table = pd.read_csv(tmp_path / "out.csv")
    assert table.query("station == 'Mill'").month.tolist() == ["1990-08", "1990-09"]
    options = {"outlook": "rain outlook", "headline_month": "next", "leads": 1, "outlook_anomaly": -20}
    frame = hg.forecast_runoff(hg.read_stations(path), predictors={"Mill": ["rain", "temp"]}, **options)
    np.testing.assert_allclose(frame.q50, table.q50, rtol=1e-5)


def test_backtest_on_an_issue_day_equals_the_dated_forecast(path):
    stations, options = hg.read_stations(path), {"station": "Mill", "predictors": "auto", "outlook": "rain outlook"}
    backtest = hg.compare_models(stations, models="best", issue_day=10, test_months=3, **options)
    forecast = hg.forecast_runoff(stations, issue_date="1990-07-10", leads=1, **options)
    assert forecast.q90[0] == pytest.approx(backtest.query("model == 'best'").q90.iloc[-1])


def test_month_in_progress_survives_saving(path, tmp_path):
    data, settings = read_station_data(path), ForecastSettings(("Mill",), typed_outlook=TypedOutlook(10.0))
    batch = forecast_stations(data.record, settings)
    save_project(tmp_path / "p.hydrogui", ProjectState(data, forecast=ForecastState(settings, batch)))
    loaded = load_project(tmp_path / "p.hydrogui")
    (repeated,) = forecast_stations(loaded.station_data.record, loaded.forecast.settings).forecasts
    assert (repeated.provenance.issue_day, repeated.timing) == (24, loaded.forecast.result.forecasts[0].timing)
    np.testing.assert_array_equal(repeated.deciles, loaded.forecast.result.forecasts[0].deciles)


def test_sample_is_issued_in_the_middle_of_a_month(command):
    assert "Days 1 to 25 of 2025-01" in command("forecast", "--station", "Trenton", "--leads", "1")[1]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["--issue-date", "1990-02-30"], "not 1990-02-30"),
        (["--issue-date", "1960-01-01"], "has 0 months"),
        (["--headline-month", "soon"], "not soon"),
        (["--outlook-anomaly", "wet"], "not wet"),
        (["--outlook-terciles", "50,40,30"], "add up to 100"),
        (["--outlook-reliability", "0.5"], "needs --outlook-anomaly"),
        (["--predictors", "Lock=rain"], "no series called Lock"),
    ],
)
def test_invalid_option_is_rejected(command, path, arguments, expected):
    status, _summary, errors = command("forecast", path, *arguments)
    assert status == 2
    assert expected in errors
