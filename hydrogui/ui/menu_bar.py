"""The menu bar and its keyboard shortcuts."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Protocol

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from hydrogui.core.i18n import LANGUAGES, _, get_language
from hydrogui.state.preferences import list_recent_files, load_preference
from hydrogui.ui.help_dialogs import open_log_directory, show_about_dialog, show_user_guide
from hydrogui.ui.tab_container import TabContainer
from hydrogui.ui.widgets.controls import commit_pending_edit

_Key = QKeySequence.StandardKey


class WindowCommands(Protocol):
    tabs: TabContainer

    def create_project(self) -> None: ...
    def prompt_open_project(self) -> None: ...
    def open_files(self, paths: list[Path]) -> None: ...
    def save_project(self) -> None: ...
    def save_project_as(self) -> None: ...
    def set_language(self, code: str) -> None: ...
    def set_theme(self, mode: str) -> None: ...
    def close(self) -> bool: ...


class MenuBar(QMenuBar):
    def __init__(self, window: WindowCommands) -> None:
        super().__init__()
        self._window, self._tabs = window, window.tabs
        self.actions_by_name: dict[str, QAction] = {}
        self._tab_methods: list[str] = []
        self._build_file_menu(self.addMenu(_("&File")))
        self._build_edit_menu(self.addMenu(_("&Edit")))
        self._build_view_menu(self.addMenu(_("&View")))
        menu = self.addMenu(_("&Help"))
        self._add_action(menu, "guide", _("User &guide"), lambda: show_user_guide(self.window()), _Key.HelpContents)
        self._add_action(menu, "log", _("Open the &log directory"), open_log_directory)
        self._add_action(menu, "about", _("&About hydrogui"), lambda: show_about_dialog(self.window()))
        self._tabs.current_changed.connect(self._update_enabled_actions)
        self._update_enabled_actions()
        for name in ("new", "undo", "redo", "paste") if self._tabs.is_operator else ():
            self.actions_by_name[name].setVisible(False)

    def _add_action(self, menu: QMenu, name: str, text: str, slot: Callable[[], object], keys: _Key | str = "") -> None:
        action = self.actions_by_name[name] = menu.addAction(text)
        action.setShortcut(QKeySequence(keys))
        action.triggered.connect(lambda: slot())

    def _add_tab_action(self, menu: QMenu, method: str, text: str, keys: _Key | str = "") -> None:
        self._tab_methods.append(method)
        self._add_action(menu, method, text, lambda: self._call_tab_method(method), keys)

    def _call_tab_method(self, method: str) -> None:
        """Call `method` on the current tab if it has one, otherwise on the workflow's input tab."""
        commit_pending_edit(self._tabs)
        tab = self._tabs.current_tab
        getattr(tab if hasattr(tab, method) else self._tabs.select_tab(self._tabs.input_tab_key), method)()

    def _update_enabled_actions(self) -> None:
        tab = self._tabs.current_tab
        for method in self._tab_methods:
            self.actions_by_name[method].setEnabled(hasattr(tab, method) or method in ("prompt_files", "open_sample"))
        for name in ("undo", "redo"):
            self.actions_by_name[name].setEnabled(tab.undo_stack is not None)

    def _build_file_menu(self, menu: QMenu) -> None:
        self._add_tab_action(menu, "prompt_files", _("&Open data…"), _Key.Open)
        self._add_tab_action(menu, "open_sample", _("&Try the sample"))
        self._recent_menu = menu.addMenu(_("Open &recent"))
        menu.aboutToShow.connect(self._update_recent_menu)
        menu.addSeparator()
        self._add_action(menu, "new", _("&New project"), self._window.create_project, _Key.New)
        self._add_action(menu, "open", _("Open &project…"), self._window.prompt_open_project, "Ctrl+Shift+O")
        self._add_action(menu, "save", _("&Save project"), self._window.save_project, _Key.Save)
        self._add_action(menu, "save_as", _("Save project &as…"), self._window.save_project_as, "Ctrl+Shift+S")
        menu.addSeparator()
        self._add_tab_action(menu, "export", _("&Export…"), "Ctrl+E")
        menu.addSeparator()
        self._add_action(menu, "quit", _("&Quit"), self._window.close, "Ctrl+Q")

    def _update_recent_menu(self) -> None:
        self._recent_menu.clear()
        for kind, tab_key in (("projects", ""), ("stations", "data"), ("logs", "dosing"), ("models", "what_if")):
            for path in list_recent_files(kind) if tab_key in ("", *self._tabs.titles) else ():
                self._recent_menu.addAction(path.name.replace("&", "&&"), partial(self._open_recent, path, tab_key))
            self._recent_menu.addSeparator()
        self._recent_menu.setEnabled(not self._recent_menu.isEmpty())

    def _open_recent(self, path: Path, tab_key: str) -> None:
        (self._tabs.select_tab(tab_key) if tab_key else self._window).open_files([path])

    def _build_edit_menu(self, menu: QMenu) -> None:
        self._add_action(menu, "undo", _("&Undo"), partial(self._call_undo_stack, "undo"), _Key.Undo)
        self._add_action(menu, "redo", _("&Redo"), partial(self._call_undo_stack, "redo"), _Key.Redo)
        menu.addSeparator()
        self._add_tab_action(menu, "paste", _("&Paste a table"), _Key.Paste)
        menu.addSeparator()
        self._add_tab_action(menu, "run", _("Run this &tab"), "F5")
        self._add_action(menu, "cancel", _("&Cancel the running job"), self._tabs.cancel_current_jobs, "Ctrl+.")

    def _call_undo_stack(self, method: str) -> None:
        getattr(self._tabs.current_tab.undo_stack, method)()

    def _build_view_menu(self, menu: QMenu) -> None:
        for number, (key, title) in enumerate(self._tabs.titles.items(), 1):
            self._add_action(menu, key, _(title), partial(self._tabs.select_tab, key), f"Ctrl+{number}")
        menu.addSeparator()
        themes = {"system": _("System default"), "light": _("Light"), "dark": _("Dark")}
        theme_mode = load_preference("theme", "system")
        self._add_options(menu.addMenu(_("&Appearance")), themes, theme_mode, self._window.set_theme)
        # The title is bilingual, so that it is readable in either language.
        self._add_options(menu.addMenu("Language / 语言"), LANGUAGES, get_language(), self._window.set_language)

    def _add_options(self, menu: QMenu, options: Mapping[str, str], current: str, slot: Callable[[str], None]) -> None:
        group = QActionGroup(menu)
        for value, text in options.items():
            self._add_action(menu, value, text, partial(slot, value))
            action = group.addAction(self.actions_by_name[value])
            action.setCheckable(True)
            action.setChecked(value == current)
