"""Reshape a sheet so that it has one row per time and each header is above its own cells."""

from dataclasses import replace

from hydrogui.core.tables.cells import Sheet, normalize_cell, transpose_rows
from hydrogui.core.tables.layout import Header, find_header, is_date_or_time, is_non_numeric_date, is_text
from hydrogui.core.tables.logs.repairs.day_rows import unpivot_day_rows
from hydrogui.core.tables.parsing import has_time_term, is_number, parse_time_of_day

_MAX_TITLE_ROWS = 10
_MIN_TIMES = 3
_MIN_PANEL_COLUMNS = 3


def normalize_orientation(sheet: Sheet, is_complete: bool = True) -> Sheet:
    """Data cells are moved only if the sheet `is_complete`, which the first rows of a streamed file are not."""
    if is_complete and (unpivoted := unpivot_day_rows(sheet)):
        return unpivoted
    sheet = _transpose_time_row(sheet) if is_complete else sheet
    header = find_header(sheet)
    if header is None or header.rows.stop >= sheet.row_count:
        return sheet
    return _insert_clock_header(sheet, header) or (_stack_panels(sheet, header) if is_complete else sheet)


def _insert_clock_header(sheet: Sheet, header: Header) -> Sheet | None:
    """A timestamp such as "2021/3/14, 07:00" has one header but two cells, so later headers must shift right."""
    first_row = sheet.get_row(header.rows.stop)
    clock = next((index + 1 for index, cell in enumerate(first_row[:-2]) if is_non_numeric_date(cell)), None)
    if clock is None or parse_time_of_day(first_row[clock]) < 0 or not header.parts[clock] or header.parts[-1]:
        return None
    if has_time_term(header.names[clock]) or not is_number(first_row[-1]):
        return None
    columns = [list(column) for column in sheet.columns]
    for row in header.rows:
        for column, label in zip(columns[clock:], ["", *sheet.get_row(row)[clock:-1]], strict=True):
            column[row] = label
    return replace(sheet, columns=columns)


def _transpose_time_row(sheet: Sheet) -> Sheet:
    """Transpose a table that has its times along a row and one row per sensor."""
    for index in range(min(sheet.row_count - 1, _MAX_TITLE_ROWS)):
        label, *cells = [cell for cell in sheet.get_row(index) if normalize_cell(cell)] or [""]
        if is_date_or_time(label):
            break
        time_count = len(set(filter(is_date_or_time, cells)))
        is_time_row = time_count >= _MIN_TIMES and 2 * time_count > len(cells) and is_text(label)
        if is_time_row and has_time_term(label) and not any(map(is_date_or_time, sheet.get_row(index + 1))):
            titles = [sheet.get_row(row) for row in range(index)]
            return replace(sheet, columns=transpose_rows([*titles, *(column[index:] for column in sheet.columns)]))
    return sheet


def _stack_panels(sheet: Sheet, header: Header) -> Sheet:
    """Concatenate side-by-side panels that repeat the same headers for later hours."""
    names, first_row = header.names, header.rows.stop
    time_name = next(filter(has_time_term, names), None)
    starts = [column for column, name in enumerate(names) if name == time_name]
    width = len(names) - starts[-1] if starts else 0
    is_repeated = width >= _MIN_PANEL_COLUMNS and len({names[start : start + width] for start in starts}) == 1
    # Panels that start at the same time are different filters or treatment lines, not later hours.
    if not is_repeated or not 1 < len(starts) == len({sheet.columns[start][first_row] for start in starts}):
        return sheet
    shared = [[*column, *list(column[first_row:]) * (len(starts) - 1)] for column in sheet.columns[: starts[0]]]
    stacked = [
        [*sheet.columns[starts[0] + offset][:first_row]]
        + [cell for start in starts for cell in sheet.columns[start + offset][first_row:]]
        for offset in range(width)
    ]
    return replace(sheet, columns=[*shared, *stacked])
