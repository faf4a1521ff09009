"""Scaling of feature columns with the statistics of the training period."""

from dataclasses import dataclass

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.timeseries import FlowScaler, compute_calendar_moments, standardize_by_month

MIN_TRAINING_VALUES = 36  # per covariate


@dataclass(frozen=True, eq=False)
class Normalizer:
    """Normalizes (N,) columns by calendar month, using statistics of their first `training_count` values only."""

    months: IntArray
    training_count: int

    def has_enough_values(self, values: FloatArray) -> bool:
        return bool(np.isfinite(values[: self.training_count]).sum() >= MIN_TRAINING_VALUES)

    def compute_moments(self, values: FloatArray) -> tuple[FloatArray, FloatArray]:
        return compute_calendar_moments(values[: self.training_count], self.months[: self.training_count])

    def compute_seasonal_cycle(self, values: FloatArray) -> FloatArray:
        return self.compute_moments(values)[0][self.months % 12]

    def standardize(self, values: FloatArray) -> FloatArray:
        return standardize_by_month(values, self.months, *self.compute_moments(values))

    def standardize_box_cox(self, values: FloatArray, power: float, offset_fraction: float) -> FloatArray:
        count = self.training_count
        scaler = FlowScaler.fit(values[:count], self.months[:count], power, offset_fraction)
        return scaler.transform(values, self.months)


def convert_to_celsius(values: FloatArray, unit: str, mean: float) -> FloatArray:
    """Infer K or °F from the `mean` temperature: headers seldom state the unit, and no catchment averages 35 °C."""
    if mean > 200:
        return values - 273.15
    return (values - 32) / 1.8 if mean > 35 or unit.endswith("F") else values


def compute_initial_mean(values: FloatArray, count: int) -> float:
    """Return the mean of the first `count` finite `values`, which later data cannot change; 0 if there is none."""
    initial = values[np.isfinite(values)][:count]
    return float(initial.mean()) if len(initial) else 0.0
