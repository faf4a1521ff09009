"""The Trial and Recent weeks pages of the Dosing tab."""

from datetime import datetime, timedelta

import docx
import pytest
from PySide6.QtWidgets import QMessageBox

from hydrogui.core.dosing.trials.plan import plan_trial
from hydrogui.storage.dosing_state import DosingState
from hydrogui.storage.trial_file import load_trial, save_trial
from hydrogui.ui.tabs.dosing import DosingTab
from tests.core.dosing.simulated_trials import get_table_model, get_trial_run


@pytest.fixture
def tab(create_tab, project):
    model = get_table_model()
    project.dosing.set(DosingState(get_trial_run()[1].log, model.plant, settings=model.settings).with_model(model))
    return create_tab(DosingTab)


@pytest.fixture
def open_page(tab, wait_until_idle):
    def select_page(key):
        tab.pages.select_page(key)
        wait_until_idle(tab)
        return tab.pages.get_page(key)

    return select_page


@pytest.fixture
def export_to(tab, tmp_path, monkeypatch, wait_until_idle):
    def click_export_button(button, name):
        monkeypatch.setattr("hydrogui.ui.tab.prompt_save_path", lambda *_arguments: tmp_path / name)
        button.click()
        wait_until_idle(tab)
        return tmp_path / name

    return click_export_button


def test_plan_approved_saved_stopped_and_removed(tab, open_page, export_to, wait_until_idle, monkeypatch):
    page = open_page("trial")
    page.days_box.setValue(3)
    wait_until_idle(tab)
    assert "not 3" in page.error_notice.text() and not page.approve_button.isEnabled()
    page.days_box.setValue(21)
    page.floor_box.setValue(70)
    wait_until_idle(tab)
    assert tab.state.trials == ()
    page.approve_button.click()
    (trial,) = tab.state.trials
    assert (trial.floor, trial.end - trial.start) == (0.7, timedelta(21)) and trial.start > datetime.now()
    assert tab.state.find_trial(trial.start) == load_trial(export_to(page.save_button, "plan.hgtrial")) == trial
    assert len(docx.Document(export_to(page.export_button, "plan.docx")).tables[1].rows) == 22
    monkeypatch.setattr(QMessageBox, "question", lambda *_arguments: QMessageBox.StandardButton.Yes)
    page.stop_button.click()
    operator_state = DosingState().with_model(tab.state.active_model).with_trial(trial)
    assert operator_state.with_trial(*tab.state.trials).find_trial(trial.start) is None
    next_trial = plan_trial(tab.state.active_model, trial.start + timedelta(3))
    assert operator_state.with_trial(next_trial).trials == (trial.stop_at(next_trial.start), next_trial)
    page.stop_button.click()
    assert tab.state.trials == ()


def test_running_trial_stopped(tab, project, open_page, monkeypatch):
    project.dosing.set(tab.state.with_trial(plan_trial(tab.state.active_model, datetime.now() - timedelta(2))))
    monkeypatch.setattr(QMessageBox, "question", lambda *_arguments: QMessageBox.StandardButton.Yes)
    open_page("trial").stop_button.click()
    assert len(tab.state.trials) == 1 and tab.state.find_trial(datetime.now()) is None


def test_result_printed_retrained_and_rolled_back(tab, open_page, export_to, tmp_path, wait_until_idle):
    trial, old = get_trial_run()[0], tab.state.active_model
    save_trial(tmp_path / "plan.hgtrial", trial)
    tab.open_files([tmp_path / "plan.hgtrial"])
    wait_until_idle(tab)
    page = open_page("trial")
    assert page.result.finding == "works" and page.train_button.isVisible()
    table = docx.Document(export_to(page.table_button, "table.docx")).tables[0]
    assert len(table.rows) > len(page.result.revised_table.table.doses)

    recent_page = open_page("recent")
    assert recent_page.check.outlets and not recent_page.swap_button.isVisible()
    recent_page.retrain_button.click()
    wait_until_idle(tab)
    assert tab.pages.current_key == "recent" and tab.state.comparison.finding != "worse"
    assert tab.state.active_model.trials == (trial,) and tab.state.is_up_to_date(tab.state.active_model)
    assert not open_page("trial").train_button.isVisible()
    open_page("recent").swap_button.click()
    assert tab.state.active_model is old and recent_page.swap_button.text() == "Use the newer model"
