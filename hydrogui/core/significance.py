"""Tests of equal predictive accuracy. SciPy is not used, because the GUI process runs them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hydrogui.core.arrays import FloatArray

SIGNIFICANCE_LEVEL = 0.05
MIN_PAIR_COUNT = 6
_RELATIVE_TOLERANCE = 1e-9


@dataclass(frozen=True)
class AccuracyTest:
    """A two-sided test. The values are NaN if there are too few pairs or the loss difference is constant."""

    pair_count: int
    statistic: float = math.nan  # negative if the first forecast has the smaller loss
    p_value: float = math.nan
    adjusted_p_value: float = math.nan  # for the number of comparisons; see `apply_holm_correction`

    @property
    def is_significant(self) -> bool:
        return self.adjusted_p_value < SIGNIFICANCE_LEVEL


def compute_diebold_mariano(first_losses: FloatArray, second_losses: FloatArray, horizon: int = 1) -> AccuracyTest:
    """Test whether two (N,) loss series at consecutive times have the same mean. NaN marks a gap.

    The statistic is mean(d) / √((γ₀ + 2 Σ γₖ) / n) over lags k < h = `horizon` of the difference d (Diebold and
    Mariano, 1995), times √((n + 1 − 2h + h(h − 1) / n) / n), against Student's t with n − 1 degrees of freedom
    (Harvey, Leybourne and Newbold, 1997). If that variance is not positive, γₖ gets Bartlett's weight 1 − k / h.
    """
    differences = first_losses - second_losses
    is_valid = np.isfinite(differences)
    count = int(is_valid.sum())
    if count < max(MIN_PAIR_COUNT, 2 * horizon):
        return AccuracyTest(count)
    mean = float(differences[is_valid].mean())
    centered, lags = np.where(is_valid, differences - mean, 0.0), np.arange(horizon)
    covariances = np.array([centered[lag:] @ centered[: len(centered) - lag] for lag in lags]) / count
    if math.sqrt(covariances[0]) <= _RELATIVE_TOLERANCE * np.abs(first_losses[is_valid]).max():
        return AccuracyTest(count)
    if (variance := 2 * covariances.sum() - covariances[0]) <= 0:
        variance = 2 * covariances @ (1 - lags / horizon) - covariances[0]
    correction = (count + 1 - 2 * horizon + horizon * (horizon - 1) / count) / count
    statistic = mean * math.sqrt(correction * count / variance)
    p_value = compute_two_sided_p_value(statistic, count - 1)
    return AccuracyTest(count, statistic, p_value, p_value)


def compute_two_sided_p_value(statistic: float, degrees_of_freedom: int) -> float:
    """Return P(|T| > |statistic|) for Student's t, by the finite series in cos θ, where tan θ = |t| / √ν."""
    angle, parity = math.atan(abs(statistic) / math.sqrt(degrees_of_freedom)), degrees_of_freedom % 2
    powers = np.arange(parity, degrees_of_freedom - 1, 2)
    coefficients = np.cumprod(np.where(powers > 1, (powers - 1) / np.maximum(powers, 1), 1.0))
    series = math.sin(angle) * float(coefficients @ math.cos(angle) ** powers)
    return max(1 - (2 / math.pi * (angle + series) if parity else series), 0.0)


def apply_holm_correction(tests: Sequence[AccuracyTest]) -> list[AccuracyTest]:
    """Set `adjusted_p_value` by Holm's step-down method, which bounds the probability of any false finding."""
    p_values = np.array([test.p_value for test in tests])
    order = np.argsort(p_values)[: np.isfinite(p_values).sum()]
    p_values[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)), 1)
    return [replace(test, adjusted_p_value=value) for test, value in zip(tests, p_values.tolist(), strict=True)]
