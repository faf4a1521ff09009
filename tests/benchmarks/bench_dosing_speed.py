"""Training, advice and what-if on the sample's 9,441 hours."""

import pickle
from functools import partial

from hydrogui.core.dosing.advice.batch import compute_advice
from hydrogui.core.dosing.settings import TrainingSettings
from hydrogui.core.dosing.simulator import SimulationSettings, simulate_plant, simulate_sample
from hydrogui.core.dosing.training import train_model
from hydrogui.core.dosing.what_if import WhatIfQuery, run_what_if
from tests.benchmarks.measure import Measurement, measure_seconds


def run_benchmark():
    log, plant = simulate_sample()
    models = []
    for method in ("guarded", "published"):
        seconds = measure_seconds(
            lambda method=method: models.append(train_model(log, plant, TrainingSettings(method))), 1
        )
        yield Measurement(f"train on 9,441 hours, {method}", seconds, "s", at_most=60)
    model = models[0]
    yield Measurement("advise on 9,441 hours", measure_seconds(partial(compute_advice, model, log), 2), "s")
    recent = log.slice_steps(len(log) - 400, len(log))
    seconds = measure_seconds(partial(compute_advice, model, recent, recent.times[-1].item()), 20)
    yield Measurement("advise on the last of 400 hours", 1000 * seconds, "ms", at_most=50)
    decade = simulate_plant(SimulationSettings(hours=87_660)).log
    yield Measurement("advise on ten years of hours", measure_seconds(partial(compute_advice, model, decade), 1), "s")
    for name, query in {
        "latest readings": WhatIfQuery(),
        "overridden values": WhatIfQuery(overrides={"raw_ntu": 30}),
    }.items():
        yield Measurement(
            f"what-if curve, {name}",
            1000 * measure_seconds(partial(run_what_if, model, query), 20),
            "ms",
            at_most=30,
        )
    seconds = measure_seconds(lambda: run_what_if(pickle.loads(pickle.dumps(model))), 20)
    yield Measurement("what-if curve, with the model pickled as for a worker", 1000 * seconds, "ms", at_most=30)
