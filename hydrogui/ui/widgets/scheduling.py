"""Spreads long GUI-thread work over several event loop iterations, to keep the window responsive."""

from collections.abc import Iterator

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QApplication, QWidget


class IncrementalTask(QTimer):
    """Advances a generator by one `yield` every `interval_ms`. `isActive()` is true until the generator ends."""

    def __init__(self, parent: QObject, interval_ms: int = 2) -> None:
        super().__init__(parent, singleShot=True, interval=interval_ms)
        self._steps: Iterator[object] = iter(())
        self.timeout.connect(self._run_next_step)

    def run(self, steps: Iterator[object]) -> None:
        """Run the first step synchronously, discarding the remaining steps of any previous generator."""
        self.stop()
        self._steps = steps
        self._run_next_step()

    def _run_next_step(self) -> None:
        for _step in self._steps:
            self.start()
            return


def defer_repaint(widget: QWidget) -> None:
    """Postpone the repaint of `widget`'s window to a later event loop iteration."""
    if not widget.isVisible():
        return
    window = widget.window()
    window.setUpdatesEnabled(False)

    def resume_updates() -> None:
        window.setUpdatesEnabled(True)
        # Qt drops an update request while updates are disabled, and posts no new one. `repaint` would paint twice.
        QApplication.postEvent(window, QEvent(QEvent.Type.UpdateRequest))

    QTimer.singleShot(2, window, resume_updates)
