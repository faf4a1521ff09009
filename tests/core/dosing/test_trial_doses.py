"""The plan of a dose trial, its doses and its pauses."""

from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydrogui.core.dosing.advice.batch import compute_advice
from hydrogui.core.dosing.trials.block_doses import compute_trial_advice
from hydrogui.core.dosing.trials.dose_table import DoseTable, find_temperature_column, infer_dose_table
from hydrogui.core.dosing.trials.plan import plan_trial, validate_trials
from hydrogui.core.dosing.trials.step_size import MAX_STEP
from hydrogui.core.dosing.what_if import WhatIfQuery, run_what_if
from hydrogui.core.errors import InputError
from hydrogui.presentation.dosing.trial_steps import describe_trial_step
from tests.core.dosing.simulated import replace_readings
from tests.core.dosing.simulated_trials import START, get_table_model, get_trial_run, get_untrained_advisor

MARCH = datetime(2027, 3, 1)


def advise_trial(log, has_alarm=None, advisor=None):
    has_alarm = np.zeros(len(log), bool) if has_alarm is None else has_alarm
    return compute_trial_advice(get_trial_run()[0], advisor or get_untrained_advisor(), log, START, has_alarm)


def find_last_reduced_block():
    """Return the first row of the last block that was reduced throughout."""
    is_reduced = np.array(advise_trial(get_trial_run()[1].log).states).reshape(-1, 8) == "reduced"
    return START + 8 * np.flatnonzero(is_reduced.all(axis=1))[-1]


@given(st.integers(7, 366), st.integers(0, 2**32 - 1))
def test_plan_has_one_baseline_block_in_each_group(days, seed):
    trial = plan_trial(get_untrained_advisor(), MARCH + timedelta(minutes=20), days, seed=seed)
    assert (trial.start, trial.end, trial.block_count) == (MARCH, MARCH + timedelta(days), 3 * days)
    assert (np.reshape(trial.is_reduced, (-1, 3)).sum(axis=1) == 2).all()


def test_plan_reproducible_and_next_floor_lower():
    advisor = get_untrained_advisor()
    first = plan_trial(advisor, MARCH)
    assert first == plan_trial(advisor, MARCH) and first.is_reduced != plan_trial(advisor, MARCH, seed=1).is_reduced
    assert (first.floor, plan_trial(advisor, first.end, previous_trials=[first]).floor) == (0.5, 0.35)
    assert plan_trial(replace(advisor, plant=replace(advisor.plant, delay_seconds=3 * 3600)), MARCH).block_steps == 12


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"days": 3}, "between 7 and 366 days, not 3"),
        ({"floor": 0.05}, "not 5%"),
        ({"floor": np.nan}, "The floor must be"),
        ({"seed": -1}, "not -1"),
        ({"start": datetime(9999, 12, 30)}, "year 9999"),
    ],
)
def test_invalid_plan_rejected(options, message):
    with pytest.raises(InputError, match=message):
        plan_trial(get_untrained_advisor(), **{"start": MARCH} | options)


def test_overlapping_or_foreign_trial_rejected():
    advisor = get_untrained_advisor()
    trial = plan_trial(advisor, MARCH)
    with pytest.raises(InputError, match="overlaps"):
        plan_trial(advisor, MARCH + timedelta(27), previous_trials=[trial])
    for plant in (replace(advisor.plant, step_seconds=7200), replace(advisor.plant, simulated=False)):
        with pytest.raises(InputError, match="another plant"):
            validate_trials([trial], plant)


def test_unstated_table_inferred_with_its_temperature_bands():
    rng, table = np.random.default_rng(0), DoseTable((10.0, 25.0), (12.0,), ((9.0, 7.5), (13.0, 11.0), (20.0, 17.0)))
    turbidity, temperature = rng.lognormal(2.5, 0.7, 4000), rng.uniform(2, 28, 4000)
    assert infer_dose_table(turbidity, temperature, table.get_doses(turbidity, temperature)) == table
    assert table.get_doses(np.array([10, 11, np.nan]), np.array([12, np.nan, 5])).tolist()[:2] == [9, 13]


@pytest.mark.parametrize(
    ("columns", "expected"), [(("air_temp", "Temp (°C)"), "Temp (°C)"), (("水温",), "水温"), (("tp",), "")]
)
def test_temperature_column_found_by_header(columns, expected):
    plant = replace(get_untrained_advisor().plant, raw_columns=("raw_ntu", *columns))
    assert find_temperature_column(plant) == expected


def test_doses_step_down_gradually_and_stay_compliant():
    trial, run = get_trial_run()
    advice = advise_trial(run.log)
    np.testing.assert_array_equal(advice.dose, run.doses)  # the whole log gives the doses of its last 400 rows
    ratios, is_reduced = advice.dose / advice.baseline_dose, np.array(advice.states) == "reduced"
    assert ratios[is_reduced][0] >= 1 - 1.5 * MAX_STEP  # more than a step, as earlier water was more turbid
    assert trial.floor <= ratios.min() < 1 - 2.5 * MAX_STEP
    assert (ratios[~is_reduced] == 1).all() and not is_reduced[~np.repeat(trial.is_reduced, 8)].any()
    assert run.compute_score().compliance >= 0.99


def test_floor_and_largest_step_respected():
    (trial, run), advisor = get_trial_run(), get_untrained_advisor()
    advice = compute_trial_advice(replace(trial, floor=0.85), advisor, run.log, START, np.zeros(len(run.log), bool))
    assert (advice.dose / advice.baseline_dose).min() == pytest.approx(0.85, abs=0.01)
    plant = replace(advisor.plant, dose=replace(advisor.plant.dose, largest_step=0.5))
    changes = advise_trial(run.log, advisor=replace(advisor, plant=plant)).dose - run.log["pac"][START - 1 : -1]
    assert np.abs(changes).max() == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("readings", "lag", "state"),
    [
        ({"raw_ntu": 150.0}, 0, "paused-storm"),
        ({"out_ntu": 1.85}, 1, "paused-outlet"),
        ({"raw_ntu": np.nan}, 0, "paused-sensor"),
        ({}, 0, "paused-alarm"),
    ],
)
def test_pause_lasts_to_end_of_block(readings, lag, state):
    log, row = get_trial_run()[1].log, find_last_reduced_block()
    advice = advise_trial(replace_readings(log, row + 2, **readings), (np.arange(len(log)) == row + 2) & (not readings))
    assert advice.states[row - START : row - START + 8] == ("reduced",) * (2 + lag) + (state,) * (6 - lag)
    step = advice.get_step(row - START + 7)
    assert (
        step.is_paused
        and step.dose == step.baseline_dose
        and step.block_end == log.times[row + 7].item() + timedelta(hours=1)
    )
    assert describe_trial_step(step)[1].startswith("Paused")


def test_advice_uses_only_recent_past():
    (trial, run), model, row = get_trial_run(), get_table_model(), find_last_reduced_block() + 3
    whole = compute_advice(model, run.log, run.log.times[row].item(), trial=trial)
    recent = replace_readings(run.log.slice_steps(row - 399, row + 1), -1, pac=np.nan, out_ntu=np.nan)
    latest = compute_advice(model, recent, recent.times[-1].item(), trial=trial)
    assert (latest.dose[0], latest.status[0]) == (whole.dose[0], "trial") == (run.log["pac"][row], whole.status[0])
    result = run_what_if(model, WhatIfQuery(recent, trial=trial))
    assert (result.dose, result.trial) == (latest.dose[0], latest.trial.get_step(0))


def test_advice_unchanged_outside_trial():
    (trial, run), model = get_trial_run(), get_table_model()
    start = run.log.times[-30].item()
    stopped = compute_advice(model, run.log, start, trial=trial.stop_at(start))
    np.testing.assert_array_equal(stopped.dose, compute_advice(model, run.log, start).dose)
    assert stopped.trial.get_step(0) is None
