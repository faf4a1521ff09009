"""Standardize columns. Throughout `dosing`, "scaled" means (transform(x) - mean) / std; a scaled dose is a log dose."""

from dataclasses import dataclass

import numpy as np

from hydrogui.core.arrays import FloatArray
from hydrogui.core.dosing.plant import Limit, Plant
from hydrogui.core.dosing.preprocessing.array_operations import shift_rows
from hydrogui.core.dosing.preprocessing.cleaning import CleanedLog
from hydrogui.core.dosing.preprocessing.sensors import SensorProfile

LOG_TURBIDITY_STD = 0.25  # fixed, so that the response curve has the same initial slope at every plant

type Scalers = dict[str, ColumnScaler]


@dataclass(frozen=True)
class StormCovariate:
    """The scaled change of a raw-water column at a storm's onset: `slope` × the rise in turbidity + a residual."""

    slope: float
    residual_scale: float


@dataclass(frozen=True)
class ColumnScaler:
    sensor: SensorProfile
    mean: float
    std: float
    training_min: float  # unscaled
    training_max: float
    jump_threshold: float  # scaled; at least the 99.9th percentile of one-step changes in training
    storm_covariate: StormCovariate | None = None

    def scale(self, values: FloatArray) -> FloatArray:
        return (self.sensor.transform(values) - self.mean) / self.std

    def unscale(self, values: FloatArray) -> FloatArray:
        return self.sensor.inverse_transform(values * self.std + self.mean)

    def scale_limit(self, limit: Limit) -> tuple[float, float]:
        low, high = (bound if np.isinf(bound) else float(self.scale(np.array(bound))) for bound in limit.bounds)
        return low, high

    @property
    def accepted_range(self) -> tuple[float, float]:
        """The scaled training range, widened by 10 %; upward by at most 0.1 log units for a logarithmic column."""
        low, high = self.scale(np.array([self.training_min, self.training_max]))
        tolerance = 0.1 * (high - low) + 1e-6
        return low - tolerance, high + (tolerance if self.sensor.log_offset is None else min(tolerance, 0.1 / self.std))


def fit_scalers(cleaned: CleanedLog, plant: Plant) -> Scalers:
    """Fit a scaler to the training-period measurements of each model column."""
    fixed_stds = {outlet.column: LOG_TURBIDITY_STD for outlet in plant.outlets if outlet.is_turbidity}
    fixed_stds[plant.dose.column] = 1.0
    scalers, split = {}, cleaned.test_start_index
    for column, sensor in cleaned.sensors.items():
        values = cleaned.log[column][:split][cleaned.is_measured[column][:split]]
        transformed = sensor.transform(values)
        mean, low, high = float(transformed.mean()), float(values.min()), float(values.max())
        std = fixed_stds.get(column) or max(float(transformed.std()), 1e-3 * float(np.abs(transformed).mean()), 1e-6)
        jump = float(np.quantile(np.abs(np.diff(transformed, prepend=transformed[0])), 0.999))
        scalers[column] = ColumnScaler(sensor, mean, std, low, high, max(sensor.spike_threshold, jump) / std)
    return scalers


def build_labels(cleaned: CleanedLog, plant: Plant, scalers: Scalers) -> FloatArray:
    """Return scaled outlet measurements (steps, outlets), shifted back by the delay to the row of their dose."""
    labels = [scalers[column].scale(cleaned.get_measurements(column)) for column in plant.outlet_columns]
    return np.column_stack([shift_rows(x, -delay) for x, delay in zip(labels, plant.delay_steps, strict=True)])
