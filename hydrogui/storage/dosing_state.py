"""The dosing state that a project saves."""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Literal

import numpy as np

from hydrogui.core.dosing import (
    TRAINING_METHODS,
    DosingModel,
    JarTestRecord,
    ModelComparison,
    Scenario,
    TrainingSettings,
    compute_fingerprint,
    restore_trained_model,
    update_model,
)
from hydrogui.core.dosing.plant import Plant, needs_retraining
from hydrogui.core.dosing.trials import DoseTrial, validate_trials
from hydrogui.core.errors import InputError
from hydrogui.core.tables.logs import LogLayout, LogSurvey
from hydrogui.core.timeseries import ProcessLog

_RESERVE_KEY = "reserve"


@dataclass(frozen=True)
class LogFiles:
    """The source files of a log, for reading it again with different columns."""

    paths: tuple[str, ...]
    survey: LogSurvey


@dataclass(frozen=True, eq=False)
class DosingState:
    log: ProcessLog | None = None  # before cleaning
    plant: Plant | None = None
    log_files: LogFiles | None = None  # None for the sample
    settings: TrainingSettings = field(default_factory=TrainingSettings)  # without the jar tests
    models: dict[str, DosingModel] = field(default_factory=dict)  # by training method, and `reserve_model`
    jar_tests: tuple[JarTestRecord, ...] = ()
    scenarios: tuple[Scenario, ...] = ()
    trials: tuple[DoseTrial, ...] = ()  # approved, oldest first
    comparison: ModelComparison | None = None  # of the active and the reserve model

    @property
    def ordered_models(self) -> tuple[DosingModel, ...]:
        """The trained models, guarded first."""
        return tuple(self.models[method] for method in TRAINING_METHODS if method in self.models)

    @property
    def active_model(self) -> DosingModel | None:
        """The model used for advice."""
        return next(iter(self.ordered_models), None)

    @property
    def reserve_model(self) -> DosingModel | None:
        """The model that the active one replaced, kept for rollback."""
        return self.models.get(_RESERVE_KEY)

    @property
    def evaluated_models(self) -> tuple[DosingModel, ...]:
        """`ordered_models` with the operating settings that their evaluations refer to."""
        return tuple(map(restore_trained_model, self.ordered_models))

    def with_updated_models(self, plant: Plant) -> DosingState:
        """Give the models the operating settings of `plant`. Raises `InputError` if it has other columns."""
        models = {method: update_model(model, plant) for method, model in self.models.items()}
        return self if models == self.models else replace(self, models=models)

    def compare_operating_settings(self) -> Literal["same", "different", "incompatible"]:
        """Compare the operating settings of the project's plant with those of the models."""
        if self.plant is None or any(model.plant.simulated != self.plant.simulated for model in self.ordered_models):
            return "incompatible"
        try:
            return "same" if self.with_updated_models(self.plant) is self else "different"
        except InputError:
            return "incompatible"

    def with_edited_plant(self, plant: Plant) -> DosingState:
        """Replace the plant. Models that had its operating settings get the new ones; others keep their own."""
        edited = replace(self, plant=plant)
        if (self.compare_operating_settings(), edited.compare_operating_settings()) == ("same", "different"):
            return edited.with_updated_models(plant)
        return edited

    def with_model(self, model: DosingModel) -> DosingState:
        """Add `model`. Keep the other method's model if the two are comparable, and a replaced one for rollback."""
        models: dict[str, DosingModel] = {
            other.settings.method: other for other in self.ordered_models if model.is_comparable_to(other)
        }
        state, old = replace(self, models={**models, model.settings.method: model}), self.active_model
        is_replaced = old not in (None, *state.ordered_models)
        is_replaced &= old is not None and compute_fingerprint(old) != compute_fingerprint(model)
        reserve = old if is_replaced else self.reserve_model
        if (
            not reserve
            or reserve.plant.simulated != model.plant.simulated
            or needs_retraining(reserve.plant, model.plant)
        ):
            return replace(state, comparison=None)
        reserve_models = {_RESERVE_KEY: update_model(reserve, model.plant)}
        return replace(state, models=state.models | reserve_models, comparison=None if is_replaced else self.comparison)

    def with_retrained_model(self, model: DosingModel, comparison: ModelComparison) -> DosingState:
        """Add the successor of the active model. It becomes the reserve instead if it predicts worse."""
        state = replace(self.with_model(model), comparison=comparison)
        return state.with_swapped_models() if comparison.finding == "worse" else state

    def with_swapped_models(self) -> DosingState:
        """Exchange the active and the reserve model."""
        if not (reserve := self.reserve_model) or not self.active_model:
            return self
        return replace(self, models={reserve.settings.method: reserve, _RESERVE_KEY: self.active_model})

    def list_trials(self, plant: Plant) -> tuple[DoseTrial, ...]:
        """Return the approved trials of `plant` and those that the active model has learned from, oldest first."""
        known = {
            trial.start: trial for trial in (*(self.active_model.trials if self.active_model else ()), *self.trials)
        }
        trials = (known[start] for start in sorted(known))
        return tuple(trial for trial in trials if trial.is_for_plant(plant) and trial.simulated == plant.simulated)

    def find_trial(self, time: datetime) -> DoseTrial | None:
        """Return the active model's trial that is running at `time`."""
        trials = self.list_trials(self.active_model.plant) if self.active_model else ()
        return next((trial for trial in trials if trial.is_running(time)), None)

    def with_trial(self, trial: DoseTrial) -> DosingState:
        """Add `trial`, which supersedes any that it overlaps. Raises `InputError` if it does not fit the model."""
        if model := self.active_model:
            validate_trials([trial], model.plant)
        trials = [trial]
        for other in self.trials:
            if other.simulated != trial.simulated or (other.start > trial.start and other.start >= trial.end):
                trials.append(other)
            elif other.start < trial.start:
                trials.append(other.stop_at(trial.start) if trial.block_count else other)
        return replace(self, trials=tuple(sorted(trials, key=lambda item: item.start)))

    def without_trial(self, trial: DoseTrial) -> DosingState:
        return replace(self, trials=tuple(other for other in self.trials if other != trial))

    def list_logged_trials(self) -> tuple[DoseTrial, ...]:
        """Return the trials of which the log has at least one step."""
        if self.log is None or self.plant is None:
            return ()
        first, last = self.log.times[[0, -1]].tolist()
        step = timedelta(seconds=self.log.step_seconds)
        return tuple(
            trial for trial in self.list_trials(self.plant) if max(trial.start, first) + step <= min(trial.end, last)
        )

    def build_training_settings(self) -> TrainingSettings:
        jar_tests = tuple(record.test for record in self.jar_tests if self.plant and record.is_for_plant(self.plant))
        return replace(self.settings, jar_tests=jar_tests)

    def find_training_log(self, model: DosingModel) -> ProcessLog | None:
        """Return the project's log if it is the training log of `model` or an extension of it."""
        log, recent, dose = self.log, model.recent_log, model.plant.dose.column
        if log is None or log.step_seconds != recent.step_seconds or set(model.plant.columns) - set(log.columns):
            return None
        start = log.find_step_index(recent.times[0])
        overlap = log.slice_steps(start, start + len(recent) - 1)  # the last step may have been incomplete
        return log if np.array_equal(overlap[dose], recent[dose][:-1], equal_nan=True) else None

    def is_up_to_date(self, model: DosingModel) -> bool:
        """Return whether retraining would reproduce `model`. Always true in a project without a log."""
        if self.log is None:
            return True
        settings = replace(self.build_training_settings(), method=model.settings.method)
        is_same_period = np.array_equal(self.log.times[[0, -1]], model.split_times[[0, -1]])
        is_same_log = is_same_period and self.find_training_log(model) is not None
        has_all_trials = model.settings.test_from is not None or set(self.list_logged_trials()) <= set(model.trials)
        return is_same_log and has_all_trials and self.plant == model.evaluated_plant and settings == model.settings

    def has_data_for(self, plant: Plant) -> bool:
        """Return whether the log already contains everything that reading its files for `plant` would produce."""
        layout = plant.to_log_layout()
        if self.plant is None or set(layout.columns) - set(self.plant.columns):
            return False
        if self.log and self.log.individual_readings and set(plant.outlet_columns) - set(self.plant.outlet_columns):
            return False

        def normalize_layout(other: LogLayout) -> tuple[LogLayout, list[tuple[bool, bool]]]:
            flags = [(column in other.zero_is_missing, column in other.forward_filled) for column in layout.columns]
            return replace(other, columns=layout.columns, zero_is_missing=(), forward_filled=()), flags

        return normalize_layout(self.plant.to_log_layout()) == normalize_layout(layout)
