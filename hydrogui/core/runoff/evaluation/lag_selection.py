"""Selection of a series' input lags by its partial autocorrelation function (PACF)."""

import numpy as np

from hydrogui.core.arrays import FloatArray


def compute_pacf(values: FloatArray, max_lag: int) -> FloatArray:
    """Return the PACF of (N,) `values` at lags 1 to `max_lag`: the Durbin-Levinson recursion on the sample ACF."""
    centered = values - values.mean()
    acf = np.array([centered[lag:] @ centered[: len(values) - lag] for lag in range(max_lag + 1)])
    pacf, coefficients, variance = np.zeros(max_lag), np.empty(0), acf[0]
    for lag in range(1, max_lag + 1):
        pacf[lag - 1] = reflection = (acf[lag] - coefficients @ acf[lag - 1 : 0 : -1]) / variance
        coefficients = np.append(coefficients - reflection * coefficients[::-1], reflection)
        variance *= 1 - reflection**2
    return pacf


def select_lag_count(values: FloatArray, max_lag: int) -> int:
    """Return the last lag whose PACF exceeds the 95 % bound 1.96 / √N, and at least 1."""
    significant = np.flatnonzero(np.abs(compute_pacf(values, max_lag)) > 1.96 / np.sqrt(len(values)))
    return int(significant.max(initial=0)) + 1
