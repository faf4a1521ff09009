"""`hydrogui study`: write the runoff paper's figures and tables."""

import argparse
from typing import get_args

from hydrogui.cli.arguments.method import add_hindcast_arguments
from hydrogui.cli.arguments.model import add_setup_arguments
from hydrogui.cli.arguments.read import add_read_arguments, read_input
from hydrogui.cli.arguments.study import add_output_arguments
from hydrogui.core.i18n import _
from hydrogui.core.progress import Progress, ProgressRange
from hydrogui.core.runoff import ComparisonSettings
from hydrogui.core.runoff.study import BiasSign
from hydrogui.presentation.figures import FigureSettings
from hydrogui.presentation.study import describe_station_findings, validate_study_directory
from hydrogui.storage.source_paths import list_source_paths
from hydrogui.workers.method_options import parse_number_list
from hydrogui.workers.options import build_settings
from hydrogui.workers.study_jobs import build_comparison_options, build_study_settings, write_runoff_study


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_output_arguments(parser)
    add_read_arguments(parser)
    add_setup_arguments(parser.add_argument_group(_("the models")).add_argument)
    add_hindcast_arguments(parser)
    add = parser.add_argument_group(_("what to report")).add_argument
    add("--positive-bias", choices=get_args(BiasSign), help=_("what a positive bias means (default: overestimate)"))
    add("--sensitivity-modes", type=parse_number_list, metavar="A,B", help=_("the map's K (default: 2,4,6,8,10)"))
    add("--sensitivity-alphas", type=parse_number_list, metavar="A,B", help=_("the map's α (default: 500,2000,8000)"))
    add("--no-sensitivity", action="store_true", help=_("omit the map of K and α, which takes most of the time"))


def run_command(options: argparse.Namespace, progress: Progress) -> list[str]:
    station_input = read_input(options, ProgressRange(progress, 0, 0.02))
    if project := station_input.project:
        validate_study_directory(options.output, list_source_paths(project))
    study = write_runoff_study(
        options.output,
        station_input.data.record,
        station_input.build_model_settings(ComparisonSettings, build_comparison_options(vars(options))),
        build_study_settings(vars(options), project.comparison.study if project else None),
        build_settings(FigureSettings, vars(options)),
        ProgressRange(progress, 0.02, 1),
    )
    return [
        *map(describe_station_findings, study.stations),
        *(failure.message for failure in study.comparison.failures),
    ]
