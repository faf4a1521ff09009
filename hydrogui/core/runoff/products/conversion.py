"""Unit conversion of series and forecasts, and the weights that aggregate months."""

from dataclasses import replace

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.runoff.results import Forecast
from hydrogui.core.timeseries import UNITS, StationSeries, compute_conversion_factors, count_days


def convert_series(series: StationSeries, unit: str, area_km2: float | None = None) -> StationSeries:
    factors = compute_conversion_factors(series.unit, unit, series.months, area_km2)
    return replace(series, values=series.values * factors, unit=unit, daily=None)


def convert_to_monthly_totals(series: StationSeries) -> StationSeries:
    """Convert a depth per day, such as mm/d, to the depth of each month. Other units are unchanged."""
    unit = UNITS.get(series.unit)
    return convert_series(series, series.unit.split("/")[0], 1.0) if unit and unit.is_depth and unit.is_rate else series


def convert_forecast(forecast: Forecast, unit: str, area_km2: float | None = None) -> Forecast:
    """Convert `forecast` to `unit`. Its backtest stays in the record's unit."""
    if unit == forecast.unit:
        return forecast
    return replace(
        forecast.scale_values(compute_conversion_factors(forecast.unit, unit, forecast.months, area_km2)),
        reference_series=convert_series(forecast.reference_series, unit, area_km2),
        record_series=forecast.record_series and convert_series(forecast.record_series, unit, area_km2),
    )


def is_averaged(unit: str) -> bool:
    """Whether several months are aggregated by a mean, as for a rate or an unknown unit, rather than by a sum."""
    return unit not in UNITS or UNITS[unit].is_rate


def compute_month_weights(months: IntArray, unit: str) -> FloatArray:
    """Return weights for (…, M) `months`: 1 for a volume or depth, days / Σ days for a rate, and otherwise 1 / M."""
    if not is_averaged(unit):
        return np.ones(months.shape)
    lengths = count_days(months).astype(float) if unit in UNITS else np.ones(months.shape)
    return lengths / lengths.sum(axis=-1, keepdims=True)
