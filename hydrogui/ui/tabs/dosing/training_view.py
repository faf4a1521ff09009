"""The page that plots the loss curves of the five training stages, live during training."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from hydrogui.core.dosing import TRAINING_METHODS, TRAINING_STAGES, EpochLoss
from hydrogui.core.i18n import _
from hydrogui.presentation.dosing import build_loss_chart, describe_stage_components
from hydrogui.ui.theme import SPACING
from hydrogui.ui.widgets.chart import ChartView
from hydrogui.ui.widgets.controls import SegmentedControl, create_label
from hydrogui.ui.widgets.layout import STRETCH, create_column, create_frame, create_row

_STAGE_CELLS = ((0, 0), (0, 1), (1, 0), (1, 1), (1, 2))  # row and column: pretraining above, the joint phases below


class TrainingView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.losses: dict[str, list[EpochLoss]] = {}  # by method
        self.chart_views: dict[str, ChartView] = {}  # by stage
        self._dirty_stages: dict[str, None] = {}  # an ordered set
        self._draw_timer = QTimer(self, interval=2)
        self._draw_timer.timeout.connect(self._draw_next_stage)
        methods = {method: _(label) for method, label in TRAINING_METHODS.items()}
        self.method_selector = SegmentedControl(methods, _("The method whose loss curves are shown"))
        self.method_selector.value_selected.connect(self._invalidate_charts)
        explanation = _(
            "Net1 proposes a dose. Net2, an encoder and a decoder, predicts the outlet water.\n\n"
            "Each first learns alone, then they learn together in three phases. A frozen part does not change.\n\n"
            "A stage ends early once the loss on held-out blocks of time stops falling."
        )
        self._grid = QGridLayout(self)
        self._grid.setSpacing(SPACING)
        legend = (create_row(self.method_selector, STRETCH), create_label(explanation, "secondary", wrap=True))
        self._grid.addLayout(create_column(*legend, STRETCH, margin=2 * SPACING), 0, 2)
        for row, column in _STAGE_CELLS:
            self._grid.setRowStretch(row, 1)
            self._grid.setColumnStretch(column, 1)

    def show_losses(self, losses: Mapping[str, Sequence[EpochLoss]]) -> None:
        self.losses = {method: list(epochs) for method, epochs in losses.items()}
        self.method_selector.setVisible(len(losses) > 1)
        if losses and self.method_selector.value not in losses:
            self.method_selector.set_value(next(iter(losses)))
        self._invalidate_charts()

    def append_update(self, update: str | EpochLoss) -> None:
        """Add what `train_methods` publishes: a method's name, followed by its losses."""
        if isinstance(update, str):
            self.method_selector.set_value(update)
            self.show_losses(self.losses | {update: []})
        elif self.losses:
            list(self.losses.values())[-1].append(update)
            self._dirty_stages[update.stage] = None
            self._draw_timer.start()

    def _invalidate_charts(self) -> None:
        self._dirty_stages = dict.fromkeys(TRAINING_STAGES)
        self._draw_timer.start()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._draw_timer.start()

    def _draw_next_stage(self) -> None:
        """Draw one chart per event loop iteration, and only while visible."""
        if not self._dirty_stages or not self.isVisible():
            self._draw_timer.stop()
            return
        stage = next(iter(self._dirty_stages))
        del self._dirty_stages[stage]
        if stage not in self.chart_views:
            self._add_stage(stage)
        self.chart_views[stage].show_chart(build_loss_chart(self.losses.get(self.method_selector.value, ()), stage))

    def _add_stage(self, stage: str) -> None:
        self.chart_views[stage] = ChartView()
        trainable, frozen = describe_stage_components(stage)
        captions = create_column(create_label(trainable), create_label(frozen, "secondary"), spacing=0)
        captions.setContentsMargins(2 * SPACING, 0, 0, 0)
        frame = create_frame(create_column((self.chart_views[stage], 1), captions, spacing=0))
        self._grid.addWidget(frame, *_STAGE_CELLS[list(TRAINING_STAGES).index(stage)])
