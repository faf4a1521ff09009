"""Announces unacknowledged alarms with a sound and a banner, whichever tab is shown."""

from collections.abc import Callable

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from hydrogui.core.i18n import _
from hydrogui.presentation.dosing import describe_alarm
from hydrogui.presentation.dosing.console import summarize_monitor_failure
from hydrogui.state.plant_monitor import PlantMonitor
from hydrogui.ui.widgets.controls import create_button
from hydrogui.ui.widgets.feedback import Notice

_SOUND_INTERVALS_MS = {1: 2000, 2: 15_000, 3: 120_000}  # by priority


def play_alarm_sound() -> None:
    QApplication.beep()


class AlarmAnnunciator(Notice):
    def __init__(self, monitor: PlantMonitor, show_monitor: Callable[[], object]) -> None:
        super().__init__(create_button(_("Go to Monitor"), show_monitor, "primary"))
        self._monitor, self._is_banner_suppressed = monitor, False
        self._announced_ids: set[int] = set()
        self.sound_timer = QTimer(self)
        self.sound_timer.timeout.connect(lambda: play_alarm_sound())
        monitor.updated.connect(self.announce_alarms)

    def suppress_banner(self, is_suppressed: bool) -> None:
        self._is_banner_suppressed = is_suppressed
        self.announce_alarms()

    def announce_alarms(self) -> None:
        monitor, text = self._monitor, ""
        active = [record for record in monitor.alarm_records if not record.cleared]
        priorities = {record.id: record.alarm.priority for record in active if record.is_sounding}
        if monitor.error:
            text = summarize_monitor_failure(monitor.error).title
            priorities = {} if monitor.is_error_acknowledged else {0: 2}
        elif active and monitor.model:
            text = describe_alarm(monitor.model.plant, active[0].alarm)[0]
        tone = "error" if active and active[0].alarm.priority == 1 else "warning"
        self.show_message("" if self._is_banner_suppressed else text, tone)
        if not priorities:
            self.sound_timer.stop()
        elif priorities.keys() != self._announced_ids:
            self.sound_timer.start(_SOUND_INTERVALS_MS[min(priorities.values())])
            if priorities.keys() - self._announced_ids:
                play_alarm_sound()
                QApplication.alert(self.window())
        self._announced_ids = set(priorities)
