"""Converts a `Chart` to a native Office chart, which Excel and Word render in their own fonts and users can edit."""

from dataclasses import replace
from typing import Any

import numpy as np
from openpyxl.chart import BarChart, LineChart, ScatterChart
from openpyxl.chart.data_source import AxDataSource, NumData, NumDataSource, NumRef, NumVal, StrData, StrRef, StrVal
from openpyxl.chart.legend import LegendEntry
from openpyxl.chart.marker import Marker
from openpyxl.chart.series import Series, SeriesLabel
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText, Text
from openpyxl.chart.title import Title
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.text import (
    CharacterProperties,
    Font,
    Paragraph,
    ParagraphProperties,
    RegularTextRun,
    RichTextProperties,
)
from openpyxl.utils import get_column_letter, quote_sheetname

from hydrogui.core.arrays import FloatArray
from hydrogui.presentation.chart_data import build_chart_table, get_numeric_x
from hydrogui.presentation.content import Chart, Trace
from hydrogui.presentation.formatting import format_cell, is_missing, replace_control_characters
from hydrogui.presentation.palette import get_color

_EMU_PER_POINT = 12_700  # English Metric Units, the length unit of Office drawings


def _compute_tint(color: str, opacity: float = 1.0) -> str:
    """Blend a palette color with white and return it as RRGGBB."""
    return "".join(f"{round(255 - opacity * (255 - channel)):02X}" for channel in bytes.fromhex(get_color(color)[1:]))


def _create_font(size: int, bold: bool = False) -> CharacterProperties:
    color = "1D2530" if bold else "4A5462"
    return CharacterProperties(sz=100 * size, b=bold, latin=Font(typeface="Calibri"), solidFill=color)


def _create_text_style(size: int, body: RichTextProperties | None = None) -> RichText:
    font = _create_font(size)
    return RichText(body, p=[Paragraph(pPr=ParagraphProperties(defRPr=font), r=[], endParaRPr=font)])


def _create_title(text: str, size: int, bold: bool = False) -> Title | None:
    run = RegularTextRun(_create_font(size, bold), replace_control_characters(text))
    return Title(Text(rich=RichText(p=[Paragraph(r=[run])])), overlay=False) if text else None


def _select_filled_bands(chart: Chart) -> list[Trace]:
    """Return the bands to fill, outermost first. Fills are stacked bars, so they must nest and be non-negative."""
    bands = [trace for trace in chart.traces if trace.style == "band"]
    if not bands or chart.x_kind == "number" or any(trace.style == "bars" for trace in chart.traces):
        return []
    innermost = bands[-1]
    bands = [band for band in bands if band.color == innermost.color and np.array_equal(band.x, innermost.x)]
    return [] if (_compute_layer_heights(bands) < 0).any() else bands


def _compute_layer_heights(bands: list[Trace]) -> FloatArray:
    """Return the differences between successive band edges from zero upwards, shape (2 × bands, points)."""
    edges = np.array([*(band.y for band in bands), *(band.upper for band in reversed(bands))], float)
    return np.diff(edges, axis=0, prepend=0)


def _compute_y_min(chart: Chart) -> float | None:
    """Return a rounded y-axis minimum for values far from zero, such as pH, or None to let Office start at zero."""
    limits = [guide.value for guide in chart.guides if guide.axis == "y"]
    values = np.concatenate([limits, *(np.asarray(trace.y, float) for trace in chart.traces)])
    low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    if not 0 < high - low < low:
        return None
    step = 10 ** np.floor(np.log10(high - low)) / 2
    return float(round((np.ceil(low / step) - 1) * step, 10))


class OfficeChart:
    """Write `table` to a sheet, then pass its location to `build_drawing`."""

    def __init__(self, chart: Chart) -> None:
        bands = _select_filled_bands(chart)
        self._opacities = [1 - 0.78 ** min(i, 2 * len(bands) - i) for i in range(2 * len(bands))]
        traces = []
        if bands:
            names = ["", *(band.name for band in bands), *[""] * (len(bands) - 1)]
            layers = zip(names, _compute_layer_heights(bands), strict=True)
            traces = [Trace(name, bands[0].x, heights, bands[0].color, "band") for name, heights in layers]
        for trace in (trace for trace in chart.traces if trace not in bands):
            if trace.upper is None:
                traces.append(trace)
            else:
                lower = replace(trace, style="dashed", upper=None)
                traces += [lower, replace(lower, name="", y=trace.upper)]
        x = np.unique(np.concatenate([[], *map(get_numeric_x, chart.traces)]))
        limits = [guide for guide in chart.guides if guide.axis == "y" and guide.end is None]
        traces += [Trace(guide.name, x, np.full(len(x), guide.value), guide.color, "dashed") for guide in limits]
        self._y_min = _compute_y_min(chart)
        self.lane_count = len(chart.y_ticks)  # number of stacked curves, which determines the height
        self._chart = replace(chart, traces=traces)
        self.table = build_chart_table(self._chart)

    def build_drawing(self, sheet_name: str, header_row: int) -> Any:
        chart = self._chart
        line_chart = ScatterChart(scatterStyle="lineMarker") if chart.x_kind == "number" else LineChart()
        bar_chart = BarChart(gapWidth=40)
        if self._opacities:
            bar_chart.grouping, bar_chart.overlap, bar_chart.gapWidth = "stacked", 100, 0
        bar_names: list[str] = []
        line_names: list[str] = []
        for index, trace in enumerate(chart.traces):
            is_bar = trace.style in ("band", "bars") and chart.x_kind != "number"
            series = self._create_series(index + 1, sheet_name, header_row)
            self._style_series(series, index, trace, is_bar)
            (bar_chart if is_bar else line_chart).series.append(series)
            (bar_names if is_bar else line_names).append(trace.name)
        drawing = bar_chart if bar_chart.series else line_chart
        if bar_chart.series and line_chart.series:
            drawing += line_chart
        names = bar_names + line_names
        hidden_indices = [index for index, name in enumerate(names) if not name or name in names[:index]]
        drawing.legend.legendEntry = [LegendEntry(index, delete=True) for index in hidden_indices]
        drawing.legend.position, drawing.legend.overlay, drawing.legend.txPr = "b", False, _create_text_style(9)
        if len(hidden_indices) == len(names):
            drawing.legend = None
        drawing.title, drawing.roundedCorners = _create_title(chart.title, 11, bold=True), False
        drawing.display_blanks = "span" if chart.x_kind == "number" else "gap"
        drawing.varyColors = line_chart.varyColors = False
        self._style_axes(drawing)
        return drawing

    def _create_series(self, y_column: int, sheet_name: str, header_row: int) -> Series:
        table = self.table

        def format_reference(column: int, row_offset: int = 1, row_count: int = len(table.rows)) -> str:
            letter, first_row = get_column_letter(column + 1), header_row + row_offset
            return f"{quote_sheetname(sheet_name)}!${letter}${first_row}:${letter}${first_row + max(row_count, 1) - 1}"

        # Word renders the values cached beside each reference.
        def create_number_reference(column: int) -> NumRef:
            points = [NumVal(i, v=row[column]) for i, row in enumerate(table.rows) if not is_missing(row[column])]
            return NumRef(format_reference(column), NumData("General", len(table.rows), points))

        def create_text_reference(reference: str, values: list[str]) -> StrRef:
            points = [StrVal(i, replace_control_characters(text)) for i, text in enumerate(values)]
            return StrRef(reference, StrData(len(values), points))

        title = create_text_reference(format_reference(y_column, 0, 1), [table.columns[y_column].title])
        series, y_values = Series(tx=SeriesLabel(title)), NumDataSource(create_number_reference(y_column))
        if self._chart.x_kind == "number":
            series.xVal, series.yVal = AxDataSource(numRef=create_number_reference(0)), y_values
        else:
            labels = [format_cell(row[0], table.columns[0]) for row in table.rows]
            series.cat, series.val = AxDataSource(strRef=create_text_reference(format_reference(0), labels)), y_values
        return series

    def _style_series(self, series: Series, index: int, trace: Trace, is_bar: bool) -> None:
        no_line = LineProperties(noFill=True)
        if is_bar:
            opacity = self._opacities[index] if trace.style == "band" else 1.0
            fill = {"solidFill": _compute_tint(trace.color, opacity)} if opacity else {"noFill": True}
            series.spPr, series.invertIfNegative = GraphicalProperties(ln=no_line, **fill), False
            return
        color, series.smooth = _compute_tint(trace.color), False
        if trace.style in ("points", "bars"):
            series.spPr = GraphicalProperties(ln=no_line)
            series.marker = Marker("circle", 4, GraphicalProperties(solidFill=color, ln=no_line))
        else:
            is_dashed = trace.style == "dashed"
            width = round(_EMU_PER_POINT * (0.9 if is_dashed or len(self.table.rows) > 200 else 1.6))
            line = LineProperties(width, solidFill=color, prstDash="dash" if is_dashed else None)
            series.spPr, series.marker = GraphicalProperties(ln=line), Marker("none")

    def _style_axes(self, drawing: Any) -> None:
        chart, x, y = self._chart, drawing.x_axis, drawing.y_axis
        for axis, text in ((x, chart.x_label), (y, chart.y_label)):
            axis.title, axis.delete, axis.txPr = _create_title(text, 9), False, _create_text_style(9)
            axis.spPr = GraphicalProperties(ln=LineProperties(solidFill="B8C0CB"))
            axis.tickLblPos, axis.majorTickMark, axis.crosses = "low", "none", "min"
        x.axPos, x.majorGridlines = "b", None
        y.majorGridlines.spPr = GraphicalProperties(ln=LineProperties(solidFill="E4E8ED"))
        y.number_format, y.scaling.logBase, y.delete = "General", 10 if chart.log_y else None, bool(chart.y_ticks)
        if not chart.log_y and not any(trace.style == "bars" for trace in chart.traces):
            y.scaling.min = self._y_min
        if chart.x_kind == "number":
            x.number_format = "General"
        elif chart.x_kind in ("month", "time"):
            x.auto, x.txPr = False, _create_text_style(8, RichTextProperties(rot=-30 * 60_000))
            x.tickLblSkip = 1 + (len(self.table.rows) - 1) // 12 or 1
