"""Read a file into sheets. The format is detected from the content, because suffixes are often wrong."""

import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.progress import NULL_PROGRESS, Progress
from hydrogui.core.tables.cells import Sheet
from hydrogui.core.tables.errors import prefix_error_location
from hydrogui.core.tables.formats.delimited import parse_text_sheet
from hydrogui.core.tables.formats.markup import is_markup, parse_markup_sheets
from hydrogui.core.tables.formats.text_format import HEAD_BYTES, TextFormat, detect_delimiter, detect_file_encoding
from hydrogui.core.tables.formats.waterml import is_waterml, parse_waterml_sheet
from hydrogui.core.tables.formats.workbooks import is_workbook, parse_workbook_sheets
from hydrogui.core.tables.limits import MAX_FILE_BYTES, MEGABYTE


@contextmanager
def report_file_errors(name: str) -> Iterator[None]:
    """Re-raise an `InputError` or `OSError` as an `InputError` prefixed with the file's `name`."""
    try:
        yield
    except InputError as error:
        raise prefix_error_location(error, name) from error
    except OSError as error:
        if isinstance(error, FileNotFoundError):
            cause = _("There is no such file.")
        elif isinstance(error, PermissionError):
            cause = _("The file is locked by another program, or you may not read it. Close it there and try again.")
        else:
            cause = _("The file could not be read: {cause}.").format(cause=error.strerror or error)
        raise InputError(f"{name}: {cause}") from error


def read_file_bytes(path: Path, max_bytes: int | None = None) -> bytes:
    """Read the first `max_bytes` bytes, or the whole file if it is within the size limit."""
    status = path.stat()
    if stat.S_ISDIR(status.st_mode):
        raise InputError(_("This is a directory, not a file."))
    if path.name.startswith("~$"):
        raise InputError(_("This is the lock file that Excel keeps beside an open workbook. Open the workbook itself."))
    if max_bytes is None and status.st_size > MAX_FILE_BYTES:
        message = _("The file is {size:,} MB; the limit is {limit:,} MB. Split it.")
        raise InputError(message.format(size=status.st_size // MEGABYTE, limit=MAX_FILE_BYTES // MEGABYTE))
    with path.open("rb") as file:
        data = file.read(max_bytes or status.st_size or MAX_FILE_BYTES)  # a pipe has no size
    if not data or data.isspace():
        raise InputError(_("The file is empty."))
    return data


def parse_sheets(
    data: bytes, sheet: str = "", encoding: str = "", delimiter: str = "", progress: Progress = NULL_PROGRESS
) -> Iterator[Sheet]:
    """Yield the sheet named `sheet`, or all visible sheets."""
    if is_workbook(data):
        yield from parse_workbook_sheets(data, sheet, progress)
    elif is_markup(data) and is_waterml(data):
        yield parse_waterml_sheet(data)
    elif is_markup(data):
        yield from parse_markup_sheets(data, sheet, encoding, progress)
    else:
        yield parse_text_sheet(data, encoding, delimiter)


def detect_text_format(path: Path, encoding: str = "") -> TextFormat | None:
    """Detect the format of a text file without loading all of it. Return None for a workbook or markup."""
    head = read_file_bytes(path, HEAD_BYTES)
    if is_workbook(head) or is_markup(head):
        return None
    encoding = encoding or detect_file_encoding(path, head)
    text = head.decode(encoding, "replace")
    delimiter, lines = detect_delimiter(text.lstrip("\ufeff")), text[: max(map(text.rfind, "\r\n")) + 1] or text
    # Exports put a tab before a timestamp so that Excel does not reformat it.
    if delimiter == "\t" and detect_delimiter(re.sub(r"(?m)^\t", "", lines)) == ",":
        delimiter = ","
    return TextFormat(encoding, delimiter, lines)
