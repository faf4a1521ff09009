"""An observable container for an immutable value."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal


class Store[T](QObject):
    changed = Signal()  # `value` is a different object

    def __init__(self, value: T, parent: QObject) -> None:
        super().__init__(parent)
        self.value = value

    def set(self, value: T) -> None:
        if value is not self.value:
            self.value = value
            self.changed.emit()

    def update(self, **fields: Any) -> None:
        """Replace `fields` of the stored dataclass."""
        self.set(replace(self.value, **fields))  # type: ignore[type-var]
