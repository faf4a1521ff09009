from dataclasses import replace

import docx
import openpyxl
import pytest
from pydantic import TypeAdapter
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QPushButton

from hydrogui.core.dosing.settings import TRAINING_STAGES
from hydrogui.storage.model_file import save_model
from hydrogui.storage.plant_file import read_plant, write_plant
from hydrogui.storage.project_state import ProjectState
from hydrogui.ui.tabs.dosing import DosingTab
from hydrogui.ui.widgets.chart import ChartView


@pytest.fixture
def tab(create_tab, project, trained_state):
    project.dosing.set(trained_state)
    return create_tab(DosingTab)


@pytest.fixture
def enter_text(qtbot):
    def enter(field, text):
        field.selectAll()
        qtbot.keyClicks(field, text)
        qtbot.keyClick(field, Qt.Key.Key_Return)

    return enter


def click_button(parent, text):
    next(button for button in parent.findChildren(QPushButton) if button.text() == text and button.isVisible()).click()


def test_both_methods_train_from_log_without_description(
    create_tab, project, trained_state, write_log, tmp_path, wait_until_idle, qtbot
):
    project.dosing.update(settings=replace(trained_state.settings, epochs=1))
    tab = create_tab(DosingTab)
    tab.open_files([write_log(tmp_path / "b.csv", 300, 600), write_log(tmp_path / "a.csv", 0, 300)])
    wait_until_idle(tab)
    assert len(tab.state.log) == 600
    assert (tab.state.plant.dose.column, tab.state.plant.raw_turbidity_column) == ("pac", "raw_ntu")
    assert "guess" in tab.plant_page.origin_notice.text()

    tab.training_panel.method_selector.setCurrentIndex(2)
    pages_during_training = []
    tab.training_runner.result_published.connect(lambda _update: pages_during_training.append(tab.pages.current_key))
    tab.train_button.click()
    wait_until_idle(tab)
    assert list(tab.state.models) == ["guarded", "published"] and set(pages_during_training) == {"training"}
    assert {point.stage for point in tab.pages.get_page("training").losses["published"]} == set(TRAINING_STAGES)
    assert tab.pages.current_key == "verdict" and not tab.stale_notice.text()

    tab.pages.select_page("accuracy")
    qtbot.waitUntil(lambda: tab.pages.get_page("accuracy").is_complete)
    charts = [view.chart for view in tab.pages.get_page("accuracy").findChildren(ChartView)]
    assert len(charts) == 4
    assert all({"Guarded", "Published"} <= {trace.name for trace in chart.traces} for chart in charts)
    assert sorted(guide.value for guide in charts[1].guides) == [6.5, 8.5]


def test_training_waits_for_log_reread(
    create_tab, project, trained_state, write_log, tmp_path, wait_until_idle, enter_text
):
    project.dosing.update(settings=replace(trained_state.settings, epochs=1))
    tab = create_tab(DosingTab)
    tab.open_files([write_log(tmp_path / "a.csv", 0, 1400)])
    wait_until_idle(tab)
    enter_text(tab.plant_page.process_form.step_field, "2h")
    tab.run()
    wait_until_idle(tab)
    assert tab.state.active_model.plant.step_seconds == 7200


def test_cancelled_or_failed_training_keeps_model(tab, trained_state, wait_until_idle):
    tab.run()
    tab.training_runner.cancel()
    tab.project.dosing.update(log=trained_state.log.slice_steps(0, 100))
    tab.run()
    wait_until_idle(tab)
    assert tab.state.active_model is trained_state.active_model and tab.train_button.isEnabled()
    assert "At least" in tab.notice.text()


def test_form_edits_plant_and_rejects_invalid_input(
    tab, trained_state, enter_text, set_dialog_paths, wait_until_idle, tmp_path
):
    tab.pages.select_page("plant")
    assert tab.plant_page.read_draft().to_plant() == trained_state.plant
    enter_text(tab.plant_page.limits_form.outlet_fields["out_ntu"].max, "0,5")
    assert tab.state.plant.get_outlet("out_ntu").max == 0.5
    enter_text(tab.plant_page.coagulant_form.number_fields["max"], "lots")
    assert "Maximum dose" in tab.error_notice.text() and not tab.train_button.isEnabled()
    click_button(tab, "Discard these changes")
    assert not tab.error_notice.text() and tab.train_button.isEnabled()

    tab.plant_page.mapping_view.set_role("biotoxicity", "")
    set_dialog_paths(tmp_path / "plant.toml")
    tab.save_plant()
    wait_until_idle(tab)
    assert read_plant(tmp_path / "plant.toml") == tab.state.plant and "biotoxicity" not in tab.state.plant.raw_columns
    tab.pages.select_page("verdict")
    assert "have changed" in tab.stale_notice.text()


def test_invalid_or_ambiguous_log_leaves_state_unchanged(tab, trained_state, tmp_path, wait_until_idle):
    (tmp_path / "empty.csv").touch()
    tab.open_files([tmp_path / "empty.csv"])
    wait_until_idle(tab)
    assert "empty" in tab.notice.text() and tab.train_button.isEnabled()

    (path := tmp_path / "day.csv").write_text(
        "time,raw ntu,pac,out ntu\n01/03/2024 7:00,9,20,0.2\n01/03/2024 8:00,9,21,0\n", encoding="utf-8"
    )
    tab.open_files([path])
    wait_until_idle(tab)
    assert "order of day and month" in tab.error_notice.text()
    assert tab.state is trained_state and not tab.train_button.isEnabled()
    click_button(tab, "Month first")
    wait_until_idle(tab)
    assert str(tab.state.log.times[0]) == "2024-01-03T07:00:00" and not tab.error_notice.text()
    assert (tab.state.plant.dose.min, tab.state.plant.dose.max) == (20, 32)

    tab.plant_page.mapping_view.item(2, 3).setCheckState(Qt.CheckState.Checked)  # "0 is missing" for the outlet
    wait_until_idle(tab)
    assert [note.kind for note in tab.state.log.notes] == ["zero"]


def test_cleaning_page_shows_removed_readings(tab, trained_state, wait_until_idle):
    faulty_values = trained_state.log["out_ph"].copy()
    faulty_values[700] = 99
    tab.project.dosing.update(
        log=replace(trained_state.log, columns=trained_state.log.columns | {"out_ph": faulty_values})
    )
    tab.pages.select_page("cleaning")
    wait_until_idle(tab)
    view = tab.pages.get_page("cleaning")
    view.column_selector.setCurrentText("out_ph")
    removed = next(trace for trace in view.chart_view.chart.traces if trace.name == "Removed as a fault")
    assert trained_state.log.times[700] in removed.x


def test_exports_are_labeled_as_simulated(tab, set_dialog_paths, wait_until_idle, tmp_path):
    for name in ("report.xlsx", "report.docx"):
        set_dialog_paths(tmp_path / name)
        tab.export()
        wait_until_idle(tab)
    book, document = openpyxl.load_workbook(tmp_path / "report.xlsx"), docx.Document(tmp_path / "report.docx")
    for sheet in book:
        assert any(
            "Simulated data" in str(cell) for row in sheet.iter_rows(max_row=4, values_only=True) for cell in row
        )
    assert book["Test period"]._charts
    text = [paragraph.text for paragraph in (*document.paragraphs, *document.sections[0].header.paragraphs)]
    assert any("Simulated data" in line for line in text) and any("doubling it" in line for line in text)


def test_saved_model_opens_without_log(
    tab, trained_state, set_dialog_paths, wait_until_idle, tmp_path, create_tab, project
):
    set_dialog_paths(path := tmp_path / "plant.hgdose")
    tab.save_model()
    wait_until_idle(tab)
    project.dosing.set(type(trained_state)())
    new_tab = create_tab(DosingTab)
    new_tab.open_files([path])
    wait_until_idle(new_tab)
    assert new_tab.pages.current_key == "verdict" and new_tab.state.active_model.plant == trained_state.plant
    assert not new_tab.train_button.isEnabled()


def test_replacing_trained_model_requires_confirmation(tab, trained_state, wait_until_idle, tmp_path, monkeypatch):
    save_model(
        path := tmp_path / "other.hgdose",
        replace(trained_state.active_model, settings=replace(trained_state.settings, seed=5)),
    )
    for reply, seed in (("No", 0), ("Yes", 5)):
        monkeypatch.setattr(QMessageBox, "question", lambda *args, reply=reply: QMessageBox.StandardButton[reply])
        tab.open_files([path])
        wait_until_idle(tab)
        assert tab.state.active_model.settings.seed == seed


def test_project_is_editable_without_source_files(
    create_tab, project, write_log, tmp_path, wait_until_idle, enter_text
):
    first_tab = create_tab(DosingTab)
    first_tab.open_files([path := write_log(tmp_path / "log.csv", 0, 200)])
    wait_until_idle(first_tab)
    path.unlink()
    adapter = TypeAdapter(ProjectState)
    project.dosing.set(adapter.validate_json(adapter.dump_json(project.state)).dosing)
    tab = create_tab(DosingTab)
    enter_text(tab.plant_page.process_form.delay_field, "2h")
    assert tab.state.plant.delay_seconds == 7200 and tab.train_button.isEnabled()
    enter_text(tab.plant_page.process_form.step_field, "2h")
    wait_until_idle(tab)
    assert "no such file" in tab.error_notice.text() and len(tab.state.log) == 200


def test_new_flow_column_does_not_inherit_unit(tab):
    tab.pages.select_page("plant")
    tab.plant_page.mapping_view.set_role("flow", "flow_only")
    assert tab.state.plant.flow.unit == "m3/h"
    tab.plant_page.mapping_view.set_role("biotoxicity", "flow")
    assert (tab.state.plant.flow.column, tab.state.plant.flow.unit) == ("biotoxicity", "")


def test_strength_is_derived_from_content_and_dilution(tab, enter_text):
    tab.pages.select_page("plant")
    form = tab.plant_page.coagulant_form
    form.number_fields["strength"].clear()
    form.basis_selector.setCurrentIndex(1)
    enter_text(form.number_fields["product_content"], "28")
    enter_text(form.number_fields["dilution"], "10")
    assert (tab.state.plant.dose.product_content, tab.state.plant.dose.dilution) == (0.28, 0.1)
    assert form.number_fields["strength"].placeholderText() == "2.8"
    enter_text(form.number_fields["dilution"], "110")
    assert "Product in liquid must be" in tab.error_notice.text()


def test_dose_range_follows_dose_column_until_typed(create_tab, tmp_path, wait_until_idle, enter_text):
    rows = "".join(f"2024-03-20 {hour}:00,9,{hour + 10},4,0.2\n" for hour in range(11))
    (path := tmp_path / "log.csv").write_text("time,raw ntu,a,b,out ntu\n" + rows, encoding="utf-8")
    tab = create_tab(DosingTab)
    tab.open_files([path])
    wait_until_idle(tab)
    max_field = tab.plant_page.coagulant_form.number_fields["max"]

    def select_dose_column(column):
        tab.plant_page.mapping_view.set_role(column, "dose")
        wait_until_idle(tab)
        return tab.state.plant.dose.max, max_field.value

    assert [select_dose_column("a"), select_dose_column("b")] == [(30, 30), (6, 6)]
    enter_text(max_field, "25")
    assert select_dose_column("a") == (25, 25)


@pytest.mark.parametrize("has_log", [True, False])
def test_limits_and_price_change_without_retraining(create_tab, project, trained_state, enter_text, qtbot, has_log):
    project.dosing.set(trained_state if has_log else type(trained_state)(models=trained_state.models))
    tab = create_tab(DosingTab)
    tab.pages.select_page("plant")
    enter_text(tab.plant_page.limits_form.outlet_fields["out_ntu"].max, "0.3")
    enter_text(tab.plant_page.coagulant_form.number_fields["price"], "2500")
    enter_text(tab.plant_page.process_form.delay_field, "3h")
    plant = tab.state.active_model.plant
    assert (plant.get_outlet("out_ntu").max, plant.dose.price, plant.delay_seconds) == (0.3, 2500, 3600)
    assert ("train again" in tab.error_notice.text()) != has_log
    assert tab.state.evaluated_models[0].plant == trained_state.plant
    tab.pages.select_page("verdict")
    qtbot.waitUntil(lambda: "updated limits" in tab.stale_notice.text())


def test_new_log_changes_model_only_on_request(tab, trained_state, write_log, tmp_path, wait_until_idle):
    plant = replace(trained_state.plant, dose=replace(trained_state.plant.dose, max=70))
    write_plant(tmp_path / "log.toml", plant)
    tab.open_files([write_log(tmp_path / "log.csv", 0, 200)])
    wait_until_idle(tab)
    assert tab.state.active_model is trained_state.active_model and "differ" in tab.settings_notice.text()
    click_button(tab, "Apply to the model")
    wait_until_idle(tab)
    assert tab.state.active_model.plant.dose.max == 70 and not tab.settings_notice.text()


def test_report_of_stale_model_is_marked(tab, project, set_dialog_paths, wait_until_idle, tmp_path):
    project.dosing.update(settings=replace(tab.state.settings, seed=99))
    set_dialog_paths(path := tmp_path / "report.docx")
    tab.export()
    wait_until_idle(tab)
    assert "have changed since" in docx.Document(path).sections[0].header.paragraphs[0].text
