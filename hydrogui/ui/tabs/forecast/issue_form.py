"""The form that edits one issue's date, headline month and typed precipitation outlook."""

from dataclasses import replace
from datetime import date
from typing import Any, cast

from PySide6.QtCore import QDate, QSignalBlocker
from PySide6.QtWidgets import QDateEdit, QDoubleSpinBox, QSpinBox, QWidget

from hydrogui.core.i18n import _
from hydrogui.core.runoff import MAX_ANOMALY_PERCENT, MAX_LEAD, TypedOutlook
from hydrogui.core.runoff.timing import find_next_month, resolve_issue_day, split_day
from hydrogui.core.timeseries import format_month, to_date
from hydrogui.state.project import Project
from hydrogui.ui.widgets.controls import ValueComboBox, create_label, create_spin_box
from hydrogui.ui.widgets.layout import create_column, create_form

_EQUAL_TERCILES = (33.0, 34.0, 33.0)


class IssueForm(QWidget):
    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project = project
        self.date_combo = ValueComboBox(tooltip=_("Data after the issue date are ignored."))
        self.date_edit = QDateEdit()
        self.date_edit.setCalendarPopup(True)
        self.date_edit.setDisplayFormat("yyyy-MM-dd")
        self.date_edit.setKeyboardTracking(False)
        self.headline_combo = ValueComboBox(tooltip=_("The month that the summary and the bulletin lead with."))
        forms = {"": _("None"), "anomaly": _("Anomaly"), "terciles": _("Terciles")}
        self.outlook_combo = ValueComboBox(forms, _("Type the precipitation outlook for next month."))
        tooltip = _("The precipitation expected, in per cent above or below normal.")
        self.anomaly_spin_box = create_spin_box(-100, MAX_ANOMALY_PERCENT, 0, " %", tooltip)
        tooltip = _("The probability of this tercile of precipitation. The middle tercile has the rest.")
        self.below_spin_box, self.above_spin_box = (create_spin_box(0, 100, 33, " %", tooltip) for _side in range(2))
        self.reliability_spin_box = QDoubleSpinBox(maximum=1, singleStep=0.05)
        self.reliability_spin_box.setKeyboardTracking(False)
        self.reliability_spin_box.setToolTip(
            _("0 ignores the outlook and 1 takes it as stated. For an anomaly, use its past correlation with the rain.")
        )
        self._outlook_label = create_label(role="secondary", wrap=True)
        self._form = create_form(
            (_("Issue date"), self.date_combo),
            (_("Date"), self.date_edit),
            (_("Headline"), self.headline_combo),
            (_("Rain outlook"), self.outlook_combo),
            (_("Anomaly"), self.anomaly_spin_box),
            (_("Below"), self.below_spin_box),
            (_("Above"), self.above_spin_box),
            (_("Outlook weight"), self.reliability_spin_box),
        )
        self.setLayout(create_column(self._form, self._outlook_label, spacing=4))
        self.date_combo.value_selected.connect(self._on_date_edited)
        self.date_edit.dateChanged.connect(self._on_date_edited)
        self.headline_combo.value_selected.connect(self._on_headline_selected)
        self.outlook_combo.value_selected.connect(self._on_form_selected)
        for spin_box in (self.anomaly_spin_box, self.below_spin_box, self.above_spin_box, self.reliability_spin_box):
            spin_box.valueChanged.connect(self._on_outlook_edited)

    def _update_settings(self, **fields: Any) -> None:
        self._project.forecast.update(settings=replace(self._project.forecast.value.settings, **fields))
        self.refresh()

    def _on_date_edited(self) -> None:
        self._update_settings(
            issue_date=cast(date, self.date_edit.date().toPython()) if self.date_combo.value else None
        )

    def _on_headline_selected(self, offset: int) -> None:
        self._update_settings(headline_month=None, headline_offset=offset)

    def _on_form_selected(self, form: str) -> None:
        month = find_next_month(self._resolve_issue_day())
        outlook = (
            TypedOutlook(0.0, month=month) if form == "anomaly" else TypedOutlook(None, _EQUAL_TERCILES, month=month)
        )
        self._update_settings(typed_outlook=outlook if form else None)

    def _on_outlook_edited(self) -> None:
        reliability, month = self.reliability_spin_box.value(), find_next_month(self._resolve_issue_day())
        if self.outlook_combo.value == "anomaly":
            outlook = TypedOutlook(float(self.anomaly_spin_box.value()), None, reliability, month)
        else:
            below, above = float(self.below_spin_box.value()), float(self.above_spin_box.value())
            if self.sender() is self.below_spin_box:
                above = min(above, 100 - below)
            below = min(below, 100 - above)
            outlook = TypedOutlook(None, (below, 100 - below - above, above), reliability, month)
        self._update_settings(typed_outlook=outlook)

    def _resolve_issue_day(self) -> int:
        return resolve_issue_day(self._project.stations, self._project.forecast.value.settings)

    def refresh(self) -> None:
        settings, record = self._project.forecast.value.settings, self._project.record
        if record is None or not self._project.stations:
            return
        issue_day = self._resolve_issue_day()
        issue_date, first_month = to_date(issue_day), split_day(issue_day)[0]
        newest_text = _("Newest data") if settings.issue_date else issue_date.isoformat()
        _set_options(self.date_combo, {False: newest_text, True: _("Another date")}, settings.issue_date is not None)
        with QSignalBlocker(self.date_edit):
            self.date_edit.setDate(QDate(issue_date.year, issue_date.month, issue_date.day))
        self._form.setRowVisible(self.date_edit, settings.issue_date is not None)
        offset = settings.headline_offset if settings.headline_month is None else settings.headline_month - first_month
        _set_options(self.headline_combo, {i: format_month(first_month + i) for i in range(MAX_LEAD)}, offset)
        has_precipitation = any(series.kind == "precipitation" for series in record.series)
        self._form.setRowVisible(self.outlook_combo, has_precipitation or settings.typed_outlook is not None)
        self._show_outlook(settings.typed_outlook, find_next_month(issue_day))

    def _show_outlook(self, outlook: TypedOutlook | None, next_month: int) -> None:
        terciles, anomaly = (outlook.tercile_percents, outlook.anomaly_percent) if outlook else (None, None)
        self.outlook_combo.set_value("" if outlook is None else "terciles" if terciles else "anomaly")
        values: dict[QSpinBox | QDoubleSpinBox, Any] = {
            self.anomaly_spin_box: None if anomaly is None else round(anomaly),
            self.below_spin_box: terciles and round(terciles[0]),
            self.above_spin_box: terciles and round(terciles[-1]),
            self.reliability_spin_box: outlook and outlook.effective_reliability,
        }
        for spin_box, value in values.items():
            self._form.setRowVisible(spin_box, value is not None)
            with QSignalBlocker(spin_box):
                spin_box.setValue(value or 0)
        month = outlook.month if outlook and outlook.month else next_month
        current, obsolete = _("This outlook is for {month}."), _("This outlook is for {month}, and is no longer used.")
        self._outlook_label.setText((current if month == next_month else obsolete).format(month=format_month(month)))
        self._outlook_label.setVisible(outlook is not None)


def _set_options(combo: ValueComboBox, options: dict[Any, str], value: object) -> None:
    """Rebuild `combo` only if its texts change, which keeps an open popup usable."""
    if [combo.itemText(index) for index in range(combo.count())] != list(options.values()):
        combo.set_options(options)
    combo.set_value(value)
