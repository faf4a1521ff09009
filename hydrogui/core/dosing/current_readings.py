"""Select the readings of a log that describe the water now, and compare typed values with them."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import numpy as np

from hydrogui.core.dosing.model import Advisor
from hydrogui.core.dosing.plant import Plant
from hydrogui.core.timeseries import ProcessLog, Reading

_MIN_STALE_AGE_SECONDS = 600
_MAX_CARRY = timedelta(minutes=15)  # of a reading into a step that began after it
_CONFIRMING_SAMPLE_COUNT = 3  # consecutive samples that rule out a false spike
_CLOCK_TOLERANCE = timedelta(minutes=5)  # by which the plant's clock may be ahead of this computer's
_CONFLICT_STEPS = 3  # the age up to which a reading is compared with a typed value
_MAX_RELATIVE_DIFFERENCE = 0.2  # between a typed value and a sensor's reading that agree


@dataclass(frozen=True)
class SensorConflict:
    column: str
    typed_value: float
    sensor_value: float


def is_reading_stale(reading: Reading, step_seconds: int, now: datetime) -> bool:
    """Return whether `reading` is older than a step and than two of its sampling intervals."""
    max_age = max(step_seconds, 2 * (reading.interval_seconds or step_seconds), _MIN_STALE_AGE_SECONDS)
    return now.replace(tzinfo=None) - reading.time > timedelta(seconds=max_age) + _CLOCK_TOLERANCE


def _get_newest_reading(log: ProcessLog) -> Reading:
    """Without valid newest readings, return one at the start of the last step."""
    readings = [reading for reading in log.newest_readings.values() if reading.value is not None]
    default = Reading(log.times[-1].item(), None, 0, log.step_seconds)
    return max(readings, key=lambda reading: (reading.time, -reading.interval_seconds), default=default)


def get_newest_time(log: ProcessLog) -> datetime:
    return _get_newest_reading(log).time


def is_stale(log: ProcessLog, now: datetime) -> bool:
    """A log is stale after at most two steps, however rarely it was sampled."""
    reading = _get_newest_reading(log)
    reading = replace(reading, interval_seconds=min(reading.interval_seconds, log.step_seconds))
    return is_reading_stale(reading, log.step_seconds, now)


def has_confirmed_reading(log: ProcessLog, column: str) -> bool:
    reading = log.newest_readings.get(column)
    return reading is not None and reading.sample_count >= _CONFIRMING_SAMPLE_COUNT


def select_current_steps(log: ProcessLog, plant: Plant, now: datetime) -> ProcessLog:
    """Return the steps up to `now`, with the newest readings in place of the last step's means. May be empty."""
    if not len(log := _drop_future_steps(log, plant, now)):
        return log
    start, stop = log.times[-1].item(), now.replace(tzinfo=None) + _CLOCK_TOLERANCE
    start -= min(_MAX_CARRY, timedelta(seconds=log.step_seconds / 2))
    readings = {column: reading for column, reading in log.newest_readings.items() if reading.time <= stop}
    columns, over_range_times = dict(log.columns), dict(log.over_range_times)
    for column, reading in readings.items():
        if reading.value is not None and reading.time >= start:
            columns[column] = np.append(log[column][:-1], reading.value)
            is_flagged = np.append(log.flag_over_range(column)[:-1], reading.is_lower_bound)
            over_range_times[column] = log.times[is_flagged]
    return replace(log, columns=columns, over_range_times=over_range_times, newest_readings=readings)


def _drop_future_steps(log: ProcessLog, plant: Plant, now: datetime) -> ProcessLog:
    """Drop the steps that start after `now`, and the gap between the last reading and them. The result may be empty."""
    cutoff = np.datetime64(now.replace(tzinfo=None) + _CLOCK_TOLERANCE, "s")
    if (stop := int(np.searchsorted(log.times, cutoff, "right"))) == len(log):
        return log
    # Forward-filled columns have values throughout the gap, so they do not show where the readings end.
    columns = set(plant.columns) - set(plant.to_log_layout().forward_filled) or set(plant.columns)
    measured_steps = np.flatnonzero(np.any([np.isfinite(log[column][:stop]) for column in columns], axis=0))
    return log.slice_steps(0, int(measured_steps.max(initial=-1)) + 1)


def find_sensor_conflicts(
    advisor: Advisor, log: ProcessLog, overrides: dict[str, float], now: datetime
) -> tuple[SensorConflict, ...]:
    """Return the `overrides` that differ from their sensor's current reading by 20 %, or by a jump of that sensor."""
    log, conflicts = select_current_steps(log, advisor.plant, now), []
    max_age = timedelta(seconds=_CONFLICT_STEPS * log.step_seconds)
    first_step = log.find_step_index(np.datetime64(now.replace(tzinfo=None) - max_age, "s"))
    for column in filter(overrides.__contains__, advisor.plant.columns):
        readings, scaler = log[column][first_step:], advisor.scalers.get(column)
        is_valid = np.isfinite(readings) & ~(scaler.sensor.is_impossible(readings) if scaler else readings < 0)
        if not is_valid.any():
            continue
        typed, measured = overrides[column], float(readings[is_valid][-1])
        if log.flag_over_range(column)[first_step:][is_valid][-1] and typed >= measured:  # consistent with the bound
            continue
        is_jump = scaler is not None and np.ptp(scaler.scale(np.array([typed, measured]))) > scaler.jump_threshold
        if is_jump or abs(typed - measured) > _MAX_RELATIVE_DIFFERENCE * max(abs(typed), abs(measured)):
            conflicts.append(SensorConflict(column, typed, measured))
    return tuple(conflicts)
