"""Shows the monitor's status, or else the ways to connect."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from hydrogui.core.dosing import DosingModel
from hydrogui.core.i18n import _
from hydrogui.presentation.dosing import SIMULATED_CAVEAT
from hydrogui.state.project import Project
from hydrogui.storage.alarm_history import get_alarm_history_path
from hydrogui.ui.advice_tab import AdviceTab
from hydrogui.ui.monthly_report_action import MonthlyReportAction
from hydrogui.ui.tabs.monitor.alarm_panel import AlarmHistoryDialog, AlarmPanel
from hydrogui.ui.tabs.monitor.connection_bar import ConnectionBar
from hydrogui.ui.tabs.monitor.instruction_card import InstructionCard
from hydrogui.ui.tabs.monitor.readings_view import ReadingsView
from hydrogui.ui.tabs.monitor.scaled_label import ScaledLabel
from hydrogui.ui.theme import MARGIN
from hydrogui.ui.widgets.controls import create_button, create_recent_file_links
from hydrogui.ui.widgets.feedback import EmptyState, JobProgressBar, Notice
from hydrogui.ui.widgets.layout import create_column, create_row, create_stack
lazy from hydrogui.ui.source_form import SourceDialog
lazy from hydrogui.workers.monitor_session import SimulatorCommand, load_sample_model
lazy from hydrogui.workers.report_jobs import ReportInputs

_DESIGN_SIZE = (1340, 640)  # pixels at which the fonts have their nominal sizes
_SCALE_RANGE = (0.7, 2.5)


class MonitorTab(AdviceTab):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._scale = 1.0
        self._sample_runner = self.create_runner(self._start_simulation)
        self._stack = create_stack(self._create_model_prompt(), self._create_source_prompt(), self._create_console())
        job_bar = JobProgressBar(self.model_runner, self._sample_runner, self.report_action.runner)
        self.setLayout(create_column(self.notice, (self._stack, 1), job_bar, margin=MARGIN))
        project.dosing.changed.connect(self.invalidate)
        self.monitor.updated.connect(self.invalidate)

    def _create_sample_button(self) -> QWidget:
        tooltip = _("Start a simulated plant on this computer, and practise a storm and a pump failure")
        return create_button(_("Try a live plant"), self.open_sample, tooltip=tooltip)

    def _create_model_prompt(self) -> EmptyState:
        links = create_recent_file_links("models", 4, self.open_files)
        return EmptyState(
            "monitor-dashboard",
            _("Watch the plant"),
            _("Open the model trained for your plant. It only advises, and never sets the plant's controls."),
            create_button(_("Open a model…"), self.prompt_files, "primary", "folder-open-outline"),
            self._create_sample_button(),
            footer=create_column(*links, spacing=0) if links else None,
        )

    def _create_source_prompt(self) -> EmptyState:
        links = create_recent_file_links("sources", 4, self.open_files)
        return EmptyState(
            "lan-connect",
            _("Where do the readings come from?"),
            _("Connect to OPC UA, Modbus or a database, or follow an export file. hydrogui only reads from them."),
            create_button(_("Set up a source…"), self.edit_source, "primary", "lan-connect"),
            create_button(_("Open a source or log…"), self.prompt_source),
            self._create_sample_button(),
            footer=create_column(*links, spacing=0) if links else None,
        )

    def _create_console(self) -> QWidget:
        self.report_action = MonthlyReportAction(self, self._get_report_inputs, self._start_retraining)
        self.connection_bar = ConnectionBar(self.monitor, self.edit_source, self.report_action)
        self.model_notice = Notice(create_button(_("Use the open model"), self.adopt_open_model))
        self.source_notice = Notice()
        self.instruction_card, self.readings_view = InstructionCard(self.record_dose), ReadingsView()
        self.alarm_panel = AlarmPanel(self.monitor, self.show_alarm_history)
        cards = create_row((self.instruction_card, 4), (self.alarm_panel, 5))
        notices = (self.model_notice, self.source_notice)
        console = QWidget()
        console.setLayout(create_column(self.connection_bar, *notices, (cards, 9), (self.readings_view, 11)))
        return console

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        scale = round(min(self.width() / _DESIGN_SIZE[0], self.height() / _DESIGN_SIZE[1]), 1)
        if (scale := min(max(scale, _SCALE_RANGE[0]), _SCALE_RANGE[1])) != self._scale:
            self._scale = scale
            self.alarm_panel.set_scale(scale)
            self.readings_view.set_scale(scale)
            for label in self.findChildren(ScaledLabel):
                label.set_scale(scale)

    def refresh(self) -> None:
        model, status, open_model = self.monitor.model, self.monitor.status, self.state.active_model
        self._stack.setCurrentIndex(2 if model else int(open_model is not None))
        if model is None:
            return
        self.connection_bar.show_connection()
        is_other_model = open_model and not (self.monitor.is_simulating or self.monitor.is_monitoring(open_model))
        message = _("The plant is still monitored with the previous model.")
        self.model_notice.show_message(message if is_other_model else "", "warning")
        warnings = [status.connection_error, *status.warnings] if status else []
        warnings += [_(SIMULATED_CAVEAT)] * (model.simulated and not self.monitor.is_simulating)
        self.source_notice.show_message(" ".join(warnings).strip(), "warning")
        self.alarm_panel.show_alarms(model.plant)
        if status and status.advice:
            self.instruction_card.show_advice(model, status.advice)
        else:
            self.instruction_card.show_placeholder(_("Waiting for readings"))
        self.readings_view.setVisible(status is not None)
        if status:
            self.readings_view.show_status(model.plant, status, self.monitor.trends)

    def run(self) -> None:
        self.monitor.request_poll()

    def edit_source(self) -> None:
        if model := self.monitor.model or self.state.active_model:
            path = self.monitor.source_path
            dialog = SourceDialog(self, model.plant, path if path and path.suffix.lower() == ".toml" else None)
            dialog.accepted.connect(lambda: self.monitor.connect_source(model, dialog.path, self.state))
            dialog.open()

    def adopt_open_model(self) -> None:
        if path := self.monitor.source_path:
            self.connect_source(path)

    def open_sample(self) -> None:
        """Start the simulated plant. A real plant's alarms are never interrupted for it."""
        if self.monitor.source_path:
            self.notice.show_message(_("Disconnect from the plant first, or start a second hydrogui."))
        elif (model := self.state.active_model) and model.simulated:
            self._start_simulation(model)
        else:
            self._sample_runner.run(load_sample_model)

    def _start_simulation(self, model: DosingModel) -> None:
        if self.state.active_model is None and (self.state.log is None or self.state.log.simulated):
            self.project.dosing.set(self.state.with_model(model))
        self.monitor.connect_source(model, None, self.state)

    def record_dose(self) -> None:
        if (model := self.monitor.model) and (status := self.monitor.status) and status.advice:
            dialog = self.open_dose_dialog(model.plant, status.advice, status.advice.dose)
            dialog.recorded.connect(self._set_simulated_dose)

    def _set_simulated_dose(self, dose: float) -> None:
        if self.monitor.is_simulating:
            self.monitor.send_simulator_command(SimulatorCommand("set_dose", (dose,)))

    def _get_report_inputs(self) -> ReportInputs | None:
        model, status = self.monitor.model, self.monitor.status
        if model is None or status is None:
            self.notice.show_message(_("Waiting for readings"))
            return None
        # A followed file may reach further back than the samples stored from it.
        path = self.monitor.source_path
        paths = [status.store_path, *([path] if path and path.suffix.lower() != ".toml" and path.is_file() else [])]
        return ReportInputs(model.plant, paths, model=model, trials=self.monitor.trials, now=status.time)

    def _start_retraining(self) -> None:
        self.navigation_requested.emit("dosing")
        if status := self.monitor.status:
            message = _("Open the stored samples, {file}, with the earlier logs. Then go to Recent weeks.")
            self.status_message_posted.emit(message.format(file=status.store_path))

    def hide_engineer_controls(self) -> None:
        self.report_action.on_retrain = None

    def show_alarm_history(self) -> None:
        if self.monitor.model and self.monitor.status:
            path = get_alarm_history_path(self.monitor.status.store_path)
            AlarmHistoryDialog(self, self.monitor.model.plant, path).open()
