"""The form that edits `ReadOptions`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import N_, _
from hydrogui.core.tables import AmbiguousInputError, ReadOptions
from hydrogui.core.tables.formats import DELIMITERS
from hydrogui.core.tables.parsing import DATE_ORDER_LABELS
from hydrogui.presentation.stations import SheetPreview
from hydrogui.ui.widgets.controls import ValueComboBox
from hydrogui.ui.widgets.layout import create_form

_LABELS_AND_TOOLTIPS = {
    "sheet": (N_("Sheet"), N_("Read every sheet, or only one.")),
    "encoding": (N_("Encoding"), N_("Change this if names look garbled.")),
    "delimiter": (N_("Delimiter"), N_("The field delimiter of a text file.")),
    "profile": (N_("Agency profile"), N_("The publisher's conventions for columns, units, codes and dates.")),
    "header_row": (N_("Header row"), N_("The header's row number, or 0 if there is no header.")),
    "date_columns": (N_("Date columns"), N_("One date column, such as A, or year, month and day, such as A, B, C.")),
    "value_columns": (N_("Value columns"), N_("The columns to read, such as C, D.")),
    "date_order": (N_("Date order"), N_("How to read dates such as 01/02/2024.")),
    "water_year": (N_("Water year"), N_("For years that do not begin in January: which calendar year labels them.")),
    "start": (N_("First month"), N_("Only for a table without a start date: a month such as 1958-01, or a year.")),
    "decimal": (N_("Decimal mark"), N_("The decimal and thousands separators.")),
    "brackets": (N_("Brackets"), N_("How to interpret a number in brackets.")),
    "missing": (N_("Missing codes"), N_("Missing-value codes, in addition to -99, -999 and similar.")),
    "aggregate": (N_("Aggregation"), N_("From days to months. Automatic sums volumes and averages other units.")),
    "duplicates": (N_("Duplicate dates"), N_("How to resolve a duplicate date with different values.")),
    "unreadable": (N_("Unreadable cells"), N_("How to handle dates and numbers that cannot be parsed.")),
    "outliers": (N_("Implausible values"), N_("How to handle values far above the rest of their record.")),
    "date_source": (N_("Year or month from"), N_("Which to use if a sheet's name and title disagree.")),
    "utc_dates": (N_("23:00 UTC is"), N_("Which day a daily or monthly timestamp late in the UTC day labels.")),
}


def _build_choices() -> dict[str, dict[Any, str]]:
    """Return `{value: label}` for each option that has a fixed set of values."""
    auto, ask = _("Automatic"), _("Ask")
    encodings = {"utf-8": "UTF-8", "utf-16": "UTF-16", "gb18030": _("Chinese (GBK)"), "big5": _("Chinese (Big5)")}
    delimiters = {"comma": _("Comma"), "semicolon": _("Semicolon"), "tab": _("Tab"), "space": _("Spaces"), "bar": "|"}
    return {
        "sheet": {"": _("All sheets")},
        "encoding": {"": auto, **encodings, "cp1252": _("Western")},
        "delimiter": {"": auto, **delimiters},
        "date_order": {None: auto} | {order: _(label) for order, label in DATE_ORDER_LABELS.items()},
        "water_year": {None: auto, "start": _("Named for its start"), "end": _("Named for its end")},
        "decimal": {None: auto, "point": "1,234.5", "comma": "1.234,5"},
        "brackets": {None: ask, "value": "(5) = 5", "negative": "(5) = −5"},
        "aggregate": {None: auto, "mean": _("Mean"), "sum": _("Total")},
        "duplicates": {None: ask, "first": _("Keep the first"), "last": _("Keep the last"), "mean": _("Take the mean")},
        "unreadable": {None: ask, "skip": _("Leave as gaps")},
        "outliers": {None: ask, "skip": _("Leave as gaps"), "keep": _("Keep them")},
        "date_source": {None: auto, "sheet": _("The sheet name"), "title": _("The title")},
        "utc_dates": {None: auto, "local": _("The next day"), "written": _("The day as written")},
        "profile": {"": auto, "none": _("None")},
    }


class ImportOptionsForm(QWidget):
    options_changed = Signal(object)
    input_rejected = Signal(object)  # an `InputError`

    def __init__(self) -> None:
        super().__init__()
        self.options = ReadOptions()
        self._choices = _build_choices()
        self.selectors = {option: ValueComboBox(choices) for option, choices in self._choices.items()}
        self.fields = {option: QLineEdit() for option in _LABELS_AND_TOOLTIPS if option not in self.selectors}
        self._inputs: dict[str, QWidget] = {**self.selectors, **self.fields}
        for option, selector in self.selectors.items():
            selector.value_selected.connect(partial(self.set_option, option))
        for option, field in self.fields.items():
            field.editingFinished.connect(partial(self._on_field_edited, option))
        rows = []
        for option, (label, tooltip) in _LABELS_AND_TOOLTIPS.items():
            self._inputs[option].setToolTip(_(tooltip))
            rows.append((_(label), self._inputs[option]))
        self._form = create_form(*rows)
        self.setLayout(self._form)

    def show_options(self, sheet: SheetPreview) -> None:
        """Show `options` and, where one is unset, the value that the reader detected in `sheet`."""
        is_workbook = bool(sheet.name or self.options.sheet)
        for option in ("sheet", "date_source", "encoding", "delimiter"):
            self._form.setRowVisible(self.selectors[option], (option in ("sheet", "date_source")) == is_workbook)
        for option, selector in self.selectors.items():
            selector.set_value(getattr(self.options, option))
        encoding = sheet.encoding.replace("windows-", "cp").removesuffix("-sig")
        delimiter = next((name for name, character in DELIMITERS.items() if character == sheet.delimiter), "")
        for option, detected in (("encoding", encoding), ("delimiter", delimiter)):
            text = _("Detected: {value}").format(value=self._choices[option].get(detected, detected))
            is_detected = detected and not getattr(self.options, option)
            self.selectors[option].setItemText(0, text if is_detected else _("Automatic"))
        header_rows = (region.rows for region in sheet.regions if region.role == "header" and region.rows)
        placeholders = {
            "header_row": next((str(rows.stop) for rows in header_rows), ""),
            "date_columns": ", ".join(sheet.get_column_letters("dates")),
            "value_columns": ", ".join(sheet.get_column_letters("values")),
        }
        for option, field in self.fields.items():
            value = getattr(self.options, option)
            items = value if isinstance(value, tuple) else () if value is None else (value,)
            with QSignalBlocker(field):
                field.setText(", ".join(map(str, items)))
            field.setPlaceholderText(placeholders.get(option, ""))

    def set_profile_keys(self, keys: Sequence[str]) -> None:
        self.selectors["profile"].set_options(self._choices["profile"] | {key: key for key in keys})

    def set_kind(self, name: str, kind: str) -> None:
        self.set_option("kinds", tuple((dict(self.options.kinds) | {name: kind}).items()))

    def focus_option(self, error: AmbiguousInputError) -> None:
        self._inputs[error.option].setFocus()
        self.fields["start"].setPlaceholderText(error.example if error.option == "start" else "")

    def _on_field_edited(self, option: str) -> None:
        text = self.fields[option].text().strip()
        tokens = tuple(text.replace(",", " ").replace("，", " ").upper().split())
        value: object = text if option == "start" else tokens
        try:
            if option == "header_row":
                value = int(text) if text else None
            elif option == "missing":
                value = tuple(map(float, tokens))
        except ValueError:
            self.input_rejected.emit(InputError(_("“{text}” cannot be read as a number.").format(text=text)))
        else:
            self.set_option(option, value)

    def set_option(self, option: str, value: Any) -> None:
        try:
            options = replace(self.options, **{option: value})
        except InputError as error:
            self.input_rejected.emit(error)
        else:
            if options != self.options:
                self.set_options(options)

    def set_options(self, options: ReadOptions) -> None:
        self.options = options
        self.options_changed.emit(options)
