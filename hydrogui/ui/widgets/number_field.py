"""Line edits for the dosing forms, and the strict parsing of the numbers typed into them."""

import math
import re

from PySide6.QtWidgets import QLineEdit

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables import normalize_cell

_NUMBER_PATTERN = re.compile(r"[-+]?(\d{1,15}[.,]?\d*|[.,]\d+)([eE][-+]?\d\d?)?", re.ASCII)
_AMBIGUOUS_COMMA_PATTERN = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")  # a thousands separator or a decimal comma


def parse_field_number(text: str, name: str) -> float | None:
    """Return None for blank `text`. Accepts a decimal comma and full-width digits, and rejects ambiguous input."""
    if not (normalized := normalize_cell(text).replace("。", ".")):
        return None
    if not _NUMBER_PATTERN.fullmatch(normalized) or _AMBIGUOUS_COMMA_PATTERN.fullmatch(normalized):
        raise InputError(_("{name}: “{text}” is not a number. Write it like 1234.5.").format(name=name, text=text))
    return float(normalized.replace(",", "."))


class TextField(QLineEdit):
    def __init__(self, tooltip: str, placeholder: str = "") -> None:
        super().__init__(placeholderText=placeholder)
        self.setToolTip(tooltip)
        self.setMinimumWidth(48)


class NumberField(TextField):
    def __init__(self, name: str, tooltip: str = "", placeholder: str = "") -> None:
        super().__init__(tooltip, placeholder)
        self.name = name
        self.setAccessibleName(name)

    @property
    def value(self) -> float | None:
        return parse_field_number(self.text(), self.name)

    def set_value(self, value: float | None, digits: int = 12) -> None:
        """Show `value` rounded to `digits` significant digits; None and NaN clear the field."""
        self.setText(f"{float(f'{value:.{digits}g}'):.12g}" if value is not None and math.isfinite(value) else "")
