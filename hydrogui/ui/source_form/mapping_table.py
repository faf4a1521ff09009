"""The table that maps the plant's columns to tags, and shows their test readings."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QComboBox, QHeaderView, QStyledItemDelegate, QTableWidget, QTableWidgetItem, QWidget

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.sources import BYTE_ORDERS, REGISTER_FORMATS, REGISTER_TABLES, Register
from hydrogui.ui.theme import theme
lazy from hydrogui.core.sources import SourceCheck, TagEntry
lazy from hydrogui.core.timeseries import Quality
lazy from hydrogui.presentation.dosing.sources import format_source_reading

_REGISTER_CHOICES = {"table": REGISTER_TABLES, "type": tuple(REGISTER_FORMATS), "word_order": BYTE_ORDERS}
_DEFAULT_REGISTER = Register(0, "float32")
_RESULT_COLUMN_COUNT = 3


class _ChoiceDelegate(QStyledItemDelegate):
    def __init__(self, parent: QWidget, choices: Sequence[str]) -> None:
        super().__init__(parent)
        self._choices = choices

    def createEditor(self, parent: QWidget, option: Any, index: QModelIndex | QPersistentModelIndex) -> QWidget:
        box = QComboBox(parent)
        box.addItems(self._choices)
        return box


class MappingTable(QTableWidget):
    """One row per column of the plant. Tags of other columns, and register keys without a cell, are preserved."""

    def __init__(self, columns: Sequence[str], has_registers: bool) -> None:
        titles = {"tag": _("Tag")}
        if has_registers:
            titles = {
                "address": _("Address"),
                "table": _("Area"),
                "type": _("Data type"),
                "word_order": _("Word order"),
                "scale": _("Scale factor"),
            }
        super().__init__(len(columns), len(titles) + _RESULT_COLUMN_COUNT)
        self._columns, self._keys, self._has_registers = list(columns), list(titles), has_registers
        self._loaded_tags: dict[str, Any] = {}
        self.setHorizontalHeaderLabels([*titles.values(), _("Value"), _("Time"), _("Quality code")])
        self.setVerticalHeaderLabels(self._columns)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.verticalHeader().setDefaultSectionSize(24)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.setEditTriggers(self.editTriggers() | QTableWidget.EditTrigger.SelectedClicked)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setSectionResizeMode(len(titles) + 1, QHeaderView.ResizeMode.Fixed)
        self.setColumnWidth(len(titles) + 1, self.fontMetrics().horizontalAdvance("0000-00-00 00:00:00") + 32)
        if not has_registers:
            for index in (1, 3):
                self.horizontalHeader().setSectionResizeMode(index, QHeaderView.ResizeMode.Fixed)
                self.setColumnWidth(index, 90)
        for index, key in enumerate(self._keys):
            if key in _REGISTER_CHOICES:
                self.setItemDelegateForColumn(index, _ChoiceDelegate(self, _REGISTER_CHOICES[key]))
        self.set_tags({})
        self.setCurrentCell(0, 0)

    def set_tags(self, tags: Mapping[str, Any]) -> None:
        self._loaded_tags = dict(tags)
        for row, column in enumerate(self._columns):
            texts = [tags.get(column, "")]
            if self._has_registers:
                register = tags.get(column, _DEFAULT_REGISTER)
                texts = [str(getattr(register, key)).removesuffix(".0") for key in self._keys]
                texts[0] = texts[0] if column in tags else ""
            for index, text in enumerate(texts):
                self.setItem(row, index, QTableWidgetItem(text))
        self.show_check(None)

    def _get_cell(self, row: int, index: int) -> QTableWidgetItem:
        item = self.item(row, index)
        assert item is not None
        return item

    def read_tags(self) -> dict[str, Any]:
        """Return the tags of the rows that have one. Raise `InputError` for an invalid register."""
        tags = {column: tag for column, tag in self._loaded_tags.items() if column not in self._columns}
        for row, column in enumerate(self._columns):
            texts = {key: self._get_cell(row, index).text().strip() for index, key in enumerate(self._keys)}
            if texts[self._keys[0]]:
                tags[column] = self._parse_register(column, texts) if self._has_registers else texts["tag"]
        return tags

    def _parse_register(self, column: str, texts: dict[str, Any]) -> Register:
        try:
            values = texts | {"address": int(texts["address"]), "scale": float(texts["scale"])}
            return replace(self._loaded_tags.get(column, _DEFAULT_REGISTER), **values)
        except InputError as error:
            raise InputError(f"{column}: {error}") from error
        except ValueError as error:
            message = _("{column}: the address must be a whole number, and the scale factor a number.")
            raise InputError(message.format(column=column)) from error

    def assign_tag(self, tag: str) -> None:
        """Set the tag of the current row, and move to the next row."""
        row = max(self.currentRow(), 0)
        for index, text in enumerate(reversed(tag.split(":")) if self._has_registers else [tag]):
            self._get_cell(row, index).setText(text)
        self.setCurrentCell(min(row + 1, self.rowCount() - 1), 0)

    def match_entries(self, entries: Sequence[TagEntry]) -> None:
        """Give each row without a tag the entry that has the column's name, if there is one."""
        tags = {entry.name.casefold(): entry.tag for entry in entries if entry.is_selectable}
        for row, column in enumerate(() if self._has_registers else self._columns):
            if not (cell := self._get_cell(row, 0)).text():
                cell.setText(tags.get(column.casefold(), ""))

    def show_check(self, check: SourceCheck | None) -> None:
        for row, column in enumerate(self._columns):
            is_checked = check is not None and column in check.readings
            texts = format_source_reading(check, column) if check and is_checked else [""] * _RESULT_COLUMN_COUNT
            sample = check.readings.get(column) if check else None
            for index, text in enumerate(texts, len(self._keys)):
                self.setItem(row, index, item := QTableWidgetItem(text))
                item.setFlags(Qt.ItemFlag.ItemIsEnabled)
                if sample is None or sample.quality != Quality.GOOD:
                    item.setForeground(theme.get_color("bad"))
