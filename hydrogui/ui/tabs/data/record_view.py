"""The open record: the lists of files and series, and the selected one's hydrograph and detail pages."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from hydrogui.core.i18n import _
from hydrogui.core.tables.stations import StationFile, find_quality_issues
from hydrogui.core.timeseries import COMMON_UNITS, QualityIssue, SeriesKind, StationSeries
from hydrogui.presentation.stations import overview
from hydrogui.state.project import Project
from hydrogui.ui.tabs.data.edit_history import EditHistory
from hydrogui.ui.tabs.data.file_panel import FilePanel
from hydrogui.ui.tabs.data.name_dialogs import RenameDialog
from hydrogui.ui.tabs.data.new_month_dialog import NewMonthDialog
from hydrogui.ui.tabs.data.quality_view import QualityView
from hydrogui.ui.tabs.data.suffix_delegate import SUFFIX_ROLE, SuffixDelegate
from hydrogui.ui.tabs.data.trend_view import TrendView
from hydrogui.ui.tabs.data.values_view import ValuesView
from hydrogui.ui.theme import SPACING, load_icon
from hydrogui.ui.widgets.chart import ChartView
from hydrogui.ui.widgets.controls import ValueComboBox, create_button, create_label
from hydrogui.ui.widgets.feedback import Notice
from hydrogui.ui.widgets.layout import STRETCH, create_card, create_column, create_form, create_row, create_splitter
from hydrogui.ui.widgets.lazy_tab_widget import LazyTabWidget

_ICONS_BY_KIND: dict[SeriesKind, str] = {
    "flow": "waves",
    "precipitation": "weather-pouring",
    "temperature": "thermometer",
    "snow": "snowflake",
    "other": "chart-line-variant",
}
_PREDICTOR_UNITS = ("mm", "mm/d", "cm", "in", "°C", "°F", "m")


class RecordView(QWidget):
    status_message_posted = Signal(str)

    def __init__(self, project: Project, history: EditHistory) -> None:
        super().__init__()
        self._project, self._history = project, history
        self._list_items: list[tuple[str, SeriesKind, bool]] = []  # name, kind and whether it is daily
        self._selected_predictor = ""  # overrides the project's selection, which can only be a station
        self._plotted_series: tuple[object, str] = (None, "")  # `files` and a name, to decide on zoom reset
        self._issues: list[QualityIssue] = []
        self.modeling_notice, self.hydrograph = Notice(), ChartView()
        self.pages = LazyTabWidget(
            {
                "values": (_("Values"), lambda: ValuesView(history)),
                "season": (_("Seasonal pattern"), ChartView),
                "quality": (_("Quality"), self._create_quality_view),
                "trend": (_("Trend and change"), TrendView),
            }
        )
        self.values_view: ValuesView = self.pages.get_page("values")
        self.pages.currentChanged.connect(self._on_page_changed)
        chart_card = create_card(self.hydrograph, margin=SPACING // 2)
        splitter = create_splitter("data", (chart_card, 4), (create_card(self.pages, margin=SPACING), 5))
        self.setLayout(create_row(self._create_panel(), (create_column(self.modeling_notice, (splitter, 1)), 1)))
        project.selected_station.changed.connect(self._on_station_changed)

    def _create_quality_view(self) -> QualityView:
        view = QualityView(self._history)
        view.correction_requested.connect(self._start_correction)
        view.month_selected.connect(self._zoom_to_month)
        return view

    def _create_panel(self) -> QWidget:
        self.file_panel = FilePanel()
        self.file_panel.file_selected.connect(self._select_file)
        self._span_label = create_label(role="secondary", wrap=True)
        self.series_list = QListWidget()
        self.series_list.setUniformItemSizes(True)
        self.series_list.setItemDelegate(SuffixDelegate(self.series_list))
        self.series_list.setAccessibleName(_("Series"))
        self.series_list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.series_list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.series_list.currentRowChanged.connect(self._select_row)
        self.series_list.itemDoubleClicked.connect(self.open_rename_dialog)
        self.rename_button = create_button(_("Rename…"), self.open_rename_dialog, "link")
        self.rename_button.setShortcut("F2")
        kinds = {kind: _(label) for kind, label in overview.KIND_LABELS.items()} | {"flow": _("Flow (a station)")}
        self.kind_selector = ValueComboBox(kinds, _("Flows are forecast. Anything else can serve as a predictor."))
        self.kind_selector.value_selected.connect(self._set_kind)
        self.unit_selector = ValueComboBox(tooltip=_("The unit of the file's values. Changing it converts nothing."))
        self.unit_selector.value_selected.connect(self._set_unit)
        undo_button = create_button(_("Undo"), self._history.undo, icon_name="undo")
        undo_button.setEnabled(self._history.canUndo())
        self._history.canUndoChanged.connect(undo_button.setEnabled)
        redo_button = create_button(_("Redo"), self._history.redo, icon_name="redo")
        redo_button.setEnabled(self._history.canRedo())
        self._history.canRedoChanged.connect(redo_button.setEnabled)
        panel = create_card(
            self.file_panel,
            create_row(create_label(_("Series"), "heading"), STRETCH, self.rename_button),
            (self.series_list, 1),
            self._span_label,
            create_form((_("Kind"), self.kind_selector), (_("Unit"), self.unit_selector)),
            create_row(undo_button, redo_button),
            create_button(_("Add the newest month…"), self.open_new_month_dialog, "primary", "calendar-plus"),
        )
        panel.setFixedWidth(280)
        return panel

    @property
    def series(self) -> StationSeries:
        all_series = self._history.data.record.series
        matches = (series for series in all_series if series.name == self._selected_predictor)
        return next(matches, self._project.selected_series or all_series[0])

    def refresh(self) -> None:
        data, series = self._history.data, self.series
        self._update_panel(series)
        no_flow_text = _("No series here is a flow. Set the kind of one to Flow to forecast it.")
        warning = overview.describe_forecast_blocker(series) if data.record.stations else no_flow_text
        self.modeling_notice.show_message(warning, "warning")
        self._issues = find_quality_issues(data, series.name)
        keep_zoom = self._plotted_series[0] is data.files and self._plotted_series[1] == series.name
        self._plotted_series = (data.files, series.name)
        self.hydrograph.show_chart(overview.build_hydrograph_chart(data, series, self._issues), keep_zoom=keep_zoom)
        title = _("Quality ({count})").format(count=len(self._issues)) if self._issues else _("Quality")
        self.pages.setTabText(self.pages.get_page_index("quality"), title)
        self._update_current_page()

    def _update_panel(self, series: StationSeries) -> None:
        data = self._history.data
        self.file_panel.show_files(data.files, series.name)
        list_items = [(item.name, item.kind, item.daily is not None) for item in data.record.series]
        with QSignalBlocker(self.series_list):
            if list_items != self._list_items:
                self._list_items = list_items
                self.series_list.clear()
                for name, kind, is_daily in list_items:
                    item = QListWidgetItem(load_icon(_ICONS_BY_KIND[kind]), name)
                    item.setData(SUFFIX_ROLE, _("daily") if is_daily else _("monthly"))
                    self.series_list.addItem(item)
            self.series_list.setCurrentRow(data.record.series.index(series))
        source = data.build_corrected_series(series.name)
        units = [source.unit, *(COMMON_UNITS if series.kind == "flow" else _PREDICTOR_UNITS)]
        self.unit_selector.set_options({"": _("Not stated")} | {unit: unit for unit in units if unit})
        self.unit_selector.set_value(source.unit)
        self.kind_selector.set_value(series.kind)
        daily_template = _("{months} months made from days, {missing} missing")
        template = daily_template if source.is_daily else _("{months} months, {missing} missing")
        counts = template.format(months=len(series.values), missing=int(np.isnan(series.values).sum()))
        self._span_label.setText(f"{overview.format_series_span(series)}\n{counts}")

    def _on_page_changed(self) -> None:
        if self.pages.current_key != "values":  # stay zoomed to an issue while it is corrected
            self.hydrograph.set_x_range(None)
        self._update_current_page()

    def _update_current_page(self) -> None:
        """Hidden pages are skipped, so that switching stations stays fast."""
        page, series = self.pages.get_page(self.pages.current_key), self.series
        match self.pages.current_key:
            case "values":
                page.show_series(series, self._issues)
            case "quality":
                page.show_issues(series.name, self._issues)
            case "season":
                page.show_chart(overview.build_seasonality_chart(series))
            case "trend":
                page.show_series(series)

    def _select_row(self, row: int) -> None:
        if row < 0:
            return
        name, kind, _is_daily = self._list_items[row]
        self._selected_predictor = "" if kind == "flow" else name
        if kind == "flow" and name != self._project.selected_station.value:
            self._project.selected_station.set(name)
        else:
            self.refresh()

    def _select_file(self, file: StationFile) -> None:
        if self.series.name not in file.series_by_name:
            self.select_series(next(iter(file.series_by_name)))

    def select_series(self, name: str) -> None:
        self._select_row([item[0] for item in self._list_items].index(name))

    def open_rename_dialog(self) -> RenameDialog:
        dialog = RenameDialog(self._history, self.series.name, self)
        dialog.renamed.connect(self.select_series)
        dialog.open()
        return dialog

    def _on_station_changed(self) -> None:
        if self._selected_predictor:
            self._selected_predictor = ""
            self.refresh()

    def _set_kind(self, kind: SeriesKind) -> None:
        self._selected_predictor = name = self.series.name  # stays selected whether or not it remains a station
        self._history.commit(self._history.data.with_kind(name, kind), _("Set the kind"))
        self._select_row(self.series_list.currentRow())

    def _set_unit(self, unit: str) -> None:
        self._history.commit(self._history.data.with_unit(self.series.name, unit), _("Set the unit"))

    def _start_correction(self, time: int, is_daily: bool) -> None:
        self.pages.select_page("values")
        self.values_view.edit_value(time, is_daily)

    def _zoom_to_month(self, month: int) -> None:
        self.hydrograph.set_x_range((month - 36, month + 36))

    def open_new_month_dialog(self) -> NewMonthDialog:
        dialog = NewMonthDialog(self._history, self)
        dialog.month_added.connect(self.status_message_posted)
        dialog.open()
        return dialog
