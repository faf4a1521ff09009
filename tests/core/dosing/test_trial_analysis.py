"""The analysis of a dose trial, and training that learns from it."""

from dataclasses import replace

import numpy as np
import pytest

from hydrogui.core.dosing.advice.batch import compute_advice
from hydrogui.core.dosing.advice.deadband import compute_feedback_deadband
from hydrogui.core.dosing.advice.situation import create_unknown_situation
from hydrogui.core.dosing.feedback import DoseRequirement
from hydrogui.core.dosing.training import train_model
from hydrogui.core.dosing.trials.analysis import analyze_trial
from hydrogui.core.dosing.trials.randomization import build_mixing_kernel, compute_residuals, estimate_slope
from hydrogui.core.dosing.trials.results import apply_trial_results
from hydrogui.core.errors import InputError
from hydrogui.presentation.dosing import messages
from hydrogui.presentation.trials.findings import describe_trial_findings
from hydrogui.presentation.trials.report import build_dose_table_report, build_trial_report
from hydrogui.storage.model_file import decode_model, encode_model
from tests.core.dosing.simulated import replace_readings
from tests.core.dosing.simulated_trials import (
    SETTINGS,
    START,
    get_model_after_trial,
    get_table_model,
    get_trial_run,
    get_untrained_advisor,
)


def analyze_run(**overrides):
    trial, run = get_trial_run(**overrides)
    return analyze_trial(trial, run.log, run.simulation.plant)


def test_interval_covers_true_slope_despite_confounding():
    rng, blocks, intervals, naive_slopes = np.random.default_rng(0), np.repeat(np.arange(60), 4), [], []
    for _index in range(40):
        is_reduced = (np.arange(3) != rng.integers(3, size=(20, 1))).ravel()
        disturbance = rng.normal(0, 0.15, 60)[blocks]  # operators dose more for it, and no sensor records it
        dose = -0.3 * is_reduced[blocks] + disturbance
        outcome = -dose + 2 * disturbance + rng.normal(0, 0.05, len(blocks))
        residuals = compute_residuals(np.column_stack([dose, outcome]), np.empty((len(blocks), 0)), blocks)
        intervals.append(estimate_slope(is_reduced, blocks, build_mixing_kernel(0), residuals))
        naive_slopes.append(np.polyfit(dose, outcome, 1)[0])
    slopes, lows, highs = np.transpose(intervals)
    assert np.mean(naive_slopes) > -0.2 and np.median(slopes) == pytest.approx(-1, abs=0.15)
    assert np.mean((lows < -1) & (highs > -1)) >= 0.85 and np.mean(highs < 0) > 0.8


def test_effect_and_saving_match_ground_truth():
    result, run = analyze_run(), get_trial_run()[1]
    effect = result.effects["out_ntu"]
    assert result.finding == "works" and result.is_complete and effect.low < 2**-1.1 - 1 < effect.high < -0.3
    assert result.saving.fraction == pytest.approx(run.compute_score().saving, abs=0.015)
    flow = run.log["flow"][START:]
    assert result.saving.kg == pytest.approx(
        (run.simulation.doses[START : len(run.log)] - run.doses) @ flow / 1000, rel=0.1
    )
    assert result.saving.cost == pytest.approx(1.8 * result.saving.kg)


def test_revised_table_saves_and_complies():
    revised, simulation = analyze_run().revised_table, get_trial_run()[1].simulation
    doses, previous = np.array(revised.table.doses), np.array(revised.previous_doses)
    assert (doses <= previous).all() and (np.diff(doses, axis=0) >= 0).all() and (doses[-1] == previous[-1]).all()
    hourly_doses = revised.table.get_doses(simulation.raw_water.turbidity, simulation.raw_water.temperature)
    assert (simulation.compute_outlet(hourly_doses)["out_ntu"] <= 2).mean() >= 0.99
    assert revised.table.temperature_bounds and revised.saving > 0.1


def test_exceedances_counted_without_cleaning():
    trial, run = get_trial_run()
    log = replace_readings(run.log, slice(START, None), out_ntu=run.log["out_ntu"][START:].clip(max=1.99))
    log = replace_readings(log, [START + 50, START + 200, START + 201], out_ntu=[9.0, 2.5, 3.0])
    result = analyze_trial(trial, log, run.simulation.plant)
    expected = [(log.times[START + 50].item(), 3600, 9), (log.times[START + 200].item(), 7200, 3)]
    assert [(item.start, item.duration_seconds, item.peak) for item in result.exceedances] == expected
    assert result.compliance == pytest.approx(1 - 3 / len(run.doses))


@pytest.mark.parametrize(
    ("overrides", "finding", "text"),
    [
        ({"response": "none", "settled_limit": 4.0}, "no-effect", "no effect"),
        ({"scale": 0.7}, "no-margin", "no margin"),
    ],
)
def test_plant_without_saving_is_told_so(overrides, finding, text):
    result, plant = analyze_run(**overrides), get_trial_run(**overrides)[1].simulation.plant
    assert (result.finding, result.revised_table, result.is_another_round_useful) == (finding, None, False)
    assert text in build_trial_report(result, plant).sections[0].items[0]
    effect = apply_trial_results(get_untrained_advisor(**overrides).dose_effect, [result], plant)
    assert text in messages.describe_dose_effect(effect, plant)
    with pytest.raises(InputError, match="does not support"):
        build_dose_table_report(result, plant)


def test_noisy_outlet_is_not_lack_of_margin():
    trial, run = get_trial_run()
    log, plant = run.simulation.log, run.simulation.plant
    noise = np.random.default_rng(0).lognormal(0, 0.1, len(log))
    clear, turbid = (
        analyze_trial(trial, replace_readings(log, slice(None), out_ntu=mean * noise), plant) for mean in (1.6, 1.95)
    )
    assert (clear.finding, clear.revised_table, turbid.finding) == ("noisy-outlet", None, "no-margin")
    assert "turbidimeter" in describe_trial_findings(clear, plant)[-1][0]
    assert not apply_trial_results(get_untrained_advisor().dose_effect, [clear], plant).has_no_margin


def test_small_steps_with_clear_outlet_are_not_lack_of_margin():
    trial, run = get_trial_run()
    doses = run.simulation.doses.copy()
    doses[START : len(run.log)] *= np.where(np.repeat(trial.is_reduced, 8), 0.93, 1)
    assert analyze_trial(trial, run.simulation.generate_log(doses), run.simulation.plant).finding == "works"


def test_unfollowed_interim_and_absent_trials():
    trial, run = get_trial_run()
    plant = run.simulation.plant
    assert analyze_trial(trial, run.simulation.log, plant).finding == "not-followed"
    interim = analyze_trial(trial, run.log.slice_steps(0, START + 1), plant)
    assert interim.finding == "unclear" and "interim" in describe_trial_findings(interim, plant)[0][0]
    with pytest.raises(InputError, match="no step of the trial"):
        train_model(run.log.slice_steps(0, START), plant, SETTINGS, trials=[trial])


def test_refit_learns_from_trial_in_test_period():
    (trial, run), model = get_trial_run(), decode_model(encode_model(get_model_after_trial()), "model")
    assert model.split_times[1].item() < trial.start and model.trained_until == trial.end
    assert (get_table_model().dose_effect.finding, model.dose_effect.finding, model.trials) == (
        "rigid",
        "works",
        (trial,),
    )
    assert messages.describe_dose_effect(model.dose_effect, model.plant).startswith("The dose trial shows")
    assert not messages.describe_trial_recommendation(model)
    advice = compute_advice(model, run.log, run.log.times[-100].item())
    assert advice.dose.mean() < 0.9 * run.simulation.doses[len(run.log) - 100 : len(run.log)].mean()


@pytest.mark.parametrize(
    ("margin", "change_count", "headroom_ratio", "is_tolerance_lower"),
    [(0.035, 2, 0.5, True), (0.08, 2, 1, True), (np.nan, 2, 1, True), (0.035, 6, 1, False)],
)
def test_narrow_deadband_widens_with_margin_and_changes(margin, change_count, headroom_ratio, is_tolerance_lower):
    situation = create_unknown_situation(get_untrained_advisor())
    situation = replace(situation, is_followed=np.ones(1, bool), change_count=np.full(1, change_count))
    requirement = DoseRequirement(np.zeros(1), np.full(1, margin), *np.zeros((4, 1)))
    narrow, default = (np.ravel(compute_feedback_deadband(situation, requirement, flag)) for flag in (True, False))
    assert narrow[0] == pytest.approx(headroom_ratio * default[0])
    assert narrow[1] < default[1] / 2 if is_tolerance_lower else narrow[1] == default[1]


def test_trial_after_explicit_test_start_not_learned():
    trial, run = get_trial_run()
    model = train_model(
        run.log, run.simulation.plant, replace(SETTINGS, epochs=1, test_from=trial.start), trials=[trial]
    )
    assert (model.dose_effect.finding, model.trial_results) == ("rigid", ())
    assert model.dose_history.times.max().item() < trial.start
