from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import hydrogui as hg
from hydrogui.core.dosing.advice.batch import compute_advice
from hydrogui.core.dosing.model_update import compute_scenario_fingerprint, restore_trained_model, update_model
from hydrogui.core.dosing.training import compute_fingerprint
from hydrogui.core.dosing.what_if import WhatIfQuery, run_what_if
from hydrogui.core.errors import InputError
from hydrogui.storage.dosing_state import DosingState
from hydrogui.storage.model_file import load_model, save_model
from hydrogui.storage.plant_file import write_plant


def replace_turbidity_outlet(plant, **fields):
    return replace(plant, outlets=(replace(plant.outlets[0], **fields), *plant.outlets[1:]))


def replace_dose(plant, **fields):
    return replace(plant, dose=replace(plant.dose, **fields))


def compute_doses(model):
    return compute_advice(model, model.recent_log.slice_steps(0, 200)).dose


def test_stricter_limit_raises_advice_and_can_be_undone(model):
    updated = update_model(model, replace_turbidity_outlet(model.plant, max=0.4))
    assert compute_doses(updated).mean() > 1.05 * compute_doses(model).mean()
    assert compute_fingerprint(updated) == compute_fingerprint(model) == compute_scenario_fingerprint(model)
    assert compute_scenario_fingerprint(updated) != compute_scenario_fingerprint(model)
    for restored in (restore_trained_model(updated), update_model(updated, model.plant)):
        assert restored.trained_plant is None and np.array_equal(compute_doses(restored), compute_doses(model))


def test_new_dose_range_bounds_advice_and_valid_readings(model):
    doses = compute_doses(update_model(model, replace_dose(model.plant, min=30, max=31)))
    assert doses.min() >= 30 and doses.max() <= 31
    assert not update_model(model, replace_dose(model.plant, max=400)).dose_scaler.sensor.is_impossible(np.array(400.0))


def test_outlet_without_limit_no_longer_constrains_advice(model):
    plant = replace_turbidity_outlet(model.plant, max=1)
    plant = replace(plant, standard=replace(plant.standard, limits={}))
    assert "out_ph" in model.dose_effect.controlled_columns
    assert update_model(model, plant).dose_effect.controlled_columns == ("out_ntu",)


def test_description_of_other_columns_is_rejected(model):
    with pytest.raises(InputError, match="dose column is pac"):
        update_model(model, replace_dose(model.plant, column="alum"))
    with pytest.raises(InputError, match="needs the outlet out_ntu"):
        update_model(model, replace_turbidity_outlet(model.plant, measure="other"))


def test_edit_does_not_overwrite_model_with_other_settings(model):
    state = DosingState(plant=replace_turbidity_outlet(model.plant, max=5)).with_model(model)
    edited = state.with_edited_plant(replace_dose(state.plant, price=1))
    assert edited.active_model is model and edited.compare_operating_settings() == "different"


def test_commands_and_api_use_the_new_limits(model, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plant = replace(replace_turbidity_outlet(model.plant, max=0.4), delay_seconds=7200)
    log = hg.simulate_plant_log()[0].head(100)
    log.to_csv("log.csv")
    save_model(tmp_path / "model", model)
    write_plant(tmp_path / "plant.toml", plant)
    status, summary, _ = command("dosing", "update", "model", "--plant", "plant.toml", "-o", "updated")
    assert status == 0 and "Turbidity ≤ 0.4" in summary and "Train again" in summary
    assert load_model(tmp_path / "updated").plant.delay_seconds == model.plant.delay_seconds
    expected = hg.advise_doses(hg.update_dosing_model(model, plant), log)["dose"]
    assert expected.mean() > hg.advise_doses(model, log)["dose"].mean()
    for arguments in (("updated", "log.csv"), ("model", "log.csv", "--plant", "plant.toml")):
        assert command("dosing", "advise", *arguments, "-o", "advice.csv")[0] == 0
        assert list(pd.read_csv("advice.csv")["dose"]) == pytest.approx(list(expected))


def test_dose_range_outside_supported_range_is_never_verified(model):
    plant = replace_turbidity_outlet(model.plant, max=50)
    query = WhatIfQuery(overrides=model.evaluation.reference_conditions["typical"])
    low, high = run_what_if(update_model(model, plant), query).curve.supported_range
    for bounds in ({"max": 0.9 * low}, {"min": 1.05 * high}):
        result = run_what_if(update_model(model, replace_dose(plant, **bounds)), query)
        assert (result.status, result.reason) == ("no-dose-passes", "none-passes")
        assert result.curve.check_dose(result.dose, "out_ntu") == "unverified"
