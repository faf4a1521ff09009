"""Conversion between station DataFrames and the engine's station series."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from hydrogui.api.arguments import create_type_error
from hydrogui.api.errors import emit_warnings
from hydrogui.api.frames import to_floats, to_local_seconds
from hydrogui.api.labels import ColumnLabel, format_labels, parse_labels, parse_name
from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables import Aggregation, ReadOptions
from hydrogui.core.tables.parsing import mask_sentinels
from hydrogui.core.tables.stations import (
    NO_CELL,
    ReadContext,
    Segment,
    SegmentLabel,
    SourceSeries,
    assemble_source_series,
    build_monthly_series,
)
from hydrogui.core.timeseries import (
    MAX_MISSING_DAYS,
    SECONDS_PER_DAY,
    StationRecord,
    StationSeries,
    convert_days_to_months,
    format_month,
    has_submonthly_steps,
    to_first_days,
)

type StationTable = pd.DataFrame | pd.Series

_ARGUMENT = "stations"
_NINES_ARE_VALUES = (-999.0,)  # as `missing`, this keeps the reader from asking whether 999 is a sentinel


class TaggedFrame(pd.DataFrame):
    """A DataFrame in which `frame["Mill"]` also finds the column labeled `Mill [sum]`."""

    @property
    def _constructor(self) -> type[TaggedFrame]:
        return TaggedFrame

    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(list(map(self._find_label, key)) if type(key) is list else self._find_label(key))

    def _find_label(self, key: Any) -> Any:
        if not isinstance(key, str) or key in self.columns:
            return key
        return next((label for label in self.columns if parse_name(str(label)) == key), key)


def with_labels(frame: pd.DataFrame, labels: Sequence[ColumnLabel]) -> pd.DataFrame:
    """Label the columns. The result is a plain DataFrame unless a label needs more than the series' name."""
    texts = format_labels(labels)
    frame = frame.set_axis(texts, axis="columns")
    return frame if texts == [label.name for label in labels] else TaggedFrame(frame)


def build_daily_frame(sources: Sequence[SourceSeries]) -> pd.DataFrame:
    """Build one row per day. A monthly value is placed on the last day of its month, when it becomes known."""
    days = [
        np.arange(source.start, source.end + 1)
        if source.is_daily
        else to_first_days(np.arange(source.start, source.end + 1) + 1) - 1
        for source in sources
    ]
    first_day, last_day = min(column[0] for column in days), max(column[-1] for column in days)
    values = np.full((len(sources), last_day + 1 - first_day), np.nan)
    for row, source, source_days in zip(values, sources, days, strict=True):
        row[source_days - first_day] = source.values
    index = pd.PeriodIndex.from_ordinals(np.arange(first_day, last_day + 1), freq="D", name="date")
    return pd.DataFrame(values.T, index, copy=False)


def to_station_record(stations: StationTable, aggregation: Aggregation | None) -> StationRecord:
    """Convert `stations` to monthly series, each of which has its column label as its first alias."""
    ReadOptions(aggregate=aggregation)  # validates it
    frame = _to_frame(stations)
    seconds = to_local_seconds(_ARGUMENT, frame.index)
    if frame.index.has_duplicates:
        message = _("The index of stations has {time} more than once. Keep one row per time.")
        raise InputError(message.format(time=frame.index[frame.index.duplicated()][0]))
    label_texts = list(map(str, frame.columns))
    labels = parse_labels(label_texts)
    name, count = Counter(label.name for label in labels).most_common(1)[0]
    if count > 1:
        raise InputError(_("stations has {count} columns named {name}. Rename them.").format(count=count, name=name))

    order = np.argsort(seconds, kind="stable")
    series_list = []
    for text, label, (_key, column) in zip(label_texts, labels, frame.items(), strict=True):
        values = _mask_sentinels(text, to_floats(_ARGUMENT, column)[order])
        series = _build_series(text, label, seconds[order], values, aggregation or label.aggregation)
        if series is not None:
            series_list.append(series)
    if omitted := [text for text in label_texts if all(text != series.aliases[0] for series in series_list)]:
        message = _(
            "stations: No month has a value in these columns: {columns}. "
            "A month of daily values may lack at most {days} days."
        ).format(columns=", ".join(omitted), days=MAX_MISSING_DAYS)
        if not series_list:
            raise InputError(message)
        emit_warnings([message])
    return StationRecord(_ARGUMENT, tuple(series_list))


def _to_frame(stations: object) -> pd.DataFrame:
    if isinstance(stations, pd.Series):
        return stations.to_frame("flow" if stations.name is None else stations.name)
    if not isinstance(stations, pd.DataFrame):
        raise create_type_error(_ARGUMENT, stations, "DataFrame | Series")
    if isinstance(stations.columns, pd.MultiIndex) or stations.columns.empty:
        raise InputError(_("stations must have at least one column, and a single level of column labels."))
    return stations


def _mask_sentinels(label: str, values: FloatArray) -> FloatArray:
    masked = mask_sentinels(values)
    if len(sentinels := values[np.isnan(masked) & ~np.isnan(values)]):
        message = _("stations: Sentinels such as {value:g} in column {column} were treated as missing (rows: {count}).")
        emit_warnings([message.format(value=sentinels[0], column=label, count=len(sentinels))])
    return masked


def _build_series(
    label_text: str, label: ColumnLabel, seconds: IntArray, values: FloatArray, aggregation: Aggregation | None
) -> StationSeries | None:
    """Aggregate one sorted column, which is monthly if no month has two values. Return None if no month results."""
    days, times_of_day = np.divmod(seconds, SECONDS_PER_DAY)
    is_valid = ~np.isnan(values)
    if not is_valid.any():
        return None
    months = convert_days_to_months(days[is_valid])
    month_steps = np.diff(months)
    if month_steps.all():
        if len(months) > 2 and month_steps.min() > 2:
            message = _("stations: Column {column} has yearly or seasonal values. Monthly or daily values are needed.")
            raise InputError(message.format(column=label_text))
        days, times_of_day, values = to_first_days(months), np.zeros_like(months), values[is_valid]
    elif not has_submonthly_steps(days):
        message = _("stations: Column {column} is monthly, but has more than one value in {month}.")
        raise InputError(message.format(column=label_text, month=format_month(months[month_steps.argmin()])))
    segment = Segment(
        label=SegmentLabel("", "", "", label.name),
        station="",
        aliases=(),
        unit=label.unit,
        kind=label.kind,
        is_from_daily_table=False,
        days=days,
        seconds=times_of_day,
        values=values,
        cell_ids=np.full(len(days), NO_CELL),
        notes=[],
        quantity_type=label.quantity_type,
        delay_months=label.delay_months,
    )
    options = ReadOptions(aggregate=aggregation, missing=_NINES_ARE_VALUES)
    try:
        source = assemble_source_series(label.name, [segment], ReadContext(options, (), []))
    except InputError as error:  # the reader prefixes a cell address, which is empty here
        raise InputError(f"{_ARGUMENT}: {label_text}: {str(error).removeprefix(': ')}") from None
    series = build_monthly_series(source, aggregation)
    return None if np.isnan(series.values).all() else replace(series, aliases=(label_text,))
