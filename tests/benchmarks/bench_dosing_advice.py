"""Dose advice against the simulator's ground truth, on plants that the method was not tuned on, and on real logs.

Do not tune on these seeds: a change that was selected by its score here needs new ones.
"""

from dataclasses import replace

import numpy as np

from hydrogui.core.dosing.plant.description import read_plant_log
from hydrogui.core.dosing.settings import TrainingSettings
from hydrogui.core.dosing.simulator import SimulationSettings, simulate_plant
from hydrogui.core.dosing.training import train_model
from hydrogui.storage.plant_file import read_plant
from tests.benchmarks.dosing_ground_truth import score_against_ground_truth
from tests.benchmarks.measure import Measurement, require_shared_data

TRAINING_HOURS, TEST_HOURS = 8166, 4380
SCENARIOS = {
    "flocculation": {},
    "power law, slow tanks": {"response": "power", "mixing_fraction": 0.3, "delay_hours": 2},
    "overdosing": {"response": "exponential", "overdose_strength": 1.5},
    "low alkalinity": {"response": "sigmoid", "alkalinity": 0.55},
    "both, with strong organics": {"overdose_strength": 1.0, "alkalinity": 0.5, "organics_variability": 1.5},
}
MIN_CAPTURED_PERCENT = {"generous": 60, "reactive": 50}


def simulate_and_train(settings, method="guarded"):
    simulation = simulate_plant(replace(settings, hours=TRAINING_HOURS + TEST_HOURS))
    training = TrainingSettings(method, simulation.log.times[TRAINING_HOURS].item())
    return simulation, train_model(simulation.log, simulation.plant, training)


def measure_simulated_plant(name, settings):
    simulation, model = simulate_and_train(settings)
    score = score_against_ground_truth(simulation, model.evaluation.advice.dose)
    yield Measurement(f"{name}: operators comply", 100 * score.operator_compliance, "%")
    yield Measurement(f"{name}: guarded complies", 100 * score.compliance, "%", at_least=99)
    yield Measurement(f"{name}: guarded saves", 100 * score.saving, "%")
    if settings.policy == "table":
        yield Measurement(f"{name}: savings claimed", model.evaluation.savings.is_supported, "", at_most=0)
    else:
        yield Measurement(
            f"{name}: of the possible saving",
            100 * score.captured_fraction,
            "%",
            at_least=MIN_CAPTURED_PERCENT[settings.policy],
        )
    score = score_against_ground_truth(simulation, simulate_and_train(settings, "published")[1].evaluation.advice.dose)
    yield Measurement(f"{name}: published complies", 100 * score.compliance, "%")
    yield Measurement(f"{name}: published saves", 100 * score.saving, "%")


def train_on_shared_log(name):
    path = require_shared_data() / "dosing" / name
    plant = read_plant(path.with_suffix(".toml"))
    return train_model(read_plant_log([path], plant), plant)


def run_benchmark():
    for scenario_index, (scenario, parameters) in enumerate(SCENARIOS.items()):
        for policy_index, policy in enumerate(("generous", "reactive", "table")):
            yield from measure_simulated_plant(
                f"{scenario}, {policy}",
                SimulationSettings(500 + 3 * scenario_index + policy_index, policy=policy, **parameters),
            )
    for seed, policy in enumerate(("generous", "reactive"), 600):
        model = simulate_and_train(SimulationSettings(seed, policy=policy, response="none"))[1]
        yield Measurement(
            f"useless dose, {policy}: no effect found", model.dose_effect.finding == "no-effect", "", at_least=1
        )

    cornell = train_on_shared_log("cornell_4h.csv").evaluation.outlets
    errors = cornell["settled_ntu"].errors
    yield Measurement(
        "Cornell: settled turbidity MAE, model", errors["model"].mae, "NTU", at_most=errors["persistence"].mae
    )
    yield Measurement("Cornell: settled turbidity MAE, ridge", errors["ridge"].mae, "NTU")
    for name, score in cornell.items():
        yield Measurement(
            f"Cornell: {name} inside the 90 % interval", 100 * score.coverage, "%", at_least=85, at_most=95
        )
    otoro = train_on_shared_log("otoro.tsv")
    yield Measurement(
        "Otoro: steps that fall back",
        100 * np.mean(np.array(otoro.evaluation.advice.fallback_source) != ""),
        "%",
        at_least=100,
    )
    yield Measurement("Otoro: savings claimed", otoro.evaluation.savings.is_supported, "", at_most=0)
