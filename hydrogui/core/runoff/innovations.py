"""The random samples behind the traces, correlated between stations so that traces can be summed over a basin."""

from collections.abc import Sequence

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.runoff.climatology import REFERENCE_YEARS, compute_column_means
from hydrogui.core.runoff.distribution import TRACE_COUNT
from hydrogui.core.timeseries import FlowScaler, StationSeries, compute_seasonal_weights

_SEASON_WEIGHTS = 0.1 + compute_seasonal_weights(1.5)
_MIN_COMMON_MONTHS = 24
_WINDOW_MONTHS = 24 * REFERENCE_YEARS


class InnovationSampler:
    """Samples standard normal innovations that are independent between months and correlated between `stations`.

    The samples of one station depend on the record alone, not on which other stations are forecast with it.
    """

    def __init__(self, stations: Sequence[StationSeries]) -> None:
        self._indices = {station.name: index for index, station in enumerate(stations)}
        self._months, self._residuals = _compute_residuals(stations)
        self._samples: dict[int, FloatArray] = {}

    def sample_innovations(self, station: str, months: IntArray) -> FloatArray:
        """Return (M, TRACE_COUNT) samples for up to 12 consecutive `months`."""
        return np.array([self._sample_month(month % 12)[self._indices[station]] for month in months.tolist()])

    def _sample_month(self, calendar_month: int) -> FloatArray:
        if calendar_month not in self._samples:
            correlation = _compute_correlation(self._residuals, _SEASON_WEIGHTS[calendar_month, self._months % 12])
            # Correlations over different periods may be inconsistent, so negative eigenvalues are dropped.
            values, vectors = np.linalg.eigh(correlation)
            root = (vectors * np.sqrt(np.maximum(values, 0))) @ vectors.T
            root /= np.linalg.norm(root, axis=1, keepdims=True)
            noise = np.random.default_rng(calendar_month).standard_normal((len(root), TRACE_COUNT))
            self._samples[calendar_month] = root @ noise
        return self._samples[calendar_month]


def compute_station_correlation(stations: Sequence[StationSeries]) -> FloatArray:
    """Return the (S, S) correlation of the stations' monthly innovations; NaN without 24 months in common."""
    months, residuals = _compute_residuals(stations)
    is_valid = np.isfinite(residuals).astype(float)
    correlation = _compute_correlation(residuals, np.ones(len(months)))
    return np.where(is_valid.T @ is_valid >= _MIN_COMMON_MONTHS, correlation, np.nan)


def _compute_residuals(stations: Sequence[StationSeries]) -> tuple[IntArray, FloatArray]:
    """Return the last 60 years' (N,) months and the (N, S) residuals of an AR(1) model of each station's anomalies."""
    end = max(station.end for station in stations)
    months = np.arange(end - _WINDOW_MONTHS, end + 1)
    anomalies = np.full((len(months), len(stations)), np.nan)
    for index, station in enumerate(stations):
        is_used = np.isfinite(station.values) & (station.months >= months[0])
        if is_used.sum() >= _MIN_COMMON_MONTHS:
            flows, flow_months = station.values[is_used], station.months[is_used]
            scaler = FlowScaler.fit(flows, flow_months)
            anomalies[flow_months - months[0], index] = scaler.transform(flows, flow_months)
    current, previous = anomalies[1:], anomalies[:-1]
    slopes = np.clip(compute_column_means(current * previous) / (compute_column_means(previous**2) + 1e-12), -1, 1)
    return months[1:], current - slopes * previous


def _compute_correlation(residuals: FloatArray, weights: FloatArray) -> FloatArray:
    """Return the (S, S) weighted correlation of (N, S) `residuals`, each pair over its common months; else 0."""
    values, is_valid = np.nan_to_num(residuals), np.isfinite(residuals).astype(float)
    squares = (values.T**2 * weights) @ is_valid
    correlation = (values.T * weights) @ values / np.sqrt(squares * squares.T + 1e-12)
    correlation[is_valid.T @ is_valid < _MIN_COMMON_MONTHS] = 0
    np.fill_diagonal(correlation, 1)
    return correlation
