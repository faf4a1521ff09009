"""Answer a what-if query: the advice for one step, its dose curve, and similar past steps."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import compress
from typing import Literal

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray
from hydrogui.core.dosing.advice import (
    DoseCurve,
    Situation,
    apply_trial_doses,
    create_steady_state,
    create_unknown_situation,
    decide_last_row,
    describe_situation,
)
from hydrogui.core.dosing.alarms import Alarm
from hydrogui.core.dosing.current_readings import (
    SensorConflict,
    find_sensor_conflicts,
    get_newest_time,
    has_confirmed_reading,
    is_stale,
    select_current_steps,
)
from hydrogui.core.dosing.feedback import Assessment, assess_log, count_history_steps
from hydrogui.core.dosing.model_update import compute_scenario_fingerprint
from hydrogui.core.dosing.plant import Plant, compute_feed_rates, validate_log
from hydrogui.core.dosing.preprocessing import MAX_IMPUTATION_STEPS, PROBLEM_CODES, Problem, forward_fill, shift_rows
from hydrogui.core.dosing.records import Scenario
from hydrogui.core.dosing.settings import JarTest
from hydrogui.core.dosing.training import DosingModel
from hydrogui.core.dosing.trials import DoseTrial, TrialStep, compute_trial_advice
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.progress import NULL_PROGRESS, Progress
from hydrogui.core.timeseries import ProcessLog

SIMILAR_STEP_COUNT = 8
_MAX_JAR_TURBIDITY_RATIO = 1.5  # between the raw turbidity of a similar jar test and the current one


@dataclass(frozen=True, eq=False)
class WhatIfQuery:
    log: ProcessLog | None = None  # None uses the model's `recent_log`
    time: datetime | None = None  # None uses the last step that is not after `now`
    overrides: dict[str, float] = field(default_factory=dict)  # raw-water or flow values; NaN means missing
    now: datetime | None = None  # the current time, for detecting stale and future readings
    last_dose: float | None = None  # overrides the log's present dose
    sensor_log: ProcessLog | None = None  # the readings at `now` that `overrides` are compared with; None uses `log`
    trial: DoseTrial | None = None  # ignored for stale readings and for overrides


@dataclass(frozen=True)
class SensorWarning:
    problem: str  # one of `PROBLEM_CODES`; all but "carried" cause a fallback, except in an uncontrolled outlet
    column: str


@dataclass(frozen=True)
class SimilarStep:
    time: datetime
    raw_water: dict[str, float | None]
    dose: float
    outlets: dict[str, float | None]  # the result of that dose


@dataclass(frozen=True, eq=False)
class WhatIfResult:
    time: datetime  # of the readings used
    raw_water: dict[str, float | None]  # including overrides
    flow: float | None  # None if the flow meter is faulty
    dose: float
    status: str  # this field and the next three are as in `Advice`
    reason: str
    fallback_source: str
    faulty_sensor: str
    warnings: tuple[SensorWarning, ...]
    curve: DoseCurve
    similar_steps: tuple[SimilarStep, ...]
    simulated: bool
    future_time: datetime | None = None  # the last step, if steps after `now` were ignored
    conflicts: tuple[SensorConflict, ...] = ()
    trial: TrialStep | None = None
    alarms: tuple[Alarm, ...] = ()  # highest priority first
    present_dose: float | None = None  # mg/L; 0 if the pump has stopped
    violated_columns: tuple[str, ...] = ()  # the outlets whose newest reading is outside its limits
    measured_outlets: dict[str, float] = field(default_factory=dict)  # the newest readings, if they are current

    @property
    def instruction(self) -> Literal["keep", "change"]:
        return "keep" if self.dose == self.present_dose else "change"


@dataclass(frozen=True, eq=False)
class _MeasuredState:
    situation: Situation  # of one row
    alarms: tuple[Alarm, ...]
    present_dose: float | None
    has_alarm: BoolArray  # at each step of the log
    outlets: dict[str, float] = field(default_factory=dict)


def run_what_if(
    model: DosingModel, query: WhatIfQuery | None = None, progress: Progress = NULL_PROGRESS
) -> WhatIfResult:
    query, plant = query or WhatIfQuery(), model.plant
    (log, future_time), overrides = _select_history(model, query), query.overrides
    # A turbidity that was typed, or that consecutive samples confirm, cannot be a sensor spike.
    is_confirmed = plant.raw_turbidity_column in overrides or has_confirmed_reading(log, plant.raw_turbidity_column)
    # A past step is decided as in `compute_advice`. The latest one also has its own outlet readings and dose.
    alarm_lag = int(query.time is not None)
    assessment = assess_log(model, log, int(alarm_lag or query.now is None), filter_spikes=not is_confirmed)
    scaled_log, state = assessment.scaled_log, _describe_last_step(model, log, assessment, alarm_lag)
    problems = {column: int(values[-1]) for column, values in assessment.problems.items()}
    time, readings = log.times[-1].item(), {column: float(log[column][-1]) for column in plant.columns}
    is_log_stale = query.now is not None and is_stale(log, query.now)
    sensor_columns = [column for column in plant.raw_columns if column not in overrides]
    # Overrides keep the log's history only if the query selected that history and they are continuous with it.
    has_history = (query.log is not None or query.time is not None) and not is_log_stale
    if overrides and (not has_history or Problem.JUMP in map(problems.get, overrides)):
        scaled_log, steady_problems = create_steady_state(model, readings)
        over_range_columns = [column for column in problems if has_history and problems[column] == Problem.OVER_RANGE]
        problems = steady_problems | {column: problems[column] for column in (*sensor_columns, *over_range_columns)}
        state = replace(state, situation=replace(state.situation, requirement=None))
    if not has_history and (overrides or (is_log_stale and query.log is None)):
        state = _describe_current_state(model, query)
    problems |= {column: Problem.MISSING for column in plant.raw_columns if np.isnan(overrides.get(column, 0))}
    if is_log_stale:
        problems |= dict.fromkeys(sensor_columns, Problem.STALE)
        if query.log is not None and sensor_columns:
            alarms = (*state.alarms, Alarm("log-stale", "", get_newest_time(log)))
            state = replace(state, alarms=tuple(sorted(alarms, key=lambda alarm: alarm.priority)))
    situation, present_dose = state.situation, state.present_dose
    if query.last_dose is not None:
        last_dose = query.last_dose if query.last_dose >= plant.dose.min else np.nan
        situation = replace(situation, present_dose=np.array([last_dose]))
        present_dose = present_dose if situation.alarm_cause[0] == "feed-stopped" else query.last_dose

    decision, curve = decide_last_row(model, scaled_log, problems, situation)
    trial_step = None
    if query.trial and not (overrides or is_log_stale):
        trial_advice = compute_trial_advice(query.trial, model, log, len(log) - 1, state.has_alarm)
        decision = apply_trial_doses(decision, trial_advice)
        trial_step = trial_advice.with_doses(decision.dose).get_step(0)
    flow_column = plant.flow.column if plant.flow else ""
    has_flow = flow_column in overrides or not (is_log_stale or problems.get(flow_column, Problem.NONE) > Problem.JUMP)
    sensor_log = query.sensor_log or query.log
    conflicts = find_sensor_conflicts(model, sensor_log, overrides, query.now) if sensor_log and query.now else ()
    return WhatIfResult(
        time,
        _replace_nan({column: readings[column] for column in plant.raw_columns}),
        _replace_nan(readings).get(flow_column) if has_flow else None,
        float(decision.dose[0]),
        str(decision.status[0]),
        str(decision.reason[0]),
        str(decision.fallback_source[0]),
        str(decision.faulty_sensor[0]),
        tuple(SensorWarning(PROBLEM_CODES[problem], column) for column, problem in problems.items() if problem),
        curve,
        _find_similar_steps(model, scaled_log.raw[-1:]),
        log.simulated or plant.simulated,
        future_time,
        conflicts,
        trial_step,
        state.alarms,
        present_dose,
        tuple(compress(plant.outlet_columns, situation.is_violated[0])),
        {} if is_log_stale and query.sensor_log is None else state.outlets,
    )


def _describe_last_step(model: DosingModel, log: ProcessLog, assessment: Assessment, alarm_lag: int) -> _MeasuredState:
    situation, timeline = describe_situation(model, log, assessment, alarm_lag)
    dose = shift_rows(forward_fill(assessment.readings[model.plant.dose.column], MAX_IMPUTATION_STEPS), assessment.lag)
    present_dose = None if np.isnan(dose[-1]) else float(dose[-1])
    outlets = {}
    for column in model.plant.outlet_columns:
        readings = forward_fill(assessment.readings[column], model.scalers[column].sensor.timeout_steps)
        if np.isfinite(reading := shift_rows(readings, alarm_lag)[-1]):
            outlets[column] = float(reading)
    situation, alarms = situation.select_rows(np.array([-1])), timeline.list_latest_alarms()
    return _MeasuredState(situation, alarms, present_dose, timeline.flag_any_alarm(), outlets)


def _describe_current_state(model: DosingModel, query: WhatIfQuery) -> _MeasuredState:
    """Return the state for raw water that has no history: that of `query.sensor_log` if it is current, else none."""
    if query.sensor_log is not None and query.now is not None:
        log = select_current_steps(query.sensor_log, model.plant, query.now)
        if len(log) and not is_stale(log, query.now):
            log = log.slice_steps(-count_history_steps(model) - 1, len(log))
            state = _describe_last_step(model, log, assess_log(model, log, 0), 0)
            return replace(state, situation=replace(state.situation, requirement=None))
    return _MeasuredState(create_unknown_situation(model), (), None, np.zeros(0, bool))


def _select_history(model: DosingModel, query: WhatIfQuery) -> tuple[ProcessLog, datetime | None]:
    """Return the steps up to `query.time`, with the overrides applied to the last one, and `future_time`."""
    plant, log = model.plant, model.recent_log if query.log is None else query.log
    validate_log(log, plant)
    stop, future_time = len(log), None
    if query.time is None and query.now is not None and query.sensor_log is None:
        if not (stop := len(current_log := select_current_steps(log, plant, query.now))):
            message = _("All readings are dated in the future, from {first}. Check the clocks and the date order.")
            raise InputError(message.format(first=log.times[0].item()))
        log, future_time = current_log, log.times[-1].item() if stop < len(log) else None
    else:
        log = replace(log, newest_readings={})
    if query.time is not None:
        time = np.datetime64(query.time.replace(tzinfo=None), "s")
        if not log.times[0] <= time < log.times[-1] + np.timedelta64(log.step_seconds, "s"):
            message = _("There are readings only from {first} to {last}, not at {time}.")
            raise InputError(message.format(first=log.times[0].item(), last=log.times[-1].item(), time=time.item()))
        stop = int(np.searchsorted(log.times, time, "right"))
    history_steps = max(
        count_history_steps(model), model.history_steps + (query.trial.history_steps if query.trial else 0)
    )
    log = log.slice_steps(max(stop - 1 - history_steps, 0), stop)
    columns = dict(log.columns)
    for column, value in query.overrides.items():
        if column not in plant.raw_columns and not (plant.flow and column == plant.flow.column):
            raise InputError(_("{column} is not one of the plant's raw-water columns.").format(column=column))
        columns[column] = np.append(columns[column][:-1], value)
    over_range_times = {  # an entered value replaces a bound
        column: times[times < log.times[-1]] if column in query.overrides else times
        for column, times in log.over_range_times.items()
    }
    return replace(log, columns=columns, over_range_times=over_range_times), future_time


def _replace_nan(values: dict[str, float]) -> dict[str, float | None]:
    return {column: value if np.isfinite(value) else None for column, value in values.items()}


def _find_similar_steps(model: DosingModel, raw: FloatArray) -> tuple[SimilarStep, ...]:
    """Return the training steps nearest to `raw`, at most one per day because adjacent steps are nearly identical."""
    plant, history = model.plant, model.dose_history
    nearest = history.find_nearest(raw, 40 * SIMILAR_STEP_COUNT)[0]
    first_per_day = np.unique(history.times[nearest].astype("datetime64[D]"), return_index=True)[1]
    return tuple(
        SimilarStep(
            history.times[index].item(),
            _replace_nan(model.unscale_row(plant.raw_columns, history.raw[index])),
            float(model.dose_scaler.unscale(history.dose[index])),
            _replace_nan(model.unscale_row(plant.outlet_columns, history.outlet[index])),
        )
        for index in nearest[np.sort(first_per_day)[:SIMILAR_STEP_COUNT]]
    )


def find_peak_turbidity_time(model: DosingModel, log: ProcessLog) -> datetime:
    """Return the time that maximizes min(x[t − 1], x[t]) of the raw turbidity x, which ignores one-step spikes."""
    column = model.plant.raw_turbidity_column
    values = np.where(model.scalers[column].sensor.is_impossible(log[column]), np.nan, log[column])
    return log.times[np.nan_to_num(np.minimum(values, shift_rows(values, 1))).argmax()].item()


def select_similar_jar_tests(plant: Plant, result: WhatIfResult, tests: Sequence[JarTest]) -> list[JarTest]:
    """Return the tests with a raw turbidity near the current one, or the latest test if that is unknown."""
    column = plant.raw_turbidity_column
    if not (turbidity := result.raw_water.get(column)):
        return list(tests[-1:])
    low, high = turbidity / _MAX_JAR_TURBIDITY_RATIO, turbidity * _MAX_JAR_TURBIDITY_RATIO
    return [test for test in tests if low <= test.raw_water.get(column, turbidity) <= high]


def create_scenario(model: DosingModel, result: WhatIfResult, dose: float) -> Scenario:
    cost = compute_feed_rates(model.plant, dose, result.flow).cost_per_day
    check, outlets = result.curve.check_dose(dose), result.curve.interpolate(dose)
    return Scenario(compute_scenario_fingerprint(model), result.raw_water, dose, result.dose, check, outlets, cost)
