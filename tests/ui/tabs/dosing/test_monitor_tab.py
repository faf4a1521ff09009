from dataclasses import replace
from datetime import datetime
from unittest import mock

import numpy as np
import pandas as pd
import pytest

from hydrogui.storage.alarm_history import get_alarm_history_path, read_alarm_records
from hydrogui.storage.model_file import save_model
from hydrogui.ui.main_window import MainWindow
from hydrogui.ui.tabs.monitor import MonitorTab
from hydrogui.ui.tabs.monitor.alarm_panel import AlarmHistoryDialog

TIMEOUT_MS = 120_000


@pytest.fixture
def sound(monkeypatch):
    monkeypatch.setattr("hydrogui.ui.alarm_annunciator.play_alarm_sound", sound := mock.Mock())
    return sound


@pytest.fixture
def failing_log_path(trained_state, write_log, tmp_path):
    """An export that ends in this hour, with the outlet above its limit in the last four."""
    path = write_log(tmp_path / "export.csv", 0, 500, np.datetime64(datetime.now(), "h") - trained_state.log.times[499])
    header, *rows = (line.split(",") for line in path.read_text(encoding="utf-8").splitlines())
    for row in rows[-4:]:
        row[header.index("out_ntu")] = "2.8"
    path.write_text("".join(",".join(row) + "\n" for row in (header, *rows)), encoding="utf-8")
    return path


@pytest.fixture
def operator_window(qtbot, trained_state, failing_log_path, tmp_path, set_dialog_answer, sound):
    save_model(tmp_path / "plant.hgdose", trained_state.active_model)
    window = MainWindow(is_operator=True)
    window.show()
    window.open_for_operator([tmp_path / "plant.hgdose", failing_log_path])
    tiles = window.tabs.current_tab.readings_view.tiles
    qtbot.waitUntil(lambda: len(tiles) == 5 and bool(tiles[-1].value_label.text()), timeout=TIMEOUT_MS)
    yield window
    window.document.monitor.disconnect_source()
    window.close_without_prompt()
    window.close()
    window.deleteLater()


def test_failing_outlet_sounds_on_every_tab_until_acknowledged(operator_window, sound, qtbot, wait_until_idle):
    window, tab, monitor = operator_window, operator_window.tabs.current_tab, operator_window.document.monitor
    outlet_tile = tab.readings_view.tiles[2]
    assert list(window.tabs.titles) == ["monitor", "what_if"] and not window.document.is_modified
    assert (outlet_tile.value_label.text(), outlet_tile.property("tone")) == ("2.80", "error")
    assert "Alarm" in tab.instruction_card.headline_label.text() and not tab.instruction_card.prediction_label.text()
    assert sound.called and window.annunciator.isHidden()

    what_if = window.tabs.select_tab("what_if")
    wait_until_idle(window)
    assert window.annunciator.isVisible() and window.annunciator.sound_timer.isActive()
    assert (
        what_if.result.dose == monitor.status.advice.dose
        and "2.80" in what_if.dose_explorer.tiles[0].measured_label.text()
    )
    assert not any("Passes" in tile.check_label.text() for tile in what_if.dose_explorer.tiles)

    window.tabs.select_tab("monitor").alarm_panel.acknowledge_button.click()
    assert not window.annunciator.sound_timer.isActive() and tab.alarm_panel.rows[0].isVisible()
    history_path = get_alarm_history_path(monitor.status.store_path)
    qtbot.waitUntil(lambda: all(record.acknowledged for record in read_alarm_records(history_path)), timeout=TIMEOUT_MS)
    tab.show_alarm_history()
    wait_until_idle(window)
    assert len(tab.findChild(AlarmHistoryDialog).table_view.table.rows) == len(monitor.alarm_records)


def test_monitoring_continues_with_new_language_model_and_project(operator_window, trained_state, wait_until_idle):
    window, monitor, model = operator_window, operator_window.document.monitor, operator_window.document.monitor.model
    window.set_language("en")
    wait_until_idle(window)
    margins = replace(model.margins, safety_interval=2 * model.margins.safety_interval)
    window.document.project.dosing.set(trained_state.with_model(other_model := replace(model, margins=margins)))
    assert monitor.model is model and "previous model" in window.tabs.current_tab.model_notice.text()
    window.tabs.current_tab.adopt_open_model()
    window.document.reset()
    wait_until_idle(window)
    assert monitor.model is other_model


def test_failed_job_withdraws_advice(create_tab, project, trained_state, qtbot, tmp_path):
    project.dosing.set(trained_state)
    tab = create_tab(MonitorTab)
    (source := tmp_path / "source.toml").write_text('kind = "ftp"', encoding="utf-8")
    tab.open_files([source])
    qtbot.waitUntil(lambda: bool(project.monitor.error), timeout=TIMEOUT_MS)
    assert "kind must" in tab.alarm_panel.rows[0].title_label.text() and tab.alarm_panel.acknowledge_button.isEnabled()
    assert tab.instruction_card.instruction_label.text() == "No advice"


def test_simulated_pump_failure_raises_alarm(create_tab, project, trained_state, qtbot):
    project.dosing.set(trained_state)
    tab, monitor = create_tab(MonitorTab), project.monitor
    tab.open_sample()
    qtbot.waitUntil(lambda: bool(monitor.status and monitor.status.advice), timeout=TIMEOUT_MS)
    tab.connection_bar.pump_button.click()
    qtbot.waitUntil(lambda: "dose-feed" in [record.alarm.code for record in monitor.alarm_records], timeout=TIMEOUT_MS)
    assert monitor.status.address.startswith("opc.tcp://127.0.0.1:")
    tab.connection_bar.disconnect_button.click()
    assert monitor.model is None and not monitor.alarm_records


def test_monthly_report_has_measured_exceedance(operator_window, set_dialog_paths, wait_until_idle, tmp_path):
    set_dialog_paths(path := tmp_path / "report.csv")
    dialog = operator_window.tabs.current_tab.report_action.open_dialog()
    dialog.month_box.setCurrentIndex(0)
    dialog.submit()
    wait_until_idle(operator_window)
    row = pd.read_csv(path, index_col="column").loc["out_ntu"]
    assert (row.month, row.result) == (f"{datetime.now():%Y-%m}", "not-met") and row["max"] >= 2.8
