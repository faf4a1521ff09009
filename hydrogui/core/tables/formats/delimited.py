"""Parse delimited text into a sheet."""

import re
from collections.abc import Sequence
from dataclasses import replace

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables.cells import Cell, Sheet, normalize_cell, transpose_rows
from hydrogui.core.tables.formats.text_format import (
    HEAD_BYTES,
    decode_table_text,
    detect_delimiter,
    detect_table_encoding,
    split_rows,
)
from hydrogui.core.tables.formats.whitespace import split_on_whitespace
from hydrogui.core.tables.limits import check_table_size
from hydrogui.core.tables.parsing import classify_header, is_number
lazy from hydrogui.core.tables.formats.arrow_csv import read_arrow_columns

DELIMITERS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
ARROW_DELIMITERS = "\t;|,"
_MIN_ARROW_BYTES = 2_000_000  # below this size, importing pyarrow takes longer than it saves


def parse_text_sheet(data: bytes, encoding: str = "", delimiter: str = "") -> Sheet:
    """An empty `encoding` or `delimiter` is detected."""
    encoding = encoding or detect_table_encoding(data)
    head = data[:HEAD_BYTES].decode(encoding, "replace").removeprefix("\ufeff")
    if re.match(r"\s*(%PDF|\{\s*[\"\\]|\[\s*[{\[])", head):
        raise InputError(_("This is a web page or document, not a table. Save its table from Excel as .xlsx or CSV."))
    delimiter, words = delimiter or detect_delimiter(head), head[-5000:].split()
    if len(data) > HEAD_BYTES and delimiter == " " and 8 * sum(word[0].isdigit() for word in words) < len(words):
        raise InputError(_("This is running text, not a table."))
    columns = None
    if len(data) > _MIN_ARROW_BYTES and delimiter in ARROW_DELIMITERS:
        is_ascii = data.isascii() and not encoding.startswith(("utf-16", "utf-32"))
        columns = read_arrow_columns(data if is_ascii else decode_table_text(data, encoding).encode(), delimiter)
    sheet = Sheet("", columns) if columns else _split_text(decode_table_text(data, encoding), delimiter)
    return replace(sheet, encoding=encoding, delimiter=delimiter)


def _split_text(text: str, delimiter: str) -> Sheet:
    text = text.rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n").rstrip("\n")
    if '="' in text[:HEAD_BYTES]:  # exports write ="0012" so that Excel keeps leading zeros
        text = re.sub(r'(?<!\w)=(?="[^"\n]*")', "", text)
    if re.search(r"(?m)^\s*[12]\.\d{3,}e\+0?03", text[:1000]):  # MATLAB and NumPy write even years with an exponent
        text = re.sub(r"\d\.\d+e\+\d+", lambda number: f"{float(number[0]):.15g}", text)
    line_count = text.count("\n") + 1
    check_table_size(line_count, 1 if delimiter == " " else 1 + text.count(delimiter) // line_count)
    if delimiter != " " and '"' not in text and (columns := _split_uniform_lines(text, delimiter)):
        return Sheet("", columns)
    rows, unaligned = split_on_whitespace(text) if delimiter == " " else (split_rows(text, delimiter), frozenset[int]())
    check_table_size(len(rows), max(map(len, rows), default=0))
    return Sheet("", transpose_rows(rows if delimiter == "," else _align_with_header(rows)), unaligned_rows=unaligned)


def _align_with_header(rows: list[list[str]]) -> list[list[str]]:
    """Collapse delimiters that are repeated as padding, or insert the first header cell, which R omits."""
    if len(set(map(len, rows[1:]))) > 1:
        collapsed = [list(filter(None, row)) for row in rows]
        return collapsed if len(set(map(len, collapsed))) == 1 and all(row and row[-1] for row in rows) else rows
    if len(rows) > 1 and len(rows[1]) - 1 == len(rows[0]) > 1 and is_number(rows[1][-1]):
        is_value_header = not classify_header(rows[0][0]) and not re.match(r"#|\d", normalize_cell(rows[0][0]))
        return [["", *rows[0]], *rows[1:]] if is_value_header else rows
    return rows


def _split_uniform_lines(text: str, delimiter: str) -> list[Sequence[Cell]] | None:
    """Fast path without a list per row. Returns the columns, or None if the lines differ in width."""
    delimiter_counts = {line.count(delimiter) for line in text.split("\n")}
    if len(delimiter_counts) > 1:
        return None
    width = delimiter_counts.pop() + 1
    cells = text.replace("\n", delimiter).replace(delimiter + " ", delimiter).split(delimiter)
    return [cells[column::width] for column in range(width)]
