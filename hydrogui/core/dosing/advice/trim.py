"""Correct the networks' dose with the measured outlet. Doses are (rows,), in mg/L unless they are called scaled."""

from dataclasses import dataclass, replace

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray
from hydrogui.core.dosing.advice.deadband import SHORTFALL_TOLERANCE, compute_feedback_deadband
from hydrogui.core.dosing.advice.selection import DoseSupport, select_best_dose
from hydrogui.core.dosing.advice.situation import Situation
from hydrogui.core.dosing.feedback import DoseRequirement
from hydrogui.core.dosing.model import Advisor, DoseResponse

MIN_SUPPORT_RATIO, MAX_SUPPORT_RATIO = 0.6, 1.4  # feedback's bounds, relative to those of the supported range
# In log dose.
_MAX_EXTRAPOLATION = 0.15  # from the tested dose down to the target
_MAX_PREDICTED_INCREASE = 0.15  # that Net2 can add to the measured requirement
_MAX_UNVERIFIED_REDUCTION = 0.22  # below the least dose that passes with Net2's safety margin
_MIN_REDUCTION, _MIN_MARGIN = 0.03, 0.02
_SAFETY_SIGMAS = 2.0  # the margin's size in standard deviations of the required dose


@dataclass(frozen=True, eq=False)
class Trim:
    dose: FloatArray
    is_near: BoolArray  # the advice is followed, at doses close enough to the requirement for results to locate it
    is_measured: BoolArray  # `dose` rests on those results instead of the networks
    response: DoseResponse  # whose turbidity slacks are those of the measured results where `is_measured`


def compute_fault_cap(advisor: Advisor, situation: Situation, typical: FloatArray) -> FloatArray:
    """Return the highest dose while the feed may be lost, which rises to the usual dose if the fault lasts."""
    if (requirement := situation.requirement) is None:
        return np.full(len(typical), np.inf)
    surge_cap, unproven_cap = map(advisor.dose_scaler.unscale, (requirement.surge_cap, requirement.unproven_cap))
    return np.where(np.isnan(surge_cap), np.inf, np.fmax(surge_cap, np.maximum(unproven_cap, typical)))


def compute_alarm_floor(advisor: Advisor, situation: Situation, typical: FloatArray) -> FloatArray:
    """Return the present dose while an alarm shows high turbidity, unless that dose may be too high; else 0."""
    if (requirement := situation.requirement) is None:
        return np.zeros(len(typical))
    scale, is_turbidity = advisor.dose_scaler.scale, advisor.plant.turbidity_mask
    is_held = situation.is_violated[:, is_turbidity].any(axis=1) & ~np.isin(situation.alarm_cause, ("", "feed-stopped"))
    is_held &= ~situation.is_violated[:, advisor.controlled_mask & ~is_turbidity].any(axis=1)
    cap = np.fmin(requirement.cap, np.maximum(requirement.unproven_cap, scale(typical)))
    return np.where(is_held & (scale(situation.present_dose) <= cap), situation.present_dose, 0)


def trim_dose(
    advisor: Advisor,
    response: DoseResponse,
    situation: Situation,
    requirement: DoseRequirement,
    support: DoseSupport,
    proposed: FloatArray,
) -> Trim:
    """Return the dose that the measured results call for, or the `proposed` dose where they are too remote."""
    scale, is_compliant = advisor.dose_scaler.scale, _flag_compliant_turbidity(advisor, response)
    scaled_proposed, has_evidence = scale(proposed), np.isfinite(requirement.safe + requirement.tested)
    tested = np.where(has_evidence, requirement.tested, scaled_proposed)
    safe = np.maximum(np.where(has_evidence, requirement.safe, scaled_proposed), scale(MIN_SUPPORT_RATIO * support.low))
    headroom, tolerance = compute_feedback_deadband(situation, requirement, advisor.dose_effect.is_from_trial)
    safe = np.where(situation.is_demand_lower, np.maximum(safe, scaled_proposed - headroom), safe)
    safe = _raise_to_prediction(advisor, response, is_compliant, safe)
    target, is_trusted = safe + headroom, situation.is_followed | situation.is_raw_contradicted
    is_near = has_evidence & is_trusted & (tested - target < _MAX_EXTRAPOLATION)
    is_measured = is_near | (has_evidence & (np.maximum(tested, target) < scaled_proposed))
    marginal = np.where(has_evidence, requirement.marginal, safe)
    response = _replace_turbidity_slack(advisor, response, is_measured, is_compliant, marginal, safe)

    cap = _compute_cap(advisor, situation, requirement, support)
    setpoint = np.minimum(np.maximum(target, np.minimum(tested, scaled_proposed)), cap)
    dose, has_no_pass = _select_nearest_dose(advisor, response, setpoint, MIN_SUPPORT_RATIO * support.low, cap)

    present = scale(situation.present_dose)
    slack = response.interpolate(response.safety_slack, np.nan_to_num(situation.present_dose))
    is_adequate = (slack[:, advisor.controlled_mask] >= 0).all(axis=1) & (present <= cap)
    excess = present - scale(dose)
    is_economical = (present <= target + tolerance) | (excess < _MIN_REDUCTION)
    is_close = (excess > -SHORTFALL_TOLERANCE) & (excess < 2 * SHORTFALL_TOLERANCE)
    dose = np.where(np.where(has_no_pass, is_close, is_adequate & is_economical), situation.present_dose, dose)
    return Trim(np.where(is_measured, dose, proposed), is_near, is_measured, response)


def _raise_to_prediction(
    advisor: Advisor, response: DoseResponse, is_compliant: BoolArray, safe: FloatArray
) -> FloatArray:
    """Raise the scaled `safe` dose where Net2 predicts a violation, or has a much wider margin in this water."""
    grid = advisor.dose_scaler.scale(response.doses)

    def find_least_dose(mask: BoolArray) -> FloatArray:
        return np.where(mask.any(axis=1), grid[mask.argmax(axis=1)], -np.inf)

    safe = np.clip(find_least_dose(is_compliant) + SHORTFALL_TOLERANCE, safe, safe + _MAX_PREDICTED_INCREASE)
    verified = find_least_dose(response.is_passing(advisor.plant.turbidity_mask))
    return np.maximum(safe, verified - _MAX_UNVERIFIED_REDUCTION)


def _replace_turbidity_slack(
    advisor: Advisor,
    response: DoseResponse,
    mask: BoolArray,
    is_compliant: BoolArray,
    marginal: FloatArray,
    safe: FloatArray,
) -> DoseResponse:
    """In the rows of `mask`, let turbidity pass from about the scaled `safe` dose up, where it `is_compliant`."""
    grid, sigma = advisor.dose_scaler.scale(response.doses), np.maximum(safe - marginal, _MIN_MARGIN) / _SAFETY_SIGMAS

    def compute_slack(predicted: FloatArray, zero: FloatArray) -> FloatArray:
        measured = (grid - zero[:, None]) / sigma[:, None]
        measured = np.where(is_compliant, measured, np.minimum(measured, -1e-6))
        return np.where(mask[:, None, None] & advisor.plant.turbidity_mask, measured[..., None], predicted)

    safety_slack = compute_slack(response.safety_slack, safe - SHORTFALL_TOLERANCE)
    return replace(response, safety_slack=safety_slack, center_slack=compute_slack(response.center_slack, marginal))


def _select_nearest_dose(
    advisor: Advisor, response: DoseResponse, setpoint: FloatArray, low: FloatArray, cap: FloatArray
) -> tuple[FloatArray, BoolArray]:
    """Return the passing dose nearest to `setpoint`, and where none passes. `setpoint` and `cap` are scaled."""
    doses, grid = response.doses, advisor.dose_scaler.scale(response.doses)
    distance = np.abs(grid - setpoint[:, None])
    is_nearest = np.arange(len(grid)) == distance.argmin(axis=1)[:, None]
    is_allowed = is_nearest | ((doses >= low[:, None]) & (grid <= np.maximum(cap, grid[0])[:, None]))
    is_passing = is_allowed & response.is_passing(advisor.controlled_mask)
    dose, has_no_pass = (
        doses[np.where(is_passing, distance, np.inf).argmin(axis=1)],
        np.asarray(~is_passing.any(axis=1)),
    )
    if (mask := has_no_pass).any():  # a lower dose may be the best compromise with pH; a higher one is not needed
        is_allowed &= is_nearest | (grid <= setpoint[:, None] + grid[1] - grid[0])
        usual = advisor.dose_scaler.unscale(setpoint[mask])
        dose[mask] = select_best_dose(advisor, response.select_rows(mask), is_allowed[mask], usual)
    return dose, has_no_pass


def _flag_compliant_turbidity(advisor: Advisor, response: DoseResponse) -> BoolArray:
    """Return (rows, doses): whether Net2's central prediction of every turbidity is within its limit."""
    plant = advisor.plant
    limits = [advisor.scalers[outlet.column].scale_limit(plant.get_limit(outlet))[1] for outlet in plant.outlets]
    return np.all([response.center[..., index] <= limits[index] for index in np.flatnonzero(plant.turbidity_mask)], 0)


def _compute_cap(
    advisor: Advisor, situation: Situation, requirement: DoseRequirement, support: DoseSupport
) -> FloatArray:
    """Return the highest scaled dose of feedback. Without a true raw reading, it is the training log's maximum."""
    scale = advisor.dose_scaler.scale
    cap = np.minimum(requirement.cap, scale(MAX_SUPPORT_RATIO * support.high))
    cap = np.fmin(cap, np.maximum(requirement.unproven_cap, scale(support.typical)))
    cap = np.minimum(cap, scale(compute_fault_cap(advisor, situation, support.typical)))
    return np.where(situation.is_raw_contradicted | situation.is_raw_fault_long, advisor.dose_history.dose.max(), cap)
