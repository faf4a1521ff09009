"""The dose that the raw water alone calls for, from Net2's response curve and the trend of the logged doses."""

from dataclasses import dataclass

import numpy as np

from hydrogui.core.arrays import FloatArray
from hydrogui.core.dosing.model import Advisor
from hydrogui.core.dosing.preprocessing import LOG_TURBIDITY_STD, MAX_IMPUTATION_STEPS, forward_fill
lazy from hydrogui.core.dosing.model import predict_static_response

_SPACING = 0.2
_RELATIVE_DOSES = np.arange(-5, 5) * _SPACING + 0.1  # log doses relative to the trend
_REFERENCE_LEVEL = -0.13  # log(turbidity / limit) at which feedback usually operates
_NETWORK_WEIGHT = 0.5  # the errors of Net2 and of the trend are largely independent
_SLOPE_RANGE = (0.7, 3.0)
_OVERDOSE_RISE = 0.05  # of log turbidity above its minimum, beyond which a higher dose is an overdose
# Used where the log does not show the dose's effect, and for the published Net2, which ignores the dose.
_DEFAULT_SLOPE, _DEFAULT_MIXING = 1.2, (0.6, 0.25, 0.15)


@dataclass(frozen=True, eq=False)
class Feedforward:
    """For one turbidity outlet. Doses are scaled, and a level is log(turbidity / limit)."""

    trend: FloatArray  # (steps,)
    levels: FloatArray  # (steps, doses), at `trend` + `_RELATIVE_DOSES`
    mixing_weights: FloatArray  # (lags,)
    is_learned: bool
    dose: FloatArray  # follows the changes of the required dose; feedback estimates the offset
    reference_dose: FloatArray  # predicted to reach `_REFERENCE_LEVEL`
    slope: FloatArray  # the fall in level per dose, at `reference_dose`
    overdose: FloatArray  # the dose above which turbidity is predicted to rise; infinite if there is none

    def predict_level(self, doses: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return the level at `doses` (steps,), and its fall per dose."""
        position = (doses - self.trend - _RELATIVE_DOSES[0]) / _SPACING
        lower, rows = np.nan_to_num(position).clip(0, len(_RELATIVE_DOSES) - 2).astype(int), np.arange(len(doses))
        fall = self.levels[rows, lower] - self.levels[rows, lower + 1]
        return self.levels[rows, lower] - (position - lower) * fall, fall / _SPACING


def predict_feedforward(advisor: Advisor, raw: FloatArray) -> dict[str, Feedforward]:
    """Return a `Feedforward` by turbidity outlet for the scaled `raw` (steps, raw columns)."""
    plant, raw = advisor.plant, np.column_stack([forward_fill(column, MAX_IMPUTATION_STEPS) for column in raw.T])
    trend, results = advisor.dose_history.predict_trend(raw), {}
    if is_learned := advisor.settings.is_guarded and advisor.dose_effect.finding == "works":
        centers, mixing_weights = predict_static_response(advisor, raw, trend, _RELATIVE_DOSES)
    for index, outlet in enumerate(outlet for outlet in plant.outlets if outlet.is_turbidity):
        if is_learned:
            limit = advisor.scalers[outlet.column].scale_limit(plant.get_limit(outlet))[1]
            levels, weights = LOG_TURBIDITY_STD * (centers[..., index] - limit), mixing_weights[index]
        else:
            levels = np.tile(_REFERENCE_LEVEL - _DEFAULT_SLOPE * _RELATIVE_DOSES, (len(trend), 1))
            weights = np.array(_DEFAULT_MIXING)
        results[outlet.column] = Feedforward(trend, levels, weights, is_learned, *_analyze_curves(trend, levels))
    return results


def _analyze_curves(trend: FloatArray, levels: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray, FloatArray]:
    """Return the last four fields of `Feedforward`. An unattainable reference level is raised."""
    rows, minimum = np.arange(len(trend)), levels.min(axis=1)
    reference = np.maximum(_REFERENCE_LEVEL, minimum + 0.1)
    lower = (levels <= reference[:, None]).argmax(axis=1).clip(min=1) - 1
    fall = np.maximum(levels[rows, lower] - levels[rows, lower + 1], 1e-9)
    offset = _RELATIVE_DOSES[lower] + _SPACING * ((levels[rows, lower] - reference) / fall).clip(0, 1)
    is_overdose = (levels > minimum[:, None] + _OVERDOSE_RISE) & (
        levels.argmin(axis=1)[:, None] < np.arange(levels.shape[1])
    )
    overdose = np.where(is_overdose, _RELATIVE_DOSES - _SPACING / 2, np.inf).min(axis=1)
    return trend + _NETWORK_WEIGHT * offset, trend + offset, (fall / _SPACING).clip(*_SLOPE_RANGE), trend + overdose
