"""The files that wait to be imported, and what there is to report about those already imported."""

from collections import deque
from dataclasses import dataclass, field
from pathlib import Path

from hydrogui.core.dosing.plant import infer_roles
from hydrogui.core.i18n import _
from hydrogui.core.tables import ReadOptions
from hydrogui.core.tables.stations import StationData, StationFile
from hydrogui.presentation.formatting import format_list
from hydrogui.presentation.stations import ImportAttempt, overview

_CONSEQUENTIAL_NOTES = ("no_evidence", "not_flow_values", "earlier_values", "file_name", "utc_midnight")
_MAX_LISTED_NAMES = 5


@dataclass(frozen=True)
class ImportRequest:
    source: Path | str  # a file or pasted text
    options: ReadOptions | None = None  # None selects those saved for its layout
    replaced_key: str = ""  # the `key` of the project's file that the result replaces
    is_review: bool = False  # the attempt goes to the import page even if it succeeds


@dataclass
class ImportQueue:
    requests: deque[ImportRequest] = field(default_factory=deque)
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def list_import_warnings(
    attempt: ImportAttempt, file: StationFile, old_data: StationData | None, data: StationData
) -> list[str]:
    """Describe what the user should check after `file` has changed `old_data` into `data`."""
    texts = []
    if "dose" in infer_roles(dict.fromkeys(file.series_by_name)).values():
        texts.append(_("This looks like a water plant's log. To train a dosing model, open it on the Dosing tab."))
    if attempt.used_saved_options:
        texts.append(_("This file was read with the choices that you made for an earlier one like it."))
    if any(note.category == "water_year" for note in file.notes):
        texts.append(_("Water years were taken to be named for their end. Import settings can change that."))
    if any(note.category in _CONSEQUENTIAL_NOTES for note in file.notes):
        texts.append(_("Some columns or dates had to be interpreted. Import settings shows how, and can change that."))
    if old_data:
        joined = [name for name in file.series_by_name if len(data.get_files(name)) > len(old_data.get_files(name)) > 0]
        texts += [overview.describe_join(data, name) for name in joined[:_MAX_LISTED_NAMES]]
        texts += list_removal_warnings(old_data, data)
    return texts


def list_removal_warnings(old_data: StationData, data: StationData | None) -> list[str]:
    edited_names = dict.fromkeys(correction.series_name for correction in old_data.corrections)
    if not (names := [name for name in edited_names if not (data and data.get_files(name))]):
        return []
    text = _("Series with your corrections are no longer in the project: {names}. Undo brings them back.")
    return [text.format(names=format_list(names[:_MAX_LISTED_NAMES]))]
