"""The true raw water, and the outlet water that a dose makes of it."""

from dataclasses import dataclass, replace

import numpy as np

from hydrogui.core.arrays import FloatArray
from hydrogui.core.dosing.simulator.settings import SimulationSettings


@dataclass(frozen=True, eq=False)
class RawWater:
    """The true raw water, without sensor noise."""

    turbidity: FloatArray
    temperature: FloatArray
    ph: FloatArray
    flow: FloatArray
    organics: FloatArray  # relative, about 1
    alkalinity: FloatArray
    chlorine: FloatArray  # applied, mg/L
    disturbance: FloatArray  # multiplicative process noise in the outlet turbidity

    def select_hours(self, hours: slice) -> RawWater:
        return RawWater(*(values[hours] for values in vars(self).values()))

    def add_storm(self, intensity: FloatArray) -> RawWater:
        """Add runoff of `intensity`, on the scale of the random storms."""
        runoff = np.log1p(intensity)
        return replace(
            self,
            turbidity=np.minimum(self.turbidity * (1 + 2.2 * intensity), 900),
            temperature=self.temperature - 0.7 * runoff,
            ph=self.ph - 0.12 * runoff,
            organics=self.organics * np.exp(0.2 * runoff),
            alkalinity=self.alkalinity * np.exp(-0.12 * runoff),
        )


def apply_decay(impulses: FloatArray, time_constant: float) -> FloatArray:
    """Convolve with exp(-t / `time_constant`), with t in hours."""
    return np.convolve(impulses, np.exp(-np.arange(int(8 * time_constant) + 1) / time_constant))[: len(impulses)]


def sample_ar1(rng: np.random.Generator, length: int, time_constant: float) -> FloatArray:
    """Return AR(1) noise with unit variance and a lag-1 correlation of exp(-1 / `time_constant`)."""
    return apply_decay(rng.normal(size=length), time_constant) * np.sqrt(1 - np.exp(-2 / time_constant))


def generate_raw_water(settings: SimulationSettings) -> RawWater:
    """Combine annual and daily cycles, Poisson storms and algal blooms, and AR(1) noise."""
    rng, n, hour = np.random.default_rng([settings.seed, 0]), settings.hours, np.arange(settings.hours)
    annual, daily = np.cos(2 * np.pi * hour / 8766), np.sin(2 * np.pi * (hour - 9) / 24)
    rain = (rng.random(n) < (1.3 + annual) / 330) * rng.lognormal(0.9, 0.85, n)
    storm = apply_decay(apply_decay(rain, 3), 20) / 2.4
    blooms = apply_decay(apply_decay((rng.random(n) < 1 / 900) * rng.uniform(0.2, 0.6, n), 12), 50) / 8
    return RawWater(
        turbidity=8 * np.exp(0.35 * annual + 0.25 * sample_ar1(rng, n, 70)),
        temperature=17 + 9 * annual + 0.8 * daily + sample_ar1(rng, n, 90),
        ph=7.25 + 0.3 * settings.alkalinity + 0.08 * (daily + sample_ar1(rng, n, 120)),
        flow=1250 * (1 + 0.08 * annual + 0.1 * daily + 0.03 * sample_ar1(rng, n, 12)),
        organics=np.exp(settings.organics_variability * (0.18 * sample_ar1(rng, n, 150) + blooms)),
        alkalinity=settings.alkalinity * np.exp(0.08 * sample_ar1(rng, n, 200)),
        chlorine=1.25 + 0.06 * sample_ar1(rng, n, 30),
        disturbance=np.exp(settings.process_noise * sample_ar1(rng, n, 3)),
    ).add_storm(storm)


def compute_outlet(settings: SimulationSettings, water: RawWater, doses: FloatArray) -> dict[str, FloatArray]:
    """Return turbidity (NTU), pH by carbonate equilibrium, and chlorine (mg/L) for `doses` (..., hours) in mg/L."""
    raw, organic_demand = water.turbidity, 3.2 * water.organics
    efficiency = np.exp(0.015 * (water.temperature - 17)) * (1250 / water.flow) ** 0.4
    flocculation_rate = 0.1 * raw**0.5 * efficiency  # rises with floc density
    required_dose = (organic_demand + 2.3 * raw**0.45) / efficiency  # to reach the limit
    if settings.response == "flocculation":
        required_dose = organic_demand + np.maximum(3.5 ** (-2 / 3) - raw ** (-2 / 3), 0.1) * raw / flocculation_rate
    ratio = np.maximum(doses, 1e-3) / required_dose
    if settings.response == "flocculation":  # the AguaClara model
        settled = (raw ** (-2 / 3) + flocculation_rate * np.maximum(doses - organic_demand, 0) / raw) ** -1.5
    elif settings.response == "exponential":
        settled = 0.9 + raw * np.exp(-np.log1p(raw / 2.4) * ratio)
    elif settings.response == "sigmoid":
        settled = 1.0 + raw / (1 + raw / 2.4 * ratio**5)
    elif settings.response == "power":
        settled = np.minimum(3.5 * ratio**-1.1, raw)
    else:
        settled = 1.2 * raw**0.2 * water.organics**0.5 * np.ones_like(ratio)
    settled = settled + settings.overdose_strength * 4 * np.maximum(ratio - 1.6, 0) ** 2
    # PACl with 30 % Al₂O₃ converts 0.9 equivalents of alkalinity to CO₂ per mole of aluminium.
    consumed = np.minimum(doses * 0.159 / 27 * 0.9, 0.95 * water.alkalinity)
    carbon_dioxide = water.alkalinity * 10 ** (6.35 - water.ph)
    chlorine_demand = 0.48 * water.organics / (1 + 0.05 * ratio) + 0.012 * (water.temperature - 17)
    turbidity = settled * settings.settled_limit / 3.5 if settings.settled_limit else 0.06 + 0.27 * settled
    return {
        "out_ntu": turbidity * water.disturbance,
        "out_ph": 6.35 + np.log10((water.alkalinity - consumed) / (carbon_dioxide + consumed)),
        "out_cl2": water.chlorine * np.exp(-chlorine_demand),
    }
