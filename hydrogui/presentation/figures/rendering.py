"""Lays out a `Figure` on one or more pages, and encodes each in the vector and raster formats."""

import io
import math
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import batched
from string import ascii_lowercase

import matplotlib.artist
import matplotlib.figure
import matplotlib.style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from hydrogui.core.i18n import _
from hydrogui.presentation.content import Chart, Picture
from hydrogui.presentation.figures.description import Figure, Heatmap, Panel, Stack
from hydrogui.presentation.figures.panels import draw_chart, draw_heatmap, draw_stack
from hydrogui.presentation.figures.settings import FigureSettings
from hydrogui.presentation.figures.style import assign_line_styles, build_rc_parameters
from hydrogui.presentation.formatting import measure_text_width, replace_control_characters

RASTER_DPI = 600
_MM_PER_INCH, _POINTS_PER_INCH = 25.4, 72
_MAX_HEIGHT_MM = 220  # an A4 page with its caption
_MIN_ROW_SCALE = 0.8  # rows shrink to this fraction of their height before a figure is split
# Lengths in ems, so that the layout scales with the font.
_MIN_COLUMN_EMS, _Y_AXIS_EMS, _CHART_EMS, _LANE_EMS, _CELL_EMS, _LABEL_EMS = 24, 5, 16, 3.5, 2.5, 5


@dataclass(frozen=True)
class RenderedFigure:
    files: dict[str, bytes]  # by file name
    picture: Picture  # for a document


def render_figure(figure: Figure, settings: FigureSettings) -> Iterator[RenderedFigure]:
    """Yield `figure`, or its parts if it is taller than a page. Every file is exactly `figure_width` mm wide."""
    em = settings.font_size / _POINTS_PER_INCH * _MM_PER_INCH
    column_count = min(
        figure.column_count, len(figure.panels), max(int(settings.figure_width / em / _MIN_COLUMN_EMS), 1)
    )
    row_height = em * max(map(_compute_height_ems, figure.panels))
    row_count = max(int(_MAX_HEIGHT_MM / row_height / _MIN_ROW_SCALE), 1)
    pages = list(batched(figure.panels, row_count * column_count, strict=False))
    for number, panels in enumerate(pages, 1):
        name, label = figure.name, figure.label
        if len(pages) > 1:
            name = f"{name}_{number}"
            label = _("{figure}, part {number} of {count}").format(figure=label, number=number, count=len(pages))
        natural_height = row_height * math.ceil(len(panels) / column_count)
        height = min(natural_height, max(_MAX_HEIGHT_MM, _MIN_ROW_SCALE * natural_height))
        with matplotlib.style.context(["default", build_rc_parameters(settings.font_size)]):
            page = _draw_page(
                replace(figure, panels=panels, column_count=column_count), settings.figure_width, height, em
            )
            files, preview = _encode_page(page, settings.formats)
        caption = _("{label}. {caption}").format(label=label, caption=figure.caption)
        picture = Picture(caption, preview, *(page.get_size_inches() * _MM_PER_INCH).tolist())
        yield RenderedFigure({f"{name}.{suffix}": content for suffix, content in files.items()}, picture)


def _compute_height_ems(panel: Panel) -> float:
    if isinstance(panel, Stack):
        return _LABEL_EMS + _LANE_EMS * len(panel.labels)
    return _LABEL_EMS + (_CELL_EMS * max(len(panel.y_ticks), 2) if isinstance(panel, Heatmap) else _CHART_EMS)


def _draw_page(figure: Figure, width: float, height: float, em: float) -> matplotlib.figure.Figure:
    """`width`, `height` and `em` are in mm."""
    panels, column_count = figure.panels, figure.column_count
    page = matplotlib.figure.Figure((width / _MM_PER_INCH, height / _MM_PER_INCH), layout="constrained")
    FigureCanvasAgg(page)
    grid = page.add_gridspec(math.ceil(len(panels) / column_count), column_count)
    styles = assign_line_styles(trace for panel in panels if isinstance(panel, Chart) for trace in panel.traces)
    width_ems = width / em / column_count - _Y_AXIS_EMS
    for index, panel in enumerate(panels):
        if isinstance(panel, Stack):
            subfigure = page.add_subfigure(grid[index])
            subfigure.subplots(len(panel.labels), gridspec_kw={"hspace": 0})
            axes = subfigure.axes[0]
            draw_stack(subfigure.axes, panel, width_ems)
            subfigure.supylabel(panel.chart.y_label)
        elif isinstance(panel, Heatmap):
            draw_heatmap(axes := page.add_subplot(grid[index]), panel, width_ems)
        else:
            axes = page.add_subplot(grid[index], sharey=page.axes[0] if figure.shares_y and index else None)
            draw_chart(axes, panel, styles, width_ems)
        title = (panel.chart if isinstance(panel, Stack) else panel).title
        axes.set_title(_wrap_text(f"({ascii_lowercase[index % 26]}) {title}" if len(panels) > 1 else title, width_ems))
    _add_legend(page)
    page.get_layout_engine().set(h_pad=0.02, hspace=0.06, wspace=0.03)  # type: ignore[union-attr, call-arg]
    page.draw_without_rendering()
    page.set_layout_engine("none")  # every format then has the same layout, computed once
    return page


def _wrap_text(text: str, width_ems: float) -> str:
    text = replace_control_characters(text)
    line_length = max(int(1.8 * width_ems * len(text) / (measure_text_width(text) or 1)), 8)
    return textwrap.fill(text, line_length, max_lines=2, placeholder="…")


def _add_legend(page: matplotlib.figure.Figure) -> None:
    """Add one legend above all panels, in as few rows as fit."""
    handles: dict[str, matplotlib.artist.Artist] = {}
    for axes in page.axes:
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True):
            handles.setdefault(label, handle)
    for row_count in range(1, len(handles) + 1):
        column_count = math.ceil(len(handles) / row_count)
        legend = page.legend(handles.values(), handles, loc="outside upper center", ncols=column_count)
        if column_count == 1 or legend.get_window_extent().width <= page.bbox.width:
            return
        legend.remove()


def _encode_pdf(page: matplotlib.figure.Figure) -> io.BytesIO:
    """Embed TrueType fonts, which publishers prefer, unless the page uses the Chinese font.

    That font has CFF outlines, which matplotlib would declare as TrueType and strict readers would not draw. Type 3
    fonts are valid in every reader.
    """
    for font_type in (42, 3):
        with matplotlib.rc_context({"pdf.fonttype": font_type}):
            page.savefig(buffer := io.BytesIO(), format="pdf", metadata={"CreationDate": None})
        if b"NotoSansCJK" not in buffer.getvalue():
            break
    return buffer


def _encode_page(page: matplotlib.figure.Figure, formats: Sequence[str]) -> tuple[dict[str, bytes], bytes]:
    """Return the file of each format, and a PNG at half the resolution."""
    buffers = {name: io.BytesIO() for name in formats}
    if "pdf" in buffers:
        buffers["pdf"] = _encode_pdf(page)
    if "svg" in buffers:
        page.savefig(buffers["svg"], format="svg", metadata={"Date": None})
    page.set_dpi(RASTER_DPI)
    canvas = FigureCanvasAgg(page)
    canvas.draw()
    image = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba()).convert("RGB")
    for name, options in (("png", {"compress_level": 3}), ("tiff", {"compression": "tiff_lzw"})):
        if name in buffers:
            image.save(buffers[name], name, dpi=(RASTER_DPI, RASTER_DPI), **options)
    image.reduce(2).save(preview := io.BytesIO(), "png", compress_level=3)
    return {name: buffer.getvalue() for name, buffer in buffers.items()}, preview.getvalue()
