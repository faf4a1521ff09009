"""The pages of the Dosing tab. Each is created on first use and updated only while it is current."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QWidget

from hydrogui.core.dosing.preprocessing import CleanedLog, clean_log
from hydrogui.core.i18n import _
from hydrogui.presentation.dosing import report
from hydrogui.storage.dosing_state import DosingState
from hydrogui.ui.tabs.dosing.cleaning_view import CleaningView
from hydrogui.ui.tabs.dosing.section_view import SectionView
from hydrogui.ui.tabs.dosing.training_view import TrainingView
from hydrogui.ui.widgets.lazy_tab_widget import LazyTabWidget
from hydrogui.workers.runner import Runner


class DosingPages(LazyTabWidget):
    def __init__(self, page_factories: Mapping[str, Callable[[], QWidget]], training_runner: Runner) -> None:
        """`page_factories` create the pages that edit the project: "plant", "trial" and "recent"."""
        super().__init__(
            {
                "plant": (_("Plant"), page_factories["plant"]),
                "cleaning": (_("Readings"), CleaningView),
                "training": (_("Training"), TrainingView),
                "verdict": (_("Verdict"), SectionView),
                "accuracy": (_("Test period"), SectionView),
                "response": (_("Dose response"), lambda: SectionView(charts_per_row=3)),
                "trial": (_("Trial"), page_factories["trial"]),
                "recent": (_("Recent weeks"), page_factories["recent"]),
            }
        )
        self._state = DosingState()
        self._inputs_by_page: dict[str, tuple[object, ...]] = {}  # as of each page's last update
        self._training_runner = training_runner
        training_runner.result_published.connect(self._on_training_update)
        self.cleaning_runner = Runner(self)
        self.cleaning_runner.finished.connect(self._on_cleaned)
        self.currentChanged.connect(self._update_current_page)

    def show_state(self, state: DosingState, has_draft: bool) -> None:
        self._state, has_model, is_training = state, bool(state.models), self._training_runner.is_busy
        enabled = [has_draft, state.log is not None, has_model or is_training, *[has_model] * 5]
        if not enabled[self.currentIndex()] and any(enabled):
            self.select_page("verdict" if has_model else "plant")
        for index, is_enabled in enumerate(enabled):
            self.setTabEnabled(index, is_enabled)
        if any(enabled):
            self._update_current_page()

    def show_new_training(self) -> None:
        self._inputs_by_page.pop("training", None)
        self.get_page("training").show_losses({})
        self.select_page("training")

    def _on_training_update(self, update: object) -> None:
        self.get_page("training").append_update(update)

    def _update_current_page(self) -> None:
        state, key, models = self._state, self.current_key, self._state.ordered_models
        if key in ("trial", "recent"):
            if models:
                self.get_page(key).show_state(state)
            return
        cleaning_inputs = (state.log, state.plant, state.settings.cleaning, state.settings.test_from)
        inputs = cleaning_inputs if key == "cleaning" else models
        is_live = key == "plant" or (key == "training" and self._training_runner.is_busy)  # updated by signals
        if is_live or self._inputs_by_page.get(key) == inputs:
            return
        self._inputs_by_page[key], models = inputs, state.evaluated_models
        if key == "cleaning" and state.log and state.plant:
            self.get_page(key).show_log(state.log, state.plant, None)
            self.cleaning_runner.run(clean_log, *inputs)
        elif key == "training":
            self.get_page(key).show_losses({model.settings.method: model.losses for model in models})
        elif key == "verdict" and models:
            self.get_page(key).show_section(report.build_verdict_section(models), report.describe_findings(models[0]))
        elif key == "accuracy" and models:
            self.get_page(key).show_section(report.build_accuracy_section(models))
        elif key == "response" and models:
            self.get_page(key).show_section(report.build_response_section(models))

    def _on_cleaned(self, cleaned: CleanedLog) -> None:
        self.get_page("cleaning").show_log(*self._inputs_by_page["cleaning"][:2], cleaned)
