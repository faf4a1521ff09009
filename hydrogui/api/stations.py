"""Reading station files, and aggregating station data to months."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from hydrogui.api.arguments import FilePath, Names, require_type, to_float, to_integer, to_list, to_names, to_paths
from hydrogui.api.errors import rewrite_option_errors
from hydrogui.api.frames import to_frame
from hydrogui.api.labels import ColumnLabel
from hydrogui.api.station_frames import StationTable, build_daily_frame, to_station_record, with_labels
from hydrogui.api.units import restore_units, store_units
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.resources import SAMPLE_STATION_FILE
from hydrogui.core.tables import (
    Aggregation,
    BracketPolicy,
    DateSource,
    DuplicatePolicy,
    KindChoice,
    OutlierPolicy,
    SameNamePolicy,
    UnreadablePolicy,
    UtcDates,
    WaterYearLabel,
)
from hydrogui.core.tables.parsing import DateOrder, DecimalMark
from hydrogui.core.tables.stations import (
    SourceSeries,
    StationData,
    build_monthly_series,
    combine_files,
    resolve_aggregation,
    select_stations,
)
from hydrogui.core.timeseries import StationRecord, StationSeries, convert_days_to_months, to_first_days
from hydrogui.presentation.stations import build_monthly_dataset, describe_import_notes
from hydrogui.workers.options import Options
from hydrogui.workers.station_input import is_project_path, read_station_files, read_station_input


@rewrite_option_errors()
def read_stations(
    *paths: FilePath | Iterable[FilePath],
    station: Names | None = None,
    same_name: SameNamePolicy | None = None,
    sheet: str = "",
    aggregate: Aggregation | None = None,
    encoding: str = "",
    delimiter: str = "",
    date_order: DateOrder | None = None,
    decimal: DecimalMark | None = None,
    water_year: WaterYearLabel | None = None,
    duplicates: DuplicatePolicy | None = None,
    brackets: BracketPolicy | None = None,
    unreadable: UnreadablePolicy | None = None,
    outliers: OutlierPolicy | None = None,
    date_source: DateSource | None = None,
    utc_dates: UtcDates | None = None,
    kinds: dict[str, KindChoice] | None = None,
    profile: str = "",
    missing: float | Iterable[float] = (),
    start: str | int | pd.Period = "",
    header_row: int | None = None,
    date_columns: Names = (),
    value_columns: Names = (),
) -> pd.DataFrame:
    """Read station files, one project, or the sample if no path is given, into one DataFrame with a column per series.

    The keyword arguments are the options of `hydrogui convert`, and apply to every file. A project is read with
    its corrections and series names.

    The index is a monthly `PeriodIndex`, or a daily one if any series is daily; a monthly series then has its value
    on the last day of each month. A label gets a tag, as in `Heathrow [precipitation]` or `Mill [sum]`, if the name
    alone does not imply the kind or aggregation. `attrs["units"]` has the unit of each series' monthly values, and
    `attrs["notes"]` lists the reader's decisions: those in `attrs["assumed"]` and those in `attrs["left_out"]`.
    `kinds={"Code": "other"}` includes a column that was left out, or corrects the kind of a series.

    Raises `InputError` if a file is unreadable or ambiguous, or if two files have a series of the same name and
    `same_name` is neither "join" nor "separate".
    """
    normalized = {
        "missing": [to_float("missing", code) for code in to_list(missing)],
        "start": str(start or ""),
        "header_row": None if header_row is None else to_integer("header_row", header_row),
        "date_columns": _split_letters(date_columns),
        "value_columns": _split_letters(value_columns),
        "sheet": require_type("sheet", sheet or "", str),
        "profile": require_type("profile", profile or "", str),
        "kinds": [(str(name), kind) for name, kind in require_type("kinds", kinds or {}, dict).items()],
        "encoding": require_type("encoding", encoding or "", str),
    }
    options = locals() | normalized
    files = [path for argument in paths or [SAMPLE_STATION_FILE] for path in to_paths("paths", argument)]
    if not files:
        raise InputError(_("paths is empty. Name at least one station file."))
    names = to_names(station)
    data = _read_data(files, names, options)
    series_list = select_stations(data.record, names) if names else data.record.series
    sources = [_build_edited_source(data, series) for series in series_list]
    if any(source.is_daily for source in sources):
        labels = [_build_label(source, data.get_aggregation(source.name)) for source in sources]
        frame = with_labels(build_daily_frame(sources), labels)
        store_units(frame, series_list)
    else:
        frame = _build_monthly_frame(series_list)
    describe_notes = partial(describe_import_notes, data, [series.name for series in series_list], name_files=True)
    frame.attrs.update(
        notes=describe_notes(), assumed=describe_notes(topic="assumed"), left_out=describe_notes(topic="left_out")
    )
    return frame


@rewrite_option_errors()
def aggregate_to_months(stations: StationTable, *, aggregate: Aggregation | None = None) -> pd.DataFrame:
    """Return the monthly table that `hydrogui convert` writes, indexed and labeled as by `read_stations`.

    Daily values are summed if their label has a volume unit or the tag `[sum]`, and otherwise averaged, unless
    `aggregate` overrides that. A month that lacks more than five days is NaN.
    """
    return _build_monthly_frame(restore_units(to_station_record(stations, aggregate), stations).series)


def _build_monthly_frame(series_list: Sequence[StationSeries]) -> pd.DataFrame:
    labels = [
        ColumnLabel(series.name, series.unit, series.kind, delay_months=series.delay_months) for series in series_list
    ]
    table = to_frame(build_monthly_dataset(series_list))
    frame = with_labels(table.iloc[:, 1:].set_axis(pd.PeriodIndex(table.iloc[:, 0])), labels)
    store_units(frame, series_list)
    return frame


def _build_label(source: SourceSeries, aggregation: Aggregation | None) -> ColumnLabel:
    resolved = (
        resolve_aggregation(source.unit, source.kind, source.quantity_type, aggregation) if source.is_daily else None
    )
    return ColumnLabel(source.name, source.unit, source.kind, resolved, delay_months=source.delay_months)


def _split_letters(columns: Names) -> list[str]:
    return ",".join(to_names(columns)).replace(",", " ").split()


def _read_data(paths: Sequence[Path], names: Sequence[str], options: Options) -> StationData:
    """Given `names`, read only those series of station files, so that the others may have conflicting names."""
    if not names or any(map(is_project_path, paths)):
        return read_station_input(paths, options).data
    files = read_station_files(paths, options)
    all_series = tuple(series for file in files for series in StationData((file,)).record.series)
    selected = {s.name for s in select_stations(StationRecord(StationData(tuple(files)).source, all_series), names)}
    files = [replace(f, source_series=tuple(s for s in f.source_series if s.name in selected)) for f in files]
    return combine_files(files, options["same_name"])


def _build_edited_source(data: StationData, series: StationSeries) -> SourceSeries:
    """Return values that aggregate to `series`. A month that its days do not determine is spread evenly over them."""
    source, aggregation = data.build_corrected_series(series.name), data.get_aggregation(series.name)
    if not source.is_daily:
        return replace(source, start=series.start, values=series.values)
    if len(data.files) == 1 and not data.corrections:
        return source
    aggregated = build_monthly_series(source, aggregation)
    source_start, source_end = convert_days_to_months([source.start, source.end]).tolist()
    months = range(min(series.start, source_start), max(series.end, source_end) + 1)
    edges = to_first_days([*months, months.stop])
    values = np.pad(source.values, (source.start - edges[0], edges[-1] - 1 - source.end), constant_values=np.nan)
    weights = build_monthly_series(replace(source, start=int(edges[0]), values=np.ones(len(values))), aggregation)
    for index, month in enumerate(months):
        if not np.array_equal(value := series.get_value(month), aggregated.get_value(month), equal_nan=True):
            values[edges[index] - edges[0] : edges[index + 1] - edges[0]] = value / weights.get_value(month)
    first, last = np.flatnonzero(~np.isnan(values))[[0, -1]]
    return replace(source, start=int(edges[0] + first), values=values[first : last + 1])
