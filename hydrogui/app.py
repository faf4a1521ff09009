"""The GUI entry point. Qt is imported lazily, so that a machine without a display gets an error message."""

import argparse
import gc
import os
import sys
from collections.abc import Sequence
from itertools import count
from pathlib import Path

lazy from PySide6.QtCore import QObject, QTimer
lazy from PySide6.QtWidgets import QApplication

from hydrogui.core.errors import InputError
from hydrogui.core.files import expand_wildcards
from hydrogui.core.i18n import _, detect_system_language, set_language
lazy from hydrogui.state.preferences import load_preference
lazy from hydrogui.ui.exception_hook import install_exception_hook
lazy from hydrogui.ui.language import apply_language, get_preferred_language
lazy from hydrogui.ui.main_window import MainWindow
lazy from hydrogui.ui.theme import theme


def has_display() -> bool:
    variables = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    return sys.platform in ("win32", "darwin") or any(os.environ.get(name) for name in variables)


def create_application() -> QApplication:
    """Create the `QApplication` and apply the preferred language and theme."""
    os.environ["PYQTGRAPH_QT_LIB"], os.environ["QT_API"] = "PySide6", "pyside6"
    sys.setswitchinterval(0.0005)  # bounds the GUI thread's wait for the GIL after each call into Qt
    app = QApplication(["hydrogui"])
    app.setDesktopFileName("hydrogui")
    apply_language(get_preferred_language())
    theme.apply(load_preference("theme", "system"))
    return app


def start_gui_thread_gc(parent: QObject) -> None:
    """Confine garbage collection to the GUI thread, the only thread in which Qt widgets may be destroyed."""
    gc.disable()  # automatic collection runs in whichever thread allocates
    gc.freeze()  # start-up objects are permanent; excluding them keeps a full collection to a few milliseconds
    QTimer.singleShot(3000, parent, gc.freeze)  # again after the tabs have been preloaded
    ticks = count(1)
    timer = QTimer(parent, interval=500)
    timer.timeout.connect(lambda: gc.collect(1 if next(ticks) % 40 else 2))
    timer.start()


def main(arguments: Sequence[str]) -> int:
    set_language(detect_system_language())
    parser = argparse.ArgumentParser(prog="hydrogui", add_help=False)
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE")
    parser.add_argument("--operator", type=Path, metavar="MODEL")
    options = parser.parse_args(arguments)
    try:
        options.files = expand_wildcards(options.files)
    except InputError as error:
        parser.exit(2, f"hydrogui: {error}\n")
    if not has_display():
        message = _(
            "There is no display, so the window cannot open. These commands need none: "
            "convert, decompose, compare, forecast, dosing and self-test. See `hydrogui --help`."
        )
        print(f"hydrogui: {message}", file=sys.stderr)
        return 2

    app = create_application()
    install_exception_hook()
    window = MainWindow(is_operator=bool(options.operator))
    window.show()
    app.processEvents()
    start_gui_thread_gc(window)
    if options.operator:
        window.open_for_operator([options.operator, *options.files])
    else:
        window.warm_up()
        window.open_files(options.files)
    return app.exec()
