"""Expand a command's input paths and validate its output path."""

import argparse
from pathlib import Path

from hydrogui.core.errors import InputError
from hydrogui.core.files import expand_wildcards
from hydrogui.core.i18n import _
from hydrogui.core.output_paths import validate_not_source, validate_replaceable, validate_suffix
lazy from hydrogui.storage.project_state import ProjectState
lazy from hydrogui.storage.source_paths import list_source_paths

_MULTIPLE_INPUTS = {"files", "logs"}
_SINGLE_INPUTS = {"project", "model", "plant", "source", "trial"}


def expand_input_paths(options: argparse.Namespace) -> None:
    for name in vars(options).keys() & _MULTIPLE_INPUTS:
        setattr(options, name, expand_wildcards(getattr(options, name)))
    for name in vars(options).keys() & _SINGLE_INPUTS:
        if pattern := getattr(options, name):
            path, *other_paths = expand_wildcards([pattern])
            if other_paths:
                message = _("{pattern} matches {count} files, but one file is expected.")
                raise InputError(message.format(pattern=pattern, count=len(other_paths) + 1))
            setattr(options, name, path)


def validate_output_path(options: argparse.Namespace) -> None:
    """Reject an unusable `output` before the computation starts.

    `report_suffixes` are the formats besides CSV. A command that writes no table sets `validate_output_suffix` instead.
    """
    path = options.output
    if "validate_output" in options:  # the output is a directory
        options.validate_output(path, _list_other_paths(options))
        return
    if path.is_dir() or not path.resolve().parent.is_dir():
        message = _("{file} could not be written: it is a directory, or its parent directory does not exist.")
        raise InputError(message.format(file=path))
    validate_not_source(path, _list_other_paths(options))
    if "validate_output_suffix" in options:
        options.validate_output_suffix(path)
    else:
        validate_suffix(path, (".csv", *options.report_suffixes))
    validate_replaceable(path)


def validate_not_project_source(options: argparse.Namespace, project: ProjectState) -> None:
    """Reject any path option that names a file from which `project` was read."""
    for value in vars(options).values():
        if isinstance(value, Path):
            validate_not_source(value, list_source_paths(project))


def _list_other_paths(options: argparse.Namespace) -> list[Path]:
    values = [value for name, value in vars(options).items() if name != "output"]
    items = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return [item for item in items if isinstance(item, Path)]
