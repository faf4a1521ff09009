from dataclasses import replace
from datetime import datetime, timedelta
from types import SimpleNamespace

import numpy as np
import pytest
from PySide6.QtCore import Qt

from hydrogui.core.dosing.what_if import WhatIfQuery, run_what_if
from hydrogui.presentation.dosing.advice import build_outlet_summaries, describe_advice_warnings, describe_dose_check
from hydrogui.presentation.dosing.labels import format_amount
from hydrogui.state.project import Project
from hydrogui.storage.model_file import save_model
from hydrogui.storage.shift_log import read_shift_entries
from hydrogui.ui.tabs.what_if import WhatIfTab
from hydrogui.ui.tabs.what_if.jar_test_dialog import JarTestDialog
from hydrogui.ui.widgets.dose_dialog import DoseDialog


@pytest.fixture
def tab(create_tab, project, trained_state, wait_until_idle, qtbot):
    project.dosing.set(trained_state)
    tab = create_tab(WhatIfTab)
    wait_until_idle(tab)
    qtbot.waitUntil(lambda: len(tab.curves_view.chart_views) == 3)
    return tab


@pytest.fixture
def enter_readings(qtbot, wait_until_idle):
    def enter(tab, **values):
        for name, text in values.items():
            tab.readings_form.fields[name].selectAll()
            qtbot.keyClicks(tab.readings_form.fields[name], str(text))
            assert not tab.advice_card.record_button.isEnabled()
        qtbot.keyClick(tab.readings_form.fields[name], Qt.Key.Key_Return)
        wait_until_idle(tab)

    return enter


@pytest.fixture
def wait_for_poll(project, qtbot, wait_until_idle):
    """Return a function that polls the followed file until the monitor's status meets a condition."""

    def wait(tab, condition=lambda status: status.advice):
        def is_met():
            project.monitor.request_poll()
            return bool(project.monitor.status and condition(project.monitor.status))

        qtbot.waitUntil(is_met, timeout=120_000)
        qtbot.wait(50)
        wait_until_idle(tab)

    return wait


@pytest.fixture
def typed_tab(tab, trained_state, enter_readings):
    tab.readings_form.mode_selector.select_value("typed")
    assert tab.result is None and not any(field.text() for field in tab.readings_form.fields.values())
    enter_readings(tab, **trained_state.active_model.evaluation.reference_conditions["typical"])
    return tab


def get_check_texts(tab):
    return [tile.check_label.text()[2:] for tile in tab.dose_explorer.tiles]


def test_past_step_shows_engine_advice_and_cannot_be_recorded(tab, trained_state, wait_until_idle):
    tab.readings_form.select_time(hour := trained_state.log.times[400].item())
    wait_until_idle(tab)
    dose = run_what_if(trained_state.active_model, WhatIfQuery(trained_state.log, hour)).dose
    assert float(tab.advice_card.dose_label.text()) == dose and not tab.advice_card.record_button.isEnabled()
    assert tab.advice_card.rate_labels[0][0].text() == format_amount(dose * trained_state.log["flow"][400] / 1000)
    assert (
        format_amount(trained_state.log["pac"][400]) in tab.advice_card.context_label.text()
        and tab.similar_hours_page.table_view.table.rows
    )


def test_slider_updates_prediction_cost_and_curve(tab):
    samples = []
    for position in (0, tab.dose_explorer.slider.maximum()):
        tab.dose_explorer.slider.setValue(position)
        assert tab.curves_view.chart_views[0].chart.traces[2].x == [tab.dose_explorer.dose]
        samples.append(
            (float(tab.dose_explorer.tiles[0].value_label.text().split()[1]), tab.dose_explorer.cost_label.text())
        )
    assert samples[0][0] > samples[1][0] and samples[0][1] != samples[1][1] and "a day" in samples[0][1]
    tab.dose_explorer.reset_button.click()
    assert tab.dose_explorer.dose == tab.result.dose


def test_no_dose_passes_outside_training_range(typed_tab, enter_readings):
    enter_readings(typed_tab, raw_ntu=40_000)
    assert (
        "Fallback" in typed_tab.advice_card.headline_label.text()
        and "outside the range" in typed_tab.advice_card.reason_label.text()
    )
    for position in range(0, typed_tab.dose_explorer.slider.maximum(), 5):
        typed_tab.dose_explorer.slider.setValue(position)
        assert "Passes" not in get_check_texts(typed_tab)


def test_pass_requires_supported_dose_and_no_fallback(trained_state):
    plant, pass_count = trained_state.plant, 0
    for hour in trained_state.log.times[100::200].tolist():
        result = run_what_if(trained_state.active_model, WhatIfQuery(trained_state.log, hour))
        for dose in np.linspace(plant.dose.min, plant.dose.max, 60).tolist():
            if any(summary.check == "pass" for summary in build_outlet_summaries(plant, result, dose)):
                pass_count += 1
                assert (
                    result.status != "fallback"
                    and result.curve.supported_range[0] <= dose <= result.curve.supported_range[1]
                )
            if "meets" in describe_dose_check(plant, result, dose)[0]:
                assert {summary.check for summary in build_outlet_summaries(plant, result, dose)} == {"pass"}
    assert pass_count


def test_invalid_reading_clears_advice(typed_tab, enter_readings):
    enter_readings(typed_tab, raw_ntu="12o")
    assert (
        typed_tab.advice_card.dose_label.text() == "–" and "not a number" in typed_tab.advice_card.headline_label.text()
    )
    assert typed_tab.dose_explorer.isHidden() and not typed_tab.advice_card.record_button.isEnabled()


def test_standalone_model_watches_export_file(
    create_tab, trained_state, write_log, wait_until_idle, wait_for_poll, tmp_path
):
    real_model = replace(
        trained_state.active_model, recent_log=replace(trained_state.active_model.recent_log, simulated=False)
    )
    save_model(tmp_path / "model", real_model)
    tab = create_tab(WhatIfTab)
    tab.open_files([tmp_path / "model"])
    wait_until_idle(tab)
    assert "Old readings" in tab.advice_card.headline_label.text() and "Passes" not in get_check_texts(tab)

    time_offset = np.datetime64(datetime.now(), "h") - trained_state.log.times[500]
    tab.open_files([path := write_log(tmp_path / "export.csv", 0, 500, time_offset)])
    wait_for_poll(tab)
    assert tab.result.reason != "stale" and tab.result.raw_water["raw_ntu"] == trained_state.log["raw_ntu"][499]
    path.write_bytes(b"")  # as if polled during a rewrite
    wait_for_poll(tab, lambda status: status.connection_error)
    assert "empty" in tab.source_panel.error_notice.text() and tab.result
    write_log(path, 0, 501, time_offset)
    wait_for_poll(tab, lambda status: len(status.log) and status.log.times[-1] == np.datetime64(datetime.now(), "h"))
    assert (
        tab.result.raw_water["raw_ntu"] == trained_state.log["raw_ntu"][500]
        and not tab.source_panel.error_notice.text()
    )
    restarted = Project(tab.project.state)
    restarted.monitor.close()
    assert restarted.monitor.source_path == path


def test_pinned_scenarios_are_stored_in_project(tab):
    for dose in (10, 30):
        tab.dose_explorer.spin_box.setValue(dose)
        tab.pin_scenario()
    tab.scenarios_page.table_view.selectRow(0)
    tab.scenarios_page.remove_selected()
    assert (
        [scenario.dose for scenario in tab.state.scenarios]
        == [30]
        == [row[1] for row in tab.scenarios_page.table_view.table.rows]
    )


def test_jar_test_appears_on_curve_and_in_training_settings(typed_tab, trained_state, enter_readings):
    typed_tab.add_jar_test()
    dialog = typed_tab.findChild(JarTestDialog)
    for (dose, turbidity), texts in zip(dialog.jar_fields, (("20", "1"), ("10", "")), strict=False):
        dose.setText(texts[0])
        turbidity.setText(texts[1])
    dialog.submit()
    assert "at least two" in dialog.error_notice.text()
    dialog.jar_fields[1][1].setText("3")
    dialog.submit()
    assert list(typed_tab.curves_view.chart_views[0].chart.traces[-1].y) == [3, 1]
    assert typed_tab.state.build_training_settings().jar_tests[0].doses == (10, 20)
    assert (
        not replace(typed_tab.state, plant=replace(trained_state.plant, simulated=False))
        .build_training_settings()
        .jar_tests
    )
    enter_readings(typed_tab, raw_ntu=5 * typed_tab.result.raw_water["raw_ntu"])
    assert len(typed_tab.curves_view.chart_views[0].chart.traces) == 3


def test_dose_dialog_stays_open_until_entry_is_written(typed_tab, wait_until_idle):
    typed_tab.shift_log_page.path.write_bytes(b"not a database, but long enough to be taken for one" * 20)
    typed_tab.advice_card.record_button.click()
    dialog = typed_tab.findChild(DoseDialog)
    dialog.dose_field.setText("21.5")
    dialog.reason_field.setText("Rain upstream")
    dialog.submit()
    wait_until_idle(typed_tab)
    assert "damaged" in dialog.error_notice.text() and dialog.isVisible()
    typed_tab.shift_log_page.path.unlink()
    dialog.submit()
    dialog.submit()
    wait_until_idle(typed_tab)
    (entry,) = read_shift_entries(typed_tab.shift_log_page.path)
    assert (entry.dose, entry.advised_dose) == (21.5, typed_tab.result.dose)
    assert (entry.reason, entry.simulated) == ("Rain upstream", True)


def test_failing_fallback_dose_recommends_jar_test(trained_state):
    result = run_what_if(trained_state.active_model, WhatIfQuery(trained_state.log))
    for check in ("fail", "unverified"):
        curve = SimpleNamespace(checks={}, check_dose=lambda dose, check=check: check)
        warnings = describe_advice_warnings(trained_state.active_model, replace(result, status="fallback", curve=curve))
        assert any("run a jar test" in text for text in warnings) == (check == "fail")


def test_absurd_dose_is_rejected_and_unusual_dose_needs_confirmation(typed_tab, wait_until_idle):
    typed_tab.advice_card.record_button.click()
    dialog = typed_tab.findChild(DoseDialog)
    for text, expected in (("385", "cannot be recorded"), ("-1", "cannot be recorded"), ("120", "confirm")):
        dialog.dose_field.setText(text)
        dialog.submit()
        assert expected in dialog.error_notice.text()
        assert dialog.confirmation_box.isVisible() == (expected == "confirm")
    dialog.confirmation_box.setChecked(True)
    dialog.dose_field.setText(f"{typed_tab.result.dose / 10:g}")
    dialog.submit()
    assert "confirm" in dialog.error_notice.text()
    dialog.dose_field.setText("0")
    dialog.submit()
    dialog.confirmation_box.click()
    dialog.submit()
    wait_until_idle(typed_tab)
    assert [entry.dose for entry in read_shift_entries(typed_tab.shift_log_page.path)] == [0]


@pytest.fixture
def live_tab(tab, trained_state, write_log, wait_for_poll, tmp_path):
    """A tab that follows an export whose step 499 began 30 minutes ago, and whose last row is in the future."""
    time_offset = np.datetime64(datetime.now() - timedelta(minutes=30), "s") - trained_state.log.times[499]
    log = trained_state.log.slice_steps(0, 500)
    write_log(path := tmp_path / "export.csv", 0, 500, time_offset)
    future_row = f"{log.times[-1] + time_offset + np.timedelta64(30, 'D')}" + ",1" * len(log.columns)
    path.write_text(f"{path.read_text(encoding='utf-8')}{future_row}\n", encoding="utf-8")
    tab.open_files([path])
    wait_for_poll(tab)
    return tab


def test_future_row_is_not_latest(live_tab, trained_state):
    expected = trained_state.log["raw_ntu"][499]
    assert live_tab.result.raw_water["raw_ntu"] == expected and live_tab.result.reason != "stale"
    assert live_tab.readings_form.fields["raw_ntu"].value == pytest.approx(expected, 1e-3)
    assert "dated in the future" in live_tab.source_panel.error_notice.text()


@pytest.mark.parametrize("mode", ["latest", "typed"])
def test_typed_value_that_contradicts_sensor_has_warning(live_tab, enter_readings, wait_until_idle, mode):
    reading = live_tab.result.raw_water["raw_ntu"]
    live_tab.readings_form.mode_selector.select_value(mode)
    wait_until_idle(live_tab)
    assert not live_tab.result.conflicts
    enter_readings(live_tab, raw_ntu=round(reading / 2, 2))
    assert f"the sensor reads {reading:.4g}" in live_tab.advice_card.warning_notice.text()
    assert live_tab.advice_card.headline_label.property("tone") != "good"


def test_poll_keeps_selection_in_reading_field(live_tab, project, wait_for_poll, qtbot):
    field, status = live_tab.readings_form.fields["raw_ntu"], project.monitor.status
    field.selectAll()
    wait_for_poll(live_tab, lambda new_status: new_status is not status)
    qtbot.keyClicks(field, "19")
    assert field.text() == "19"
