"""The precipitation that fell after each training row's issue date, and the flow's response to it.

It is known only for the training period, and is never a feature.
"""

from dataclasses import dataclass

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.runoff.features import MIN_TRAINING_VALUES, StationHistory, compute_period_means, take_or_nan
from hydrogui.core.runoff.settings import MAX_LEAD
from hydrogui.core.timeseries import compute_calendar_moments, compute_seasonal_weights, standardize_by_month

_SEASON_WEIGHTS = 0.05 + 0.95 * compute_seasonal_weights(1.0)
_PENALTY, _SHRINKAGE = 4.0, 0.5
_RESPONSE_DAYS = 2  # precipitation in a period's last days mostly runs off after it


@dataclass(frozen=True, eq=False)
class LaterPrecipitation:
    """Anomalies in standard deviations; 0 where unknown. Lead 1 of a mid-month issue covers the remaining days."""

    totals: FloatArray  # (rows, leads) of the square root of each lead's total
    controls: FloatArray  # (rows, leads, C) summaries of the precipitation up to the end of each lead


def collect_later_precipitation(history: StationHistory, rows: IntArray, end: int) -> LaterPrecipitation | None:
    """Summarize the precipitation after the issue dates `rows`, up to month `end`; None without enough values."""
    rain, calendar = history.precipitation, history.calendar
    if rain is None or np.isfinite(rain.monthly[rows + 1]).sum() < MIN_TRAINING_VALUES:
        return None
    months, first = history.station.months[:end], rows[0]
    edges, unknown = calendar.month_edges, np.full(calendar.month_edges[-1], np.nan)
    daily = unknown if rain.daily is None else rain.daily
    by_month = _summarize_periods(rain.monthly[:end], daily, edges[:end], edges[1 : end + 1], months, first)
    summaries = np.stack([take_or_nan(values, rows[:, None] + np.arange(1, MAX_LEAD + 1)) for values in by_month], -1)
    if history.issue_day:
        starts, stops = calendar.issue_indices[rows] + 1, edges[rows + 2]
        totals = compute_period_means(daily, starts, stops)
        summaries[:, 0] = np.transpose(_summarize_periods(totals, daily, starts, stops, months[rows + 1], 0))
    summaries = np.nan_to_num(summaries)
    previous = np.pad(summaries[:, :-1, 0], ((0, 0), (1, 0)))
    earlier = (previous.cumsum(axis=1) - previous) / np.sqrt(np.maximum(np.arange(MAX_LEAD) - 1, 1))
    return LaterPrecipitation(summaries[:, :, 0], np.dstack([summaries, previous, earlier]))


def _summarize_periods(
    totals: FloatArray, daily: FloatArray, starts: IntArray, stops: IntArray, months: IntArray, first: int
) -> list[FloatArray]:
    """Return the anomalies of each period's total, in two transforms, and of each half, scaled from `first` on."""
    middles = (starts + stops) // 2
    halves = (
        compute_period_means(daily, starts, middles),
        compute_period_means(daily, middles, np.maximum(stops - _RESPONSE_DAYS, middles)),
    )
    return [compute_anomalies(values, months, first) for values in (totals**0.5, totals, *(h**0.7 for h in halves))]


def compute_anomalies(values: FloatArray, months: IntArray, first: int = 0, stop: int | None = None) -> FloatArray:
    """Standardize (N,) `values` by calendar month with the moments of `[first:stop]`; NaN without enough values."""
    if np.isfinite(values[first:stop]).sum() < MIN_TRAINING_VALUES:
        return np.full(len(values), np.nan)
    return standardize_by_month(values, months, *compute_calendar_moments(values[first:stop], months[first:stop]))


def fit_response(terms: FloatArray, errors: FloatArray, calendar_months: IntArray) -> FloatArray:
    """Return the (rows, leads, C) ridge coefficients of (rows, leads) `errors` on (rows, leads, C) `terms`.

    Each calendar month is fitted with its neighbors. Its coefficients are scaled by the James-Stein factor
    max(0, 1 − C / 2χ²), which removes a response that chance would explain.
    """
    is_valid, term_count = np.isfinite(errors), terms.shape[2]
    table = np.dstack([terms, np.nan_to_num(errors), np.ones(errors.shape)]) * is_valid[:, :, None]
    by_month = [table[calendar_months == month].transpose(1, 0, 2) for month in range(12)]
    sums = np.tensordot(_SEASON_WEIGHTS, np.array([rows.mT @ rows for rows in by_month]), 1)
    gram, moments = sums[..., :term_count, :term_count], sums[..., :term_count, term_count]
    coefficients = np.linalg.solve(gram + _PENALTY * np.eye(term_count), moments[..., None])[..., 0]
    explained, total, counts = (coefficients * moments).sum(axis=2), sums[..., -2, -2], sums[..., -1, -1]
    statistics = counts * explained / np.maximum(total - explained, 1e-9)
    factors = np.maximum(1 - _SHRINKAGE * term_count / np.maximum(statistics, 1e-9), 0)
    return (factors[..., None] * coefficients)[calendar_months]
