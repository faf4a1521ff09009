"""Causal gap filling: a filled value depends on earlier observations only."""

from dataclasses import replace

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray, IntArray
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.timeseries.anomalies import compute_log_offset
from hydrogui.core.timeseries.station_record import StationSeries

_ANOMALY_DECAY = 0.6  # the factor by which an anomaly decays per missing month


def trim_missing_ends(series: StationSeries) -> StationSeries:
    """Remove leading and trailing missing months."""
    valid = np.flatnonzero(np.isfinite(series.values))
    if not valid.size:
        raise InputError(_("{station} has no values.").format(station=series.name))
    return replace(series, start=series.start + int(valid[0]), values=series.values[valid[0] : valid[-1] + 1])


def fill_gaps(series: StationSeries) -> tuple[StationSeries, BoolArray]:
    """Return the trimmed, gap-free series and the (N,) mask of its filled months.

    In ln(flow + offset), the value k months after the last observation is the earlier mean of its calendar month plus
    0.6ᵏ times the last anomaly. It is clipped to the range observed so far.
    """
    series = trim_missing_ends(series)
    is_filled = ~np.isfinite(series.values)
    observed = np.where(is_filled, np.nan, series.values)
    values = observed.copy()
    for index in np.flatnonzero(is_filled).tolist():
        earlier = observed[:index]
        offset = compute_log_offset(earlier)
        logs = np.log(np.maximum(earlier, 0) + offset)
        last_valid = int(np.flatnonzero(~is_filled[:index])[-1])
        anomaly = (logs[last_valid] - _compute_calendar_mean(logs, last_valid)) * _ANOMALY_DECAY ** (index - last_valid)
        estimate = np.exp(_compute_calendar_mean(logs, index) + anomaly) - offset
        values[index] = np.clip(estimate, np.nanmin(earlier), np.nanmax(earlier))
    return replace(series, values=values), is_filled


def _compute_calendar_mean(values: FloatArray, index: int) -> float:
    """Return the mean of the (N,) `values` in the calendar month of `index`, or of all if that month has none."""
    same_month = values[index % 12 :: 12]
    return float(np.nanmean(same_month if np.isfinite(same_month).any() else values))


def forward_fill_anomalies(anomalies: FloatArray) -> FloatArray:
    """Replace each NaN in (N,) `anomalies` with 0.6ᵏ times the last valid anomaly, k months earlier."""
    last_valid = find_last_valid_indices(anomalies)
    return np.nan_to_num(anomalies[last_valid]) * _ANOMALY_DECAY ** (np.arange(len(anomalies)) - last_valid)


def find_last_valid_indices(values: FloatArray) -> IntArray:
    """Return, for each of (N,) `values`, the index of the last finite value at or before it; 0 if there is none."""
    return np.maximum.accumulate(np.where(np.isfinite(values), np.arange(len(values)), 0))
