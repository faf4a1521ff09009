"""Remove sensor faults from a log while preserving storms. Not causal: for training and scoring, never for advice."""

from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray, IntArray
from hydrogui.core.dosing.plant import Plant, validate_log
from hydrogui.core.dosing.preprocessing.array_operations import compute_moving_mean, forward_fill, shift_rows
from hydrogui.core.dosing.preprocessing.sensors import SensorProfile, count_repeats, fit_sensor_profile
from hydrogui.core.dosing.settings import CleaningSettings
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import N_, _
from hydrogui.core.timeseries import ProcessLog

DEFAULT_TEST_FRACTION = 0.135
MAX_FILL_STEPS = 3  # the forward-fill limit for raw-water columns
CHANGE_LABELS = (N_("Impossible value"), N_("Flat line"), N_("Lone spike"), N_("Beyond 3σ"), N_("Missing, filled"))
CHANGE_IMPOSSIBLE, CHANGE_FLAT_LINE, CHANGE_SPIKE, CHANGE_THREE_SIGMA, CHANGE_FILLED = range(len(CHANGE_LABELS))


@dataclass(frozen=True, eq=False)
class CleaningReport:
    """Parallel arrays with one entry per changed value."""

    columns: tuple[str, ...]
    column_indices: IntArray
    step_indices: IntArray
    change_kinds: IntArray  # indices into `CHANGE_LABELS`
    original_values: FloatArray
    cleaned_values: FloatArray  # NaN where the value was removed and not filled

    def count_changes(self) -> dict[str, list[int]]:
        """Return the number of changes of each kind, by column."""
        kinds = {column: self.change_kinds[self.column_indices == index] for index, column in enumerate(self.columns)}
        return {column: np.bincount(kinds[column], minlength=len(CHANGE_LABELS)).tolist() for column in kinds}


@dataclass(frozen=True, eq=False)
class CleanedLog:
    log: ProcessLog  # with faults removed and short raw-water gaps filled
    is_measured: dict[str, BoolArray]  # valid, unfilled readings: only these are trained on or scored
    sensors: dict[str, SensorProfile]
    report: CleaningReport
    test_start_index: int
    settings: CleaningSettings

    def get_measurements(self, column: str) -> FloatArray:
        """Return the column with NaN in place of filled values."""
        return np.where(self.is_measured[column], self.log[column], np.nan)


def clean_log(
    log: ProcessLog, plant: Plant, settings: CleaningSettings | None = None, test_from: datetime | None = None
) -> CleanedLog:
    validate_log(log, plant)
    settings, split = settings or CleaningSettings(), find_test_start(log, test_from)
    columns, is_measured, sensors, changes = dict(log.columns), {}, {}, []
    for index, column in enumerate(plant.model_columns):
        original = log[column]
        sensors[column] = sensor = fit_sensor_profile(original[:split], column, plant, log.source)
        # The training period is checked separately, so that no test data leak into the model.
        kinds = np.concatenate([_detect_faults(original[:split], sensor), _detect_faults(original, sensor)[split:]])
        is_over_range = log.flag_over_range(column)
        kinds[is_over_range & (kinds != CHANGE_IMPOSSIBLE)] = -1  # a repeated bound is no flat line
        values = np.where(kinds < 0, original, np.nan)
        if settings.three_sigma:
            mean, std = np.nanmean(values[:split]), np.nanstd(values[:split])
            kinds[np.abs(values - mean) > 3 * std + 1e-9] = CHANGE_THREE_SIGMA
            values[kinds >= 0] = np.nan
        is_measured[column] = np.isfinite(values)
        if settings.three_sigma:
            values = np.where(is_measured[column], values, compute_moving_mean(values))
        elif column in plant.raw_columns:
            values = forward_fill(values, MAX_FILL_STEPS)
        if column in plant.raw_columns:  # an outlet's bound stays a target, because dropping it would hide a failure
            is_measured[column] &= ~is_over_range
        kinds[np.isnan(original) & np.isfinite(values)] = CHANGE_FILLED
        steps = np.flatnonzero(kinds >= 0)
        changes.append((np.full(len(steps), index), steps, kinds[steps], original[steps], values[steps]))
        columns[column] = values
    report = CleaningReport(plant.model_columns, *map(np.concatenate, zip(*changes, strict=True)))
    return CleanedLog(replace(log, columns=columns), is_measured, sensors, report, split, settings)


def find_test_start(log: ProcessLog, test_from: datetime | None) -> int:
    if test_from is None:
        return len(log) - max(round(DEFAULT_TEST_FRACTION * len(log)), 1)
    split = log.find_step_index(np.datetime64(test_from.replace(tzinfo=None), "s"))
    if not 0 < split < len(log):
        message = _("The test period must start inside the log, which runs from {first} to {last}.")
        raise InputError(message.format(first=log.times[0].item(), last=log.times[-1].item()))
    return split


def _detect_faults(values: FloatArray, sensor: SensorProfile) -> IntArray:
    """Return a `CHANGE_*` code per step, or -1. A spike differs from both neighbors by about the same large amount."""
    kinds = np.full(len(values), -1)
    repeats = count_repeats(values)
    run_ids = np.cumsum(repeats <= 1)
    kinds[(repeats > 1) & np.isin(run_ids, run_ids[sensor.is_stuck(values)])] = CHANGE_FLAT_LINE
    kinds[sensor.is_impossible(values)] = CHANGE_IMPOSSIBLE
    transformed = sensor.transform(np.where(kinds < 0, values, np.nan))
    backward, forward = transformed - shift_rows(transformed, 1), transformed - shift_rows(transformed, -1)
    height = np.minimum(np.abs(backward), np.abs(forward))
    is_symmetric = (backward * forward > 0) & (np.abs(backward - forward) < 0.5 * height)
    kinds[is_symmetric & (height > sensor.spike_threshold)] = CHANGE_SPIKE
    return kinds
