"""The tree of a source's tags, whose branches are fetched when they are expanded."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from hydrogui.core.i18n import _
from hydrogui.ui.widgets.layout import create_column
lazy from hydrogui.core.sources import TagEntry

_ENTRY_ROLE = Qt.ItemDataRole.UserRole
_ITEMS_PER_ITERATION = 300  # of the event loop


class TagBrowser(QWidget):
    branch_requested = Signal(str)
    tag_activated = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.tree = QTreeWidget()
        self.tree.setUniformRowHeights(True)
        self.tree.setIndentation(14)
        self.tree.setHeaderLabels([_("Tag"), _("Value")])
        self.tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
        self.tree.header().setResizeContentsPrecision(100)
        self.tree.itemExpanded.connect(self._request_children)
        self.tree.itemActivated.connect(self.activate_current_item)
        self.filter_field = QLineEdit(placeholderText=_("Filter the tags"), clearButtonEnabled=True)
        self.filter_field.textChanged.connect(self._apply_filter)
        self.setLayout(create_column(self.filter_field, self.tree))
        self._requested_item: QTreeWidgetItem | None = None
        self._leaves: list[tuple[str, QTreeWidgetItem]] = []  # with the text that the filter searches
        self._pending: list[tuple[QTreeWidgetItem, TagEntry]] = []  # with their parents
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._add_pending_items)

    def clear(self) -> None:
        self._requested_item, self._leaves, self._pending = None, [], []
        self.tree.clear()

    def show_entries(self, parent: str, entries: Sequence[TagEntry]) -> None:
        if not parent:
            self.clear()
        item = self._requested_item if parent else self.tree.invisibleRootItem()
        if item is not None:
            item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.DontShowIndicatorWhenChildless)
            self._requested_item = None
            self._pending += [(item, entry) for entry in entries]
            self._add_pending_items()

    def _add_pending_items(self) -> None:
        batch, self._pending = self._pending[:_ITEMS_PER_ITERATION], self._pending[_ITEMS_PER_ITERATION:]
        query = self.filter_field.text().casefold()
        for parent, entry in batch:
            item = QTreeWidgetItem(parent, [entry.name, entry.value])
            item.setData(0, _ENTRY_ROLE, entry)
            item.setToolTip(1, entry.value)
            if entry.is_branch:
                item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
            if entry.is_selectable:
                self._leaves.append((f"{entry.name} {entry.tag}".casefold(), item))
                item.setHidden(query not in self._leaves[-1][0])
        if self._pending:
            self._timer.start()

    def _apply_filter(self, query: str) -> None:
        query = query.casefold()
        for text, item in self._leaves:
            item.setHidden(query not in text)

    def _request_children(self, item: QTreeWidgetItem) -> None:
        if not item.childCount():
            if self._requested_item not in (None, item):  # its request is superseded
                self._requested_item.setExpanded(False)
            self._requested_item = item
            self.branch_requested.emit(item.data(0, _ENTRY_ROLE).tag)

    def activate_current_item(self) -> None:
        if (item := self.tree.currentItem()) and (entry := item.data(0, _ENTRY_ROLE)).is_selectable:
            self.tag_activated.emit(entry.tag)
