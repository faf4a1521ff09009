"""Score a model on the test period against persistence and ridge baselines."""

from dataclasses import replace

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray
from hydrogui.core.dosing.advice import Advice, PredictionInterval, compute_advice, unscale_predictions
from hydrogui.core.dosing.evaluation.diagnostics import compute_feature_importance, compute_reference_curves
from hydrogui.core.dosing.evaluation.results import ErrorMetrics, Evaluation, OutletScore
from hydrogui.core.dosing.evaluation.savings import estimate_savings
from hydrogui.core.dosing.model import LOW_DOSE_FRACTION, Advisor, build_design_matrix, find_usable_rows, fit_ridge
from hydrogui.core.dosing.preprocessing import CleanedLog, ScaledLog, build_labels, forward_fill, screen_log, shift_rows
from hydrogui.core.progress import NULL_PROGRESS, Progress, ProgressRange
from hydrogui.core.timeseries import ProcessLog
lazy from hydrogui.core.dosing.model import Predictor


def evaluate_advisor(advisor: Advisor, log: ProcessLog, reference: CleanedLog, progress: Progress) -> Evaluation:
    """Score against `reference`. The model and the baselines receive only the uncleaned `log`, as in operation."""
    plant, split, is_usable = advisor.plant, reference.test_start_index, find_usable_rows(reference, advisor.plant)
    advice = compute_advice(advisor, log, log.times[split].item(), ProgressRange(progress, 0, 0.5))
    scaled_log = screen_log(log, plant, advisor.scalers)[0]
    labels = np.where(is_usable[:, None], build_labels(reference, plant, advisor.scalers), np.nan)
    dose = np.where(is_usable, scaled_log.dose, np.nan)
    applied_doses = advisor.dose_scaler.unscale(dose[split:])
    baselines = map(advisor.dose_scaler.unscale, _predict_baselines(scaled_log, scaled_log.dose, dose, split, 0))
    outlet_scores = _score_outlets(advisor, log, scaled_log, labels, split, advice)
    progress.report(0.8)
    curves, conditions = compute_reference_curves(advisor)
    flow = reference.log[plant.flow.column][split:] if plant.flow else None
    return Evaluation(
        advice,
        applied_doses,
        _compute_error_metrics(applied_doses, advice.dose, *baselines),
        outlet_scores,
        estimate_savings(advisor, advice, applied_doses, flow),
        curves,
        conditions,
        compute_feature_importance(advisor, scaled_log, np.flatnonzero(is_usable[:split])),
    )


def update_evaluation(
    evaluation: Evaluation, advisor: Advisor, log: ProcessLog, reference: CleanedLog, has_new_trial: bool
) -> Evaluation:
    """Describe the dose response of the refitted `advisor`. The prediction scores remain those of held-out steps.

    So does the advice, unless the test period has a trial: advice that ignores it says nothing about the final model.
    """
    if not has_new_trial:
        curves, conditions = compute_reference_curves(advisor)
        return replace(evaluation, response_curves=curves, reference_conditions=conditions)
    refitted = evaluate_advisor(advisor, log, reference, NULL_PROGRESS)
    outlets = {}
    for column, held_out in evaluation.outlets.items():
        fields = ("predicted_compliance", "verified_compliance")
        outlets[column] = replace(held_out, **{name: getattr(refitted.outlets[column], name) for name in fields})
    return replace(refitted, outlets=outlets, is_advice_in_sample=True)


def _predict_baselines(
    scaled_log: ScaledLog, readings: FloatArray, target: FloatArray, split: int, delay: int, *extra_features: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Predict the scaled `target[split:]` by persistence of `readings`, and by ridge regression on Net2's inputs."""
    last = np.column_stack([shift_rows(forward_fill(x, len(readings)), 1) for x in (readings, *scaled_log.outlet.T)])
    inputs = np.column_stack([scaled_log.raw, scaled_log.dose])
    lagged = [shift_rows(last, 1), shift_rows(inputs, 1), shift_rows(inputs, delay + 1)]
    features = build_design_matrix(scaled_log.raw, last, *lagged, *extra_features)
    rows = np.flatnonzero(np.isfinite(target[: max(split - delay, 0)]))
    return last[split:, 0], features[split:] @ fit_ridge(features[rows], target[rows], 1.0)


def _compute_error_metrics(measured: FloatArray, *predictions: FloatArray) -> dict[str, ErrorMetrics]:
    """Return MAE, RMSE and R² of the model, persistence and ridge `predictions`, on the steps where all are finite."""
    mask = np.isfinite([measured, *predictions]).all(axis=0)
    if not mask.any():
        return {}
    variance, metrics = float(measured[mask].var()), {}
    for name, predicted in zip(("model", "persistence", "ridge"), predictions, strict=True):
        errors = (predicted - measured)[mask]
        mae, mse = float(np.abs(errors).mean()), float(np.mean(errors**2))
        metrics[name] = ErrorMetrics(mae, mse**0.5, 1 - mse / variance if variance > 1e-12 else None)
    return metrics


def _compute_fraction(mask: BoolArray) -> float | None:
    return float(mask.mean()) if len(mask) else None


def predict_outlets(advisor: Advisor, scaled_log: ScaledLog, first_row: int) -> dict[str, PredictionInterval]:
    """Predict the outlet water that each applied dose from `first_row` produces; NaN for a step without a dose."""
    center, spread = Predictor(advisor, scaled_log).predict_applied(np.arange(first_row, len(scaled_log.dose)))
    center[np.isnan(scaled_log.dose[first_row:])] = np.nan
    bounds = (center + quantile * spread for quantile in advisor.margins.prediction_interval)
    return unscale_predictions(advisor, center, *bounds)


def _score_outlets(
    advisor: Advisor, log: ProcessLog, scaled_log: ScaledLog, labels: FloatArray, split: int, advice: Advice
) -> dict[str, OutletScore]:
    plant, dose, intervals = advisor.plant, scaled_log.dose, predict_outlets(advisor, scaled_log, split)
    relative_dose, scores = (dose - advisor.dose_history.predict_trend(scaled_log.raw))[split:], {}
    for index, (outlet, delay) in enumerate(zip(plant.outlets, plant.delay_steps, strict=True)):
        column, scaler, interval = outlet.column, advisor.scalers[outlet.column], intervals[outlet.column]
        measured = scaler.unscale(labels[split:, index]).round(9)
        baselines = _predict_baselines(scaled_log, scaled_log.outlet[:, index], labels[:, index], split, delay, dose)
        errors = _compute_error_metrics(measured, interval.center, *map(scaler.unscale, baselines))
        is_measured = np.isfinite(measured)
        is_covered = ((interval.low <= measured) & (measured <= interval.high))[is_measured]
        low_doses = np.argsort(relative_dose[is_measured], kind="stable")[: round(LOW_DOSE_FRACTION * len(is_covered))]
        coverages = _compute_fraction(is_covered), _compute_fraction(is_covered[low_doses])
        compliances: tuple[float | None, float | None, float | None] = None, None, None
        readings = log.select_readings(column, split)
        if (limit := plant.get_limit(outlet)).is_set:
            compliances = (
                _compute_fraction(limit.is_met_by(readings)),
                _compute_fraction(limit.is_met_by(advice.outlets[column].center)),
                _compute_fraction(advice.is_verified[column]),
            )
        scores[column] = OutletScore(measured, interval, errors, *coverages, *compliances, len(readings))
    return scores
