"""What the measurements show at the rows to decide, in addition to the networks' inputs."""

from dataclasses import dataclass

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray, IntArray
from hydrogui.core.dosing.alarms import AlarmTimeline, detect_alarms, flag_violations
from hydrogui.core.dosing.feedback import (
    Assessment,
    DoseRequirement,
    compute_decayed_mean,
    compute_decayed_sum,
    count_period_steps,
    shift_flags,
)
from hydrogui.core.dosing.model import Advisor
from hydrogui.core.dosing.preprocessing import (
    MAX_IMPUTATION_STEPS,
    Problem,
    count_steps_since,
    forward_fill,
    shift_rows,
)
from hydrogui.core.timeseries import ProcessLog

_CHANGE_WINDOW_PERIODS, _MAX_CHANGE_COUNT = 24, 18
_MIN_CHANGE = 0.01  # in log dose; less is the noise of a measured dose
_LONG_FAULT_PERIODS = 12
_MAX_FOLLOWED_EXCESS = 0.17  # in log dose over the safe one, which is about the top of the deadband
_FOLLOWED_SHARES = {16: 0.93, 64: 0.65}  # by window in periods, of the steps without a larger excess


@dataclass(frozen=True, eq=False)
class Situation:
    """Arrays with one entry per row."""

    present_dose: FloatArray  # the last dose within the plant's range, mg/L; a stopped pump is no reference
    is_followed: BoolArray  # the recent doses look like those of the advice: rarely changed, with little excess
    is_settling: BoolArray  # the dose was changed during the running step
    held_periods: FloatArray  # since the dose changed, at most `_CHANGE_WINDOW_PERIODS`
    change_count: FloatArray  # of the dose, in the last `_CHANGE_WINDOW_PERIODS`
    is_raw_fault_long: BoolArray  # the raw turbidity has been unavailable for hours
    is_raw_contradicted: BoolArray
    is_demand_lower: BoolArray  # which may be an outlet sensor that drifts low
    is_violated: BoolArray  # (rows, outlets): the newest reading is outside the limits
    alarm_cause: np.ndarray  # of the first blocking alarm, or ""
    alarm_column: np.ndarray
    requirement: DoseRequirement | None

    def select_rows(self, rows: IntArray) -> Situation:
        arrays = {name: values[rows] for name, values in vars(self).items() if name != "requirement"}
        return Situation(**arrays, requirement=self.requirement and self.requirement.select_rows(rows))


def create_unknown_situation(advisor: Advisor) -> Situation:
    """Return the situation of one row without measurements."""
    is_known, zero, text = np.zeros(1, bool), np.zeros(1), np.array([""])
    is_violated = np.zeros((1, len(advisor.plant.outlets)), bool)
    return Situation(
        np.full(1, np.nan), is_known, is_known, zero, zero, is_known, is_known, is_known, is_violated, text, text, None
    )


def describe_situation(
    advisor: Advisor, log: ProcessLog, assessment: Assessment, alarm_lag: int = 1
) -> tuple[Situation, AlarmTimeline]:
    """Return the situation at every step of `log`, and the alarms; see `detect_alarms` for `alarm_lag`."""
    plant, lag, period = advisor.plant, assessment.lag, count_period_steps(advisor.plant)
    alarms, window = detect_alarms(advisor, log, assessment, alarm_lag), _CHANGE_WINDOW_PERIODS * period
    dose = np.where(np.isfinite(assessment.scaled_log.dose), assessment.readings[plant.dose.column], np.nan)
    dose = forward_fill(dose, MAX_IMPUTATION_STEPS)
    dose[dose < plant.dose.min - 1e-9] = np.nan
    is_changed = np.abs(dose - shift_rows(dose, 1)) > _MIN_CHANGE * dose
    change_count = compute_decayed_sum(is_changed, window)
    is_followed = change_count <= _MAX_CHANGE_COUNT
    is_followed &= _flag_economical_dosing(assessment, period)
    is_followed |= lag == 0  # live advice is an instruction to a person, however often the dose has changed
    has_raw = np.ones(len(log), bool)
    if plant.raw_turbidity_column:
        has_raw = assessment.problems[plant.raw_turbidity_column] <= Problem.SPIKE
    is_demand_lower = np.any([np.zeros(len(log)), *(check.drift < 0 for check in assessment.outlets.values())], axis=0)
    is_violated = np.column_stack([flag_violations(advisor, log, assessment, outlet) for outlet in plant.outlets])
    return Situation(
        shift_rows(dose, lag),
        shift_flags(is_followed, lag),
        is_changed & (lag == 0),
        shift_rows(count_steps_since(is_changed).clip(max=window) / period, lag),
        np.nan_to_num(shift_rows(change_count, lag)),
        count_steps_since(has_raw) > _LONG_FAULT_PERIODS * period,
        shift_flags(assessment.raw_turbidity.is_contradicted, lag),
        shift_flags(is_demand_lower, lag),
        shift_flags(is_violated, alarm_lag),
        *alarms.find_blocking_causes(np.arange(len(log))),
        assessment.requirement,
    ), alarms


def _flag_economical_dosing(assessment: Assessment, period: int) -> BoolArray:
    """Flag the steps up to which the doses have mostly been close to the safe dose, or below it."""
    if assessment.requirement is None:
        return np.zeros(len(assessment.is_feed_off), bool)
    excess = assessment.scaled_log.dose - assessment.requirement.safe
    is_close = np.where(np.isnan(excess), np.nan, excess < _MAX_FOLLOWED_EXCESS)
    return np.any([compute_decayed_mean(is_close, n * period) >= share for n, share in _FOLLOWED_SHARES.items()], 0)
