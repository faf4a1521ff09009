"""The backtest charts and scores of the selected station, and the score table of all stations."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtWidgets import QTabWidget, QWidget

from hydrogui.core.i18n import _
from hydrogui.core.runoff import Backtest, ModelSetup
from hydrogui.core.runoff.evaluation import PassRule
from hydrogui.presentation.content import Table
from hydrogui.presentation.runoff import (
    backtest_charts,
    comparison,
    describe_comparison_setup,
    describe_hindcast_caveat,
    verdict,
)
from hydrogui.state.project import Project
from hydrogui.ui.widgets.chart import ChartView
from hydrogui.ui.widgets.controls import SegmentedControl, create_clipped_label, create_label
from hydrogui.ui.widgets.feedback import Notice
from hydrogui.ui.widgets.layout import (
    STRETCH,
    create_card,
    create_column,
    create_row,
    create_scroll_area,
    create_splitter,
)
from hydrogui.ui.widgets.runoff_controls import LeadComboBox, select_station_on_double_click
from hydrogui.ui.widgets.table_view import TableView
from hydrogui.workers.runner import Runner

_MIN_CHART_HEIGHT = 200  # pixels
_CHART_BUILDERS = {
    "time": backtest_charts.build_hydrograph,
    "scatter": backtest_charts.build_scatter_chart,
    "residuals": backtest_charts.build_residual_chart,
}


def _flatten_groups(table: Table) -> Table:
    """Keep each group's adjusted p-value, which is its last column, under the group's title. Omit the station."""
    summary = table.select_columns([1, 2, *(span.stop - 1 for group, span in table.list_column_groups() if group)])
    titles = (f"{column.group}\n{column.title}".strip() for column in summary.columns)
    columns = [
        replace(column, title=title, tooltip=table.note) for column, title in zip(summary.columns, titles, strict=True)
    ]
    return replace(summary, columns=columns)


class ComparisonResultsView(QWidget):
    def __init__(self, project: Project) -> None:
        super().__init__()
        self._backtests: list[Backtest] = []  # of the selected station
        self._all_backtests: Sequence[Backtest] = ()
        self._rule, self._setup = PassRule(), ModelSetup()
        self.skill_notice, self.notes_label = Notice(), create_label(role="secondary", wrap=True)
        self.caveat_label = create_clipped_label(
            _("The hindcast has seen the test months; only past-only is a forecast."), "secondary"
        )
        self.caveat_label.setToolTip(describe_hindcast_caveat())
        kinds = {"time": _("Hydrograph"), "scatter": _("Scatter"), "residuals": _("Residuals"), "leads": _("By lead")}
        self.chart_selector, self.lead_combo = SegmentedControl(kinds), LeadComboBox()
        periods = {False: _("Test period"), True: _("Training period")}
        self.period_selector = SegmentedControl(periods, _("The period that the charts and scores show."))
        self.past_only_chart, self.hindcast_chart = ChartView(), ChartView()
        self.past_only_chart.setMinimumHeight(_MIN_CHART_HEIGHT)
        self.past_only_chart.link_x_axes(self.hindcast_chart)
        self.scores_view, self.groups_view, self.stations_view = TableView(), TableView(), TableView()
        self.table_tabs = QTabWidget()
        self.table_tabs.addTab(self.scores_view, _("Scores"))
        self.table_tabs.addTab(self.groups_view, _("Mode groups"))
        self.table_tabs.addTab(self.stations_view, _("All stations"))
        self.tests_view = TableView()
        self.table_tabs.addTab(self.tests_view, _("Significance"))
        self.table_tabs.addTab(create_scroll_area(create_column(self.notes_label, STRETCH, margin=8)), _("Notes"))
        select_station_on_double_click(self.stations_view, project)
        toolbar = create_row(self.chart_selector, STRETCH, self.lead_combo, self.period_selector)
        chart_row = create_row(self.past_only_chart, self.hindcast_chart)
        charts = create_card(toolbar, (chart_row, 1), self.caveat_label, margin=8)
        tables = create_card(self.table_tabs, margin=8)
        self.setLayout(create_column(self.skill_notice, (create_splitter("compare", (charts, 3), (tables, 2)), 1)))
        self.scoring_runner = Runner(self)  # scoring hundreds of stations is too slow for the GUI thread
        self.scoring_runner.finished.connect(self.stations_view.show_table)
        self.scoring_runner.failed.connect(self.skill_notice.show_error)
        for selector in (self.chart_selector, self.period_selector, self.lead_combo):
            selector.value_selected.connect(self._refresh)
        self.table_tabs.currentChanged.connect(self._score_stations)

    def show_backtests(
        self, backtests: list[Backtest], all_backtests: Sequence[Backtest], setup: ModelSetup, rule: PassRule
    ) -> None:
        if (backtests, all_backtests, setup, rule) != (self._backtests, self._all_backtests, self._setup, self._rule):
            self._backtests, self._all_backtests, self._setup, self._rule = backtests, all_backtests, setup, rule
            self.lead_combo.set_leads(range(1, int(backtests[0].test.leads.max()) + 1))
            self._refresh()

    def _refresh(self) -> None:
        backtests, is_training = self._backtests, self.period_selector.value
        lead = 1 if is_training else self.lead_combo.value
        self.lead_combo.setVisible(self.lead_combo.count() > 1 and not is_training)
        past_only = [backtest for backtest in backtests if backtest.protocol == "past-only"]
        hindcasts = [backtest for backtest in backtests if backtest.protocol == "published" and lead == 1]
        summary, beats_climatology = verdict.describe_best_model(backtests, lead)
        self.skill_notice.show_message(summary, "good" if beats_climatology else "warning")
        if build_chart := _CHART_BUILDERS.get(self.chart_selector.value):
            self.past_only_chart.show_chart(build_chart(past_only, lead, is_training))
        else:
            self.past_only_chart.show_chart(backtest_charts.build_skill_by_lead_chart(past_only))
        self.hindcast_chart.setVisible(bool(build_chart and hindcasts))
        self.caveat_label.setVisible(bool(hindcasts))
        if build_chart and hindcasts:
            self.hindcast_chart.show_chart(build_chart(hindcasts, lead, is_training))
        self.scores_view.show_table(scores := comparison.build_score_table(backtests, self._rule, lead, is_training))
        self.groups_view.show_table(comparison.build_mode_groups_table(backtests))
        self.tests_view.show_table(_flatten_groups(tests := verdict.build_significance_table(backtests, lead)))
        notes = [verdict.describe_best_hindcast(backtests), describe_hindcast_caveat()] if hindcasts else []
        notes += [" ".join(describe_comparison_setup(backtests, self._setup)), scores.note, tests.note]
        self.notes_label.setText("\n\n".join(filter(None, notes)))
        self.table_tabs.setTabVisible(1, bool(self.groups_view.table.rows))
        self.table_tabs.setTabVisible(2, len(self._all_backtests) > len(backtests))
        self._score_stations()

    def _score_stations(self) -> None:
        if self.table_tabs.currentWidget() is self.stations_view:
            arguments = self._all_backtests, self._rule, self.lead_combo.value, self.period_selector.value
            self.scoring_runner.run(comparison.build_station_scores_table, *arguments)
