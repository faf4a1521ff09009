"""The skill, season, basin, trace and bulletin outputs of `hydrogui forecast`, and their Python counterparts."""

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest

import hydrogui as hg
from tests.api.comparison import assert_matches_csv
from tests.core.runoff.synthetic import generate_flows

FAST = ("--models", "lssvm")


@pytest.fixture
def stations(tmp_path):
    """Two independent stations, up to March 2020."""
    months = pd.period_range("2000-01", periods=243, freq="M")
    columns = {"East (m3/s)": generate_flows(243, 0), "West (m3/s)": generate_flows(243, 1)}
    pd.DataFrame(columns, months.rename("month")).round(3).to_csv(tmp_path / "stations.csv")
    return tmp_path / "stations.csv"


def read_text(path):
    return "\n".join(paragraph.text for paragraph in docx.Document(path).element.body.xpath("//w:p"))


def test_backtest_adds_skill_and_a_lowercase_verdict(command, stations, tmp_path):
    command("forecast", stations, *FAST, "--station", "West", "--backtest", "-o", tmp_path / "o.csv")
    rows = pd.read_csv(tmp_path / "o.csv", dtype={"beats_climatology": str})
    assert list(rows.columns[-3:]) == ["q90", "skill", "beats_climatology"]
    assert rows.beats_climatology.iloc[[0, -1]].tolist() == ["true", "false"]
    assert rows.skill[0] > 0.1


def test_season_and_basin_columns_agree_with_the_traces(command, stations, tmp_path):
    options = "--season", "6-9", "--volume", "4", "--basin", "East,West", "--exceedance", "--normal", "2001-2010"
    paths = "--traces", tmp_path / "traces.csv", "-o", tmp_path / "o.csv"
    summary = command("forecast", stations, *FAST, *options, *paths)[1]
    rows, traces = pd.read_csv(tmp_path / "o.csv"), pd.read_csv(tmp_path / "traces.csv")
    assert list(traces.columns) == ["station", "trace", "month", "value"] and len(traces) == 2 * 1000 * 12
    assert "exceeding 4.00 × 10⁸ m³" in summary
    season = traces[traces.month.between("2020-06", "2020-09")]
    volumes = season.value * pd.PeriodIndex(season.month, freq="M").days_in_month * 86_400 / 1e8
    for name, is_member in (("East", season.station == "East"), ("basin_total", season.station != "")):
        totals, row = volumes[is_member].groupby(season.trace).sum(), rows[rows.station == name].iloc[0]
        assert row.season_total_unit == "10⁸ m³"
        values = [row[f"season_total_p{percent}"] for percent in (5, 25, 75, 95)]
        assert values == pytest.approx(totals.quantile([0.95, 0.75, 0.25, 0.05]).tolist())
        assert row.season_exceedance_probability == pytest.approx((totals > 4).mean())
    assert (np.diff(rows[["p95", "q10", "q20", "p75", "q30", "q70", "p25", "q80", "q90", "p5"]]) >= 0).all()
    assert rows.normal[0] == pytest.approx(pd.read_csv(stations).iloc[15:132:12, 1].mean())

    frame = hg.read_stations(stations)
    assert_matches_csv(hg.forecast_traces(frame, models="lssvm"), traces)
    keywords = {"season": (6, 9), "volume": 4, "basin": ["East", "West"], "exceedance": True, "normal": (2001, 2010)}
    assert_matches_csv(hg.forecast_runoff(frame, models="lssvm", **keywords), rows)


def test_workbook_has_the_season_and_the_basin(command, stations, tmp_path):
    command("forecast", stations, *FAST, "--season", "6-9", "--volume", "40000 10^4 m3", "-o", tmp_path / "o.xlsx")
    workbook = openpyxl.load_workbook(tmp_path / "o.xlsx")
    for name in ("East", "Basin total"):
        text = " ".join(str(value) for row in workbook[name].values for value in row)
        assert all(part in text for part in ("P = 95 %", "exceeding 40,000 × 10⁴ m³", "issued at this time of year"))


def test_command_and_python_write_the_same_bulletin(command, stations, tmp_path):
    assert command("template", "-o", tmp_path / "template.docx")[0] == 0
    hg.save_bulletin_template(tmp_path / "other.docx")
    assert read_text(tmp_path / "other.docx") == read_text(tmp_path / "template.docx")
    options = "--issuer", "R&D <Bureau>", "--number", 7, "--bulletin-date", "2020-4-2", "--approved-by", "Li"
    command("forecast", stations, *FAST, *options, "--template", tmp_path / "template.docx", "-o", tmp_path / "o.docx")
    keywords = {"issuer": "R&D <Bureau>", "number": 7, "bulletin_date": "2020-04-02", "approved_by": "Li"}
    hg.write_bulletin(hg.read_stations(stations), tmp_path / "python.docx", models="lssvm", **keywords)
    text = read_text(tmp_path / "o.docx")
    assert text == read_text(tmp_path / "python.docx")
    assert all(part in text for part in ("R&D <Bureau>", "No. 7", "April 2, 2020", "Approved by: Li", "Basin total"))
    assert "Annex" not in text


def test_predictor_that_ends_early_is_neither_scored_nor_listed(command, stations, tmp_path):
    table = pd.read_csv(stations)
    table.assign(oracle=table["East (m3/s)"].shift(-1)[:-4]).to_csv(stations, index=False)

    def read_skill(*arguments):
        command("forecast", stations, *FAST, "--station", "East", *arguments, "--backtest", "-o", tmp_path / "o.csv")
        return pd.read_csv(tmp_path / "o.csv").skill.tolist()

    assert read_skill("--predictors", "oracle") == read_skill()
    command("forecast", stations, *FAST, "--predictors", "oracle", "--annex", "-o", tmp_path / "o.docx")
    assert "Predictors: oracle" not in read_text(tmp_path / "o.docx")
    assert "\noracle\n" not in read_text(tmp_path / "o.docx")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--normal", "2020-1991"), "such as 1991-2020"),
        (("--normal", "1951-1980"), "no station has at least 5 years"),
        (("--volume", "-3"), "not negative"),
        (("--volume", "3 m3/s"), "not 3 m3/s"),
        (("--volume", "3 mm"), "catchment area"),
        (("--station", "East", "--basin", "East,West"), "West, which is not being forecast"),
        (("--traces", "o.csv"), "the same file"),
        (("--traces", "stations.csv"), "one of the inputs"),
        (("--traces", "t.xlsx"), "must end in"),
        (("--traces", "t.csv", "--models", "best,lssvm"), "one model"),
        (("--annex",), "--annex applies to the Word bulletin"),
        (("--template", "stations.csv", "-o", "o.docx"), "not a Word document"),
        (("--bulletin-date", "soon", "-o", "o.docx"), "not a date"),
    ],
)
def test_invalid_option_writes_nothing(command, stations, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    status, _summary, errors = command("forecast", stations, "-o", "o.csv", *arguments)
    assert (status, list(tmp_path.iterdir())) == (2, [stations])
    assert cause in errors


def test_huaxian_flood_season_is_not_called_skillful_in_april(command, shared, tmp_path):
    flows = pd.read_csv(shared / "runoff" / "monthly" / "cn_huaxian.csv")
    flows.iloc[: np.flatnonzero(flows.date.str[5:7] == "04")[-1] + 1].to_csv(tmp_path / "april.csv", index=False)
    command("forecast", tmp_path / "april.csv", "--season", "6-9", "--backtest", "-o", tmp_path / "o.csv")
    row = pd.read_csv(tmp_path / "o.csv").iloc[0]
    assert row.season_nse < 0 and not row.season_beats_climatology
