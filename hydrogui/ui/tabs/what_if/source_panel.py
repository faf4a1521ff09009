"""Shows which source supplies the latest readings, and follows an export file."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from hydrogui.core.dosing import DosingModel
from hydrogui.core.i18n import _
from hydrogui.state.plant_monitor import PlantMonitor
from hydrogui.ui.widgets.controls import create_button, create_label
from hydrogui.ui.widgets.feedback import Notice
from hydrogui.ui.widgets.layout import create_column


class SourcePanel(QWidget):
    def __init__(self, monitor: PlantMonitor, on_follow: Callable[[], object]) -> None:
        super().__init__()
        self._monitor = monitor
        tooltip = _("Choose the log file that the plant's system appends to. The advice updates when it changes.")
        self._start_button = create_button(_("Follow this file…"), on_follow, "", "sync", tooltip)
        self._stop_button = create_button(_("Stop following"), monitor.disconnect_source)
        self._source_label, self.error_notice = create_label(role="secondary", wrap=True), Notice()
        self.setLayout(create_column(self._source_label, self.error_notice, self._start_button, self._stop_button))

    def show_source(self, model: DosingModel) -> None:
        monitor, is_connected = self._monitor, self._monitor.is_monitoring(model)
        name = monitor.source_path.name if monitor.source_path else _("the simulated plant")
        self._source_label.setText(_("Following {file}.").format(file=name))
        messages = [monitor.status.connection_error, *monitor.status.warnings] if monitor.status else [monitor.error]
        self.error_notice.show_message(" ".join(messages).strip() if is_connected else "", "warning")
        self._source_label.setVisible(is_connected)
        self._stop_button.setVisible(is_connected)
        self._start_button.setVisible(not is_connected)
