"""Find where the complete cells end in a text file that another program is still writing."""

import io
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hydrogui.core.tables.formats import TextFormat

_TAIL_BYTES = 2**16
_PADDING = "\x1a\0"  # the DOS end-of-file mark, and space that a logger has allocated in advance
_NEWLINE_UNITS = (0x0A, 0x0D, 0x0A00, 0x0D00)  # in either byte order
_MIN_FORMAT_ROWS = 20  # that show the format of the last column
_MAX_FLAG_COUNT = 8
_NUMBER = re.compile(r"[-+]?\d*(?:[.,](\d*))?")


class FileExtent(NamedTuple):
    byte_count: int  # later bytes are incomplete, or were appended after the measurement
    is_truncated: bool = False


def measure_complete_extent(path: Path, text: TextFormat, drops_whole_row: bool) -> FileExtent:
    """Exclude the incomplete cell of an unterminated last line, or that line if `drops_whole_row`."""
    unit = len("\n\n".encode(text.encoding)) - len("\n".encode(text.encoding))  # bytes per code unit
    with path.open("rb") as file:
        bom, size = file.read(unit if unit > 1 else 0), file.seek(0, io.SEEK_END)
        start = file.seek(max(size - _TAIL_BYTES, 0) // unit * unit)
        tail = file.read(size - start)
    newlines = np.flatnonzero(np.isin(np.frombuffer(tail, f"u{unit}", len(tail) // unit), _NEWLINE_UNITS))
    if not len(newlines):
        return FileExtent(size)
    line_start = unit * (int(newlines[-1]) + 1)
    bom = bom if not bom.decode(text.encoding, "replace") else b""
    line = (bom + tail[line_start:]).decode(text.encoding, "replace").rstrip(_PADDING)
    if not line.strip():
        return FileExtent(start + line_start if start + line_start else size)
    previous_lines = (bom + tail[:line_start]).decode(text.encoding, "replace").splitlines()[1:]
    if _is_incomplete(line, list(filter(None, previous_lines)), text.delimiter):
        line = "" if drops_whole_row or text.delimiter == " " or "\ufffd" in line[:-2] else line
        line = line.rpartition(text.delimiter)[0]
        while line.count('"') % 2:
            line = line.rpartition(text.delimiter)[0]
        is_truncated = True
    elif "\ufffd" in line:
        return FileExtent(size)
    else:
        is_truncated = False
    line_bytes = len(line.encode(text.encoding)) - len("".encode(text.encoding))
    return FileExtent(start + line_start + line_bytes, is_truncated)


def _is_incomplete(line: str, previous_lines: list[str], delimiter: str) -> bool:
    """Many complete files lack the final newline, so the line itself must differ from the `previous_lines`."""
    if line.endswith("\ufffd"):  # part of a multibyte character
        return True
    if len(previous_lines) < 3:
        return False
    if line.count('"') % 2 and not any(previous.count('"') % 2 for previous in previous_lines[-3:]):
        return True
    split_at = None if delimiter == " " else delimiter
    cells, rows = line.split(split_at), [previous.split(split_at) for previous in previous_lines]
    if len(cells) < min(map(len, rows[-3:])):
        return delimiter != " "  # whitespace does not mark an empty last cell
    last_cells = [row[-1].strip() for row in rows if len(row) == len(cells)]
    return len(last_cells) >= _MIN_FORMAT_ROWS and _is_prefix_of_format(cells[-1].strip(), set(last_cells))


def _is_prefix_of_format(cell: str, previous_cells: set[str]) -> bool:
    """Whether `cell` has fewer decimals than every previous number, or is the beginning of one of a few flags."""
    if cell in previous_cells:
        return False
    if len(previous_cells) <= _MAX_FLAG_COUNT and any(previous.startswith(cell) for previous in previous_cells):
        return True
    if not cell or not (number := _NUMBER.fullmatch(cell)):
        return False
    decimal_counts = [len(match[1] or "") for match in map(_NUMBER.fullmatch, previous_cells - {"", "-"}) if match]
    return number[1] == "" or len(number[1] or "") < min(decimal_counts, default=0)
