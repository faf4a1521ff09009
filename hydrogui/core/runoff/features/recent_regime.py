"""Detection of a regime that began one to four years ago, too recently to train a model on."""

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.timeseries import compute_calendar_moments, reshape_by_year

_MIN_MONTHS, _MAX_MONTHS = 12, 48
_MIN_REFERENCE_MONTHS, _MAX_REFERENCE_MONTHS = 60, 480
_PERSISTENCE = 0.6  # the lag-1 autocorrelation of natural anomalies
_MIN_GAIN, _MIN_GAIN_PER_MONTH = 18.0, 1.0  # log-likelihood
_MAX_REGULATED_STD = 0.2  # of log flow about the annual harmonic
_DROUGHT_ANOMALY = -0.6  # mean, in standard deviations
_MIN_RECORD_LOWS, _MIN_IRREGULAR_RECORD_LOWS = 0.3, 0.7  # fractions of months below their calendar month's minimum


def find_recent_regime_start(flows: FloatArray, regime_start: int = 0) -> int | None:
    """Return the index in (N,) monthly `flows`, of any unit, at which a recent regime starts.

    The log flows since then must be far more likely under an annual harmonic of their own than under the earlier
    seasonal AR(1) model. They must also be regular, as releases are, or mostly record lows, as after a diversion. A
    drought's baseflow is regular too, so a regular dry period also needs some record lows. The earlier model is fitted
    from `regime_start`, unless that is itself recent.
    """
    split = max(len(flows) - _MAX_MONTHS, _MIN_REFERENCE_MONTHS)
    first = max(split - _MAX_REFERENCE_MONTHS, regime_start if regime_start < split - _MIN_MONTHS else 0)
    reference, recent = np.maximum(flows[first:split], 0), split + np.flatnonzero(np.isfinite(flows[split:]))[::-1]
    if len(recent) < _MIN_MONTHS or np.isfinite(reference).sum() < _MIN_REFERENCE_MONTHS or not np.nanmax(reference):
        return None
    # The recent months are in reverse order, so a cumulative sum covers each candidate period.
    values, months, counts = np.maximum(flows[recent], 0), recent % 12, np.arange(1, len(recent) + 1)
    offset = 0.01 * np.nanmean(reference)
    means, stds = compute_calendar_moments(np.log(reference + offset), np.arange(first, split))
    logs, stds = np.log(values + offset), np.maximum(stds, 1e-3)[months]
    anomalies, innovation_std = (logs - means[months]) / stds, np.sqrt(1 - _PERSISTENCE**2)
    innovations = (anomalies - _PERSISTENCE * np.append(anomalies[1:], 0)) / innovation_std
    costs = np.cumsum(np.log(stds * innovation_std) + 0.5 * np.minimum(innovations**2, 9))
    variances = _compute_prefix_variances(build_harmonic_design(months), logs) + 0.03**2
    gains = costs - 0.5 * counts * (np.log(variances) + 1)
    record_lows = np.cumsum(values < np.fmin.reduce(reshape_by_year(reference, first))[months]) / counts
    is_drought = (anomalies.cumsum() / counts < _DROUGHT_ANOMALY) | (np.cumsum(values < offset) > 0)
    is_regulated = (variances < _MAX_REGULATED_STD**2) & (~is_drought | (record_lows >= _MIN_RECORD_LOWS))
    min_gain = _MIN_GAIN * (1 + 36 / np.isfinite(reference).sum())  # a short reference understates natural variation
    is_regime = (counts >= _MIN_MONTHS) & (gains > np.maximum(min_gain, _MIN_GAIN_PER_MONTH * counts))
    is_regime &= is_regulated | (record_lows >= _MIN_IRREGULAR_RECORD_LOWS)
    return int(recent[np.where(is_regime, gains, 0).argmax()]) if is_regime.any() else None


def _compute_prefix_variances(design: FloatArray, values: FloatArray) -> FloatArray:
    """Return the residual variances of the regressions of the first 1, 2, … (M,) `values` on (M, C) `design`."""
    grams = np.cumsum(design[:, :, None] * design[:, None], axis=0) + 1e-9 * np.eye(design.shape[1])
    moments = np.cumsum(design * values[:, None], axis=0)[:, :, None]
    squares = np.cumsum(values**2) - (moments * np.linalg.solve(grams, moments)).sum(axis=(1, 2))
    return np.maximum(squares, 0) / np.maximum(np.arange(1, len(values) + 1) - design.shape[1], 1)


def build_harmonic_design(months: IntArray) -> FloatArray:
    """Return the (M, 3) constant, sine and cosine of the annual cycle."""
    angles = months * (np.pi / 6)
    return np.column_stack([np.ones(len(angles)), np.sin(angles), np.cos(angles)])
