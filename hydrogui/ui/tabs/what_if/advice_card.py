"""The card that shows the advised dose, its feed rates and the reason."""

from collections.abc import Callable
from itertools import chain

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from hydrogui.core.dosing import DosingModel, WhatIfResult
from hydrogui.core.i18n import _
from hydrogui.presentation.dosing import advice, describe_alarm, format_amount, format_dose, format_dose_unit
from hydrogui.ui.theme import MARGIN, SPACING
from hydrogui.ui.widgets.controls import create_button, create_clipped_label, create_label, set_tone
from hydrogui.ui.widgets.feedback import Notice
from hydrogui.ui.widgets.layout import STRETCH, create_column, create_row


class AdviceCard(QFrame):
    def __init__(self, on_record: Callable[[], object]) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.dose_label, self._unit_label = create_label(role="main_value"), create_label(role="secondary")
        self.headline_label, self.reason_label = create_label(role="title", wrap=True), create_label(wrap=True)
        self.context_label, self.warning_notice = create_clipped_label(role="secondary"), Notice()
        self.rate_labels = [(create_label(role="value"), create_label(role="secondary")) for _rate in range(2)]
        self.record_button = create_button(_("Record dose…"), on_record, "primary", "notebook-edit-outline")
        for label in (self.dose_label, self._unit_label):
            label.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self.dose_label.setMinimumWidth(130)
        pairs = [(self.dose_label, self._unit_label), *self.rate_labels]
        numbers = [create_column(STRETCH, *pair, STRETCH, spacing=0) for pair in pairs]
        texts = create_column(STRETCH, self.context_label, self.headline_label, self.reason_label, STRETCH, spacing=0)
        row = create_row(*numbers, (texts, 1), self.record_button, spacing=3 * SPACING)
        self.setLayout(create_column(row, self.warning_notice, margin=MARGIN))
        self.show_placeholder(_("Computing the dose…"))

    def show_placeholder(self, text: str) -> None:
        self.headline_label.setText(text)
        set_tone(self.headline_label, "")
        self.dose_label.setText("–")
        for label in (self._unit_label, self.context_label, self.reason_label, *chain(*self.rate_labels)):
            label.clear()
        self.warning_notice.clear()
        self.record_button.setEnabled(False)

    def show_result(self, model: DosingModel, result: WhatIfResult, context: str, is_historical: bool) -> None:
        plant, (headline, tone) = model.plant, advice.describe_advice_status(result)
        if result.present_dose is not None and not is_historical:
            context += " · " + _("Dose now: {dose} mg/L").format(dose=format_amount(result.present_dose))
        self.context_label.setText(context)
        self.headline_label.setText(headline)
        set_tone(self.headline_label, tone)
        self.dose_label.setText(format_dose(result.dose))
        self._unit_label.setText(format_dose_unit(plant))
        self.reason_label.setText(advice.describe_advice_reason(plant, result))
        rates = advice.format_feed_rates(plant, result.dose, result.flow)
        for labels, (value, name, tooltip) in zip(self.rate_labels, rates, strict=True):
            for label, text in zip(labels, (value, name), strict=True):
                label.setText(text)
                label.setToolTip(tooltip)
        alarms = [describe_alarm(plant, alarm)[0] for alarm in result.alarms if alarm.cause != result.reason]
        warnings = [*alarms, *advice.describe_advice_warnings(model, result)]
        self.warning_notice.show_message(" ".join(warnings), "error" if result.status == "alarm" else "warning")
        self.record_button.setEnabled(not is_historical)
        disabled_tooltip = _("Only a current dose can be recorded: choose Latest or Type in.")
        tooltip = _("Record the applied dose and its reason in the shift log")
        self.record_button.setToolTip(disabled_tooltip if is_historical else tooltip)
