"""A slider with a spin box for the exact value."""

from collections.abc import Sequence

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QSlider, QWidget

from hydrogui.ui.widgets.controls import create_label, create_spin_box
from hydrogui.ui.widgets.layout import STRETCH, create_column, create_row


class ValueSlider(QWidget):
    """The slider selects one of `stops`; the spin box accepts any integer from 1 to `maximum`."""

    value_selected = Signal(int)

    def __init__(self, title: str, stops: Sequence[int], maximum: int, tooltip: str) -> None:
        super().__init__(toolTip=tooltip)
        self._stops = stops
        self.spin_box = create_spin_box(1, maximum, stops[0])
        self.spin_box.setStepType(self.spin_box.StepType.AdaptiveDecimalStepType)
        self.spin_box.setFixedWidth(88)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(len(stops) - 1)
        self.slider.setPageStep(max(1, len(stops) // 12))
        for control in (self.spin_box, self.slider):
            control.setAccessibleName(title)
        self.setLayout(create_column(create_row(create_label(title), STRETCH, self.spin_box), self.slider, spacing=0))
        self.slider.valueChanged.connect(self._on_slider_moved)
        self.spin_box.valueChanged.connect(self.value_selected)

    def _on_slider_moved(self, position: int) -> None:
        self.value_selected.emit(self._stops[position])

    def set_value(self, value: float) -> None:
        with QSignalBlocker(self.spin_box), QSignalBlocker(self.slider):
            self.spin_box.setValue(round(value))
            self.slider.setValue(min(range(len(self._stops)), key=lambda index: abs(self._stops[index] - value)))
