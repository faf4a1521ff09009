"""Labels, buttons, spin boxes and selectors."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Self

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QComboBox, QLabel, QPushButton, QSpinBox, QWidget

from hydrogui.state.preferences import list_recent_files
from hydrogui.ui.theme import load_icon
from hydrogui.ui.widgets.layout import create_row


def create_label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """Create a label that never interprets markup. `role` selects a style in style.qss, such as "heading"."""
    label = QLabel(wordWrap=wrap, textFormat=Qt.TextFormat.PlainText)
    label.setText(text)
    label.setProperty("role", role)
    return label


def create_clipped_label(text: str = "", role: str = "") -> QLabel:
    """Create a single-line label whose text is clipped rather than widening its layout."""
    label = create_label(text, role)
    label.setMinimumWidth(1)
    return label


def set_tone(widget: QWidget, tone: str) -> None:
    """Set the status color of a label or notice: "good", "warning", "error", or "" for the default."""
    if widget.property("tone") != tone:
        widget.setProperty("tone", tone)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def commit_pending_edit(window: QWidget) -> None:
    """Commit the text in the focused editor by clearing and restoring its focus."""
    if editor := window.focusWidget():
        editor.clearFocus()
        target = editor.parentWidget() if editor.isHidden() else editor  # a cell editor closes when it loses focus
        (target or window).setFocus()


def create_button(
    text: str, on_click: Callable[[], object], role: str = "", icon_name: str = "", tooltip: str = ""
) -> QPushButton:
    """`role` is "primary" (at most one per view), "link", or "" for the default style."""
    button = QPushButton(text.replace("&", "&&"))
    button.setProperty("role", role)
    button.setToolTip(tooltip)
    if icon_name:
        button.setIcon(load_icon(icon_name, "white") if role == "primary" else load_icon(icon_name))
    button.clicked.connect(lambda: on_click())
    return button


def create_recent_file_links(kind: str, count: int, open_files: Callable[[list[Path]], object]) -> list[QPushButton]:
    paths = list_recent_files(kind)[:count]
    return [create_button(path.name, partial(open_files, [path]), "link", tooltip=str(path)) for path in paths]


def create_spin_box(minimum: int, maximum: int, value: int, suffix: str = "", tooltip: str = "") -> QSpinBox:
    spin_box = QSpinBox(minimum=minimum, maximum=maximum, suffix=suffix)
    spin_box.setValue(value)
    spin_box.setKeyboardTracking(False)
    spin_box.setToolTip(tooltip)
    return spin_box


class ValueComboBox(QComboBox):
    """A combo box of {value: text} options. `set_value` and `set_options` do not emit `value_selected`."""

    value_selected = Signal(object)

    def __init__(self, options: Mapping[Any, str] | None = None, tooltip: str = "") -> None:
        super().__init__()
        self._values: list[Any] = []
        self.setToolTip(tooltip)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)
        self.setMaxVisibleItems(16)
        self.set_options(options or {})
        self.currentIndexChanged.connect(self._emit_value)

    def _emit_value(self) -> None:
        self.value_selected.emit(self.value)

    def set_options(self, options: Mapping[Any, str]) -> None:
        """Replace the options, keeping the current value if it is among them."""
        current, self._values = self.value, list(options)
        with QSignalBlocker(self):
            self.clear()
            self.addItems(list(options.values()))
        self.set_value(current)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(480, self.view().sizeHintForColumn(0) + 24))
        super().showPopup()

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()] if self._values else None

    def set_value(self, value: Any) -> None:
        if value in self._values:
            with QSignalBlocker(self):
                self.setCurrentIndex(self._values.index(value))

    def fit_to_contents(self) -> Self:
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        return self


class SegmentedControl(QWidget):
    """A row of mutually exclusive buttons, with the interface of `ValueComboBox`."""

    value_selected = Signal(object)

    def __init__(self, options: Mapping[Any, str], tooltip: str = "") -> None:
        super().__init__()
        self._values = list(options)
        self._group = QButtonGroup(self)
        for index, text in enumerate(options.values()):
            button = QPushButton(text)
            button.setCheckable(True)
            button.setProperty("role", "segment")
            self._group.addButton(button, index)
        self.setLayout(create_row(*self._group.buttons(), spacing=2))
        self.setToolTip(tooltip)
        self.set_value(self._values[0])
        self._group.idClicked.connect(self._emit_value)

    def _emit_value(self) -> None:
        self.value_selected.emit(self.value)

    @property
    def value(self) -> Any:
        return self._values[self._group.checkedId()]

    def set_value(self, value: Any) -> None:
        self._group.button(self._values.index(value)).setChecked(True)

    def select_value(self, value: Any) -> None:
        """Set the value and emit `value_selected`."""
        self._group.button(self._values.index(value)).click()
