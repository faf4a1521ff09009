"""Each step's dose in a trial, and its pauses. A step uses its own raw water and earlier steps only."""

from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray, IntArray
from hydrogui.core.dosing.model import Advisor
from hydrogui.core.dosing.plant import Plant
from hydrogui.core.dosing.preprocessing import (
    Problem,
    compute_moving_mean,
    find_last_valid,
    forward_fill,
    screen_log,
    shift_rows,
)
from hydrogui.core.dosing.trials.dose_table import round_dose_up
from hydrogui.core.dosing.trials.plan import PAUSE_LEVEL, DoseTrial, validate_trials
from hydrogui.core.dosing.trials.step_size import TrialReadings, find_lowest_safe_dose
from hydrogui.core.timeseries import ProcessLog

PAUSE_STATES = ("paused-alarm", "paused-storm", "paused-outlet", "paused-sensor")  # in order of precedence

_MIN_REDUCTION = 0.03  # a smaller step is not worth a pump change
_STORM_RISE_RATIO = 1.35  # of raw turbidity within a block's length


@dataclass(frozen=True)
class TrialStep:
    block: int  # from 1
    block_count: int
    block_end: datetime
    dose: float
    baseline_dose: float  # NaN without a raw turbidity
    state: str  # "reduced", "baseline", "no-margin" or one of `PAUSE_STATES`

    @property
    def is_paused(self) -> bool:
        return self.state in PAUSE_STATES


@dataclass(frozen=True, eq=False)
class TrialAdvice:
    """Parallel sequences with one entry per step."""

    trial: DoseTrial
    block_indices: IntArray  # from 0; -1 outside the trial
    states: tuple[str, ...]  # see `TrialStep`; "" outside the trial
    dose: FloatArray  # NaN outside the trial
    baseline_dose: FloatArray

    def with_doses(self, doses: FloatArray) -> TrialAdvice:
        """Record the final advice, which may exceed the table's dose outside reduced blocks."""
        return replace(self, dose=np.where(self.block_indices < 0, np.nan, doses))

    def get_step(self, index: int) -> TrialStep | None:
        if (block := int(self.block_indices[index]) + 1) == 0:
            return None
        doses, trial = (float(self.dose[index]), float(self.baseline_dose[index])), self.trial
        return TrialStep(block, trial.block_count, trial.get_block_start(block), *doses, self.states[index])


def build_trial_readings(trial: DoseTrial, plant: Plant, columns: dict[str, FloatArray]) -> TrialReadings:
    """`columns` holds the valid readings of the plant's model columns, in their units."""
    turbidity = columns[trial.turbidity_column]
    temperature = columns.get(trial.temperature_column, np.full(len(turbidity), np.nan))
    outlets = (outlet for outlet in plant.outlets if outlet.is_turbidity)
    level = np.fmax.reduce([columns[outlet.column] / plant.get_limit(outlet).bounds[1] for outlet in outlets])
    baseline = trial.baseline.get_doses(turbidity, temperature).clip(plant.dose.min, plant.dose.max)
    return TrialReadings(turbidity, baseline, columns[trial.dose_column], level)


def compute_block_doses(
    trial: DoseTrial, plant: Plant, readings: TrialReadings, blocks: IntArray, first_row: int = 0
) -> FloatArray:
    """Return the dose (steps,) of the reduced `blocks` that end after `first_row`, ignoring pauses; else NaN."""
    doses = np.full(len(blocks), np.nan)
    for block in np.unique(blocks[first_row:]):
        if block >= 0 and trial.is_reduced[block]:
            rows = np.flatnonzero(blocks == block)
            dose = find_lowest_safe_dose(trial, readings, rows[0])
            floor = np.maximum(trial.floor * readings.baseline_dose[rows], plant.dose.min)
            # Once the floor has raised the dose it stays raised, so that noise at a table bound moves no pump.
            doses[rows] = round_dose_up(np.fmax.accumulate(np.fmax(dose, floor)))
    return np.where(doses <= (1 - _MIN_REDUCTION) * readings.baseline_dose, doses, np.nan)


def flag_storms(trial: DoseTrial, turbidity: FloatArray) -> BoolArray:
    """Flag raw turbidity that is high, or well above its mean over the preceding block length."""
    earlier = np.array([shift_rows(turbidity, lag) for lag in np.linspace(1, trial.block_steps, 8).astype(int)])
    earlier_mean = np.nansum(earlier, axis=0) / np.maximum(np.isfinite(earlier).sum(axis=0), 1)
    return (turbidity > trial.storm_turbidity) | (turbidity > _STORM_RISE_RATIO * earlier_mean) & (earlier_mean > 0)


def compute_trial_advice(
    trial: DoseTrial, advisor: Advisor, log: ProcessLog, first_row: int, has_alarm: BoolArray
) -> TrialAdvice:
    """Return the trial's dose for the steps of `log` from `first_row`. Outside reduced blocks it is the table's.

    `has_alarm` (steps,) must be valid from the start of the block that contains `first_row`.
    """
    plant, start = advisor.plant, max(first_row - trial.history_steps - advisor.history_steps, 0)
    validate_trials([trial], plant)
    log, first_row, has_alarm = log.slice_steps(start, len(log)), first_row - start, has_alarm[start:]
    scaled_log, problems = screen_log(log, plant, advisor.scalers)
    scaled_columns = zip(plant.model_columns, (*scaled_log.raw.T, scaled_log.dose, *scaled_log.outlet.T), strict=True)
    columns = {column: advisor.scalers[column].unscale(values).round(6) for column, values in scaled_columns}
    readings, blocks = build_trial_readings(trial, plant, columns), trial.find_block_indices(log.times)
    turbidity_columns = [trial.turbidity_column, *np.array(plant.outlet_columns)[plant.turbidity_mask]]
    has_sensor_fault = np.any([problems[column] > Problem.FORWARD_FILLED for column in turbidity_columns], axis=0)
    causes = [has_alarm, flag_storms(trial, readings.turbidity), _flag_outlet_risk(advisor, columns), has_sensor_fault]
    # A pause lasts to the end of its block. A block's first step does not inherit one.
    block_start_rows = np.maximum.accumulate(np.where(np.diff(blocks, prepend=-2) != 0, np.arange(len(blocks)), 0))
    counts = np.pad(np.cumsum(causes, axis=1), ((0, 0), (1, 0)))
    is_latched = counts[:, 1:] > counts[:, block_start_rows]
    reduced_dose = compute_block_doses(trial, plant, readings, blocks, first_row)
    is_assigned = np.array(trial.is_reduced)[blocks]
    conditions = [blocks < 0, *is_latched, np.isfinite(reduced_dose), is_assigned]
    states = np.select(conditions, ["", *PAUSE_STATES, "reduced", "no-margin"], "baseline")
    dose = np.select([blocks < 0, states == "reduced"], [np.nan, reduced_dose], readings.baseline_dose)
    if max_change := plant.dose.largest_step:
        last = find_last_valid(np.where(readings.dose >= plant.dose.min - 1e-9, readings.dose, np.nan))
        limited = np.fmin(np.fmax(dose, last - max_change), last + max_change).round(6)
        dose = np.where(np.isnan(dose), np.nan, limited.clip(plant.dose.min, plant.dose.max))
    rows = slice(first_row, None)
    return TrialAdvice(trial, blocks[rows], tuple(states[rows].tolist()), dose[rows], readings.baseline_dose[rows])


def _flag_outlet_risk(advisor: Advisor, columns: dict[str, FloatArray]) -> BoolArray:
    """Flag the steps after a turbidity near its limit or heading for it, or a controlled measure beyond its limits."""
    plant, flags = advisor.plant, []
    for outlet, delay in zip(plant.outlets, plant.delay_steps, strict=True):
        values, limit = columns[outlet.column], plant.get_limit(outlet)
        latest = shift_rows(forward_fill(values, advisor.scalers[outlet.column].sensor.timeout_steps), 1)
        if outlet.is_turbidity:
            lag = max(delay + 1, 3600 // plant.step_seconds)
            smoothed = compute_moving_mean(latest, 2 * max(3600 // plant.step_seconds, 1))
            projected = latest + smoothed - shift_rows(smoothed, lag)
            flags.append((latest >= PAUSE_LEVEL * limit.bounds[1]) | (projected >= limit.bounds[1]))
        elif outlet.column in advisor.dose_effect.controlled_columns:
            flags.append(np.isfinite(latest) & ~limit.is_met_by(latest))
    return np.any(flags, axis=0)
