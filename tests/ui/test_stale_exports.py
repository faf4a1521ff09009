import openpyxl
import pytest
from PySide6.QtWidgets import QMessageBox

from hydrogui.core.tables.stations.station_data import Correction
from hydrogui.core.timeseries.months import to_month
from hydrogui.ui.widgets.chart.view import ChartView


@pytest.fixture(params=["forecast", "compare"])
def tab(request, loaded_window, wait_until_idle):
    """A tab whose result for Upper is stale after a correction."""
    tab = loaded_window.tabs.select_tab(request.param)
    tab.store.update(settings=type(tab.store.value.settings)(models=("lssvm",)))
    tab.run()
    wait_until_idle(tab)
    store = tab.project.station_data
    store.set(store.value.with_corrections([Correction("Upper", to_month(2013, 12), 73.25)]))
    assert not tab.is_result_current
    return tab


def test_export_recomputes_stations_of_stale_result(tab, set_dialog_paths, wait_until_idle, tmp_path):
    tab.project.selected_station.set("Lower")
    set_dialog_paths(path := tmp_path / "out.xlsx")
    tab.export()
    wait_until_idle(tab)
    assert tab.is_result_current and tab.result.stations == ("Upper",)
    assert any(73.25 in row for sheet in openpyxl.load_workbook(path) for row in sheet.values)


def test_cancelled_recomputation_writes_nothing(tab, set_dialog_paths, wait_until_idle, tmp_path):
    set_dialog_paths(path := tmp_path / "out.xlsx")
    tab.export()
    tab.runner.cancel()
    assert "was not written" in tab.notice.text()
    tab.run()
    wait_until_idle(tab)
    assert not path.exists()


def test_stale_chart_is_recomputed_instead_of_saved(tab, set_dialog_paths, wait_until_idle, tmp_path, monkeypatch):
    monkeypatch.setattr(QMessageBox, "information", lambda *args: None)
    set_dialog_paths(path := tmp_path / "chart.csv")
    tab.findChild(ChartView)._prompt_save()
    wait_until_idle(tab)
    assert tab.is_result_current and not path.exists()
