import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydrogui.core.dosing.alarms import Alarm
from hydrogui.core.errors import InputError
from hydrogui.storage.alarm_history import OFF_DELAY, AlarmHistory, read_alarm_records

START = datetime(2026, 7, 1)
ALARM = Alarm("turbidity-high", "出厂'浊度", START, 2.8)


def get_time(minutes):
    return START + timedelta(minutes=minutes)


@pytest.fixture
def history(tmp_path):
    with closing(AlarmHistory(tmp_path / "alarms.sqlite")) as history:
        yield history


@given(st.lists(st.booleans(), max_size=40))
def test_alarm_that_returns_within_off_delay_is_one_occurrence(is_active_by_minute):
    with closing(AlarmHistory(":memory:")) as history:
        for minute, is_active in enumerate([*is_active_by_minute, False]):
            records = history.update_alarms([replace(ALARM, onset=get_time(minute))] * is_active, get_time(minute))
    times = [get_time(minute) for minute, is_active in enumerate(is_active_by_minute) if is_active]
    expected = [time for index, time in enumerate(times) if index == 0 or time - times[index - 1] > OFF_DELAY]
    assert [record.raised for record in records][::-1] == expected


def test_cleared_alarm_is_listed_until_acknowledged_and_sounds_again_on_return(history):
    (first,) = history.update_alarms([ALARM], get_time(0))
    history.update_alarms([ALARM], get_time(3))
    (cleared,) = history.update_alarms([], get_time(30))
    assert first.is_sounding and (cleared.cleared, cleared.is_sounding) == (get_time(3), False)
    history.acknowledge_alarms([first.id], "王'; --", get_time(31))
    assert history.update_alarms([], get_time(32)) == ()
    assert history.update_alarms([ALARM], get_time(40))[0].is_sounding
    (record,) = read_alarm_records(history.path, get_time(2), get_time(35))
    assert (record.alarm, record.acknowledged, record.operator) == (ALARM, get_time(31), "王'; --")


def test_alarm_continues_across_infrequent_polls(history):
    assert len({history.update_alarms([ALARM], get_time(minutes))[0].id for minutes in (0, 60, 120)}) == 1


def test_second_monitor_shares_occurrence_and_acknowledgement(history):
    (record,) = history.update_alarms([ALARM], get_time(0))
    with closing(AlarmHistory(history.path)) as other:
        other.acknowledge_alarms([record.id for record in other.update_alarms([ALARM], get_time(1))], "", get_time(1))
    assert [(item.id, item.is_sounding) for item in history.update_alarms([ALARM], get_time(2))] == [(record.id, False)]


def test_alarm_survives_killed_process(tmp_path):
    script = (
        "import os, sys; from datetime import datetime; from hydrogui.core.dosing.alarms import Alarm;"
        "from hydrogui.storage.alarm_history import AlarmHistory; time = datetime(2026, 7, 1);"
        "AlarmHistory(sys.argv[1]).update_alarms([Alarm('feed-stopped', 'pac', time, 0)], time); os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "alarms.sqlite"]).returncode == 9
    assert [record.alarm.code for record in read_alarm_records(tmp_path / "alarms.sqlite")] == ["dose-feed"]


def test_damaged_file_is_kept_and_alarms_continue(history):
    history.path.write_bytes(content := b"not a database" * 100)
    assert history.update_alarms([ALARM], START)[0].is_sounding and "cannot be used" in history.error
    assert history.path.read_bytes() == content
    with pytest.raises(InputError, match="alarm history"):
        read_alarm_records(history.path)
