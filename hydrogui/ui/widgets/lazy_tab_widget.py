"""A tab widget that creates each page on first access."""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtWidgets import QTabWidget, QWidget

from hydrogui.ui.widgets.layout import create_column, create_frame
from hydrogui.ui.widgets.scheduling import defer_repaint


class LazyTabWidget(QTabWidget):
    def __init__(self, pages: Mapping[str, tuple[str, Callable[[], QWidget]]]) -> None:
        """`pages` maps each key to a (title, page factory) pair."""
        super().__init__()
        self._page_factories = {key: factory for key, (_title, factory) in pages.items()}
        self._page_layouts = {key: create_column() for key in pages}
        self._created_pages: dict[str, Any] = {}
        for key, (title, _factory) in pages.items():
            self.addTab(create_frame(self._page_layouts[key]), title)
        self.currentChanged.connect(lambda: defer_repaint(self))

    def get_page(self, key: str) -> Any:
        if key not in self._created_pages:
            self._created_pages[key] = self._page_factories[key]()
            self._page_layouts[key].addWidget(self._created_pages[key])
        return self._created_pages[key]

    def get_page_index(self, key: str) -> int:
        return list(self._page_layouts).index(key)

    @property
    def current_key(self) -> str:
        return list(self._page_layouts)[self.currentIndex()]

    def select_page(self, key: str) -> None:
        self.setTabEnabled(self.get_page_index(key), True)
        self.setCurrentIndex(self.get_page_index(key))
