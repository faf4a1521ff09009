"""The page on which the user reviews an import attempt and corrects its options."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QLabel, QWidget

from hydrogui.core.i18n import _
from hydrogui.core.tables import AmbiguousInputError, ReadOptions
from hydrogui.presentation.stations import ImportAttempt, format_series_span
from hydrogui.ui.tabs.data.importing.column_review import ColumnReview
from hydrogui.ui.tabs.data.importing.import_options_form import ImportOptionsForm
from hydrogui.ui.tabs.data.importing.sheet_view import EMPTY_SHEET, ROLE_COLORS, SheetView
from hydrogui.ui.theme import theme
from hydrogui.ui.widgets.controls import ValueComboBox, create_button, create_clipped_label, create_label
from hydrogui.ui.widgets.feedback import Notice
from hydrogui.ui.widgets.layout import (
    STRETCH,
    create_card,
    create_column,
    create_row,
    create_side_panel,
    create_splitter,
)

_MAX_CHOICES = 3
_MAX_LISTED_SERIES = 3


class ImportPage(QWidget):
    accepted = Signal()
    cancelled = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.attempt = ImportAttempt("", ReadOptions())
        self.form, self._sheet_view = ImportOptionsForm(), SheetView()
        self.choice_buttons = [create_button("", partial(self._on_choice, index)) for index in range(_MAX_CHOICES)]
        self.status_notice = Notice(*self.choice_buttons)
        self._title_label = create_clipped_label(role="heading")
        self._sheet_selector = ValueComboBox(tooltip=_("The sheet shown below")).fit_to_contents()
        self._sheet_selector.value_selected.connect(self._show_sheet)
        self._sheet_view.option_selected.connect(self.form.set_option)
        self.form.input_rejected.connect(self.status_notice.show_error)
        self.accept_button = create_button(_("Use this record"), self.accepted.emit, "primary")
        self.cancel_button = create_button(_("Cancel"), self.cancelled.emit)
        reset_button = create_button(_("Reset to automatic"), lambda: self.form.set_options(ReadOptions()), "link")
        heading = create_label(_("Import settings"), "heading")
        footer = create_row((self.accept_button, 1), self.cancel_button)
        panel = create_side_panel(heading, self.form, reset_button, STRETCH, footer=footer, width=330)
        legend = []
        for color, text in zip(ROLE_COLORS.values(), (_("Header"), _("Dates"), _("Values")), strict=True):
            (swatch := QPixmap(12, 12)).fill(theme.get_color(color, 0.45))
            legend += [QLabel(pixmap=swatch), create_label(text, "secondary")]
        hint = create_label(_("Right-click a row or some columns to say what they are."), "secondary")
        title_row = create_row((self._title_label, 1), self._sheet_selector)
        sheet_card = create_card(title_row, (self._sheet_view, 1), create_row(*legend, STRETCH, hint))
        self.column_review = ColumnReview()
        self.column_review.kind_selected.connect(self.form.set_kind)
        splitter = create_splitter("import", (sheet_card, 3), (self.column_review, 2))
        self.setLayout(create_row(panel, (create_column(self.status_notice, (splitter, 1)), 1)))

    def show_attempt(self, attempt: ImportAttempt) -> None:
        is_new_source = attempt.source != self.attempt.source
        self.attempt, self.form.options = attempt, attempt.options
        self._title_label.setText(attempt.source.name if isinstance(attempt.source, Path) else _("Pasted table"))
        sheet_names = {sheet.name: sheet.name for sheet in attempt.previews if sheet.name}
        if is_new_source or not attempt.options.sheet:
            self.form.selectors["sheet"].set_options({"": _("All sheets")} | sheet_names)
        self._sheet_selector.set_options(sheet_names)
        self._sheet_selector.setVisible(len(sheet_names) > 1)
        if is_new_source and attempt.data:
            first_series = attempt.data.source_series[0]
            series_names = (first_series.name, *first_series.aliases)
            self._sheet_selector.set_value(next((name for name in sheet_names if name in series_names), None))
        self._sheet_selector.set_value(next((sheet.name for sheet in attempt.previews if sheet.error_cell), None))
        self.form.set_profile_keys(attempt.profile_keys)
        self.column_review.setVisible(attempt.data is not None)
        if attempt.data:
            self.column_review.show_data(attempt.data)
        self._show_sheet()
        self._show_status()
        self.set_busy(False)

    def set_busy(self, is_busy: bool) -> None:
        is_current = self.form.options == self.attempt.options
        self.accept_button.setEnabled(not is_busy and is_current and self.attempt.data is not None)

    def _show_sheet(self) -> None:
        sheets = self.attempt.previews or (EMPTY_SHEET,)
        sheet = next((sheet for sheet in sheets if sheet.name == self._sheet_selector.value), sheets[0])
        self._sheet_view.show_sheet(sheet)
        self.form.show_options(sheet)

    def _show_status(self) -> None:
        error, data = self.attempt.error, self.attempt.data
        labels = list(error.choices.values()) if isinstance(error, AmbiguousInputError) else []
        for index, button in enumerate(self.choice_buttons):
            label = labels[index] if index < len(labels) else ""
            button.setVisible(bool(label))
            button.setText(label[:1].upper() + label[1:])
        if isinstance(error, AmbiguousInputError):
            self.status_notice.show_message(error.text, "warning")
            if not labels:
                self.form.focus_option(error)
        elif data:
            count = len(data.record.series)
            spans = [f"{item.name}, {format_series_span(item)}" for item in data.record.series[:_MAX_LISTED_SERIES]]
            summary = "; ".join(spans) + ("; …" if count > _MAX_LISTED_SERIES else "")
            text = _("Series read: {count}. {series}").format(count=count, series=summary)
            self.status_notice.show_message(text, "good")
        else:
            self.status_notice.show_message(str(error), "error")

    def _on_choice(self, index: int) -> None:
        if isinstance(error := self.attempt.error, AmbiguousInputError):
            self.form.set_option(error.option, list(error.choices)[index])
