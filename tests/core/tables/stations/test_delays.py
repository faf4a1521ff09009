"""A centered mean keeps its date, and reaches no forecast before its window has ended."""

from dataclasses import replace

import numpy as np
import pytest

import hydrogui as hg
from hydrogui.api.station_frames import to_station_record
from hydrogui.core.runoff.features import build_history
from hydrogui.core.runoff.features.inputs import suggest_predictors
from hydrogui.core.runoff.settings import ModelSetup
from hydrogui.core.tables import ReadOptions, read_record
from hydrogui.core.tables.stations import combine_files, read_station_data, rename_series
from hydrogui.core.timeseries import StationSeries
from hydrogui.presentation.datasets import write_dataset
from hydrogui.presentation.stations import build_monthly_dataset
from hydrogui.storage.project_file import load_project, save_project
from hydrogui.storage.project_state import ProjectState
from tests.core.runoff.synthetic import START_MONTH, build_record, generate_flows
from tests.core.tables.synthetic_records import ISO_ROWS, write_text_file

SEASONS = ["DJF", "JFM", "FMA", "MAM", "AMJ", "MJJ", "JJA", "JAS", "ASO", "SON", "OND", "NDJ"]
ANOMALIES = np.round(np.random.default_rng(0).normal(size=48), 2).tolist()


@pytest.fixture
def seasons_path(tmp_path):
    rows = [[SEASONS[index % 12], 2000 + index // 12, 27.5, value] for index, value in enumerate(ANOMALIES)]
    return write_text_file(tmp_path, [["SEAS", "YR", "TOTAL", "ANOM"], *rows])


@pytest.mark.parametrize("kinds", [(), (("ANOM", "temperature"),)])
def test_profile_delay_survives_kind_option_and_convert(seasons_path, tmp_path, kinds):
    (series,) = read_record(seasons_path, ReadOptions(kinds=kinds)).series
    write_dataset(tmp_path / "converted.csv", build_monthly_dataset([series]))
    for actual in (series, *read_record(tmp_path / "converted.csv").series):
        assert (actual.name, actual.start, actual.delay_months) == ("ANOM", 12 * 2000, 1)
        assert actual.values.tolist() == ANOMALIES


def test_delay_survives_a_project_of_several_files(seasons_path, tmp_path):
    (flow_directory := tmp_path / "flows").mkdir()
    paths = [write_text_file(flow_directory, [["date", "Mill"], *ISO_ROWS]), seasons_path]
    data = combine_files([read_station_data(path).files[0] for path in paths], None)
    save_project(tmp_path / "basin.hydrogui", ProjectState(rename_series(data, "ANOM", "Pacific")))
    record = load_project(tmp_path / "basin.hydrogui").record
    assert [(series.name, series.delay_months) for series in record.series] == [("Mill", 0), ("Pacific", 1)]
    assert hg.read_stations(tmp_path / "basin.hydrogui").columns[1].startswith("Pacific [delay 1]")


@pytest.mark.parametrize(("description", "expected_delay"), [("ONI from CPC", 1), ("Nino Anom 3.4 Index", 0)])
def test_footer_gives_delay(tmp_path, description, expected_delay):
    rows = [" ".join(map(str, [2000 + year, *ANOMALIES[12 * year : 12 * year + 12]])) for year in range(4)]
    (path := tmp_path / "download.data").write_text("\n".join(["2000 2003", *rows, "-99.9", description]))
    assert [series.delay_months for series in read_record(path).series] == [expected_delay]


def test_delay_survives_data_frames(seasons_path):
    frame = hg.aggregate_to_months(hg.read_stations(seasons_path))
    assert frame["ANOM"].tolist() == ANOMALIES
    assert [(s.name, s.delay_months) for s in to_station_record(frame, None).series] == [("ANOM", 1)]


@pytest.mark.parametrize(
    ("header", "expected_delay"),
    [
        *[("ONI", 1), ("SOI 5-month running mean", 2), ("海温3个月滑动平均", 1), ("SST (°C) [delay 2]", 2)],
        *[("ONI [delay 0]", 0), ("MEI", 0), ("SOI trailing 3-month moving mean", 0), ("Nino34", 0)],
    ],
)
def test_header_gives_delay(tmp_path, header, expected_delay):
    rows = [[date, flow, value] for (date, flow), value in zip(ISO_ROWS, ANOMALIES, strict=False)]
    record = read_record(write_text_file(tmp_path, [["date", "Mill", header], *rows]))
    assert [series.delay_months for series in record.series] == [0, expected_delay]
    assert "delay" not in record.series[1].name


def test_models_see_a_delayed_value_only_after_its_window():
    flows = generate_flows(360)
    next_month_flows = StationSeries("index", START_MONTH - 1, np.log(flows), kind="other")
    leaking, delayed = (build_record(flows, replace(next_month_flows, delay_months=delay)) for delay in (0, 1))
    history = build_history(delayed["river"], delayed, ModelSetup(predictors=("index",)))
    np.testing.assert_array_equal(history.predictors[0].values, np.log(flows))
    assert suggest_predictors(leaking, "river", ModelSetup()) == ("index",)
    assert suggest_predictors(delayed, "river", ModelSetup()) == ()
