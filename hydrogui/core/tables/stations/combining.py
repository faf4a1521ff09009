"""Add, replace and remove the files of a `StationData`, and rename its series. One name is one series."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import combinations, count
from pathlib import Path
from typing import get_args

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables.errors import AmbiguousInputError
from hydrogui.core.tables.options import SameNamePolicy
from hydrogui.core.tables.stations.joining import validate_joinable
from hydrogui.core.tables.stations.station_data import StationData
from hydrogui.core.tables.stations.station_file import StationFile

MAX_NAME_LENGTH = 120


def combine_files(files: Sequence[StationFile], same_name: SameNamePolicy | None = None) -> StationData:
    """Combine `files`. With `same_name="separate"`, each name that several files use is prefixed with the file's."""
    if same_name not in (None, *get_args(SameNamePolicy)):
        message = _("{option} cannot be {value}; it is one of {choices}.")
        raise InputError(message.format(option="same_name", value=same_name, choices="join, separate"))
    counts = Counter(name for file in files for name in file.series_by_name)
    shared_names = [name for name, file_count in counts.items() if file_count > 1]
    if shared_names and same_name is None:
        raise _create_conflict_error(shared_names, [file for file in files if shared_names[0] in file.series_by_name])
    if same_name == "separate":
        used_names, renamed_files = set(counts), []
        for file in files:
            renamed_files.append(file.with_names(suggest_names(file, shared_names, used_names)))
            used_names.update(renamed_files[-1].series_by_name)
        files = renamed_files
    return _validate_joins(StationData(tuple(files)), shared_names)


def suggest_names(file: StationFile, names: Collection[str], used_names: Collection[str]) -> dict[str, str]:
    """Return an unused name, prefixed with that of `file`, for each of `names` that it contains."""
    suggestions: dict[str, str] = {}
    for name in file.series_by_name:
        if name in names:
            stem = " ".join(dict.fromkeys((Path(file.source).stem, name)))
            candidates = (f"{stem} {number}" if number > 1 else stem for number in count(1))
            suggestions[name] = next(c for c in candidates if c not in used_names and c not in suggestions.values())
    return suggestions


def find_name_conflicts(data: StationData, file: StationFile, previous: StationFile | None = None) -> list[str]:
    """Return the names in `file` that another file of `data` uses, except those already joined in `previous`."""
    other_names = {name for other in data.files if other is not previous for name in other.series_by_name}
    joined_names = previous.series_by_name if previous else {}
    return [name for name in file.series_by_name if name in other_names and name not in joined_names]


def inherit_names(file: StationFile, previous: StationFile) -> StationFile:
    """Give a new import of a file the names of `previous`. A new series whose name is taken that way is renamed."""
    original_names = {series.name for series in file.source_series}
    assigned_names = {new for old, new in previous.name_overrides.items() if old in original_names}
    taken_names = (original_names - previous.name_overrides.keys()) & assigned_names
    suggestions = suggest_names(file, taken_names, original_names | assigned_names)
    return replace(file, name_overrides=previous.name_overrides | suggestions)


def add_file(data: StationData | None, file: StationFile, previous: StationFile | None = None) -> StationData:
    """Append `file`, or substitute it for `previous`. A series whose name is in use is joined to that series."""
    if data is None:
        return StationData((file,))
    files = tuple(file if other is previous else other for other in data.files) if previous else (*data.files, file)
    return _validate_joins(StationData(files), file.series_by_name).with_edits_from(data)


def remove_file(data: StationData, file: StationFile) -> StationData | None:
    files = tuple(other for other in data.files if other is not file)
    return StationData(files).with_edits_from(data) if files else None


def validate_series_name(name: str) -> None:
    if not name.strip() or len(name) > MAX_NAME_LENGTH or not name.isprintable():
        message = _("A series name must be one line of 1 to {limit} characters, not “{name}”.")
        raise InputError(message.format(limit=MAX_NAME_LENGTH, name=name[:MAX_NAME_LENGTH]))


def rename_series(data: StationData, old_name: str, new_name: str) -> StationData:
    """Rename a series with its edits. If `new_name` is a series of other files, the two are joined."""
    validate_series_name(new_name)
    if old_name == new_name:
        return data
    for file in data.get_files(old_name):
        if new_name in file.series_by_name:
            raise InputError(_("{file} already has a series named {name}.").format(file=file.source, name=new_name))

    def rename_key[T](values: dict[str, T]) -> dict[str, T]:
        renamed = {new_name: values[old_name]} if old_name in values else {}
        return renamed | {name: value for name, value in values.items() if name != old_name}

    files = (file.with_names({old_name: new_name}) if old_name in file.series_by_name else file for file in data.files)
    renamed_data = _validate_joins(StationData(tuple(files)), [new_name])
    corrections = (replace(c, series_name=new_name) if c.series_name == old_name else c for c in data.corrections)
    return replace(
        renamed_data,
        corrections=tuple(corrections),
        unit_overrides=rename_key(data.unit_overrides),
        kind_overrides=rename_key(data.kind_overrides),
    )


def raise_for_name_conflicts(data: StationData, file: StationFile, previous: StationFile | None = None) -> None:
    if names := find_name_conflicts(data, file, previous):
        raise _create_conflict_error(names, [data.get_files(names[0])[0], file])


def _create_conflict_error(names: Sequence[str], files: Sequence[StationFile]) -> AmbiguousInputError:
    first, second = _label_files(files[0], files[1])
    text = _("{first} and {second} both have a series named {name}.").format(first=first, second=second, name=names[0])
    if len(names) > 1:
        text += " " + _("Other names in several files: {names}.").format(names=", ".join(names[1:10]))
    choices = {
        "join": _("one record, continued; where the files overlap, the later file counts"),
        "separate": _("different series; each name is prefixed with its file's"),
    }
    return AmbiguousInputError(text, "same_name", choices)


def _validate_joins(data: StationData, names: Collection[str]) -> StationData:
    for name in names:
        for files in combinations(data.get_files(name), 2):
            try:
                validate_joinable(*(file.series_by_name[name] for file in files))
            except InputError as error:
                first, second = _label_files(*files)
                message = _("{name} in {first} and in {second} cannot be joined. {cause}")
                raise InputError(message.format(name=name, first=first, second=second, cause=error)) from None
    return data


def _label_files(first: StationFile, second: StationFile) -> tuple[str, str]:
    """Return the file names, or the paths if those are equal."""
    if first.source == second.source:
        return first.path or first.source, second.path or second.source
    return first.source, second.source
