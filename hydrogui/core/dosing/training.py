"""Train a model on the start of a plant's log, evaluate it on the rest, and by default refit it on the whole log."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np
lazy from threadpoolctl import threadpool_limits

from hydrogui.core.arrays import TimeArray
from hydrogui.core.dosing.evaluation import Evaluation
from hydrogui.core.dosing.model import Advisor
from hydrogui.core.dosing.plant import Plant
from hydrogui.core.dosing.preprocessing import CleaningReport, clean_log
from hydrogui.core.dosing.settings import CleaningSettings, EpochLoss, TrainingSettings
from hydrogui.core.dosing.trials import DoseTrial, TrialResult
from hydrogui.core.i18n import _
from hydrogui.core.progress import NULL_PROGRESS, Progress, ProgressRange
from hydrogui.core.timeseries import ProcessLog
lazy from hydrogui.core.dosing.evaluation import evaluate_advisor, update_evaluation
lazy from hydrogui.core.dosing.model import fit_advisor, prepare_training, use_single_thread, validate_training_period
lazy from hydrogui.core.dosing.trials import analyze_trial, apply_trial_results, validate_trials

RECENT_LOG_STEPS = 1440


@dataclass(frozen=True, eq=False)
class DosingModel(Advisor):
    evaluation: Evaluation
    losses: tuple[EpochLoss, ...]
    cleaning_report: CleaningReport
    split_times: TimeArray  # the log's first step, the first step of the test period, and the last step
    recent_log: ProcessLog  # the end of the uncleaned log, the default history for what-if queries
    trained_plant: Plant | None = None  # the plant in training, if `update_model` has changed `plant` since
    is_refitted: bool = False  # training continued on the whole log after the evaluation
    trial_results: tuple[TrialResult, ...] = ()  # of the trials that the model has learned from, oldest first

    @property
    def trained_until(self) -> datetime:
        """The start of the first step that the model has not been trained on."""
        _first, test_start, last = self.split_times
        return (last + np.timedelta64(self.plant.step_seconds, "s") if self.is_refitted else test_start).item()

    @property
    def trials(self) -> tuple[DoseTrial, ...]:
        return tuple(result.trial for result in self.trial_results)

    @property
    def evaluated_plant(self) -> Plant:
        return self.trained_plant or self.plant

    @property
    def simulated(self) -> bool:
        return self.recent_log.simulated

    def is_comparable_to(self, other: DosingModel) -> bool:
        """Return whether both models were evaluated on the same plant and test period."""
        has_same_doses = np.array_equal(self.evaluation.applied_doses, other.evaluation.applied_doses, equal_nan=True)
        is_same_plant = self.evaluated_plant == other.evaluated_plant
        return is_same_plant and np.array_equal(self.split_times, other.split_times) and has_same_doses


def compute_fingerprint(model: DosingModel) -> str:
    """Return a hash that identifies a training run and is stable across saving and loading."""
    data = model.evaluation.advice.dose.tobytes() + model.margins.safety_interval.tobytes()
    return hashlib.sha256(data).hexdigest()[:16]


def train_model(
    log: ProcessLog,
    plant: Plant,
    settings: TrainingSettings | None = None,
    progress: Progress = NULL_PROGRESS,
    trials: Sequence[DoseTrial] = (),
    *,
    holdout_from: datetime | None = None,
    earlier_results: Sequence[TrialResult] = (),
) -> DosingModel:
    """Clean, train, calibrate, evaluate and refit. Publishes an `EpochLoss` after every epoch before the refit.

    Nothing from `settings.test_from` onward is trained on. `holdout_from` moves the test period but keeps the refit.
    `earlier_results` are those of trials that ended before the start of `log`.
    """
    settings, simulated = settings or TrainingSettings(), log.simulated or plant.simulated
    log, plant = replace(log, simulated=simulated), replace(plant, simulated=simulated)
    progress.report(0, _("Cleaning the log"))
    cleaning = settings.cleaning if settings.is_guarded else CleaningSettings(three_sigma=True)
    test_from, is_refitted = settings.test_from or holdout_from, settings.test_from is None
    cleaned = clean_log(log, plant, cleaning, test_from)
    validate_training_period(cleaned, plant)
    trials, split = sorted(set(trials), key=lambda trial: trial.start), cleaned.test_start_index
    validate_trials(trials, plant)
    is_trial = np.any([np.zeros(len(log), bool), *(trial.flag_steps(log.times) for trial in trials)], axis=0)
    # This also rejects a trial that the log does not cover, before any time is spent on training.
    final_results = (*earlier_results, *(analyze_trial(trial, log, plant) for trial in trials))
    training_log = log.slice_steps(0, split)
    started_trials = (trial for trial in trials if trial.flag_steps(training_log.times).any())
    results = (*earlier_results, *(analyze_trial(trial, training_log, plant) for trial in started_trials))
    has_new_trial = bool(is_trial[split:].any())
    fit_end = 0.92 if not is_refitted else 0.6 if has_new_trial else 0.76
    # In this order, torch is loaded before `threadpool_limits` looks for BLAS libraries.
    with use_single_thread(), threadpool_limits(1, "blas"):
        data, advisor = prepare_training(log, cleaned, plant, settings, is_trial)
        advisor = replace(advisor, dose_effect=apply_trial_results(advisor.dose_effect, results, plant))
        advisor, losses = fit_advisor(data, advisor, ProgressRange(progress, 0, fit_end))
        # Storms are scored even if the 3σ rule excluded them from training.
        reference = clean_log(log, plant, None, test_from) if cleaning.three_sigma else cleaned
        evaluation = evaluate_advisor(advisor, log, reference, ProgressRange(progress, fit_end, fit_end + 0.08))
        if is_refitted:
            whole, results = replace(cleaned, test_start_index=len(log)), final_results
            data, advisor = prepare_training(log, whole, plant, settings, is_trial, (data, advisor))
            advisor = replace(advisor, dose_effect=apply_trial_results(advisor.dose_effect, results, plant))
            advisor = fit_advisor(data, advisor, ProgressRange(progress, fit_end + 0.08, 1), has_new_trial)[0]
            evaluation = update_evaluation(evaluation, advisor, log, reference, has_new_trial)
    recent = log.slice_steps(max(len(log) - RECENT_LOG_STEPS - advisor.history_steps, 0), len(log))
    return DosingModel(
        **vars(advisor),
        evaluation=evaluation,
        losses=losses,
        cleaning_report=cleaned.report,
        split_times=log.times[[0, split, -1]],
        recent_log=replace(
            recent,
            columns={column: recent[column].copy() for column in plant.columns},
            notes=(),
            individual_readings={},
        ),
        is_refitted=is_refitted,
        trial_results=results,
    )
