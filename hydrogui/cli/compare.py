"""`hydrogui compare`: backtest the models and score them."""

import argparse
from itertools import groupby
from typing import get_args

from hydrogui.cli.arguments.method import add_hindcast_arguments
from hydrogui.cli.arguments.model import MAX_TABLES, add_model_arguments, is_report
from hydrogui.cli.arguments.read import read_input
from hydrogui.cli.terminal import format_table
from hydrogui.core.i18n import _
from hydrogui.core.progress import Progress, ProgressRange
from hydrogui.core.runoff import Comparison, ComparisonSettings, EvaluationProtocol
from hydrogui.core.runoff.evaluation import PassRule, compare_models
from hydrogui.presentation.datasets import write_dataset
from hydrogui.presentation.export import write_report
from hydrogui.presentation.runoff import (
    build_comparison_dataset,
    build_comparison_report,
    build_score_table,
    build_skill_by_lead_table,
    describe_best_hindcast,
    describe_best_model,
    describe_comparison_setup,
    describe_hindcast_caveat,
    describe_unused_predictors,
)
from hydrogui.workers.method_options import describe_ignored_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    protocol_help = _("published adds the paper's hindcast, which has seen the test period (default: past-only)")
    add("--protocol", choices=get_args(EvaluationProtocol), help=protocol_help)
    add(
        "--issue-day",
        type=int,
        metavar="D",
        help=_("issue at the end of this day of each test month; needs daily flows"),
    )
    add_model_arguments(parser)
    add_hindcast_arguments(parser)


def run_command(options: argparse.Namespace, progress: Progress) -> list[str]:
    station_input = read_input(options, ProgressRange(progress, 0, 0.05))
    record, settings = station_input.data.record, station_input.build_model_settings(ComparisonSettings, vars(options))
    comparison = compare_models(record, settings, ProgressRange(progress, 0.05, 1))
    if is_report(options.output):
        write_report(options.output, build_comparison_report(comparison, station_input.pass_rule))
    elif options.output:
        write_dataset(options.output, build_comparison_dataset(comparison.backtests))
    return _format_summary(comparison, station_input.pass_rule) + describe_ignored_options(
        vars(options), settings.models
    )


def _format_summary(comparison: Comparison, rule: PassRule) -> list[str]:
    setup, lines = comparison.settings.setup, []
    for _station, group in groupby(comparison.backtests, lambda backtest: backtest.station):
        backtests = list(group)
        lines.append(describe_best_model(backtests)[0])
        lines += filter(None, [describe_best_hindcast(backtests)])
        if len(comparison.stations) <= MAX_TABLES:
            table = build_score_table(backtests, rule)
            lines += [format_table(table), table.note, *describe_comparison_setup(backtests, setup)]
            if comparison.settings.lead_count > 1:
                lines += ["", format_table(build_skill_by_lead_table(backtests))]
            lines += [*describe_unused_predictors(setup, backtests), ""]
    if any(backtest.protocol == "published" for backtest in comparison.backtests):
        lines.append(describe_hindcast_caveat())
    return [*lines, *(failure.message for failure in comparison.failures)]
