import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydrogui.presentation.content import Chart, Column, Report, Section, Table, Trace
from hydrogui.presentation.export.table_layout import compute_column_widths, split_wide_table
from hydrogui.presentation.export.writer import write_report
from hydrogui.presentation.formatting import format_cell

PAGE_WIDTH, DIGIT_WIDTH = 482, 5.09  # points; 8-point DejaVu, the widest substitute font


@given(st.text(max_size=60), st.lists(st.floats(-1e12, 1e12), min_size=1, max_size=30))
def test_no_number_wraps_and_no_column_is_lost(name, values):
    columns = [Column("Station", "text"), *(Column(f"Score {index}") for index in range(len(values)))]
    parts = split_wide_table(Table("", columns, [(name, *values)], "Note"), PAGE_WIDTH)
    assert [value for part in parts for value in part.rows[0][1:]] == values
    assert [part.note for part in parts] == [""] * (len(parts) - 1) + ["Note"]
    for part in parts:
        widths = compute_column_widths(part, PAGE_WIDTH)
        assert (part.rows[0][0], sum(widths)) == (name, pytest.approx(PAGE_WIDTH))
        for width, value, column in list(zip(widths, part.rows[0], part.columns, strict=True))[1:]:
            assert width >= 6 + DIGIT_WIDTH * sum(map(str.isdigit, format_cell(value, column)))


def test_column_groups_stay_together():
    columns = [Column("Station", "text"), *(Column("NSE", group=group) for group in "AAAAABBBBBCCCCC")]
    parts = split_wide_table(Table("", columns, [("Fen", *[-1234.0] * 15)]), PAGE_WIDTH)
    assert ["".join(column.group for column in part.columns) for part in parts] == ["AAAAABBBBB", "CCCCC"]


@pytest.mark.parametrize(("name", "part"), [("a.xlsx", "xl/charts/chart1.xml"), ("a.docx", "word/charts/chart1.xml")])
def test_scatter_chart_has_required_style(tmp_path, name, part):
    write_report(tmp_path / name, Report("", [Section("", [Chart("", "", "", [Trace("", [0, 1], [1, 2])])])], []))
    with zipfile.ZipFile(tmp_path / name) as archive:
        assert b'<scatterChart><scatterStyle val="lineMarker"' in archive.read(part)
