"""Synthetic input files, from a typical size to ten times that."""

import numpy as np
import pandas as pd

from hydrogui.core.dosing.simulator import SimulationSettings, simulate_plant
from hydrogui.storage.plant_file import write_plant

# name: (row count, datetime64 unit, station count)
STATION_FILE_SIZES = {
    "516 months": (516, "M", 1),
    "5,000 months": (5000, "M", 1),
    "100 years of days": (36_524, "D", 1),
    "200 stations": (516, "M", 200),
}
PLANT_LOG_SIZES = {"9,441 hours": 9441, "10 years of hours": 87_660}


def write_station_file(directory, name):
    row_count, step, station_count = STATION_FILE_SIZES[name]
    times = np.datetime64("2025-01", step) - np.arange(row_count, 0, -1)
    period, autocorrelation = (12, 0.6) if step == "M" else (365.25, 0.98)
    shocks = np.random.default_rng(row_count + station_count).normal(size=(station_count, row_count))
    anomalies = np.array(
        [np.convolve(noise, autocorrelation ** np.arange(200))[:row_count] for noise in shocks]
    ) * np.sqrt(1 - autocorrelation**2)
    flows = 50 * np.exp(0.8 * np.sin(2 * np.pi * np.arange(row_count) / period) + 0.6 * anomalies)
    headers = [f"Station {number + 1} (m3/s)" for number in range(station_count)]
    path = directory / f"{name}.csv"
    pd.DataFrame(flows.T.round(2), times.astype(str), headers).to_csv(path, index_label="date")
    return path


def write_plant_files(directory, name):
    """Write a simulated log and its plant description, and return both paths."""
    simulation = simulate_plant(SimulationSettings(seed=77, hours=PLANT_LOG_SIZES[name]))
    log_path = directory / f"{name}.csv"
    pd.DataFrame(simulation.log.columns, simulation.log.times).round(4).to_csv(log_path, index_label="time")
    write_plant(log_path.with_suffix(".toml"), simulation.plant)
    return log_path, log_path.with_suffix(".toml")
