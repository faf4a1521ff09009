"""The form that selects the readings to advise on: the latest, those of a past step, or typed values."""

import math
from collections.abc import Callable
from datetime import datetime, timedelta

import numpy as np
from PySide6.QtCore import QDate, QDateTime, QSignalBlocker, QTime, QTimer, QTimeZone, Signal
from PySide6.QtWidgets import QDateTimeEdit, QWidget

from hydrogui.core.dosing import (
    DosingModel,
    WhatIfQuery,
    WhatIfResult,
    find_peak_turbidity_time,
    get_newest_time,
    is_stale,
    select_current_steps,
)
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.timeseries import ProcessLog
from hydrogui.presentation.dosing import describe_past_step, format_amount, format_column_title, sort_raw_columns
from hydrogui.presentation.dosing.console import format_age
from hydrogui.presentation.formatting import format_timestamp
from hydrogui.ui.theme import SPACING
from hydrogui.ui.widgets.controls import SegmentedControl, create_button, create_label, set_tone
from hydrogui.ui.widgets.layout import STRETCH, ReplaceableFrame, create_column, create_frame, create_row
from hydrogui.ui.widgets.number_field import NumberField

_DEBOUNCE_MS = 450


class ReadingsForm(QWidget):
    _model: DosingModel  # set by `show_model` before the form is shown

    edited = Signal()  # the current advice no longer matches the fields
    submitted = Signal()  # the advice should be recomputed

    def __init__(self, get_time: Callable[[], datetime]) -> None:
        super().__init__()
        self._get_time = get_time
        self._log: ProcessLog | None = None
        self._latest_time: datetime | None = None  # of the readings in the fields in "latest" mode
        self._overridden_columns: set[str] = set()
        self._live_columns: set[str] = set()  # those whose fields hold current readings without a warning
        self._last_edit_time = datetime.now()
        self._last_dose_field: NumberField | None = None
        self.fields: dict[str, NumberField] = {}  # by column
        self._labels: dict[str, QWidget] = {}
        self.mode_selector = SegmentedControl({"latest": _("Latest"), "past": _("Past hour"), "typed": _("Type in")})
        self.time_edit = QDateTimeEdit()
        self.time_edit.setTimeZone(QTimeZone.utc())  # log times are naive: local daylight saving must not apply
        self.time_edit.setDisplayFormat("yyyy-MM-dd HH:mm")
        self.time_edit.setKeyboardTracking(False)
        self.time_edit.setAccessibleName(_("Past hour"))
        back_button = create_button("", lambda: self.shift_time(-1), "segment", "chevron-left", _("One step earlier"))
        next_button = create_button("", lambda: self.shift_time(1), "segment", "chevron-right", _("One step later"))
        self._peak_button = create_button(_("Go to peak raw turbidity"), self.select_peak_turbidity, "link")
        time_row = create_row(back_button, (self.time_edit, 1), next_button, spacing=2)
        self._time_frame = create_frame(create_column(time_row, create_row(self._peak_button, STRETCH), spacing=2))
        self._caption_label, self._fields_frame = create_label(role="secondary", wrap=True), ReplaceableFrame()
        self._undo_button = create_button(_("Restore the readings"), self._reset_overrides, "link")
        items = (self.mode_selector, self._time_frame, self._caption_label, self._fields_frame)
        self.setLayout(create_column(*items, create_row(self._undo_button, STRETCH)))
        self._debounce_timer = QTimer(self, singleShot=True, interval=_DEBOUNCE_MS)
        self._debounce_timer.timeout.connect(self.submitted)
        self.mode_selector.value_selected.connect(self._on_mode_selected)
        self.time_edit.dateTimeChanged.connect(self._reset_overrides)

    @property
    def mode(self) -> str:
        return self.mode_selector.value

    @property
    def log(self) -> ProcessLog:
        return self._log or self._model.recent_log

    def _select_current_log(self) -> ProcessLog | None:
        return select_current_steps(self.log, self._model.plant, self._get_time()) or None

    @property
    def selected_time(self) -> datetime:
        date, time = self.time_edit.date(), self.time_edit.time()
        return datetime(date.year(), date.month(), date.day(), time.hour(), time.minute())

    @property
    def is_typing(self) -> bool:
        return self._debounce_timer.isActive()

    def show_model(self, model: DosingModel, log: ProcessLog | None, mode: str) -> None:
        plant, self._model, self._log = model.plant, model, None
        columns = sort_raw_columns(plant) + [column for column in plant.columns if column not in plant.model_columns]
        self.fields = {column: _create_reading_field(model, column) for column in columns}
        self._labels = {column: create_label(field.name, wrap=True) for column, field in self.fields.items()}
        rows = [create_row((self._labels[column], 1), field) for column, field in self.fields.items()]
        self._last_dose_field = None
        if plant.dose.largest_step:
            text = _("The advice differs from this by at most the largest step. Defaults to the last logged dose.")
            self._last_dose_field = field = NumberField(_("Dose now (mg/L)"), text, _("optional"))
            rows.append(create_row((create_label(field.name, wrap=True), 1), field))
        frame = self._fields_frame.replace_layout(create_column(*rows, spacing=SPACING - 3))
        previous_widget: QWidget = self._peak_button
        for field in frame.findChildren(NumberField):
            field.setFixedWidth(88)
            field.textEdited.connect(self._on_text_edited)
            field.returnPressed.connect(self._submit)
            self.setTabOrder(previous_widget, previous_widget := field)
        self._peak_button.setVisible(bool(plant.raw_turbidity_column))
        self.mode_selector.set_value(mode)
        self._overridden_columns = set()
        self.show_log(log)
        with QSignalBlocker(self.time_edit):
            self.time_edit.setDateTime(self.time_edit.maximumDateTime())
        self._update_fields()

    def show_log(self, log: ProcessLog | None) -> None:
        """Use `log`, or the model's recent log if None. Overrides of the latest readings expire with a new step."""
        self._log = log
        self._advance_latest_time()
        with QSignalBlocker(self.time_edit):
            self.time_edit.setDateTimeRange(*(_to_qdatetime(time.item()) for time in self.log.times[[0, -1]]))
        self._update_fields()

    def _advance_latest_time(self) -> bool:
        """Return whether another step has become the latest, through new rows or the passage of time."""
        log, previous_time = self._select_current_log(), self._latest_time
        self._latest_time = log.times[-1].item() if log else None
        if self.mode == "latest" and self._latest_time != previous_time and not self.is_typing:
            self._overridden_columns = set()
        return self._latest_time != previous_time

    def update_latest_readings(self) -> None:
        if self._advance_latest_time():
            self._update_fields()

    def select_time(self, time: datetime) -> None:
        with QSignalBlocker(self.time_edit):
            self.time_edit.setDateTime(_to_qdatetime(time))
        self.mode_selector.select_value("past")

    def shift_time(self, steps: int) -> None:
        self.select_time(self.selected_time + timedelta(seconds=steps * self.log.step_seconds))

    def select_peak_turbidity(self) -> None:
        self.select_time(find_peak_turbidity_time(self._model, self.log))

    def _on_mode_selected(self) -> None:
        if self.mode == "typed":  # stale readings must not be mistaken for current ones
            for column in self.fields.keys() - self._overridden_columns - self._live_columns:
                self.fields[column].clear()
            self._last_edit_time = self._get_time()
        self._reset_overrides()

    def _reset_overrides(self) -> None:
        self._advance_latest_time()
        self._overridden_columns = set(self.fields) if self.mode == "typed" else set()
        self._update_fields()
        self._submit()

    def _update_fields(self) -> None:
        is_past = self.mode == "past"
        log = self.log if is_past else self._select_current_log() or self.log
        time = self.selected_time if is_past else self._latest_time
        index = log.find_step_index(np.datetime64(time, "s") + np.timedelta64(1, "s")) - 1 if time else 0
        for column in self.fields.keys() - self._overridden_columns:
            is_selected = (field := self.fields[column]).hasSelectedText()
            field.set_value(float(log[column][index]) if time else None, digits=4)
            if is_selected:  # otherwise the next keys would be appended to the new reading
                field.selectAll()
        captions = {
            "latest": _("Readings of {time}, {age}. Type over any of them."),
            "past": _("This is not advice for now. Type over any reading to see what it would change."),
            "typed": _("Without the plant's recent readings, the safety margin is wider."),
        }
        newest_time = get_newest_time(log)
        age = format_age(self._get_time() - newest_time)
        self._caption_label.setText(captions[self.mode].format(time=format_timestamp(newest_time), age=age))
        self._time_frame.setVisible(self.mode == "past")
        self._highlight_overrides()

    def _highlight_overrides(self) -> None:
        highlighted = set() if self.mode == "typed" else self._overridden_columns
        self._undo_button.setVisible(bool(highlighted))
        for column, field in self.fields.items():
            font = field.font()
            font.setBold(column in highlighted)
            field.setFont(font)

    def _on_text_edited(self) -> None:
        self._overridden_columns |= {column for column, field in self.fields.items() if field is self.sender()}
        self._last_edit_time = self._get_time()
        self._highlight_overrides()
        self._debounce_timer.start()
        self.edited.emit()

    def _submit(self) -> None:
        self._debounce_timer.stop()
        self.edited.emit()
        self.submitted.emit()

    def read_inputs(self) -> WhatIfQuery:
        """Raises `InputError` if a field is not a number, or if all are empty in "typed" mode."""
        values = {column: self.fields[column].value for column in self._overridden_columns}
        overrides = {column: math.nan if value is None else value for column, value in values.items()}
        last_dose = self._last_dose_field.value if self._last_dose_field else None
        if self.mode == "typed":
            if all(value is None for value in values.values()):
                raise InputError(_("Type today's raw water at the left."))
            return WhatIfQuery(overrides=overrides, now=self._get_time(), last_dose=last_dose, sensor_log=self.log)
        if self.mode == "past":
            return WhatIfQuery(self.log, self.selected_time, overrides, last_dose=last_dose)
        return WhatIfQuery(self.log, None, overrides, self._get_time(), last_dose)

    def describe_inputs(self, result: WhatIfResult) -> str:
        if self.mode == "typed":
            return _("For the values typed at {time}").format(time=format_timestamp(self._last_edit_time))
        if self.mode == "past":
            return describe_past_step(self._model.plant, self.log, result.time)
        time = get_newest_time(self._select_current_log() or self.log)
        template = _("For the readings of {time}, {age}")
        template = _("For the edited readings of {time}, {age}") if self._overridden_columns else template
        return template.format(time=format_timestamp(time), age=format_age(self._get_time() - time))

    def highlight_warnings(self, result: WhatIfResult | None) -> None:
        flagged_columns = {warning.column for warning in result.warnings} if result else set()
        flagged_columns |= {conflict.column for conflict in result.conflicts} if result else set()
        log = self._select_current_log() if result and self.mode == "latest" else None
        is_live = log is not None and not is_stale(log, self._get_time())
        self._live_columns = self.fields.keys() - flagged_columns if is_live else set()
        for column, label in self._labels.items():
            set_tone(label, "warning" if column in flagged_columns else "")


def _create_reading_field(model: DosingModel, column: str) -> NumberField:
    tooltip = _("Used only for the feed rates")
    if scaler := model.scalers.get(column):
        low, high = format_amount(scaler.training_min), format_amount(scaler.training_max)
        tooltip = _("Training range: {low} to {high}").format(low=low, high=high)
    return NumberField(format_column_title(model.plant, column), tooltip, _("unknown"))


def _to_qdatetime(time: datetime) -> QDateTime:
    return QDateTime(QDate(time.year, time.month, time.day), QTime(time.hour, time.minute), QTimeZone.utc())
