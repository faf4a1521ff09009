from dataclasses import replace
from itertools import groupby

import numpy as np
import pytest
import torch

from hydrogui.core.dosing.model import losses
from hydrogui.core.dosing.model.networks import GuardedNet2, Windows, use_single_thread
from hydrogui.core.dosing.model.trainer import Trainer
from hydrogui.core.dosing.model.training_data import prepare_training
from hydrogui.core.dosing.plant.description import read_plant_log
from hydrogui.core.dosing.preprocessing.cleaning import clean_log
from hydrogui.core.dosing.settings import TRAINING_STAGES, JarTest
from hydrogui.core.dosing.training import train_model
from hydrogui.core.errors import CancelledError, InputError
from hydrogui.core.progress import NULL_PROGRESS
from hydrogui.presentation.dosing import messages
from hydrogui.storage.plant_file import read_plant
from tests.benchmarks.dosing_ground_truth import score_against_ground_truth
from tests.core.dosing.simulated import FAST_SETTINGS, get_simulation, get_trained_model, replace_readings

# pH with range 6.5 to 8.5 and target 7, turbidity with limit 1 and target 0.9, and chlorine excluded from the loss.
TARGETS = losses.OutletTargets(
    *map(torch.tensor, ([7, 0.9, 0.6], [6.5, -np.inf, 0.3], [8.5, 1, 2], [True, False, True], [True, True, False]))
)
OUTLET = torch.tensor([[7.5, 1.1, 0.0], [6.2, 0.4, 0.0]])


def prepare_simulation(simulation, settings=FAST_SETTINGS):
    return prepare_training(simulation.log, clean_log(simulation.log, simulation.plant), simulation.plant, settings)


def test_published_loss_matches_hand_calculation():
    # (0.5² + 10 × 0.2²) / 2, and (0.8² + 0) / 2
    assert losses.compute_published_loss(OUTLET, TARGETS).tolist() == pytest.approx([0.325, 0.32], abs=1e-6)


def test_guarded_loss_matches_hand_calculation():
    # 0 + 10 × 0.2² + 0.5 × 2, and 10 × 0.3² + 0.5 × 1
    loss = losses.compute_guarded_loss(OUTLET, torch.tensor([2.0, 1.0]), TARGETS)
    assert loss.tolist() == pytest.approx([1.4, 1.4], abs=1e-5)


@pytest.mark.parametrize("method", ["guarded", "published"])
def test_frozen_components_unchanged_by_stage(method, monkeypatch):
    monkeypatch.setattr("hydrogui.core.dosing.model.trainer.UPDATES_PER_EPOCH", 3)
    trainer = Trainer(*prepare_simulation(get_simulation(), replace(FAST_SETTINGS, method=method, epochs=1)))

    def copy_parameters():
        components = trainer.get_component_parameters() | {"ensemble": list(trainer.networks.net2.parameters())}
        return {name: torch.nn.utils.parameters_to_vector(values).detach() for name, values in components.items()}

    trained_components = [{"net1"}, {"encoder", "decoder"}, {"encoder", "decoder"}, {"net1"}, {"decoder"}]
    for stage, expected in zip(TRAINING_STAGES, trained_components, strict=True):
        before = copy_parameters()
        with use_single_thread():
            loss = trainer.run_stage(stage, NULL_PROGRESS)[0]
        changed = {name for name, values in copy_parameters().items() if not torch.equal(values, before[name])}
        assert changed - {"ensemble"} == expected == {"net1", "encoder", "decoder"} - set(loss.frozen_components)
        if method == "guarded":
            assert ("ensemble" in changed) == (stage == "net2")


@pytest.mark.parametrize("seed", range(5))
def test_turbidity_convex_in_dose_for_any_weights(seed):
    data, advisor = prepare_simulation(get_simulation())
    torch.manual_seed(seed)
    net = GuardedNet2(advisor.plant, 8).double().requires_grad_(False)
    for parameter in net.parameters():
        parameter.normal_(0, 0.3)
    windows = Windows.from_scaled_log(data.scaled_log, data.trend, np.arange(100, 2000, 100), 13, torch.float64)
    doses = torch.linspace(-30, 10, 200, dtype=torch.float64).expand(19, 1, -1)
    turbidity = net.predict_candidates(windows, doses)[0][:, 0, :, 0]
    assert (turbidity.diff()[:, 0] < 0).all()
    assert (turbidity.diff(n=2) > -1e-6).all()


def test_training_deterministic_and_independent_of_explicit_test_period():
    simulation, start = get_simulation(policy="table"), 2600
    settings = replace(FAST_SETTINGS, epochs=1, test_from=simulation.log.times[start].item())
    first = train_model(simulation.log, simulation.plant, settings)
    assert (first.is_refitted, first.trained_until) == (False, settings.test_from)
    log = replace_readings(simulation.log, slice(start, None), raw_ntu=777.0, out_ntu=5.0, pac=3.0)
    second = train_model(log, simulation.plant, first.settings)
    assert (second.weights, second.scalers, second.dose_effect) == (first.weights, first.scalers, first.dose_effect)
    np.testing.assert_array_equal(second.margins.safety_interval, first.margins.safety_interval)


def test_losses_published_and_training_cancellable(model):
    class CancellingProgress:
        losses = ()

        def report(self, fraction, message=""):
            if self.losses:
                raise CancelledError

        def publish(self, partial):
            self.losses += (partial,)

    progress = CancellingProgress()
    with pytest.raises(CancelledError):
        train_model(get_simulation().log, get_simulation().plant, FAST_SETTINGS, progress)
    assert progress.losses == model.losses[:1]
    assert [stage for stage, _ in groupby(loss.stage for loss in model.losses)] == list(TRAINING_STAGES)


def test_advice_compliant_and_saving_against_ground_truth(model):
    evaluation = model.evaluation
    score = score_against_ground_truth(get_simulation(), evaluation.advice.dose)
    assert score.compliance >= 0.99
    assert score.captured_fraction > 0.4
    assert evaluation.savings.is_supported
    assert evaluation.savings.fraction.low < score.saving < evaluation.savings.fraction.high
    errors = evaluation.outlets["out_ntu"].errors
    assert errors["model"].mae < errors["persistence"].mae
    assert set(list(evaluation.feature_importance)[:2]) == {"pac", "raw_ntu"}
    assert model.dose_effect.controlled_columns == ("out_ntu", "out_ph")
    assert model.simulated


@pytest.mark.parametrize(
    ("overrides", "finding"),
    [
        ({"policy": "reactive"}, "works"),
        ({"overdose_strength": 6.0}, "works"),
        ({"response": "none"}, "no-effect"),
        ({"response": "none", "policy": "reactive"}, "no-effect"),
        ({"policy": "table"}, "rigid"),
    ],
)
def test_dose_effect_finding(overrides, finding):
    assert prepare_simulation(get_simulation(**overrides))[1].dose_effect.finding == finding


@pytest.mark.parametrize("overrides", [{"policy": "table"}, {"response": "none"}])
def test_uninformative_log_falls_back_and_claims_no_saving(overrides):
    trained = get_trained_model(**overrides)
    assert set(trained.evaluation.advice.status) <= {"fallback", "alarm"}
    assert all(trained.evaluation.advice.fallback_source)  # also during an alarm
    assert all(trained.evaluation.advice.fallback_source)
    assert not trained.evaluation.savings.is_supported
    assert trained.evaluation.savings.mean_advised_dose > 0.97 * trained.evaluation.savings.mean_applied_dose
    assert messages.describe_savings(trained).startswith("No saving")
    assert "guided dose trial" in messages.describe_trial_recommendation(trained)


def test_jar_tests_shape_response_if_log_is_uninformative():
    simulation, baseline = get_simulation(policy="table"), get_trained_model(policy="table")
    jar = JarTest(baseline.evaluation.reference_conditions["typical"], (4, 6, 9, 13), (60, 15, 3.7, 1.0))
    informed = train_model(simulation.log, simulation.plant, replace(baseline.settings, jar_tests=(jar,) * 5))
    curves = [trained.evaluation.response_curves["typical"] for trained in (baseline, informed)]
    baseline_ratio, jar_ratio = (
        curve.interpolate(4)["out_ntu"][0] / curve.interpolate(13)["out_ntu"][0] for curve in curves
    )
    assert jar_ratio > 2 * baseline_ratio


def test_unusable_log_rejected():
    simulation = get_simulation()
    with pytest.raises(InputError, match="At least 150"):
        train_model(simulation.log.slice_steps(0, 100), simulation.plant)
    with pytest.raises(InputError, match="Check its unit"):
        train_model(replace_readings(simulation.log, slice(None), pac=simulation.log["pac"] / 1000), simulation.plant)


def test_otoro_log_falls_back(shared):
    plant = read_plant(shared / "dosing" / "otoro.toml")
    trained = train_model(
        read_plant_log([shared / "dosing" / "otoro.tsv"], plant), plant, replace(FAST_SETTINGS, epochs=1)
    )
    assert trained.dose_effect.finding != "works"
    assert set(trained.evaluation.advice.status) <= {"fallback", "alarm"}
    assert all(trained.evaluation.advice.fallback_source)  # also during an alarm
    assert all(trained.evaluation.advice.fallback_source)
    assert not trained.evaluation.savings.is_supported
