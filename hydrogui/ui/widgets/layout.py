"""Layout and container factories with consistent spacing."""

from collections.abc import Sequence

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFormLayout,
    QFrame,
    QGridLayout,
    QLayout,
    QScrollArea,
    QSplitter,
    QStackedWidget,
    QTabWidget,
    QWidget,
)

from hydrogui.state.preferences import load_preference, save_preference
from hydrogui.ui.theme import MARGIN, SPACING

_MIN_LABEL_WIDTH = 84  # pixels; aligns the forms within a panel

STRETCH = None
type LayoutItem = QWidget | QLayout | tuple[QWidget | QLayout, int] | None  # the int is a stretch factor


def _create_box(direction: QBoxLayout.Direction, *items: LayoutItem, margin: int, spacing: int) -> QBoxLayout:
    layout = QBoxLayout(direction)
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        child, stretch = item if isinstance(item, tuple) else (item, 0)
        if child is None:
            layout.addStretch(1)
        elif isinstance(child, QLayout):
            layout.addLayout(child, stretch)
        else:
            layout.addWidget(child, stretch)
    return layout


def create_row(*items: LayoutItem, margin: int = 0, spacing: int = SPACING) -> QBoxLayout:
    return _create_box(QBoxLayout.Direction.LeftToRight, *items, margin=margin, spacing=spacing)


def create_column(*items: LayoutItem, margin: int = 0, spacing: int = SPACING) -> QBoxLayout:
    return _create_box(QBoxLayout.Direction.TopToBottom, *items, margin=margin, spacing=spacing)


def create_form(*rows: tuple[str, QWidget | QLayout]) -> QFormLayout:
    """Lay out (label text, field) rows. Each label gets its field's tooltip."""
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setHorizontalSpacing(SPACING)
    layout.setVerticalSpacing(SPACING - 2)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    for text, field in rows:
        layout.addRow(text, field)
        if text and isinstance(field, QWidget):
            layout.labelForField(field).setToolTip(field.toolTip())
            layout.labelForField(field).setMinimumWidth(_MIN_LABEL_WIDTH)
            field.setAccessibleName(text)
    return layout


def create_grid(*rows: Sequence[QWidget | None]) -> QGridLayout:
    """Lay out rows of widgets. None leaves a cell empty."""
    layout = QGridLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    for row, widgets in enumerate(rows):
        for column, widget in enumerate(widgets):
            if widget:
                layout.addWidget(widget, row, column)
    return layout


def create_frame(layout: QLayout, role: str = "plain") -> QFrame:
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setLayout(layout)
    return frame


class ReplaceableFrame(QWidget):
    """A container whose contents are rebuilt, such as a form with one row per column of a log."""

    def __init__(self) -> None:
        super().__init__()
        self._frame = create_frame(create_column())
        self._layout = create_column(self._frame)
        self.setLayout(self._layout)

    def replace_layout(self, layout: QLayout) -> QFrame:
        """Delete the current contents, and return the new frame that holds `layout`."""
        old_frame, self._frame = self._frame, create_frame(layout)
        self._layout.replaceWidget(old_frame, self._frame)
        old_frame.hide()
        old_frame.deleteLater()
        return self._frame


def create_stack(*pages: QWidget | QLayout) -> QStackedWidget:
    stack = QStackedWidget()
    for page in pages:
        stack.addWidget(create_frame(page) if isinstance(page, QLayout) else page)
    return stack


def create_card(*items: LayoutItem, margin: int = MARGIN) -> QFrame:
    return create_frame(create_column(*items, margin=margin), "card")


def create_scroll_area(layout: QLayout) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(create_frame(layout))
    return area


def create_side_panel(*items: LayoutItem, footer: QLayout | None = None, width: int = 280) -> QFrame:
    """Create a tab's settings panel, with scrollable `items` above a fixed `footer`."""
    children: list[LayoutItem] = [(create_scroll_area(create_column(*items, margin=MARGIN)), 1)]
    if footer:
        footer.setContentsMargins(MARGIN, 0, MARGIN, MARGIN)
        children.append(create_frame(footer))
    panel = create_card(*children, margin=0)
    panel.setFixedWidth(width)
    return panel


def create_splitter(name: str, *panes: tuple[QWidget, int], vertical: bool = True) -> QSplitter:
    """Create a splitter of (widget, relative size) panes, whose position is saved in the preferences under `name`."""
    splitter, key = QSplitter(Qt.Orientation.Vertical if vertical else Qt.Orientation.Horizontal), f"splitters/{name}"
    splitter.setObjectName(name)
    splitter.setHandleWidth(SPACING)
    splitter.setChildrenCollapsible(False)
    for widget, _size in panes:
        splitter.addWidget(widget)
    splitter.setSizes([1000 * size for _widget, size in panes])
    if state := load_preference(key):
        splitter.restoreState(QByteArray.fromHex(state.encode()))
    splitter.splitterMoved.connect(lambda: save_preference(key, bytes(splitter.saveState().data()).hex()))
    return splitter


def create_tab_widget(*pages: tuple[str, QWidget]) -> QTabWidget:
    tab_widget = QTabWidget()
    for title, widget in pages:
        tab_widget.addTab(widget, title)
    return tab_widget
