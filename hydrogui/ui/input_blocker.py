"""Blocks mouse and keyboard input to the window while a project is saved or opened."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QWidget

_Type = QEvent.Type
_POINTER_EVENT_TYPES = {_Type.MouseButtonPress, _Type.MouseButtonDblClick, _Type.Wheel, _Type.TouchBegin}
_BLOCKED_EVENT_TYPES = _POINTER_EVENT_TYPES | {_Type.ContextMenu, _Type.KeyPress, _Type.ShortcutOverride}


class InputBlocker(QObject):
    """An event filter. Disabling the widgets instead would restyle and repaint them all, and lose keyboard focus."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window

    def set_blocked(self, is_blocked: bool) -> None:
        self._window.winId()  # creates the window handle, which receives input before any widget
        if is_blocked:
            self._window.windowHandle().installEventFilter(self)
            self._window.setCursor(Qt.CursorShape.WaitCursor)
        else:
            self._window.windowHandle().removeEventFilter(self)
            self._window.unsetCursor()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if is_blocked := event.type() in _BLOCKED_EVENT_TYPES:
            event.accept()
        return is_blocked
