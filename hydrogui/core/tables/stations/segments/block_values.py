"""Parse the value cells of a block, and resolve or report the malformed ones."""

import re
from itertools import chain

import numpy as np

from hydrogui.core.arrays import BoolArray
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables.cells import UNCALCULATED_FORMULA, Cell, normalize_cell
from hydrogui.core.tables.errors import AmbiguousInputError
from hydrogui.core.tables.options import ReadOptions
from hydrogui.core.tables.parsing import DecimalMark, ParsedNumbers, parse_numbers
from hydrogui.core.tables.stations.context import BlockContext


def parse_value_columns(
    context: BlockContext, columns: list[int], is_used: BoolArray, decimal: DecimalMark | None
) -> ParsedNumbers:
    """Parse the first `len(is_used)` rows of `columns`, concatenated so that a grid has one decimal mark.

    Malformed cells are ignored in the rows where `is_used` is False.
    """
    sheet, parts = context.block.sheet, [context.block.get_column(column)[: len(is_used)] for column in columns]
    cells = list(chain(*parts)) if len(parts) > 1 else parts[0]

    def locate_cell(index: int) -> tuple[int, int]:
        return index % len(is_used), columns[index // len(is_used)]

    try:
        numbers = parse_numbers(cells, decimal, sheet.delimiter)
    except InputError as error:
        raise context.locate_error(error, *locate_cell(0)) from error
    for index in numbers.malformed_indices[is_used[numbers.malformed_indices % len(is_used)]].tolist():
        try:
            numbers.values[index] = _parse_malformed_cell(cells[index], decimal, context.options)
        except InputError as error:
            raise context.locate_error(error, *locate_cell(index)) from error
        if np.isnan(numbers.values[index]):
            context.report_unreadable(*locate_cell(index), _("“{text}” cannot be read as a number."), "unreadable")
    # A few Chinese words among many numbers are too few to detect the encoding, yet 河干 (dry) means zero.
    for index in numbers.text_indices[:50].tolist() if sheet.encoding == "windows-1252" else ():
        if not context.options.encoding and re.fullmatch(r"[\x80-\xff]{2,}", str(cells[index])):
            choices = {"gb18030": _("Chinese"), "cp1252": _("Western")}
            ambiguity = AmbiguousInputError(_("The text encoding is uncertain."), "encoding", choices)
            raise context.locate_error(ambiguity, *locate_cell(index))
    return numbers


def _parse_malformed_cell(cell: Cell, decimal: DecimalMark | None, options: ReadOptions) -> float:
    """Parse `(12.3)`, which is an incomplete value in yearbooks and a negative one in accounts. Otherwise NaN."""
    if cell == UNCALCULATED_FORMULA:
        raise InputError(_("This formula was never calculated. Open the workbook in Excel or WPS and save it again."))
    if not (match := re.fullmatch(r"\(([\d.,]+)\)", normalize_cell(cell))):
        return np.nan
    if not options.brackets and not options.unreadable:
        message = _("What does a figure in brackets, such as {text}, mean?").format(text=match[0])
        choices = {"value": _("a positive value"), "negative": _("a negative value")}
        raise AmbiguousInputError(message, "brackets", choices)
    sign = {"value": 1, "negative": -1, None: np.nan}[options.brackets]
    return sign * float(parse_numbers([match[1]], decimal).values[0])
