"""Short dose trials on simulated table plants, cached for the test session."""

from dataclasses import replace
from functools import cache

import numpy as np

from hydrogui.core.dosing.model.training_data import prepare_training
from hydrogui.core.dosing.preprocessing.cleaning import clean_log
from hydrogui.core.dosing.training import train_model
from hydrogui.core.dosing.trials.block_doses import compute_trial_advice
from hydrogui.core.dosing.trials.plan import plan_trial
from tests.benchmarks.closed_loop import run_closed_loop
from tests.benchmarks.table_plants import TANKS_IN_SERIES, simulate_table_plant
from tests.core.dosing.simulated import FAST_SETTINGS

START, DAYS = 3200, 18
SETTINGS = replace(FAST_SETTINGS, epochs=2)


@cache
def get_table_plant(**overrides):
    defaults = {"seed": 21, "hours": 4000, "response": "power", "scale": 1.3, "has_sensor_faults": False}
    return simulate_table_plant(**defaults | TANKS_IN_SERIES | overrides)


@cache
def get_untrained_advisor(**overrides):
    """Return an advisor without weights, which is all that a trial's doses need."""
    simulation = get_table_plant(**overrides)
    log = simulation.log.slice_steps(0, START)
    return prepare_training(log, clean_log(log, simulation.plant), simulation.plant, SETTINGS)[1]


@cache
def get_trial_run(**overrides):
    """Return a trial, and the closed-loop run in which its doses were followed."""
    simulation, advisor = get_table_plant(**overrides), get_untrained_advisor(**overrides)
    trial = plan_trial(advisor, simulation.log.times[START].item(), DAYS)

    def follow_trial(log):
        return compute_trial_advice(trial, advisor, log, len(log) - 1, np.zeros(len(log), bool)).dose[0]

    return trial, run_closed_loop(simulation, follow_trial, START, 24 * DAYS)


@cache
def get_table_model():
    return train_model(
        get_table_plant().log.slice_steps(0, START), get_table_plant().plant, replace(SETTINGS, epochs=1)
    )


@cache
def get_model_after_trial():
    trial, run = get_trial_run()
    return train_model(run.log, run.simulation.plant, SETTINGS, trials=[trial])
