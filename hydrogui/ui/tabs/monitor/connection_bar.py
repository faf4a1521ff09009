"""The plant's name, the state of its connection, and the controls of the simulated plant."""

from collections.abc import Callable

from PySide6.QtWidgets import QMessageBox, QWidget

from hydrogui.core.i18n import _
from hydrogui.presentation.dosing import format_log_name
from hydrogui.presentation.formatting import format_timestamp
from hydrogui.state.plant_monitor import PlantMonitor
from hydrogui.ui.tabs.monitor.scaled_label import ScaledLabel
from hydrogui.ui.widgets.controls import create_button
from hydrogui.ui.widgets.layout import create_frame, create_row
lazy from hydrogui.workers.monitor_session import SimulatorCommand


class ConnectionBar(QWidget):
    def __init__(self, monitor: PlantMonitor, on_edit_source: Callable[[], object], *actions: QWidget) -> None:
        super().__init__()
        self._monitor = monitor
        self._plant_label, self.state_label = ScaledLabel(13, True), ScaledLabel(10, role="secondary")
        self.storm_button = create_button(_("Start a storm"), self._start_storm, icon_name="weather-pouring")
        self.pump_button = create_button(_("Pump failure"), self._set_pump_failed, icon_name="pump-off")
        self.pump_button.setCheckable(True)
        self.pump_button.setToolTip(_("Press again to repair the pump"))
        self.dose_button = create_button(_("Set the advised dose"), self._set_advised_dose)
        self._simulator_frame = create_frame(create_row(self.storm_button, self.pump_button, self.dose_button))
        self._source_button = create_button(_("Source…"), on_edit_source)
        self.disconnect_button = create_button(_("Disconnect"), self._confirm_disconnect)
        buttons = (self._simulator_frame, *actions, self._source_button, self.disconnect_button)
        self.setLayout(create_row(self._plant_label, (self.state_label, 1), *buttons))

    def show_connection(self) -> None:
        monitor, status = self._monitor, self._monitor.status
        assert monitor.model is not None
        self._plant_label.setText(monitor.model.plant.name or format_log_name(monitor.model.recent_log))
        self._simulator_frame.setVisible(monitor.is_simulating)
        self._simulator_frame.setEnabled(status is not None)
        self.pump_button.setChecked(monitor.is_pump_failed)
        self._source_button.setVisible(not monitor.is_simulating)
        if status is None or status.connection_error:
            self.state_label.show_text(_("Not connected") if status or monitor.error else _("Connecting…"), "warning")
        elif monitor.is_simulating:
            template = _("{time} · simulated, a minute each second")
            self.state_label.show_text(template.format(time=format_timestamp(status.time)), "warning")
        else:
            self.state_label.show_text(f"{status.time:%Y-%m-%d %H:%M:%S} · {status.address}")

    def _start_storm(self) -> None:
        self._monitor.send_simulator_command(SimulatorCommand("start_storm"))

    def _set_pump_failed(self) -> None:
        self._monitor.set_pump_failed(self.pump_button.isChecked())

    def _set_advised_dose(self) -> None:
        if (status := self._monitor.status) and status.advice:
            self._monitor.send_simulator_command(SimulatorCommand("set_dose", (status.advice.dose,)))

    def _confirm_disconnect(self) -> None:
        question, yes = _("Stop monitoring the plant? No more alarms will be raised."), QMessageBox.StandardButton.Yes
        if self._monitor.is_simulating or QMessageBox.question(self, "hydrogui", question) == yes:
            self._monitor.disconnect_source()
