"""`hydrogui compare` and `hydrogui forecast`."""

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest

from tests.core.runoff.synthetic import generate_flows

DECILES = [f"q{percent}" for percent in range(10, 100, 10)]


@pytest.fixture
def stations(tmp_path):
    """Eleven years: a station with a gap, one too short to model, and rain."""
    path, flows = tmp_path / "stations.csv", generate_flows(132)
    flows[125] = np.nan
    months = pd.period_range("2010-01", periods=132, freq="M").astype(str)
    columns = {
        "month": months,
        "Fen (m3/s)": flows,
        "New": [*generate_flows(30), *[np.nan] * 102],
        "rain": generate_flows(132, seed=1),
    }
    pd.DataFrame(columns).to_csv(path, index=False)
    return path


def test_compare_writes_every_lead_of_every_test_month(command, stations, tmp_path):
    status, summary, _errors = command("compare", stations, "--test-months", 10, "--leads", 3, "-o", tmp_path / "o.csv")
    rows = pd.read_csv(tmp_path / "o.csv")
    assert status == 0
    assert "did best at Fen" in summary
    assert "New has 30 months" in summary
    assert list(rows.columns) == ["station", "model", "protocol", "month", "lead", "observed", "forecast", *DECILES]
    assert set(rows.model) == {"lssvm", "emd-lssvm", "ceemdan-lssvm", "vmd-lssvm", "climatology", "persistence"}
    by_lead = rows[rows.model == "lssvm"].groupby("lead").month
    assert by_lead.min().tolist() == ["2020-03", "2020-04", "2020-05"]
    assert by_lead.size().tolist() == [10, 9, 8]
    assert set(rows[rows.observed.isna()].month) == {"2020-06"}
    assert rows[["forecast", *DECILES]].notna().all(axis=None)


def test_published_protocol_includes_past_only_rows(command, stations, tmp_path):
    options = "--models", "vmd-lssvm", "--protocol", "published", "--leads", 2
    summary = command("compare", stations, *options, "-o", tmp_path / "o.csv")[1]
    rows = pd.read_csv(tmp_path / "o.csv").query("model == 'vmd-lssvm'")
    published = rows[rows.protocol == "published"]
    assert "hindcast" in summary
    assert published.lead.tolist() == [1] * 24
    assert published[DECILES].isna().all(axis=None)
    assert published.month.tolist() == rows.query("protocol == 'past-only' and lead == 1").month.tolist()


def test_forecast_defaults_to_best_model_and_12_leads(command, stations, tmp_path):
    assert command("forecast", stations, "-o", tmp_path / "o.csv")[0] == 0
    rows = pd.read_csv(tmp_path / "o.csv")
    assert list(rows.columns) == ["station", "model", "month", "lead", "forecast", *DECILES]
    assert rows.month.tolist() == [f"2021-{month:02d}" for month in range(1, 13)]
    assert set(zip(rows.station, rows.model, strict=True)) == {("Fen", "best")}


def test_forecast_with_predictors_season_and_unit(command, stations, tmp_path):
    options = stations, "--models", "lssvm", "--predictors", "rain,New", "--season", "6-9", "--backtest"
    command("forecast", *options, "-o", tmp_path / "rate.csv")
    summary = command("forecast", *options, "--unit", "10^4 m3", "-o", tmp_path / "volume.csv")[1]
    rate, volume = (pd.read_csv(tmp_path / name).forecast for name in ("rate.csv", "volume.csv"))
    assert volume[1] == pytest.approx(rate[1] * 28 * 8.64)
    for text in ("2021-06 to 2021-09", "Predictors: rain.", "New was not used", "Backtested"):
        assert text in summary


def test_xlsx_and_docx_reports(command, stations, tmp_path):
    command("compare", stations, "--models", "lssvm", "-o", tmp_path / "o.xlsx")
    command("forecast", stations, "--models", "lssvm", "--annex", "-o", tmp_path / "o.docx")
    assert "Table 1" in openpyxl.load_workbook(tmp_path / "o.xlsx").sheetnames
    assert any("Backtested on" in paragraph.text for paragraph in docx.Document(tmp_path / "o.docx").paragraphs)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("compare", "--station", "New"), "stations.csv: New has 30 months"),
        (("compare", "--models", "arima"), "no model called arima"),
        (("compare", "--test-months", 0), "at least 1"),
        (("compare", "--training", "recent"), "1990-01"),
        (("compare", "--suggest", "--modes", 4), "Omit"),
        (("forecast", "--leads", 13), "1 to 12"),
        (("forecast", "--predictors", "snow"), "no series called snow"),
        (("forecast", "--season", "6-13"), "6-9"),
        (("forecast", "--threshold", "nan"), "--threshold must be a finite number"),
        (("forecast", "--area", 0), "above 0"),
        (("forecast", "--area", 5), "2 stations are selected"),
        (("forecast", "--unit", "m3"), "The unit of New is unknown"),
        (("forecast", "--station", "Fen", "--unit", "mm"), "catchment area"),
    ],
)
def test_invalid_input_prints_one_error_and_writes_no_file(command, stations, tmp_path, arguments, cause):
    status, summary, errors = command(arguments[0], stations, *arguments[1:], "-o", tmp_path / "o.csv")
    assert (status, summary, errors.count("\n")) == (2, "", 1)
    assert cause in errors
    assert not (tmp_path / "o.csv").exists()


def test_input_is_never_overwritten(command, stations):
    original_bytes = stations.read_bytes()
    assert command("forecast", stations, "-o", stations)[0] == 2
    assert stations.read_bytes() == original_bytes
