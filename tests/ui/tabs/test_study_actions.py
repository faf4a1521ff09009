from dataclasses import replace

import openpyxl
import pytest
from PySide6.QtCore import QPoint, Qt

from hydrogui.core.runoff.hindcast_settings import HindcastSettings


@pytest.fixture
def tab(loaded_window):
    tab = loaded_window.tabs.select_tab("compare")
    tab.project.selected_station.set("Upper")
    tab.project.tuning.update(settings=replace(tab.project.tuning.value.settings, trials=3))
    for model in ("lssvm", "emd-lssvm", "ceemdan-lssvm"):
        tab.settings_form.model_checkboxes[model].setChecked(False)
    return tab


def run_hindcast(tab, wait_until_idle):
    tab.run()
    wait_until_idle(tab)
    return next(backtest for backtest in tab.result.backtests if backtest.protocol == "published")


def test_decompose_shows_the_mode_count_of_the_hindcast(loaded_window, tab, wait_until_idle):
    tab.settings_form.hindcast_checkbox.setChecked(True)
    mode_count = run_hindcast(tab, wait_until_idle).provenance.decomposition.modes
    decompose_tab = loaded_window.tabs.select_tab("decompose")
    wait_until_idle(decompose_tab)
    panel = decompose_tab.settings_panel
    assert len(decompose_tab.result.decomposition.modes) == panel.mode_count_input.spin_box.value() == mode_count != 8
    panel.mode_count_input.spin_box.setValue(8)
    assert not panel.ceemdan_checkbox.isChecked() and not tab.settings_form.ceemdan_checkbox.isChecked()
    assert run_hindcast(tab, wait_until_idle).provenance.decomposition.modes == 8


def test_hindcast_chart_is_tall_and_drops_its_hover_box(loaded_window, tab, wait_until_idle, qtbot):
    loaded_window.resize(1366, 768)
    tab.settings_form.hindcast_checkbox.setChecked(True)
    run_hindcast(tab, wait_until_idle)
    chart = tab.results_view.hindcast_chart
    qtbot.waitUntil(lambda: chart.view_box.height() >= 180)
    for offset, interrupt in enumerate(
        (lambda: chart.show_chart(chart.chart), lambda: loaded_window.tabs.select_tab("data"))
    ):
        qtbot.mouseMove(chart.viewport(), chart.rect().center() + QPoint(offset, 0))
        assert not chart._readout.isHidden()
        interrupt()
        assert chart._readout.isHidden()


def test_study_dialog_validates_stores_and_exports(tab, wait_until_idle, set_dialog_paths, tmp_path):
    set_dialog_paths(directory := tmp_path / "study")
    dialog = tab.open_study_dialog()
    dialog.station_list.findItems("Lower", Qt.MatchFlag.MatchExactly)[0].setCheckState(Qt.CheckState.Unchecked)
    dialog.sensitivity_checkbox.setChecked(False)
    dialog.lags_combo.set_value(6)
    dialog.test_from_field.setText("2012-07")
    dialog.width_spin_box.setValue(85)
    for name in ("png", "tiff", "svg"):
        dialog.format_checkboxes[name].setChecked(False)
    dialog.sigmas_field.setText("4, -1")
    dialog.accept()
    assert "not 4, -1" in dialog.notice.text() and tab.project.comparison.value.settings.hindcast == HindcastSettings()
    dialog.sigmas_field.setText("4，8")
    dialog.accept()
    wait_until_idle(tab)
    assert tab.notice.text() == "" and tab.study_action.open_button.isVisible()
    settings = dict(row[:2] for row in openpyxl.load_workbook(directory / "study.xlsx")["Settings"].values)
    assert (settings["Lags"], settings["Grid of σ"], settings["Figure width (mm)"]) == (6, "4, 8", "85")
    assert "From 2012-07" in tab.settings_form.study_label.text()
    assert tab.open_study_dialog().width_spin_box.value() == 85
    tab.settings_form.reset_button.click()
    assert tab.project.comparison.value.settings.hindcast == HindcastSettings()
