"""A dose-response chart for each outlet measure."""

from collections.abc import Iterator, Sequence

from PySide6.QtWidgets import QWidget

from hydrogui.core.dosing import JarTest, WhatIfResult
from hydrogui.core.dosing.plant import Plant
from hydrogui.presentation.content import Chart
from hydrogui.presentation.dosing import build_dose_curve_chart, describe_curve_legend
from hydrogui.ui.tabs.what_if.dose_explorer import OUTLETS_PER_ROW
from hydrogui.ui.theme import SPACING
from hydrogui.ui.widgets.chart import ChartView
from hydrogui.ui.widgets.controls import create_clipped_label
from hydrogui.ui.widgets.layout import create_column, create_grid
from hydrogui.ui.widgets.scheduling import IncrementalTask


class ResponseCurvesView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.chart_views: list[ChartView] = []
        self._draw_task = IncrementalTask(self)
        self._grid, self._legend_label = create_grid(), create_clipped_label(describe_curve_legend(), "secondary")
        self._grid.setSpacing(0)
        self._legend_label.setContentsMargins(SPACING, 0, 0, SPACING // 2)
        self.setLayout(create_column((self._grid, 1), self._legend_label, spacing=0))

    def show_curves(self, plant: Plant, result: WhatIfResult, dose: float, jar_tests: Sequence[JarTest]) -> None:
        charts = [build_dose_curve_chart(plant, result, outlet, dose, jar_tests) for outlet in plant.outlets]
        self._draw_task.run(self._draw_charts(charts))

    def clear(self) -> None:
        self._draw_task.run(self._draw_charts([]))

    def _draw_charts(self, charts: list[Chart]) -> Iterator[None]:
        self._legend_label.setVisible(bool(charts))
        for view in self.chart_views[len(charts) :]:
            view.hide()
        for index, chart in enumerate(charts):
            if index == len(self.chart_views):
                yield  # creating a view is slow, so each gets its own event loop iteration
                self.chart_views.append(view := ChartView())
                self._grid.addWidget(view, *divmod(index, OUTLETS_PER_ROW))
            self.chart_views[index].show_chart(chart)
            self.chart_views[index].show()
