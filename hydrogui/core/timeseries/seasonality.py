"""Statistics by calendar month. Arrays of length 12 start at January and are indexed with `month % 12`."""

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.timeseries.months import Month

_MAX_ANOMALY = 5.0  # standard deviations
_PREVIOUS_MONTHS, _NEXT_MONTHS = np.arange(-1, 11), np.arange(1, 13) % 12


def reshape_by_year(values: FloatArray, start: Month) -> FloatArray:
    """Reshape (N,) monthly values beginning at `start` to (years, 12), padding partial years with NaN."""
    return np.pad(values, (start % 12, -(start + len(values)) % 12), constant_values=np.nan).reshape(-1, 12)


def compute_calendar_moments(values: FloatArray, months: IntArray) -> tuple[FloatArray, FloatArray]:
    """Return the (12,) means and standard deviations of (N,) `values`, in their unit, ignoring NaN.

    Each variance is shrunk toward the pooled variance by one observation, then smoothed over adjacent months with
    weights (0.2, 0.6, 0.2), so that the first flood in a dry month has a finite anomaly.
    """
    is_valid = np.isfinite(values)
    values, calendar_months = values[is_valid], months[is_valid] % 12
    counts = np.bincount(calendar_months, minlength=12)
    means = np.where(counts > 0, np.bincount(calendar_months, values, 12) / np.maximum(counts, 1), values.mean())
    squares = np.bincount(calendar_months, (values - means[calendar_months]) ** 2, 12)
    variances = (squares + squares.sum() / len(values)) / (counts + 1)
    return means, np.sqrt(0.6 * variances + 0.2 * (variances[_PREVIOUS_MONTHS] + variances[_NEXT_MONTHS]))


def compute_seasonal_weights(bandwidth: float) -> FloatArray:
    """Return the (12, 12) weights exp(−d² / (2·bandwidth²)), with d the circular distance in months."""
    distances = (np.arange(12)[:, None] - np.arange(12) + 6) % 12 - 6
    return np.exp(-0.5 * (distances / bandwidth) ** 2)


def standardize_by_month(values: FloatArray, months: IntArray, means: FloatArray, stds: FloatArray) -> FloatArray:
    """Return (N,) z-scores (value − mean) / std from (12,) moments, clipped to ±5; 0 where std is rounding error."""
    divisors = np.where(stds <= 1e-9 * np.abs(means).max(), np.inf, stds)
    return np.clip((values - means[months % 12]) / divisors[months % 12], -_MAX_ANOMALY, _MAX_ANOMALY)
