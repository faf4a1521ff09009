"""Decide the dose causally: from a row's raw water and earlier rows, never from its own dose or later rows."""

from dataclasses import dataclass, replace

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray, IntArray
from hydrogui.core.dosing.advice import fallback
from hydrogui.core.dosing.advice.deadband import PRACTICE_SHIFT, SHORTFALL_TOLERANCE, compute_excess_tolerance
from hydrogui.core.dosing.advice.results import CHECK_FAIL, CHECK_PASS, CHECK_UNVERIFIED, DoseCurve, unscale_predictions
from hydrogui.core.dosing.advice.selection import DoseSupport, estimate_support, select_verified_dose
from hydrogui.core.dosing.advice.situation import Situation, create_unknown_situation
from hydrogui.core.dosing.advice.trim import compute_alarm_floor, compute_fault_cap, trim_dose
from hydrogui.core.dosing.feedback import DoseRequirement
from hydrogui.core.dosing.model import Advisor, DoseResponse, predict_dose_response
from hydrogui.core.dosing.preprocessing import Problem, Problems, ScaledLog, screen_log
from hydrogui.core.timeseries import ProcessLog


@dataclass(frozen=True, eq=False)
class Decision:
    """Arrays with one entry per row. See `Advice` for the first five."""

    dose: FloatArray
    status: np.ndarray
    reason: np.ndarray
    fallback_source: np.ndarray
    faulty_sensor: np.ndarray
    min_supported_dose: FloatArray
    max_supported_dose: FloatArray
    is_verifiable: BoolArray  # False for alarms, fallbacks, the published method, and a dose range outside the support

    def is_supported(self, doses: FloatArray) -> BoolArray:
        return self.is_verifiable & (self.min_supported_dose <= doses) & (doses <= self.max_supported_dose)


@dataclass(frozen=True, eq=False)
class _Proposal:
    """A dose before the rate limit, with the response and lower bound against which it is verified."""

    dose: FloatArray
    reason: np.ndarray  # unused in a fallback
    fallback_source: np.ndarray  # unused outside one
    response: DoseResponse
    support: DoseSupport


def decide_doses(
    advisor: Advisor, scaled_log: ScaledLog, problems: Problems, rows: IntArray, situation: Situation
) -> tuple[Decision, DoseResponse]:
    """Decide the dose for `rows` of `scaled_log`. `problems` and `situation` have one entry for each of `rows`."""
    plant, last = advisor.plant, situation.present_dose
    response = predict_dose_response(advisor, scaled_log, rows)
    support = estimate_support(advisor, scaled_log.raw[rows], response.doses)
    if advisor.settings.is_guarded:
        dose, reason = select_verified_dose(advisor, response, support)
    else:
        dose, reason = response.proposed_dose.round(2), np.full(len(rows), "unchecked")
    is_unchecked, (fallback_reason, sensor) = reason == "unchecked", fallback.find_fallback_reasons(advisor, problems)
    is_fallback = fallback_reason != ""
    baseline, source = fallback.compute_fallback_dose(
        advisor, scaled_log, problems, rows, response, support, last, fallback_reason
    )
    proposal = _Proposal(np.where(is_fallback, baseline, dose), reason, source, response, support)
    if advisor.settings.is_guarded:
        proposal = _apply_deadband(advisor, proposal, situation, is_fallback)
        if situation.requirement and advisor.dose_effect.finding == "works":
            proposal = _apply_feedback(advisor, proposal, situation, situation.requirement, problems, is_fallback)
        proposal = _apply_alarm_bounds(advisor, proposal, situation, problems, dose)

    response, support = proposal.response, proposal.support
    setpoint, max_change = proposal.dose.clip(plant.dose.min, plant.dose.max), plant.dose.largest_step or np.inf
    dose = np.fmin(np.fmax(setpoint, (last - max_change).round(6)), (last + max_change).round(6))
    dose = dose.clip(plant.dose.min, plant.dose.max)
    is_passing, is_rate_limited = _flag_passing(advisor, response, support, dose), dose != setpoint
    reason = np.select(
        [is_unchecked, is_passing], ["unchecked", np.where(dose == last, "keep", proposal.reason)], "none-passes"
    )
    reason = np.where(is_rate_limited & ~is_unchecked, np.where(is_passing, "step", "step-short"), reason)
    is_alarm = situation.alarm_cause != ""
    return Decision(
        dose,
        np.select([is_alarm, is_fallback, is_passing | is_unchecked], ["alarm", "fallback", "ok"], "no-dose-passes"),
        np.select([is_alarm, is_fallback], [situation.alarm_cause, fallback_reason], reason),
        np.where(is_fallback, np.where(is_rate_limited, "step", proposal.fallback_source), ""),
        np.where(is_alarm, situation.alarm_column, sensor),
        support.low,
        support.high,
        support.is_in_range & ~(is_alarm | is_fallback | is_unchecked),
    ), response


def _flag_passing(advisor: Advisor, response: DoseResponse, support: DoseSupport, dose: FloatArray) -> BoolArray:
    slack = response.interpolate(response.safety_slack, np.nan_to_num(dose))[:, advisor.controlled_mask]
    return (slack >= 0).all(axis=1) & support.is_in_range & (support.low <= dose) & (dose <= support.high)


def _apply_deadband(advisor: Advisor, proposal: _Proposal, situation: Situation, is_fallback: BoolArray) -> _Proposal:
    """Keep the present dose if it is close to the proposed one, and passes if that does. A table's dose is exact."""
    present, response, support = situation.present_dose, proposal.response, proposal.support
    excess = advisor.dose_scaler.scale(present) - advisor.dose_scaler.scale(proposal.dose)
    if advisor.dose_effect.finding != "works":  # a centered deadband keeps the plant's mean dose
        excess += PRACTICE_SHIFT * (proposal.fallback_source == "usual")
    tolerance = compute_excess_tolerance(situation, is_fallback | situation.is_followed)
    is_kept = (excess >= -SHORTFALL_TOLERANCE) & (excess <= tolerance)
    is_worse = _flag_passing(advisor, response, support, proposal.dose)
    is_worse &= ~_flag_passing(advisor, response, support, present)
    is_kept &= np.where(is_fallback, ~np.isin(proposal.fallback_source, ("table", "lowered")), ~is_worse)
    return replace(proposal, dose=np.where(is_kept, present, proposal.dose))


def _apply_alarm_bounds(
    advisor: Advisor, proposal: _Proposal, situation: Situation, problems: Problems, network_dose: FloatArray
) -> _Proposal:
    """Do not lower the dose while turbidity is too high, or raise it for a lost feed or a low pH."""
    plant, dose, typical = advisor.plant, proposal.dose, proposal.support.typical
    if advisor.dose_effect.finding == "works":
        # A pH that stays low looks like a failed sensor, whose fallback would lower it further.
        ph_columns = [outlet.column for outlet in plant.outlets if outlet.measure == "ph"]
        is_acidic = (situation.alarm_cause == "below-limit") & np.isin(situation.alarm_column, ph_columns)
        is_acidic &= np.all([problems[x] <= Problem.FORWARD_FILLED for x in problems if x not in ph_columns], axis=0)
        dose = np.where(is_acidic & (proposal.fallback_source != "measured"), np.minimum(dose, network_dose), dose)
    dose = np.maximum(dose, compute_alarm_floor(advisor, situation, typical))
    cap = compute_fault_cap(advisor, situation, typical).round(2)
    conditions = [dose > cap, dose > proposal.dose, dose < proposal.dose]
    source = np.select(conditions, ["held", "last", "lowered"], proposal.fallback_source)
    return replace(proposal, dose=np.minimum(dose, cap), fallback_source=source)


def _apply_feedback(
    advisor: Advisor,
    proposal: _Proposal,
    situation: Situation,
    requirement: DoseRequirement,
    problems: Problems,
    is_fallback: BoolArray,
) -> _Proposal:
    """Use the measured results as far as the sensors allow: not at all without an outlet turbidity reading."""
    plant, support = advisor.plant, proposal.support
    trim = trim_dose(advisor, proposal.response, situation, requirement, support, proposal.dose)
    has_outlet = np.all([problems[item.column] == Problem.NONE for item in plant.outlets if item.is_turbidity], axis=0)
    raw_columns = [plant.raw_turbidity_column] if plant.raw_turbidity_column else plant.raw_columns
    raw_problem = np.max([problems[column] for column in raw_columns], axis=0)
    has_raw = np.isin(raw_problem, (Problem.NONE, Problem.FORWARD_FILLED, Problem.SPIKE))
    is_used = has_outlet & has_raw & np.where(is_fallback, trim.is_near, trim.is_measured)
    dose = np.where(is_used, trim.dose, proposal.dose)
    # Without a raw reading, feedback only raises the fallback, until that has gone unchecked for too long.
    is_blind = has_outlet & ~has_raw & trim.is_measured & ~np.isin(raw_problem, (Problem.JUMP, Problem.STALE))
    can_reduce = situation.is_raw_fault_long & (raw_problem != Problem.OVER_RANGE)
    floor = np.where(can_reduce, np.minimum(support.typical.round(2), proposal.dose), proposal.dose)
    dose = np.where(is_blind, np.maximum(trim.dose, floor), dose)

    slacks = {
        name: np.where(is_used[:, None, None], getattr(trim.response, name), getattr(proposal.response, name))
        for name in ("safety_slack", "center_slack")
    }
    low, high = np.minimum(support.low, dose), np.maximum(support.high, dose)
    return _Proposal(
        dose,
        np.where(is_used, "measured", proposal.reason),
        np.where(is_used | (dose != proposal.dose), "measured", proposal.fallback_source),
        replace(proposal.response, **slacks),
        replace(support, low=np.where(is_used, low, support.low), high=np.where(is_used, high, support.high)),
    )


def create_steady_state(advisor: Advisor, raw_water: dict[str, float]) -> tuple[ScaledLog, dict[str, int]]:
    """Return a history of constant `raw_water` with no dose or outlet readings, and each column's `Problem`."""
    plant, times = advisor.plant, np.zeros(1, "datetime64[s]")
    readings = dict.fromkeys(plant.columns, np.nan) | {column: raw_water[column] for column in plant.raw_columns}
    log = ProcessLog(times, {column: np.array([value]) for column, value in readings.items()}, plant.step_seconds)
    row, problems = screen_log(log, plant, advisor.scalers)
    scaled_log = ScaledLog(*(np.repeat(values, advisor.history_steps, axis=0) for values in vars(row).values()))
    raw_problems = {column: int(problems[column][0]) for column in plant.raw_columns}
    return scaled_log, raw_problems | dict.fromkeys(plant.outlet_columns, Problem.NONE)


def decide_last_row(
    advisor: Advisor, scaled_log: ScaledLog, problems: dict[str, int], situation: Situation | None = None
) -> tuple[Decision, DoseCurve]:
    situation = situation or create_unknown_situation(advisor)
    scaled_log = scaled_log.slice_steps(-advisor.history_steps - 1, len(scaled_log.dose))
    problem_arrays = {column: np.array([problem]) for column, problem in problems.items()}
    decision, response = decide_doses(
        advisor, scaled_log, problem_arrays, np.array([len(scaled_log.dose) - 1]), situation
    )
    outlets, checks = unscale_predictions(advisor, response.center[0], response.low[0], response.high[0]), {}
    for index, outlet in enumerate(advisor.plant.outlets):
        if (limit := advisor.plant.get_limit(outlet)).is_set:
            is_failing = ~limit.is_met_by(outlets[outlet.column].center)
            is_verified = decision.is_supported(response.doses) & (response.safety_slack[0, :, index] >= 0)
            is_verified &= ~situation.is_violated[0, index]
            checks[outlet.column] = np.select([is_failing, is_verified], [CHECK_FAIL, CHECK_PASS], CHECK_UNVERIFIED)
    supported_range = float(decision.min_supported_dose[0]), float(decision.max_supported_dose[0])
    return decision, DoseCurve(response.doses, outlets, checks, supported_range)
