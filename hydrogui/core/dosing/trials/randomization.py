"""Estimate the effect of the dose from a trial's random assignment, which no disturbance can be correlated with."""

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray, IntArray
from hydrogui.core.dosing.model import fit_ridge
from hydrogui.core.dosing.trials.plan import GROUP_SIZE

_CONFIDENCE = 0.95
_RESAMPLE_COUNT = 3999
_MAX_SLOPE = 50.0  # in standard deviations of the outcome per standard deviation of the dose
_UNIDENTIFIED = (0.0, -np.inf, np.inf)


def build_mixing_kernel(mean_lag: float) -> FloatArray:
    """Return the weights of lags 0, 1, ... in the outflow of two equal tanks in series. `mean_lag` is in steps."""
    retention, lags = mean_lag / (mean_lag + 2), np.arange(int(5 * mean_lag) + 1)
    weights = (lags + 1) * retention**lags
    return weights / weights.sum()


def apply_mixing(values: FloatArray, kernel: FloatArray) -> FloatArray:
    """Return the weighted mean of the finite `values` (steps,) at the lags of `kernel`; NaN if most are missing."""
    total, weight = (np.convolve(x, kernel)[: len(values)] for x in (np.nan_to_num(values), np.isfinite(values)))
    return total / np.where(weight > 0.7, weight, np.nan)


def compute_residuals(values: FloatArray, covariates: FloatArray, blocks: IntArray) -> FloatArray:
    """Remove from `values` (steps, columns) each group's mean, and so slow drift, and the effect of `covariates`.

    The result is 0 in steps with a missing value, or with -1 in `blocks`.
    """
    table = np.column_stack([values, covariates])
    is_usable, residuals = np.isfinite(table).all(axis=1) & (blocks >= 0), np.zeros_like(values)
    table, groups = table[is_usable], blocks[is_usable] // GROUP_SIZE
    if len(table) > 2 * table.shape[1]:
        sums = np.column_stack([np.bincount(groups, column) for column in table.T])
        targets, features = np.hsplit(table - sums[groups] / np.bincount(groups)[groups, None], [values.shape[1]])
        residuals[is_usable] = targets - features @ fit_ridge(features, targets, 1e-3)
    return residuals


def estimate_slope(
    is_reduced: BoolArray, blocks: IntArray, kernel: FloatArray, residuals: FloatArray
) -> tuple[float, float, float]:
    """Return the slope β of the outcome against the dose, and its interval, which is infinite if β is unidentified.

    `residuals` (steps, 2) are those of the dose after mixing by `kernel` and of the outcome. `blocks` (steps,) indexes
    `is_reduced`. The assignment is the instrument for the applied dose: the interval holds each β for which a
    randomization test finds outcome - β × dose unrelated to the assignment (Imbens and Rosenbaum, 2005). It therefore
    allows for pauses, doses chosen from earlier readings, and operators who depart from the plan.
    """
    # Each block is credited with the residuals of the water that it dosed.
    credited = (np.convolve(column[::-1], kernel)[: len(column)][::-1] for column in residuals.T)
    sums = [np.bincount(blocks[blocks >= 0], column[blocks >= 0], len(is_reduced)) for column in credited]
    grouped = np.column_stack(sums).reshape(-1, GROUP_SIZE, 2)
    grouped -= grouped.mean(axis=1, keepdims=True)
    # The statistic is the sum over the baseline blocks, and is linear in β.
    dose_sum, outcome_sum = grouped.reshape(-1, 2)[~is_reduced].sum(axis=0)
    if dose_sum <= 1e-6:
        return _UNIDENTIFIED
    draws = np.random.default_rng(0).integers(GROUP_SIZE, size=(_RESAMPLE_COUNT, len(grouped)))
    resampled = grouped[np.arange(len(grouped)), draws].sum(axis=1)
    slope, scale = float(outcome_sum / dose_sum), (residuals[:, 1].std() + 1e-9) / residuals[:, 0].std()
    offsets = scale * np.geomspace(1e-3, _MAX_SLOPE, 300)

    def find_bound(slopes: FloatArray) -> float:
        statistics = np.abs(resampled[:, 1:] - resampled[:, :1] * slopes)
        extreme_counts = (statistics >= np.abs(outcome_sum - dose_sum * slopes) - 1e-12).sum(axis=0)
        accepted = np.flatnonzero((extreme_counts + 1) / (_RESAMPLE_COUNT + 1) > 1 - _CONFIDENCE)
        return float(np.append(slopes, np.inf)[accepted[-1] + 1 if len(accepted) else 0])

    low, high = find_bound(slope - offsets), find_bound(slope + offsets)
    return (slope, low, high) if np.isfinite([low, high]).all() else _UNIDENTIFIED
