"""File dialogs that open in the last used directory. `filters` maps a description to its glob patterns."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Protocol, runtime_checkable

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.output_paths import validate_not_source, validate_replaceable, validate_suffix
from hydrogui.state.preferences import load_preference, save_preference

_Mode = QFileDialog.FileMode
_Button = QMessageBox.StandardButton


@runtime_checkable
class ExportContext(Protocol):
    """What a widget that writes files needs from the tab that contains it."""

    def list_source_paths(self) -> list[Path]: ...
    def recompute_if_stale(self) -> bool: ...


def find_export_context(widget: QObject | None) -> ExportContext | None:
    while widget is not None:
        if isinstance(widget, ExportContext):
            return widget
        widget = widget.parent()
    return None


def _map_filters_to_suffixes(filters: Mapping[str, str]) -> dict[str, str]:
    return {f"{text} ({patterns})": patterns.split()[0].removeprefix("*") for text, patterns in filters.items()}


def _run_dialog(
    parent: QWidget,
    title: str,
    filters: Mapping[str, str],
    mode: _Mode,
    name: str = "",
    on_suffix_selected: Callable[[str], object] = lambda suffix: None,
) -> list[Path]:
    suffixes = _map_filters_to_suffixes(filters)
    dialog = QFileDialog(parent, title, load_preference("folder", str(Path.home())), ";;".join(suffixes))
    dialog.setFileMode(mode)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly, mode == _Mode.Directory)
    if mode == _Mode.AnyFile:
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(next(iter(suffixes.values())))
        dialog.filterSelected.connect(lambda name_filter: dialog.setDefaultSuffix(suffixes[name_filter]))
        dialog.selectFile(re.sub(r'[\\/:*?"<>|]+', " ", name).strip(" ."))
    paths = list(map(Path, dialog.selectedFiles())) if dialog.exec() else []
    if suffix := suffixes.get(dialog.selectedNameFilter()):
        on_suffix_selected(suffix)
    dialog.deleteLater()
    if paths:
        save_preference("folder", str(paths[0].parent))
    return paths


def prompt_open_paths(parent: QWidget, title: str, filters: Mapping[str, str], multiple: bool = False) -> list[Path]:
    return _run_dialog(parent, title, filters, _Mode.ExistingFiles if multiple else _Mode.ExistingFile)


def prompt_directory(parent: QWidget, title: str) -> Path | None:
    return next(iter(_run_dialog(parent, title, {}, _Mode.Directory)), None)


def prompt_save_path(parent: QWidget, title: str, filters: Mapping[str, str], name: str) -> Path | None:
    """Return a path with a suffix of `filters`, or None if it is cancelled or rejected with a message.

    `name` is the default file name, without a suffix. The sources of the tab that contains `parent` are rejected.
    """
    suffixes = list(_map_filters_to_suffixes(filters).values())
    selected_suffixes = suffixes[:1]
    if not (paths := _run_dialog(parent, title, filters, _Mode.AnyFile, name, selected_suffixes.append)):
        return None
    # The dialog adds no suffix to a name with a dot, such as "Fen 2027.01", and confirms only the name as typed.
    is_complete = paths[0].suffix.lower() in suffixes
    path = paths[0] if is_complete else paths[0].with_name(paths[0].name + selected_suffixes[-1])
    try:
        _validate_save_path(parent, paths[0], path, suffixes)
    except InputError as error:
        QMessageBox.warning(parent, title, str(error))
        return None
    if is_complete or not path.exists():
        return path
    question = _("{file} already exists. Replace it?").format(file=path.name)
    answer = QMessageBox.question(parent, title, question, _Button.Yes | _Button.No, _Button.No)
    return path if answer == _Button.Yes else None


def _validate_save_path(parent: QWidget, typed_path: Path, path: Path, suffixes: Sequence[str]) -> None:
    if context := find_export_context(parent):
        validate_not_source(path, context.list_source_paths())
    validate_suffix(typed_path, suffixes, allow_unknown=True)
    validate_replaceable(path)
