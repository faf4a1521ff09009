"""Issuing in the window, and the page of issued forecasts."""

import csv

import pytest
from PySide6.QtWidgets import QDialog

from hydrogui.ui.tabs.data import DataTab
from hydrogui.ui.tabs.forecast import ForecastTab
from tests.basin_files import NEXT_MONTH, UPPER, build_basin_state, write_basin_files


@pytest.fixture
def tab(create_tab, project, tmp_path, wait_until_idle):
    project.set_state(build_basin_state(tmp_path))
    tab = create_tab(ForecastTab)
    tab.issue_all_forecasts()
    wait_until_idle(tab)
    return tab


@pytest.fixture
def page(tab, wait_until_idle):
    tab.results_view.pages.select_page("issued")
    wait_until_idle(tab)
    return tab.results_view.pages.get_page("issued")


@pytest.fixture
def get_column(tab, page, wait_until_idle):
    def get_cells(title):
        wait_until_idle(tab)
        table = page.table_view.table
        return [row[[column.title for column in table.columns].index(title)] for row in table.rows]

    return get_cells


def test_unchanged_forecasts_are_issued_once(tab, wait_until_idle):
    assert not tab.issue_button.isEnabled()
    tab.issue_all_forecasts()
    wait_until_idle(tab)
    assert [(issue.number, issue.station) for issue in tab.store.value.issues] == [
        (1, "Upper"),
        (1, "Lower"),
        (1, "Creek"),
    ]


def test_issues_survive_revision_rename_and_removal(tab, page, get_column, create_tab, tmp_path, wait_until_idle):
    data_tab = create_tab(DataTab)
    data_tab.undo_stack.rename_series("Upper", "Mill")
    assert tab.is_result_current and tab.selected_forecast.station == "Mill"
    write_basin_files(tmp_path, 144, rating_factor=1.3)
    data_tab.reload_files()
    wait_until_idle(data_tab)
    observed = get_column("Observed")
    assert observed[0] == pytest.approx(1.3 * UPPER[132])
    assert "The record of Mill has been revised" in page.summary_notice.text()
    for _file in range(3):
        data_tab.remove_selected_file()
    assert (get_column("Station"), get_column("Observed")) == (["Mill", "Lower", "Creek"], observed)
    assert page.isVisible() and "no longer has the record of Mill, Lower, Creek" in page.summary_notice.text()
    for index in range(page.view_combo.count()):
        page.view_combo.setCurrentIndex(index)
        assert len(get_column("Station")) == (3, 36, 6, 36, 3, 6, 0)[index]


def test_adjustment_is_typed_in_the_display_unit(tab, page, get_column):
    tab.display_form.unit_combo.setCurrentText("L/s")
    get_column("Station")
    page.table_view.selectRow(1)
    page.adjust_button.click()
    dialog = page.findChild(QDialog)
    dialog.value_field.setText("12500")
    dialog.accept_button.click()
    assert "Give a reason" in dialog.notice.text()
    dialog.reason_field.setText("水库泄水")
    dialog.accept_button.click()
    assert get_column("Adjusted")[1] == pytest.approx(12.5)
    assert tab.store.value.issues[1].get_adjustment(NEXT_MONTH).reason == "水库泄水"


def test_withdrawal_is_marked_and_exported(tab, page, get_column, set_dialog_paths, tmp_path, wait_until_idle):
    page.table_view.selectRow(0)
    page.withdraw_button.click()
    dialog = page.findChild(QDialog)
    dialog.reason_field.setText("wrong gauge")
    dialog.accept_button.click()
    assert get_column("Status") == ["Withdrawn", "In force", "In force"]
    assert tab.issue_button.isEnabled()
    set_dialog_paths(path := tmp_path / "verification.csv")
    page.export_button.click()
    wait_until_idle(tab)
    rows = list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))
    assert (len(rows), rows[0]["status"], rows[0]["withdrawal_reason"]) == (36, "withdrawn", "wrong gauge")
