"""Atomic file output, CSV output and wildcard expansion."""

import csv
import glob
import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.output_paths import validate_replaceable
from hydrogui.core.temporary_files import create_temporary_file, delete_orphaned_files


def expand_wildcards(paths: Iterable[Path]) -> list[Path]:
    """Replace each path that contains `*` or `?` with its sorted matches, which Windows shells leave to the program.

    Brackets are literal, and Excel's `~$` lock files never match. A pattern without a match raises `InputError`.
    """
    expanded: list[Path] = []
    for path in paths:
        if set("*?").isdisjoint(str(path)) or path.exists():
            expanded.append(path)
            continue
        matches = map(Path, glob.glob(str(path).replace("[", "[[]")))  # noqa: PTH207
        if not (files := sorted(match for match in matches if not match.name.startswith("~$"))):
            raise InputError(_("No file matches {pattern}.").format(pattern=path))
        expanded += files
    return expanded


@contextmanager
def write_atomically(path: Path, before_replace: Callable[[], object] = lambda: None) -> Iterator[Path]:
    """Yield a temporary path that atomically replaces `path` if the block succeeds. `OSError` becomes `InputError`.

    An existing file keeps its permissions, and a read-only one is rejected. `before_replace` may raise to keep `path`.
    """
    validate_replaceable(path)
    target = path.resolve()
    try:
        temporary_path = create_temporary_file(target)
        try:
            delete_orphaned_files(temporary_path)
            yield temporary_path
            with temporary_path.open("r+b") as file:
                os.fsync(file.fileno())
            before_replace()
            temporary_path.replace(target)
        finally:
            with suppress(OSError):
                temporary_path.unlink()
    except OSError as error:
        message = _("{file} could not be written: {cause}. If it is open in another program, close it there.")
        if not isinstance(error, PermissionError):
            message = _("{file} could not be written: {cause}.")
        raise InputError(message.format(file=path, cause=error.strerror or error)) from error


def format_csv_cell(value: object) -> str:
    """Format a cell for CSV or the clipboard: NaN and None are empty, and formula-like text gets a leading `'`."""
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.12g}"
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")):
        return "'" + value
    return "" if value is None else str(value)


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [[format_csv_cell(cell) for cell in row] for row in (header, *rows)]
    # Excel needs a byte-order mark to decode UTF-8. ASCII files omit it, since some scripts do not expect one.
    is_ascii = all("".join(line).isascii() for line in lines)
    with (
        write_atomically(path) as temporary_path,
        temporary_path.open("w", encoding="utf-8" if is_ascii else "utf-8-sig", newline="") as file,
    ):
        csv.writer(file, lineterminator="\n").writerows(lines)
