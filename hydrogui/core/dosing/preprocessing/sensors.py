"""Per-column profiles of healthy sensor behavior, fitted to the training period."""

from dataclasses import dataclass, replace

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray, IntArray
from hydrogui.core.dosing.plant import Plant
from hydrogui.core.dosing.preprocessing.array_operations import count_steps_since, shift_rows
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _

_SENTINEL_VALUES = (-99999.0, -32768.0, -9999.0, -999.9, -999.0, -99.9, -99.0, 9999.0, 32767.0, 65535.0, 99999.0)


@dataclass(frozen=True)
class SensorProfile:
    valid_range: tuple[float, float]
    log_offset: float | None  # a skewed, positive column is transformed to log(value + log_offset)
    flat_line_steps: int | None  # this many consecutive equal readings mean a stuck sensor
    spike_threshold: float  # the minimum height of a one-step spike, in transformed units
    timeout_steps: int  # steps without a reading after which the sensor counts as missing

    def transform(self, values: FloatArray) -> FloatArray:
        return values if self.log_offset is None else np.log(np.maximum(values, 0) + self.log_offset)

    def inverse_transform(self, values: FloatArray) -> FloatArray:
        return values if self.log_offset is None else np.maximum(np.exp(np.minimum(values, 30)) - self.log_offset, 0)

    def is_impossible(self, values: FloatArray) -> BoolArray:
        return (values < self.valid_range[0]) | (values > self.valid_range[1]) | np.isin(values, _SENTINEL_VALUES)

    def is_stuck(self, values: FloatArray) -> BoolArray:
        """Flag a flat line causally, from its `flat_line_steps`-th reading onward."""
        return count_repeats(values) >= (self.flat_line_steps or np.inf)


def count_repeats(values: FloatArray) -> IntArray:
    """Return the length of the run of equal readings that ends at each step; 0 where the reading is missing."""
    is_repeat = np.abs(values - shift_rows(values, 1)) <= 1e-9 * np.abs(values)
    return (count_steps_since(~is_repeat) + 1) * np.isfinite(values)


def fit_sensor_profile(values: FloatArray, column: str, plant: Plant, source: str) -> SensorProfile:
    """Fit thresholds to the (steps,) readings of `column`. Spike threshold = max(4 × Q95 of |differences|, IQR)."""
    is_valid = np.isfinite(values) & ~np.isin(values, _SENTINEL_VALUES)
    valid_range = _estimate_valid_range(values[is_valid], column, plant) if is_valid.any() else (0.0, 0.0)
    is_valid &= (values >= valid_range[0]) & (values <= valid_range[1])
    if is_valid.sum() < 10:
        message = _("{file}: the column {column} has fewer than 10 usable readings in the training period.")
        raise InputError(message.format(file=source, column=column))
    values = np.where(is_valid, values, np.nan)
    low, median, high = np.nanquantile(values, [0.01, 0.5, 0.99])
    is_dose, is_outlet = column == plant.dose.column, column in plant.outlet_columns
    is_skewed = is_dose or column == plant.raw_turbidity_column or (low > 0 and high - median > 2 * (median - low))
    is_logarithmic = plant.get_outlet(column).is_turbidity if is_outlet else is_skewed
    log_offset = float(0.05 * (median if median > 0 else max(high, 0.1))) if is_logarithmic else None

    # A healthy low-resolution sensor repeats values, so a flat line must be far longer than its usual runs.
    repeats = count_repeats(values)
    run_lengths = repeats[is_valid & (np.append(repeats[1:], 0) <= 1)]
    is_setpoint = is_dose or column in plant.forward_filled or len(run_lengths) < 50
    flat_line_steps = None if is_setpoint else int(2 * np.quantile(run_lengths, 0.99, method="higher") + 1)
    timeout = int(np.quantile(np.diff(np.flatnonzero(is_valid)), 0.9)) - 1
    if column in plant.raw_columns and plant.raw_turbidity_column not in ("", column):
        timeout = max(timeout, 2 * 3600 // plant.step_seconds)  # only turbidity changes much within two hours
    sensor = SensorProfile(valid_range, log_offset, flat_line_steps, 1e30, 2 * timeout + 3 if is_outlet else timeout)
    if is_dose:
        return sensor
    transformed = sensor.transform(values[is_valid])
    interquartile_range = np.subtract(*np.quantile(transformed, [0.75, 0.25]))
    threshold = max(4 * np.quantile(np.abs(np.diff(transformed)), 0.95), interquartile_range)
    return replace(sensor, spike_threshold=float(threshold) or 1e30)


def _estimate_valid_range(values: FloatArray, column: str, plant: Plant) -> tuple[float, float]:
    if column == plant.dose.column:
        return 0.0, 3 * plant.dose.max
    if column == plant.raw_turbidity_column:
        return 0.0, 50_000.0
    if column in plant.outlet_columns and (measure := plant.get_outlet(column).measure) != "other":
        return {"ph": (2.0, 12.0), "chlorine": (0.0, 20.0)}.get(measure, (0.0, 900.0))
    # An unknown quantity has no physical range, so only extreme outliers are rejected.
    low, high = np.quantile(values, [0.02, 0.98])
    span = max(high - low, abs(high), 1e-9)
    return float(low - span), float(high + 100 * span)
