"""Features from daily values: the state of the river and its catchment on each issue date."""

import numpy as np

from hydrogui.core.arrays import FloatArray
from hydrogui.core.runoff.climatology import compute_column_means
from hydrogui.core.runoff.features.history import StationHistory
from hydrogui.core.runoff.features.normalizer import Normalizer, compute_initial_mean
from hydrogui.core.timeseries import standardize_by_month
lazy from hydrogui.core.runoff.features.daily_kernel import simulate_stores

# Feature weights, by the half-life of an EWMA in days.
_FLOW_WEIGHTS = {0.3: 1.5, 3.0: 0.7, 10.0: 0.7}
_PRECIPITATION_WEIGHTS = {1.0: 0.7, 3.0: 0.7, 10.0: 0.5, 30.0: 0.5, 120.0: 0.5, 365.0: 0.5, 1400.0: 0.5}
_TEMPERATURE_WEIGHTS = {3.0: 0.5, 20.0: 0.3}
_SNOW_WEIGHT, _SOIL_WEIGHT = 0.85, 1.4


def build_daily_flow_features(history: StationHistory, span: slice, normalizer: Normalizer) -> list[FloatArray]:
    if history.daily_flow is None:
        return []
    means = history.calendar.compute_ewmas(history.daily_flow, tuple(_FLOW_WEIGHTS))[:, span]
    if not normalizer.has_enough_values(means[0]):
        return []
    weighted = zip(_FLOW_WEIGHTS.values(), means, strict=True)
    return [
        *(weight * normalizer.standardize_box_cox(values, 0.25, 0.01) for weight, values in weighted),
        # Two more transforms of the latest flow let a linear model follow a nonlinear recession.
        1.5 * normalizer.standardize_box_cox(means[0], 0, 0.05),
        normalizer.standardize_box_cox(means[0], 0.6, 0.01),
    ]


def build_weather_features(history: StationHistory, span: slice, normalizer: Normalizer) -> list[FloatArray]:
    """Return the EWMAs of precipitation and temperature, and the soil and snow stores. All need a daily gauge."""
    if not history.daily_gauges:
        return []
    calendar, precipitation = history.calendar, compute_column_means([gauge.values for gauge in history.daily_gauges])
    means = calendar.compute_ewmas(precipitation, tuple(_PRECIPITATION_WEIGHTS))[:, span]
    if not normalizer.has_enough_values(means[0]):
        return []
    weighted = zip(_PRECIPITATION_WEIGHTS.values(), means, strict=True)
    columns = [weight * normalizer.standardize_box_cox(values, 0.7, 0.05) for weight, values in weighted]
    temperature = np.full(len(precipitation), np.nan)
    if history.daily_temperatures:
        combined = compute_column_means([series.values for series in history.daily_temperatures])
        temperature_means = calendar.compute_ewmas(combined, tuple(_TEMPERATURE_WEIGHTS))[:, span]
        if normalizer.has_enough_values(temperature_means[0]):
            temperature, weighted = combined, zip(_TEMPERATURE_WEIGHTS.values(), temperature_means, strict=True)
            columns += [weight * normalizer.standardize(values) for weight, values in weighted]
    mean_demand = compute_initial_mean(np.maximum(temperature + 5, 0), 730) or 15.0
    stores = simulate_stores(precipitation, temperature, mean_demand)[:, calendar.issue_indices[span]]
    snow, soil = np.where(np.isnan(means[0]), np.nan, stores)
    snow_means, snow_stds = normalizer.compute_moments(snow)
    # The added five days of precipitation keep the feature small in a catchment with negligible snow.
    snow_anomalies = standardize_by_month(snow, normalizer.months, snow_means, snow_stds + 5)
    return [*columns, _SNOW_WEIGHT * snow_anomalies, _SOIL_WEIGHT * normalizer.standardize(soil)]
