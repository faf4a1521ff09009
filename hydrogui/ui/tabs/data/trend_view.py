"""The page that shows a series' annual means with its trend and change-point tests."""

from PySide6.QtWidgets import QWidget

from hydrogui.core.i18n import _
from hydrogui.core.timeseries import MIN_TREND_YEARS, StationSeries, analyze_trend
from hydrogui.presentation.content import Chart
from hydrogui.presentation.stations import build_trend_chart, describe_change_point, describe_trend
from hydrogui.ui.theme import SPACING
from hydrogui.ui.widgets.chart import ChartView
from hydrogui.ui.widgets.controls import create_label, set_tone
from hydrogui.ui.widgets.layout import STRETCH, create_column, create_frame, create_row


class TrendView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.chart_view = ChartView()
        self.trend_label, self.change_point_label = create_label(wrap=True), create_label(wrap=True)
        trend = (create_label(_("Trend (Mann-Kendall test)"), "heading"), self.trend_label)
        change_point = (create_label(_("Change point (Pettitt test)"), "heading"), self.change_point_label)
        results = create_frame(create_column(*trend, *change_point, STRETCH, margin=SPACING))
        results.setFixedWidth(300)
        self.setLayout(create_row((self.chart_view, 1), results))

    def show_series(self, series: StationSeries) -> None:
        analysis = analyze_trend(series)
        too_short = _("The test needs {years} years with no month missing.").format(years=MIN_TREND_YEARS)
        self.chart_view.show_chart(build_trend_chart(analysis, series.unit) if analysis else Chart("", "", "", ()))
        self.trend_label.setText(describe_trend(analysis, series.unit) if analysis else too_short)
        self.change_point_label.setText(describe_change_point(analysis, series.unit) if analysis else too_short)
        set_tone(self.trend_label, "warning" if analysis and analysis.trend.is_significant else "")
        set_tone(self.change_point_label, "warning" if analysis and analysis.change_point.is_significant else "")
