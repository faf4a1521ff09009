"""Screen a log, test its sensors and feed against the measured outlet, and estimate the required dose."""

from dataclasses import dataclass, replace

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray, IntArray
from hydrogui.core.dosing.feedback.drift import detect_drift
from hydrogui.core.dosing.feedback.evidence import OutletEvidence, collect_evidence
from hydrogui.core.dosing.feedback.feedforward import predict_feedforward
from hydrogui.core.dosing.feedback.filters import (
    count_consecutive_readings,
    count_period_steps,
    latch_condition,
    shift_flags,
)
from hydrogui.core.dosing.feedback.raw_sensor import RawSensorCheck, check_raw_turbidity
from hydrogui.core.dosing.feedback.requirement import DoseRequirement, combine_requirements, estimate_requirement
from hydrogui.core.dosing.feedback.sensor_noise import detect_frozen_sensor
from hydrogui.core.dosing.model import Advisor
from hydrogui.core.dosing.preprocessing import Problem, Problems, ScaledLog, count_steps_since
from hydrogui.core.timeseries import ProcessLog

HISTORY_PERIODS = 399
_MIN_FEED_RATIO = 0.15  # of the usual dose; a dose trial stays well above it
_WASHOUT_PERIODS = 12  # after a feed resumes, for which undosed water may still reach the outlet


@dataclass(frozen=True, eq=False)
class OutletCheck:
    """The faults (steps,) that the readings of one turbidity outlet show."""

    is_frozen: BoolArray
    is_too_low: BoolArray
    is_surge: BoolArray  # as if the feed were lost, although the log shows a dose
    drift: IntArray  # see `detect_drift`


@dataclass(frozen=True, eq=False)
class Assessment:
    """`problems` and `requirement` are for deciding each step's dose. The rest includes that step's own readings."""

    lag: int  # steps from the newest dose and outlet readings to the step that is decided
    readings: dict[str, FloatArray]  # by column, NaN where impossible
    scaled_log: ScaledLog  # without the outlet readings that are no evidence of the dose's effect
    problems: Problems
    is_feed_off: BoolArray  # the log shows flow but almost no dose
    raw_turbidity: RawSensorCheck
    outlets: dict[str, OutletCheck]
    requirement: DoseRequirement | None  # None without a turbidity outlet


def count_history_steps(advisor: Advisor) -> int:
    """Return the number of earlier steps that can affect a step's advice and alarms."""
    return max(HISTORY_PERIODS * count_period_steps(advisor.plant), advisor.history_steps)


def assess_log(advisor: Advisor, log: ProcessLog, lag: int = 1, filter_spikes: bool = True) -> Assessment:
    plant, (scaled_log, problems) = advisor.plant, advisor.preprocess_log(log, filter_spikes)
    readings = {
        column: np.where(scaler.sensor.is_impossible(log[column]), np.nan, log[column])
        for column, scaler in advisor.scalers.items()
    }

    def get_exact_readings(column: str) -> FloatArray:
        return np.where(log.flag_over_range(column), np.nan, readings[column])

    def mark_problem(column: str, problem: Problem, mask: BoolArray, steps: int) -> None:
        problems[column] = np.maximum(problems[column], problem * shift_flags(mask, steps))

    is_feed_off = _detect_stopped_feed(advisor, log, readings[plant.dose.column], scaled_log.raw)
    dose, raw_column = np.where(is_feed_off, np.nan, scaled_log.dose), plant.raw_turbidity_column
    # After a jump, the raw water that the dose met is uncertain.
    known_dose = np.where(problems[raw_column] == Problem.JUMP, np.nan, dose) if raw_column else dose
    evidence = {
        column: collect_evidence(advisor, column, feedforward, known_dose, readings[column])
        for column, feedforward in predict_feedforward(advisor, scaled_log.raw).items()
    }
    raw_check = RawSensorCheck(*np.zeros((2, len(log)), bool))
    if raw_column:
        raw_check = check_raw_turbidity(advisor, get_exact_readings(raw_column), scaled_log, list(evidence.values()))
        mark_problem(raw_column, Problem.STUCK, raw_check.is_frozen, 0)
        mark_problem(raw_column, Problem.TOO_LOW, raw_check.is_contradicted & ~raw_check.is_frozen, lag)

    checks, requirements, outlet = {}, [], scaled_log.outlet.copy()
    is_raw_false = raw_check.is_frozen | raw_check.is_contradicted
    for column, item in evidence.items():
        is_frozen = detect_frozen_sensor(advisor, column, get_exact_readings(column))[0]
        is_surge, is_washout = item.is_surge & ~raw_check.is_contradicted, _detect_washout(item, is_feed_off)
        index = plant.outlet_columns.index(column)
        is_valid = np.isfinite(outlet[:, index]) & ~(is_frozen | item.is_too_low | is_washout)
        # The offset compensates for a false raw reading, so those results are evidence only while it lasts.
        has_true_raw = count_steps_since(is_raw_false) > item.delay + item.period
        requirement = estimate_requirement(item, is_valid & has_true_raw, is_surge | is_washout, lag)
        if is_raw_false.any():
            compensated = estimate_requirement(item, is_valid, is_surge | is_washout, lag)
            requirement = requirement.replace_rows(problems[raw_column] >= Problem.STUCK, compensated)
        requirements.append(requirement)
        is_too_low = _confirm_fault(item, item.is_too_low, item.is_too_low)
        drift = detect_drift(item, known_dose, is_valid & has_true_raw & ~is_surge)
        checks[column] = OutletCheck(is_frozen, is_too_low, _confirm_fault(item, is_surge, item.is_elevated), drift)
        mark_problem(column, Problem.STUCK, is_frozen, lag)
        mark_problem(column, Problem.TOO_LOW, is_too_low, lag)
        outlet[is_frozen | item.is_too_low, index] = np.nan
        outlet[is_surge | is_washout] = np.nan
    if advisor.settings.is_guarded:
        is_imputed = np.maximum(scaled_log.is_imputed, is_raw_false)
        scaled_log = replace(scaled_log, dose=dose, outlet=outlet, is_imputed=is_imputed)
    combined = combine_requirements(requirements) if requirements else None
    return Assessment(lag, readings, scaled_log, problems, is_feed_off, raw_check, checks, combined)


def _detect_stopped_feed(advisor: Advisor, log: ProcessLog, dose: FloatArray, raw: FloatArray) -> BoolArray:
    plant, usual = advisor.plant, advisor.dose_scaler.unscale(advisor.dose_history.predict_trend(raw))
    # A dose within the plant's range is deliberate, unless that range starts at 0.
    is_off = (dose <= _MIN_FEED_RATIO * usual) & (dose < (plant.dose.min or np.inf))
    return is_off & ~(log[plant.flow.column] <= 0) if plant.flow else is_off


def _detect_washout(evidence: OutletEvidence, is_feed_off: BoolArray) -> BoolArray:
    """Flag the steps from a stopped feed until the outlet has recovered."""
    has_recovered = (evidence.level <= 0) & (count_steps_since(is_feed_off) > evidence.delay + 2 * evidence.period)
    return latch_condition(is_feed_off, has_recovered, evidence.delay + _WASHOUT_PERIODS * evidence.period)


def _confirm_fault(evidence: OutletEvidence, is_fault: BoolArray, is_abnormal: BoolArray) -> BoolArray:
    """Delay `is_fault` until the second consecutive reading that `is_abnormal`, so that a lone spike is no fault."""
    count = count_consecutive_readings(is_fault | is_abnormal, np.isfinite(evidence.level), evidence.max_gap)
    return latch_condition(is_fault & (count >= 2), ~is_fault, evidence.max_gap)
