"""The monthly report's figures against an independent pandas calculation on 5-minute readings."""

from dataclasses import replace
from datetime import datetime, timedelta

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hydrogui as hg
from hydrogui.core.dosing import ShiftEntry
from hydrogui.core.dosing.alarms import Alarm
from hydrogui.core.dosing.plant import Limit, read_plant_log
from hydrogui.core.dosing.reporting.compliance import count_compliance
from hydrogui.core.dosing.settings import TrainingSettings
from hydrogui.core.dosing.training import train_model
from hydrogui.core.timeseries import create_series
from hydrogui.storage.alarm_history import AlarmHistory
from hydrogui.storage.shift_log import append_shift_entry

PLANT = """
time = "time"
step = "1h"
delay = "1h"
standard = "US EPA"
raw = ["raw_ntu", "temp_c"]
raw_turbidity = "raw_ntu"
flow = { column = "flow", unit = "m3/h" }
[dose]
column = "pac"
min = 1
max = 80
price = 2000
[outlet.out_ntu]
measure = "turbidity"
[outlet.out_ph]
measure = "ph"
"""


@pytest.fixture(scope="module")
def readings():
    """January to March. March has more turbid raw water, a tenth less coagulant for it, short spikes and a gap."""
    rng, times = np.random.default_rng(5), pd.date_range("2026-01-01", "2026-03-31 23:55", freq="5min", name="time")
    count, is_march = len(times), times.month == 3
    raw = np.exp(2.5 + 0.7 * np.sin(np.arange(count) / 300) + 0.3 * is_march)
    columns = {
        "raw_ntu": raw,
        "temp_c": rng.normal(12, 0.3, count),
        "flow": rng.normal(900, 40, count),
        "pac": 4 * raw**0.4 * np.where(is_march, 0.9, 1),
        "out_ntu": rng.lognormal(np.log(0.15), 0.2, count),
        "out_ph": rng.normal(7.2, 0.05, count),
    }
    frame = pd.DataFrame(columns, times).round(3)
    frame.iloc[count - rng.choice(3000, 105, replace=False) - 1, 4] = 5
    frame.loc["2026-03-05 02:00":"2026-03-05 03:25", "out_ph"] = np.linspace(6.4, 6.1, 18).round(3)
    frame.loc["2026-03-10":"2026-03-11", "out_ntu"] = np.nan
    return frame


@pytest.fixture(scope="module")
def paths(readings, tmp_path_factory):
    directory = tmp_path_factory.mktemp("plant")
    readings.to_csv(directory / "log.csv")
    (directory / "plant.toml").write_text(PLANT, encoding="utf-8")
    return directory / "log.csv", directory / "plant.toml"


@pytest.fixture(scope="module")
def model(paths):
    plant = hg.read_plant(paths[1])
    return train_model(
        read_plant_log(paths[:1], plant), plant, TrainingSettings(window_steps=6, hidden_size=6, epochs=1)
    )


def test_csv_matches_pandas(command, readings, paths, tmp_path):
    arguments = ("dosing", "report", paths[0], "--plant", paths[1], "--month", "2026-03", "-o", tmp_path / "report.csv")
    assert command(*arguments)[0] == 0
    report, march = pd.read_csv(tmp_path / "report.csv", index_col="column"), readings.loc["2026-03"]
    for column, low, high in (("out_ntu", 0, 0.3), ("out_ph", 6.5, 8.5)):
        values, row = march[column].dropna(), report.loc[column]
        is_failing = ~values.between(low, high)
        assert (row.reading_count, row["max"]) == (len(values), values.max())
        assert row.exceedance_count == (is_failing & ~is_failing.shift(fill_value=False)).sum()
        expected = 100 * (1 - is_failing.mean()), 100 * march[column].isna().mean(), is_failing.sum() / 12
        assert (row.percent_met, row.percent_missing, row.exceedance_hours) == pytest.approx(expected)
    row, kg = report.loc["out_ntu"], (march.pac * march.flow).sum() / 12 / 1000
    assert row.percent_met > 95 and (row.never_above_count, row.result) == (105, "not-met")
    volume = march.flow.sum() / 12
    assert (row.volume_m3, row.coagulant_kg, row.cost_per_1000_m3) == pytest.approx(
        (volume, kg, 2 * kg / volume * 1000)
    )


def test_frame_and_files_give_same_report_with_change_in_similar_water(readings, paths):
    plant = hg.read_plant(paths[1])
    report, from_frame = (hg.compute_plant_report(log, plant, month="2026-03") for log in (paths[0], readings))
    pd.testing.assert_frame_equal(report.compliance, from_frame.compliance)
    event = report.exceedances.query("column == 'out_ph'").iloc[0]
    assert (event.start, event.duration_minutes, event.peak) == (pd.Timestamp("2026-03-05 02:00"), 90, 6.1)
    assert readings.pac["2026-03"].mean() > readings.pac[:"2026-02"].mean()
    for comparison in report._inputs[1].comparisons:
        assert comparison.reported_dose / comparison.earlier_dose == pytest.approx(0.9, abs=0.01)
    assert "-9." in report.summary or "-10." in report.summary
    with pytest.raises(hg.InputError, match="no readings in 2026-05"):
        hg.compute_plant_report(readings, plant, month="2026-05")


def test_stricter_plant_limit_is_reported_beside_standard(readings, paths):
    plant = hg.read_plant(paths[1])
    plant = replace(plant, outlets=(replace(plant.outlets[0], max=0.15), plant.outlets[1]))
    row = hg.compute_plant_report(readings, plant, month="2026-02").compliance.iloc[0]
    assert (row.result, row.standard_result) == ("not-met", "met") and row.percent_met < 60 < row.standard_percent_met


@given(st.lists(st.sampled_from([0.1, 0.3, 0.31, 1.0, 1.2]), min_size=1, max_size=60), st.booleans())
def test_share_and_never_exceed_rule(values, is_last_lower_bound):
    is_lower_bound = np.arange(len(values)) >= len(values) - is_last_lower_bound
    result = count_compliance(create_series(range(len(values)), values, 0, is_lower_bound), Limit(None, 0.3, 0.95, 1))
    true_values = np.where(is_lower_bound, np.inf, values)
    assert result.is_compliant == (20 * (true_values > 0.3).sum() <= len(values) and true_values.max() <= 1)


def test_met_as_dosed_counts_raw_readings(readings, model):
    values = readings.out_ntu[model.split_times[1].item() :].dropna()
    assert model.evaluation.outlets["out_ntu"].measured_compliance == pytest.approx((values <= 0.3).mean())
    assert not model.recent_log.individual_readings


@pytest.mark.parametrize(("language", "pass_rate"), [("en", "Pass rate (%)"), ("zh_CN", "合格率 (%)")])
def test_documents_review_model_and_alarms(command, paths, model, tmp_path, monkeypatch, language, pass_rate):
    monkeypatch.setenv("HYDROGUI_LANGUAGE", language)
    hg.save_model(model, model_path := tmp_path / "plant.hgdose")
    history, time = AlarmHistory(tmp_path / "alarms.sqlite"), datetime(2026, 3, 5, 2)
    (record,) = history.update_alarms([Alarm("below-limit", "out_ph", time, 6.1)], time)
    history.acknowledge_alarms([record.id], "=Wang", time + timedelta(minutes=4))
    history.close()
    arguments = (
        "dosing",
        "report",
        paths[0],
        "--model",
        model_path,
        "--alarms",
        history.path,
        "--month",
        "2026-03",
        "-o",
    )
    assert command(*arguments, tmp_path / "report.docx")[0] == command(*arguments, tmp_path / "report.xlsx")[0] == 0
    texts = {
        cell.text
        for table in docx.Document(tmp_path / "report.docx").tables
        for row in table.rows
        for cell in row.cells
    }
    cells = [cell for sheet in openpyxl.load_workbook(tmp_path / "report.xlsx") for row in sheet.rows for cell in row]
    assert {pass_rate, "=Wang"} <= texts & {cell.value for cell in cells if cell.data_type == "s"}


def test_shifts_exports_entries_oldest_first(command, tmp_path):
    arguments = ("dosing", "shifts", tmp_path / "shift.sqlite", "-o", tmp_path / "shifts.csv")
    assert command(*arguments)[0] == 2
    for hour, dose in ((9, 14.0), (8, 12.5)):
        entry = ShiftEntry(datetime(2026, 3, 1, hour), dose, 12, "ok", "product", "王", "rain", {"raw_ntu": hour})
        append_shift_entry(tmp_path / "shift.sqlite", entry)
    assert command(*arguments)[0] == 0
    frame = pd.read_csv(tmp_path / "shifts.csv")
    assert frame[["dose", "operator", "raw_ntu"]].to_numpy().tolist() == [[12.5, "王", 8], [14, "王", 9]]
    assert list(hg.read_shift_log(tmp_path / "shift.sqlite").columns) == list(frame.columns)
