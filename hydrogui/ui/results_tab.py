"""The base class of the Compare and Forecast tabs: a settings panel beside a results view."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from hydrogui.core.i18n import _
from hydrogui.core.runoff import StationFailure
from hydrogui.core.timeseries import compute_checksum
from hydrogui.state.project import Project
from hydrogui.state.store import Store
from hydrogui.ui.tab import Tab
from hydrogui.ui.theme import MARGIN
from hydrogui.ui.widgets.controls import create_button
from hydrogui.ui.widgets.feedback import EmptyState, JobProgressBar, Notice
from hydrogui.ui.widgets.layout import create_column, create_frame, create_row, create_stack
from hydrogui.ui.widgets.scheduling import defer_repaint

_MAX_LISTED_FAILURES = 3


class ResultsTab(Tab):
    """`store` contains a `ComparisonState` or `ForecastState`: `settings`, the last `result` and `record_checksum`."""

    def __init__(
        self, project: Project, store: Store[Any], items_field: str, view_class: Callable[[Project], Any]
    ) -> None:
        """The result's `items_field` has one item per station and model. `view_class(project)` shows the result."""
        super().__init__(project)
        self.store, self._items_field, self._view_class = store, items_field, view_class
        self.runner = self.create_runner(self.store_result)
        self.job_bar = JobProgressBar(self.runner, self.export_runner)
        self.stale_notice = Notice(create_button(_("Run again"), self.rerun))
        self.failures_notice = Notice()
        self._job_checksum = 0  # of the record passed to the last job
        model_stores = project.tuning, project.setup, project.pass_rule
        for dependency in (store, project.station_data, project.selected_station, *model_stores):
            dependency.changed.connect(self.invalidate)
        self.runner.finished.connect(lambda: defer_repaint(self))  # `store.changed` has already caused a refresh
        self.connect_result_runner(self.runner)
        self.runner.failed.connect(self.invalidate)
        self.runner.cancelled.connect(self.invalidate)

    def build_layout(self, panel: QWidget, placeholder: EmptyState) -> None:
        data_button = create_button(_("Go to Data"), lambda: self.navigation_requested.emit("data"), "primary")
        text = _("Open a station file, or try the sample, on the Data tab.")
        self._no_data_view = EmptyState("table-large", _("No station record yet"), text, data_button)
        self._placeholder, self._stack = placeholder, create_stack(placeholder)
        results = create_column(self.notice, self.failures_notice, self.stale_notice, (self._stack, 1))
        self._content = create_frame(create_row(panel, (results, 1)))
        self.setLayout(create_column(self._no_data_view, self._content, margin=MARGIN))
        QTimer.singleShot(20, self, self._preload_results_view)

    def _preload_results_view(self) -> None:
        self.results_view.ensurePolished()
        QTimer.singleShot(1, self, self.invalidate)

    def refresh(self) -> None:
        if self.result is None or "results_view" in vars(self):
            self.show_state()
        else:  # `_preload_results_view` will refresh again
            self.update_visibility(has_results=False)
            self._placeholder.hide()

    def show_state(self) -> None:
        raise NotImplementedError

    def run_stations(self, stations: tuple[str, ...]) -> None:
        raise NotImplementedError

    def run(self, all_stations: bool = False) -> None:
        if series := self.project.selected_series:
            # Listed explicitly, because the default excludes stations that are used as predictors.
            self.run_stations(tuple(station.name for station in (self.project.stations if all_stations else (series,))))

    def recompute_if_stale(self) -> bool:
        if (result := self.result) and not self.runner.is_busy and not self.is_result_current:
            names = {*result.stations, *(failure.station for failure in result.failures)}
            if stations := tuple(series.name for series in self.project.stations if series.name in names):
                self.run_stations(stations)
            else:
                self.run()
        return self.runner.is_busy

    def export_result(
        self, name: str, filters: dict[str, str], export: Callable[[Path], None], allow_excel: bool = True
    ) -> None:
        """Export the result after recomputing it if it is stale. Nothing is written if it no longer has a record."""

        def export_if_current(path: Path) -> None:
            if self.result and self.is_result_current:
                export(path)
            else:
                self.cancel_export()

        if self.result:
            excel_filter = {_("Excel workbook"): "*.xlsx"} if allow_excel else {}
            self.export_current_result(name, filters | excel_filter, export_if_current)

    @cached_property
    def results_view(self) -> Any:
        """Created in a later event loop iteration than the tab, so that neither blocks the GUI thread for long."""
        self._stack.addWidget(view := self._view_class(self.project))
        return view

    def update_visibility(self, has_results: bool) -> None:
        """Show the results view or a placeholder, and update the stale and failure notices."""
        has_data, is_idle = has_results or self.project.selected_series is not None, not self.runner.is_busy
        self._no_data_view.setVisible(not has_data)
        self._content.setVisible(has_data)
        self._stack.setCurrentWidget(self.results_view if has_results else self._placeholder)
        self._placeholder.setVisible(not has_results)
        self._placeholder.setEnabled(is_idle)
        warning = _("The data or settings have changed since these results were made.")
        is_stale = has_results and is_idle and not self.is_result_current
        self.stale_notice.show_message(warning if is_stale else "", "warning")
        self._show_failures(self.result.failures if self.result and is_idle else ())

    def _show_failures(self, failures: Sequence[StationFailure]) -> None:
        heading = [_("Stations skipped: {count}.").format(count=len(failures))] if failures else []
        messages = [failure.message for failure in failures[:_MAX_LISTED_FAILURES]]
        self.failures_notice.show_message(" ".join(heading + messages), "warning")
        self.failures_notice.setToolTip(" ".join(failure.station for failure in failures).replace("<", "‹"))

    @property
    def result(self) -> Any:
        """The last result, or None if it was computed from different files."""
        state, data = self.store.value, self.project.station_data.value
        if not (state.result and data):
            return None
        has_same_file = any(f", {file.source}, " in f", {state.result.source}, " for file in data.files)
        return state.result if has_same_file or state.record_checksum == compute_checksum(data.record) else None

    def filter_by_selected_station(self, items: Sequence[Any]) -> list[Any]:
        series = self.project.selected_series
        return [item for item in items if series and item.station == series.name]

    def build_settings(self, stations: tuple[str, ...] = ()) -> Any:
        return replace(self.store.value.settings, stations=stations, setup=self.project.effective_setup)

    @property
    def is_result_current(self) -> bool:
        record = self.project.record
        return record is not None and self._has_result_for(self.build_settings(), compute_checksum(record))

    def _has_result_for(self, settings: Any, checksum: int) -> bool:
        """Whether the stored result has this record checksum and these settings, for any stations."""
        state = self.store.value
        if state.result is None or state.record_checksum != checksum:
            return False
        selection = {name: () for name in ("stations", "basin") if hasattr(settings, name)}
        return replace(state.result.settings, **selection) == replace(settings, **selection)

    def start_job(self, job: Callable[..., object], stations: tuple[str, ...]) -> None:
        if record := self.project.record:
            self.notice.clear()
            self._job_checksum = compute_checksum(record)
            self.runner.run(job, record, self.build_settings(stations))
            self.invalidate()

    def rerun(self) -> None:
        self.run(all_stations=len(self.result.stations) > 1)

    def store_result(self, result: Any) -> None:
        self.store.set(self.merge_result(result))

    def merge_result(self, result: Any) -> Any:
        """Return the state with `result`, keeping other stations' results for the same record and settings."""
        state = self.store.value
        if self._has_result_for(result.settings, self._job_checksum):
            for field in (self._items_field, "failures"):
                others = [item for item in getattr(state.result, field) if item.station not in result.settings.stations]
                result = replace(result, **{field: (*others, *getattr(result, field))})
        return replace(state, result=result, record_checksum=self._job_checksum)
