"""Builds the report of a model comparison."""

from dataclasses import replace

from hydrogui.core.i18n import _
from hydrogui.core.runoff import Backtest, Comparison, ComparisonSettings, ForecastBatch, HindcastSettings, ModelSetup
from hydrogui.core.runoff.evaluation import PassRule
from hydrogui.core.timeseries import format_month
from hydrogui.presentation.content import Chart, Report, Section, Table
from hydrogui.presentation.formatting import format_grid, format_list
from hydrogui.presentation.runoff import backtest_charts, comparison, labels, paper_tables, verdict

_DEFAULT_RULE = PassRule()


def describe_comparison_setup(backtests: list[Backtest], setup: ModelSetup) -> list[str]:
    """Describe the inputs of the past-only models without duplicates, then the parameters of the VMD hindcast."""
    past_only_notes, hindcast_notes = [], []
    for backtest in backtests:
        if backtest.protocol == "past-only":
            past_only_notes += labels.describe_model_inputs(backtest.provenance, setup)
        elif (settings := backtest.provenance.decomposition) and settings.method == "vmd":
            template = _("The VMD hindcast used K = {modes} and α = {alpha:g}.")
            hindcast_notes.append(template.format(modes=settings.vmd_mode_count, alpha=settings.alpha))
    return [*dict.fromkeys(past_only_notes), *hindcast_notes]


def describe_test_period(settings: ComparisonSettings) -> str:
    start = _("The last {count} months").format(count=settings.test_months) if settings.test_months else _("Automatic")
    if settings.test_from is not None:
        start = _("From {month}").format(month=format_month(settings.test_from))
    if settings.test_to is None:
        return start
    return _("{start}, up to {month}").format(start=start, month=format_month(settings.test_to))


def build_hindcast_rows(settings: HindcastSettings) -> list[tuple[str, object]]:
    return [
        (_("Lags"), _("By partial autocorrelation") if settings.lags == "pacf" else settings.lags),
        (_("Grid of σ"), format_grid(settings.sigmas)),
        (_("Grid of γ"), format_grid(settings.gammas)),
    ]


def _build_station_section(backtests: list[Backtest], setup: ModelSetup) -> Section:
    station = backtests[0].station
    items: list[str | Chart] = ["\n".join(describe_comparison_setup(backtests, setup))]
    for protocol in ("past-only", "published"):
        if group := [backtest for backtest in backtests if backtest.protocol == protocol]:
            chart = backtest_charts.build_hydrograph(group)
            items.append(replace(chart, title=f"{station} · {chart.title}"))
    return Section(station, items)


def build_settings_rows(result: Comparison | ForecastBatch, *extra: tuple[str, object]) -> list[tuple[str, object]]:
    return [
        (_("File"), result.source),
        (_("Models"), format_list(map(labels.format_model_name, result.settings.models))),
        *extra,
        (_("Longest lead (months)"), result.settings.lead_count),
        *labels.build_setup_rows(result.settings.setup),
    ]


def build_comparison_report(result: Comparison, rule: PassRule = _DEFAULT_RULE) -> Report:
    settings, backtests = result.settings, result.backtests
    by_station = [[backtest for backtest in backtests if backtest.station == station] for station in result.stations]
    hindcasts = [backtest for backtest in backtests if backtest.protocol == "published"]
    past_only = [backtest for backtest in backtests if backtest.protocol == "past-only"]
    summary: list[str | Table] = ["\n".join(verdict.describe_best_model(group)[0] for group in by_station)]
    summary += [labels.describe_hindcast_caveat()] if hindcasts else []
    summary += [paper_tables.build_paper_errors_table(group) for group in (past_only, hindcasts) if group]
    summary += [paper_tables.build_paper_grades_table(hindcasts)] if hindcasts else []
    summary += [comparison.build_failures_table(result.failures)] if result.failures else []
    sections = [Section(_("Table 1"), summary)]
    if any(backtest.mode_groups for backtest in backtests):
        sections.append(Section(_("Table 2"), [comparison.build_mode_groups_table(backtests)]))
    sections.append(Section(_("All scores"), [comparison.build_errors_table(backtests, rule)]))
    sections.append(Section(_("Significance"), [verdict.build_significance_table(backtests)]))
    if settings.lead_count > 1:
        sections.append(Section(_("By lead"), [comparison.build_lead_scores_table(backtests, rule)]))
    sections += [_build_station_section(group, settings.setup) for group in by_station]
    sections.append(Section(_("Test period"), [comparison.build_test_values_table(backtests)]))
    protocols = format_list(map(labels.format_protocol_name, dict.fromkeys(("past-only", settings.protocol))))
    extra_rows: list[tuple[str, object]] = [
        (_("Protocol"), protocols),
        (_("Test period"), describe_test_period(settings)),
    ]
    extra_rows += build_hindcast_rows(settings.hindcast) if hindcasts else []
    caveat = _("Results marked as published are hindcasts, not forecasts.") if hindcasts else ""
    return Report(_("Comparison of runoff models"), sections, build_settings_rows(result, *extra_rows), caveat)
