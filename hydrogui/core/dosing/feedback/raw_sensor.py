"""Detect a raw turbidimeter that misses a storm, because it is frozen or reads too low."""

from dataclasses import dataclass

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray
from hydrogui.core.dosing.feedback.evidence import FAULT_PERIODS, OutletEvidence
from hydrogui.core.dosing.feedback.filters import count_period_steps, latch_condition, shift_flags
from hydrogui.core.dosing.feedback.sensor_noise import detect_frozen_sensor
from hydrogui.core.dosing.model import Advisor
from hydrogui.core.dosing.preprocessing import ScaledLog, shift_rows

_STORM_PERIODS, _MIN_STORM_RISE = 6, 0.7  # the log rise in turbidity that the storm covariates must imply in that time


@dataclass(frozen=True, eq=False)
class RawSensorCheck:
    is_frozen: BoolArray
    is_contradicted: BoolArray  # it is frozen or has dropped, while the outlet or other raw readings show worse water


def check_raw_turbidity(
    advisor: Advisor, readings: FloatArray, scaled_log: ScaledLog, outlets: list[OutletEvidence]
) -> RawSensorCheck:
    """`readings` are the valid measurements of the plant's raw turbidity, in NTU."""
    plant, period = advisor.plant, count_period_steps(advisor.plant)
    scaler = advisor.scalers[plant.raw_turbidity_column]
    is_frozen, is_quiet = detect_frozen_sensor(advisor, plant.raw_turbidity_column, readings)
    scaled, threshold = scaler.scale(readings), scaler.sensor.spike_threshold / scaler.std
    before = np.min([shift_rows(scaled, steps) for steps in (1, 2, 3)], axis=0)  # the end of a spike is no drop
    has_risen = scaled - shift_rows(scaled, 1) > threshold / 2
    has_dropped = latch_condition(before - scaled > threshold, has_risen, FAULT_PERIODS * period)

    is_set = is_frozen & (_estimate_storm_rise(advisor, scaled_log.raw, period) * scaler.std > _MIN_STORM_RISE)
    for outlet in outlets:
        is_surge_onset = outlet.is_surge & ~shift_flags(outlet.is_surge, 1)
        is_set |= (is_quiet & outlet.is_elevated) | (has_dropped & is_surge_onset)
    return RawSensorCheck(is_frozen, latch_condition(is_set, ~(is_quiet | has_dropped), FAULT_PERIODS * period))


def _estimate_storm_rise(advisor: Advisor, raw: FloatArray, period: int) -> FloatArray:
    """Return the recent scaled rise in turbidity that the storm covariates imply, by weighted least squares."""
    change, products, weights = raw - shift_rows(raw, _STORM_PERIODS * period), np.zeros(len(raw)), 1e-9
    for index, column in enumerate(advisor.plant.raw_columns):
        if covariate := advisor.scalers[column].storm_covariate:
            products += np.nan_to_num(change[:, index]) * covariate.slope / covariate.residual_scale**2
            weights += (covariate.slope / covariate.residual_scale) ** 2
    return products / weights
