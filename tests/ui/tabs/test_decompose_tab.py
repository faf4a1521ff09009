import csv

import numpy as np
import pytest
from PySide6.QtCore import Qt

from hydrogui.core import vmd
from hydrogui.core.decomposition.settings import DecompositionSettings, DecompositionTuning
from hydrogui.core.tables.stations.reader import read_station_data
from hydrogui.presentation.formatting import format_number
from hydrogui.ui.tabs.decompose import DecomposeTab


@pytest.fixture
def station_data(tmp_path):
    noise = np.random.default_rng(0).normal(size=(240, 2))
    flows = 20 * np.exp(np.sin(np.arange(240) * np.pi / 6)[:, None] + 0.3 * noise)
    lines = ["month,Upper,Lower,Short"]
    for i, (upper, lower) in enumerate(flows.round(3)):
        lines.append(f"{1990 + i // 12}-{i % 12 + 1:02d},{upper},{'' if i == 50 else lower},{upper if i < 14 else ''}")
    (tmp_path / "river.csv").write_text("\n".join(lines), encoding="utf-8")
    return read_station_data(tmp_path / "river.csv")


@pytest.fixture
def tab(create_tab, project, station_data, wait_until_idle):
    project.station_data.set(station_data)
    tab = create_tab(DecomposeTab)
    wait_until_idle(tab)
    return tab


def test_empty_state_is_shown_until_a_record_is_opened(create_tab, project, station_data, wait_until_idle):
    tab = create_tab(DecomposeTab)
    assert not tab.settings_panel.isVisible()
    tab.export()
    project.station_data.set(station_data)
    wait_until_idle(tab)
    assert tab.settings_panel.isVisible()
    assert len(tab.modes_view.series_view.chart.traces) == len(tab.modes_view.spectra_view.chart.traces) == 10
    assert project.tuning.value == DecompositionTuning()


def test_sliders_update_result_and_project_tuning(tab, project, wait_until_idle):
    tab.settings_panel.mode_count_input.slider.setValue(3)
    tab.settings_panel.alpha_input.spin_box.setValue(750)
    wait_until_idle(tab)
    np.testing.assert_array_equal(tab.result.decomposition.modes, vmd(project.selected_series.values, 4, 750).modes)
    assert project.tuning.value == DecompositionTuning(
        DecompositionSettings(modes=4, alpha=750), parameter_source="manual"
    )
    lane_labels = [text for _position, text in tab.modes_view.series_view.chart.y_ticks]
    assert lane_labels[:3] == ["Original record", "Mode 1", "★ Mode 2"]
    tab.settings_panel.reset_button.click()
    assert (project.tuning.value, tab.settings_panel.mode_count_input.spin_box.value()) == (DecompositionTuning(), 8)


def test_slider_drag_draws_intermediate_and_final_results(tab, wait_until_idle):
    drawn_mode_counts = []
    tab.runner.finished.connect(lambda result: drawn_mode_counts.append(len(result.decomposition.modes)))
    tab.settings_panel.mode_count_input.slider.setSliderDown(True)
    for position in (6, 5, 4, 3):
        tab.settings_panel.mode_count_input.slider.setValue(position)
    wait_until_idle(tab)
    assert drawn_mode_counts == [7, 4]


def test_switching_station_clears_previous_result(tab, project, wait_until_idle):
    tab.settings_panel.mode_count_input.slider.setValue(2)
    tab.suggest_parameters()
    project.selected_station.set("Lower")
    assert not tab.modes_view.series_view.chart.traces
    wait_until_idle(tab)
    assert tab.result.prepared.series.name == "Lower"
    assert project.tuning.value.parameter_source == "manual"
    assert [guide.end - guide.value for guide in tab.modes_view.series_view.chart.guides if guide.axis == "x"] == [1]
    assert "earlier ones: 1" in tab.modes_view.notes_label.text()


def test_parameter_source_is_suggested_only_for_suggested_cell(tab, project, wait_until_idle, qtbot):
    tab.settings_panel.suggest_button.click()
    wait_until_idle(tab)
    suggestion = tab.settings_panel.suggestion_map.suggestion
    assert project.tuning.value.parameter_source == "suggested"
    assert tab.result.decomposition.settings == suggestion.settings
    assert not tab.settings_panel.suggestion_map.grab().isNull()
    panel = tab.settings_panel
    position = panel.suggestion_map.compute_cell_rects()[9, 0].center().toPoint()
    qtbot.mouseClick(panel.suggestion_map, Qt.MouseButton.LeftButton, pos=position)
    assert project.tuning.value.parameter_source == "manual"
    assert (panel.mode_count_input.spin_box.value(), panel.alpha_input.spin_box.value()) == (11, 100)


def test_emd_methods_and_anomalies_are_displayed(tab, wait_until_idle):
    tab.settings_panel.view_selector.select_value("anomaly")
    for method in ("emd", "ceemdan"):
        tab.settings_panel.method_selector.select_value(method)
        wait_until_idle(tab)
        assert method.upper() in tab.modes_view.series_view.chart.title
        assert not tab.settings_panel.mode_count_input.isVisible()
    assert abs(tab.result.prepared.series.values.mean()) < 0.5
    tab.modes_view.pages.setCurrentWidget(tab.modes_view.table_view)
    assert len(tab.modes_view.table_view.table.rows) == len(tab.result.decomposition.modes) + 1


def test_warnings_follow_current_settings(tab, project, wait_until_idle):
    project.tuning.set(DecompositionTuning(DecompositionSettings(modes=12, alpha=5, max_iterations=20)))
    wait_until_idle(tab)
    assert "did not converge" in tab.modes_view.status_label.text()
    assert "overlap in frequency" in tab.modes_view.status_label.text()
    project.tuning.set(DecompositionTuning(DecompositionSettings(modes=3)))
    wait_until_idle(tab)
    assert "Converged" in tab.modes_view.status_label.text()


def test_input_error_is_shown_until_resolved(tab, project, wait_until_idle):
    project.selected_station.set("Short")
    tab.settings_panel.view_selector.select_value("anomaly")
    wait_until_idle(tab)
    assert "anomalies need at least 24" in tab.notice.text()
    assert not tab.export_button.isEnabled()
    tab.settings_panel.view_selector.select_value("raw")
    wait_until_idle(tab)
    assert not tab.notice.text()
    assert tab.export_button.isEnabled()


def test_cancel_clears_result_and_allows_rerun(tab, wait_until_idle):
    tab.settings_panel.method_selector.select_value("ceemdan")
    tab.runner.cancel()
    assert tab.result is None
    assert "Cancelled" in tab.notice.text()
    tab.run()
    wait_until_idle(tab)
    assert tab.result.decomposition.settings.method == "ceemdan"


def test_hover_text_and_exports_use_unscaled_values(tab, project, wait_until_idle, set_dialog_paths, tmp_path):
    value = tab.result.decomposition.modes[1, 12]
    assert (
        tab.modes_view.series_view.describe_point(project.selected_series.start + 12, -2.2)
        == f"Mode 2\n1991-01\nFlow: {format_number(value)}"
    )
    assert "period 12.0 mo" in tab.modes_view.spectra_view.describe_point(1.0, 0)
    tab.modes_view.series_view.save(tmp_path / "plot.csv")
    set_dialog_paths(tmp_path / "modes.csv")
    tab.export()
    wait_until_idle(tab)
    for name, column in (("plot.csv", "Mode 2"), ("modes.csv", "mode_2")):
        rows = list(csv.DictReader((tmp_path / name).read_text("utf-8-sig").splitlines()))
        assert float(rows[12][column]) == pytest.approx(value)
