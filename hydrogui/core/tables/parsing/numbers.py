"""Parse columns of numbers, with locale-dependent separators, quality flags and missing-value sentinels."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables.cells import UNCALCULATED_FORMULA, Cell, LazyColumn, factorize_cells, normalize_cell
from hydrogui.core.tables.errors import AmbiguousInputError

DecimalMark = Literal["point", "comma"]

_NO_FLOW = re.compile(r"河干|河乾|断流|斷流|干涸|渠干|连底冻|无水|无流量|dry|no ?flow|zfl", re.IGNORECASE)
_DRY = re.compile(rf"{_NO_FLOW.pattern}|微量|trace", re.IGNORECASE)
_MISSING = re.compile(r"[\W_]*|n\.?/?[ad]\.?|#n/a|nan|null|none|missing|m|缺测?|缺失|缺測|停测|未测|无", re.IGNORECASE)
# Groups: sign, digits, exponent, trailing minus, suffix.
_NUMBER = re.compile(r"[<>≤≥~≈*']?=? ?([-+]?) ?((?:\d[\d.,' ’]*)?[.,]?\d\.?)([eE][-+]?\d+)?(-?) ?(\D.*)?")
_FLAG = re.compile(r"[*#?+※⊕]{1,2}|[(\[]?[A-JLN-Za-jln-z][)\]]?|est\.?")
_UNIT = re.compile(r"(?![kKM]$)[A-Za-zµμ°%][A-Za-z/·^ -]*[23]?(/[A-Za-z]+)?|立方米.*|毫米")
_DIGITS_BY_MARK = {
    "point": re.compile(r"(\d*|[1-9]\d{0,2}([,' ’]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?"),
    "comma": re.compile(r"(\d*|[1-9]\d{0,2}([.' ’]\d{3})+)(,\d*)?"),
}
_TO_PYTHON_SYNTAX = {"point": str.maketrans("", "", ",' ’"), "comma": str.maketrans(",", ".", ".' ’")}
_NEGATIVE_SENTINELS = (-99, -99.9, -99.99, -99.999, -999, -999.9, -999.99, -999.999, -9999, -9999.9, -9999.99, -99999,
                       -999999, -9999999, -9998, -8888, -888, -7777, -777, -32767, -32768)  # fmt: skip
_POSITIVE_SENTINELS = (999.9, 999.99, 9999, 9999.9, 9999.99, 32766, 32767, 65535, 99999, 99999.9, 999999, 9999999)


@dataclass(frozen=True, eq=False)
class ParsedNumbers:
    values: FloatArray  # NaN for a cell that is not a number
    text_indices: IntArray  # of text such as "Ice" or "off"
    malformed_indices: IntArray  # of invalid numbers such as "1..2"
    unit: str = ""  # the suffix of the numbers, if it is a unit


def parse_numbers(cells: Sequence[Cell], decimal: DecimalMark | None = None, delimiter: str = "") -> ParsedNumbers:
    """Parse a column. If `decimal` is None, the decimal mark is inferred from all cells.

    "Dry" is 0, "<0.1" is 0.1 and a quality flag after a number is dropped. Sentinels remain: see `mask_sentinels`.
    """
    values = None if decimal == "comma" else _cast_to_floats(cells)
    if values is not None and (decimal or not _may_be_grouped(values)):
        values = np.where(is_infinite, np.nan, values) if (is_infinite := np.isinf(values)).any() else values
        return ParsedNumbers(values, np.empty(0, np.int64), np.empty(0, np.int64))
    uniques, codes = factorize_cells(cells)
    texts = {code: normalize_cell(cell) for code, cell in enumerate(uniques) if isinstance(cell, str)}
    matches = {code: match for code, text in texts.items() if len(text) < 50 and (match := _NUMBER.fullmatch(text))}
    decimal = decimal or infer_decimal_mark((match[2] for match in matches.values()), delimiter) or "point"
    suffixes = Counter(match[5] for match in matches.values() if match[5] and not _FLAG.fullmatch(match[5]))
    unit = next((suffix for suffix, _count in suffixes.most_common(1) if _UNIT.fullmatch(suffix)), "")
    values = np.full(len(uniques), np.nan)
    is_text, is_malformed = np.zeros((2, len(uniques)), bool)
    for code, cell in enumerate(uniques):
        if isinstance(cell, int | float):
            values[code] = cell
        elif (text := texts.get(code)) is None:
            is_malformed[code] = True
        elif code in matches and not math.isnan(value := _convert_match(matches[code], decimal, unit)):
            values[code] = value
        elif _DRY.fullmatch(text):
            values[code] = 0
        elif cell == UNCALCULATED_FORMULA or (re.search(r"\d", text) and not text.startswith("#")):
            is_malformed[code] = True
        else:
            is_text[code] = not _MISSING.fullmatch(text)
    values[np.isinf(values)] = np.nan
    return ParsedNumbers(values[codes], np.flatnonzero(is_text[codes]), np.flatnonzero(is_malformed[codes]), unit)


def parse_user_number(text: str) -> float | None:
    """Parse a value that the user typed. Return None if it is blank or a missing-value marker."""
    if is_missing(text):
        return None
    try:
        value = float(parse_numbers([text]).values[0])
    except AmbiguousInputError:
        message = _("“{text}” is ambiguous. Type it without the comma, or with a decimal point.")
        raise InputError(message.format(text=text)) from None
    if math.isnan(value):
        raise InputError(_("“{text}” cannot be read as a number.").format(text=text))
    return value


def is_number(cell: Cell) -> bool:
    """Whether the cell is a number with either decimal mark, a word for zero flow, or an uncalculated formula."""
    if not isinstance(cell, str):
        return isinstance(cell, int | float) and not isinstance(cell, bool)
    text = normalize_cell(cell)
    if match := _NUMBER.fullmatch(text):
        has_valid_suffix = not match[5] or _FLAG.fullmatch(match[5]) or _UNIT.fullmatch(match[5])
        return bool(has_valid_suffix) and any(pattern.fullmatch(match[2]) for pattern in _DIGITS_BY_MARK.values())
    return cell == UNCALCULATED_FORMULA or bool(_DRY.fullmatch(text))


def is_no_flow(cell: Cell) -> bool:
    """Whether the cell is a word such as "dry", which `parse_numbers` reads as zero."""
    return isinstance(cell, str) and bool(_NO_FLOW.fullmatch(normalize_cell(cell)))


def is_missing(cell: Cell) -> bool:
    return isinstance(cell, str) and cell != UNCALCULATED_FORMULA and bool(_MISSING.fullmatch(normalize_cell(cell)))


def infer_decimal_mark(numbers: Iterable[str], delimiter: str = "") -> DecimalMark | None:
    """Return None if the unsigned `numbers` need no mark. Raises `AmbiguousInputError` if 1,234 could be either."""
    votes: Counter[DecimalMark] = Counter()
    ambiguous, integers = [], []
    for number in numbers:
        if number.isdecimal():
            integers.append(float(number))
        elif mark := _find_unambiguous_mark(number):
            votes[mark] += 1
        elif re.fullmatch(r"\d+[.,]\d{3}", number):
            ambiguous.append(number)
    if votes:
        return votes.most_common(1)[0][0]
    if not ambiguous:
        return None
    # With a thousands separator, values below 1,000 have no mark. With three fixed decimals, every value has one.
    has_hundreds = any(100 <= value < 999 for value in integers) and max(integers) < 1000
    if all("." in number for number in ambiguous):
        if not has_hundreds or len(ambiguous) < 3:
            return "point"
    elif all("," in number for number in ambiguous) and (has_hundreds or delimiter == ",") and delimiter != ";":
        return "point"
    message = _("In numbers such as {number}, the mark could be a decimal mark or a thousands separator.")
    choices = {"point": _("decimals are written 1.5"), "comma": _("decimals are written 1,5")}
    raise AmbiguousInputError(message.format(number=ambiguous[0]), "decimal", choices)


def infer_table_decimal_mark(columns: Sequence[Sequence[Cell]]) -> DecimalMark | None:
    """Return the only decimal mark in a sample of all columns, as the default for ambiguous columns."""
    size = max(600 // len(columns), 3)
    sample = (cell for cells in columns for cell in cells[:: max(len(cells) // size, 1)] if isinstance(cell, str))
    matches = filter(None, map(_NUMBER.fullmatch, map(normalize_cell, set(sample))))
    marks = {_find_unambiguous_mark(match[2]) for match in matches} - {None}
    return marks.pop() if len(marks) == 1 else None


def _find_unambiguous_mark(digits: str) -> DecimalMark | None:
    fits_point, fits_comma = (bool(pattern.fullmatch(digits)) for pattern in _DIGITS_BY_MARK.values())
    return None if fits_point == fits_comma else "point" if fits_point else "comma"


def mask_sentinels(values: FloatArray) -> FloatArray:
    """Replace sentinels such as -99, -999 and 9999 with NaN, unless other values exceed a third of the sentinel."""
    low, high = np.fmin.reduce(values, initial=0), np.fmax.reduce(values, initial=0)
    if low > _NEGATIVE_SENTINELS[0] and high < 1e20 and high not in _POSITIVE_SENTINELS:
        return values
    is_sentinel = np.isin(values, _NEGATIVE_SENTINELS + _POSITIVE_SENTINELS) | (np.abs(values) >= 1e20)
    measurements = values[~is_sentinel & ~np.isnan(values)]
    for sentinel in np.unique(values[is_sentinel]):
        if np.count_nonzero(measurements / sentinel > 1 / 3) >= (3 if sentinel < 0 else 1):
            is_sentinel &= values != sentinel
    return np.where(is_sentinel, np.nan, values)


def _cast_to_floats(cells: Sequence[Cell]) -> FloatArray | None:
    if isinstance(cells, LazyColumn):
        return cells.to_floats()
    try:
        return np.array([math.nan if cell == "" else cell for cell in cells] if "" in cells else cells, np.float64)
    except ValueError, TypeError:
        return None


def _may_be_grouped(values: FloatArray) -> bool:
    """Whether the point could be a thousands separator, as in a column of 987 and 1.234."""
    if np.any(values >= 1000) or np.any((values > 0) & (values < 1)):
        return False
    has_fraction, is_large = values > np.floor(values), values >= 100
    return bool(has_fraction.any() and (is_large & ~has_fraction).sum() > (is_large & has_fraction).sum())


def _convert_match(match: re.Match[str], decimal: DecimalMark, unit: str) -> float:
    sign, digits, exponent, trailing_minus, suffix = match.groups("")
    if not _DIGITS_BY_MARK[decimal].fullmatch(digits) or not (suffix in ("", unit) or _FLAG.fullmatch(suffix)):
        return math.nan
    return float((sign or trailing_minus) + digits.translate(_TO_PYTHON_SYNTAX[decimal]) + exponent)
