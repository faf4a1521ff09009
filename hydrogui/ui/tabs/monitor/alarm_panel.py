"""The active and unacknowledged alarms, and the dialog that lists the alarm history."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QDialog, QFrame, QWidget

from hydrogui.core.dosing import AlarmRecord
from hydrogui.core.dosing.plant import Plant
from hydrogui.core.i18n import _
from hydrogui.presentation.dosing import console
from hydrogui.state.plant_monitor import PlantMonitor
from hydrogui.storage.alarm_history import read_alarm_records
from hydrogui.ui.alarm_annunciator import play_alarm_sound
from hydrogui.ui.tabs.monitor.scaled_label import ScaledLabel
from hydrogui.ui.theme import MARGIN, SPACING
from hydrogui.ui.widgets.controls import create_button, set_tone
from hydrogui.ui.widgets.feedback import Notice
from hydrogui.ui.widgets.layout import STRETCH, create_column, create_row, create_scroll_area
from hydrogui.ui.widgets.table_view import TableView
from hydrogui.workers.runner import Runner

_MAX_HISTORY_ROWS = 2000


class AlarmRow(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "notice")
        self.title_label, self.check_label = ScaledLabel(12, True, wrap=True), ScaledLabel(10.5, wrap=True)
        self.state_label = ScaledLabel(9.5, role="secondary")
        self.setLayout(create_column(self.title_label, self.check_label, self.state_label, margin=SPACING, spacing=0))

    def show_alarm(self, summary: console.AlarmSummary) -> None:
        self.title_label.show_text(summary.title, summary.tone)
        self.check_label.setText(summary.check)
        self.check_label.setVisible(bool(summary.check))
        self.state_label.setText(summary.state)
        set_tone(self, summary.tone)


class AlarmPanel(QFrame):
    def __init__(self, plant_monitor: PlantMonitor, on_history: Callable[[], object]) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._monitor, self._scale = plant_monitor, 1.0
        self.rows: list[AlarmRow] = []
        self.heading_label = ScaledLabel(13, True)
        self.acknowledge_button = create_button(_("Acknowledge"), plant_monitor.acknowledge_alarms, "primary")
        sound_button = create_button(_("Test the sound"), play_alarm_sound, "link")
        self._history_button = create_button(_("History…"), on_history, "link")
        header = create_row((self.heading_label, 1), sound_button, self._history_button, self.acknowledge_button)
        self._rows_layout = create_column(spacing=4)
        scroll_area = create_scroll_area(create_column(self._rows_layout, STRETCH, spacing=0))
        self.setLayout(create_column(header, (scroll_area, 1), margin=MARGIN))

    def set_scale(self, scale: float) -> None:
        self._scale = scale

    def show_alarms(self, plant: Plant) -> None:
        records, error = self._monitor.alarm_records, self._monitor.error
        newest: dict[tuple[str, str], AlarmRecord] = {}  # earlier occurrences of an alarm are in the history
        for record in records:
            newest.setdefault((record.alarm.code, record.alarm.column), record)
        summaries = [console.summarize_alarm(plant, record) for record in newest.values()]
        if error:
            summaries.append(console.summarize_monitor_failure(error))
        while len(self.rows) < len(summaries):
            self.rows.append(row := AlarmRow())
            for label in row.findChildren(ScaledLabel):
                label.set_scale(self._scale)
            self._rows_layout.addWidget(row)
        for index, row in enumerate(self.rows):
            row.setVisible(index < len(summaries))
        for row, summary in zip(self.rows, summaries, strict=False):
            row.show_alarm(summary)
        count = sum(not record.cleared for record in records) + bool(error)
        idle_text = _("No active alarms") if self._monitor.status else _("Alarms")
        heading = _("Active alarms: {count}").format(count=count) if count else idle_text
        self.heading_label.show_text(heading, summaries[0].tone if count else "")
        is_unacknowledged = any(not record.acknowledged for record in records)
        self.acknowledge_button.setEnabled(is_unacknowledged or bool(error and not self._monitor.is_error_acknowledged))
        self._history_button.setEnabled(self._monitor.status is not None)


class AlarmHistoryDialog(QDialog):
    def __init__(self, parent: QWidget, plant: Plant, path: Path) -> None:
        super().__init__(parent)
        self.setWindowTitle(_("Alarm history"))
        self.resize(1100, 520)
        self.table_view, notice, runner = TableView(), Notice(), Runner(self)
        buttons = create_row(STRETCH, create_button(_("Close"), self.accept))
        self.setLayout(create_column(notice, (self.table_view, 1), buttons, margin=MARGIN))
        runner.finished.connect(lambda records: self.table_view.show_table(console.build_alarm_table(plant, records)))
        runner.failed.connect(notice.show_error)
        runner.run(read_alarm_records, path, limit=_MAX_HISTORY_ROWS)
        self.finished.connect(runner.close)
        self.finished.connect(self.deleteLater)
