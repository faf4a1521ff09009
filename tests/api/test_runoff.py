"""`decompose_series`, `compare_models` and `forecast_runoff` against their commands."""

import numpy as np
import pandas as pd
import pytest

import hydrogui as hg
from tests.api.comparison import assert_matches_csv, generate_stations, to_arguments

pytestmark = pytest.mark.filterwarnings("error::hydrogui.DataWarning", "ignore:.*(overlap|converge)")

FUNCTIONS = {"decompose": hg.decompose_series, "compare": hg.compare_models, "forecast": hg.forecast_runoff}
FAST = {"models": "lssvm", "leads": 3}


@pytest.mark.parametrize(
    ("name", "frequency", "options"),
    [
        ("decompose", "M", {}),
        ("decompose", "D", {"modes": 3, "alpha": 500, "tau": 0.1, "dc": True, "aggregate": "sum"}),
        ("decompose", "M", {"method": "ceemdan", "trials": 4, "noise": 0.1, "seed": 3, "station": "precip"}),
        ("decompose", "M", {"anomalies": True, "suggest": True, "initialisation": "zero", "max_iterations": 50}),
        ("compare", "M", {}),
        ("compare", "M", {"models": ["VMD-lssvm"], "protocol": "published", "modes": 3, "alpha": 900}),
        ("compare", "D", {"models": ["lssvm"], "predictors": ["precip"], "test_months": 6, "leads": 2}),
        ("forecast", "M", {}),
        ("forecast", "D", {"station": "Mill", "predictors": ["precip", "temp"], "training": "2005-06"}),
        ("forecast", "M", {"models": ["vmd-lssvm", "persistence"], "suggest": True, "unit": "mm", "area": 120}),
    ],
)
def test_result_matches_command(run_to_csv, write_frame, name, frequency, options):
    frame = generate_stations(frequency)
    frame.iloc[40:47, 0] = np.nan
    original, path = frame.copy(deep=True), write_frame(frame)
    expected = run_to_csv(name, path, *to_arguments(options))
    for stations in (frame, hg.read_stations(path)):
        assert_matches_csv(FUNCTIONS[name](stations, **options), expected)
    pd.testing.assert_frame_equal(frame, original)


def test_shared_daily_river_matches_command_without_attrs(run_to_csv, shared):
    path = next(
        path for path in sorted((shared / "runoff/daily").glob("*.csv")) if "temp" in pd.read_csv(path, nrows=0)
    )
    stations, options = hg.read_stations(path), {"predictors": ["precip", "temp"], **FAST}
    stations.attrs.clear()
    assert_matches_csv(hg.forecast_runoff(stations, **options), run_to_csv("forecast", path, *to_arguments(options)))


def test_predictor_from_second_file(run_to_csv, write_frame):
    frame, options = generate_stations("M"), {"predictors": ["precip"], **FAST}
    stations = hg.read_stations(write_frame(frame.iloc[:, :1], "flow.csv"), write_frame(frame.iloc[:, 1:], "rain.csv"))
    expected = run_to_csv("forecast", write_frame(frame), *to_arguments(options))
    assert_matches_csv(hg.forecast_runoff(stations, **options), expected)


@pytest.mark.parametrize(("name", "expected_name"), [("precip", "precip"), (None, "flow"), (1463500, "1463500")])
def test_series_is_a_station(name, expected_name):
    series = generate_stations("M").iloc[:, 0].rename(name)
    modes = hg.decompose_series(series, modes=2)
    assert set(modes.station) == {expected_name}
    assert modes.month.tolist() == series.index.tolist()
    np.testing.assert_allclose(modes.mode_1 + modes.mode_2 + modes.residual, series)


def test_emd_pads_missing_modes(run_to_csv, write_frame):
    frame = generate_stations("M", ["Mill"]).assign(Ford=30 + np.sin(np.arange(132)).round(6))
    expected = run_to_csv("decompose", write_frame(frame), "--method", "emd")
    assert expected.isna().any(axis=None)
    assert_matches_csv(hg.decompose_series(frame, method="emd"), expected)


def test_printed_results_are_returned_as_columns(command, write_frame):
    path, options = write_frame(generate_stations("M", ["Mill (10^4 m3)"])), {"threshold": 12, "backtest": True, **FAST}
    summary = command("forecast", path, "--season", "12-2", *to_arguments(options))[1]
    result = hg.forecast_runoff(hg.read_stations(path), season=(12, 2), **options)
    row = result.iloc[0]
    assert (str(row.season_start), str(row.season_end), row.season_unit) == ("2015-12", "2016-02", "10⁴ m³")
    assert f"{row.season_forecast:.3g} × 10⁴ m³" in summary
    assert row.season_q10 < row.season_forecast < row.season_q90
    january = next(line for line in summary.splitlines() if line.startswith("2016-01"))
    assert january.endswith(f"{100 * row.exceedance_probability:.0f} %")
    assert result.skill.between(-1, 1).all()
    assert result.beats_climatology.any() == ("beat climatology" in summary)


def test_season_beyond_last_lead_is_missing_with_warning():
    with pytest.warns(hg.DataWarning, match="season"):
        result = hg.forecast_runoff(generate_stations("M"), season="6-9", **FAST)
    assert result[["season_start", "season_forecast"]].isna().all(axis=None)
    assert result.forecast.notna().all()


@pytest.mark.parametrize(
    "transform",
    [lambda frame: pd.DataFrame(frame.to_dict("series")), lambda frame: frame * 0.0283],
    ids=["attrs lost", "values scaled"],
)
def test_lost_or_stale_unit_is_never_silent(write_frame, transform):
    stations = transform(hg.read_stations(write_frame(generate_stations("M"))))
    with pytest.raises(hg.InputError, match="unit of Mill is unknown"):
        hg.forecast_runoff(stations, unit="m3", **FAST)
    with pytest.warns(hg.DataWarning, match="unit of Mill is unknown"):
        hg.forecast_runoff(stations, season="1-3", **FAST)


def test_stored_unit_survives_slicing_and_aggregation(write_frame):
    frame = generate_stations("D", ["Mill (m3/s)"])
    stations = hg.aggregate_to_months(hg.read_stations(write_frame(frame)).loc["2006":])
    expected = hg.forecast_runoff(hg.aggregate_to_months(frame.loc["2006":]), unit="ML", **FAST)
    pd.testing.assert_frame_equal(hg.forecast_runoff(stations["Mill"], unit="ML", **FAST), expected)


@pytest.mark.parametrize(
    ("name", "options"), [("decompose", {"anomalies": True}), ("compare", FAST), ("forecast", FAST)]
)
def test_failed_station_warns_and_batch_continues(name, options):
    frame = generate_stations("M", ["Mill", "New"])
    frame.iloc[20:, 1] = np.nan
    with pytest.warns(hg.DataWarning, match="New has 20 months"):
        assert set(FUNCTIONS[name](frame, **options).station) == {"Mill"}
    with pytest.raises(hg.InputError, match="New has 20 months"):
        FUNCTIONS[name](frame, station="New", **options)


def test_unused_predictor_warns():
    frame = generate_stations("M")
    frame.iloc[-5:, 1] = np.nan
    with pytest.warns(hg.DataWarning, match="precip was not used at Mill"):
        hg.forecast_runoff(frame, predictors="precip", **FAST)


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("decompose", {"modes": 0}, "modes"),
        ("decompose", {"alpha": "high"}, "alpha"),
        ("decompose", {"method": "fft"}, "fft"),
        ("decompose", {"suggest": True, "modes": 4}, "Omit modes="),
        ("decompose", {"aggregate": "max"}, "max"),
        ("compare", {"station": "Nile"}, "Nile"),
        ("compare", {"models": ["arima"]}, "arima"),
        ("compare", {"models": []}, "at least one model"),
        ("compare", {"test_months": 1.5}, "1.5"),
        ("compare", {"training": "recent"}, "training= takes"),
        ("forecast", {"leads": "3"}, "1 to 12"),
        ("forecast", {"predictors": ["snow"]}, "snow"),
        ("forecast", {"season": (6, 13)}, "6-13"),
        ("forecast", {"threshold": "high"}, "threshold= must be a finite number"),
        ("forecast", {"area": -1}, "area= must be"),
        ("forecast", {"unit": "mm"}, "area"),
        ("forecast", {"unit": 3}, "unit must be of type str"),
    ],
)
def test_invalid_options(name, options, cause):
    with pytest.raises(hg.InputError, match=cause) as caught:
        FUNCTIONS[name](generate_stations("M"), **options)
    assert "--" not in str(caught.value)
