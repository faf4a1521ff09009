"""Projects of each released format open in the window with their results current."""

import pytest


def test_format_1_project_shows_its_results(window, wait_until_idle, saved_directory):
    window.open_files([saved_directory / "project_v1.hydrogui"])
    wait_until_idle(window)
    project = window.document.project
    assert project.selected_series.name == "华县"
    assert project.selected_series.values[48] == 12.5
    for key in ("compare", "forecast"):
        assert window.tabs.select_tab(key).is_result_current
    assert project.forecast.value.issues[0].station == project.selected_series.name
    tab = window.tabs.select_tab("what_if")
    wait_until_idle(window)
    # Feedback now corrects the advised dose, so compare the predictions at the saved dose.
    scenario = project.dosing.value.scenarios[0]
    predictions = tab.result.curve.interpolate(scenario.dose)
    for column, expected in scenario.outlets.items():
        assert predictions[column] == pytest.approx(expected, rel=1e-3)
    assert (tab.result.status, tab.result.reason) == ("ok", "measured")
    assert tab.result.dose < scenario.advised_dose
    assert not window.isWindowModified()


def test_every_tab_draws_a_project_with_every_saved_class(window, wait_until_idle, saved_directory):
    window.open_files([saved_directory / "project_v1_complete.hydrogui"])
    wait_until_idle(window)
    for key in ("data", "decompose", "compare", "forecast", "dosing", "what_if"):
        tab = window.tabs.select_tab(key)
        wait_until_idle(window)
        assert not tab.grab().isNull()
    assert tab.result.dose > 0
    assert not window.isWindowModified()
