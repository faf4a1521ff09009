"""The log of a simulated plant under its operators' doses."""

from dataclasses import dataclass, replace

from hydrogui.core.arrays import FloatArray
from hydrogui.core.dosing.plant import Plant
from hydrogui.core.dosing.simulator.operators import simulate_operators
from hydrogui.core.dosing.simulator.settings import SimulationSettings
from hydrogui.core.dosing.simulator.stepping import SimulatedPlant
from hydrogui.core.dosing.simulator.water import RawWater, compute_outlet, generate_raw_water
from hydrogui.core.i18n import _
from hydrogui.core.timeseries import ProcessLog


@dataclass(frozen=True, eq=False)
class Simulation:
    settings: SimulationSettings
    plant: Plant
    log: ProcessLog
    raw_water: RawWater
    doses: FloatArray  # applied, mg/L

    def compute_outlet(self, doses: FloatArray) -> dict[str, FloatArray]:
        """Return the true outlet water under `doses` (..., hours), before mixing and delay."""
        return compute_outlet(self.settings, self.raw_water, doses)

    def generate_log(self, doses: FloatArray) -> ProcessLog:
        """Return the log under `doses`, with the same sensor noise and faults."""
        return SimulatedPlant(self.settings).advance(doses)


def simulate_plant(settings: SimulationSettings) -> Simulation:
    water = generate_raw_water(settings)
    doses, table = simulate_operators(settings, water)
    return Simulation(settings, settings.describe_plant(table), SimulatedPlant(settings).advance(doses), water, doses)


def simulate_sample() -> tuple[ProcessLog, Plant]:
    """Return 13 months of a simulated plant whose operators overdose."""
    simulation = simulate_plant(SimulationSettings())
    return replace(simulation.log, source=_("Simulated sample")), simulation.plant
