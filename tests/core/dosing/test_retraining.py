"""The check of recent predictions, retraining with a comparison, and rollback."""

from dataclasses import replace
from datetime import timedelta
from functools import cache

import numpy as np
import pytest

from hydrogui.core.dosing.retraining import check_predictions, retrain_model
from hydrogui.core.dosing.training import compute_fingerprint
from hydrogui.core.errors import InputError
from hydrogui.presentation.trials.retraining import describe_prediction_check
from hydrogui.storage.dosing_state import DosingState
from hydrogui.storage.project_file import load_project, save_project
from hydrogui.storage.project_state import ProjectState
from tests.core.dosing.simulated import replace_readings
from tests.core.dosing.simulated_trials import START, get_table_model, get_table_plant


@cache
def get_retrained_model():
    return retrain_model(get_table_model(), get_table_plant().log)


def test_predictions_hold_until_plant_changes():
    model, log = get_table_model(), get_table_plant().log
    check = check_predictions(model, log)
    assert (check.finding, check.end - check.start) == ("holds", timedelta(28))
    noise = np.random.default_rng(0).lognormal(0, 0.4, len(log) - START)
    changed = check_predictions(
        model, replace_readings(log, slice(START, None), out_ntu=log["out_ntu"][START:] * noise)
    )
    assert changed.degraded_columns == ["out_ntu"] and "dosing retrain" in describe_prediction_check(changed)[0]


def test_trained_steps_never_checked_or_compared():
    model, log = get_table_model(), get_table_plant().log
    assert check_predictions(model, log.slice_steps(0, START + 100)).finding == "too-few"
    assert check_predictions(model, log.slice_steps(0, START + 200)).start == model.trained_until
    with pytest.raises(InputError, match="needs 14 days"):
        retrain_model(model, log.slice_steps(0, START + 300))


def test_models_compared_on_same_unseen_steps():
    (new, comparison), old = get_retrained_model(), get_table_model()
    assert comparison.start == old.trained_until + timedelta(hours=400) == new.split_times[1].item()
    assert new.trained_until == comparison.end
    assert comparison.old["out_ntu"].reading_count == comparison.new["out_ntu"].reading_count > 380
    old_check = check_predictions(old, get_table_plant().log, comparison.start)
    assert comparison.old["out_ntu"].error == pytest.approx(old_check.outlets["out_ntu"].error, rel=0.05)


@pytest.mark.parametrize(("error_ratio", "finding"), [(0.5, "better"), (1.05, "similar"), (2, "worse")])
def test_worse_model_not_activated_and_rollback_saved(tmp_path, error_ratio, finding):
    (new, comparison), old = get_retrained_model(), get_table_model()
    scores = {column: replace(score, error=error_ratio * score.error) for column, score in comparison.old.items()}
    state = DosingState().with_model(old).with_retrained_model(new, replace(comparison, new=scores))
    save_project(tmp_path / "plant.hydrogui", ProjectState(dosing=state))
    state = load_project(tmp_path / "plant.hydrogui").dosing
    expected = list(map(compute_fingerprint, (old, new) if finding == "worse" else (new, old)))
    assert [compute_fingerprint(item.active_model) for item in (state, state.with_swapped_models())] == expected
    assert state.comparison.finding == finding
