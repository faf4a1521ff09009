"""The dialogs that adjust and withdraw an issue."""

from datetime import date

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QLayout, QLineEdit, QWidget

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.runoff.issues import ForecastIssue, adjust_issue, select_issues, withdraw_issues
from hydrogui.core.timeseries import UNITS, Month, compute_conversion_factors, format_month
from hydrogui.presentation.formatting import format_number
from hydrogui.presentation.runoff import format_quantity
from hydrogui.state.project import Project
from hydrogui.ui.theme import MARGIN
from hydrogui.ui.widgets.controls import ValueComboBox, create_button, create_label
from hydrogui.ui.widgets.feedback import Notice
from hydrogui.ui.widgets.layout import STRETCH, create_column, create_form, create_row
from hydrogui.ui.widgets.number_field import NumberField


class _AmendmentDialog(QDialog):
    def __init__(self, parent: QWidget, project: Project, issue: ForecastIssue, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(520)
        self.project, self.issue = project, issue
        self.reason_field, self.notice = QLineEdit(), Notice()

    def build_layout(self, explanation: str, form: QLayout, button_text: str) -> None:
        heading = _("Issue {number} of {date}: {station}").format(
            number=self.issue.number, date=self.issue.issue_date, station=self.issue.station
        )
        self.accept_button = create_button(button_text, self.accept, "primary")
        buttons = create_row(STRETCH, self.accept_button, create_button(_("Cancel"), self.reject))
        labels = create_label(heading, "heading", wrap=True), create_label(explanation, "secondary", wrap=True)
        self.setLayout(create_column(*labels, form, self.notice, STRETCH, buttons, margin=MARGIN))

    def amend_issues(self, issues: tuple[ForecastIssue, ...]) -> tuple[ForecastIssue, ...]:
        raise NotImplementedError

    def accept(self) -> None:
        try:
            self.project.forecast.update(issues=self.amend_issues(self.project.forecast.value.issues))
        except InputError as error:
            self.notice.show_error(error)
        else:
            super().accept()


class AdjustmentDialog(_AmendmentDialog):
    """The value is typed in the unit that the forecast is shown in."""

    def __init__(self, parent: QWidget, project: Project, issue: ForecastIssue, month: Month) -> None:
        super().__init__(parent, project, issue, _("Adjust the forecast"))
        forecast, display = issue.forecast, project.forecast.value.display_settings
        self._unit, area_km2 = display.unit if forecast.unit in UNITS else "", display.areas_km2.get(issue.station)
        try:
            self._factors = compute_conversion_factors(forecast.unit, self._unit, forecast.months, area_km2)
        except InputError:  # no display unit is set, or it needs an area
            self._unit, self._factors = forecast.unit, compute_conversion_factors("", "", forecast.months)
        self.month_combo = ValueComboBox({month: format_month(month) for month in forecast.months.tolist()})
        self.month_combo.set_value(month)
        self.month_combo.value_selected.connect(self._show_month)
        self.value_field, self._model_label = NumberField(_("Adjusted value")), create_label()
        form = create_form(
            (_("Month"), self.month_combo),
            (_("Model's value"), self._model_label),
            (_("Adjusted value"), create_row((self.value_field, 1), create_label(self._unit))),
            (_("Reason"), self.reason_field),
        )
        explanation = _("Your value is stored beside the model's, and both are verified. Earlier adjustments are kept.")
        self.build_layout(explanation, form, _("Adjust"))
        self._show_month()
        self.value_field.setFocus()

    def _show_month(self) -> None:
        index, forecast = self.month_combo.currentIndex(), self.issue.forecast
        mean, low, high = (self._factors[index] * v for v in (forecast.mean[index], *forecast.deciles[index, [0, -1]]))
        numbers = {"low": format_number(low, 3), "high": format_number(high, 3)}
        text = _("{mean} (10–90 %: {low} to {high})").format(mean=format_quantity(mean, self._unit), **numbers)
        self._model_label.setText(text)
        self.value_field.set_value(self._factors[index] * self.issue.adjusted_values[index], digits=6)

    def amend_issues(self, issues: tuple[ForecastIssue, ...]) -> tuple[ForecastIssue, ...]:
        if (value := self.value_field.value) is None:
            raise InputError(_("Type the adjusted value."))
        (target,) = select_issues(issues, self.issue.number, [self.issue.station])
        value /= self._factors[self.month_combo.currentIndex()]
        month, reason = self.month_combo.value, self.reason_field.text()
        return adjust_issue(issues, target, self.project.record, month, value, reason, date.today())


class WithdrawalDialog(_AmendmentDialog):
    def __init__(self, parent: QWidget, project: Project, issue: ForecastIssue) -> None:
        super().__init__(parent, project, issue, _("Withdraw the issue"))
        count = len(select_issues(project.forecast.value.issues, issue.number))
        self.all_stations_box = QCheckBox(_("Withdraw it for all {count} stations").format(count=count))
        form = create_form((_("Reason"), self.reason_field), ("", self.all_stations_box))
        form.setRowVisible(self.all_stations_box, count > 1)
        explanation = _(
            "The issue stays in the record, marked as withdrawn. Months that are already observed remain in the "
            "scores. This cannot be undone."
        )
        self.build_layout(explanation, form, _("Withdraw"))

    def amend_issues(self, issues: tuple[ForecastIssue, ...]) -> tuple[ForecastIssue, ...]:
        stations = () if self.all_stations_box.isChecked() else (self.issue.station,)
        targets = select_issues(issues, self.issue.number, stations)
        return withdraw_issues(issues, targets, self.project.record, self.reason_field.text(), date.today())
