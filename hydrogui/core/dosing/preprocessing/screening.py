"""Build the networks' inputs causally: a reading is validated and imputed using earlier readings only."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray, IntArray
from hydrogui.core.dosing.plant import Plant
from hydrogui.core.dosing.preprocessing.array_operations import count_steps_since, forward_fill, shift_rows
from hydrogui.core.dosing.preprocessing.scaling import ColumnScaler, Scalers
from hydrogui.core.timeseries import ProcessLog

MAX_IMPUTATION_STEPS = 24  # steps for which the last valid reading is a better estimate than the mean

# Sensor problems in order of severity, and their codes in results.
Problem = IntEnum(
    "Problem", "NONE FORWARD_FILLED OUT_OF_RANGE JUMP SPIKE MISSING IMPOSSIBLE STUCK TOO_LOW OVER_RANGE STALE", start=0
)
PROBLEM_CODES = (
    "",
    "carried",
    "out-of-range",
    "jump",
    "spike",
    "missing",
    "impossible",
    "stuck",
    "too-low",
    "over-range",
    "stale",
)
type Problems = dict[str, IntArray]  # by column: the `Problem` that affects each step's advice


@dataclass(frozen=True, eq=False)
class ScaledLog:
    """Scaled readings, NaN where missing. The outlet is not shifted by the delay."""

    raw: FloatArray  # (steps, raw columns)
    dose: FloatArray
    outlet: FloatArray  # (steps, outlets)
    is_imputed: FloatArray  # 1 where a suspect raw turbidity was replaced, else 0
    pre_rise_turbidity: FloatArray  # raw turbidity before an unconfirmed sudden rise; NaN at other steps

    def slice_steps(self, start: int, stop: int) -> ScaledLog:
        return ScaledLog(*(values[start:stop] for values in vars(self).values()))

    def without_outlet(self) -> ScaledLog:
        return replace(self, outlet=np.full_like(self.outlet, np.nan))


def screen_log(log: ProcessLog, plant: Plant, scalers: Scalers) -> tuple[ScaledLog, Problems]:
    raw, outlets, problems, turbidity_column = {}, {}, {}, plant.raw_turbidity_column
    for column in plant.raw_columns:
        raw[column], problems[column] = _screen_raw(
            log[column], log.flag_over_range(column), scalers[column], column == turbidity_column
        )
    for outlet in plant.outlets:
        column = outlet.column
        outlets[column], problems[column] = _screen_outlet(
            log[column], log.flag_over_range(column), scalers[column], outlet.is_turbidity
        )
    scaler, dose = scalers[plant.dose.column], log[plant.dose.column]
    is_imputed = problems[turbidity_column] >= Problem.JUMP if turbidity_column else np.zeros(len(log))
    return ScaledLog(
        raw=np.column_stack(list(raw.values())),
        dose=scaler.scale(np.where(scaler.sensor.is_impossible(dose) | is_stopped(log, plant), np.nan, dose)),
        outlet=np.column_stack(list(outlets.values())),
        is_imputed=is_imputed.astype(float),
        pre_rise_turbidity=np.full(len(log), np.nan),
    ), problems


def is_stopped(log: ProcessLog, plant: Plant) -> BoolArray:
    """Flag shutdowns, whose clear standing outlet water must not be attributed to a zero dose."""
    has_no_dose = log[plant.dose.column] <= 0
    return has_no_dose | (log[plant.flow.column] <= 0) if plant.flow else has_no_dose


def find_last_valid(values: FloatArray) -> FloatArray:
    """Return the last finite value before each step, forward-filled for at most `MAX_IMPUTATION_STEPS`."""
    return shift_rows(forward_fill(values, MAX_IMPUTATION_STEPS), 1)


def _classify_readings(
    values: FloatArray, is_over_range: BoolArray, scaler: ColumnScaler
) -> tuple[FloatArray, IntArray, FloatArray]:
    """Return the scaled values (NaN if faulty), each step's `Problem`, and the last valid value before each step."""
    faults = [np.isnan(values), scaler.sensor.is_impossible(values), scaler.sensor.is_stuck(values) & ~is_over_range]
    problem = np.select(faults, [Problem.MISSING, Problem.IMPOSSIBLE, Problem.STUCK])
    scaled = scaler.scale(np.where(problem == Problem.NONE, values, np.nan))
    # Compare with two earlier steps, so that the return from a spike is not a jump.
    change = np.fmin(*(np.abs(scaled - shift_rows(scaled, steps)) for steps in (1, 2)))
    problem[change > scaler.jump_threshold] = Problem.JUMP
    problem[(scaled < scaler.accepted_range[0]) | (scaled > scaler.accepted_range[1])] = Problem.OUT_OF_RANGE
    problem[is_over_range & ~np.isnan(scaled)] = Problem.OVER_RANGE
    return scaled, problem, find_last_valid(np.where(problem == Problem.NONE, scaled, np.nan))


def _screen_raw(
    values: FloatArray, is_over_range: BoolArray, scaler: ColumnScaler, is_turbidity: bool
) -> tuple[FloatArray, IntArray]:
    scaled, problem, last_valid = _classify_readings(values, is_over_range, scaler)
    if is_turbidity:  # assume the worse of a suspect reading and the last valid one
        imputed = np.fmax(scaled, last_valid)
    else:  # clip a reading that drifted out of range; replace any other suspect reading
        is_drift = (problem == Problem.OUT_OF_RANGE) & ~(np.abs(scaled - shift_rows(scaled, 1)) > scaler.jump_threshold)
        is_clipped = is_drift | (problem == Problem.OVER_RANGE) | np.isnan(last_valid)
        imputed = np.where(is_clipped, np.clip(scaled, *scaler.accepted_range), last_valid)
    # Forward-fill each reading, and its problem, until the sensor times out.
    scaled = forward_fill(np.where(problem == Problem.NONE, scaled, imputed), scaler.sensor.timeout_steps)
    filled_problem = forward_fill(np.where(problem == Problem.MISSING, np.nan, problem), scaler.sensor.timeout_steps)
    filled_problem[(problem == Problem.MISSING) & (filled_problem == Problem.NONE)] = Problem.FORWARD_FILLED
    return scaled, np.nan_to_num(filled_problem, nan=Problem.MISSING).astype(np.int64)


def _screen_outlet(
    values: FloatArray, is_over_range: BoolArray, scaler: ColumnScaler, is_turbidity: bool
) -> tuple[FloatArray, IntArray]:
    scaled, problem, last_valid = _classify_readings(values, is_over_range, scaler)
    # A suspect low turbidity would reduce the dose, so it is dropped. A suspect high one is used.
    is_suspect_low = (scaled < scaler.accepted_range[0]) | ((problem == Problem.JUMP) & (scaled < last_valid))
    scaled = np.where(is_suspect_low if is_turbidity else problem == Problem.JUMP, np.nan, scaled)
    has_failed = (count_steps_since(np.isfinite(scaled)) > scaler.sensor.timeout_steps) | (problem == Problem.STUCK)
    last_problem = forward_fill(np.where(problem == Problem.MISSING, np.nan, problem), scaler.sensor.timeout_steps)
    problem = np.select([last_problem == Problem.OVER_RANGE, has_failed], [Problem.OVER_RANGE, problem], Problem.NONE)
    return scaled, np.concatenate([[Problem.MISSING], problem[:-1]])
