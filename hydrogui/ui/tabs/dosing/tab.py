"""Connects the log loader, the training job and the pages of the Dosing tab."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce
from pathlib import Path

from PySide6.QtCore import QTimer

from hydrogui.core.dosing import DosingModel, ModelComparison, TrainingSettings
from hydrogui.core.dosing.plant import PlantDraft, create_draft
from hydrogui.core.dosing.trials import DoseTrial
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables.logs import AmbiguousLogError
from hydrogui.presentation.dosing import UPDATED_MODEL_CAVEAT, format_log_name, write_evaluation_report
from hydrogui.state.preferences import add_recent_file
from hydrogui.state.project import Project
from hydrogui.storage.dosing_state import DosingState
from hydrogui.storage.model_file import MODEL_SUFFIX, load_model
from hydrogui.storage.plant_file import write_plant
from hydrogui.storage.trial_file import TRIAL_SUFFIX, load_trial
from hydrogui.ui.monthly_report_action import MonthlyReportAction
from hydrogui.ui.tab import Tab
from hydrogui.ui.tabs.dosing.log_loader import LogLoader
from hydrogui.ui.tabs.dosing.pages import DosingPages
from hydrogui.ui.tabs.dosing.plant_page import PlantPage
from hydrogui.ui.tabs.dosing.retraining_page import RetrainingPage
from hydrogui.ui.tabs.dosing.sidebar import Sidebar
from hydrogui.ui.tabs.dosing.study_action import DosingStudyAction
from hydrogui.ui.tabs.dosing.trial_page import TrialPage
from hydrogui.ui.theme import MARGIN, SPACING
from hydrogui.ui.widgets.controls import commit_pending_edit, create_button
from hydrogui.ui.widgets.dosing_dialogs import add_model_with_confirmation, prompt_for_logs, prompt_for_model
from hydrogui.ui.widgets.feedback import EmptyState, JobProgressBar, Notice
from hydrogui.ui.widgets.file_dialogs import prompt_open_paths
from hydrogui.ui.widgets.layout import create_card, create_column, create_row, create_stack
from hydrogui.workers.dosing_jobs import export_model, retrain_active_model, train_methods
lazy from hydrogui.workers.report_jobs import ReportInputs


class DosingTab(Tab):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self.loader = LogLoader(project.dosing, self)
        self.training_runner = self.create_runner(self._on_models_trained)
        self._model_runner, self._model_path = self.create_runner(self._on_model_loaded), Path()
        self._trial_runner = self.create_runner(self._on_trial_loaded)
        self._has_draft = False
        self._is_training_queued = False  # training starts once the log has been read
        page_factories = {
            "plant": self._create_plant_page,
            "trial": self._create_trial_page,
            "recent": self._create_retraining_page,
        }
        self.pages = DosingPages(page_factories, self.training_runner)
        self.study_action = DosingStudyAction(self)
        self.report_action = MonthlyReportAction(self, self._get_report_inputs, self.show_retraining)
        self._sidebar = Sidebar(self.training_runner, self.study_action, self.report_action)
        self.training_panel, self.train_button = self._sidebar.training_panel, self._sidebar.train_button
        self._date_order_buttons = [
            create_button(_("Day first"), partial(self._set_date_order, day_first=True)),
            create_button(_("Month first"), partial(self._set_date_order, day_first=False)),
        ]
        self._revert_button = create_button(_("Discard these changes"), self.loader.revert_draft)
        self.error_notice, self.stale_notice = Notice(*self._date_order_buttons, self._revert_button), Notice()
        self.settings_notice = Notice(create_button(_("Apply to the model"), self._update_models))
        pages_card = create_card(self.pages, margin=SPACING // 2)
        results = create_column(self.error_notice, self.settings_notice, (pages_card, 1), self.stale_notice)
        self._stack = create_stack(self._create_empty_state(), create_row(self._sidebar, (results, 1)))
        runners = (self.loader.open_runner, self.loader.read_runner, self._model_runner, self.export_runner)
        self.job_bar = JobProgressBar(*runners, self.report_action.runner)
        self.setLayout(create_column(self.notice, (self._stack, 1), self.job_bar, margin=MARGIN))
        self._connect_signals()
        if self.state.plant:
            self._preload_plant_page()

    def _preload_plant_page(self) -> None:
        QTimer.singleShot(2, self, partial(self.pages.get_page, "plant"))

    def _create_empty_state(self) -> EmptyState:
        return EmptyState(
            "water-check-outline",
            _("Train a dosing model on your plant's log"),
            _(
                "Open a SCADA export or shift sheets with raw water, the coagulant dose and outlet water: one file "
                "or many, CSV or Excel. You will see whether the log shows what the dose does before anyone relies "
                "on it."
            ),
            create_button(_("Open a log…"), self.prompt_files, "primary", "folder-open-outline"),
            create_button(_("Try the sample"), self.open_sample, tooltip=_("Thirteen months of a simulated plant")),
            create_button(_("Open a model…"), self._prompt_for_model),
        )

    def _connect_signals(self) -> None:
        self.project.dosing.changed.connect(self.invalidate)
        self._sidebar.open_log_requested.connect(self.prompt_files)
        self._sidebar.train_requested.connect(self.run)
        self._sidebar.open_model_requested.connect(self._prompt_for_model)
        self._sidebar.save_model_requested.connect(self.save_model)
        self._sidebar.export_requested.connect(self.export)
        self._sidebar.use_model_requested.connect(lambda: self.navigation_requested.emit("what_if"))
        self.export_runner.finished.connect(self._add_recent_model)
        self.training_panel.settings_changed.connect(self._on_settings_changed)
        self.loader.draft_loaded.connect(self._show_draft)
        self.loader.origin_changed.connect(self._show_origin)
        self.loader.draft_rejected.connect(self._on_draft_rejected)
        self.loader.committed.connect(self._on_draft_committed)
        self.loader.open_runner.failed.connect(self.notice.show_error)
        self.loader.open_runner.busy_changed.connect(self._on_loader_busy_changed)
        self.loader.read_runner.busy_changed.connect(self._on_loader_busy_changed)
        self.pages.cleaning_runner.failed.connect(self.notice.show_error)
        self.pages.currentChanged.connect(self._update_stale_notice)
        self.training_runner.busy_changed.connect(self.invalidate)

    @property
    def state(self) -> DosingState:
        return self.project.dosing.value

    def refresh(self) -> None:
        state = self.state
        if state.plant and not self._has_draft:
            self.loader.files = state.log_files
            self._show_draft(create_draft(state.plant), select_page=not state.models)
            if state.models:
                self.pages.select_page("verdict")
        elif draft := self.loader.take_model_draft():
            self._show_draft(draft, select_page=False)
            self.error_notice.clear()
            self.pages.select_page("verdict")
        self._stack.setCurrentIndex(int(self._has_draft or bool(state.models)))
        self._sidebar.show_state(state)
        self.pages.show_state(state, self._has_draft)
        self._update_stale_notice()
        self._update_train_button()
        text = _("The limits or coagulant settings on the Plant page differ from the model's, which the advice uses.")
        self.settings_notice.show_message(text if state.compare_operating_settings() == "different" else "", "warning")

    def _update_models(self) -> None:
        if self.state.plant:
            self.project.dosing.set(self.state.with_updated_models(self.state.plant))

    def _update_train_button(self) -> None:
        is_busy = self.training_runner.is_busy or self.loader.open_runner.is_busy
        self.train_button.setEnabled(self.state.log is not None and self.loader.is_committed and not is_busy)

    def _update_stale_notice(self) -> None:
        shows_model = (
            self.pages.current_key not in ("plant", "cleaning", "trial", "recent") and not self.training_runner.is_busy
        )
        models, texts = self.state.ordered_models if shows_model else (), []
        if not all(map(self.state.is_up_to_date, models)):
            texts.append(
                _("The log, its description, the jar tests or the settings have changed since this was trained.")
            )
        if any(model.trained_plant for model in models):
            texts.append(_(UPDATED_MODEL_CAVEAT))
        self.stale_notice.show_message(" ".join(texts), "warning")

    def _show_origin(self, text: str, tone: str) -> None:
        (self.plant_page.origin_notice if self._has_draft else self.notice).show_message(text, tone)

    def prompt_files(self) -> None:
        self.open_files(prompt_for_logs(self))

    def _prompt_for_model(self) -> None:
        if paths := prompt_for_model(self):
            self._open_model(paths[0])

    def _prompt_for_plant(self) -> None:
        self.open_files(prompt_open_paths(self, _("Open a plant description"), {_("Plant description"): "*.toml"}))

    def open_files(self, paths: Sequence[Path]) -> None:
        """Open any combination of logs, a plant description, a model and a dose trial."""
        self.notice.clear()
        paths_by_suffix = {path.suffix.lower(): path for path in paths}
        if MODEL_SUFFIX in paths_by_suffix:
            self._open_model(paths_by_suffix[MODEL_SUFFIX])
        if TRIAL_SUFFIX in paths_by_suffix:
            self._trial_runner.run(load_trial, paths_by_suffix[TRIAL_SUFFIX])
        log_paths = sorted(path for path in paths if path.suffix.lower() not in (MODEL_SUFFIX, TRIAL_SUFFIX, ".toml"))
        self.loader.open_files(log_paths, paths_by_suffix.get(".toml"))

    def open_sample(self) -> None:
        self.notice.clear()
        self.loader.open_sample()

    def _create_plant_page(self) -> PlantPage:
        page = PlantPage(self._prompt_for_plant, self.save_plant)
        page.edited.connect(lambda: self._submit_draft(self.loader.apply_draft))
        self.loader.dose_range_estimated.connect(page.show_dose_range)
        page.file_layout_changed.connect(lambda: self._submit_draft(self.loader.resurvey_files))
        return page

    def _create_trial_page(self) -> TrialPage:
        page = TrialPage(self)
        page.training_requested.connect(self._train_on_whole_log)
        return page

    def _get_report_inputs(self) -> ReportInputs | None:
        state = self.state
        if state.log is None or state.plant is None:
            self.notice.show_message(_("Open the plant's log first."))
            return None
        is_same_plant = state.compare_operating_settings() != "incompatible"
        inputs = ReportInputs(state.plant, model=state.active_model if is_same_plant else None, trials=state.trials)
        if state.log_files:  # the project has only the step means
            return replace(inputs, paths=list(map(Path, state.log_files.paths)))
        return replace(inputs, log=state.log)

    def show_retraining(self) -> None:
        self.pages.select_page("recent")

    def _create_retraining_page(self) -> RetrainingPage:
        page = RetrainingPage(self.project.dosing)
        page.retraining_requested.connect(self._retrain_model)
        return page

    @property
    def plant_page(self) -> PlantPage:
        return self.pages.get_page("plant")

    def _show_draft(self, draft: PlantDraft, select_page: bool = True) -> None:
        self._has_draft, files = True, self.loader.files
        self.plant_page.show_draft(draft, files.survey if files else None, self.loader.column_medians)
        if select_page:
            self.pages.select_page("plant")
            QTimer.singleShot(0, self, self.invalidate)

    def _submit_draft(self, handle_draft: Callable[[PlantDraft], None]) -> None:
        """Pass the form's draft to `handle_draft`, and show any `InputError`."""
        try:
            handle_draft(self.plant_page.read_draft())
        except InputError as error:
            self.loader.reject_draft(error)

    def _on_draft_rejected(self, error: Exception) -> None:
        self._is_training_queued = False
        for button in self._date_order_buttons:
            button.setVisible(isinstance(error, AmbiguousLogError) and error.option == "date_order")
        self._revert_button.setVisible(self.state.log is not None or bool(self.state.models))
        if isinstance(error, AmbiguousLogError):
            self.error_notice.show_message(error.text, "warning")
        else:
            self.error_notice.show_error(error)
        self._update_train_button()

    def _set_date_order(self, day_first: bool) -> None:
        self.plant_page.file_layout_form.selectors["day_first"].set_value(day_first)
        self._submit_draft(self.loader.apply_draft)

    def _on_loader_busy_changed(self, is_busy: bool) -> None:
        if is_busy:
            self._preload_plant_page()
        if is_busy and self.loader.read_runner.is_busy:
            self.error_notice.clear()
        self._update_train_button()

    def _on_draft_committed(self) -> None:
        self.error_notice.clear()
        self._update_train_button()
        if self._is_training_queued:
            self.run()

    def _on_settings_changed(self, settings: TrainingSettings) -> None:
        self.project.dosing.update(settings=settings)

    def run(self) -> None:
        commit_pending_edit(self)
        self._is_training_queued = self.loader.read_runner.is_busy
        if self.train_button.isEnabled():
            state, methods = self.state, self.training_panel.methods
            if "guarded" in state.models and not state.is_up_to_date(state.models["guarded"]):
                methods = tuple(dict.fromkeys(("guarded", *methods)))  # else the published model would replace it
            self.notice.clear()
            settings, trials = state.build_training_settings(), state.list_logged_trials()
            self.training_runner.run(train_methods, state.log, state.plant, settings, methods, trials)
            self.pages.show_new_training()

    def _clear_test_start(self) -> None:
        self.project.dosing.update(settings=replace(self.state.settings, test_from=None))

    def _train_on_whole_log(self) -> None:
        self._clear_test_start()
        self.run()

    def _retrain_model(self) -> None:
        if self.train_button.isEnabled():
            self._clear_test_start()
            self.notice.clear()
            self.training_runner.run(retrain_active_model, self.state)
            self.pages.show_new_training()

    def _on_models_trained(self, result: list[DosingModel] | tuple[DosingModel, ModelComparison]) -> None:
        if isinstance(result, tuple):
            self.project.dosing.set(self.state.with_retrained_model(*result))
        else:
            self.project.dosing.set(reduce(DosingState.with_model, result, self.state))
        self.pages.select_page("recent" if isinstance(result, tuple) else "verdict")

    def _on_trial_loaded(self, trial: DoseTrial) -> None:
        try:
            self.project.dosing.set(self.state.with_trial(trial))
        except InputError as error:
            self.notice.show_error(error)
            return
        if self.state.models:
            self.pages.select_page("trial")

    def _open_model(self, path: Path) -> None:
        self._model_path = path
        self._model_runner.run(load_model, path)

    def _on_model_loaded(self, model: DosingModel) -> None:
        add_model_with_confirmation(self, self.project.dosing, model, self._model_path)
        self.pages.select_page("verdict")

    def _suggest_file_name(self) -> str:
        model = self.state.active_model
        plant, log = (model.plant, model.recent_log) if model else (self.state.plant, self.state.log)
        return (plant.name or Path(format_log_name(log)).stem) if plant and log else "plant"

    def save_plant(self) -> None:
        name, filters = self._suggest_file_name(), {_("Plant description"): "*.toml"}
        self._submit_draft(lambda draft: self.export_file(name, filters, write_plant, draft.to_plant()))

    def save_model(self) -> None:
        if model := self.state.active_model:
            self.export_file(self._suggest_file_name(), {_("Dosing model"): f"*{MODEL_SUFFIX}"}, export_model, model)

    def _add_recent_model(self, path: Path | None) -> None:
        if path:  # of the export jobs, only `export_model` returns a path
            add_recent_file("models", path)

    def export(self) -> None:
        if not self.state.models:
            self.status_message_posted.emit(_("Train or open a model first."))
            return
        filters = {_("Word bulletin"): "*.docx", _("Excel workbook"): "*.xlsx"}
        name = _("{plant} dosing evaluation").format(plant=self._suggest_file_name())
        models = self.state.evaluated_models
        self.export_file(name, filters, write_evaluation_report, models, not all(map(self.state.is_up_to_date, models)))
