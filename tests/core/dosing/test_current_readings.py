from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hydrogui.core.dosing.current_readings import SensorConflict
from hydrogui.core.dosing.what_if import WhatIfQuery, run_what_if
from hydrogui.core.errors import InputError
from hydrogui.core.timeseries import Reading
from hydrogui.presentation.dosing.advice import describe_advice_status, describe_advice_warnings
from tests.core.dosing.simulated import get_simulation, replace_readings

LOG = get_simulation().log.slice_steps(2000, 2400)


@settings(max_examples=15)
@given(index=st.integers(50, 390), minutes=st.integers(-4, 54))
def test_future_rows_do_not_change_latest_advice(model, index, minutes):
    now = LOG.times[index].item() + timedelta(minutes=minutes)
    expected = run_what_if(model, WhatIfQuery(LOG.slice_steps(0, index + 1), now=now))
    result = run_what_if(model, WhatIfQuery(LOG, now=now))
    assert (result.time, result.dose, result.status) == (LOG.times[index].item(), expected.dose, expected.status)
    assert (expected.future_time, result.future_time) == (None, LOG.times[-1].item())
    assert "dated in the future" in " ".join(describe_advice_warnings(model, result))


@pytest.mark.parametrize(("age_hours", "is_stale"), [(2, False), (3, True), (9, True)])
def test_gap_before_future_row_is_not_latest(model, age_hours, is_stale):
    log = replace_readings(LOG, slice(301, -1), **dict.fromkeys(LOG.columns.keys() - {"pac"}, np.nan))
    result = run_what_if(model, WhatIfQuery(log, now=LOG.times[300 + age_hours].item()))
    assert (result.time, result.reason == "stale") == (LOG.times[300].item(), is_stale)


def test_log_entirely_in_future_is_rejected(model):
    with pytest.raises(InputError, match="All readings are dated in the future"):
        run_what_if(model, WhatIfQuery(LOG, now=LOG.times[0].item() - timedelta(hours=1)))


@pytest.mark.parametrize(
    ("column", "reading", "typed", "age_hours", "is_conflict"),
    [
        ("raw_ntu", 198, 19.8, 0, True),
        ("raw_ntu", 19.8, 198, 2, True),
        ("raw_ntu", 198, 190, 0, False),
        ("raw_ntu", 198, 19.8, 4, False),
        ("raw_ntu", 9999, 19.8, 0, False),
        ("raw_ntu", 198, np.nan, 0, False),
        ("raw_ph", 7.8, 6.8, 0, True),
        ("flow", 2000, 200, 0, True),
    ],
)
def test_override_is_compared_with_current_valid_reading(model, column, reading, typed, age_hours, is_conflict):
    log = replace_readings(LOG, slice(-5, None), **{column: reading})
    now = LOG.times[-1].item() + timedelta(hours=age_hours)
    result = run_what_if(model, WhatIfQuery(log, overrides={column: typed}, now=now))
    assert result.conflicts == ((SensorConflict(column, typed, reading),) if is_conflict else ())
    assert ("but the sensor reads" in " ".join(describe_advice_warnings(model, result))) == is_conflict
    assert not (is_conflict and describe_advice_status(result)[1] == "good")


def add_newest_turbidity(value, interval_seconds):
    """Return `LOG` with a newest reading in the 50th minute of its last step, and the time of that reading."""
    time = LOG.times[-1].item() + timedelta(minutes=50)
    reading = Reading(time, value, 3 if interval_seconds == 60 else 1, interval_seconds)
    return replace(LOG, newest_readings={"raw_ntu": reading}), time


def test_latest_advice_is_for_newest_reading_and_past_advice_for_step_mean(model):
    log, now = add_newest_turbidity(storm_turbidity := 7 * LOG["raw_ntu"][-1], 60)
    latest, past = (run_what_if(model, query) for query in (WhatIfQuery(log, now=now), WhatIfQuery(log, now)))
    assert (latest.raw_water["raw_ntu"], past.raw_water["raw_ntu"]) == (storm_turbidity, LOG["raw_ntu"][-1])
    assert latest.reason != "spike" and latest.dose > 1.3 * past.dose


@pytest.mark.parametrize(
    ("interval_seconds", "age_minutes", "is_stale"),
    [(60, 60, False), (60, 70, True), (3600, 120, False), (3600, 150, True), (86_400, 150, True)],
)
def test_staleness_depends_on_sampling_interval(model, interval_seconds, age_minutes, is_stale):
    log, time = add_newest_turbidity(LOG["raw_ntu"][-1], interval_seconds)
    assert (
        run_what_if(model, WhatIfQuery(log, now=time + timedelta(minutes=age_minutes))).reason == "stale"
    ) == is_stale
