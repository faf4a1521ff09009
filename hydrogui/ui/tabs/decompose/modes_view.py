"""A decomposition's modes and spectra as charts and as a table, with its warnings."""

from PySide6.QtWidgets import QWidget

from hydrogui.core.decomposition import StationDecomposition
from hydrogui.core.i18n import _
from hydrogui.presentation.content import Table
from hydrogui.presentation.decomposition import build_summary_table, charts, describe_chart_legend, describe_warnings
from hydrogui.ui.tabs.decompose.stacked_chart_view import StackedChartView
from hydrogui.ui.widgets.controls import create_clipped_label, set_tone
from hydrogui.ui.widgets.layout import create_column, create_splitter, create_tab_widget
from hydrogui.ui.widgets.table_view import TableView


class ModesView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._result: StationDecomposition | None = None
        self.series_view = StackedChartView("★ " + _("Mode {number}").format(number=10))
        self.spectra_view = StackedChartView(f"{charts.format_period(20.0)} · 100 %")
        self.table_view = TableView()
        # Single-line labels, so that a warning that appears during a slider drag does not move the plots.
        self.status_label, self.notes_label = create_clipped_label(), create_clipped_label(role="secondary")
        plots = create_splitter("decompose", (self.series_view, 5), (self.spectra_view, 4), vertical=False)
        self.pages = create_tab_widget((_("Modes and spectra"), plots), (_("Table"), self.table_view))
        self.pages.currentChanged.connect(self._update_table)
        self.setLayout(create_column((self.pages, 1), self.status_label, self.notes_label, spacing=2))

    def show_result(self, result: StationDecomposition, keep_zoom: bool) -> None:
        self._result = result
        names, statistics = charts.format_lane_names(result), charts.format_lane_statistics(result)
        self.series_view.show_stack(charts.build_series_chart(result), names, result, keep_zoom)
        self.spectra_view.show_stack(charts.build_spectra_chart(result), statistics, result, keep_zoom)
        self._update_table()
        warnings = " ".join(describe_warnings(result))
        self.status_label.setText(f"⚠ {warnings}" if warnings else f"✓ {_describe_success(result)}")
        self.status_label.setToolTip(warnings)
        set_tone(self.status_label, "warning" if warnings else "good")
        self.notes_label.setText(" ".join(describe_chart_legend(result)))

    def clear(self) -> None:
        self._result = None
        self.series_view.clear_stack()
        self.spectra_view.clear_stack()
        self.table_view.show_table(Table("", (), ()))
        self.status_label.clear()
        self.notes_label.clear()

    def _update_table(self) -> None:
        if self._result and self.pages.currentWidget() is self.table_view:
            self.table_view.show_table(build_summary_table(self._result))


def _describe_success(result: StationDecomposition) -> str:
    if result.decomposition.settings.method != "vmd":
        return _("No modes overlap.")
    template = _("Converged in {count} iterations, with no modes overlapping.")
    return template.format(count=result.decomposition.iterations)
