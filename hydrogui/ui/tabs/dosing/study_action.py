"""The Dosing tab's action that exports the dosing study."""

from hydrogui.core.i18n import _
from hydrogui.ui.study import StudyAction, StudyDialog
from hydrogui.ui.tab import Tab
lazy from hydrogui.workers.study_jobs import write_dosing_study


class DosingStudyAction(StudyAction):
    def __init__(self, tab: Tab) -> None:
        super().__init__(tab, self.open_dialog)

    def open_dialog(self) -> StudyDialog | None:
        if self._tab.project.dosing.value.log is None:
            self._tab.notice.show_message(_("Open the plant's log first: the study trains both methods on it."))
            return None
        dialog = StudyDialog(self._tab)
        introduction = _(
            "Writes study.docx, study.xlsx and figures/: the paper's Figures 2 to 5 and Table 1, for the published "
            "and the guarded method. Both are trained with this tab's settings, on the steps before the test period."
        )
        dialog.build_layout(introduction, dialog.create_figure_form())
        dialog.accepted.connect(lambda: self._start_study(dialog))
        dialog.open()
        return dialog

    def _start_study(self, dialog: StudyDialog) -> None:
        state = self._tab.project.dosing.value
        models = [model for model in state.evaluated_models if state.is_up_to_date(model)]
        settings = state.build_training_settings(), dialog.figure_settings
        self.start_job(
            write_dosing_study, dialog.directory, state.log, state.plant, *settings, state.list_logged_trials(), models
        )
