"""The arguments with which every runoff command reads station files or a project."""

import argparse
from pathlib import Path
from typing import get_args

from hydrogui.cli.paths import validate_not_project_source
from hydrogui.core.i18n import _
from hydrogui.core.progress import Progress
from hydrogui.core.resources import SAMPLE_STATION_FILE
from hydrogui.core.tables import OPTION_CHOICES, KindChoice, SameNamePolicy
from hydrogui.core.tables.stations import StationData, find_series
from hydrogui.presentation.stations import describe_import_notes
from hydrogui.workers.station_input import StationInput, read_station_input

_MAX_PRINTED_NOTES = 20


def add_read_arguments(parser: argparse.ArgumentParser) -> None:
    files_help = _("workbooks or text files of station records, or one project (default: the sample)")
    parser.add_argument("files", nargs="*", type=Path, default=[SAMPLE_STATION_FILE], metavar="FILE", help=files_help)
    add = parser.add_argument_group(_("reading the files")).add_argument
    add("--sheet", metavar="S", help=_("read only this sheet"))
    add("--station", action="append", metavar="NAME", help=_("a column's header or a sheet's name; may be repeated"))
    for option, summary in {
        "aggregate": _("how daily values are aggregated to months (default: sum for volumes, otherwise mean)"),
        "date_order": _("the order of day, month and year in dates such as 01/02/2024"),
        "decimal": _("the decimal mark"),
        "water_year": _("whether a water year is named for the year in which it starts or ends"),
        "duplicates": _("which value to keep for a date that occurs twice"),
        "brackets": _("what a number in brackets means"),
        "unreadable": _("treat unreadable cells as missing"),
        "outliers": _("keep values far above the rest of their record, or treat them as missing"),
        "date_source": _("which gives the year or month if a sheet's name and title disagree"),
        "utc_dates": _("whether a timestamp such as 23:00 UTC labels the next local day, or the day as written"),
        "delimiter": _("the delimiter of a text file"),
    }.items():
        add("--" + option.replace("_", "-"), choices=OPTION_CHOICES[option], help=summary)
    same_name_help = _("whether series that have one name in several files are one record or different series")
    add("--same-name", choices=get_args(SameNamePolicy), help=same_name_help)
    kind_help = _("include a column or set a series' kind: {kinds}; may be repeated").format(
        kinds=", ".join(get_args(KindChoice))
    )
    add("--kind", "--kinds", dest="kinds", type=_split_kind, action="append", metavar="NAME=KIND", help=kind_help)
    add("--profile", metavar="NAME", help=_("use only this agency profile, or none"))
    add("--encoding", metavar="NAME", help=_("a text file's encoding, such as utf-8 or gb18030"))
    add("--missing", type=float, action="append", metavar="CODE", help=_("an additional missing-value code"))
    add("--start", metavar="YYYY-MM", help=_("the first month, or the year, of a table that does not give it"))
    add("--header-row", type=int, metavar="N", help=_("the row of column names, or 0 if there is none"))
    date_help = _("the date column, or the year, month and day columns")
    add("--date-columns", type=_split_list, metavar="A,B", help=date_help)
    add("--value-columns", type=_split_list, metavar="C,D", help=_("the columns to read values from"))


def read_input(options: argparse.Namespace, progress: Progress) -> StationInput:
    station_input = read_station_input(options.files, vars(options), progress)
    if station_input.project:
        validate_not_project_source(options, station_input.project)
    options.station_data = station_input.data  # for `list_import_notes`
    return station_input


def list_import_notes(options: argparse.Namespace) -> list[str]:
    """Describe what `read_input` assumed and left out, except about stations that were not selected."""
    data: StationData = options.station_data
    names = {series.name for series in data.record.series}
    if requested := getattr(options, "station", None):
        predictors = getattr(options, "predictors", None) or ()
        names = {series.name for name in (*requested, *predictors) for series in find_series(data.record, name)}
    notes = describe_import_notes(data, [series.name for series in data.record.series if series.name in names])
    if len(notes) > _MAX_PRINTED_NOTES:
        notes[_MAX_PRINTED_NOTES:] = [_("… and {count} more notes").format(count=len(notes) - _MAX_PRINTED_NOTES)]
    return notes


def _split_kind(text: str) -> tuple[str, str]:
    name, _separator, kind = text.rpartition("=")
    if not name:
        raise argparse.ArgumentTypeError(_("{text} is not NAME=KIND, such as Mill=flow.").format(text=text))
    return name, kind.strip().lower()


def _split_list(text: str) -> tuple[str, ...]:
    return tuple(text.replace(",", " ").split())
