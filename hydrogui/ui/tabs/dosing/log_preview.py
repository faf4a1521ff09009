"""The first rows of a log file, colored by role: header, timestamps and readings in use."""

from typing import Any

from PySide6.QtCore import Qt

from hydrogui.core.dosing.plant import PlantDraft
from hydrogui.core.i18n import _
from hydrogui.core.tables import format_column_letters
from hydrogui.core.tables.logs import LogSurvey
from hydrogui.presentation.content import Column, Table
from hydrogui.ui.theme import theme
from hydrogui.ui.widgets.table_view import TableModel, TableView


class _PreviewModel(TableModel):
    def __init__(self) -> None:
        super().__init__()
        self.header_rows: tuple[int, ...] = ()
        self.column_colors: dict[int, str] = {}

    def data(self, index: Any, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role != Qt.ItemDataRole.BackgroundRole:
            return super().data(index, role)
        if index.row() in self.header_rows:
            return theme.get_color("second", 0.22)
        is_used = index.row() > max(self.header_rows, default=0) and index.column() in self.column_colors
        return theme.get_color(self.column_colors[index.column()], 0.22) if is_used else None


class LogPreview(TableView):
    def __init__(self) -> None:
        self._model = _PreviewModel()
        super().__init__(self._model)
        self.setSortingEnabled(False)
        self.setAlternatingRowColors(False)
        self.setToolTip(_("Orange marks the header, blue the timestamps, and green the columns in use."))

    def show_survey(self, survey: LogSurvey, draft: PlantDraft) -> None:
        colors = dict.fromkeys((draft.tag, draft.value, *filter(draft.roles.get, draft.roles)), "good")
        colors |= {draft.time: "accent", draft.clock: "accent"}
        self._model.header_rows = survey.header_rows
        self._model.column_colors = {
            index: colors[name] for index, name in enumerate(survey.headers) if name and name in colors
        }
        if self.table.rows is not survey.preview_rows:
            columns = [Column(format_column_letters(index), "text") for index in range(len(survey.headers))]
            self.show_table(Table(survey.source, columns, survey.preview_rows))
        self.viewport().update()
