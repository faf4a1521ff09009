import zipfile
from datetime import datetime

import docx
import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydrogui import __version__
from hydrogui.core.errors import InputError
from hydrogui.core.timeseries.months import to_month
from hydrogui.presentation.chart_data import build_chart_table
from hydrogui.presentation.content import Chart, Column, Report, Section, Table, Trace
from hydrogui.presentation.export.writer import write_report
from hydrogui.presentation.formatting import format_number

SPECIAL_TEXT = "=SUM(1) <华县> & [a/b]\x07"
MONTHS = to_month(2020, 1) + np.arange(3)
TABLE = Table(
    "Flows",
    [Column("Month", "month"), Column(SPECIAL_TEXT, "text"), Column("Flow (m³/s)")],
    [(to_month(1958, 1), SPECIAL_TEXT, 1.23456789), (to_month(1899, 12), "#N/A", np.nan)],
)
BAND = Trace("10–90 %", MONTHS, [1, 2, 3], "best", "band", [4, 6, 8])
CHART = Chart(SPECIAL_TEXT, "", "Flow", [BAND, Trace(SPECIAL_TEXT, MONTHS, [2.5, np.nan, 5])], x_kind="month")
REPORT = Report(SPECIAL_TEXT, [Section(SPECIAL_TEXT, [SPECIAL_TEXT, TABLE, CHART])], [("K", 8)], "Hindcast")


def test_workbook_has_typed_values_native_charts_and_no_formulas(tmp_path):
    write_report(tmp_path / "out.xlsx", REPORT)
    workbook = openpyxl.load_workbook(tmp_path / "out.xlsx")
    rows = [row[:3] for row in workbook.worksheets[0].values]
    assert (datetime(1958, 1, 1), SPECIAL_TEXT[:-1] + " ", 1.23456789) in rows
    assert ("1899-12", "#N/A", None) in rows
    assert {cell.data_type for sheet in workbook for row in sheet for cell in row} <= {"s", "n", "d"}
    assert all("Hindcast" in [row[0] for row in sheet.values if row] for sheet in workbook)
    assert {("K", 8), ("Program", f"hydrogui {__version__}")} <= set(workbook["Settings"].values)
    with zipfile.ZipFile(tmp_path / "out.xlsx") as archive:
        assert "xl/charts/chart1.xml" in archive.namelist()


def test_text_sheet_keeps_the_apostrophe_of_its_title_and_fits_its_lines(tmp_path):
    write_report(tmp_path / "out.xlsx", Report("Study", [Section("The paper's results", ["word " * 100])], []))
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx")["The paper’s results"]
    assert sheet.column_dimensions["A"].width >= max(len(cell.value or "") for cell in sheet["A"]) > 100


def test_chart_references_point_to_chart_data(tmp_path):
    write_report(tmp_path / "out.xlsx", REPORT)
    workbook = openpyxl.load_workbook(tmp_path / "out.xlsx")
    sheet_name, cell_range = workbook.worksheets[0]._charts[0]._charts[-1].series[0].val.numRef.f.split("!")
    assert [cell.value for (cell,) in workbook[sheet_name.strip("'")][cell_range.replace("$", "")]] == [2.5, None, 5]


def test_word_document_has_text_table_and_editable_chart(tmp_path):
    write_report(tmp_path / "out.docx", REPORT)
    document = docx.Document(tmp_path / "out.docx")
    assert document.paragraphs[0].text == SPECIAL_TEXT[:-1] + " "
    assert document.sections[0].header.paragraphs[0].text == "Hindcast"
    assert [cell.text for cell in document.tables[0].rows[1].cells][::2] == ["1958-01", "1.235"]
    with zipfile.ZipFile(tmp_path / "out.docx") as archive:
        assert {"word/charts/chart1.xml", "word/embeddings/data1.xlsx"} <= set(archive.namelist())


def test_unwritable_path_is_named_in_error(tmp_path):
    with pytest.raises(InputError, match="missing"):
        write_report(tmp_path / "missing" / "out.xlsx", REPORT)


@given(st.lists(st.tuples(st.integers(0, 5), st.floats(-1e6, 1e6))))
def test_chart_table_contains_every_point(points):
    trace = Trace("y", [x for x, _y in points], [y for _x, y in points], style="points")
    assert sorted(build_chart_table(Chart("", "x", "y", [trace])).rows) == sorted(points)


@given(st.floats(-1e20, 1e20))
def test_format_number_keeps_four_significant_digits(value):
    assert float(format_number(value).replace(",", "")) == pytest.approx(value, rel=5.1e-4)
