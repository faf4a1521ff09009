"""The table of a series' quality issues, corrections and import notes."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from hydrogui.core.i18n import _
from hydrogui.core.tables.stations import Correction
from hydrogui.core.timeseries import QualityIssue, convert_days_to_months
from hydrogui.presentation.stations import build_quality_table
from hydrogui.ui.tabs.data.edit_history import EditHistory
from hydrogui.ui.theme import SPACING
from hydrogui.ui.widgets.controls import create_button, create_clipped_label
from hydrogui.ui.widgets.layout import create_column, create_row
from hydrogui.ui.widgets.table_view import TableView

_MAX_LISTED_ITEMS = 300


class QualityView(QWidget):
    correction_requested = Signal(int, bool)  # time, is_daily
    month_selected = Signal(int)

    def __init__(self, history: EditHistory) -> None:
        super().__init__()
        self._history, self._series_name = history, ""
        self._items: list[QualityIssue | Correction] = []  # the table's first rows; the import notes follow
        self.table_view, self.summary_label = TableView(), create_clipped_label(role="secondary")
        self.table_view.setSelectionBehavior(TableView.SelectionBehavior.SelectRows)
        self.table_view.selectionModel().selectionChanged.connect(self._on_selection_changed)
        self.table_view.doubleClicked.connect(self.correct_selection)
        self.correct_button = create_button(_("Correct…"), self.correct_selection)
        self.exclude_button = create_button(_("Exclude"), self.exclude_selection)
        self.exclude_button.setToolTip(_("Treat the selected values as missing."))
        self.restore_button = create_button(_("Restore"), self.restore_selection)
        self.restore_button.setToolTip(_("Restore the file's original values."))
        toolbar = create_row((self.summary_label, 1), self.correct_button, self.exclude_button, self.restore_button)
        self.setLayout(create_column((self.table_view, 1), toolbar, spacing=SPACING // 2))

    def show_issues(self, series_name: str, issues: Sequence[QualityIssue]) -> None:
        listed_issues = issues[:_MAX_LISTED_ITEMS]
        corrections = self._history.get_corrections(series_name)[-_MAX_LISTED_ITEMS:]
        self._series_name, self._items = series_name, [*listed_issues, *corrections]
        self.table_view.show_table(build_quality_table(self._history.data, series_name, listed_issues, corrections))
        if not issues:
            summary = _("No gaps, negative values, flat runs or outliers.")
        elif len(issues) > _MAX_LISTED_ITEMS:
            summary = _("The first {shown} of {count} findings.").format(shown=_MAX_LISTED_ITEMS, count=len(issues))
        else:
            summary = _("Nothing is changed for you: a real flood is an outlier too.")
        self.summary_label.setText(summary)
        self._on_selection_changed()

    def _get_selected_items(self) -> list[QualityIssue | Correction]:
        return [self._items[row] for row in self.table_view.get_selected_rows() if row < len(self._items)]

    def _get_selected_time(self) -> tuple[int, bool] | None:
        """Return `(time, is_daily)` if exactly one item is selected."""
        match self._get_selected_items():
            case [QualityIssue(start=time, is_daily=is_daily) | Correction(time=time, is_daily=is_daily)]:
                return time, is_daily
        return None

    def _on_selection_changed(self) -> None:
        items, selected_time = self._get_selected_items(), self._get_selected_time()
        self.correct_button.setEnabled(selected_time is not None)
        self.exclude_button.setEnabled(any(isinstance(item, QualityIssue) and item.kind != "gap" for item in items))
        self.restore_button.setEnabled(any(isinstance(item, Correction) for item in items))
        if selected_time:
            time, is_daily = selected_time
            self.month_selected.emit(int(convert_days_to_months(time)) if is_daily else time)

    def correct_selection(self) -> None:
        if selected_time := self._get_selected_time():
            self.correction_requested.emit(*selected_time)

    def exclude_selection(self) -> None:
        issues = [item for item in self._get_selected_items() if isinstance(item, QualityIssue) and item.kind != "gap"]
        times = ((time, issue.is_daily) for issue in issues for time in range(issue.start, issue.end + 1))
        self._history.exclude_values(self._series_name, times)

    def restore_selection(self) -> None:
        self._history.restore_values([item for item in self._get_selected_items() if isinstance(item, Correction)])
