"""The Forecast tab's issue date, headline month, outlook and predictors."""

from datetime import date

import pytest
from PySide6.QtCore import QDate

from hydrogui.core.timeseries.months import to_month
from tests.core.runoff.synthetic import write_basin_file


@pytest.fixture
def tab(window, tmp_path, wait_until_idle):
    window.open_files([write_basin_file(tmp_path / "basin.csv")])
    wait_until_idle(window.tabs.select_tab("data"))
    return window.tabs.select_tab("forecast")


def test_predictors_are_suggested_for_the_selected_station_alone(tab, wait_until_idle):
    form = tab.setup_form.predictor_form
    assert "Mill" not in [form.predictor_list.item(index).text() for index in range(form.predictor_list.count())]
    form.archive_combo.setCurrentText("rain outlook")
    form.suggest_button.click()
    wait_until_idle(tab)
    setup = tab.project.effective_setup
    assert (setup.get_predictors("Mill"), setup.get_outlook("Mill")) == (("rain",), "rain outlook")
    assert (setup.get_predictors("Weir"), setup.get_outlook("Weir")) == ((), "")


def test_late_station_is_forecast_for_the_headline_month_with_the_typed_outlook(tab, wait_until_idle):
    tab.project.selected_station.set("Weir")
    tab.issue_form.headline_combo.setCurrentText("1990-09")
    tab.issue_form.outlook_combo.setCurrentText("Terciles")
    tab.issue_form.above_spin_box.setValue(80)
    tab.run_button.click()
    wait_until_idle(tab)
    view = tab.results_view
    assert "1990-09" in view.headline_label.text()
    assert "Weir is late" in view.input_notice.text()
    assert "20 / 0 / 80 %" in view.issue_label.text()
    view.pages.setCurrentIndex(view.pages.get_page_index("scenarios"))
    assert view.pages.get_page("scenarios").table_view.table.rows[0][0] == to_month(1990, 9)


def test_another_issue_date_makes_the_typed_outlook_obsolete(tab, wait_until_idle):
    tab.issue_form.outlook_combo.setCurrentText("Anomaly")
    tab.issue_form.date_combo.setCurrentText("Another date")
    tab.issue_form.date_edit.setDate(QDate(1990, 3, 25))
    tab.run_button.click()
    wait_until_idle(tab)
    assert tab.selected_forecast.timing.data_date == date(1990, 3, 25)
    assert "is for 1990-09, so it was not used" in tab.results_view.input_notice.text()
