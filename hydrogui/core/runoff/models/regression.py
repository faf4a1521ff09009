"""The past-only regression models, which predict a fold's flow anomalies at every lead."""

from dataclasses import dataclass

import numpy as np

from hydrogui.core.arrays import FloatArray
from hydrogui.core.runoff.models.folds import LEADS, Fold
from hydrogui.core.runoff.models.lssvm import fit_lssvm, select_hyperparameters
from hydrogui.core.runoff.models.precipitation import fit_response
from hydrogui.core.timeseries import compute_seasonal_weights

_RIDGE_PENALTY = 8.0
_RIDGE_WEIGHTS = 0.03 + 0.97 * compute_seasonal_weights(0.6)
_LSSVM_WEIGHT = 0.4  # in the ensemble. It is fixed: the members' errors are too correlated to rank on one record.
_CONTROL_WEIGHT = 0.85  # below 1, because precipitation is slightly predictable

_SEARCH_ROW_COUNT = 240
SIGMAS, GAMMAS = (12.0, 18.0), (5.0, 8.0, 12.0, 20.0)
_SEASON_WEIGHT = 14.0


@dataclass(frozen=True, eq=False)
class AnomalyPrediction:
    leave_one_out: FloatArray  # (rows, leads) for the training rows, in standard deviations
    issued: FloatArray  # (issues, leads)


class _SeasonalRidge:
    """β = (XᵀWX + λI)⁻¹XᵀWy for each calendar month and lead; W weights rows by their seasonal distance."""

    def __init__(self, fold: Fold) -> None:
        self._features, self._months = fold.features.values[fold.indices - fold.start], fold.calendar_months
        self._is_valid = np.isfinite(fold.targets)
        training, months = self._features[: len(fold.targets)], self._months[: len(fold.targets)]
        self._rows = [np.flatnonzero(months == month) for month in range(12)]
        grams = np.array([(training[rows].T * self._is_valid[rows].T[:, None]) @ training[rows] for rows in self._rows])
        self._inverses = np.linalg.inv(np.tensordot(_RIDGE_WEIGHTS, grams, 1) + _RIDGE_PENALTY * np.eye(grams.shape[2]))
        self._leverages = np.empty(fold.targets.shape)
        for rows, inverses in zip(self._rows, self._inverses, strict=True):
            self._leverages[rows] = ((training[rows] @ inverses) * training[rows]).sum(axis=2).T * self._is_valid[rows]

    def predict(self, targets: FloatArray) -> AnomalyPrediction:
        """Fit (rows, leads) `targets`. A leave-one-out residual is the fitted residual / (1 − leverage)."""
        moments = np.array([np.nan_to_num(targets[rows]).T @ self._features[rows] for rows in self._rows])
        coefficients = (self._inverses @ np.tensordot(_RIDGE_WEIGHTS, moments, 1)[..., None])[..., 0]
        predictions = (coefficients[self._months] @ self._features[:, :, None])[..., 0]
        fitted, issued = np.split(predictions, [len(targets)])
        return AnomalyPrediction(targets - (targets - fitted) / (1 - self._leverages), issued)


def predict_ensemble(fold: Fold) -> AnomalyPrediction:
    """Average the seasonal ridge regression and the plain LSSVM.

    Precipitation after the issue date is a control variate: subtracting its effect from the training targets removes
    noise that no feature can predict, and so sharpens the coefficients.
    """
    ridge, targets = _SeasonalRidge(fold), fold.targets
    if fold.later_precipitation and fold.features.uses_precipitation:
        controls, errors = fold.later_precipitation.controls, targets - ridge.predict(targets).leave_one_out
        coefficients = fit_response(controls, errors, fold.calendar_months[: len(targets)])
        targets = targets - _CONTROL_WEIGHT * (coefficients * controls).sum(axis=2)
    linear, kernel = ridge.predict(targets), _fit_lssvm(fold, targets, None)
    leave_one_out = linear.leave_one_out + _LSSVM_WEIGHT * (kernel.leave_one_out - linear.leave_one_out)
    return _shrink_long_leads(fold, leave_one_out, linear.issued + _LSSVM_WEIGHT * (kernel.issued - linear.issued))


def predict_lssvm(fold: Fold, mode_features: FloatArray | None) -> AnomalyPrediction:
    """Fit an LSSVM to the fold's features, the season's sine and cosine, and any (months, K + 1) `mode_features`.

    Per-mode LSSVMs would share their inputs, σ and γ, so their summed predictions equal one LSSVM's for the sum.
    """
    prediction = _fit_lssvm(fold, fold.targets, mode_features)
    return _shrink_long_leads(fold, prediction.leave_one_out, prediction.issued)


def _fit_lssvm(fold: Fold, targets: FloatArray, mode_features: FloatArray | None) -> AnomalyPrediction:
    row_count, angles = len(fold.training_indices), fold.calendar_months * (np.pi / 6)
    season = [_SEASON_WEIGHT * np.sin(angles), _SEASON_WEIGHT * np.cos(angles)]
    modes = [] if mode_features is None else [mode_features[fold.indices]]
    features = np.column_stack([fold.features.values[fold.indices - fold.start], *season, *modes])
    training, recent = features[:row_count], slice(-_SEARCH_ROW_COUNT, None)
    sigma, gamma = select_hyperparameters(training[recent], targets[recent, 0], SIGMAS, GAMMAS)
    model = fit_lssvm(training, targets, sigma, gamma)
    return AnomalyPrediction(targets - model.leave_one_out_errors, model.predict(features[row_count:]))


def _shrink_long_leads(fold: Fold, leave_one_out: FloatArray, issued: FloatArray) -> AnomalyPrediction:
    """Return prediction · years / (years + 2·gap) + 0.02·gap · recent level, for both arrays.

    The gap is the number of months from the issue date to the target's first day.
    Few independent years overfit at long leads. The second term follows rivers with a slow trend.
    """
    row_count = len(leave_one_out)
    years = row_count / 12
    gaps = np.maximum(LEADS - 1 - fold.history.issue_day / 30, 0)
    shrinkage = years / (years + 2 * gaps)
    level = fold.recent_level[fold.indices - fold.start, None] * 0.02 * gaps
    return AnomalyPrediction(shrinkage * leave_one_out + level[:row_count], shrinkage * issued + level[row_count:])
