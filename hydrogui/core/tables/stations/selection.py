"""Select series of a record by user-supplied names."""

from collections.abc import Sequence

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables.cells import normalize_cell
from hydrogui.core.timeseries import StationRecord, StationSeries

_MAX_LISTED_NAMES = 12


def find_series(record: StationRecord, name: str) -> tuple[StationSeries, ...]:
    """Match `name` exactly, then ignoring case, then against aliases, then as words within a series name."""
    key = _normalize_name(name)
    matches = (
        [series for series in record.series if series.name == name]
        or [series for series in record.series if _normalize_name(series.name) == key]
        or [series for series in record.series if key in map(_normalize_name, series.aliases)]
        or [series for series in record.series if f" {key} " in f" {_normalize_name(series.name)} "]
    )
    if not matches:
        message = _("{file}: There is no series called {name}. Available series: {names}.")
        raise InputError(message.format(file=record.source, name=name, names=_format_names(record)))
    return tuple(matches)


def select_stations(
    record: StationRecord, names: Sequence[str] = (), predictors: Sequence[str] = ()
) -> tuple[StationSeries, ...]:
    """Return the series matching `names`, preferring flows; without `names`, every flow not in `predictors`."""
    if names:
        selected: list[StationSeries] = []
        for matches in (find_series(record, name) for name in names):
            selected += [series for series in matches if series.kind == "flow"] or matches
        return tuple(dict.fromkeys(selected))
    excluded = {series for name in predictors for series in find_series(record, name)}
    if not (stations := tuple(series for series in record.stations if series not in excluded)):
        message = _("{file}: None of its series is a flow: {names}. To use one anyway, name it with --station.")
        raise InputError(message.format(file=record.source, names=_format_names(record)))
    return stations


def _normalize_name(name: str) -> str:
    return normalize_cell(name).casefold()


def _format_names(record: StationRecord) -> str:
    names = [series.name for series in record.series]
    return "; ".join(names if len(names) <= _MAX_LISTED_NAMES else [*names[:_MAX_LISTED_NAMES], "…"])
