import numpy as np
import pytest

from hydrogui.core.dosing.settings import TrainingSettings
from hydrogui.core.dosing.simulator import SimulationSettings, simulate_plant
from hydrogui.core.dosing.training import train_model
from hydrogui.core.files import write_csv
from hydrogui.storage.dosing_state import DosingState

FAST_SETTINGS = TrainingSettings(window_steps=6, hidden_size=6, epochs=2)


@pytest.fixture(scope="session")
def trained_state():
    """A `DosingState` with a short simulated log and a model trained for two epochs."""
    simulation = simulate_plant(SimulationSettings(hours=1500, has_sensor_faults=False))
    log, plant = simulation.log, simulation.plant
    return DosingState(log, plant, settings=FAST_SETTINGS).with_model(train_model(log, plant, FAST_SETTINGS))


@pytest.fixture
def write_log(trained_state):
    """Return a function that writes steps `start` to `stop` of that log as CSV, shifted by `time_offset`."""

    def write(path, start=0, stop=None, time_offset=None):
        log = trained_state.log.slice_steps(start, stop)
        times = log.times if time_offset is None else log.times + time_offset
        columns = [np.datetime_as_string(times).tolist(), *(values.tolist() for values in log.columns.values())]
        write_csv(path, ["time", *log.columns], zip(*columns, strict=True))
        return path

    return write
