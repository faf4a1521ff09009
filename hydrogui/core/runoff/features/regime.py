"""Detection of a regime change, such as a dam, after which training starts."""

import numpy as np

from hydrogui.core.arrays import FloatArray
from hydrogui.core.timeseries import reshape_by_year

_MIN_REGIME_MONTHS = 34  # observed months
# Log-likelihood gains that natural wet and dry spells seldom reach: in total, and per month of the shorter segment.
_MIN_GAIN, _MIN_GAIN_PER_MONTH = 55.0, 0.15


def find_regime_start(flows: FloatArray) -> int:
    """Return the index in (N,) monthly `flows`, of any unit, at which the latest regime starts; 0 if there is one only.

    This is binary segmentation by year, with a Gaussian model of rₜ − rₜ₋₁ / 2, where r = (flow / mean + 0.01)^¼. Each
    calendar month has its own mean and variance, since a dam may change the seasonality but not the annual mean.
    """
    flows = np.clip(flows, 0, max(np.nanquantile(flows, 0.99), 0))  # an extreme flood is not a regime change
    roots = (flows / (np.nanmean(flows) or 1.0) + 0.01) ** 0.25
    prewhitened = np.concatenate([np.full(-len(flows) % 12 + 1, np.nan), roots[1:] - 0.5 * roots[:-1]])
    by_year = prewhitened.reshape(-1, 12)
    while split := _find_strongest_break(by_year):
        by_year = by_year[split:]
    start = max(len(flows) - by_year.size, 0)
    return _refine_start(prewhitened[-len(flows) :], start) if start else 0


def _refine_start(values: FloatArray, start: int) -> int:
    """Return the most likely split of (N,) `values` within a year of `start` that leaves a long enough regime."""
    splits = range(max(start - 11, 1), start + 12)
    candidates = [split for split in splits if np.isfinite(values[split:]).sum() >= _MIN_REGIME_MONTHS]

    def compute_cost(split: int) -> float:
        parts = values[:split], values[split + 1 :]  # the prewhitened value at `split` mixes both regimes
        return sum(_compute_prefix_costs(reshape_by_year(part, 0))[-1] for part in parts)

    return min(candidates, key=compute_cost)


def _find_strongest_break(by_year: FloatArray) -> int:
    """Return the row of (years, 12) `by_year` at which a split gains most log-likelihood; 0 if none gains enough."""
    counts = np.isfinite(by_year).sum(axis=1).cumsum()
    shorter_counts = np.minimum(counts, counts[-1] - counts)[:-1]
    prefix_costs, suffix_costs = _compute_prefix_costs(by_year), _compute_prefix_costs(by_year[::-1])[::-1]
    gains = prefix_costs[-1] - prefix_costs[:-1] - suffix_costs[1:]
    min_gains = np.maximum(_MIN_GAIN, _MIN_GAIN_PER_MONTH * shorter_counts)
    is_break = (shorter_counts >= _MIN_REGIME_MONTHS) & (gains >= min_gains)
    return int(np.where(is_break, gains, 0).argmax()) + 1 if is_break.any() else 0


def _compute_prefix_costs(by_year: FloatArray) -> FloatArray:
    """Return the (years,) negative log-likelihoods ½ Σ n·ln(variance + floor) of the first 1, 2, … rows."""
    counts = np.isfinite(by_year).cumsum(axis=0)
    squares = np.nancumsum(by_year**2, axis=0) - np.nancumsum(by_year, axis=0) ** 2 / np.maximum(counts, 1)
    variances = squares / np.maximum(counts - 1, 1)
    floor = 0.1 * variances.mean(axis=1, keepdims=True) + 1e-4  # bounds the likelihood of a few zero-flow years
    return 0.5 * (counts * np.log(variances + floor)).sum(axis=1)
