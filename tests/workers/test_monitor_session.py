"""The faults of a night shift, appended minute by minute to an export file."""

import csv
from contextlib import closing
from datetime import datetime, timedelta

import numpy as np
import pytest

from hydrogui.core.dosing import Faults, SimulatedPlant
from hydrogui.core.sources import FileSettings
from hydrogui.presentation.dosing.console import build_trend_charts, summarize_instruction, summarize_reading
from hydrogui.storage.alarm_history import get_alarm_history_path, read_alarm_records
from hydrogui.storage.model_file import save_model
from hydrogui.workers.monitor_session import MonitorSession
from tests.core.dosing.simulated import get_simulation, get_trained_model

START_HOUR, HISTORY_HOURS = 2000, 48


class PlantExport:
    """A simulated plant that appends a row to `path` each minute, and has reached `end_time`."""

    def __init__(self, path, end_time):
        self.path, simulation = path, get_simulation()
        start_time = end_time - timedelta(hours=HISTORY_HOURS)
        self.plant = SimulatedPlant(simulation.settings, 60, START_HOUR, start_time)
        path.write_text(",".join(["time", *simulation.plant.columns]) + "\n", encoding="utf-8")
        self.append_minutes(simulation.doses[START_HOUR : START_HOUR + HISTORY_HOURS].repeat(60))

    def append_minutes(self, doses, **readings):
        log = self.plant.advance(np.asarray(doses, float))
        columns = [
            np.full(len(log), readings[name]) if name in readings else log[name] for name in self.plant.plant.columns
        ]
        with self.path.open("a", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(zip(log.times.tolist(), *np.round(columns, 3).tolist(), strict=True))
        self.dose, self.time = doses[-1], log.times[-1].item()


@pytest.fixture
def model():
    return get_trained_model()


@pytest.fixture
def export(tmp_path):
    return PlantExport(tmp_path / "export.csv", datetime(2026, 7, 3))


@pytest.fixture
def session(model, export):
    with closing(MonitorSession(model, FileSettings(path=str(export.path)))) as session:
        yield session


def list_active_codes(status):
    return {record.alarm.code for record in status.alarm_records if not record.cleared}


def test_advised_dose_is_kept_once_it_is_set(session, export):
    status = session.poll_plant(export.time)
    assert (status.advice.status, status.alarm_records) == ("ok", ())
    export.append_minutes([status.advice.dose])
    advice = session.poll_plant(export.time).advice
    assert (advice.instruction, advice.present_dose) == ("keep", status.advice.dose)


@pytest.mark.parametrize("logs_setpoint", [False, True])
def test_pump_failure_raises_alarms_and_nothing_passes(session, export, model, logs_setpoint):
    export.plant.faults = Faults(is_pump_stopped=True, logs_setpoint=logs_setpoint)
    export.append_minutes([export.dose] * 180)
    status = session.poll_plant(export.time)
    summary = summarize_instruction(model, status.advice)
    assert {"dose-feed", "outlet-limit"} <= list_active_codes(status) and status.advice.status == "alarm"
    assert (summary.tone, summary.prediction) == ("error", "")
    assert summarize_reading(model.plant, status, "out_ntu").tone == "error"
    assert read_alarm_records(get_alarm_history_path(status.store_path))


def test_storm_in_last_minutes_sets_dose_and_future_rows_do_not(session, export):
    export.append_minutes([export.dose] * 40)
    calm = session.poll_plant(export.time).advice
    export.append_minutes([export.dose] * 3, raw_ntu=(turbidity := round(8 * calm.raw_water["raw_ntu"])))
    now = export.time
    export.plant.advance(np.full(6, export.dose))
    export.append_minutes([export.dose] * 300, raw_ntu=2)
    status = session.poll_plant(now)
    assert status.advice.raw_water["raw_ntu"] == turbidity and status.advice.dose > 1.3 * calm.dose
    assert "dated in the future" in " ".join(status.warnings)


def test_old_readings_show_age_and_raise_alarm(session, export, model):
    status = session.poll_plant(export.time + timedelta(hours=2.5))
    summary = summarize_reading(model.plant, status, "raw_ntu")
    assert (summary.age, summary.tone, status.advice.status) == ("2.5 h ago", "warning", "fallback")
    assert list_active_codes(status) == {"stale-data"}
    assert summarize_instruction(model, status.advice).instruction == "No advice"


def test_dose_trend_ends_with_newest_sample(session, export, model):
    session.poll_plant(export.time)
    for hours in (3, 30):
        trace = build_trend_charts(model.plant, session.feed.get_samples(), export.time + timedelta(hours=hours))[
            "pac"
        ].traces[0]
        times = trace.x[np.isfinite(trace.y)]
        assert (times <= np.datetime64(export.time)).all() and bool(len(times)) == (hours < 24)


def test_lost_connection_has_on_and_off_delay(session, export):
    session.poll_plant(now := export.time)
    moved_path = export.path.rename(export.path.with_suffix(".old"))
    statuses = [session.poll_plant(now + timedelta(seconds=seconds)) for seconds in (10, 80)]
    moved_path.rename(export.path)
    statuses += [session.poll_plant(now + timedelta(seconds=seconds)) for seconds in (150, 400)]
    assert [bool(list_active_codes(status)) for status in statuses] == [False, True, True, False]
    assert [bool(status.connection_error) for status in statuses] == [True, True, False, False]


def test_trend_spans_a_day_and_keeps_peak_and_gap(session, export, model):
    export.plant.advance(np.full(120, export.dose))
    export.append_minutes([export.dose], out_ntu=7)
    export.append_minutes([export.dose] * 10)
    session.poll_plant(export.time)
    trace = build_trend_charts(model.plant, session.feed.get_samples(), export.time)["out_ntu"].traces[0]
    assert np.ptp(trace.x) / np.timedelta64(1, "h") == pytest.approx(24, abs=0.01)
    assert np.nanmax(trace.y) == 7 and np.isnan(trace.y[1:-1]).sum() == 1


def test_monitor_command_polls_once(command, model, tmp_path):
    export = PlantExport(tmp_path / "export.csv", datetime.now().replace(microsecond=0) - timedelta(minutes=180))
    export.plant.faults = Faults(is_pump_stopped=True)
    export.append_minutes([export.dose] * 180)
    save_model(model_path := tmp_path / "plant.hgdose", model)
    (source := tmp_path / "source.toml").write_text('kind = "file"\npath = "export.csv"\n', encoding="utf-8")
    arguments = ("dosing", "monitor", model_path, "--source", source, "--once", "-o", tmp_path / "now.csv")
    status, output, _error = command(*arguments)
    (row,) = csv.DictReader((tmp_path / "now.csv").read_text(encoding="utf-8-sig").splitlines())
    assert (status, row["status"], row["instruction"], float(row["pac_measured"])) == (0, "alarm", "change", 0)
    assert "dose-feed" in row["alarms"] and "Check the dosing pump" in output
    export.path.unlink()
    status, output, error = command(*arguments)
    assert status == 2 and "export.csv" in error and "stale-data" in output
