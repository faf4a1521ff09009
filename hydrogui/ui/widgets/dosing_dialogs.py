"""The file and confirmation dialogs that the water plant's tabs share."""

from pathlib import Path

from PySide6.QtWidgets import QMessageBox, QWidget

from hydrogui.core.dosing import DosingModel
from hydrogui.core.i18n import _
from hydrogui.state.preferences import add_recent_file
from hydrogui.state.store import Store
from hydrogui.storage.dosing_state import DosingState
from hydrogui.storage.model_file import MODEL_SUFFIX
from hydrogui.ui.widgets.file_dialogs import prompt_open_paths

LOG_SUFFIXES = (".csv", ".tsv", ".txt", ".dat", ".log", ".xlsx", ".xlsm", ".xls", ".ods")
SOURCE_SUFFIXES = (".toml", *LOG_SUFFIXES)


def prompt_for_logs(parent: QWidget, allow_multiple: bool = True) -> list[Path]:
    filters = {_("Plant logs"): " ".join(f"*{suffix}" for suffix in (*LOG_SUFFIXES, ".sqlite")), _("All files"): "*"}
    return prompt_open_paths(parent, _("Open a plant log"), filters, allow_multiple)


def prompt_for_source(parent: QWidget) -> list[Path]:
    filters = {_("Live sources and plant logs"): " ".join(f"*{suffix}" for suffix in SOURCE_SUFFIXES)}
    return prompt_open_paths(parent, _("Open a live source or a plant log"), filters)


def prompt_for_model(parent: QWidget) -> list[Path]:
    filters = {_("Dosing model"): f"*{MODEL_SUFFIX}", _("All files"): "*"}
    return prompt_open_paths(parent, _("Open a dosing model"), filters)


def add_model_with_confirmation(parent: QWidget, store: Store[DosingState], model: DosingModel, path: Path) -> None:
    """Add `model`, loaded from `path`, to `store`. Ask first if it replaces one that was trained in this project."""
    add_recent_file("models", path)
    state, new_state = store.value, store.value.with_model(model)
    loses_trained_model = any(
        state.find_training_log(old) is not None
        and not (old.settings == model.settings and old.is_comparable_to(model))
        for old in state.ordered_models
        if old not in new_state.ordered_models
    )
    question = _("Replace the model that was trained in this project?")
    if not loses_trained_model or QMessageBox.question(parent, "hydrogui", question) == QMessageBox.StandardButton.Yes:
        store.set(new_state)
