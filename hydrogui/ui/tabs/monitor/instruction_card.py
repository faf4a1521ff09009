"""The card that tells the operator to keep or change the dose."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame

from hydrogui.core.dosing import DosingModel, WhatIfResult
from hydrogui.core.i18n import _
from hydrogui.presentation.dosing import console
from hydrogui.ui.tabs.monitor.scaled_label import ScaledLabel
from hydrogui.ui.theme import MARGIN
from hydrogui.ui.widgets.controls import create_button
from hydrogui.ui.widgets.layout import STRETCH, create_column, create_row


class InstructionCard(QFrame):
    def __init__(self, on_record: Callable[[], object]) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.instruction_label, self.dose_label = ScaledLabel(36, True), ScaledLabel(13, wrap=True)
        self.headline_label, self.reason_label = ScaledLabel(13, True, wrap=True), ScaledLabel(11, wrap=True)
        self.prediction_label = ScaledLabel(10, wrap=True, role="prediction")
        self.record_button = create_button(_("Record dose…"), on_record, "primary", "notebook-edit-outline")
        header = create_row((self.headline_label, 1), self.record_button)
        items = (header, self.instruction_label, self.dose_label, self.reason_label, STRETCH, self.prediction_label)
        self.setLayout(create_column(*items, margin=MARGIN, spacing=2))

    def show_placeholder(self, text: str) -> None:
        self.headline_label.show_text(text, "warning")
        self.instruction_label.show_text(_("No advice"))
        for label in (self.dose_label, self.reason_label, self.prediction_label):
            label.clear()
        self.record_button.setEnabled(False)

    def show_advice(self, model: DosingModel, result: WhatIfResult) -> None:
        summary = console.summarize_instruction(model, result)
        self.headline_label.show_text(summary.headline, summary.tone)
        self.instruction_label.show_text(
            summary.instruction, "action" if result.instruction == "change" and summary.details else ""
        )
        self.dose_label.setText(summary.details)
        self.reason_label.setText(summary.reason)
        self.prediction_label.setText(summary.prediction)
        self.record_button.setEnabled(True)
