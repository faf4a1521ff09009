"""The side panel of the Dosing tab: a summary and the actions of the log, the training and the model."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLayout, QWidget

from hydrogui.core.i18n import _
from hydrogui.presentation.dosing import SIMULATED_CAVEAT, describe_log_span, format_log_name, format_method_name
from hydrogui.storage.dosing_state import DosingState
from hydrogui.ui.tabs.dosing.training_panel import TrainingPanel
from hydrogui.ui.theme import SPACING
from hydrogui.ui.widgets.controls import create_button, create_label, set_tone
from hydrogui.ui.widgets.feedback import JobProgressBar
from hydrogui.ui.widgets.layout import STRETCH, create_column, create_row, create_side_panel
from hydrogui.workers.runner import Runner


class Sidebar(QWidget):
    open_log_requested = Signal()
    train_requested = Signal()
    open_model_requested = Signal()
    save_model_requested = Signal()
    export_requested = Signal()
    use_model_requested = Signal()

    def __init__(self, training_runner: Runner, study_action: QWidget, report_action: QWidget) -> None:
        super().__init__()
        self._log_label, self._span_label = create_label(wrap=True), create_label(role="secondary", wrap=True)
        self._simulated_label = create_label(_(SIMULATED_CAVEAT), wrap=True)
        set_tone(self._simulated_label, "warning")
        self.training_panel, self._model_label = TrainingPanel(), create_label(role="secondary", wrap=True)
        self.train_button = create_button(_("Train"), self.train_requested.emit, "primary", "play")
        self.train_button.setToolTip(_("Train and test a model (F5)"))
        save_button = create_button(_("Save…"), self.save_model_requested.emit)
        save_button.setToolTip(_("A self-contained model file for operators to open in What-if"))
        export_button = create_button(_("Export…"), self.export_requested.emit)
        export_button.setToolTip(_("The evaluation as a Word bulletin or an Excel workbook"))
        use_button = create_button(_("Use it in What-if"), self.use_model_requested.emit, icon_name="arrow-right")
        self._model_buttons = (save_button, export_button, use_button)
        panel = create_side_panel(
            _create_heading(_("Log"), create_button(_("Open…"), self.open_log_requested.emit, "link"), top_margin=0),
            create_column(self._log_label, self._span_label, self._simulated_label, spacing=2),
            _create_heading(_("Training")),
            self.training_panel,
            self.train_button,
            JobProgressBar(training_runner),
            _create_heading(_("Model"), create_button(_("Open…"), self.open_model_requested.emit, "link")),
            self._model_label,
            create_row(save_button, export_button),
            use_button,
            report_action,
            study_action,
            STRETCH,
        )
        self.setLayout(create_column(panel))

    def show_state(self, state: DosingState) -> None:
        log, model = state.log, state.active_model
        self._log_label.setText(format_log_name(log) if log else _("No log has been read."))
        self._span_label.setText(describe_log_span(log) if log else "")
        self._simulated_label.setVisible(any(item.simulated for item in (log, model) if item))
        if model:
            methods = _(", ").join(map(format_method_name, state.ordered_models))
            log_name = format_log_name(model.recent_log)
            self._model_label.setText(_("{methods}, trained on {log}.").format(methods=methods, log=log_name))
        else:
            self._model_label.setText(_("None yet."))
        self.training_panel.setEnabled(log is not None)
        self.training_panel.show_settings(state.settings, log)
        for button in self._model_buttons:
            button.setEnabled(bool(state.models))


def _create_heading(text: str, *actions: QWidget, top_margin: int = SPACING) -> QLayout:
    row = create_row(create_label(text, "heading"), STRETCH, *actions)
    row.setContentsMargins(0, top_margin, 0, 0)
    return row
