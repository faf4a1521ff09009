"""Test whether a log shows an effect of the dose, by a regression that, unlike Net2, does not assume one."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray
from hydrogui.core.dosing.model.dose_history import DoseHistory
from hydrogui.core.dosing.model.regression import build_design_matrix, build_hinge_basis, fit_ridge
from hydrogui.core.dosing.plant import Outlet, Plant
from hydrogui.core.dosing.preprocessing import ScaledLog, Scalers, forward_fill, shift_rows

EffectFinding = Literal["works", "no-effect", "unclear", "reversed", "rigid"]

_MIN_EFFECT = 0.03  # a smaller relative change in turbidity per doubling of the dose counts as none
_EQUIVALENCE_MARGIN = 0.1  # a confidence interval within ± this shows that there is no effect
_MIN_DOSE_VARIATION = 0.035  # log doses that vary less in similar raw water follow a fixed rule
_BLOCK_COUNT = 40
_T_CRITICAL_99 = 2.71  # two-sided, for `_BLOCK_COUNT` blocks


@dataclass(frozen=True)
class EffectEstimate:
    """The effect of doubling the dose, with an interval: relative for turbidity, else in the measure's unit."""

    estimate: float
    low: float
    high: float


@dataclass(frozen=True)
class DoseEffect:
    finding: EffectFinding
    primary_column: str  # the outlet that `finding` refers to: a turbidity, if the plant has one
    effects: dict[str, EffectEstimate]  # by outlet column
    tercile_effects: tuple[EffectEstimate, EffectEstimate, EffectEstimate]  # by dose relative to the trend
    effective_range: tuple[float, float] | None  # the doses over which the effect is shown, mg/L
    dose_variation: float  # the typical log-dose difference between steps with similar raw water
    controlled_columns: tuple[str, ...]  # the outlets that constrain the advice
    is_from_trial: bool = False  # `finding` and the primary effect come from a randomized trial
    has_no_margin: bool = False  # the latest trial could not step down from the table


def estimate_dose_effect(
    log: ScaledLog, labels: FloatArray, is_usable: BoolArray, plant: Plant, scalers: Scalers, history: DoseHistory
) -> DoseEffect:
    """Regress each outlet in `labels` (steps, outlets) on the detrended log dose, overall and in subsets."""
    dose, trend = log.dose, history.predict_trend(log.raw)
    relative = dose - trend
    lowest, low, median, high = np.quantile(relative[is_usable], [0.15, 1 / 3, 0.5, 2 / 3])
    dose_basis = np.column_stack([np.minimum(relative, low), np.clip(relative, low, high), np.maximum(relative, high)])

    def estimate_in_subsets(outlet: Outlet, subsets: list[BoolArray]) -> list[EffectEstimate]:
        index = plant.outlets.index(outlet)
        covariates = _build_covariates(log, dose_basis, index, plant.delay_steps[index], history)
        measured = labels[:, index] * scalers[outlet.column].std * np.log(2)
        masks = (subset & is_usable & np.isfinite(measured) for subset in subsets)
        return [_estimate_effect(relative[mask], measured[mask], covariates[mask], outlet) for mask in masks]

    effects = {outlet.column: estimate_in_subsets(outlet, [is_usable])[0] for outlet in plant.outlets}
    candidates = [outlet for outlet in plant.outlets if outlet.is_turbidity] or plant.outlets
    primary = min(candidates, key=lambda outlet: effects[outlet.column].high)
    subsets = [relative <= low, (relative > low) & (relative <= high), relative > high]
    # At a plant that overdoses, the effect shows only at the lowest doses, and possibly only in clear water.
    is_clear, lower_quartile = trend <= np.median(trend[is_usable]), np.quantile(dose[is_usable], 0.25)
    subsets += [relative <= lowest, is_clear & (relative <= median), dose <= lower_quartile]
    estimates = estimate_in_subsets(primary, subsets)
    effective = [mask for mask, effect in zip(subsets, estimates, strict=True) if effect.high < -_EQUIVALENCE_MARGIN]
    if effects[primary.column].high < -_MIN_EFFECT:
        effective.append(is_usable if estimates[2].estimate < 0 else ~subsets[2])
    variation = _measure_dose_variation(log.raw[is_usable], dose[is_usable], relative[is_usable])
    finding, effective_range = _classify_effect(effects[primary.column], bool(effective), variation, primary), None
    if finding == "works":
        quantiles = np.quantile(dose[is_usable & np.any(effective, axis=0)], [0.01, 0.99])
        effective_range = tuple(scalers[plant.dose.column].unscale(quantiles).tolist())
    controlled = select_controlled_columns(effects, plant)
    terciles = (estimates[0], estimates[1], estimates[2])
    return DoseEffect(finding, primary.column, effects, terciles, effective_range, variation, controlled)


def _build_covariates(
    log: ScaledLog, dose_basis: FloatArray, outlet_index: int, delay: int, history: DoseHistory
) -> FloatArray:
    """Return the confounders (steps, features): raw water, and earlier outlet readings with their doses and water."""
    outlet = log.outlet[:, outlet_index]
    water = np.column_stack([np.nan_to_num(log.raw), history.predict_trend(log.raw)])
    water_basis = build_hinge_basis(log.raw, history.knots).reshape(len(outlet), -1)
    columns = [water_basis, water[:, -1] ** 2, shift_rows(water, 1)]
    # With a delay, the outlet reading in the dose's row precedes the dose, so the operator may have reacted to it.
    for lag in (0, 1, 2) if delay else (1, 2, 3):
        lagged = shift_rows(np.column_stack([outlet, shift_rows(np.column_stack([dose_basis, water]), delay)]), lag)
        lagged[np.isnan(lagged[:, 0])] = np.nan
        columns.append(np.column_stack([forward_fill(column, 8) for column in lagged.T]))
    return build_design_matrix(*columns)


def _estimate_effect(dose: FloatArray, measured: FloatArray, covariates: FloatArray, outlet: Outlet) -> EffectEstimate:
    """Estimate the partial slope (Frisch–Waugh–Lovell), with a block-jackknife variance for autocorrelated rows."""
    variables = np.column_stack([dose, measured])
    dose, measured = (variables - covariates @ fit_ridge(covariates, variables, 1e-3)).T
    blocks = np.arange(len(dose)) * _BLOCK_COUNT // max(len(dose), 1)
    products, squares = (np.bincount(blocks, dose * factor, _BLOCK_COUNT) for factor in (measured, dose))
    slope = products.sum() / (squares.sum() + 1e-6)
    jackknife_slopes = (products.sum() - products) / (squares.sum() - squares + 1e-6)
    # With a nearly constant dose all jackknife slopes are near 0, so the OLS variance is a lower bound.
    ols_variance = ((measured - slope * dose) ** 2).sum() / max(len(dose), 1) / (squares.sum() + 1e-9)
    variance = max(jackknife_slopes.var() * (_BLOCK_COUNT - 1), ols_variance)
    residual_df = len(dose) - covariates.shape[1]
    half_width = _T_CRITICAL_99 * np.sqrt(variance * len(dose) / residual_df) if residual_df >= _BLOCK_COUNT else 100
    values = np.array([slope, slope - half_width, slope + half_width])
    return EffectEstimate(*(np.expm1(values.clip(-5, 5)) if outlet.is_turbidity else values).tolist())


def _measure_dose_variation(raw: FloatArray, dose: FloatArray, relative_dose: FloatArray) -> float:
    """Return Q70 of the log-dose differences between matched steps, minimized over matching by column or by trend."""
    shuffled = np.random.default_rng(0).permutation(len(dose))
    orders = [shuffled[np.argsort(column[shuffled], kind="stable")] for column in raw.T]
    # Steps that are close in time share a dose under any policy, so such pairs are excluded.
    differences = [np.abs(np.diff(dose[order]))[np.abs(np.diff(order)) > 24] for order in orders]
    differences.append(np.abs(np.diff(relative_dose[shuffled])))
    return float(min(np.quantile(sample, 0.7) for sample in differences if len(sample) > 20))


def _classify_effect(overall: EffectEstimate, is_effective: bool, variation: float, primary: Outlet) -> EffectFinding:
    if variation < _MIN_DOSE_VARIATION:
        return "rigid"
    if not primary.is_turbidity:  # only turbidity can show that coagulation works
        return "unclear"
    if is_effective:
        return "works"
    if overall.low > _MIN_EFFECT:
        return "reversed"
    return "no-effect" if overall.low > -_EQUIVALENCE_MARGIN and overall.high < _EQUIVALENCE_MARGIN else "unclear"


def select_controlled_columns(effects: dict[str, EffectEstimate], plant: Plant) -> tuple[str, ...]:
    """Return the outlets that constrain the advice under the limits of `plant`."""
    return tuple(column for column in effects if _is_controlled(plant.get_outlet(column), effects[column], plant))


def _is_controlled(outlet: Outlet, effect: EffectEstimate, plant: Plant) -> bool:
    limit, min_magnitude = plant.get_limit(outlet), max(effect.low, -effect.high)
    if outlet.is_turbidity or not limit.is_set:
        return limit.is_set
    # Coagulant is known to affect pH and aluminium. Any other measure must change by 10 % of its allowed range.
    if outlet.measure in ("ph", "aluminium"):
        return min_magnitude > 0
    return min_magnitude > 0.1 * abs((limit.max or 2 * (limit.min or 0)) - (limit.min or 0))
