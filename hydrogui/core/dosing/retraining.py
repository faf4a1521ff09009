"""Check a model on steps that it was not trained on, and retrain it with a comparison against the old model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Literal

import numpy as np

from hydrogui.core.arrays import FloatArray
from hydrogui.core.dosing.advice import PredictionInterval
from hydrogui.core.dosing.plant import Plant, validate_log
from hydrogui.core.dosing.preprocessing import screen_log, shift_rows
from hydrogui.core.dosing.settings import TrainingSettings
from hydrogui.core.dosing.training import DosingModel, train_model
from hydrogui.core.dosing.trials import DoseTrial
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.progress import NULL_PROGRESS, Progress
from hydrogui.core.timeseries import ProcessLog
lazy from hydrogui.core.dosing.evaluation import predict_outlets

RECENT_PERIOD = timedelta(days=28)
MIN_PERIOD = timedelta(days=7)
_MIN_READING_COUNT = 24
_MIN_COVERAGE = 0.7  # of the 90 % prediction interval
_MAX_ERROR_RATIO = 2.0  # to the error in the model's test period
_SIMILAR_ERROR_RATIO = 1.1  # between two models


@dataclass(frozen=True)
class OutletCheck:
    """The errors are medians, so that a few sensor faults do not decide them."""

    reading_count: int
    error: float  # absolute, in the measure's unit
    bias: float  # predicted minus measured
    coverage: float  # of the prediction interval


@dataclass(frozen=True)
class PredictionCheck:
    plant: Plant
    start: datetime
    end: datetime  # exclusive
    outlets: dict[str, OutletCheck]  # by column, for the controlled measures with enough readings
    test_errors: dict[str, float]  # `OutletCheck.error` in the model's test period

    @property
    def degraded_columns(self) -> list[str]:
        return [
            column
            for column, outlet in self.outlets.items()
            if outlet.coverage < _MIN_COVERAGE or outlet.error > _MAX_ERROR_RATIO * self.test_errors.get(column, np.inf)
        ]

    @property
    def finding(self) -> Literal["holds", "degraded", "too-few"]:
        return "degraded" if self.degraded_columns else "holds" if self.outlets else "too-few"


@dataclass(frozen=True)
class ModelComparison:
    """Both models' errors on the same steps, which neither had been trained on when it predicted them."""

    plant: Plant
    start: datetime
    end: datetime  # exclusive
    old: dict[str, OutletCheck]  # by column
    new: dict[str, OutletCheck]

    @property
    def finding(self) -> Literal["better", "similar", "worse", "too-few"]:
        """Compare the geometric mean error of the outlet turbidities, or else of all compared measures."""
        columns = [column for column in self.new if self.plant.get_outlet(column).is_turbidity] or list(self.new)
        if not columns:
            return "too-few"
        ratio = np.exp(
            np.mean([np.log((self.new[name].error + 1e-9) / (self.old[name].error + 1e-9)) for name in columns])
        )
        return "worse" if ratio > _SIMILAR_ERROR_RATIO else "better" if ratio < 1 / _SIMILAR_ERROR_RATIO else "similar"


def check_predictions(
    model: DosingModel, log: ProcessLog, start: datetime | None = None, end: datetime | None = None
) -> PredictionCheck:
    """Score the outlet predictions at the applied doses, by default in the log's last four weeks.

    Steps that the model was trained on are excluded, and at least `MIN_PERIOD` must remain.
    """
    plant = model.plant
    validate_log(log, plant)
    end = min(end or datetime.max, _get_log_end(log))
    start = min(max(start or end - RECENT_PERIOD, model.trained_until, log.times[0].item()), end)
    if end - start < MIN_PERIOD:
        return PredictionCheck(plant, start, end, {}, {})
    first_row, stop = (log.find_step_index(np.datetime64(time, "s")) for time in (start, end))
    history_start = max(first_row - model.history_steps, 0)
    scaled_log = screen_log(log.slice_steps(history_start, stop), plant, model.scalers)[0]
    predicted, outlets, test_errors = predict_outlets(model, scaled_log, first_row - history_start), {}, {}
    for column in model.dose_effect.controlled_columns or plant.outlet_columns:
        values, test_score = log[column][first_row:stop], model.evaluation.outlets[column]
        values = np.where(model.scalers[column].sensor.is_impossible(values), np.nan, values)
        measured = shift_rows(values, -plant.count_delay_steps(plant.get_outlet(column)))
        if outlet := _score_outlet(measured, predicted[column]):
            outlets[column] = outlet
        if test_outlet := _score_outlet(test_score.measured, test_score.predicted):
            test_errors[column] = test_outlet.error
    return PredictionCheck(plant, start, end, outlets, test_errors)


def can_compare_models(model: DosingModel, log: ProcessLog) -> bool:
    """Return whether `log` has enough steps after the training of `model` for `retrain_model`."""
    return _get_log_end(log) - max(model.trained_until, log.times[0].item()) >= 2 * MIN_PERIOD


def retrain_model(
    old: DosingModel,
    log: ProcessLog,
    plant: Plant | None = None,
    settings: TrainingSettings | None = None,
    trials: Sequence[DoseTrial] = (),
    progress: Progress = NULL_PROGRESS,
) -> tuple[DosingModel, ModelComparison]:
    """Train a successor of `old` on all of `log`, with its trials and `trials`, and by default its plant and settings.

    The test period is the later half of the steps that `old` has not seen, and at most `RECENT_PERIOD`.
    """
    validate_log(log, old.plant)
    if not can_compare_models(old, log):
        message = _(
            "{file} ends at {last}. Comparing two models needs {days} days of the log after {time}, the end of the old "
            "model's training. Train a new model instead."
        )
        fields = {"last": log.times[-1].item(), "days": 2 * MIN_PERIOD.days, "time": old.trained_until}
        raise InputError(message.format(file=log.source, **fields))
    end, first_time = _get_log_end(log), log.times[0].item()
    start = end - min((end - max(old.trained_until, first_time)) / 2, RECENT_PERIOD)
    earlier_results = [result for result in old.trial_results if result.trial.start < first_time]
    known_starts = {result.trial.start for result in earlier_results}
    by_start = {trial.start: trial for trial in (*old.trials, *trials) if trial.start not in known_starts}
    new = train_model(
        log,
        plant or old.plant,
        replace(settings or old.settings, test_from=None),
        progress,
        list(by_start.values()),
        holdout_from=start,
        earlier_results=earlier_results,
    )
    first_row = log.find_step_index(new.split_times[1])
    predicted = predict_outlets(old, screen_log(log, old.plant, old.scalers)[0], first_row)
    old_scores, new_scores = {}, {}
    for column in (column for column in new.dose_effect.controlled_columns if column in predicted):
        score = new.evaluation.outlets[column]
        measured = np.where(np.isfinite(predicted[column].center + score.predicted.center), score.measured, np.nan)
        old_score, new_score = (_score_outlet(measured, interval) for interval in (predicted[column], score.predicted))
        if old_score and new_score:
            old_scores[column], new_scores[column] = old_score, new_score
    return new, ModelComparison(new.plant, new.split_times[1].item(), end, old_scores, new_scores)


def _get_log_end(log: ProcessLog) -> datetime:
    return log.times[-1].item() + timedelta(seconds=log.step_seconds)


def _score_outlet(measured: FloatArray, predicted: PredictionInterval) -> OutletCheck | None:
    is_valid = np.isfinite(errors := predicted.center - measured)
    if is_valid.sum() < _MIN_READING_COUNT:
        return None
    coverage = ((predicted.low <= measured) & (measured <= predicted.high))[is_valid].mean()
    errors = errors[is_valid]
    return OutletCheck(len(errors), float(np.median(np.abs(errors))), float(np.median(errors)), float(coverage))
