"""Scoring of dose advice against the simulator's true outlet water."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class GroundTruthScore:
    compliance: float  # fraction of the hours in which some dose complies
    saving: float  # relative to the operators' doses, over those hours
    max_saving: float  # of the minimum compliant doses
    operator_compliance: float

    @property
    def captured_fraction(self):
        return self.saving / self.max_saving


def is_compliant(simulation, doses):
    """Check turbidity and pH, the two measures that respond to the dose."""
    plant, outlet = simulation.plant, simulation.compute_outlet(doses)
    return np.all(
        [plant.get_limit(plant.get_outlet(name)).is_met_by(outlet[name]) for name in ("out_ntu", "out_ph")], axis=0
    )


def score_against_ground_truth(simulation, advised_doses):
    """Score `advised_doses`, which cover the simulation's last hours."""
    applied_doses, start = simulation.doses, len(simulation.doses) - len(advised_doses)
    doses = np.concatenate([applied_doses[:start], advised_doses])
    dose_grid = np.geomspace(simulation.plant.dose.min, simulation.plant.dose.max, 400)
    is_passing = is_compliant(simulation, dose_grid[:, None])
    is_scored = is_passing.any(axis=0) & (np.arange(len(applied_doses)) >= start)
    flow = simulation.raw_water.flow

    def compute_saving(candidate_doses):
        return 1 - (candidate_doses * flow)[is_scored].sum() / (applied_doses * flow)[is_scored].sum()

    return GroundTruthScore(
        is_compliant(simulation, doses)[is_scored].mean(),
        compute_saving(doses),
        compute_saving(dose_grid[is_passing.argmax(axis=0)]),
        is_compliant(simulation, applied_doses)[is_scored].mean(),
    )
