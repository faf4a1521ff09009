from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hydrogui.core.dosing.simulator import Faults, SimulatedPlant, SimulationSettings, simulate_plant, simulate_sample
from tests.benchmarks.closed_loop import run_closed_loop

SETTINGS = SimulationSettings(3, hours=200, tank_count=2, mixing_fraction=0.4, has_sensor_faults=False)


def run_with_faults(faults, step_seconds=3600):
    plant = SimulatedPlant(SETTINGS, step_seconds)
    plant.advance(np.full(10, 20.0))
    plant.faults = faults
    return plant.advance(np.full(8 * 3600 // step_seconds, 20.0))


def test_sample_log_is_stable():
    log = simulate_sample()[0]
    assert [np.nansum(log[column]) for column in ("raw_ntu", "pac", "out_ntu")] == pytest.approx(
        [169028.291, 185878.0, 5853.602]
    )


@settings(max_examples=10, deadline=None)
@given(st.integers(1, 199))
def test_log_does_not_depend_on_the_batch_size(split):
    simulation, plant = simulate_plant(SETTINGS), SimulatedPlant(SETTINGS)
    parts = [plant.advance(doses) for doses in np.split(simulation.doses, [split])]
    for column, expected in simulation.log.columns.items():
        np.testing.assert_array_equal(np.concatenate([part[column] for part in parts]), expected)


@pytest.mark.parametrize("step_seconds", [60, 3600])
def test_faults_change_the_readings(step_seconds):
    normal = run_with_faults(Faults(), step_seconds)
    storm = run_with_faults(Faults(has_storm=True, frozen_columns=("temp_c",)), step_seconds)
    assert storm["raw_ntu"][-1] > 8 * normal["raw_ntu"][-1]
    assert np.ptp(storm["temp_c"]) <= 0.021
    for faults, logged_dose in (
        (Faults(is_pump_stopped=True), 0),
        (Faults(is_pump_stopped=True, logs_setpoint=True), 20),
        (Faults(delivery_strength=0.75), 20),
    ):
        log = run_with_faults(faults, step_seconds)
        assert log["pac"][-1] == logged_dose
        assert log["out_ntu"][0] == normal["out_ntu"][0]
        assert log["out_ntu"][-1] > 1.2 * normal["out_ntu"][-1]


def test_closed_loop_under_the_operators_doses_reproduces_their_log():
    simulation = simulate_plant(replace(SETTINGS, settled_limit=2))
    doses = iter(simulation.doses[150:])

    def follow_operators(log):
        assert np.isnan([log["pac"][-1], log["out_ntu"][-1]]).all()
        return next(doses)

    run = run_closed_loop(simulation, follow_operators, 150, 50)
    np.testing.assert_array_equal(run.log["out_ntu"], simulation.log["out_ntu"])
    assert run.compute_score().saving == pytest.approx(0)
