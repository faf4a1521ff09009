"""A scrolling view of a report `Section`, built incrementally."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QBoxLayout, QGridLayout, QScrollArea

from hydrogui.presentation.content import Chart, Section, Table
from hydrogui.ui.theme import SPACING
from hydrogui.ui.widgets.chart import ChartView
from hydrogui.ui.widgets.controls import create_label
from hydrogui.ui.widgets.feedback import Notice
from hydrogui.ui.widgets.layout import STRETCH, create_column, create_frame
from hydrogui.ui.widgets.scheduling import IncrementalTask
from hydrogui.ui.widgets.table_view import TableView

_CHART_HEIGHT = 235


class _EmbeddedChartView(ChartView):
    def wheelEvent(self, event: QWheelEvent) -> None:
        """Zoom only if the chart has focus; otherwise the page scrolls."""
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


class SectionView(QScrollArea):
    def __init__(self, charts_per_row: int = 2) -> None:
        super().__init__(widgetResizable=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._charts_per_row, self._build_task = charts_per_row, IncrementalTask(self)

    @property
    def is_complete(self) -> bool:
        return not self._build_task.isActive()

    def show_section(self, section: Section, findings: Sequence[tuple[str, str]] = ()) -> None:
        """Each `(text, tone)` of `findings` becomes a notice above the section."""
        self._build_task.run(self._build_content(section, findings))

    def _build_content(self, section: Section, findings: Sequence[tuple[str, str]]) -> Iterator[None]:
        body = create_column()
        if old_content := self.takeWidget():
            old_content.deleteLater()
        self.setWidget(create_frame(create_column(body, STRETCH, margin=SPACING)))
        yield
        for text, tone in findings:
            body.addWidget(notice := Notice())
            notice.show_message(text, tone)
        yield
        for is_chart, items in groupby(section.items, lambda item: isinstance(item, Chart)):
            if is_chart:
                yield from self._add_charts(body, [item for item in items if isinstance(item, Chart)])
                continue
            for item in items:
                if isinstance(item, Table):
                    _add_table(body, item)
                else:
                    body.addWidget(create_label(str(item), "secondary", wrap=True))
                yield

    def _add_charts(self, body: QBoxLayout, charts: Sequence[Chart]) -> Iterator[None]:
        body.addLayout(grid := QGridLayout())
        for column in range(self._charts_per_row):
            grid.setColumnStretch(column, 1)
        views = []
        for index, chart in enumerate(charts):
            views.append(view := _EmbeddedChartView())
            view.setFixedHeight(_CHART_HEIGHT)
            yield
            view.show_chart(chart)
            grid.addWidget(view, *divmod(index, self._charts_per_row))
            yield
        if charts[0].x_kind == "time":
            views[0].link_x_axes(*views[1:])


def _add_table(body: QBoxLayout, table: Table) -> None:
    title, view = create_label(table.title, "heading"), TableView()
    title.setContentsMargins(0, SPACING, 0, 0)
    notes = [create_label(table.note, "secondary", wrap=True)] if table.note else []
    body.addWidget(create_frame(create_column(title, view, *notes, spacing=2)))  # first: sizes need the window's style
    view.show_table(table)
    view.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    extra_height = view.horizontalHeader().sizeHint().height() + view.horizontalScrollBar().sizeHint().height()
    view.setFixedHeight(len(table.rows) * view.verticalHeader().defaultSectionSize() + extra_height)
