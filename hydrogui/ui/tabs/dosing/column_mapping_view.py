"""The table in which the user assigns a role to each column of the log."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QMenu, QTableWidget, QTableWidgetItem

from hydrogui.core.dosing.plant import INLET_ROLES, MEASURES, PlantDraft
from hydrogui.core.i18n import _
from hydrogui.presentation.dosing import format_amount
from hydrogui.ui.theme import load_icon, theme

_Flag, _Check = Qt.ItemFlag, Qt.CheckState
_NAME, _MEDIAN, _ROLE, _ZERO_IS_MISSING, _FORWARD_FILL = range(5)  # the table's columns
_CHECKBOX_FIELDS = {_ZERO_IS_MISSING: "zero_is_missing", _FORWARD_FILL: "forward_filled"}  # fields of `PlantDraft`
_CHECKABLE = _Flag.ItemIsEnabled | _Flag.ItemIsUserCheckable | _Flag.ItemIsSelectable


class ColumnMappingView(QTableWidget):
    _draft: PlantDraft  # set by `show_columns`, before the table has any rows

    draft_changed = Signal(object)  # a `PlantDraft`

    def __init__(self) -> None:
        super().__init__(0, 5)
        self._column_names: list[str] = []
        self._has_files = True
        self._role_labels = {role: _(label) for role, label in INLET_ROLES.items()}
        for role, (label, _unit) in MEASURES.items():
            self._role_labels[role] = _("Outlet: {measure}").format(measure=_(label))
        headers = {
            _("Column"): "",
            _("Median"): _("The median of the first rows"),
            _("Role"): _("Click to assign this column's role"),
            _("0 is missing"): _("Tick for a sensor that reads 0 when it fails, but not if 0 is a real reading."),
            _("Forward fill"): _("Tick for a setpoint, such as the dose, that applies until the next entry."),
        }
        measure_text = self.fontMetrics().horizontalAdvance
        for column, (text, tooltip) in enumerate(headers.items()):
            self.setHorizontalHeaderItem(column, item := QTableWidgetItem(text))
            item.setToolTip(tooltip)
            item.setTextAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
            self.setColumnWidth(column, measure_text(text) + 24)
        self.setColumnWidth(_ROLE, max(map(measure_text, self._role_labels.values())) + 44)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setSectionResizeMode(_NAME, QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.cellClicked.connect(self._open_role_menu)
        self.itemChanged.connect(self._on_item_changed)
        theme.changed.connect(self._update_items)

    def show_columns(self, medians: dict[str, float | None], draft: PlantDraft, has_files: bool) -> None:
        """The checkboxes change how the files are read, so they are disabled unless `has_files`."""
        self._draft, self._has_files = draft, has_files
        self._column_names = list(dict.fromkeys([*medians, *draft.select_columns(*filter(None, self._role_labels))]))
        with QSignalBlocker(self):
            self.setRowCount(len(self._column_names))
            for row, name in enumerate(self._column_names):
                median = format_amount(medians[name]) if name in medians else _("absent")
                for column, text in enumerate((name, median, "", "", "")):
                    self.setItem(row, column, QTableWidgetItem(text))
        self._update_items()

    def _get_item(self, row: int, column: int) -> QTableWidgetItem:
        item = self.item(row, column)
        assert item is not None
        return item

    def _update_items(self) -> None:
        with QSignalBlocker(self):
            for row, name in enumerate(self._column_names):
                role = self._draft.roles.get(name, "")
                self._get_item(row, _ROLE).setText(self._role_labels[role])
                self._get_item(row, _ROLE).setIcon(load_icon("menu-down"))
                for column in (_NAME, _MEDIAN, _ROLE):
                    self._get_item(row, column).setForeground(theme.get_color("text" if role else "disabled"))
                for column, field in _CHECKBOX_FIELDS.items():
                    item, is_forced = self._get_item(row, column), column == _FORWARD_FILL and role == "dose"
                    state = _Check.Checked if is_forced or name in getattr(self._draft, field) else _Check.Unchecked
                    item.setData(Qt.ItemDataRole.CheckStateRole, state if role else None)
                    item.setFlags(_CHECKABLE if self._has_files and not is_forced else _Flag.NoItemFlags)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.currentColumn() == _ROLE and event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return):
            self._open_role_menu(self.currentRow(), _ROLE)
        else:
            super().keyPressEvent(event)

    def _open_role_menu(self, row: int, column: int) -> None:
        if column != _ROLE:
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for role, label in self._role_labels.items():
            if role == next(iter(MEASURES)):
                menu.addSeparator()
            menu.addAction(label, partial(self.set_role, self._column_names[row], role))
        menu.popup(self.viewport().mapToGlobal(self.visualItemRect(self._get_item(row, column)).bottomLeft()))

    def set_role(self, name: str, role: str) -> None:
        self._set_draft(self._draft.with_role(name, role))

    def _on_item_changed(self, item: QTableWidgetItem) -> None:
        if field := _CHECKBOX_FIELDS.get(item.column()):
            items = {name: self._get_item(row, item.column()) for row, name in enumerate(self._column_names)}
            checked_names: Any = tuple(name for name in items if items[name].checkState() == _Check.Checked)
            self._set_draft(replace(self._draft, **{field: checked_names}))

    def _set_draft(self, draft: PlantDraft) -> None:
        self._draft = draft
        self._update_items()
        self.draft_changed.emit(draft)
