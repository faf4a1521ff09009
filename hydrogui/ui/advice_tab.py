"""The base class of Monitor and What-if: opens a model, its source and a trial, and records doses."""

from collections.abc import Sequence
from pathlib import Path

from hydrogui.core.dosing import DosingModel, WhatIfResult
from hydrogui.core.dosing.plant import Plant
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.state.project import Project
from hydrogui.storage.dosing_state import DosingState
from hydrogui.storage.model_file import load_model
from hydrogui.storage.trial_file import TRIAL_SUFFIX, load_trial
from hydrogui.ui.tab import Tab
from hydrogui.ui.widgets.dose_dialog import DoseDialog
from hydrogui.ui.widgets.dosing_dialogs import (
    SOURCE_SUFFIXES,
    add_model_with_confirmation,
    prompt_for_model,
    prompt_for_source,
)


class AdviceTab(Tab):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self.monitor = project.monitor
        self._pending_paths: list[Path] = []  # the model being loaded, and the files to open after it
        self.model_runner = self.create_runner(self._on_model_loaded)

    @property
    def state(self) -> DosingState:
        return self.project.dosing.value

    def prompt_files(self) -> None:
        self.open_files(prompt_for_model(self))

    def prompt_source(self) -> None:
        self.open_files(prompt_for_source(self))

    def open_files(self, paths: Sequence[Path]) -> None:
        """Open any of a model, a source and trials. A model saved from the command line may have any suffix."""
        self.notice.clear()
        other_paths = [path for path in paths if path.suffix.lower() in (*SOURCE_SUFFIXES, TRIAL_SUFFIX)]
        if model_paths := [path for path in paths if path not in other_paths]:
            self._pending_paths = [model_paths[0], *other_paths]
            self.model_runner.run(load_model, model_paths[0])
        elif other_paths and self.state.active_model is None:
            self.notice.show_message(_("Open a model first. To train one on this log, open the log on the Dosing tab."))
        else:
            for path in other_paths:
                (self._open_trial if path.suffix.lower() == TRIAL_SUFFIX else self.connect_source)(path)

    def _on_model_loaded(self, model: DosingModel) -> None:
        model_path, *other_paths = self._pending_paths
        add_model_with_confirmation(self, self.project.dosing, model, model_path)
        self.refresh()
        self.open_files(other_paths)

    def _open_trial(self, path: Path) -> None:
        try:
            self.project.dosing.set(self.state.with_trial(load_trial(path)))
        except InputError as error:
            self.notice.show_error(error)

    def connect_source(self, path: Path) -> None:
        if model := self.state.active_model:
            self.monitor.connect_source(model, path, self.state)

    def open_dose_dialog(self, plant: Plant, result: WhatIfResult, dose: float) -> DoseDialog:
        dialog = DoseDialog(self, plant, result, dose)
        dialog.recorded.connect(lambda: self.status_message_posted.emit(_("The dose is recorded in the shift log.")))
        dialog.open()
        return dialog
