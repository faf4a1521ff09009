import csv
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtGui import QImage

from hydrogui.core.timeseries.months import to_month
from hydrogui.presentation.content import Chart, Guide, Trace
from hydrogui.ui.theme import theme
from hydrogui.ui.widgets.chart import ChartView

MONTHS = to_month(1890, 1) + np.arange(24)
FLOW = np.r_[np.arange(1.0, 12), np.nan, np.arange(13.0, 25)]
CHART = Chart(
    "Hindcast <b>",
    "",
    "Flow (m³/s)",
    [Trace("Range", MONTHS, FLOW - 1, "accent", "band", FLOW + 1), Trace("=Observed", MONTHS, FLOW)],
    [Guide("y", 10, "Limit", "bad")],
    "month",
)


@pytest.fixture
def chart_view(qtbot):
    view = ChartView()
    qtbot.addWidget(view)
    view.resize(600, 300)
    view.show()
    view.show_chart(CHART)
    return view


def test_hover_text_shows_month_and_values(chart_view):
    assert chart_view.describe_point(MONTHS[2] + 0.1, 3).splitlines() == [
        "1890-03",
        "Range: 2.000 – 4.000",
        "=Observed: 3.000",
    ]


def test_linked_views_share_x_range_and_fit_y(qtbot, chart_view):
    other = ChartView()
    qtbot.addWidget(other)
    other.show_chart(CHART)
    chart_view.link_x_axes(other)
    chart_view.set_x_range((MONTHS[0], MONTHS[5]))
    (left, right), (_low, high) = other.view_box.viewRange()
    assert (left, right) == pytest.approx((MONTHS[0], MONTHS[5]))
    assert high < 12


def test_png_export_is_white_and_print_resolution_in_dark_theme(chart_view, tmp_path, monkeypatch):
    monkeypatch.setattr(theme, "is_dark", True)
    chart_view.save(tmp_path / "chart.png")
    image = QImage(str(tmp_path / "chart.png"))
    assert image.width() >= 3 * chart_view.width()
    assert image.pixelColor(1, 1).name() == "#ffffff"


def test_svg_and_csv_exports_include_title(chart_view, tmp_path):
    chart_view.save(tmp_path / "chart.svg")
    assert "Hindcast <b>" in [text.text for text in ElementTree.parse(tmp_path / "chart.svg").findall(".//{*}text")]
    chart_view.save(tmp_path / "chart.csv")
    rows = list(csv.reader((tmp_path / "chart.csv").read_text("utf-8-sig").splitlines()))
    assert rows[0][3] == "'=Observed"
    assert rows[1] == ["1890-01", "0", "2", "1", "Hindcast <b>"]
    assert rows[12][:4] == ["1890-12", "", "", ""]
