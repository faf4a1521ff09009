from dataclasses import replace

import docx
import numpy as np
import pandas as pd
import pytest

from hydrogui.core.runoff.products.bulletin_settings import BulletinSettings
from hydrogui.core.timeseries.months import count_days, to_month

JANUARY = to_month(2014, 1)


@pytest.fixture
def tab(loaded_window, wait_until_idle):
    tab = loaded_window.tabs.select_tab("forecast")
    tab.settings_form.model_combo.setCurrentText("VMD-LSSVM")
    tab.run_button.click()
    wait_until_idle(tab)
    return tab


def get_column(tab, page_key, title):
    table = tab.results_view.pages.get_page(page_key).table_view.table
    index = [column.title for column in table.columns].index(title)
    return [row[index] for row in table.rows]


def test_monthly_table_converts_units(tab):
    months = get_column(tab, "months", "Month")
    assert months == list(range(JANUARY, JANUARY + 12))
    rates = np.array(get_column(tab, "months", "Forecast (m³/s)"))
    tab.display_form.unit_combo.setCurrentText("10⁴ m³")
    assert get_column(tab, "months", "Forecast (10⁴ m³)") == pytest.approx(rates * count_days(months) * 8.64)
    assert not tab.stale_notice.isVisible()


def test_depth_unit_requires_area(tab):
    tab.display_form.unit_combo.setCurrentText("mm")
    assert "area" in tab.results_view.error_notice.text()
    assert not tab.results_view.pages.get_page("months").isVisible()
    tab.display_form.area_field.setText("500")
    tab.display_form.area_field.editingFinished.emit()
    assert tab.results_view.pages.get_page("months").isVisible()
    assert len(get_column(tab, "months", "Forecast (mm)")) == 12


def test_invalid_threshold_keeps_text_and_shows_error(tab):
    for text in ("20", "2o"):
        tab.display_form.threshold_field.setText(text)
        tab.display_form.threshold_field.editingFinished.emit()
    assert tab.display_form.threshold_field.text() == "2o" and tab.display_form.error_label.isVisible()
    assert tab.store.value.display_settings.thresholds == {}


def test_exceedance_probability_of_median_is_half(tab):
    median = round(get_column(tab, "months", "P = 50 %")[0], 2)
    tab.display_form.threshold_field.setText(str(median))
    tab.display_form.threshold_field.editingFinished.emit()
    assert get_column(tab, "months", f"> {median:g}")[0] == pytest.approx(0.5, abs=0.05)


def test_season_total_matches_volume_and_is_exported(tab, wait_until_idle, set_dialog_paths, tmp_path):
    tab.results_view.pages.select_page("season")
    page = tab.results_view.pages.get_page("season")
    page.first_month_combo.setCurrentText("Jun")
    page.last_month_combo.setCurrentText("Sep")
    volume = (tab.selected_forecast.mean * count_days(tab.selected_forecast.months) * 86_400)[5:9].sum()
    scale = 1e8 if "10⁸" in get_column(tab, "season", "Quantity")[0] else 1e4
    assert get_column(tab, "season", "Forecast")[0] * scale == pytest.approx(volume)
    set_dialog_paths(tmp_path / "forecast.csv")
    tab.export()
    wait_until_idle(tab)
    assert pd.read_csv(tmp_path / "forecast.csv").season_total[0] * scale == pytest.approx(volume)
    tab.store.update(bulletin=BulletinSettings(include_annex=True))
    set_dialog_paths(tmp_path / "bulletin.docx")
    tab.export()
    wait_until_idle(tab)
    assert page.summary_notice.text().splitlines()[0] in [
        paragraph.text for paragraph in docx.Document(tmp_path / "bulletin.docx").paragraphs
    ]


def test_verification_page_lists_every_lead(tab, qtbot):
    tab.results_view.pages.select_page("verification")
    page = tab.results_view.pages.get_page("verification")
    qtbot.waitUntil(lambda: len(page.table_view.table.rows) == 12)
    assert (page.lead_combo.count(), page.lead_combo.value) == (12, 1)
    forecast = tab.selected_forecast
    page.show_forecast(replace(forecast, stored_timing=replace(forecast.timing, target_month=forecast.months[1])))
    qtbot.waitUntil(lambda: page.lead_combo.value == 2)
