import io
import re
import warnings
from dataclasses import replace

import matplotlib
import numpy as np
import pytest
from matplotlib.font_manager import fontManager
from PIL import Image

from hydrogui.core.runoff.settings import PAPER_MODELS
from hydrogui.presentation.content import Chart, Trace
from hydrogui.presentation.figures.description import Figure, Heatmap, Stack
from hydrogui.presentation.figures.rendering import render_figure
from hydrogui.presentation.figures.settings import FigureSettings
from hydrogui.presentation.figures.style import assign_line_styles, list_font_families

MONTHS = 24_000 + np.arange(24)
TRACES = [Trace(color, MONTHS, np.sin(MONTHS + i), color) for i, color in enumerate((*PAPER_MODELS, "observed"))]
CHART = Chart("华县 $x_{$ 涇河", "月份", "流量 (10⁸ m³)", TRACES, x_kind="month")


@pytest.fixture
def without_system_fonts(monkeypatch):
    bundled = [font for font in fontManager.ttflist if font.fname.startswith(matplotlib.get_data_path())]
    monkeypatch.setattr(fontManager, "ttflist", bundled)
    list_font_families.cache_clear()
    yield
    list_font_families.cache_clear()


def test_latin_pdf_embeds_truetype(monkeypatch):
    monkeypatch.setattr("hydrogui.presentation.figures.rendering.RASTER_DPI", 50)
    chart = Chart("Fen", "Month", "Runoff (10⁸ m³)", TRACES)
    (rendered,) = render_figure(Figure("f", "", "", [chart]), FigureSettings(formats=("pdf",)))
    assert b"/FontFile2" in rendered.files["f.pdf"] and b"/Type3" not in rendered.files["f.pdf"]


@pytest.mark.usefixtures("without_system_fonts")
def test_files_have_the_set_width_and_embed_chinese():
    with warnings.catch_warnings(action="error"):  # matplotlib warns of a missing glyph
        (rendered,) = render_figure(Figure("figure3", "图 3", "", [CHART]), FigureSettings(85))
    for name in ("figure3.png", "figure3.tiff"):
        image = Image.open(io.BytesIO(rendered.files[name]))
        assert (image.mode, image.width) == ("RGB", pytest.approx(85 / 25.4 * 600, abs=1))
        assert image.info["dpi"] == pytest.approx((600, 600), abs=0.01)
    pdf, svg = rendered.files["figure3.pdf"], rendered.files["figure3.svg"]
    assert float(re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", pdf)[1]) == pytest.approx(85 / 25.4 * 72)
    assert b"NotoSansCJKsc" in pdf and b"/Type3" in pdf and b"/FontFile2" not in pdf and b"/Subtype /Image" not in pdf
    assert b'<path id="NotoSansCJKsc' in svg and b"<text" not in svg and b"<image" not in svg


def test_lines_differ_without_color():
    dashes = [dash for dash, _marker in assign_line_styles(TRACES).values()]
    assert len(set(dashes)) == len(TRACES)


def test_tall_figure_is_split_and_undefined_values_are_drawn(monkeypatch):
    monkeypatch.setattr("hydrogui.presentation.figures.rendering.RASTER_DPI", 50)
    flat = Stack(replace(CHART, traces=[Trace("", MONTHS, np.zeros(24))]), ["flat"])
    heatmap = Heatmap("", "K", "α", ["2", "4"], ["500"], np.array([[np.nan, -1e4]]), (0, 1))
    parts = list(
        render_figure(Figure("f", "Figure 2", "", [flat, heatmap, *[CHART] * 3]), FigureSettings(85, formats=("svg",)))
    )
    assert [list(part.files) for part in parts] == [["f_1.svg"], ["f_2.svg"]]
    assert all(part.picture.height_mm <= 220.01 for part in parts)
