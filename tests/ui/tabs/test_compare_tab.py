import openpyxl
import pytest
from PySide6.QtCore import QThread

from hydrogui.core.tables.stations.station_data import Correction
from hydrogui.core.timeseries.months import to_month


@pytest.fixture
def tab(loaded_window):
    return loaded_window.tabs.select_tab("compare")


@pytest.fixture
def fast_tab(tab):
    """The tab with the slow models deselected."""
    for model in ("emd-lssvm", "ceemdan-lssvm"):
        tab.settings_form.model_checkboxes[model].setChecked(False)
    return tab


def list_model_names(tab):
    return [row[0] for row in tab.results_view.scores_view.table.rows]


def correct_one_value(project):
    project.station_data.set(project.station_data.value.with_corrections([Correction("Upper", to_month(2005, 1), 1.0)]))


def test_score_table_fills_as_backtests_finish(tab, wait_until_idle):
    tab.settings_form.test_months_spin_box.setValue(72)  # long enough for a significant difference
    row_counts = []
    tab.project.selected_station.set("Lower")  # its skill is significant
    tab.runner.result_published.connect(lambda _result: row_counts.append(len(list_model_names(tab))))
    tab.run_button.click()
    wait_until_idle(tab)
    assert tab.notice.text() == ""
    assert list_model_names(tab) == ["LSSVM", "EMD-LSSVM", "CEEMDAN-LSSVM", "VMD-LSSVM", "Climatology", "Persistence"]
    assert row_counts == [1, 2, 3, 4, 5, 6]
    assert "and beat climatology" in tab.results_view.skill_notice.text()
    assert tab.results_view.scores_view.isVisible()
    assert not tab.stale_notice.isVisible()


def test_hindcast_is_labeled_in_view_and_export(fast_tab, wait_until_idle, set_dialog_paths, tmp_path):
    fast_tab.settings_form.hindcast_checkbox.setChecked(True)
    fast_tab.run()
    wait_until_idle(fast_tab)
    assert list_model_names(fast_tab)[:4] == ["LSSVM", "LSSVM (hindcast)", "VMD-LSSVM", "VMD-LSSVM (hindcast)"]
    view = fast_tab.results_view
    assert all(widget.isVisible() for widget in (view.past_only_chart, view.hindcast_chart, view.caveat_label))
    set_dialog_paths(tmp_path / "out.xlsx")
    fast_tab.export()
    wait_until_idle(fast_tab)
    workbook = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert workbook.sheetnames[:2] == ["Table 1", "Table 2"]
    assert "hindcasts" in workbook["Table 2"]["A2"].value


def test_result_is_stale_only_after_data_or_settings_change(fast_tab, wait_until_idle):
    fast_tab.run()
    wait_until_idle(fast_tab)
    project = fast_tab.project
    project.tuning.update(view="anomaly")
    assert not fast_tab.stale_notice.isVisible()
    fast_tab.settings_form.leads_spin_box.setValue(2)
    assert fast_tab.stale_notice.isVisible()
    fast_tab.settings_form.leads_spin_box.setValue(1)
    assert not fast_tab.stale_notice.isVisible()
    correct_one_value(project)
    assert fast_tab.stale_notice.isVisible()


def test_result_is_stale_if_data_changes_during_job(fast_tab, wait_until_idle):
    fast_tab.run()
    correct_one_value(fast_tab.project)
    wait_until_idle(fast_tab)
    assert fast_tab.stale_notice.isVisible()


def test_failed_station_is_reported_and_others_finish(fast_tab, wait_until_idle):
    fast_tab.run_all_button.click()
    wait_until_idle(fast_tab)
    assert "New has 37 months" in fast_tab.failures_notice.text()
    fast_tab.results_view.table_tabs.setCurrentWidget(fast_tab.results_view.stations_view)
    wait_until_idle(fast_tab)
    assert {row[0] for row in fast_tab.results_view.stations_view.table.rows} == {"Upper", "Lower"}
    stations_view = fast_tab.results_view.stations_view
    stations_view.selectRow([row[0] for row in stations_view.table.rows].index("Lower"))
    stations_view.doubleClicked.emit(stations_view.currentIndex())
    assert fast_tab.project.selected_station.value == "Lower"


def test_results_of_separate_station_runs_are_merged(fast_tab, wait_until_idle):
    for station in ("Upper", "Lower"):
        fast_tab.project.selected_station.set(station)
        fast_tab.run()
        wait_until_idle(fast_tab)
    assert fast_tab.result.stations == ("Upper", "Lower")


def test_cancel_keeps_previous_result(fast_tab, wait_until_idle, qtbot):
    fast_tab.run()
    wait_until_idle(fast_tab)
    previous_result = fast_tab.result
    fast_tab.settings_form.model_checkboxes["ceemdan-lssvm"].setChecked(True)
    fast_tab.run()
    fast_tab.job_bar.cancel_button.click()
    assert not fast_tab.runner.is_busy
    qtbot.waitUntil(lambda: not fast_tab.findChildren(QThread), timeout=60_000)
    assert fast_tab.result is previous_result


def test_close_during_job_leaves_no_thread(loaded_window, tab, qtbot):
    with qtbot.waitSignal(tab.runner.progress_reported, timeout=60_000):
        tab.run(all_stations=True)
    assert loaded_window.close()
    assert not any(thread.isRunning() for thread in loaded_window.findChildren(QThread))
