"""Choose a reduced block's dose from the margin that earlier outlet readings show. No model prediction is used."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hydrogui.core.arrays import FloatArray
from hydrogui.core.dosing.trials.plan import DoseTrial
from hydrogui.core.timeseries import SECONDS_PER_DAY

MAX_STEP = 0.1  # below a dose that has been held with margin, as a fraction of it
MIN_MARGIN = 0.17  # of the log outlet turbidity below its limit

_NOISE_MULTIPLE = 2.3  # of the outlet's step-to-step noise, if that gives a wider margin
_EXCEEDANCE_MARGIN = 0.08  # added while the readings include exceedances
_STEEPEST_SLOPE = 2.5  # assumed of log turbidity against log dose, when extrapolating to a lower dose
_FLATTEST_SLOPE = 0.8  # the same, when recent readings bound the dose from below
_DEMAND_EXPONENTS = (0.25, 0.6)  # the least and the most that the demand is assumed to vary with raw turbidity
_DRIFT_PER_DAY = 0.015  # of the log demand, added with the age of a reading
_WARNING_SECONDS = 2 * SECONDS_PER_DAY  # for which a reading without margin bounds the dose from below


@dataclass(frozen=True, eq=False)
class TrialReadings:
    """Arrays of shape (steps,), NaN where there is no valid reading."""

    turbidity: FloatArray  # of the raw water
    baseline_dose: FloatArray
    dose: FloatArray  # applied
    outlet_level: FloatArray  # the highest ratio of an outlet turbidity to its limit


def take_log(values: FloatArray) -> FloatArray:
    """Return the logarithm, with a reading of 0 treated as 0.001."""
    return np.log(values.clip(min=1e-3))


def estimate_outlet_noise(outlet_level: FloatArray) -> float:
    """Return the standard deviation of the white noise in the log `outlet_level`."""
    changes = np.abs(np.diff(np.log(outlet_level[outlet_level > 0])))
    return float(np.median(changes)) / 0.954 if len(changes) else 0.0  # the median of |Δ| is 0.954 σ for white noise


def compute_target_level(outlet_level: FloatArray) -> float:
    """Return the highest log `outlet_level` that counts as margin: lower for a noisy outlet, or after exceedances."""
    margin = max(MIN_MARGIN, _NOISE_MULTIPLE * estimate_outlet_noise(outlet_level))
    return -margin - _EXCEEDANCE_MARGIN * ((outlet_level > 1).sum() > 1)


def find_lowest_safe_dose(trial: DoseTrial, readings: TrialReadings, row: int) -> float:
    """Return the dose for a block that starts at `row`, before the floor applies; infinity if no margin is shown.

    Each earlier period of three quarters of a block shows that its highest dose, adjusted to the present raw turbidity,
    gave its final outlet readings. The result is one step below the lowest such dose, in proportion to its margin.
    """
    history, hold_steps = slice(max(row - trial.evidence_steps, 0), row), max(3 * trial.block_steps // 4, 1)
    if row - history.start < hold_steps or not readings.turbidity[row] >= 0:
        return np.inf

    def compute_log_means(values: FloatArray, steps: int) -> FloatArray:
        windows = sliding_window_view(take_log(values[history]), hold_steps)[:, -steps:]
        counts = np.isfinite(windows).sum(axis=1)
        return np.nansum(windows, axis=1) / np.where(counts, counts, np.nan)

    target_level = compute_target_level(readings.outlet_level[history])
    margin = target_level - compute_log_means(readings.outlet_level, (hold_steps + 1) // 2)
    past_turbidity = compute_log_means(readings.turbidity, hold_steps)
    rise = np.fmax(np.log(max(readings.turbidity[row], 1e-3)), past_turbidity[-1]) - past_turbidity
    low_shift, high_shift = np.sort(np.outer(_DEMAND_EXPONENTS, rise), axis=0)
    age_seconds = np.arange(len(margin))[::-1] * trial.step_seconds
    highest_dose = sliding_window_view(take_log(readings.dose[history]), hold_steps).max(axis=1)
    step = np.minimum(margin / _STEEPEST_SLOPE, -np.log1p(-MAX_STEP))
    safe_doses = highest_dose + high_shift - step + _DRIFT_PER_DAY * age_seconds / SECONDS_PER_DAY
    lowest = np.min(safe_doses, where=(margin > 0) & np.isfinite(safe_doses), initial=np.inf)
    # The demand may have risen since: the latest period, and recent ones without margin, give lower bounds.
    bounds = compute_log_means(readings.dose, hold_steps) + low_shift - margin / _FLATTEST_SLOPE
    bounds -= 2 * _DRIFT_PER_DAY * age_seconds / SECONDS_PER_DAY
    is_binding = (age_seconds == 0) | (margin < 0) & (age_seconds <= _WARNING_SECONDS)
    return float(np.exp(np.max(bounds, where=is_binding & np.isfinite(bounds), initial=lowest)))
