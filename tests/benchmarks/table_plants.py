"""Simulated plants that dose from a table, and dose trials run on them in closed loop."""

from dataclasses import replace

import numpy as np

from hydrogui.core.dosing.simulator import SimulationSettings, simulate_plant

TANKS_IN_SERIES = {"tank_count": 2, "mixing_fraction": 0.4, "settled_limit": 2.0, "has_organics_sensor": False}


def simulate_table_plant(scale=1.0, is_table_stated=True, **settings):
    """Return a plant whose table is `scale` times one that meets the limit in about 97 % of each band's hours."""
    simulation = simulate_plant(SimulationSettings(policy="table", **settings))
    plant, doses = simulation.plant, (scale * simulation.doses).round(1).clip(max=100)
    table = tuple((bound, min(round(scale * dose, 1), 100)) for bound, dose in plant.dose.table)
    plant = replace(plant, dose=replace(plant.dose, table=table if is_table_stated else ()))
    return replace(simulation, plant=plant, doses=doses, log=simulation.generate_log(doses))


def continue_after(run):
    """Return the simulation of `run` with its doses and readings as the history, and the table's doses after it."""
    doses = np.concatenate([run.simulation.doses[: run.start], run.doses, run.simulation.doses[len(run.log) :]])
    return replace(run.simulation, doses=doses, log=run.simulation.generate_log(doses))
