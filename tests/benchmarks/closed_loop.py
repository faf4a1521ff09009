"""Run a simulated plant under a controller whose doses are applied, and score the true outlet water."""

from dataclasses import dataclass, replace

import numpy as np

from hydrogui.core.dosing.advice.batch import compute_advice
from hydrogui.core.dosing.simulator import SimulatedPlant, Simulation
from hydrogui.core.dosing.simulator.water import RawWater, compute_outlet
from hydrogui.core.timeseries import ProcessLog

HISTORY_ROWS = 400
SCORED_COLUMNS = ("out_ntu", "out_ph")


@dataclass(frozen=True)
class ClosedLoopScore:
    compliance: float  # of the water at the outlet sensors, over the hours in which some dose complies
    saving: float  # relative to the operators' doses, over those hours
    max_saving: float  # of the minimum compliant doses
    changes_per_day: float

    @property
    def captured_fraction(self):
        return self.saving / self.max_saving


@dataclass(frozen=True, eq=False)
class ClosedLoopRun:
    """The arrays have one entry for each hour from `start`."""

    simulation: Simulation
    start: int
    log: ProcessLog  # from the simulation's first hour
    doses: np.ndarray  # the controller's
    strengths: np.ndarray  # of the delivery
    water: RawWater
    true_outlet: dict[str, np.ndarray]

    def select_hours(self, first):
        """Return the run from its hour `first` onward."""
        outlet = {column: values[first:] for column, values in self.true_outlet.items()}
        arrays = (self.doses[first:], self.strengths[first:], self.water.select_hours(slice(first, None)), outlet)
        return ClosedLoopRun(self.simulation, self.start + first, self.log, *arrays)

    def compute_score(self):
        plant, hour_count = self.simulation.plant, len(self.doses)

        def is_compliant(outlet):
            limits = {column: plant.get_limit(plant.get_outlet(column)) for column in SCORED_COLUMNS}
            return np.all([limit.is_met_by(outlet[column]) for column, limit in limits.items()], axis=0)

        grid = np.geomspace(plant.dose.min, plant.dose.max, 400)
        is_passing = is_compliant(compute_outlet(self.simulation.settings, self.water, grid[:, None] * self.strengths))
        is_scored, delay = is_passing.any(axis=0), self.simulation.settings.delay_hours
        weights = self.water.flow * is_scored
        operator_use = weights @ (self.simulation.doses[self.start : self.start + hour_count] / self.strengths)
        return ClosedLoopScore(
            is_compliant(self.true_outlet)[delay:][is_scored[: hour_count - delay]].mean(),
            1 - weights @ self.doses / operator_use,
            1 - weights @ grid[is_passing.argmax(axis=0)] / operator_use,
            24 * np.mean(np.diff(self.doses) != 0),
        )


def create_advice_controller(model, **options):
    """Return a controller that follows the advice of `model`. `options` are passed to `compute_advice`."""
    return lambda log: compute_advice(model, log, log.times[-1].item(), **options).dose[0]


def run_closed_loop(simulation, controller, start, hour_count, faults=None):
    """Apply the operators' doses before hour `start`, and then `controller(log)` for `hour_count` hours.

    `log` has the last `HISTORY_ROWS` hours; its last row has raw water only. `faults` maps an hour, counted from
    `start`, to the `Faults` that apply from then on.
    """
    # The raw readings do not depend on the dose, so a second instance supplies them before the dose is chosen.
    plant, intake = SimulatedPlant(simulation.settings), SimulatedPlant(simulation.settings)
    for instance in (plant, intake):
        instance.advance(simulation.doses[:start])
    log = simulation.log.slice_steps(0, start + hour_count)
    log = replace(log, columns={column: values.copy() for column, values in log.columns.items()})
    unknown = dict.fromkeys((simulation.plant.dose.column, *simulation.plant.outlet_columns), np.nan)
    records = []

    def write_row(row, readings):
        for column, value in readings.items():
            log[column][row] = value

    for row in range(start, len(log)):
        plant.faults = intake.faults = (faults or {}).get(row - start, plant.faults)
        write_row(row, intake.step(0) | unknown)
        dose = controller(log.slice_steps(max(row + 1 - HISTORY_ROWS, 0), row + 1))
        write_row(row, plant.step(dose))
        records.append((dose, plant.faults.delivery_strength, vars(plant.water), plant.true_outlet))
    doses, strengths, *tables = zip(*records, strict=True)
    water, outlet = ({name: np.concatenate([row[name] for row in rows]) for name in rows[0]} for rows in tables)
    return ClosedLoopRun(simulation, start, log, np.array(doses), np.array(strengths), RawWater(**water), outlet)
