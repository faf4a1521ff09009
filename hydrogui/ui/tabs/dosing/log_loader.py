"""Loads a log and its plant description, and commits them to the project only once both are valid."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from hydrogui.core.dosing import simulate_sample
from hydrogui.core.dosing.plant import (
    Plant,
    PlantDraft,
    compute_column_medians,
    create_draft,
    estimate_dose_range,
    needs_retraining,
    read_plant_log,
    validate_log,
)
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.timeseries import ProcessLog
from hydrogui.state.preferences import add_recent_file
from hydrogui.state.store import Store
from hydrogui.storage.dosing_state import DosingState, LogFiles
from hydrogui.storage.plant_file import read_plant
from hydrogui.workers.dosing_jobs import OpenLogsResult, cache_plant, open_logs, resurvey_logs
from hydrogui.workers.runner import Runner


class LogLoader(QObject):
    draft_loaded = Signal(object)  # a `PlantDraft` for the form
    origin_changed = Signal(str, str)  # the text and tone of a note on the draft's origin
    draft_rejected = Signal(object)  # the exception
    dose_range_estimated = Signal(float, float)  # the minimum and maximum, for the form
    committed = Signal()  # the project matches the form

    def __init__(self, store: Store[DosingState], parent: QObject) -> None:
        super().__init__(parent)
        self._store = store
        self.files: LogFiles | None = store.value.log_files  # those of the draft, which may not be committed yet
        self.is_committed = True
        self._pending_plant_path: Path | None = None  # a description that was opened before its log
        self._pending_plant: Plant | None = None  # the plant whose log `read_runner` is reading
        self._is_dose_range_provisional = False  # that of the draft being committed
        self._model_plant: Plant | None = None  # the one in the form, if the project has a model but no log
        self._sample_log: ProcessLog | None = None
        self.open_runner, self.read_runner, self._cache_runner = Runner(self), Runner(self), Runner(self)
        self.open_runner.finished.connect(self._on_opened)
        self.read_runner.finished.connect(self._on_log_read)
        self.read_runner.failed.connect(self.draft_rejected)
        self.read_runner.cancelled.connect(self._on_read_cancelled)

    @property
    def column_medians(self) -> dict[str, float | None]:
        """The median of every available column."""
        state = self._store.value
        log = self._sample_log or state.log or (state.active_model.recent_log if state.active_model else None)
        return self.files.survey.medians if self.files else compute_column_medians(log) if log else {}

    def take_model_draft(self) -> PlantDraft | None:
        """In a project without a log, return the draft of a model's plant that the form does not show yet."""
        state = self._store.value
        if self.files or state.plant or state.active_model is None or state.active_model.plant == self._model_plant:
            return None
        self._model_plant = state.active_model.plant
        return create_draft(self._model_plant)

    def open_files(self, log_paths: Sequence[Path], plant_path: Path | None) -> None:
        if log_paths:
            self.open_runner.run(open_logs, log_paths, plant_path or self._pending_plant_path)
        elif plant_path and (self.files or self._store.value.log):
            self.open_runner.run(read_plant, plant_path)
        elif plant_path:
            self._pending_plant_path = plant_path
            self.origin_changed.emit(_("Now open the log that {file} describes.").format(file=plant_path.name), "info")

    def open_sample(self) -> None:
        self.open_runner.run(simulate_sample)

    def _on_opened(self, result: OpenLogsResult | Plant | tuple[ProcessLog, Plant]) -> None:
        self.read_runner.cancel()
        if isinstance(result, tuple):
            self.files, (self._sample_log, plant) = None, result
            self._emit_draft(create_draft(plant))
            QTimer.singleShot(0, self, partial(self._commit, plant, self._sample_log))
        elif isinstance(result, Plant):
            self._emit_draft(draft := replace(create_draft(result), simulated=result.simulated or self.files is None))
            self.apply_draft(draft)
        else:
            self.files, self._pending_plant_path = result.files, None
            self._emit_draft(result.draft, *_describe_origin(result))
            self.apply_draft(result.draft)

    def _emit_draft(self, draft: PlantDraft, origin: str = "", tone: str = "info") -> None:
        self._is_dose_range_provisional = draft.is_dose_range_provisional
        self.draft_loaded.emit(draft)
        self.origin_changed.emit(origin, tone)

    def apply_draft(self, draft: PlantDraft) -> None:
        """Validate and commit `draft`, reading the files again if the project's log lacks data for it."""
        state = self._store.value
        self.read_runner.cancel()
        self.is_committed, self._is_dose_range_provisional = False, draft.is_dose_range_provisional
        try:
            plant = draft.to_plant()
            if self.files is None and state.log:
                validate_log(state.log, plant)
            elif self.files is None and state.active_model:
                self._commit_to_models(plant, state.active_model.plant)
                return
        except InputError as error:
            self.draft_rejected.emit(error)
            return
        if self.files is None or (self.files is state.log_files and state.has_data_for(plant)):
            self._commit(plant, state.log)
        else:
            self._pending_plant = plant
            self.read_runner.run(read_plant_log, list(map(Path, self.files.paths)), plant)

    def _commit_to_models(self, plant: Plant, model_plant: Plant) -> None:
        if needs_retraining(model_plant, plant):
            raise InputError(_("To change the columns, the step or a delay, open the log and train again."))
        state = self._store.value.with_updated_models(plant)
        self._model_plant, self.is_committed = state.ordered_models[0].plant, True
        self._store.set(state)
        self.committed.emit()

    def resurvey_files(self, draft: PlantDraft) -> None:
        """Detect the columns again, after a change to the encoding or the tag and value columns."""
        if self.files:
            self.is_committed = False
            self.open_runner.run(resurvey_logs, self.files, draft)

    def reject_draft(self, error: InputError) -> None:
        self.read_runner.cancel()
        self.is_committed = False
        self.draft_rejected.emit(error)

    def revert_draft(self) -> None:
        """Return to the project's log and plant."""
        state = self._store.value
        self.read_runner.cancel()
        self.files, self.is_committed = state.log_files, True
        self.origin_changed.emit("", "info")
        if plant := state.plant or self._model_plant:
            self.draft_loaded.emit(create_draft(plant))
        self.committed.emit()

    def _on_read_cancelled(self) -> None:
        self.draft_rejected.emit(InputError(_("Reading the log was cancelled.")))

    def _on_log_read(self, log: ProcessLog) -> None:
        assert self._pending_plant is not None and self.files is not None
        if len(self.files.paths) == 1:
            add_recent_file("logs", Path(self.files.paths[0]))
        self._commit(self._pending_plant, log)

    def _commit(self, plant: Plant, log: ProcessLog | None) -> None:
        state, settings, self.is_committed = self._store.value, self._store.value.settings, True
        if log and self._is_dose_range_provisional:
            plant = estimate_dose_range(plant, log)
            self.dose_range_estimated.emit(plant.dose.min, plant.dose.max)
        if log and settings.test_from and not log.times[0].item() < settings.test_from <= log.times[-1].item():
            settings = replace(settings, test_from=None)
        if (plant, log, self.files) != (state.plant, state.log, state.log_files):
            if self.files is state.log_files:  # the description of a newly opened log must not change a model
                state = state.with_edited_plant(plant)
            self._store.set(replace(state, log=log, plant=plant, log_files=self.files, settings=settings))
        if self.files:
            self._cache_runner.run(cache_plant, self.files.survey, plant, self._is_dose_range_provisional)
        self.committed.emit()


def _describe_origin(result: OpenLogsResult) -> tuple[str, str]:
    if result.ignored_plant_error:
        text = _("A saved description was not used, so check every field here. {error}")
        return text.format(error=result.ignored_plant_error), "error"
    if result.plant_path is None:
        text = _(
            "This description is a guess from the column names. Check each column, the limits, the dose range and "
            "the process delay before you train."
        )
        return text, "warning"
    if result.is_from_cache:
        return _("Reused the description of the last log with these columns. Check it for another plant."), "info"
    return _("Described by {file}.").format(file=result.plant_path.name), "info"
