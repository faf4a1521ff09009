from dataclasses import replace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from hydrogui.core.dosing.advice.batch import compute_advice
from hydrogui.core.dosing.preprocessing.cleaning import clean_log
from hydrogui.core.dosing.preprocessing.scaling import fit_scalers
from hydrogui.core.dosing.preprocessing.spikes import fit_storm_covariates
from hydrogui.core.dosing.what_if import WhatIfQuery, run_what_if
from tests.core.dosing.simulated import get_simulation, replace_readings

LOG = get_simulation().log.slice_steps(2700, 2850)
SPIKED_LOG = replace_readings(LOG, -1, raw_ntu=9 * LOG["raw_ntu"][-1])


def test_false_spike_dosed_like_previous_reading(model):
    result = run_what_if(model, WhatIfQuery(SPIKED_LOG))
    impossible = run_what_if(model, WhatIfQuery(replace_readings(LOG, -1, raw_ntu=-3)))
    assert (result.status, result.reason, result.faulty_sensor) == ("fallback", "spike", "raw_ntu")
    assert result.dose == impossible.dose == compute_advice(model, SPIKED_LOG).dose[-1]


def test_sustained_rise_dosed_at_next_step(model):
    advice = compute_advice(model, replace_readings(LOG, slice(-2, None), raw_ntu=9 * LOG["raw_ntu"][-2:]))
    assert advice.reason[-2] == "spike" != advice.reason[-1]
    assert advice.dose[-1] > 1.2 * advice.dose[-2]


def test_overridden_turbidity_not_treated_as_spike(model):
    result = run_what_if(model, WhatIfQuery(SPIKED_LOG, overrides={"raw_ntu": SPIKED_LOG["raw_ntu"][-1]}))
    assert result.reason != "spike"
    assert result.dose > 1.2 * run_what_if(model, WhatIfQuery(SPIKED_LOG)).dose


def test_unseen_storms_not_classified_as_spikes(model):
    simulation = get_simulation(seed=8, hours=8000)
    onsets = np.flatnonzero(np.diff(np.log(simulation.raw_water.turbidity)) > 0.7) + 1
    assert len(onsets) > 10
    assert "spike" not in np.array(compute_advice(model, simulation.log).reason)[onsets]


@settings(max_examples=5)
@given(is_repeated=st.booleans(), factor=st.floats(3, 30))
def test_missing_or_repeated_covariates_give_no_evidence(model, is_repeated, factor):
    covariates = {column: LOG[column][-2] if is_repeated else np.nan for column in model.plant.raw_columns}
    log = replace_readings(LOG, -1, **covariates | {"raw_ntu": factor * LOG["raw_ntu"][-1]})
    assert run_what_if(model, WhatIfQuery(log)).reason != "spike"


def test_no_covariates_fitted_if_turbidity_rose_alone_in_training():
    log, plant = get_simulation().log, get_simulation().plant

    def find_covariates(log):
        cleaned = clean_log(log, plant)
        scalers = fit_storm_covariates(fit_scalers(cleaned, plant), cleaned, plant)
        return {column for column, scaler in scalers.items() if scaler.storm_covariate}

    assert "total_p" in find_covariates(log)
    assert not find_covariates(log) & {"flow", "biotoxicity"}
    assert not find_covariates(replace_readings(log, slice(1000, 1010), raw_ntu=12 * log["raw_ntu"][1000:1010]))


def test_unconfirmed_jump_dose_reduced_but_still_compliant(model, monkeypatch):
    scalers = {column: replace(scaler, storm_covariate=None) for column, scaler in model.scalers.items()}
    model = replace(model, scalers=scalers)
    result = run_what_if(model, WhatIfQuery(SPIKED_LOG))
    monkeypatch.setattr("hydrogui.core.dosing.advice.fallback.STORM_ONSET_RATIO", 100)
    assert (result.reason, result.fallback_source) == ("jump", "lowered")
    assert run_what_if(model, WhatIfQuery(LOG)).dose < result.dose < run_what_if(model, WhatIfQuery(SPIKED_LOG)).dose
    assert result.curve.interpolate(result.dose)["out_ntu"][2] < 1
