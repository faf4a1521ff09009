"""The doses that simulated operators apply."""

from dataclasses import replace

import numpy as np

from hydrogui.core.arrays import FloatArray
from hydrogui.core.dosing.simulator.settings import MAX_DOSE, MIN_DOSE, SimulationSettings
from hydrogui.core.dosing.simulator.water import RawWater, compute_outlet

_TABLE_TURBIDITIES = (5.0, 10.0, 20.0, 40.0, 80.0, 160.0, 320.0, 1000.0)


def _find_min_compliant_dose(settings: SimulationSettings, water: RawWater) -> FloatArray:
    """Return the dose that operators expect to meet the limit. If the dose has no effect, they assume a power law."""
    grid = np.geomspace(MIN_DOSE, MAX_DOSE, 200)
    assumed = replace(settings, response="power") if settings.response == "none" else settings
    turbidity = compute_outlet(assumed, water, grid[:, None])["out_ntu"]
    return grid[np.maximum(turbidity, settings.turbidity_limit).argmin(axis=0)]


def simulate_operators(settings: SimulationSettings, water: RawWater) -> tuple[FloatArray, tuple]:
    """Return the hourly doses under `settings.policy`, and the dose table if the policy has one."""
    rng, n = np.random.default_rng([settings.seed, 1]), settings.hours
    if settings.policy == "table":
        required, bins = _find_min_compliant_dose(settings, water), np.searchsorted(_TABLE_TURBIDITIES, water.turbidity)
        used_bins = np.unique(bins)
        bin_doses = np.maximum.accumulate([np.quantile(required[bins == index], 0.97) for index in used_bins])
        bin_doses = np.minimum(np.ceil(bin_doses), MAX_DOSE)
        table = tuple(zip(np.take(_TABLE_TURBIDITIES, used_bins).tolist(), bin_doses.tolist(), strict=True))
        return bin_doses[np.searchsorted(used_bins, bins)], table
    # Operators observe only part of the variation in organics, and none of the disturbance.
    observed_water = replace(water, organics=water.organics**settings.organics_exponent, disturbance=np.ones(n))
    required = _find_min_compliant_dose(settings, observed_water)
    shift_bias = np.repeat(rng.normal(0, settings.shift_variability, n // 8 + 1), 8)[:n]
    if settings.policy == "shift":  # set at the start of each shift, and raised within it only for a storm
        initial = np.repeat(required[::8], 8)[:n]
        required = np.where(required > 1.4 * initial, required, initial)
    if settings.policy in ("generous", "shift"):
        return np.clip(np.round(2 * settings.excess_ratio * required * np.exp(shift_bias)) / 2, MIN_DOSE, MAX_DOSE), ()
    doses, turbidity, trim = np.empty(n), np.zeros(n), 0.0
    for hour in range(n):
        observed = turbidity[hour - max(settings.delay_hours, 1)] * np.exp(rng.normal(0, 0.04))
        trim = min(trim + 0.12, 0.4) if observed > 0.85 else 0.95 * trim
        dose = 1.3 * required[hour] * np.exp(0.7 * shift_bias[hour] + trim)
        doses[hour] = np.clip(round(dose, 1), MIN_DOSE, MAX_DOSE)
        outlet = compute_outlet(settings, water.select_hours(slice(hour, hour + 1)), doses[hour])
        turbidity[hour] = outlet["out_ntu"][0] / settings.turbidity_limit
    return doses, ()
