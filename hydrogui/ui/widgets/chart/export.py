"""Exports a chart as a PNG image, an SVG image or CSV data."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QBuffer, QSize, Qt
from PySide6.QtGui import QImage, QPaintDevice
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

from hydrogui.core.files import write_atomically, write_csv
from hydrogui.core.i18n import _
from hydrogui.presentation.chart_data import build_chart_table
from hydrogui.presentation.content import Chart
from hydrogui.presentation.formatting import to_export_value

type Renderer = Callable[[QPaintDevice], None]

_DPI, _SCREEN_DPI = 300, 96


def render_image(size: QSize, render: Renderer) -> QImage:
    image = QImage(size * (_DPI / _SCREEN_DPI), QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_DPI / _SCREEN_DPI)
    image.fill(Qt.GlobalColor.white)
    render(image)
    image.setDevicePixelRatio(1)
    image.setDotsPerMeterX(dots_per_meter := round(_DPI / 0.0254))
    image.setDotsPerMeterY(dots_per_meter)
    return image


def save_chart(path: Path, chart: Chart, view: QWidget, render: Renderer) -> None:
    """Write CSV, SVG or PNG, according to the suffix of `path`. Images have the size of `view`."""
    if path.suffix.lower() == ".csv":
        table = build_chart_table(chart)
        rows = [[*map(to_export_value, row, table.columns, strict=False), chart.title] for row in table.rows]
        write_csv(path, [*(column.title for column in table.columns), _("Chart")], rows)
        return
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    if path.suffix.lower() == ".svg":
        generator = QSvgGenerator()
        generator.setOutputDevice(buffer)
        generator.setResolution(view.logicalDpiX())
        generator.setSize(view.size())
        generator.setViewBox(view.rect())
        generator.setTitle(chart.title)
        render(generator)
    else:
        render_image(view.size(), render).save(buffer, "PNG")  # type: ignore[call-overload]
    with write_atomically(path) as temporary_path:
        temporary_path.write_bytes(buffer.data().data())
