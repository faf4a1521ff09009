"""The undo stack through which every change to the station data is made."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from PySide6.QtCore import QObject
from PySide6.QtGui import QUndoCommand, QUndoStack

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables.stations import Correction, StationData, rename_series
from hydrogui.state.project import Project
from hydrogui.storage.series_references import list_issue_numbers, rename_references


class _SetDataCommand(QUndoCommand):
    def __init__(self, project: Project, data: StationData | None, text: str) -> None:
        super().__init__(text)
        self._project, self._old_data, self._new_data = project, project.station_data.value, data

    def redo(self) -> None:
        self._project.set_state(self._project.state.with_station_data(self._new_data))

    def undo(self) -> None:
        self._project.station_data.set(self._old_data)


class _RenameCommand(QUndoCommand):
    def __init__(self, project: Project, old_data: StationData, old_name: str, new_name: str) -> None:
        super().__init__(_("Rename {name}").format(name=old_name))
        self._project, self._old_name, self._new_name = project, old_name, new_name
        self._old_data, self._new_data = old_data, rename_series(old_data, old_name, new_name)
        self._other_numbers = list_issue_numbers(project.state, new_name)  # of issues that already have the name
        if shared_numbers := self._other_numbers & list_issue_numbers(project.state, old_name):
            message = _("{old} and {new} are different stations in issue {number}, so they cannot have one name.")
            raise InputError(message.format(old=old_name, new=new_name, number=min(shared_numbers)))

    def redo(self) -> None:
        self._old_state = state = self._project.state
        numbers = list_issue_numbers(state, self._old_name)
        self._project.set_state(rename_references(state, self._new_data, self._old_name, self._new_name, numbers))

    def undo(self) -> None:
        state = self._project.state
        numbers = list_issue_numbers(state, self._new_name) - self._other_numbers
        state = rename_references(state, self._old_data, self._new_name, self._old_name, numbers)
        if self._old_data.get_files(self._new_name):  # a join, after which the references cannot be told apart
            forecast = replace(self._old_state.forecast, issues=state.forecast.issues)
            state = replace(
                state, setup=self._old_state.setup, comparison=self._old_state.comparison, forecast=forecast
            )
        self._project.set_state(state)


class EditHistory(QUndoStack):
    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent, undoLimit=200)
        self._project = project

    @property
    def data(self) -> StationData:
        assert self._project.station_data.value is not None
        return self._project.station_data.value

    def commit(self, data: StationData | None, text: str) -> None:
        if self._project.station_data.value is None and not self.count():
            self._project.station_data.set(
                data
            )  # not undoable: returning to an empty project would look like data loss
        else:
            self.push(_SetDataCommand(self._project, data, text))

    def rename_series(self, old_name: str, new_name: str) -> None:
        """Rename a series throughout the project. Raises `InputError` if it cannot have `new_name`."""
        if new_name != old_name:
            self.push(_RenameCommand(self._project, self.data, old_name, new_name))

    def get_corrections(self, series_name: str) -> list[Correction]:
        return [correction for correction in self.data.corrections if correction.series_name == series_name]

    def exclude_values(self, series_name: str, times: Iterable[tuple[int, bool]]) -> None:
        """Mark as missing the value at each `(time, is_daily)` of `times`."""
        if corrections := [Correction(series_name, time, None, is_daily) for time, is_daily in times]:
            self.commit(self.data.with_corrections(corrections), _("Exclude values"))

    def restore_values(self, corrections: Sequence[Correction]) -> None:
        if corrections:
            self.commit(self.data.without_corrections(corrections), _("Restore values"))
