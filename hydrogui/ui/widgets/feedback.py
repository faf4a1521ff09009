"""Status widgets: inline notices, job progress and empty states."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QLabel, QProgressBar, QWidget

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.ui.exception_hook import report_exception
from hydrogui.ui.theme import SPACING, load_icon, theme
from hydrogui.ui.widgets.controls import create_button, create_clipped_label, create_label, set_tone
from hydrogui.ui.widgets.layout import STRETCH, LayoutItem, create_column, create_row
from hydrogui.workers.runner import Runner

_ICONS_BY_TONE = {  # (icon name, color key)
    "info": ("information-outline", "accent"),
    "good": ("check-circle-outline", "good"),
    "warning": ("alert-outline", "warning"),
    "error": ("alert-circle-outline", "bad"),
}


class Notice(QFrame):
    """An inline message, hidden while its text is empty. `actions`, such as buttons, are placed after the text."""

    def __init__(self, *actions: LayoutItem) -> None:
        super().__init__()
        self.setProperty("role", "notice")
        self._icon, self._label = QLabel(), create_label(wrap=True)
        self._label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setLayout(create_row(self._icon, (self._label, 1), *actions, margin=SPACING))
        self.hide()

    def text(self) -> str:
        return self._label.text()

    def show_message(self, text: str, tone: str = "info") -> None:
        """`tone` is "info", "good", "warning" or "error"."""
        if text and self.property("tone") != tone:
            icon_name, color = _ICONS_BY_TONE[tone]
            self._icon.setPixmap(load_icon(icon_name, theme.get_color(color, dark=False).name()).pixmap(18, 18))
            set_tone(self, tone)
        self._label.setText(text)
        self.setVisible(bool(text))

    def clear(self) -> None:
        self.show_message("")

    def show_error(self, error: Exception) -> None:
        """Slot for `Runner.failed`: show an `InputError` inline, and pass any other error to the exception hook."""
        if isinstance(error, InputError):
            self.show_message(str(error), "error")
        else:
            report_exception(error)


class JobProgressBar(QWidget):
    """A progress bar and Cancel button for `runners`, shown once a job has run for 250 ms."""

    def __init__(self, *runners: Runner) -> None:
        super().__init__()
        self._runners = runners
        self._label = create_clipped_label(role="secondary")
        self._bar = QProgressBar(textVisible=False)
        self.cancel_button = create_button(_("Cancel"), self._cancel_jobs)
        self.setLayout(create_row((create_column(self._label, self._bar, spacing=2), 1), self.cancel_button))
        self._show_timer = QTimer(self, singleShot=True, interval=250)
        self._show_timer.timeout.connect(self.show)
        for runner in runners:
            runner.busy_changed.connect(self._on_busy_changed)
            runner.progress_reported.connect(self._on_progress_reported)
        self.hide()

    def _cancel_jobs(self) -> None:
        for runner in self._runners:
            runner.cancel()

    def _on_busy_changed(self) -> None:
        if not any(runner.is_busy for runner in self._runners):
            self._show_timer.stop()
            self.hide()
        elif self.isHidden():
            self._label.setText(_("Working…"))
            self._bar.setRange(0, 0)
            self._show_timer.start()

    def _on_progress_reported(self, fraction: float, message: str) -> None:
        self._bar.setRange(0, 1000)
        self._bar.setValue(round(1000 * fraction))
        if message:
            self._label.setText(message)


class EmptyState(QFrame):
    """The placeholder for a view with no content: an icon, a description and the actions that fill the view."""

    def __init__(self, icon_name: str, title: str, text: str, *actions: LayoutItem, footer: LayoutItem = None) -> None:
        super().__init__()
        self.setProperty("role", "card")
        icon, heading, body = QLabel(), create_label(title, "title"), create_label(text, "secondary", wrap=True)
        icon.setPixmap(load_icon(icon_name).pixmap(56, 56))
        for label in (icon, heading, body):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        body.setFixedWidth(480)
        body.setMinimumHeight(body.heightForWidth(480))
        rows = [create_row(STRETCH, body, STRETCH), create_row(STRETCH, *actions, STRETCH)]
        if footer is not None:
            rows.append(create_row(STRETCH, footer, STRETCH))
        self.setLayout(create_column(STRETCH, icon, heading, *rows, STRETCH, margin=SPACING, spacing=14))
