from datetime import datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from hydrogui.core.tables.logs import LogLayout, read_log
from hydrogui.core.timeseries import Reading

START = datetime(2026, 7, 1)
LAYOUT = LogLayout(time="time", step_seconds=3600, columns=("ntu", "dose"), forward_filled=("dose",))


def read_minutes(directory, rows):
    """Read a log of (minute, turbidity, dose) rows."""
    lines = [f"{START + timedelta(minutes=minute)},{turbidity},{dose}" for minute, turbidity, dose in rows]
    (path := directory / "log.csv").write_text("\n".join(["time,ntu,dose", *lines, ""]), encoding="utf-8")
    return read_log([path], LAYOUT)


@given(st.permutations([(minute, 113 if minute > 56 else 12, 30 if minute == 59 else 20) for minute in range(60)]))
def test_newest_reading_is_not_step_mean_in_any_row_order(tmp_path, rows):
    log, time = read_minutes(tmp_path, rows), START + timedelta(minutes=59)
    assert log["ntu"][-1] < 18
    assert log.newest_readings == {"ntu": Reading(time, 113, 3, 60), "dose": Reading(time, 30, 1, 60)}


def test_single_spike_is_not_newest_reading(tmp_path):
    log = read_minutes(tmp_path, [(minute, 900 if minute == 59 else 12, 20) for minute in range(60)])
    assert log.newest_readings["ntu"].value == 12


def test_failed_sensor_and_bound_are_reported(tmp_path):
    failed = read_minutes(tmp_path, [(minute, "Comm Failure" if minute > 50 else 12, 20) for minute in range(62)])
    bounded = read_minutes(tmp_path, [(minute, ">100" if minute > 50 else 12, 20) for minute in range(62)])
    assert failed.newest_readings["ntu"].value is None and bounded.newest_readings["ntu"].is_lower_bound


def test_slice_without_last_step_has_no_newest_readings(tmp_path):
    log = read_minutes(tmp_path, [(minute, 12, 20) for minute in range(0, 300, 10)])
    assert log.slice_steps(2).newest_readings and not log.slice_steps(0, 3).newest_readings
