"""Synthetic flow records, and helpers that write them to files and check the result of reading them."""

import calendar
import csv
import datetime as dt
import html
import io
import itertools
import struct
import zipfile

import numpy as np
import openpyxl

from hydrogui.core.timeseries.months import to_month

MONTHS = [(year, month) for year in range(1958, 1962) for month in range(1, 13)]
FLOWS = np.round(np.random.default_rng(1).lognormal(2, 1, len(MONTHS)), 2).tolist()
MONTHLY_ROWS = [(year, month, flow) for (year, month), flow in zip(MONTHS, FLOWS, strict=True)]
FLOWS_BY_YEAR = {1958 + index: FLOWS[12 * index : 12 * index + 12] for index in range(4)}
ISO_ROWS = [[f"{y}-{m:02d}", flow] for y, m, flow in MONTHLY_ROWS]
GRID_ROWS = [[year, *flows] for year, flows in FLOWS_BY_YEAR.items()]
MONTH_NAMES = list(calendar.month_abbr)[1:]
CHINESE_MONTH_NAMES = [
    f"{name}月" for name in ("一", "二", "三", "四", "五", "六", "七", "八", "九", "十", "十一", "十二")
]

DAYS = [dt.date(1959, 1, 1) + dt.timedelta(day) for day in range(731)]
DAILY_FLOWS = dict(zip(DAYS, np.round(np.random.default_rng(2).lognormal(3, 1, len(DAYS)), 2).tolist(), strict=True))
DAILY_MONTHS = MONTHS[12:36]
_RAIN = np.round(np.maximum(np.random.default_rng(7).normal(-2, 8, len(DAYS)), 0), 1)
DAILY_RAIN = dict(zip(DAYS, _RAIN.tolist(), strict=True))


def average_by_month(values_by_day):
    months = itertools.groupby(values_by_day, lambda day: day.month)
    return [np.mean([values_by_day[day] for day in days]) for _month, days in months]


MONTHLY_MEANS = average_by_month(DAILY_FLOWS)


def get_daily_flow(year, month, day, default=""):
    return DAILY_FLOWS[dt.date(year, month, day)] if day <= calendar.monthrange(year, month)[1] else default


def format_csv(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def write_text_file(directory, content, encoding="utf-8", name="record.csv"):
    (directory / name).write_bytes((content if isinstance(content, str) else format_csv(content)).encode(encoding))
    return directory / name


def write_workbook(directory, sheets, merged=(), hidden=()):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in (sheets if isinstance(sheets, dict) else {"Sheet1": sheets}).items():
        sheet = workbook.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append([None if cell == "" else cell for cell in row])
        for cell_range in merged:
            sheet.merge_cells(cell_range)
    workbook.save(directory / "record.xlsx")
    return directory / "record.xlsx"


def format_open_document_rows(cells):
    """Format {(row, column): cell} as LibreOffice does: empty runs, including trailing ones, are repeated elements."""

    def format_empty_cells(count):
        return f'<table:table-cell table:number-columns-repeated="{count}"/>' if count > 0 else ""

    def format_empty_rows(count):
        start_tag = f'<table:table-row table:number-rows-repeated="{count}">'
        return f"{start_tag}{format_empty_cells(1024)}</table:table-row>" if count > 0 else ""

    parts, next_row = [], 0
    for row, positions in itertools.groupby(sorted(cells), lambda position: position[0]):
        parts += [format_empty_rows(row - next_row), "<table:table-row>"]
        next_row, next_column = row + 1, 0
        for _row, column in positions:
            cell = cells[row, column]
            content = (
                f'"string"><text:p>{cell}</text:p>' if isinstance(cell, str) else f'"float" office:value="{cell}">'
            )
            parts.append(format_empty_cells(column - next_column))
            parts.append(f"<table:table-cell office:value-type={content}</table:table-cell>")
            next_column = column + 1
        parts += [format_empty_cells(1024 - next_column), "</table:table-row>"]
    return "".join(parts) + format_empty_rows(1_048_576 - next_row)


def write_open_document(directory, sheets, settings=""):
    namespaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    tables = "".join(
        f'<table:table table:name="{html.escape(name)}">{format_open_document_rows(cells)}</table:table>'
        for name, cells in sheets.items()
    )
    body = f"<office:body><office:spreadsheet>{settings}{tables}</office:spreadsheet></office:body>"
    with zipfile.ZipFile(directory / "record.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f"<office:document-content {namespaces}>{body}</office:document-content>")
    return directory / "record.ods"


def write_binary_workbook(directory, sheets, is_1904=False):
    """Write `sheets`, which maps names to {(row, column): cell}, with the fewest records that .xlsb needs."""

    def pack_record(record_type, body=b""):
        header = ([value] if value < 128 else [value % 128 + 128, value // 128] for value in (record_type, len(body)))
        return bytes(itertools.chain(*header)) + body

    def pack_text(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    workbook, links = pack_record(131) + pack_record(153, struct.pack("<3I", is_1904, 0, 0)) + pack_record(143), ""
    with zipfile.ZipFile(directory / "record.xlsb", "w") as archive:
        for index, (name, cells) in enumerate(sheets.items()):
            workbook += pack_record(156, struct.pack("<2I", 0, index) + pack_text(f"rId{index}") + pack_text(name))
            links += f'<Relationship Id="rId{index}" Target="worksheets/sheet{index}.bin"/>'
            last_row, last_column = map(max, zip(*cells, strict=True))
            records = [(129,), (148, struct.pack("<4I", 0, last_row, 0, last_column)), (145,)]
            for (row, column), cell in sorted(cells.items()):
                record_type, value = (6, pack_text(cell)) if isinstance(cell, str) else (5, struct.pack("<d", cell))
                records += [(0, struct.pack("<I13x", row)), (record_type, struct.pack("<2I", column, 0) + value)]
            part = b"".join(itertools.starmap(pack_record, [*records, (146,), (130,)]))
            archive.writestr(f"xl/worksheets/sheet{index}.bin", part)
        archive.writestr("xl/workbook.bin", workbook + pack_record(144) + pack_record(132))
        archive.writestr("xl/_rels/workbook.bin.rels", f"<Relationships>{links}</Relationships>")
    return directory / "record.xlsb"


def index_cells(rows):
    return {(row, column): cell for row, cells in enumerate(rows) for column, cell in enumerate(cells)}


def assert_series_equal(series, expected=FLOWS, start=(1958, 1), scale=1):
    assert series.start == to_month(*start)
    np.testing.assert_allclose(series.values, np.multiply(expected, scale), rtol=1e-9)
