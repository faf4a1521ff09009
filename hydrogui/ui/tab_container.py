"""The tab bar and its tabs. Tabs are created on demand or in idle time, to keep start-up fast."""

import importlib
from collections.abc import Iterator

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget
from shiboken6 import isValid

from hydrogui.core.i18n import N_, _
from hydrogui.state.project import Project
from hydrogui.ui.tab import Tab
from hydrogui.ui.widgets.controls import create_label
from hydrogui.ui.widgets.layout import STRETCH, create_column, create_frame, create_row
from hydrogui.ui.widgets.scheduling import IncrementalTask, defer_repaint
from hydrogui.workers.runner import Runner

_RUNOFF_TABS = {"data": N_("Data"), "decompose": N_("Decompose"), "compare": N_("Compare"), "forecast": N_("Forecast")}
_DOSING_TABS = {"dosing": N_("Dosing"), "what_if": N_("What-if"), "monitor": N_("Monitor")}
OPERATOR_TABS = {key: _DOSING_TABS[key] for key in ("monitor", "what_if")}
TAB_TITLES = _RUNOFF_TABS | _DOSING_TABS


def import_tab_class(key: str) -> type[Tab]:
    """Import the class for `key`; for example, "what_if" gives `hydrogui.ui.tabs.what_if.WhatIfTab`."""
    return getattr(importlib.import_module(f"hydrogui.ui.tabs.{key}"), key.title().replace("_", "") + "Tab")


class TabContainer(QWidget):
    current_changed = Signal()
    status_message_posted = Signal(str)

    def __init__(self, project: Project, initial_key: str, is_operator: bool = False) -> None:
        super().__init__()
        self._project, self.is_operator = project, is_operator
        self.titles = OPERATOR_TABS if is_operator else TAB_TITLES
        self._tabs: dict[str, Tab] = {}
        self._preload_task = IncrementalTask(self, interval_ms=100)
        self._stack = QStackedWidget()
        self._tab_bar = QTabBar(expanding=False)
        self._tab_bar.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._keys: list[str] = []  # by tab bar index; "" is a group heading
        groups = {_("Runoff"): _RUNOFF_TABS, _("Water plant"): _DOSING_TABS}
        for heading, titles in ({_("Water plant"): OPERATOR_TABS} if is_operator else groups).items():
            self._add_heading(heading)
            self._keys += ["", *titles]
            for title in titles.values():
                self._tab_bar.addTab(_(title))
        navigation = create_frame(create_row(self._tab_bar, STRETCH))
        navigation.setObjectName("navigation")
        self.setLayout(create_column(navigation, (self._stack, 1), spacing=0))
        self.current_key = initial_key
        self.select_tab(initial_key)
        self._tab_bar.currentChanged.connect(self._on_index_changed)

    def _add_heading(self, text: str) -> None:
        index = self._tab_bar.addTab("")
        caption = create_label(text, "caption")
        font = caption.font()
        font.setPointSize(8)  # set here because the tab bar measures the label before the style sheet applies
        caption.setFont(font)
        caption.setContentsMargins(7, 1, 7, 1)
        layout = create_row(caption)
        layout.setContentsMargins(36 if index else 8, 0, 0, 2)
        self._tab_bar.setTabButton(index, QTabBar.ButtonPosition.LeftSide, create_frame(layout))
        self._tab_bar.setTabEnabled(index, False)

    @property
    def current_tab(self) -> Tab:
        return self._tabs[self.current_key]

    @property
    def input_tab_key(self) -> str:
        """The key of the tab that opens data for the current workflow (runoff or dosing)."""
        if self.is_operator:
            return "monitor"
        return "dosing" if self.current_key in _DOSING_TABS else "data"

    @property
    def is_busy(self) -> bool:
        return any(runner.is_busy for runner in self.findChildren(Runner))

    def _on_index_changed(self, index: int) -> None:
        if self._keys[index] != self.current_key:
            self.select_tab(self._keys[index])

    def preload_tabs(self) -> None:
        self._preload_task.run(self._create_remaining_tabs())

    def _create_remaining_tabs(self) -> Iterator[None]:
        for key in self.titles:
            yield
            import_tab_class(key)
            yield
            self._get_or_create_tab(key).ensurePolished()

    def _get_or_create_tab(self, key: str) -> Tab:
        if key not in self._tabs:
            tab = self._tabs[key] = import_tab_class(key)(self._project)
            tab.navigation_requested.connect(self.select_tab)
            tab.status_message_posted.connect(self.status_message_posted)
            if self.is_operator:
                tab.hide_engineer_controls()
            self._stack.addWidget(tab)
        return self._tabs[key]

    def select_tab(self, key: str) -> Tab:
        tab = self._get_or_create_tab(key)
        if key != self.current_key:
            defer_repaint(self)
        self.current_key = key
        self._tab_bar.setCurrentIndex(self._keys.index(key))
        self._stack.setCurrentWidget(tab)
        self.current_changed.emit()
        return tab

    def cancel_current_jobs(self) -> None:
        for runner in self.current_tab.findChildren(Runner):
            runner.cancel()

    def stop_jobs(self) -> None:
        """Cancel every job and join its thread."""
        self._preload_task.stop()
        for runner in self.findChildren(Runner):
            runner.close()

    def delete_tabs(self) -> Iterator[None]:
        """Delete the tabs incrementally, and break the reference cycles that would keep the old project in memory."""
        while self._tabs:
            self.stop_jobs()
            tab = self._tabs.popitem()[1]
            instance_dicts = [vars(instance) for instance in (tab, *tab.findChildren(QObject))]
            tab.deleteLater()
            while isValid(tab):
                yield
            for instance_dict in instance_dicts:
                instance_dict.clear()
            yield
