"""Raise and clear alarms, with on and off delays."""

from collections.abc import Iterator

import numpy as np

from hydrogui.core.arrays import BoolArray
from hydrogui.core.dosing.alarms.alarm import ALARM_CAUSES
from hydrogui.core.dosing.alarms.timeline import AlarmSeries, AlarmTimeline
from hydrogui.core.dosing.feedback import (
    Assessment,
    count_consecutive_readings,
    count_period_steps,
    estimate_step_noise,
    latch_condition,
    shift_flags,
)
from hydrogui.core.dosing.model import Advisor
from hydrogui.core.dosing.plant import Outlet
from hydrogui.core.dosing.preprocessing import count_steps_since, forward_fill, shift_rows
from hydrogui.core.timeseries import ProcessLog

_ON_DELAY_READINGS = 2  # one more if they are within the sensor's noise of the limit
_OFF_DELAY_READINGS, _MIN_OFF_DELAY_SECONDS = 2, 900
_SPARSE_READING_SECONDS = 4 * 3600  # readings this far apart raise and clear an alarm singly
_MAX_TOLERANCE = 0.2  # scaled, which is 5 % of a turbidity
_CERTAIN_TOLERANCES = 4  # a live reading this far beyond its limit needs no second one
_MAX_UNREAD_PERIODS = 24  # for which an alarm outlasts its sensor's readings

type _Condition = tuple[str, str, BoolArray]  # cause, column, and the steps at which it holds


def detect_alarms(advisor: Advisor, log: ProcessLog, assessment: Assessment, lag: int = 1) -> AlarmTimeline:
    """Use each step's own raw water, and the dose and outlet readings up to `lag` steps before it."""
    plant, max_age = advisor.plant, _MAX_UNREAD_PERIODS * count_period_steps(advisor.plant)
    conditions = [*_detect_process_faults(advisor, assessment), *_detect_stale_sensors(advisor, assessment)]
    for outlet in plant.outlets:
        conditions += _detect_limit_violations(advisor, log, assessment, outlet, is_live=lag == 0)
    series = []
    for cause, column, is_active in sorted(conditions, key=lambda condition: list(ALARM_CAUSES).index(condition[0])):
        steps = 0 if column in plant.raw_columns and ALARM_CAUSES[cause][0] == "stale-data" else lag
        values = shift_rows(forward_fill(assessment.readings[column], max_age), steps)
        series.append(AlarmSeries(cause, column, shift_flags(is_active, steps), values))
    return AlarmTimeline(log.times, tuple(series))


def flag_violations(advisor: Advisor, log: ProcessLog, assessment: Assessment, outlet: Outlet) -> BoolArray:
    """Flag the steps whose newest reading of `outlet` is outside its limits, until that reading times out."""
    readings, max_gap = assessment.readings[outlet.column], advisor.scalers[outlet.column].sensor.timeout_steps
    low, high = advisor.plant.get_limit(outlet).bounds
    is_outside = (readings < low) | (readings > high) | (log.flag_over_range(outlet.column) & np.isfinite(high))
    return latch_condition(is_outside, np.isfinite(readings), max_gap)


def _count_usual_gap(advisor: Advisor, column: str) -> int:
    """Return the steps without a reading that are usual between two readings (see `fit_sensor_profile`)."""
    timeout = advisor.scalers[column].sensor.timeout_steps
    return (timeout - 3) // 2 if column in advisor.plant.outlet_columns else timeout


def _apply_off_delay(
    advisor: Advisor, is_set: BoolArray, is_normal: BoolArray, column: str, has_reading: BoolArray
) -> BoolArray:
    """Hold an alarm from `is_set` until enough consecutive readings are normal."""
    max_steps = _MAX_UNREAD_PERIODS * count_period_steps(advisor.plant)
    interval = advisor.plant.step_seconds * (_count_usual_gap(advisor, column) + 1)
    count = 1 if interval >= _SPARSE_READING_SECONDS else max(_OFF_DELAY_READINGS, _MIN_OFF_DELAY_SECONDS // interval)
    return latch_condition(is_set, count_consecutive_readings(is_normal, has_reading, max_steps) >= count, max_steps)


def _detect_limit_violations(
    advisor: Advisor, log: ProcessLog, assessment: Assessment, outlet: Outlet, is_live: bool
) -> Iterator[_Condition]:
    plant, column, scaler = advisor.plant, outlet.column, advisor.scalers[outlet.column]
    readings, limit = assessment.readings[column], plant.get_limit(outlet)
    (low, high), scaled, has_reading = scaler.scale_limit(limit), scaler.scale(readings), np.isfinite(readings)
    tolerance = min(0.5 * estimate_step_noise(advisor, column), _MAX_TOLERANCE)
    is_sparse = plant.step_seconds * (_count_usual_gap(advisor, column) + 1) >= _SPARSE_READING_SECONDS
    on_delay, max_gap = 1 if is_sparse else _ON_DELAY_READINGS, scaler.sensor.timeout_steps
    excesses = {}
    if limit.max is not None:
        excess = np.where(log.flag_over_range(column), np.inf, scaled - high)
        excesses["turbidity-high" if outlet.is_turbidity else "above-limit"] = excess
    if limit.min is not None:
        excesses["below-limit"] = low - scaled
    for cause, excess in excesses.items():
        is_outside = excess > 1e-9
        is_set = count_consecutive_readings(excess > tolerance + 1e-9, has_reading, max_gap) >= on_delay
        is_set |= count_consecutive_readings(is_outside, has_reading, max_gap) > on_delay
        is_set[-1] |= is_live and excess[-1] > _CERTAIN_TOLERANCES * _MAX_TOLERANCE
        yield cause, column, _apply_off_delay(advisor, is_set, ~is_outside, column, has_reading)


def _detect_process_faults(advisor: Advisor, assessment: Assessment) -> Iterator[_Condition]:
    plant, dose_column = advisor.plant, advisor.plant.dose.column

    def apply_off_delay(is_fault: BoolArray, column: str) -> BoolArray:
        return _apply_off_delay(advisor, is_fault, ~is_fault, column, np.isfinite(assessment.readings[column]))

    yield "feed-stopped", dose_column, apply_off_delay(assessment.is_feed_off, dose_column)
    if column := plant.raw_turbidity_column:
        yield "raw-contradicted", column, apply_off_delay(assessment.raw_turbidity.is_contradicted, column)
    for column, check in assessment.outlets.items():
        yield "feed-ineffective", dose_column, apply_off_delay(check.is_surge, column)
        yield "outlet-implausible", column, apply_off_delay(check.is_too_low, column)
        yield "demand-higher", column, check.drift > 0
        yield "demand-lower", column, check.drift < 0


def _detect_stale_sensors(advisor: Advisor, assessment: Assessment) -> Iterator[_Condition]:
    """Cover the sensors that the dose depends on most. The failure of another one is only a reason for a fallback."""
    plant = advisor.plant
    raw_columns = (plant.raw_turbidity_column,) if plant.raw_turbidity_column else plant.raw_columns
    frozen = {column: check.is_frozen for column, check in assessment.outlets.items()}
    frozen[plant.raw_turbidity_column] = assessment.raw_turbidity.is_frozen
    for column in (*raw_columns, *advisor.dose_effect.controlled_columns):
        readings = assessment.readings[column]
        age = np.minimum(count_steps_since(np.isfinite(readings)), np.arange(len(readings)) + 1)
        is_missing = age >= _ON_DELAY_READINGS * (_count_usual_gap(advisor, column) + 1)
        yield "reading-missing", column, _apply_off_delay(advisor, is_missing, age == 0, column, age == 0)
        is_frozen = frozen[column] if column in frozen else advisor.scalers[column].sensor.is_stuck(readings)
        yield "reading-frozen", column, _apply_off_delay(advisor, is_frozen, ~is_frozen, column, age == 0)
