from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from hydrogui.core.dosing.advice.batch import compute_advice
from hydrogui.core.dosing.feedback.filters import compute_decayed_sum, count_consecutive_readings, latch_condition
from hydrogui.core.dosing.simulator import Faults, SimulatedPlant
from hydrogui.core.dosing.what_if import WhatIfQuery, run_what_if
from tests.benchmarks.closed_loop import create_advice_controller, run_closed_loop
from tests.core.dosing.simulated import get_simulation, replace_readings

START, FAULT_HOUR = 2700, 72


@pytest.fixture(scope="module")
def run(model):
    """Three days of following the advice, and then a day of a weak delivery."""
    faults = {FAULT_HOUR: Faults(delivery_strength=0.75)}
    return run_closed_loop(get_simulation(), create_advice_controller(model), START, FAULT_HOUR + 24, faults)


@pytest.fixture(scope="module")
def followed_log(run):
    return run.log.slice_steps(START - 300, START + FAULT_HOUR)


@given(arrays(float, st.integers(1, 40), elements=st.floats(-5, 5) | st.just(np.nan)), st.integers(1, 50))
def test_decayed_sum_is_a_truncated_convolution(values, window):
    expected = np.convolve(np.nan_to_num(values), np.exp(-np.arange(window) / 3))[: len(values)]
    np.testing.assert_allclose(compute_decayed_sum(values, window, 3), expected, atol=1e-12)


def test_latch_ends_at_a_reset_or_its_timeout():
    is_set, is_reset = np.isin(np.arange(10), [1, 5]), np.arange(10) == 3
    assert np.flatnonzero(latch_condition(is_set, is_reset, 2)).tolist() == [1, 2, 5, 6, 7]


def test_run_of_readings_spans_only_short_gaps():
    has_reading = np.isin(np.arange(8), [0, 2, 3, 7])
    assert count_consecutive_readings(has_reading, has_reading, 2)[has_reading].tolist() == [1, 2, 3, 1]


def test_followed_advice_complies_and_saves_with_few_changes(run):
    assert (run.true_outlet["out_ntu"][:FAULT_HOUR] <= 1).mean() > 0.97
    assert np.count_nonzero(np.diff(run.doses[24:FAULT_HOUR])) <= 12
    assert run.compute_score().captured_fraction > 0.6


def test_weak_delivery_is_compensated_within_hours(run):
    assert (run.true_outlet["out_ntu"][FAULT_HOUR:] > 1).sum() <= 3


def test_batch_advice_reproduces_the_closed_loop(model, run):
    np.testing.assert_array_equal(compute_advice(model, run.log, run.log.times[START].item()).dose, run.doses)


def test_advice_steps_gradually_below_the_supported_doses(model):
    outlets = (replace(model.plant.outlets[0], max=1.8), *model.plant.outlets[1:])
    lenient_model = replace(model, plant=replace(model.plant, outlets=outlets))
    run = run_closed_loop(get_simulation(), create_advice_controller(lenient_model), START, 24)
    raw = model.preprocess_log(run.log.slice_steps(START - 30, START + 24))[0].raw[30:]
    ratios = run.doses / model.dose_scaler.unscale(model.dose_history.estimate_dose_support(raw)[0])
    assert ratios[0] >= 0.99
    assert 0.59 < ratios[-6:].min() < 0.9
    assert (run.doses[1:] / run.doses[:-1]).min() > 0.8
    assert run.true_outlet["out_ntu"].max() < 1.8


def test_present_dose_is_kept_only_within_the_deadband(model, followed_log):
    def advise_at(dose):
        return run_what_if(model, WhatIfQuery(followed_log, last_dose=dose))

    target = advise_at(60).dose
    assert [advise_at(ratio * target).instruction for ratio in (0.85, 1.01, 1.3)] == ["change", "keep", "change"]
    kept = advise_at(1.01 * target)
    assert (kept.dose, kept.status, kept.curve.check_dose(kept.dose, "out_ntu")) == (1.01 * target, "ok", "pass")


def test_dose_is_bounded_if_raising_it_never_helps(model, followed_log):
    log, first = followed_log, len(followed_log) - 30
    for row in range(first, len(log)):
        dose = compute_advice(model, log.slice_steps(0, row + 1), log.times[row].item()).dose[0]
        log = replace_readings(log, row, pac=dose, out_ntu=1.05 + 0.02 * (row - first) + 0.05 * (row % 2))
    ratios = (log["pac"] / followed_log["pac"])[first:]
    assert ratios[4] > 1.1
    assert ratios.max() < 1.9
    assert ratios[-1] < 1.7


def test_plant_without_a_shown_effect_keeps_its_practice(model):
    rigid_model = replace(model, dose_effect=replace(model.dose_effect, finding="rigid"))
    run = run_closed_loop(get_simulation(), create_advice_controller(rigid_model), START, 36)
    assert abs(run.compute_score().saving) < 0.15
    assert np.count_nonzero(np.diff(run.doses)) <= 12


def test_short_steps_raise_alarms_within_two_steps(model):
    simulation = get_simulation()
    plant = SimulatedPlant(simulation.settings, 900, START)
    log = replace_readings(
        plant.advance(np.repeat(simulation.doses[START : START + 30], 4)), slice(-4, None), out_ntu=3.0
    )
    advice = compute_advice(replace(model, plant=replace(model.plant, step_seconds=900)), log, log.times[-4].item())
    assert ["outlet-limit" in codes for codes in advice.alarms] == [False, False, True, True]
    assert np.isfinite(advice.dose).all()
