"""Reruns the decomposition whenever the selected series or the settings change."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

from PySide6.QtCore import QTimer

from hydrogui.core.decomposition import (
    DecompositionSettings,
    SeriesView,
    StationDecomposition,
    decompose_prepared,
    decompose_station,
    suggest,
)
from hydrogui.core.i18n import _
from hydrogui.core.timeseries import StationSeries
from hydrogui.presentation.decomposition import write_decompositions
from hydrogui.state.project import Project
from hydrogui.ui.tab import Tab
from hydrogui.ui.tabs.decompose.modes_view import ModesView
from hydrogui.ui.tabs.decompose.settings_panel import SettingsPanel
from hydrogui.ui.theme import MARGIN
from hydrogui.ui.widgets.controls import create_button
from hydrogui.ui.widgets.feedback import EmptyState, JobProgressBar
from hydrogui.ui.widgets.layout import STRETCH, create_card, create_column, create_row, create_side_panel, create_stack


def _matches_ceemdan(settings: DecompositionSettings) -> bool:
    return settings.method == "vmd" and settings.modes is None


class DecomposeTab(Tab):
    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self.result: StationDecomposition | None = None
        self._source: tuple[StationSeries | None, SeriesView] = (None, "raw")
        self._submitted_settings: DecompositionSettings | None = None
        self.runner = self.create_runner(self._show_result)
        self.runner.failed.connect(self._clear_result)
        self.runner.cancelled.connect(self._on_cancelled)
        self.connect_result_runner(self.runner)
        self.settings_panel = SettingsPanel(project, self.suggest_parameters)
        self.suggestion_runner = self.create_runner(self.settings_panel.apply_suggestion)
        self.export_button = create_button(_("Export…"), self.export, icon_name="export-variant")
        next_button = create_button(_("Compare models"), lambda: self.navigation_requested.emit("compare"), "primary")
        job_bar = JobProgressBar(self.runner, self.suggestion_runner, self.export_runner)
        footer = create_column(job_bar, create_row(self.export_button, (next_button, 1)))
        self._modes_layout = create_column()
        results = create_column(self.notice, (create_card(self._modes_layout, margin=6), 1))
        workspace = create_row(create_side_panel(self.settings_panel, STRETCH, footer=footer), (results, 1))
        empty_state = EmptyState(
            "sine-wave",
            _("No record to decompose"),
            _("Open a station file to split its record into modes, from slow swings to the seasons and faster."),
            create_button(_("Go to Data"), lambda: self.navigation_requested.emit("data"), "primary"),
        )
        self._stack = create_stack(empty_state, workspace)
        self.setLayout(create_column(self._stack, margin=MARGIN))
        self._clear_result()
        for store in (project.station_data, project.selected_station, project.tuning):
            store.changed.connect(self.invalidate)
        self.settings_panel.engine_selector.value_selected.connect(self.invalidate)
        QTimer.singleShot(20, self, lambda: self.modes_view)

    @cached_property
    def modes_view(self) -> ModesView:
        """Created in a later event loop iteration than the tab, so that neither blocks the window for long."""
        view = ModesView()
        view.clear()
        self._modes_layout.addWidget(view)
        return view

    def _build_settings(self) -> DecompositionSettings:
        """VMD's `modes` is None if it is to match CEEMDAN's."""
        tuning = self.project.tuning.value
        settings = tuning.derive_settings(tuning.settings.method)
        modes = None if tuning.parameter_source == "ceemdan" else settings.modes
        return replace(settings, modes=modes, engine=self.settings_panel.engine_selector.value)

    def refresh(self) -> None:
        source = (self.project.selected_series, self.project.tuning.value.view)
        if source != self._source:
            self.runner.cancel()
            self.suggestion_runner.cancel()
            self._source, self._submitted_settings = source, None
            self.notice.clear()
            self.settings_panel.suggestion_map.show_suggestion(None)
            self._clear_result()
        self._stack.setCurrentIndex(1 if source[0] else 0)
        settings, submitted = self._build_settings(), self._submitted_settings
        # During a drag a fast job may finish and be drawn: superseding it at every move would never draw one.
        is_fast = submitted is not None and settings.engine == submitted.engine == "fast"
        if settings != submitted and not (is_fast and self.runner.is_busy and self.settings_panel.is_dragging):
            self.run()

    def run(self) -> None:
        series, view = self._source
        if series is None:
            return
        self._submitted_settings = settings = self._build_settings()
        matches_ceemdan = _matches_ceemdan(settings)
        if self.result:
            self.runner.run(decompose_prepared, self.result.prepared, settings, matches_ceemdan=matches_ceemdan)
        else:
            self.runner.run(
                decompose_station, replace(series, daily=None), settings, view, matches_ceemdan=matches_ceemdan
            )

    def _show_result(self, result: StationDecomposition) -> None:
        is_same_series, self.result = self.result is not None, result
        if self._build_settings() != self._submitted_settings:
            self.run()
        elif _matches_ceemdan(self._build_settings()):
            self.settings_panel.show_ceemdan_mode_count(len(result.decomposition.modes))
        self.notice.clear()
        self.modes_view.show_result(result, keep_zoom=is_same_series)
        self._update_buttons()

    def _update_buttons(self) -> None:
        for button in (self.export_button, self.settings_panel.suggest_button):
            button.setEnabled(self.result is not None)

    def _clear_result(self) -> None:
        """A result that no longer matches the series and settings must not be shown or exported."""
        if self.result:
            self.modes_view.clear()
        self.result = None
        self._update_buttons()

    def _on_cancelled(self) -> None:
        self._submitted_settings = None
        self._clear_result()
        self.notice.show_message(_("Cancelled. Change a setting, or press F5, to decompose again."))

    def suggest_parameters(self) -> None:
        if self.result:
            self.suggestion_runner.run(suggest, self.result.prepared.series.values, settings=self._build_settings())

    def export(self) -> None:
        if self.result:
            name = f"{self.result.prepared.series.name} {self.result.decomposition.settings.method.upper()}"
            filters = {_("Excel workbook"): "*.xlsx", _("Numbers"): "*.csv"}
            self.export_current_result(name, filters, self._write_result)

    def _write_result(self, path: Path) -> None:
        self.start_export(path, write_decompositions, [self.result])

    def recompute_if_stale(self) -> bool:
        return self.runner.is_busy  # `refresh` starts a job at every change
