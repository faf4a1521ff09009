"""Recomputes the dose advice whenever the model or the readings change."""

from dataclasses import replace
from datetime import datetime
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QGraphicsOpacityEffect, QWidget

from hydrogui.core.dosing import DosingModel, JarTest, WhatIfResult, is_stale, run_what_if, select_similar_jar_tests
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.timeseries import ProcessLog
from hydrogui.presentation.dosing import SIMULATED_CAVEAT, build_similar_hours_table, format_log_name
from hydrogui.state.project import Project
from hydrogui.storage.dosing_state import DosingState
from hydrogui.ui.advice_tab import AdviceTab
from hydrogui.ui.tabs.what_if.advice_card import AdviceCard
from hydrogui.ui.tabs.what_if.dose_explorer import DoseExplorer
from hydrogui.ui.tabs.what_if.jar_test_dialog import JarTestDialog
from hydrogui.ui.tabs.what_if.readings_form import ReadingsForm
from hydrogui.ui.tabs.what_if.response_curves_view import ResponseCurvesView
from hydrogui.ui.tabs.what_if.shift_log_page import ShiftLogPage
from hydrogui.ui.tabs.what_if.source_panel import SourcePanel
from hydrogui.ui.tabs.what_if.table_pages import JarTestsPage, ScenariosPage, TablePage
from hydrogui.ui.theme import MARGIN, SPACING
from hydrogui.ui.widgets.controls import create_button, create_label, create_recent_file_links, set_tone
from hydrogui.ui.widgets.feedback import EmptyState, JobProgressBar
from hydrogui.ui.widgets.layout import (
    STRETCH,
    create_card,
    create_column,
    create_frame,
    create_row,
    create_side_panel,
    create_stack,
    create_tab_widget,
)
from hydrogui.workers.dosing_jobs import load_shift_report

_RECOMPUTE_INTERVAL_MS = 60_000  # readings become stale even if nothing changes
_DIM_DELAY_MS = 200


class WhatIfTab(AdviceTab):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self.model: DosingModel | None = None
        self.result: WhatIfResult | None = None
        self._log: ProcessLog | None = None  # the monitor's, or else the project's if the model was trained on it
        self._is_live = False
        self._shown_state: DosingState | None = None
        self._is_result_outdated = True
        self.advice_runner = self.create_runner(self._show_result)
        self.advice_runner.failed.connect(self._clear_result)
        self.advice_runner.cancelled.connect(self._clear_result)
        workspace = create_row(self._create_side_panel())
        self._stack = create_stack(self._create_empty_state(), workspace)
        # Laid out in a later event loop iteration, so that opening the tab does not block the window.
        QTimer.singleShot(2, self, partial(workspace.addWidget, self._create_results_view(), 1))
        job_bar = JobProgressBar(self.model_runner, self.export_runner)
        self.setLayout(create_column(self.notice, (self._stack, 1), job_bar, margin=MARGIN))
        project.dosing.changed.connect(self.invalidate)
        self.readings_form.edited.connect(self._on_readings_edited)
        self.readings_form.submitted.connect(self.run)
        self.monitor.updated.connect(self.invalidate)
        self.dose_explorer.dose_changed.connect(self._update_curves)
        self._dim_effects = []
        for widget in (self.advice_card, self.dose_explorer, self.curves_view):
            self._dim_effects.append(effect := QGraphicsOpacityEffect(self, opacity=0.3))
            effect.setEnabled(False)
            widget.setGraphicsEffect(effect)
        self._dim_timer = QTimer(self, singleShot=True, interval=_DIM_DELAY_MS)
        self._dim_timer.timeout.connect(self._set_dimmed)
        recompute_timer = QTimer(self)
        recompute_timer.timeout.connect(self.recompute_latest_advice)
        recompute_timer.start(_RECOMPUTE_INTERVAL_MS)

    def _create_empty_state(self) -> EmptyState:
        links = create_recent_file_links("models", 4, self.open_files)
        self._train_button = create_button(_("Train one"), lambda: self.navigation_requested.emit("dosing"))
        return EmptyState(
            "flask-outline",
            _("What dose does today's water need?"),
            _("Open the model trained for your plant. It only advises, and never sets the plant's controls."),
            create_button(_("Open a model…"), self.prompt_files, "primary", "folder-open-outline"),
            self._train_button,
            footer=create_column(*links, spacing=0) if links else None,
        )

    def hide_engineer_controls(self) -> None:
        self._train_button.hide()

    def _create_side_panel(self) -> QWidget:
        self._plant_label = create_label(role="heading", wrap=True)
        self._simulated_label = create_label(_(SIMULATED_CAVEAT), wrap=True)
        set_tone(self._simulated_label, "warning")
        self.readings_form = ReadingsForm(self._get_time)
        self.source_panel = SourcePanel(self.monitor, self.prompt_source)
        open_button = create_button(_("Open…"), self.prompt_files, "link", tooltip=_("Open another model"))
        header, footer = create_row((self._plant_label, 1), open_button), create_column(self.source_panel)
        return create_side_panel(header, self._simulated_label, self.readings_form, STRETCH, footer=footer)

    def _create_results_view(self) -> QWidget:
        self.advice_card, self.dose_explorer = AdviceCard(self.record_dose), DoseExplorer(self.pin_scenario)
        hint = _("What was dosed in the most similar water of the training period, and what came of it.")
        self.curves_view, self.similar_hours_page = ResponseCurvesView(), TablePage(hint)
        self.scenarios_page, self.shift_log_page = ScenariosPage(self.project.dosing), ShiftLogPage(self.export)
        self.jar_tests_page = JarTestsPage(self.project.dosing, self.add_jar_test)
        self.pages = create_tab_widget(
            (_("Curves"), self.curves_view),
            (_("Similar hours"), self.similar_hours_page),
            (_("Pinned"), self.scenarios_page),
            (_("Jar tests"), self.jar_tests_page),
            (_("Shift log"), self.shift_log_page),
        )
        pages_card = create_card(self.pages, margin=SPACING // 2)
        return create_frame(create_column(self.advice_card, self.dose_explorer, (pages_card, 1)))

    def refresh(self) -> None:
        model = self.state.active_model
        self._stack.setCurrentIndex(int(model is not None))
        if model is None:
            return
        if model is not self.model:
            self._set_model(model)
        self._update_log(model)
        self.source_panel.show_source(model)
        if self.state is not self._shown_state:
            self._shown_state = self.state
            self.scenarios_page.show_model(model)
            self.jar_tests_page.show_model(model)
            self._update_curves()

    def _set_model(self, model: DosingModel) -> None:
        self.model, self._is_live = model, False
        self._log = log = self.state.find_training_log(model)
        self._clear_result(message=_("Computing the dose…"))
        self._plant_label.setText(model.plant.name or format_log_name(model.recent_log))
        self._simulated_label.setVisible(model.simulated)
        # A stale training or sample log starts in "past" mode. An operator starts in "latest" and gets the warning.
        is_offline = not self.monitor.is_monitoring(model) and (log is not None or model.simulated)
        mode = "past" if is_offline and is_stale(log or model.recent_log, datetime.now()) else "latest"
        self.readings_form.show_model(model, log, mode)
        self.run()

    def _get_live_log(self) -> ProcessLog | None:
        status = self.monitor.status if self.monitor.is_monitoring(self.model) else None
        return status.log if status and len(status.log) else None

    def _update_log(self, model: DosingModel) -> None:
        live_log, training_log = self._get_live_log(), self.state.find_training_log(model)
        if (log := live_log or training_log) is self._log:
            return
        is_first_live_log, form = live_log is not None and not self._is_live, self.readings_form
        self._log, self._is_live = log, live_log is not None
        form.show_log(log)
        if is_first_live_log:
            form.mode_selector.select_value("latest")
        elif form.mode == "latest" and self._is_live:
            self.recompute_latest_advice()
        elif form.mode != "typed" and not form.is_typing and not self._is_live:
            self.run()

    def _get_time(self) -> datetime:
        return self.monitor.get_time() if self.monitor.is_monitoring(self.model) else datetime.now()

    def recompute_latest_advice(self) -> None:
        is_busy = self.advice_runner.is_busy or self.readings_form.is_typing
        if self.readings_form.mode == "latest" and not is_busy:
            self.run()

    def run(self) -> None:
        if self.model is None:
            return
        self.readings_form.update_latest_readings()
        try:
            query = self.readings_form.read_inputs()
        except InputError as error:
            self.advice_runner.cancel()
            self._clear_result(message=str(error))
            return
        status, is_unedited = self.monitor.status, not query.overrides and query.last_dose is None
        if status and status.advice and query.log is status.log and query.time is None and is_unedited:
            self.advice_runner.cancel()
            self._show_result(status.advice)
        else:
            trial = self.state.find_trial(query.now) if query.now else None
            self.advice_runner.run(run_what_if, self.model, replace(query, trial=trial))

    def _on_readings_edited(self) -> None:
        """Advice for other readings than those in the form must not be acted on, so it is dimmed after a delay."""
        self._is_result_outdated = True
        self.advice_card.record_button.setEnabled(False)
        if not self._dim_timer.isActive():
            self._dim_timer.start()

    def _set_dimmed(self, is_dimmed: bool = True) -> None:
        self._dim_timer.stop()
        for effect in self._dim_effects:
            effect.setEnabled(is_dimmed)

    def _clear_result(self, _error: object = None, message: str = "") -> None:
        self.result, self._is_result_outdated = None, True
        self._set_dimmed(False)
        self.advice_card.show_placeholder(message or _("There is no advice. Press F5 to recompute."))
        self.curves_view.clear()
        self.dose_explorer.hide()
        self.similar_hours_page.table_view.hide()
        self.readings_form.highlight_warnings(None)

    def _show_result(self, result: WhatIfResult) -> None:
        assert self.model is not None
        form = self.readings_form
        if form.is_typing:
            return
        if self._is_result_outdated:
            self.notice.clear()
        keep_dose = not self._is_result_outdated
        self.result, self._is_result_outdated = result, False
        self._set_dimmed(False)
        self.advice_card.show_result(self.model, result, form.describe_inputs(result), form.mode == "past")
        self.dose_explorer.show_result(self.model.plant, result, keep_dose)
        self.similar_hours_page.table_view.show_table(build_similar_hours_table(self.model.plant, result))
        form.highlight_warnings(result)
        self.dose_explorer.show()
        self.similar_hours_page.table_view.show()

    def _update_curves(self) -> None:
        if (model := self.model) and self.result:
            jar_tests = select_similar_jar_tests(model.plant, self.result, self.jar_tests_page.collect_tests(model))
            self.curves_view.show_curves(model.plant, self.result, self.dose_explorer.dose, jar_tests)

    def pin_scenario(self) -> None:
        if self.model and self.result and not self._is_result_outdated:
            self.scenarios_page.add_scenario(self.model, self.result, self.dose_explorer.dose)
            self.pages.setCurrentWidget(self.scenarios_page)

    def add_jar_test(self) -> None:
        if self.model and self.result:
            dialog = JarTestDialog(self, self.model.plant, self.result)
            dialog.submitted.connect(self._on_jar_test_submitted)
            dialog.submitted.connect(dialog.accept)
            dialog.open()

    def _on_jar_test_submitted(self, test: JarTest) -> None:
        assert self.model is not None
        self.jar_tests_page.add_test(self.model, test)
        self.pages.setCurrentWidget(self.curves_view)

    def record_dose(self) -> None:
        if self.model and self.result:
            dialog = self.open_dose_dialog(self.model.plant, self.result, self.dose_explorer.dose)
            dialog.recorded.connect(self.shift_log_page.reload_entries)

    def export(self) -> None:
        self.export_report(_("Shift log"), load_shift_report, self.shift_log_page.path)
