"""Convert water years to calendar years.

`years` and `months` broadcast to (rows, axis labels), with 0 for unknown. A span such as 1965/66 is -1965.
"""

import numpy as np

from hydrogui.core.arrays import IntArray
from hydrogui.core.i18n import _
from hydrogui.core.tables.errors import AmbiguousInputError
from hydrogui.core.tables.layout.blocks import Block
from hydrogui.core.tables.layout.titles import Titles
from hydrogui.core.tables.options import ReadOptions
from hydrogui.core.tables.parsing import is_number, parse_month_number
from hydrogui.core.timeseries import format_month_name

_USGS_WATER_YEAR = r"\b(water ?y(ea)?r|wy(?![a-z]))"
_ANY_WATER_YEAR = (
    r"\b(water ?y(ea)?r|wy ?\d|^wy$|hydro\w* (year|jahr)|abflussjahr|(año|ano|année) h[iy]dro)"
    r"|水[文利]年(?![鉴鑑报報])"
)


def convert_water_years(
    years: IntArray, months: IntArray, block: Block, titles: Titles, options: ReadOptions
) -> tuple[IntArray, IntArray, bool]:
    """Return calendar years, calendar months, and whether water years were assumed to be named for their end."""
    has_spans = bool(np.count_nonzero(years < 0) > np.count_nonzero(years > 0))
    # In a table of water years, the months 1 to 12 may count from the start of the water year.
    has_ordinals = _has_numbered_months(block) and _infer_first_month(years, months) == 1
    has_ordinals = has_ordinals and (has_spans or (bool(years.any()) and titles.matches(_ANY_WATER_YEAR)))
    if has_ordinals:
        if "-" not in options.start:
            message = _("These are water years with months numbered 1 to 12. Specify the first month of the table.")
            raise AmbiguousInputError(message, "start", {}, f"{np.abs(years[years != 0]).min()}-10")
        months = np.where(months > 0, (months + int(options.start[5:]) - 2) % 12 + 1, 0)
    first_month = _infer_first_month(years, months)
    if first_month == 1 or not years.any():
        return np.abs(years) if has_ordinals else np.maximum(years, 0), months, False
    is_ambiguous = not has_spans and not options.water_year
    # The USGS "water year" starts in October and is named for its end. Elsewhere both conventions are common.
    if is_ambiguous and (first_month != 10 or has_ordinals or not titles.matches(_USGS_WATER_YEAR)):
        year, month_name = int(years[years > 0].min()), format_month_name(first_month - 1)
        choices = {
            naming: _("{year} begins in {month} {start}").format(year=year, month=month_name, start=start_year)
            for naming, start_year in (("start", year), ("end", year - 1))
        }
        message = _("The years begin in {month}, and may be named for the year in which they start or end.")
        raise AmbiguousInputError(message.format(month=month_name), "water_year", choices)
    start_years = np.abs(years) - (not has_spans and options.water_year != "start")
    return np.where(years == 0, 0, start_years + (months < first_month)), months, is_ambiguous


def _has_numbered_months(block: Block) -> bool:
    """Whether `block` is a grid whose month labels are all numbers."""
    if block.time_axis and block.time_axis.part == "month":
        labels = [block.get_cell(row, column) for column in block.axis_labels for row in block.header_rows[:1]]
    elif block.time_axis and "month" in block.time_columns:
        labels = list(block.get_column(block.time_columns["month"])[:12])
    else:
        return False
    return not any(parse_month_number(label) and not is_number(label) for label in labels)


def _infer_first_month(years: IntArray, months: IntArray) -> int:
    """Return the calendar month, from 1, at which the year label changes."""
    if years.shape == months.shape and years.size > 1:
        is_known = (years != 0) & (months != 0)
        sequence, year_steps = months[is_known], np.diff(np.abs(years[is_known]))
        month_steps = np.diff(sequence) % 12
        ascending, descending = (year_steps == 1) & (month_steps == 1), (year_steps == -1) & (month_steps == 11)
        first_months = np.concatenate([sequence[1:][ascending], sequence[:-1][descending]])
        if len(first_months):
            return int(np.bincount(first_months).argmax())
        if year_steps.any():
            return 1
    sequence = months[months > 0]
    sequence = sequence[np.diff(sequence, prepend=0) != 0][:12]
    wraps_around = len(sequence) > 1 and (np.diff(sequence) % 12 == 1).all() and sequence[-1] < sequence[0]
    return int(sequence[0]) if wraps_around else 1
