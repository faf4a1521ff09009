"""The encoding and the delimiter of a text table: detect them, and apply them to decode and split the text."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from hydrogui.core.encoding import decode_text, detect_encoding
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables.errors import AmbiguousInputError
from hydrogui.core.tables.limits import MEGABYTE

HEAD_BYTES = 200_000

_ENCODING_SEARCH_BYTES = 32 * MEGABYTE
_BLOCK_BYTES = 2**16
_SPACED_DECIMAL_COMMAS = re.compile(r"\s*[^\s,]+(\s+-?\d+(,\d+)?)+\s*")
_SPACED_DATE_PARTS = re.compile(r"\d{4}( +\d\d?){3}\t")  # year, month, day and hour before tab-delimited values


class TextFormat(NamedTuple):
    encoding: str  # a Python codec name
    delimiter: str  # one character; a space means any run of whitespace
    head_lines: str  # the complete lines among the first `HEAD_BYTES`


def detect_table_encoding(data: bytes) -> str:
    try:
        return detect_encoding(data)
    except InputError as error:
        message = _("This is not a table. Open an Excel workbook, an OpenDocument sheet or a CSV file.")
        raise InputError(message) from error


def detect_file_encoding(path: Path, head: bytes) -> str:
    """An ASCII head fits every encoding, so the sample then includes the first non-ASCII section of the file."""
    if len(head) == HEAD_BYTES and head.isascii() and b"\0" not in head:
        with path.open("rb") as file, suppress(InputError):
            for _index in range(_ENCODING_SEARCH_BYTES // _BLOCK_BYTES):
                if not (block := file.read(_BLOCK_BYTES)).isascii():
                    sample = block + file.read(MEGABYTE) + file.readline(MEGABYTE)
                    encoding = detect_table_encoding(head + b"\n" + sample)
                    decode_table_text(sample, encoding)  # if this fails, use UTF-8: streaming tolerates invalid bytes
                    return encoding
    return detect_table_encoding(head)


def detect_delimiter(head: str) -> str:
    """Return the delimiter that occurs in most numeric lines. Commas rank last because they may be decimal marks."""
    if declaration := re.match(r'"?sep=(.)"?\r?\n', head):
        return declaration[1]
    lines = [line for line in head.splitlines() if line and not line.startswith("#")]
    lines = [re.sub(r'"[^"]*"', "q", line) for line in lines[:50] + lines[50:][-250:]]
    numeric_lines = [line for line in lines if re.search(r"\d[^\w\s:]\d|\d{4}|^q\W", line)] or lines
    numeric_lines = [re.sub("\t?,\t?", ",", line) for line in numeric_lines]
    if 2 * sum(bool(_SPACED_DATE_PARTS.match(line)) for line in numeric_lines) > len(numeric_lines):
        return " "
    for delimiter in "\t;|,，":
        if 2 * sum(delimiter in line for line in numeric_lines) > len(numeric_lines):
            is_spaced = all(_SPACED_DECIMAL_COMMAS.fullmatch(line) for line in lines if "," in line)
            return " " if delimiter == "," and is_spaced else delimiter
    return " " if 2 * sum(len(line.split()) > 1 for line in numeric_lines) > len(numeric_lines) else ","


@contextmanager
def report_decoding_errors(encoding: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        message = _("The text is not valid {encoding}: it is damaged, truncated or in another encoding.")
        raise AmbiguousInputError(message.format(encoding=encoding), "encoding", {}, "gb18030") from error


def decode_table_text(data: bytes, encoding: str) -> str:
    with report_decoding_errors(encoding):
        return decode_text(data, encoding)


def split_rows(text: str, delimiter: str) -> list[list[str]]:
    """Return rows of any width. Raises `InputError` for an unclosed quotation mark."""
    if '"' in text:
        # An unpaired quotation mark in a comment would join the following lines into one cell.
        text = re.sub(r"(?m)^#.*", lambda line: line[0].replace('"', "") if line[0].count('"') % 2 else line[0], text)
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = list(reader)
    except csv.Error as error:
        message = _("Line {line} cannot be split into cells: it is far too long or has an unclosed quotation mark.")
        raise InputError(message.format(line=reader.line_num)) from error
    if reader.line_num > len(rows):
        for number, row in enumerate(rows, 1):
            if any(len(re.findall(rf"\n\d[^\n]*{re.escape(delimiter)}", cell)) > 1 for cell in row):
                raise InputError(_("Row {row} opens a quotation mark that is never closed.").format(row=number))
    return rows
