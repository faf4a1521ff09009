"""The Trial page: plans and approves a dose trial, and shows its result once the log contains it."""

from datetime import datetime, time, timedelta
from typing import cast

from PySide6.QtCore import QDateTime, QSignalBlocker, Signal
from PySide6.QtWidgets import QDateTimeEdit, QMessageBox, QWidget

from hydrogui.core.dosing import DosingModel
from hydrogui.core.dosing.plant import Plant
from hydrogui.core.dosing.trials import (
    DEFAULT_TRIAL_DAYS,
    FLOOR_RANGE,
    MAX_TRIAL_DAYS,
    DoseTrial,
    TrialResult,
    analyze_trial,
    plan_trial,
    suggest_floor,
)
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.presentation import trials
from hydrogui.presentation.content import Section
from hydrogui.storage.dosing_state import DosingState
from hydrogui.storage.trial_file import TRIAL_SUFFIX, save_trial
from hydrogui.ui.tab import Tab
from hydrogui.ui.tabs.dosing.section_view import SectionView
from hydrogui.ui.theme import SPACING
from hydrogui.ui.widgets.controls import (
    ValueComboBox,
    commit_pending_edit,
    create_button,
    create_label,
    create_spin_box,
)
from hydrogui.ui.widgets.feedback import Notice
from hydrogui.ui.widgets.layout import STRETCH, create_column, create_frame, create_row
from hydrogui.workers.runner import Runner


class TrialPage(QWidget):
    training_requested = Signal()

    def __init__(self, tab: Tab) -> None:
        """`tab` provides the project and runs the exports."""
        super().__init__()
        self._tab, self._store = tab, tab.project.dosing
        self.plan: DoseTrial | None = None  # not yet approved
        self.result: TrialResult | None = None  # of the selected trial
        self._inputs: tuple[object, ...] = ()  # of the last update
        self._trials: tuple[DoseTrial, ...] | None = None
        self.runner, self.error_notice, self.view = Runner(self), Notice(), SectionView()
        self.trial_selector = ValueComboBox(tooltip=_("The approved trials")).fit_to_contents()
        self.start_edit = QDateTimeEdit(displayFormat="yyyy-MM-dd HH:mm", calendarPopup=True)
        self.start_edit.setKeyboardTracking(False)
        self.days_box = create_spin_box(1, MAX_TRIAL_DAYS, DEFAULT_TRIAL_DAYS)
        low, high = (round(100 * bound) for bound in FLOOR_RANGE)
        self.floor_box = create_spin_box(low, high, high, " %", _("The lowest dose, as a share of the table's"))
        self.approve_button = create_button(_("Approve"), self._approve_plan, "primary", "check")
        self.stop_button = create_button("", self._stop_trial)
        self.save_button = create_button(_("Save for operators…"), self._save_trial)
        self.export_button = create_button(_("Export…"), self._export_report)
        self.table_button = create_button(_("Table to print…"), self._export_dose_table)
        self.train_button = create_button(_("Retrain with this trial"), self.training_requested.emit, "primary", "play")
        fields = {_("Start"): self.start_edit, _("Duration (days)"): self.days_box, _("Floor"): self.floor_box}
        for text, field in fields.items():
            field.setAccessibleName(text)
        self._form = create_frame(create_row(*(item for text in fields for item in (create_label(text), fields[text]))))
        buttons = (self.stop_button, self.save_button, self.export_button, self.table_button, self.train_button)
        header = create_row(self.trial_selector, self._form, STRETCH, *buttons, self.approve_button)
        self.setLayout(
            create_column(create_column(header, self.error_notice, margin=SPACING), (self.view, 1), spacing=0)
        )
        self.runner.finished.connect(self._on_job_finished)
        self.runner.failed.connect(self._on_job_failed)
        self.trial_selector.value_selected.connect(self._update_content)
        for signal in (self.start_edit.dateTimeChanged, self.days_box.valueChanged, self.floor_box.valueChanged):
            signal.connect(self._update_content)

    @property
    def _model(self) -> DosingModel:
        return cast(DosingModel, self._store.value.active_model)

    @property
    def _plant(self) -> Plant:
        """The plant that a result from the project's log refers to, or else the model's."""
        state = self._store.value
        is_logged = self.trial_selector.value in state.list_logged_trials()
        return state.plant if state.plant and is_logged else self._model.plant

    def show_state(self, state: DosingState) -> None:
        if (known_trials := state.list_trials(self._model.plant)) != self._trials:
            added = [trial for trial in known_trials if trial not in (self._trials or ())]
            self._trials = known_trials
            options: dict[DoseTrial | None, str] = {
                trial: f"{trial.start:%Y-%m-%d} – {trial.end:%m-%d}" for trial in known_trials
            }
            self.trial_selector.set_options(options | {None: _("New trial")})
            self.trial_selector.set_value(added[-1] if added else None)
            self._reset_form(known_trials)
        self._update_content()

    def _reset_form(self, known_trials: tuple[DoseTrial, ...]) -> None:
        tomorrow = datetime.combine(datetime.now().date() + timedelta(days=1), time())
        with QSignalBlocker(self.start_edit), QSignalBlocker(self.floor_box):
            self.start_edit.setDateTime(cast(QDateTime, max([tomorrow, *(trial.end for trial in known_trials)])))
            self.floor_box.setValue(round(100 * suggest_floor(self._model.trials)))

    def _update_content(self) -> None:
        state, trial = self._store.value, self.trial_selector.value
        start = cast(datetime, self.start_edit.dateTime().toPython())
        options = (start, self.days_box.value(), self.floor_box.value() / 100, state.settings.seed, self._trials)
        if (inputs := (self._model, state.log, state.plant, trial, options)) == self._inputs:
            return
        self._inputs, self.plan, self.result = inputs, None, None
        self.error_notice.clear()
        self.runner.cancel()
        if trial is None:
            self.runner.run(plan_trial, self._model, *options)
        elif trial in state.list_logged_trials():
            self.runner.run(analyze_trial, trial, state.log, state.plant)
        elif trial in self._model.trials:
            self._on_job_finished(self._model.trial_results[self._model.trials.index(trial)])
        elif not trial.block_count:
            self.view.show_section(Section("", []), [(_("This trial was stopped before it began."), "info")])
        else:
            text = _(
                "Approved. Monitor tells the operator each block's dose. For another computer, press “Save for "
                "operators…” and open that file there with the model. To see the result, open a log that contains the "
                "trial and the months before it."
            )
            self.view.show_section(trials.build_plan_section(trial, self._plant), [(text, "good")])
        self._update_buttons()

    def _on_job_finished(self, output: DoseTrial | TrialResult) -> None:
        if isinstance(output, DoseTrial):
            self.plan = output
            text = _("A dose trial measures what lower doses do. Nothing changes until you approve this plan.")
            self.view.show_section(trials.build_plan_section(output, self._plant), [(text, "info")])
        else:
            self.result = output
            findings = trials.describe_trial_findings(output, self._plant)
            self.view.show_section(trials.build_result_section(output, self._plant), findings)
        self._update_buttons()

    def _on_job_failed(self, error: Exception) -> None:
        self.view.show_section(Section("", []))
        self.error_notice.show_error(error)

    def _update_buttons(self) -> None:
        trial, result, now = self.trial_selector.value, self.result, datetime.now()
        is_open = trial in self._store.value.trials and not (result and result.is_complete)
        is_learned = result is not None and any(
            (item.trial, item.analyzed_until) == (trial, result.analyzed_until) for item in self._model.trial_results
        )
        self._form.setVisible(trial is None)
        self.approve_button.setVisible(trial is None)
        self.approve_button.setEnabled(self.plan is not None)
        self.stop_button.setVisible(trial in self._store.value.trials and not is_learned)
        self.stop_button.setText(_("Stop…") if _is_stoppable(trial, now) else _("Remove…"))
        self.save_button.setVisible(is_open)
        self.export_button.setEnabled(bool(trial or self.plan))
        self.table_button.setVisible(bool(result and result.is_complete and result.revised_table))
        self.train_button.setVisible(bool(result and result.is_complete and not is_learned))

    def _approve_plan(self) -> None:
        commit_pending_edit(self)  # an edit discards `plan`, so that only the plan on display can be approved
        if self.plan:
            try:
                self._store.set(self._store.value.with_trial(self.plan))
            except InputError as error:
                self.error_notice.show_error(error)

    def _stop_trial(self) -> None:
        """A stopped trial is kept, even without any blocks, so that it can replace the operators' copy."""
        trial, state, now = self.trial_selector.value, self._store.value, datetime.now().replace(microsecond=0)
        question = _("Remove this trial from the project? Training will no longer learn from it.")
        if is_stoppable := _is_stoppable(trial, now):
            question = _("Stop this trial now? Then save it for the operators again, and open it on their computers.")
        if QMessageBox.question(self, "hydrogui", question) == QMessageBox.StandardButton.Yes:
            self._store.set(state.with_trial(trial.stop_at(now)) if is_stoppable else state.without_trial(trial))

    def _format_file_name(self) -> str:
        trial = cast(DoseTrial, self.trial_selector.value or self.plan)
        return _("Dose trial {date}").format(date=trial.start.date())

    def _save_trial(self) -> None:
        filters = {_("Dose trial"): f"*{TRIAL_SUFFIX}"}
        self._tab.export_file(self._format_file_name(), filters, save_trial, self.trial_selector.value)

    def _export_report(self) -> None:
        build = trials.build_trial_report if self.result else trials.build_plan_report
        subject = self.result or self.trial_selector.value or self.plan
        self._tab.export_report(self._format_file_name(), build, subject, self._plant, allow_docx=True)

    def _export_dose_table(self) -> None:
        self._tab.export_report(
            _("Dose table"), trials.build_dose_table_report, self.result, self._plant, allow_docx=True
        )


def _is_stoppable(trial: DoseTrial | None, now: datetime) -> bool:
    return trial is not None and trial.end > max(now, trial.start)
