"""Suggestion of a station's predictors, from the months before its test period."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from hydrogui.core.arrays import FloatArray
from hydrogui.core.runoff.features.daily import align_to_months
from hydrogui.core.runoff.features.matrix import compute_ewma
from hydrogui.core.runoff.features.normalizer import MIN_TRAINING_VALUES, Normalizer
from hydrogui.core.runoff.settings import count_default_test_months
from hydrogui.core.timeseries import Month, StationSeries

_MIN_STATISTIC = 18.5  # χ² with 4 degrees of freedom at p = 0.001
_WINDOW_MONTHS = 720
_WEATHER_KINDS = ("precipitation", "temperature")


def select_related_series(
    station: StationSeries, candidates: Sequence[StationSeries], test_start: Month | None = None
) -> list[StationSeries]:
    """Return, of each kind, the candidate that explains most of what the station's own past leaves unexplained.

    The test statistic is −n·ln(1 − partial R²), with a Bonferroni allowance for the number of candidates.
    """
    end = test_start or station.end + 1 - count_default_test_months(len(station.values))
    own = _build_lagged_anomalies(station, end)
    best: dict[str, tuple[float, StationSeries]] = {}
    for series in candidates:
        columns = _build_lagged_anomalies(series, end)
        # Weather of the same month identifies the station's own catchment. Other series must lead the flow.
        count, gain = _compute_gain(own, columns if series.kind in _WEATHER_KINDS else columns[:, 1:])
        is_significant = count * gain > _MIN_STATISTIC + 2.2 * math.log(len(candidates))
        is_active = np.isfinite(columns[-12:, 0]).any()
        if is_significant and is_active and gain > best.get(series.kind, (0.0,))[0]:
            best[series.kind] = gain, series
    return [series for _gain, series in best.values()]


@lru_cache(maxsize=512)
def _build_lagged_anomalies(series: StationSeries, end: Month) -> FloatArray:
    """Return (months, 4) for the months before `end`: the anomaly, and the previous month's anomaly and two EWMAs."""
    months = np.arange(end - _WINDOW_MONTHS, end)
    values, normalizer = align_to_months(series, months), Normalizer(months, len(months))
    if not normalizer.has_enough_values(values):
        return np.full((len(months), 4), np.nan)
    is_skewed = series.kind in ("flow", "precipitation") and (values < 0).mean() < 0.05
    anomalies = normalizer.standardize_box_cox(values, 0.25, 0.01) if is_skewed else normalizer.standardize(values)
    previous = np.append(np.nan, anomalies[:-1])
    return np.column_stack([anomalies, previous, compute_ewma(previous, 3), compute_ewma(previous, 12)])


def _compute_gain(own: FloatArray, columns: FloatArray) -> tuple[int, float]:
    """Return the row count and −ln(1 − partial R²) of `columns` for `own[:, 0]`, given the rest of `own`."""
    table = np.column_stack([np.ones(len(own)), own[:, 1:], columns, own[:, 0]])
    table = table[np.isfinite(table).all(axis=1)]
    if len(table) < MIN_TRAINING_VALUES:
        return 0, 0.0
    # The last row of the Cholesky factor splits the target's sum of squares between the successive columns.
    squares = np.linalg.cholesky(table.T @ table + 1e-3 * np.eye(table.shape[1]))[-1] ** 2
    return len(table) - table.shape[1], math.log(squares[own.shape[1] :].sum() / squares[-1])
