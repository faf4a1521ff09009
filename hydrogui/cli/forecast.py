"""`hydrogui forecast`: forecast the months after the end of the record."""

import argparse
from pathlib import Path

from hydrogui.cli.arguments.bulletin import add_bulletin_arguments, is_bulletin, validate_bulletin_arguments
from hydrogui.cli.arguments.issue import add_issue_arguments
from hydrogui.cli.arguments.model import MAX_TABLES, add_model_arguments, is_report, split_names
from hydrogui.cli.arguments.read import read_input
from hydrogui.cli.paths import validate_output_path
from hydrogui.cli.terminal import format_table
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.progress import Progress, ProgressRange
from hydrogui.core.runoff import DisplaySettings, Forecast, ForecastBatch, ForecastSettings, forecast_stations
from hydrogui.core.runoff.evaluation import PassRule
from hydrogui.presentation.bulletin import BulletinSources, write_bulletin
from hydrogui.presentation.datasets import write_dataset
from hydrogui.presentation.export import write_report
from hydrogui.presentation.runoff import (
    DatasetOptions,
    build_forecast_dataset,
    build_forecast_report,
    build_monthly_table,
    build_scenario_table,
    compute_basin_total,
    describe_backtest_skill,
    describe_headline_month,
    describe_issue,
    describe_model_inputs,
    describe_normal,
    describe_season,
    describe_season_skill,
    describe_unused_predictors,
    format_model_name,
    list_issue_warnings,
    write_traces,
)
from hydrogui.workers.bulletin_options import build_bulletin_settings, parse_bulletin_options
from hydrogui.workers.method_options import describe_ignored_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_arguments(parser)
    add_issue_arguments(parser)
    add = parser.add_argument_group(_("what to report")).add_argument
    add("--backtest", action="store_true", help=_("report the backtest skill; .xlsx and .docx always do"))
    add("--season", metavar="M-M", help=_("also total these calendar months, such as 6-9"))
    add("--threshold", type=float, metavar="X", help=_("also report the probability of exceeding this value"))
    volume_help = _("also report the probability that the season total exceeds this; 10^8 m3 for a flow in m3/s")
    add("--volume", metavar='"X [UNIT]"', help=volume_help)
    add("--normal", metavar="YYYY-YYYY", help=_("the normal period for anomalies (default: the last 30 years)"))
    add("--basin", type=split_names, metavar="A,B", help=_("the stations that add up to the basin total"))
    add("--exceedance", action="store_true", help=_("add the values for P = 5 to 95 %% to the CSV file"))
    add("--traces", type=Path, metavar="TRACES.csv", help=_("also write the ensemble: station, trace, month, value"))
    add("--unit", metavar="U", help=_("convert to this unit, such as m3/s, 10^8 m3 or mm"))
    add("--area", type=float, metavar="KM2", help=_("the catchment's area, to convert to or from mm"))
    add_bulletin_arguments(parser)


def run_command(options: argparse.Namespace, progress: Progress) -> list[str]:
    if options.traces:
        _validate_traces_path(options)
    validate_bulletin_arguments(options)
    station_input = read_input(options, ProgressRange(progress, 0, 0.05))
    saved = station_input.project.forecast if station_input.project else None
    issues, saved_bulletin = (saved.issues, saved.bulletin) if saved else ((), None)
    bulletin_fields = parse_bulletin_options(vars(options), saved_bulletin) if is_bulletin(options.output) else {}
    options.backtest |= is_report(options.output)
    settings = station_input.build_model_settings(ForecastSettings, vars(options))
    display = station_input.build_display_settings(settings.stations, vars(options))
    settings = settings.with_normal_years(display.normal_years, station_input.data.record)
    if options.traces and len(settings.models) > 1:
        raise InputError(_("Traces are those of one model. Select one with --models."))
    batch = forecast_stations(station_input.data.record, settings, ProgressRange(progress, 0.05, 1))
    rule = station_input.pass_rule
    lines = [line for forecast in batch.forecasts for line in _format_summary(forecast, batch, display, rule)]
    if options.basin:
        lines += _format_basin_summary(batch, display, rule)
    if is_bulletin(options.output):
        bulletin = build_bulletin_settings(bulletin_fields, batch.issue_date, saved_bulletin)
        write_bulletin(
            options.output, BulletinSources(batch, station_input.data.record, display, rule, issues, bulletin)
        )
    elif is_report(options.output):
        write_report(options.output, build_forecast_report(batch, display, rule, issues))
    elif options.output:
        dataset_options = DatasetOptions(options.backtest, options.exceedance, bool(options.basin))
        write_dataset(options.output, build_forecast_dataset(batch.forecasts, display, dataset_options))
    lines += describe_ignored_options(vars(options), settings.models)
    lines += [failure.message for failure in batch.failures]
    if options.traces:
        write_traces(options.traces, batch.forecasts, display)
        lines.append(_("Wrote {file}").format(file=options.traces))
    return lines


def _validate_traces_path(options: argparse.Namespace) -> None:
    if options.output and options.output.resolve() == options.traces.resolve():
        raise InputError(_("--traces and --output name the same file, {file}.").format(file=options.traces))
    overrides = {"output": options.traces, "traces": None, "report_suffixes": ()}
    validate_output_path(argparse.Namespace(**vars(options) | overrides))


def _format_season(forecast: Forecast, display: DisplaySettings, rule: PassRule, include_skill: bool) -> list[str]:
    if not (display.season or display.season_volumes):
        return []
    try:
        season = display.summarize_season(forecast, rule)
    except InputError as error:
        return [str(error)]
    return [describe_season(season), *([describe_season_skill(season.scores)] if include_skill else [])]


def _format_basin_summary(batch: ForecastBatch, display: DisplaySettings, rule: PassRule) -> list[str]:
    basin = compute_basin_total(batch.forecasts, display)
    if basin.forecast is None:
        raise InputError(basin.note)
    season_lines = _format_season(basin.forecast, display.for_basin(), rule, batch.settings.include_backtest)
    return [describe_headline_month(basin.forecast), *season_lines, basin.note]


def _format_summary(forecast: Forecast, batch: ForecastBatch, display: DisplaySettings, rule: PassRule) -> list[str]:
    converted, setup = display.convert_forecast(forecast), batch.settings.setup
    lines = [describe_headline_month(converted)]
    if len(batch.settings.models) > 1:
        lines[0] = f"[{format_model_name(forecast.model)}] {lines[0]}"
    lines += list_issue_warnings(forecast, batch.settings.typed_outlook)
    if batch.settings.include_backtest:
        lines.append(describe_backtest_skill(forecast.backtest))
    lines += _format_season(forecast, display, rule, batch.settings.include_backtest)
    if len(batch.forecasts) <= MAX_TABLES:
        lines.append(format_table(build_monthly_table(converted, display.thresholds.get(forecast.station))))
        if forecast.scenarios:
            table = build_scenario_table(converted)
            lines += ["", format_table(table), table.note]
        lines += [
            describe_issue(converted),
            describe_normal([converted]),
            *describe_model_inputs(forecast.provenance, setup),
        ]
    lines += describe_unused_predictors(setup, [forecast])
    return lines + [""] * (len(batch.forecasts) <= MAX_TABLES)
