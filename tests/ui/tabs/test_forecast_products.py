"""The Season, Basin and Bulletin pages, and the normal period."""

import docx
import pandas as pd
import pytest

from hydrogui.core.runoff.products.period_forecast import summarize_months
from hydrogui.storage.project_file import load_project, save_project


@pytest.fixture
def tab(loaded_window, wait_until_idle):
    tab = loaded_window.tabs.select_tab("forecast")
    tab.settings_form.model_combo.setCurrentText("LSSVM")
    tab.run_button.click()
    wait_until_idle(tab)
    return tab


def open_page(tab, key):
    tab.results_view.pages.select_page(key)
    return tab.results_view.pages.get_page(key)


def type_volume(page, text):
    page.volume_field.number_field.setText(text)
    page.volume_field.number_field.editingFinished.emit()


def test_season_volume_traces_and_successive_issues(tab, qtbot, wait_until_idle, set_dialog_paths, tmp_path):
    page = open_page(tab, "season")
    type_volume(page, f"{page.table_view.table.rows[0][5]:.6g}")  # P = 50 %
    assert "m³ is 50 %." in page.summary_notice.text()
    type_volume(page, "1o")
    assert "Type a number" in page.volume_field.unit_label.text()
    tab.issue_button.click()
    wait_until_idle(tab)
    qtbot.waitUntil(lambda: len(page.history_view.table.rows) == 1)
    assert [row[1] for row in page.history_view.table.rows] == [pytest.approx(page.table_view.table.rows[0][1])]
    set_dialog_paths(tmp_path / "traces.csv")
    page.traces_button.click()
    wait_until_idle(tab)
    assert pd.read_csv(tmp_path / "traces.csv").value.tolist() == pytest.approx(tab.selected_forecast.traces.ravel())


def test_normal_period_changes_the_normal_without_a_new_forecast(tab):
    tab.normal_form.mode_combo.setCurrentText("Chosen years")
    tab.normal_form.first_spin_box.setValue(2002)
    tab.normal_form.last_spin_box.setValue(2003)
    assert tab.store.value.display_settings.normal_years == (2002, 2006)
    table = open_page(tab, "months").table_view.table
    normal = table.rows[0][[column.title for column in table.columns].index("Normal")]
    assert normal == pytest.approx(tab.project.record["Upper"].values[24:84:12].mean())
    assert tab.is_result_current


def test_basin_adds_the_ticked_stations(tab, wait_until_idle):
    page = open_page(tab, "basin")
    page.run_button.click()
    wait_until_idle(tab)
    first_months = [summarize_months(forecast, 1)[0].mean for forecast in tab.result.forecasts]
    assert page.table_view.table.rows[0][2] == pytest.approx(sum(first_months))
    item = page.station_list.item(0)
    item.setCheckState(type(item.checkState()).Unchecked)
    wait_until_idle(tab)
    assert tab.store.value.display_settings.basin_stations == ("Lower",)
    assert page.table_view.table.rows[0][2] == pytest.approx(first_months[1])


def test_bulletin_uses_the_typed_fields_and_the_edited_template(
    tab, qtbot, wait_until_idle, set_dialog_paths, tmp_path
):
    page, template = open_page(tab, "bulletin"), tmp_path / "template.docx"
    qtbot.keyClicks(page.text_fields["issuer"], "Fen Bureau")

    def click_with_path(button, path):
        set_dialog_paths(path)
        button.click()
        wait_until_idle(tab)

    click_with_path(page.save_button, template)
    document = docx.Document(template)
    paragraph = document.add_paragraph("Contact {{ isuer }}")
    document.save(template)
    click_with_path(page.choose_button, template)
    assert "isuer" in page.template_notice.text() and page.template_label.text() == "Default"
    paragraph.text = "Contact {{ issuer }}"
    document.save(template)
    click_with_path(page.choose_button, template)
    click_with_path(page.write_button, tmp_path / "bulletin.docx")
    assert docx.Document(tmp_path / "bulletin.docx").paragraphs[-1].text == "Contact Fen Bureau"
    assert template.resolve() in tab.list_source_paths()
    save_project(tmp_path / "saved.hydrogui", tab.project.state)
    assert load_project(tmp_path / "saved.hydrogui").forecast.bulletin == tab.store.value.bulletin
