"""A synthetic plant with a known response to any dose. The model and the advice must not import its formulas."""

lazy from hydrogui.core.dosing.simulator.history import Simulation, simulate_plant, simulate_sample
lazy from hydrogui.core.dosing.simulator.settings import Faults, SimulationSettings
lazy from hydrogui.core.dosing.simulator.stepping import SimulatedPlant
