"""The measured water: a tile with a 24-hour trend for each main column, and a line for the others."""

from collections.abc import Iterator

from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from hydrogui.core.dosing import PlantStatus
from hydrogui.core.dosing.plant import Plant
from hydrogui.core.i18n import _
from hydrogui.presentation.content import Chart
from hydrogui.presentation.dosing import console
from hydrogui.presentation.dosing.console import ReadingSummary
from hydrogui.ui.tabs.monitor.scaled_label import ScaledLabel
from hydrogui.ui.theme import MARGIN, SPACING
from hydrogui.ui.widgets.chart import ChartView
from hydrogui.ui.widgets.controls import set_tone
from hydrogui.ui.widgets.layout import create_column, create_grid
from hydrogui.ui.widgets.scheduling import IncrementalTask

_MAX_TILES_PER_ROW = 6


class ReadingTile(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.title_label, self.value_label = ScaledLabel(11.5, True), ScaledLabel(38, True)
        self.state_label, self.age_label = ScaledLabel(11, True), ScaledLabel(11, role="secondary")
        self.chart_view = ChartView()
        self.chart_view.setMinimumSize(100, 70)
        self.chart_view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        texts = create_column(self.title_label, self.value_label, self.state_label, self.age_label, spacing=0)
        texts.setContentsMargins(MARGIN - 4, 4, 0, 0)
        self.setLayout(create_column(texts, (self.chart_view, 1), margin=4, spacing=2))

    def show_reading(self, summary: ReadingSummary, trend: Chart) -> None:
        self.title_label.setText(summary.title)
        self.title_label.setToolTip(summary.title)
        self.value_label.show_text(summary.value, summary.tone)
        self.state_label.show_text(summary.state, summary.tone)
        self.age_label.setText(_("Measured {age}").format(age=summary.age) if summary.age else "")
        set_tone(self, summary.tone)
        self.chart_view.show_chart(trend, keep_zoom=True)


class ReadingsView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.tiles: list[ReadingTile] = []
        self._scale = 1.0
        self._draw_task, self._grid = IncrementalTask(self), create_grid()
        self._grid.setSpacing(SPACING)
        self.others_label = ScaledLabel(9, wrap=True, role="secondary")
        self.problems_label = ScaledLabel(10, True, wrap=True)
        lines = create_column(self.problems_label, self.others_label, spacing=0)
        self.setLayout(create_column((self._grid, 1), lines))

    def set_scale(self, scale: float) -> None:
        self._scale = scale

    def show_status(self, plant: Plant, status: PlantStatus, trends: dict[str, Chart]) -> None:
        others = console.summarize_other_readings(plant, status)
        texts = (f"{item.title} {item.value}".replace(" ", "\N{NO-BREAK SPACE}") for item in others if not item.tone)
        self.others_label.setText(" · ".join(texts))
        problems = [f"{item.title} {item.value}: {item.state}" for item in others if item.tone]
        self.problems_label.show_text("  ·  ".join(problems), "warning")
        self.problems_label.setVisible(bool(problems))
        self._draw_task.run(self._draw_tiles(plant, status, trends))

    def _draw_tiles(self, plant: Plant, status: PlantStatus, trends: dict[str, Chart]) -> Iterator[None]:
        if len(self.tiles) != len(trends):
            while self.tiles:
                self.tiles.pop().deleteLater()
            row_count = -(-len(trends) // _MAX_TILES_PER_ROW)
            column_count = -(-len(trends) // row_count)
            for index in range(_MAX_TILES_PER_ROW):
                self._grid.setColumnStretch(index, int(index < column_count))
            for index in range(len(trends)):
                yield  # creating a chart is slow, so each gets its own event loop iteration
                self.tiles.append(tile := ReadingTile())
                for label in tile.findChildren(ScaledLabel):
                    label.set_scale(self._scale)
                self._grid.addWidget(tile, *divmod(index, column_count))
        for tile, (column, trend) in zip(self.tiles, trends.items(), strict=True):
            tile.show_reading(console.summarize_reading(plant, status, column), trend)
            yield
