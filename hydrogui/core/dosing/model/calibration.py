"""Calibrate the margins on each ensemble member's out-of-fold errors."""

from dataclasses import replace

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.dosing.model.advisor import LOG_DOSE_MARGIN, NOMINAL_COVERAGE, Advisor, Margins
from hydrogui.core.dosing.model.dose_response import predict_dose_response
from hydrogui.core.dosing.model.training_data import TrainingData
from hydrogui.core.dosing.preprocessing import ScaledLog
lazy from hydrogui.core.dosing.model.predictor import Predictor

SAFETY_TAIL_PROBABILITY = 0.01  # the fraction of errors beyond each bound of the safety interval
LOW_DOSE_FRACTION = 0.2  # of the steps, ranked by dose relative to the trend


def calibrate_margins(advisor: Advisor, data: TrainingData) -> Advisor:
    """Replace the default margins of `advisor` with calibrated ones."""
    margins = _estimate_margins(advisor, data, data.scaled_log, 6000)
    feedforward_margins = _estimate_margins(advisor, data, data.scaled_log.without_outlet(), 2000)
    advisor = replace(advisor, margins=margins, feedforward_margins=feedforward_margins)
    dose_margin = _estimate_feedforward_dose_margin(advisor, data)
    return replace(advisor, feedforward_margins=replace(feedforward_margins, log_dose_margin=dose_margin))


def _subsample_rows(data: TrainingData, max_rows: int) -> IntArray:
    rows = np.flatnonzero(data.is_usable)
    return rows[np.linspace(0, len(rows) - 1, min(max_rows, len(rows))).astype(int)]


def _estimate_margins(advisor: Advisor, data: TrainingData, scaled_log: ScaledLog, max_rows: int) -> Margins:
    """Return empirical quantiles of the standardized errors, (label - center) / spread."""
    predictor, rows = Predictor(advisor, scaled_log), _subsample_rows(data, max_rows)
    errors, spreads = np.full_like(data.labels, np.nan), np.full_like(data.labels, np.nan)
    for fold in range(len(predictor.networks.members)):
        fold_rows = rows[data.folds[rows] == fold]
        center, spreads[fold_rows] = predictor.predict_applied(fold_rows, fold)
        errors[fold_rows] = (data.labels[fold_rows] - center) / spreads[fold_rows]
    # A member's errors already include the between-member variance, which the ensemble spread adds again.
    # The prediction interval corrects for that; the safety interval does not.
    sample = rows[:: len(rows) // 400 + 1]
    spread_ratio = np.exp(np.nanmean(np.log(spreads[sample] / predictor.predict_applied(sample)[1]), axis=0))
    interval = _estimate_tail_quantiles(errors, (1 - NOMINAL_COVERAGE) / 2, advisor.margins.prediction_interval)
    # Advised doses are at the low end of the logged ones, so the safety interval must also hold in that subset.
    relative_dose = (scaled_log.dose - data.trend)[rows]
    low_dose_rows = rows[relative_dose <= np.quantile(relative_dose, LOW_DOSE_FRACTION)]
    overall = _estimate_tail_quantiles(errors, SAFETY_TAIL_PROBABILITY, advisor.margins.safety_interval)
    low_dose = _estimate_tail_quantiles(errors[low_dose_rows], SAFETY_TAIL_PROBABILITY, overall)
    safety_interval = np.array([np.minimum(overall[0], low_dose[0]), np.maximum(overall[1], low_dose[1])])
    return Margins(spread_ratio * interval, safety_interval, LOG_DOSE_MARGIN)


def _estimate_tail_quantiles(errors: FloatArray, probability: float, default: FloatArray) -> FloatArray:
    """Return both tail quantiles (2, outlets) of `errors` (rows, outlets), or `default` if a tail has under 2 rows."""
    quantiles = default.copy()
    for index, column in enumerate(errors.T):
        if np.isfinite(column).sum() * probability >= 2:
            quantiles[:, index] = np.nanquantile(column, [probability, 1 - probability])
    return np.array([np.minimum(quantiles[0], 0), np.maximum(quantiles[1], 0)])


def _estimate_feedforward_dose_margin(advisor: Advisor, data: TrainingData) -> float:
    """Add Q95 of the amount by which the minimum passing log dose is lower without outlet readings than with them."""
    rows, scaled_logs = _subsample_rows(data, 500), (data.scaled_log, data.scaled_log.without_outlet())
    responses = [predict_dose_response(advisor, scaled_log, rows) for scaled_log in scaled_logs]
    feedback, feedforward = (response.is_passing(advisor.plant.turbidity_mask) for response in responses)
    doses = advisor.dose_scaler.scale(responses[0].doses)
    deficit = doses[feedback.argmax(axis=1)] - doses[feedforward.argmax(axis=1)]
    deficit = deficit[feedback.any(axis=1) & feedforward.any(axis=1)]
    return LOG_DOSE_MARGIN + (float(np.quantile(deficit, 0.95).clip(0, 0.5)) if len(deficit) else 0.0)
