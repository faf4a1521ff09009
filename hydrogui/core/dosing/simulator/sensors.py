"""The hourly noise and random faults of a simulated plant's sensors."""

from dataclasses import dataclass

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray
from hydrogui.core.dosing.simulator.settings import SimulationSettings
from hydrogui.core.dosing.simulator.water import RawWater, sample_ar1

OUTLET_COLUMNS = ("out_ntu", "out_ph", "out_cl2")
# By column: the relative noise, and the time constant in hours of the variation that the raw water does not explain.
_SENSORS = {
    "raw_ntu": (0.03, 0),
    "temp_c": (0.004, 0),
    "raw_ph": (0.002, 0),
    "dissolved_o2": (0.01, 40),
    "cod_mn": (0.05, 60),
    "ammonia": (0.08, 50),
    "total_p": (0.08, 50),
    "biotoxicity": (0.1, 20),
    "flow": (0.01, 0),
    "out_ntu": (0.04, 0),
    "out_ph": (0.002, 0),
    "out_cl2": (0.03, 0),
}


@dataclass(frozen=True, eq=False)
class SensorErrors:
    """Arrays (hours,) by column."""

    variation: dict[str, FloatArray]  # unit variance
    log_noise: dict[str, FloatArray]
    is_flat: dict[str, BoolArray]  # the sensor repeats its previous reading
    gain: dict[str, FloatArray]  # NaN in a dropout, and far from 1 in a spike


def sample_sensor_errors(settings: SimulationSettings) -> SensorErrors:
    """Sample noise, and flat lines, dropouts, spikes and logger outages on all but the last day."""
    rng, n = np.random.default_rng([settings.seed, 2]), settings.hours
    errors = SensorErrors({}, {}, {}, {"pac": np.ones(n)})
    for column, (noise, time_constant) in _SENSORS.items():
        if time_constant:
            errors.variation[column] = sample_ar1(rng, n, time_constant)
        errors.log_noise[column] = rng.normal(0, settings.outlet_noise if column == "out_ntu" else noise, n)
        errors.is_flat[column], errors.gain[column] = np.zeros(n, bool), np.ones(n)
    if not settings.has_sensor_faults:
        return errors

    def sample_intervals(mean_spacing: int, max_hours: int) -> list[slice]:
        starts = rng.integers(0, max(n - 24 - max_hours, 1), rng.poisson(n / mean_spacing))
        return [slice(start, start + rng.integers(1, max_hours + 1)) for start in starts]

    for column in _SENSORS:
        for hours in sample_intervals(4000, 20):
            errors.is_flat[column][hours.start + 1 : hours.stop] = True
        for hours in sample_intervals(3000, 8):
            errors.gain[column][hours] = np.nan
        for hours in sample_intervals(2500, 1):
            errors.gain[column][hours] *= rng.choice([0.05, 6.0])
    for hours in sample_intervals(5000, 14):
        for gain in errors.gain.values():
            gain[hours] = np.nan
    return errors


def compute_raw_readings(water: RawWater, variation: dict[str, FloatArray]) -> dict[str, FloatArray]:
    """Return what the raw-water sensors would read without noise."""
    return {
        "raw_ntu": water.turbidity,
        "temp_c": water.temperature,
        "raw_ph": water.ph,
        "dissolved_o2": 13 - 0.24 * water.temperature + 0.3 * variation["dissolved_o2"],
        "cod_mn": 2.2 * water.organics**0.5 * np.exp(0.12 * variation["cod_mn"]),
        "ammonia": 0.05 * water.turbidity**0.2 * np.exp(0.3 * variation["ammonia"]),
        "total_p": 0.015 * water.turbidity**0.4 * np.exp(0.2 * variation["total_p"]),
        "biotoxicity": 5 * np.exp(0.3 * variation["biotoxicity"]),
        "flow": water.flow,
    }
