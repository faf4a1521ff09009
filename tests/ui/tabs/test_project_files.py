"""Several files on the Data tab: adding, removing, reloading, renaming, and names that clash."""

from dataclasses import replace

import pytest
from PySide6.QtWidgets import QDialog

from hydrogui.core.tables.stations.station_data import Correction
from hydrogui.ui.tabs.data import DataTab
from tests.basin_files import FIRST_MONTH, LOWER, MONTHS, NEXT_MONTH, UPPER, write_basin_files, write_table


@pytest.fixture
def tab(create_tab, tmp_path, wait_until_idle):
    tab = create_tab(DataTab)
    tab.open_files(write_basin_files(tmp_path))
    wait_until_idle(tab)
    return tab


@pytest.fixture
def conflict_dialog(tab, tmp_path, wait_until_idle):
    """The question about a file that continues Upper and Lower for a year."""
    tab.undo_stack.commit(tab.undo_stack.data.with_corrections([Correction("Upper", FIRST_MONTH, 7.0)]), "")
    columns = {"Upper (m3/s)": UPPER[132:], "Lower (m3/s)": LOWER[132:]}
    tab.open_files([write_table(tmp_path / "2011.csv", MONTHS[132:144], **columns)])
    wait_until_idle(tab)
    return tab.findChild(QDialog)


def list_names(project):
    return [series.name for series in project.record.series]


def rename_selected_series(tab, name, click_count=1):
    dialog = tab.record_view.open_rename_dialog()
    dialog.name_field.setText(name)
    for _click in range(click_count):
        dialog.rename_button.click()
    return dialog


def test_files_are_listed_removed_and_protected(tab, project, tmp_path):
    assert list_names(project) == ["Upper", "Lower", "Creek", "rain"]
    assert project.list_source_paths() == [tmp_path / name for name in ("flow.csv", "creek.csv", "rain.csv")]
    tab.file_panel.file_list.setCurrentRow(1)
    assert tab.record_view.series.name == "Creek"
    tab.file_panel.remove_button.click()
    assert list_names(project) == ["Upper", "Lower", "rain"]
    for _file in range(2):
        tab.file_panel.remove_button.click()
    assert project.record is None
    for _file in range(3):
        tab.undo_stack.undo()
    assert tab.file_panel.file_list.count() == 3


def test_reload_keeps_names_and_continues_past_a_missing_file(tab, project, tmp_path, wait_until_idle):
    rename_selected_series(tab, "上静游")
    write_basin_files(tmp_path, 144)[1].unlink()
    tab.file_panel.reload_button.click()
    wait_until_idle(tab)
    ends = {series.name: series.end + 1 - NEXT_MONTH for series in project.record.series}
    assert ends == {"上静游": 12, "Lower": 12, "Creek": 0, "rain": 12}
    assert "creek.csv" in tab.notice.text()


def test_replaced_file_keeps_names(tab, project, tmp_path, wait_until_idle, set_dialog_paths):
    rename_selected_series(tab, "Mill")
    set_dialog_paths(write_table(tmp_path / "new.csv", MONTHS, **{"Upper (m3/s)": UPPER}))
    tab.file_panel.replace_button.click()
    wait_until_idle(tab)
    assert (list_names(project), len(project.record["Mill"].values)) == (["Mill", "Creek", "rain"], len(MONTHS))


def test_first_own_file_replaces_the_sample(create_tab, project, tmp_path, wait_until_idle):
    tab = create_tab(DataTab)
    tab.open_sample()
    wait_until_idle(tab)
    tab.open_files(write_basin_files(tmp_path)[:1])
    wait_until_idle(tab)
    assert list_names(project) == ["Upper", "Lower"]


def test_clash_changes_nothing_until_answered(project, conflict_dialog):
    assert conflict_dialog.table.rowCount() == 2
    conflict_dialog.reject()
    assert len(project.station_data.value.files) == 3


def test_clash_is_joined(tab, project, conflict_dialog):
    conflict_dialog.join_button.click()
    assert project.record["Upper"].values.tolist() == [7, *UPPER[1:144]]
    assert "Upper is joined from flow.csv, 2011.csv" in tab.notice.text()


def test_clash_is_resolved_for_each_name(project, conflict_dialog):
    conflict_dialog.table.item(0, 3).setText("Creek")
    conflict_dialog.keep_button.click()
    assert "already in use" in conflict_dialog.notice.text()
    conflict_dialog.table.item(0, 3).setText("Upper")
    conflict_dialog.keep_button.click()
    assert list_names(project) == ["Upper", "Lower", "Creek", "rain", "2011 Lower"]
    assert (project.record["Upper"].end, project.record["Lower"].end) == (NEXT_MONTH + 11, NEXT_MONTH - 1)


def test_clash_replaces_the_old_file(project, conflict_dialog):
    conflict_dialog.replace_button.click()
    assert project.record.source == "2011.csv, creek.csv, rain.csv"


def test_rename_is_followed_and_undone(tab, project):
    project.setup.update(predictors=("rain", "Upper"), station_predictors={"Upper": ("rain",), "Lower": ("Upper",)})
    display = replace(project.forecast.value.display_settings, thresholds={"Upper": 3.0})
    project.forecast.update(display_settings=display)
    original_setup = project.setup.value
    rename_selected_series(tab, "Mill")
    assert project.setup.value.predictors == ("rain", "Mill")
    assert project.setup.value.station_predictors == {"Mill": ("rain",), "Lower": ("Mill",)}
    assert (project.selected_series.name, project.forecast.value.display_settings.thresholds) == ("Mill", {"Mill": 3})
    tab.undo_stack.undo()
    assert (project.setup.value, project.forecast.value.display_settings) == (original_setup, display)


@pytest.mark.parametrize(
    ("name", "message"), [("Lower", "already has"), (" ", "1 to 120"), ("rain", "different kinds of quantity")]
)
def test_unusable_name_is_rejected(tab, project, name, message):
    assert message in rename_selected_series(tab, name, click_count=2).notice.text()
    assert list_names(project) == ["Upper", "Lower", "Creek", "rain"]


def test_rename_onto_another_files_series_joins_after_confirmation(tab, project):
    project.setup.update(predictors=("Creek",))
    dialog = rename_selected_series(tab, "Creek")
    assert "join the two" in dialog.notice.text() and "Upper" in list_names(project)
    dialog.rename_button.click()
    assert list_names(project) == ["Creek", "Lower", "rain"]
    tab.undo_stack.undo()
    assert (list_names(project), project.setup.value.predictors) == (["Upper", "Lower", "Creek", "rain"], ("Creek",))
