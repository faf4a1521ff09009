"""Formats numbers, times and table cells as text."""

import math
import re
import unicodedata
from collections.abc import Iterable
from datetime import datetime
from typing import Any

import numpy as np

from hydrogui.core.i18n import _
from hydrogui.core.timeseries import format_month
from hydrogui.presentation.content import Column


def is_missing(value: object) -> bool:
    return value is None or (isinstance(value, float | np.floating) and not math.isfinite(value))


def replace_control_characters(text: str) -> str:
    """Replace the characters that Office XML forbids with spaces."""
    return re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", text)


def measure_text_width(text: str) -> int:
    """Return the display width in terminal columns; an East Asian wide character counts as two."""
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def format_number(value: float, digits: int = 4) -> str:
    """Format with at least `digits` significant digits, without an exponent for magnitudes from 1e-6 to 1e13."""
    if is_missing(value):
        return "–"
    if value == 0 or not 1e-6 <= abs(value) < 1e13:
        return f"{value + 0:.{digits}g}"
    return f"{value:,.{max(0, digits - 1 - math.floor(math.log10(abs(value))))}f}"


def format_cell(value: Any, column: Column) -> str:
    if is_missing(value):
        return "" if column.format == "text" else "–"
    if isinstance(value, str):
        return value
    match column.format:
        case "number":
            return format_number(value)
        case "general":
            return f"{value:.10g}"
        case "decimal":
            return f"{value:z.1f}"
        case "p_value":
            return "<0.001" if value < 0.001 else f"{value:.3f}"
        case "score":
            return f"{value:z.3f}"
        case "integer":
            return f"{value:.0f}"
        case "percent":
            return f"{100 * value:z.1f} %" if 0.99 < value < 1 or 0 < abs(value) < 0.01 else f"{100 * value:z.0f} %"
        case "month":
            return format_month(int(value))
        case "time":
            return format_timestamp(np.datetime64(value, "s"))
    return str(value)


def to_export_value(value: Any, column: Column) -> object:
    """Convert a cell for CSV or the clipboard: numbers keep full precision and dates become text."""
    if is_missing(value):
        return None
    return format_cell(value, column) if column.format in ("month", "time") else value


def format_timestamp(time: datetime | np.datetime64) -> str:
    return str(time)[:16].replace("T", " ")


def format_bool(value: bool) -> str:
    return _("Yes") if value else _("No")


def join_sentences(sentences: Iterable[str]) -> str:
    """Join with spaces, except after Chinese punctuation. Empty sentences are omitted."""
    return re.sub("(?<=[。；：]) ", "", " ".join(filter(None, sentences)))


def format_list(items: Iterable[str]) -> str:
    return _(", ").join(items)


def format_grid(values: Iterable[float]) -> str:
    return format_list(f"{value:.10g}" for value in values)
