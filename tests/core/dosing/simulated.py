"""Small simulated plants and trained models, cached for the test session."""

from dataclasses import replace
from functools import cache

import numpy as np

from hydrogui.core.dosing.settings import TrainingSettings
from hydrogui.core.dosing.simulator import SimulationSettings, simulate_plant
from hydrogui.core.dosing.training import train_model

FAST_SETTINGS = TrainingSettings(window_steps=12, hidden_size=8, epochs=6)


@cache
def get_simulation(**overrides):
    return simulate_plant(SimulationSettings(**{"seed": 7, "hours": 3000, "has_sensor_faults": False} | overrides))


@cache
def get_trained_model(**overrides):
    simulation = get_simulation(**overrides)
    return train_model(
        simulation.log, simulation.plant, replace(FAST_SETTINGS, epochs=1) if overrides else FAST_SETTINGS
    )


def replace_readings(log, rows, **readings):
    columns = {column: values.copy() for column, values in log.columns.items()}
    for column, value in readings.items():
        columns[column][rows] = value
    return replace(log, columns=columns)


def stack_advice_values(advice):
    predictions = [values for outlet in advice.outlets.values() for values in (outlet.center, outlet.low, outlet.high)]
    return np.column_stack([advice.dose, *predictions])
