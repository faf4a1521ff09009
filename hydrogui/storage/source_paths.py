"""The paths of the files that a project was read from, and their relocation when the project has moved."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath

from hydrogui.core.resources import SAMPLE_STATION_FILE
from hydrogui.storage.project_state import ProjectState


def list_source_paths(state: ProjectState) -> list[Path]:
    data, dosing = state.station_data, state.dosing
    names = [file.path for file in data.files] if data else []
    names += [state.forecast.bulletin.template_path]
    names += dosing.log_files.paths if dosing.log_files else ()
    names += [dosing.plant.standard.path] if dosing.plant else []
    return [Path(name) for name in names if name]


def relocate_sources(state: ProjectState, saved_directory: str, directory: Path) -> ProjectState:
    """Update the paths of a project that was saved in `saved_directory` ("" if unknown) and is now in `directory`."""

    def relocate_path(path: str) -> str:
        candidates = _iter_candidates(path, saved_directory, directory) if path else ()
        # Unlike `Path.is_file`, `os.path.isfile` is False for every unreachable path.
        return next((os.path.normpath(candidate) for candidate in candidates if os.path.isfile(candidate)), path)  # noqa: PTH113

    if data := state.station_data:
        files = tuple(replace(file, path=relocate_path(file.path)) for file in data.files)
        state = replace(state, station_data=replace(data, files=files))
    if path := state.forecast.bulletin.template_path:
        bulletin = replace(state.forecast.bulletin, template_path=relocate_path(path))
        state = replace(state, forecast=replace(state.forecast, bulletin=bulletin))
    if log_files := state.dosing.log_files:
        log_files = replace(log_files, paths=tuple(map(relocate_path, log_files.paths)))
        state = replace(state, dosing=replace(state.dosing, log_files=log_files))
    return state


def _iter_candidates(path: str, saved_directory: str, directory: Path) -> Iterator[Path]:
    """Yield the possible locations, most likely first: a copy of a project prefers the copies of its files."""
    path_type: type[PurePath] = PureWindowsPath if PureWindowsPath(path).drive else PurePosixPath
    saved_path = path_type(os.path.normpath(path))
    if saved_directory and saved_path.anchor == path_type(saved_directory).anchor:
        yield directory.joinpath(*saved_path.relative_to(saved_directory, walk_up=True).parts)
    yield directory / path  # which is `path` unless that is relative
    if saved_path.parts[-3:] == SAMPLE_STATION_FILE.parts[-3:]:  # of another installation
        yield SAMPLE_STATION_FILE
    parts = saved_path.relative_to(saved_path.anchor).parts
    for index in range(len(parts)):
        yield directory.joinpath(*parts[index:])
        if index < len(parts) - 1:  # in a sibling directory
            yield directory.parent.joinpath(*parts[index:])
