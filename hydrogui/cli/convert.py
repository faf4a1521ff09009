"""`hydrogui convert`: write a station file as a clean monthly table."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from hydrogui.cli.arguments.read import add_read_arguments, read_input
from hydrogui.cli.terminal import format_table
from hydrogui.core.i18n import _
from hydrogui.core.progress import Progress
from hydrogui.core.tables.stations import select_stations
from hydrogui.core.timeseries import StationSeries
from hydrogui.presentation.datasets import write_dataset
from hydrogui.presentation.stations import build_monthly_dataset, build_series_table

_MAX_PRINTED_SERIES = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_read_arguments(parser)
    output_help = _("the table to write; without it, only report what was read")
    parser.add_argument("-o", "--output", type=Path, metavar="OUT.csv", help=output_help)


def run_command(options: argparse.Namespace, progress: Progress) -> list[str]:
    data = read_input(options, progress).data
    series_list = select_stations(data.record, options.station) if options.station else data.record.series
    if options.output:
        write_dataset(options.output, build_monthly_dataset(series_list))
    return _format_summary(series_list)


def _format_summary(series_list: Sequence[StationSeries]) -> list[str]:
    lines = [format_table(build_series_table(series_list[:_MAX_PRINTED_SERIES]))]
    if len(series_list) > _MAX_PRINTED_SERIES:
        lines.append(_("… and {count} more series").format(count=len(series_list) - _MAX_PRINTED_SERIES))
    return lines
