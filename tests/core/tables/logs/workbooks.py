"""Write workbooks and read them as logs."""

import openpyxl

from hydrogui.core.tables.logs.log_layout import LogLayout
from hydrogui.core.tables.logs.reading import read_log


def read_workbook(path, sheets, time_column="time", step_hours=1):
    """Save `sheets`, which maps names to rows, at `path`, and read its column `a`."""
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return read_log([path], LogLayout(time_column, 3600 * step_hours, ("a",)))
