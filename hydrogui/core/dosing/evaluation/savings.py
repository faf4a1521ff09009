"""Estimate the coagulant and cost that the advice would have saved in the test period (the paper's Table 1)."""

import numpy as np

from hydrogui.core.arrays import FloatArray
from hydrogui.core.dosing.advice import Advice
from hydrogui.core.dosing.evaluation.results import IntervalEstimate, Savings
from hydrogui.core.dosing.model import Advisor
from hydrogui.core.dosing.plant import compute_feed_rates
from hydrogui.core.timeseries import SECONDS_PER_DAY

_BLOCK_SECONDS = 3 * SECONDS_PER_DAY  # weather and operator behavior are autocorrelated over days
_MIN_BLOCK_COUNT = 3


def estimate_savings(advisor: Advisor, advice: Advice, applied: FloatArray, flow: FloatArray | None) -> Savings | None:
    """Estimate Σ flow × (applied - advised) / Σ flow × applied, with a block-bootstrap interval. Doses are in mg/L."""
    plant, has_dose = advisor.plant, np.isfinite(applied)
    if not has_dose.any():
        return None
    has_flow, weights = False, np.ones(len(applied))
    if flow is not None and (flow[has_dose] > 0).any():
        has_flow, weights = True, np.where(flow >= 0, flow, np.median(flow[flow > 0]))
    blocks = np.unique(np.flatnonzero(has_dose) * plant.step_seconds // _BLOCK_SECONDS, return_inverse=True)[1]
    step_savings = (applied - advice.dose) * weights
    summands = (step_savings, applied * weights, np.ones(len(applied)))
    sums = np.array([np.bincount(blocks, values[has_dose]) for values in summands])
    resamples = np.random.default_rng(advisor.settings.seed).integers(sums.shape[1], size=(1000, sums.shape[1]))
    saved, used, steps = np.column_stack([sums.sum(axis=1), sums[:, resamples].sum(axis=2)])

    fraction = _summarize_bootstrap(saved / np.maximum(used, 1e-12))
    unit_rates = compute_feed_rates(plant, 1.0, 1.0 if has_flow else None)
    # At least 80 % of the saving must come from verified doses.
    is_verified = step_savings[has_dose & (np.array(advice.status) == "ok")].sum() > 0.8 * saved[0]
    has_effect = advisor.settings.is_guarded and advisor.dose_effect.finding == "works"
    return Savings(
        bool(has_effect and is_verified and fraction.low > 0 and sums.shape[1] >= _MIN_BLOCK_COUNT),
        float(applied[has_dose].mean()),
        float(advice.dose[has_dose].mean()),
        fraction,
        None if unit_rates.kg_per_hour is None else _summarize_bootstrap(saved / steps * 24 * unit_rates.kg_per_hour),
        None if unit_rates.cost_per_day is None else _summarize_bootstrap(saved / steps * unit_rates.cost_per_day),
        float(has_dose.sum() * plant.step_seconds / SECONDS_PER_DAY),
    )


def _summarize_bootstrap(values: FloatArray) -> IntervalEstimate:
    """Return the point estimate `values[0]`, with the 90 % percentile interval of the replicates `values[1:]`."""
    return IntervalEstimate(float(values[0]), *np.quantile(values[1:], [0.05, 0.95]).tolist())
