"""The Recent weeks page: checks the model's predictions, offers to retrain it, and rolls back."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from hydrogui.core.dosing import MIN_PERIOD, PredictionCheck, can_compare_models, check_predictions
from hydrogui.core.i18n import _
from hydrogui.presentation import trials
from hydrogui.presentation.content import Section
from hydrogui.state.store import Store
from hydrogui.storage.dosing_state import DosingState
from hydrogui.ui.tabs.dosing.section_view import SectionView
from hydrogui.ui.theme import SPACING
from hydrogui.ui.widgets.controls import create_button, create_label
from hydrogui.ui.widgets.feedback import Notice
from hydrogui.ui.widgets.layout import create_column, create_row
from hydrogui.workers.runner import Runner


class RetrainingPage(QWidget):
    retraining_requested = Signal()

    def __init__(self, store: Store[DosingState]) -> None:
        super().__init__()
        self._store = store
        self._inputs: tuple[object, ...] = ()  # of the last update
        self.check: PredictionCheck | None = None
        self.runner, self.error_notice, self.view = Runner(self), Notice(), SectionView()
        self.models_label = create_label(wrap=True)
        self.swap_button = create_button("", lambda: store.set(store.value.with_swapped_models()))
        self.retrain_button = create_button(_("Retrain and compare"), self.retraining_requested.emit, "primary", "play")
        header = create_row((self.models_label, 1), self.swap_button, self.retrain_button)
        self.setLayout(
            create_column(create_column(header, self.error_notice, margin=SPACING), (self.view, 1), spacing=0)
        )
        self.runner.finished.connect(self._show_check)
        self.runner.failed.connect(self.error_notice.show_error)

    def show_state(self, state: DosingState) -> None:
        model, reserve = state.active_model, state.reserve_model
        if model is None or (inputs := (model, reserve, state.log, state.comparison)) == self._inputs:
            return
        self._inputs = inputs
        lines = [_("In use: the model trained to {date}.").format(date=model.trained_until.date())]
        if reserve:
            lines.append(_("Also kept: the model trained to {date}.").format(date=reserve.trained_until.date()))
            is_newer = reserve.trained_until > model.trained_until
            self.swap_button.setText(_("Use the newer model") if is_newer else _("Roll back"))
        self.models_label.setText(" ".join(lines))
        self.swap_button.setVisible(reserve is not None)
        self.retrain_button.setEnabled(state.log is not None and can_compare_models(model, state.log))
        self.error_notice.clear()
        self.runner.cancel()
        self._show_check(None)
        if state.log is not None:
            self.runner.run(check_predictions, model, state.log)

    def _show_check(self, check: PredictionCheck | None) -> None:
        self.check, comparison = check, self._store.value.comparison
        findings = [trials.describe_comparison(comparison)] if comparison else []
        tables = [trials.build_comparison_table(comparison)] if comparison else []
        if check and check.outlets:
            findings.append(trials.describe_prediction_check(check))
            tables.append(trials.build_prediction_check_table(check))
        hint = _(
            "Open a log that runs on past the model's training. {days} more days are enough to check its predictions, "
            "and {comparison_days} to retrain it and compare the two models."
        ).format(days=MIN_PERIOD.days, comparison_days=2 * MIN_PERIOD.days)
        hints = [] if self.retrain_button.isEnabled() else [hint]
        self.view.show_section(Section("", [*filter(None, tables), *hints]), findings)
