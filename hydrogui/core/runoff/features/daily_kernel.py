"""The compiled recurrences over daily values. Each output depends on earlier days only."""

import math

import numpy as np
from numba import njit

from hydrogui.core.arrays import FloatArray, IntArray

_BAND_OFFSETS = (-4.0, 0.0, 4.0)  # °C; three elevation bands of equal area
_MELT_RATE = 1.4  # days of mean precipitation per degree-day
_SOIL_CAPACITY = 120.0  # days of mean precipitation
_EVAPORATION_RATE = 1.5  # days of mean precipitation per day, from a full store at the mean demand


@njit(cache=True, nogil=True)
def sample_ewmas(values: FloatArray, half_lives: FloatArray, indices: IntArray) -> FloatArray:
    """Return the (H, M) means of `values` up to the ascending `indices`, weighted by 2^(−lag / half-life).

    NaN values have no weight.
    """
    means, decays = np.full((len(half_lives), len(indices)), np.nan), 0.5 ** (1 / half_lives)
    totals, weights, start = np.zeros(len(decays)), np.zeros(len(decays)), 0
    for column, index in enumerate(indices):
        for value in values[start : index + 1]:
            if not math.isnan(value):
                for row, decay in enumerate(decays):
                    totals[row], weights[row] = decay * totals[row] + value, decay * weights[row] + 1
        start = index + 1
        if weights[0] > 0:
            means[:, column] = totals / weights
    return means


@njit(cache=True, nogil=True)
def simulate_stores(precipitation: FloatArray, temperature: FloatArray, mean_demand: float) -> FloatArray:
    """Return the (2, days) snow and soil stores of a degree-day bucket model, in days of mean precipitation.

    `precipitation` has a mean of 1, which also replaces NaN. A NaN in `temperature` (°C) repeats the previous day.
    Evaporative demand is max(T + 5, 0) / `mean_demand`.
    """
    stores, snow = np.empty((2, len(precipitation))), np.zeros(len(_BAND_OFFSETS))
    soil, mean_temperature = _SOIL_CAPACITY / 2, 10.0
    for day in range(len(precipitation)):
        supply = 1.0 if math.isnan(precipitation[day]) else precipitation[day]
        if not math.isnan(temperature[day]):
            mean_temperature = temperature[day]
        water = 0.0
        for band, offset in enumerate(_BAND_OFFSETS):
            band_temperature = mean_temperature + offset
            snowfall = supply * min(max((2 - band_temperature) / 4, 0.0), 1.0)
            snow[band] += snowfall
            melt = min(snow[band], _MELT_RATE * max(band_temperature, 0.0) * (1 + snow[band] / 100))
            snow[band] -= melt
            water += (supply - snowfall + melt) / len(snow)
        soil += water * max(1 - soil / _SOIL_CAPACITY, 0.0)
        soil *= math.exp(-_EVAPORATION_RATE * max(mean_temperature + 5, 0.0) / (mean_demand * _SOIL_CAPACITY))
        stores[0, day], stores[1, day] = snow.mean(), soil
    return stores
