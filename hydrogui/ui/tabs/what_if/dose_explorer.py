"""The dose slider, with the predicted value of each outlet measure at the selected dose."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QDoubleSpinBox, QFrame, QGridLayout, QSlider, QWidget

from hydrogui.core.dosing import WhatIfResult
from hydrogui.core.dosing.plant import Plant
from hydrogui.core.i18n import _
from hydrogui.presentation.dosing import advice
from hydrogui.ui.theme import MARGIN, SPACING
from hydrogui.ui.widgets.controls import create_button, create_clipped_label, create_label, set_tone
from hydrogui.ui.widgets.layout import STRETCH, create_column, create_row

OUTLETS_PER_ROW = 4


class OutletTile(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.name_label = create_clipped_label(role="secondary")
        self.detail_label = create_clipped_label(role="secondary")
        self.value_label, self.check_label = create_label(role="predicted_value"), create_label(role="heading")
        self.measured_label = create_label(role="heading")
        name_row = create_row(self.name_label, self.measured_label, STRETCH, spacing=MARGIN)
        value_row = create_row(self.value_label, self.check_label, STRETCH, spacing=MARGIN)
        self.setLayout(create_column(name_row, value_row, self.detail_label, spacing=0))

    def show_prediction(self, summary: advice.OutletSummary) -> None:
        self.name_label.setText(summary.name)
        self.value_label.setText(summary.value)
        self.detail_label.setText(summary.detail)
        self.measured_label.setText(summary.measured)
        set_tone(self.measured_label, "error" if summary.is_violated else "")
        self.check_label.setText(advice.format_check(summary.check) if summary.check else "")
        set_tone(self.check_label, advice.CHECK_TONES.get(summary.check, ""))


class DoseExplorer(QFrame):
    _plant: Plant  # set by `show_result` before the widget is shown
    _result: WhatIfResult

    dose_changed = Signal()

    def __init__(self, on_pin: Callable[[], object]) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.dose = 0.0
        self._slider_doses = np.empty(0)
        self.tiles: list[OutletTile] = []
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName(title := _("Try a dose"))
        self.spin_box = QDoubleSpinBox(suffix=" mg/L", decimals=2, singleStep=0.5)
        self.spin_box.setKeyboardTracking(False)
        self.spin_box.setAccessibleName(title)
        self.reset_button = create_button(_("Back to the advice"), lambda: self.set_dose(self._result.dose))
        pin_button = create_button(_("Pin"), on_pin, icon_name="pin-outline")
        pin_button.setToolTip(_("Save these readings and this dose as a scenario for comparison"))
        self.verdict_label, self.cost_label = create_clipped_label(role="heading"), create_label(role="secondary")
        self._grid = QGridLayout()
        self._grid.setSpacing(SPACING)
        heading = create_label(title, "heading")
        controls = create_row(heading, (self.slider, 1), self.spin_box, self.reset_button, pin_button)
        summary = create_row((self.verdict_label, 1), self.cost_label)
        self.setLayout(create_column(controls, summary, self._grid, margin=MARGIN, spacing=SPACING - 2))
        self.slider.valueChanged.connect(self._on_slider_moved)
        self.spin_box.valueChanged.connect(self.set_dose)

    def show_result(self, plant: Plant, result: WhatIfResult, keep_dose: bool) -> None:
        """Select the advised dose, unless `keep_dose` is set and the user has selected another."""
        keep_dose = keep_dose and self.dose != self._result.dose
        self._plant, self._result = plant, result
        doses = result.curve.doses[advice.select_dose_range(result, result.dose, ())]
        self._slider_doses = np.union1d(doses, result.dose)
        with QSignalBlocker(self.slider), QSignalBlocker(self.spin_box):
            self.slider.setRange(0, len(self._slider_doses) - 1)
            self.spin_box.setRange(plant.dose.min, plant.dose.max)
        while len(self.tiles) < len(plant.outlets):
            self._grid.addWidget(tile := OutletTile(), *divmod(len(self.tiles), OUTLETS_PER_ROW))
            self.tiles.append(tile)
        for index, tile in enumerate(self.tiles):
            tile.setVisible(index < len(plant.outlets))
        for column in range(OUTLETS_PER_ROW):
            self._grid.setColumnStretch(column, int(column < len(plant.outlets)))
        self.set_dose(self.dose if keep_dose else result.dose)

    def _on_slider_moved(self, position: int) -> None:
        self.set_dose(float(self._slider_doses[position]))

    def set_dose(self, dose: float) -> None:
        plant, result, self.dose = self._plant, self._result, dose
        with QSignalBlocker(self.slider), QSignalBlocker(self.spin_box):
            self.slider.setValue(int(np.abs(self._slider_doses - dose).argmin()))
            self.spin_box.setValue(dose)
        self.reset_button.setEnabled(dose != result.dose)
        text, check = advice.describe_dose_check(plant, result, dose)
        self.verdict_label.setText(text)
        set_tone(self.verdict_label, advice.CHECK_TONES[check])
        for tile, summary in zip(self.tiles, advice.build_outlet_summaries(plant, result, dose), strict=False):
            tile.show_prediction(summary)
        self.cost_label.setText(advice.format_feed_summary(plant, dose, result.flow))
        self.dose_changed.emit()
