"""Rejects output paths at which writing would destroy other work. Each check raises `InputError`."""

import os
import stat
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _

# Suffixes that name a file format. Any other text after a dot, as in "Fen 2027.01", is part of the name.
FORMAT_SUFFIXES = frozenset(
    {".hydrogui", ".hgdose", ".toml", ".sqlite", ".csv", ".tsv", ".txt", ".log", ".rdb", ".json", ".xml", ".html"}
    | {".htm", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".docx", ".doc", ".pdf", ".png", ".svg", ".jpg", ".zip"}
    | {".hgtrial"}
)


def validate_suffix(path: Path, suffixes: Collection[str], allow_unknown: bool = False) -> None:
    """Require one of `suffixes` or none. With `allow_unknown`, reject only the suffix of another known format."""
    suffix = path.suffix.lower()
    if suffix and suffix not in suffixes and (suffix in FORMAT_SUFFIXES or not allow_unknown):
        raise InputError(_("{file} must end in one of {endings}.").format(file=path, endings=", ".join(suffixes)))


def validate_not_source(path: Path, source_paths: Iterable[Path]) -> None:
    """Reject `path` if it is one of `source_paths`, under any spelling or link."""
    for source_path in source_paths:
        with suppress(OSError):  # a missing file cannot be overwritten
            if path.samefile(source_path):
                message = _("{file} is one of the inputs. Choose another name for the output.")
                raise InputError(message.format(file=path))


def validate_replaceable(path: Path) -> None:
    """Reject a read-only or special file, which a rename would replace regardless of its permissions and type."""
    try:
        mode = path.stat().st_mode
    except OSError:  # a missing file is created, and the write reports any other cause
        return
    if not stat.S_ISREG(mode):
        raise InputError(_("{file} could not be written: it is not a regular file.").format(file=path))
    # `os.access` alone is always true for root.
    if not mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH) or not os.access(path, os.W_OK):
        raise InputError(_("{file} is read-only, and was not changed. Save under another name.").format(file=path))
