"""`hydrogui decompose`: write each station's modes as CSV or a workbook."""

import argparse
from pathlib import Path
from typing import get_args

from hydrogui.cli.arguments.method import add_ceemdan_arguments
from hydrogui.cli.arguments.read import add_read_arguments, read_input
from hydrogui.cli.terminal import format_table
from hydrogui.core.decomposition import DecompositionEngine, DecompositionMethod, Initialization, StationDecomposition
from hydrogui.core.i18n import _
from hydrogui.core.progress import Progress, ProgressRange
from hydrogui.core.tables.stations import select_stations
from hydrogui.presentation.decomposition import (
    build_summary_table,
    describe_decomposition,
    describe_warnings,
    write_decompositions,
)
from hydrogui.workers.decomposition_jobs import decompose_stations
from hydrogui.workers.method_options import parse_number


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(report_suffixes=(".xlsx",))
    add_read_arguments(parser)
    add = parser.add_argument
    add("-o", "--output", type=Path, required=True, metavar="OUT", help=_("the .csv or .xlsx file to write"))
    add("--method", choices=get_args(DecompositionMethod), help=_("default: vmd"))
    modes_help = _("the number of modes, or ceemdan for as many as CEEMDAN finds (default: 8 for VMD, else automatic)")
    add("--modes", type=parse_number, metavar="K|ceemdan", help=modes_help)
    add("--anomalies", action="store_true", help=_("decompose the log anomalies that past-only models use"))
    add("--engine", choices=get_args(DecompositionEngine), help=_("reference is vmdpy or PyEMD (default: fast)"))
    add = parser.add_argument_group("VMD").add_argument
    add("--alpha", type=float, metavar="A", help=_("larger makes each mode's band narrower (default: 2000)"))
    add("--suggest", action="store_true", help=_("choose K and α for each station"))
    add("--tau", type=float, metavar="T", help=_("dual ascent step; above 0 reduces the residual (default: 0)"))
    add("--tolerance", type=float, metavar="E", help=_("the relative change at which to stop (default: 1e-7)"))
    add("--max-iterations", type=int, metavar="N", help=_("default: 500"))
    add("--initialisation", choices=get_args(Initialization), help=_("initial centre frequencies (default: uniform)"))
    add("--dc", action="store_true", help=_("hold the first mode at zero frequency"))
    add_ceemdan_arguments(parser)


def run_command(options: argparse.Namespace, progress: Progress) -> list[str]:
    station_input = read_input(options, ProgressRange(progress, 0, 0.2))
    record, settings = station_input.data.record, station_input.build_decomposition_options(vars(options))
    stations = select_stations(record, options.station or ())
    results, failures = decompose_stations(stations, record.source, settings, ProgressRange(progress, 0.2, 0.9))
    write_decompositions(options.output, results, failures)
    return [_format_summary(result, include_table=len(results) == 1) for result in results] + failures


def _format_summary(result: StationDecomposition, include_table: bool) -> str:
    lines = [describe_decomposition(result)]
    if include_table:
        lines += format_table(build_summary_table(result)).splitlines()
    if count := int(result.prepared.is_filled.sum()):
        lines.append(_("Missing months, filled from earlier ones and marked: {count}.").format(count=count))
    return "\n  ".join([*lines, *describe_warnings(result)])
