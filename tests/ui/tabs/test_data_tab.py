import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLineEdit, QTableView

from hydrogui.core.timeseries.months import to_month
from hydrogui.state.preferences import list_recent_files
from hydrogui.ui.tabs.data import DataTab
from tests.core.tables.synthetic_records import (
    DAILY_FLOWS,
    FLOWS,
    FLOWS_BY_YEAR,
    MONTH_NAMES,
    MONTHLY_MEANS,
    MONTHLY_ROWS,
    assert_series_equal,
    format_csv,
    write_text_file,
)

TABLE = [["date", "Mill", "Ford", "rain"], *([f"{y}-{m:02d}", flow, 2 * flow, 50 + m] for y, m, flow in MONTHLY_ROWS)]
WATER_YEAR_TABLE = [
    ["Year", *MONTH_NAMES[6:], *MONTH_NAMES[:6]],
    *([year, *flows] for year, flows in FLOWS_BY_YEAR.items()),
]


@pytest.fixture
def tab(create_tab):
    return create_tab(DataTab)


@pytest.fixture
def open_rows(tab, tmp_path, wait_until_idle):
    def write_and_open(rows, encoding="utf-8", name="record.csv"):
        path = write_text_file(tmp_path, rows, encoding, name)
        tab.open_files([path])
        wait_until_idle(tab)
        return path

    return write_and_open


@pytest.fixture
def type_value(tab, qtbot):
    def edit_cell(time, text, is_daily=False):
        tab.record_view.values_view.edit_value(time, is_daily)
        editor = tab.record_view.values_view.table_view.findChildren(QLineEdit)[-1]
        editor.setText(text)
        qtbot.keyClick(editor, Qt.Key.Key_Return)
        for _iteration in range(2):  # the editor commits, then the correction is applied
            QGuiApplication.processEvents()

    return edit_cell


def test_sample_opens_without_prompts_and_fills_all_pages(tab, project, wait_until_idle):
    tab.open_sample()
    wait_until_idle(tab)
    assert (tab.is_importing, tab.notice.text(), tab.record_view.series_list.count()) == (False, "", 4)
    tab.record_view.series_list.setCurrentRow(3)
    assert project.selected_series.name == tab.record_view.hydrograph.chart.title == "Trenton 01463500"
    for page in range(4):
        tab.record_view.pages.setCurrentIndex(page)
    assert len(tab.record_view.values_view.table_view.table.rows) == 80
    assert len(tab.record_view.pages.get_page("season").chart.traces[0].x) == 12
    assert "p = " in tab.record_view.pages.get_page("trend").trend_label.text()
    assert list_recent_files("stations") == []


def test_import_from_file_dialog_and_clipboard(tab, project, wait_until_idle, set_dialog_paths, tmp_path):
    set_dialog_paths(path := write_text_file(tmp_path, TABLE))
    tab.prompt_files()
    wait_until_idle(tab)
    assert list_recent_files("stations") == [path]
    QGuiApplication.clipboard().setText("one cell")
    tab.paste()
    assert "no table" in tab.notice.text()
    QGuiApplication.clipboard().setText(format_csv([["年月", "华县"], *(row[:2] for row in TABLE[1:])], "\t"))
    tab.paste()
    wait_until_idle(tab)
    assert_series_equal(project.record["华县"])
    assert project.record.source == "record.csv, Pasted table"
    tab.undo_stack.undo()
    assert project.record.source == "record.csv"


def test_failed_import_keeps_open_record(tab, project, open_rows):
    open_rows(TABLE)
    original_data = project.station_data.value
    open_rows("", name="empty.csv")
    assert (tab.is_importing, tab.notice.text()) == (False, "empty.csv: The file is empty.")
    open_rows([*TABLE, ["1958-01", 1, 1, 1]], name="twice.csv")
    assert tab.is_importing
    assert not tab.import_page.accept_button.isEnabled()
    tab.import_page.cancel_button.click()
    assert project.station_data.value is original_data
    assert tab.record_view.isVisible()


def test_resolved_ambiguity_is_reused_for_same_layout(tab, project, open_rows, wait_until_idle):
    open_rows(WATER_YEAR_TABLE)
    page = tab.import_page
    assert page.choice_buttons[1].text() == "1958 begins in Jul 1957"
    page.choice_buttons[1].click()
    wait_until_idle(tab)
    page.accept_button.click()
    assert_series_equal(project.selected_series, start=(1957, 7))
    tab.remove_selected_file()
    open_rows(WATER_YEAR_TABLE[:-1], name="next.csv")
    assert not tab.is_importing
    assert_series_equal(project.selected_series, FLOWS[:36], (1957, 7))
    assert "earlier one like it" in tab.notice.text()


def test_detected_options_are_shown_and_can_be_overridden(tab, project, open_rows, wait_until_idle):
    open_rows([["日期", "甲站流量", "乙站流量"], *(row[:3] for row in TABLE[1:])], "gbk")
    tab.show_import_settings()
    wait_until_idle(tab)
    page = tab.import_page
    assert page.form.selectors["encoding"].currentText() == "Detected: Chinese (GBK)"
    assert page.form.fields["value_columns"].placeholderText() == "B, C"
    page.form.fields["value_columns"].setText("3")
    page.form.fields["value_columns"].editingFinished.emit()
    assert "letters" in page.status_notice.text()
    page.form.fields["value_columns"].setText("c")
    page.form.fields["value_columns"].editingFinished.emit()
    wait_until_idle(tab)
    assert len(project.record.series) == 2
    page.accept_button.click()
    assert [series.name for series in project.record.series] == ["乙站流量"]


def test_correction_and_exclusion_can_be_undone_and_redone(tab, project, open_rows, type_value, qtbot):
    path = open_rows(TABLE)
    original_bytes = path.read_bytes()
    type_value(to_month(1958, 2), "12,5")
    assert project.selected_series.values[1] == 12.5
    assert f"cell B3 · the file has {FLOWS[1]}" in tab.record_view.values_view.cell_label.text()
    qtbot.keyClick(tab.record_view.values_view.table_view, Qt.Key.Key_Delete)
    assert np.isnan(project.selected_series.values[1])
    assert len(tab.record_view.hydrograph.chart.guides) == 1
    tab.undo_stack.undo()
    tab.undo_stack.undo()
    assert_series_equal(project.selected_series)
    tab.undo_stack.redo()
    type_value(to_month(1958, 2), "twelve")
    assert "cannot be read as a number" in tab.notice.text()
    assert project.selected_series.values[1] == 12.5
    tab.record_view.values_view.restore_selection()
    assert_series_equal(project.selected_series)
    assert path.read_bytes() == original_bytes


def test_daily_correction_updates_monthly_mean(tab, project, open_rows, type_value):
    open_rows([["date", "flow"], *DAILY_FLOWS.items()])
    first_day, flow = next(iter(DAILY_FLOWS.items()))
    type_value(int(np.datetime64(first_day).astype(int)), str(flow + 31), is_daily=True)
    assert project.selected_series.values[0] == pytest.approx(MONTHLY_MEANS[0] + 1)


def test_quality_view_excludes_and_restores_values(tab, project, open_rows):
    open_rows([*TABLE[:5], ["1958-05", -4.5, 1, 1], *TABLE[6:]])
    quality = tab.record_view.pages.get_page("quality")
    tab.record_view.pages.select_page("quality")
    assert quality.table_view.table.rows[0][:4] == ("Negative", "1958-05", -4.5, "B6")
    quality.table_view.selectRow(0)
    quality.exclude_button.click()
    assert np.isnan(project.selected_series.values[4])
    quality.table_view.selectRow([row[0] for row in quality.table_view.table.rows].index("Excluded"))
    quality.restore_button.click()
    assert project.selected_series.values[4] == -4.5


def test_unit_and_kind_can_be_changed(tab, project, open_rows):
    open_rows(TABLE)
    view = tab.record_view
    view.unit_selector.setCurrentText("ft³/s")
    view.kind_selector.setCurrentText("Other")
    assert (project.record["Mill"].unit, project.selected_series.name, view.series.name) == ("ft³/s", "Ford", "Mill")
    view.series_list.setCurrentRow(2)
    view.kind_selector.setCurrentIndex(0)
    assert project.selected_series.name == "rain"


def test_enter_moves_to_next_series_in_new_month_dialog(tab, project, open_rows, qtbot):
    open_rows(TABLE)
    dialog = tab.record_view.open_new_month_dialog()
    table = dialog.findChild(QTableView)
    for digit in "79":
        qtbot.keyClick(table, digit)
        qtbot.keyClick(table.indexWidget(table.currentIndex()), Qt.Key.Key_Return)
        QGuiApplication.processEvents()
    dialog.add_button.click()
    assert [series.get_value(to_month(1962, 1)) for series in project.record.stations] == [7, 9]


def test_new_month_is_confirmed_and_merged_on_reload(tab, project, open_rows, wait_until_idle, tmp_path, type_value):
    open_rows(TABLE)
    type_value(to_month(1958, 1), "3")
    dialog = tab.record_view.open_new_month_dialog()
    assert dialog.month_selector.currentText() == "1962-01"
    QGuiApplication.clipboard().setText("8\n16000\n")
    dialog.paste()
    dialog.add_button.click()
    assert "Check Ford" in dialog.notice.text()
    assert project.selected_series.end == to_month(1961, 12)
    dialog.add_button.click()
    assert [series.values[-1] for series in project.record.series] == [8, 16000, 62]
    write_text_file(tmp_path, [*TABLE, ["1962-01", "", 16, 51]])
    tab.file_panel.reload_button.click()
    wait_until_idle(tab)
    assert [series.values[-1] for series in project.record.series] == [8, 16, 51]
    assert project.selected_series.values[0] == 3


def test_outlier_answer_survives_reload_until_another_appears(tab, project, open_rows, wait_until_idle, tmp_path):
    rows = [*TABLE, ["1962-01", 50_000, 16, 51]]
    open_rows(rows)
    assert "B50: Mill is 50000" in tab.import_page.status_notice.text()
    tab.import_page.choice_buttons[1].click()
    wait_until_idle(tab)
    tab.import_page.accept_button.click()
    assert project.record["Mill"].values[-1] == 50_000
    for flow, is_asked in ((8, False), (60_000, True)):
        write_text_file(tmp_path, [*rows, ["1962-02", flow, 16, 51]])
        tab.reload_files()
        wait_until_idle(tab)
        assert (tab.is_importing, project.record["Mill"].values[-1]) == (is_asked, 8)


def test_import_page_includes_column_and_corrects_kind(tab, project, open_rows, wait_until_idle):
    open_rows([["date", "value", "oldValue"], *([f"{y}-{m:02d}", flow, 2 * flow] for y, m, flow in MONTHLY_ROWS)])
    project.station_data.set(project.station_data.value.with_kind("value", "snow"))
    tab.show_import_settings()
    wait_until_idle(tab)
    review = tab.import_page.column_review
    assert [row[:2] for row in review.table_view.table.rows] == [
        ("value", "Flow (a station)"),
        ("oldValue", "Left out"),
    ]
    assert "earlier values of another column: oldValue" in review.note_list.item(1).text()
    for name, label in (("oldValue", "Flow (a station)"), ("value", "Precipitation")):
        review.table_view.selectRow([row[0] for row in review.table_view.table.rows].index(name))
        review.kind_selector.setCurrentText(label)
        wait_until_idle(tab)
    tab.import_page.accept_button.click()
    wait_until_idle(tab)
    record = project.station_data.value.record
    assert {series.name: series.kind for series in record.series} == {"oldValue": "flow", "value": "precipitation"}
    assert_series_equal(record["oldValue"], scale=2)
