"""Encodes a `Report` as an Excel workbook: one sheet per section, then the chart data."""

from openpyxl import Workbook
from openpyxl.packaging.custom import StringProperty

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.presentation.content import Chart, Report, Section, Table
from hydrogui.presentation.export.office_chart import OfficeChart
from hydrogui.presentation.export.sheet_writer import SheetWriter
from hydrogui.presentation.export.workbook_archive import encode_workbook

_MIN_CHART_ROWS = 19
_MAX_ROWS_ABOVE_CHARTS = 40  # a longer table is placed below the charts, so that they stay visible
_MAX_SHEET_ROWS = 1_000_000


def encode_excel_report(report: Report) -> bytes:
    sections = report.sections
    if any(sum(len(table.rows) for table in _list_tables(section)) > _MAX_SHEET_ROWS for section in sections):
        raise InputError(_("The result has more rows than an Excel sheet holds. Write it as CSV instead."))
    workbook = Workbook(write_only=True)
    workbook.properties.creator = "hydrogui"
    for name, value in report.properties.items():
        workbook.custom_doc_props.append(StringProperty(name, value))
    writers = [SheetWriter(workbook, section.title, _list_tables(section)) for section in sections]
    charts = {id(item): OfficeChart(item) for section in sections for item in section.items if isinstance(item, Chart)}
    if charts:
        data_writer = SheetWriter(workbook, _("Chart data"), [chart.table for chart in charts.values()])
        data_writer.write_text(report.caveat, "caveat")
    for writer, section in zip(writers, sections, strict=True):
        writer.write_text(report.title, "title")
        writer.write_text(report.caveat, "caveat")
        has_chart = any(isinstance(item, Chart) for item in section.items)
        for item in sorted(section.items, key=_is_long_table) if has_chart else section.items:
            writer.skip_rows()
            if isinstance(item, str):
                writer.write_text(item)
            elif isinstance(item, Table):
                _add_table(writer, item)
            elif isinstance(item, Chart):
                _add_chart(writer, charts[id(item)], data_writer)
    return encode_workbook(workbook)


def _list_tables(section: Section) -> list[Table]:
    return [item for item in section.items if isinstance(item, Table)]


def _is_long_table(item: object) -> bool:
    return isinstance(item, Table) and len(item.rows) > _MAX_ROWS_ABOVE_CHARTS


def _add_table(writer: SheetWriter, table: Table) -> None:
    writer.write_text(table.title, "heading")
    writer.write_table(table)
    writer.write_text(table.note, "note")


def _add_chart(writer: SheetWriter, chart: OfficeChart, data_writer: SheetWriter) -> None:
    _add_table(data_writer, chart.table)
    drawing = chart.build_drawing(data_writer.sheet.title, header_row=data_writer.row_count - len(chart.table.rows))
    data_writer.skip_rows()
    row_count = max(_MIN_CHART_ROWS, 3 * chart.lane_count)
    drawing.width, drawing.height = 24, 0.495 * row_count  # cm
    writer.reserve_page_rows(row_count)
    writer.sheet.add_chart(drawing, f"A{writer.row_count + 1}")
    writer.skip_rows(row_count)
