"""The editable table model of one series, as year × month or month × day."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import Qt

from hydrogui.core.arrays import FloatArray
from hydrogui.core.i18n import _
from hydrogui.core.tables.stations import StationData
from hydrogui.core.timeseries import (
    QualityIssue,
    StationSeries,
    convert_days_to_months,
    count_days,
    format_month_name,
    to_first_days,
)
from hydrogui.presentation.content import Column, Table
from hydrogui.ui.theme import theme
from hydrogui.ui.widgets.table_view import TableModel

_Role = Qt.ItemDataRole


class _LazyRows(Sequence[Any]):
    """The rows of `values`, converted on access and prefixed with their period."""

    def __init__(self, first_period: int, values: FloatArray) -> None:
        self._first_period, self._values = first_period, values

    def __len__(self) -> int:
        return len(self._values)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[row] for row in range(len(self))[index]]
        return [self._first_period + index, *self._values[index].tolist()]


class ValuesModel(TableModel):
    """A cell's time is a month and a row's period is a year; if `is_daily`, they are a day and a month."""

    def __init__(self) -> None:
        super().__init__()
        self.pending_edit: tuple[int, str] | None = None  # time and text, until the editor has closed
        self.is_daily = False
        self.corrected_times: set[int] = set()
        self.issues: Sequence[QualityIssue] = ()
        self._first_period, self._time_span = 0, range(0)

    def build_monthly_table(self, series: StationSeries) -> Table:
        times = [series.start, series.end, *self.corrected_times]
        self._first_period, self._time_span = min(times) // 12, range(series.start, series.end + 1)
        padding = (series.start - 12 * self._first_period, max(times) // 12 * 12 + 11 - series.end)
        values = np.pad(series.values, padding, constant_values=np.nan).reshape(-1, 12)
        columns = [Column(_("Year"), "integer"), *(Column(format_month_name(month)) for month in range(12))]
        return Table(series.name, columns, _LazyRows(self._first_period, values))

    def build_daily_table(self, data: StationData, series_name: str) -> Table:
        source = data.build_corrected_series(series_name)
        days = np.arange(source.start, source.end + 1)
        months = convert_days_to_months(days)
        self._first_period, self._time_span = int(months[0]), range(source.start, source.end + 1)
        values = np.full((months[-1] - months[0] + 1, 31), np.nan)
        values[months - months[0], days - to_first_days(months)] = source.values
        columns = [Column(_("Month"), "month"), *(Column(str(day)) for day in range(1, 32))]
        return Table(series_name, columns, _LazyRows(self._first_period, values))

    def get_time(self, index: Any) -> int | None:
        if not index.isValid() or index.column() == 0:
            return None
        period, offset = self._first_period + self.row_order[index.row()], index.column() - 1
        if not self.is_daily:
            return 12 * period + offset
        day = int(to_first_days(period)) + offset
        return day if offset < count_days(period) and day in self._time_span else None

    def find_index(self, time: int) -> Any:
        period = int(convert_days_to_months(time)) if self.is_daily else time // 12
        offset = time - int(to_first_days(period)) if self.is_daily else time % 12
        row = period - self._first_period
        return self.index(self.row_order.index(row) if row in self.row_order else -1, offset + 1)

    def get_value(self, index: Any) -> Any:
        return self.table.rows[self.row_order[index.row()]][index.column()]

    def find_issue(self, time: int) -> QualityIssue | None:
        return next((issue for issue in self.issues if issue.start <= time <= issue.end), None)

    def flags(self, index: Any) -> Qt.ItemFlag:
        return super().flags(index) | (Qt.ItemFlag.ItemIsEditable if index.column() else Qt.ItemFlag.NoItemFlags)

    def data(self, index: Any, role: int = _Role.DisplayRole) -> Any:
        if role not in (_Role.DisplayRole, _Role.EditRole, _Role.BackgroundRole) or index.column() == 0:
            return super().data(index, role)
        time, value = self.get_time(index), self.get_value(index)
        if role == _Role.EditRole:
            return "" if math.isnan(value) else f"{value:.10g}"
        if time is None or (time not in self._time_span and time not in self.corrected_times):
            return "" if role == _Role.DisplayRole else None
        if role == _Role.DisplayRole:
            return super().data(index, role)
        if time in self.corrected_times or math.isnan(value):
            return theme.get_color("good" if time in self.corrected_times else "warning", 0.25)
        return theme.get_color("bad", 0.22) if self.find_issue(time) else None

    def setData(self, index: Any, value: Any, role: int = _Role.EditRole) -> bool:
        if (time := self.get_time(index)) is not None and value != self.data(index, _Role.EditRole):
            self.pending_edit = (time, value)
        return True
