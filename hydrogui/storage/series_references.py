"""Renames a series wherever the settings, results and issues of a project refer to it."""

from collections.abc import Collection
from dataclasses import fields, is_dataclass, replace
from typing import Any

from hydrogui.core.tables.stations import StationData
from hydrogui.core.timeseries import StationSeries, compute_checksum
from hydrogui.storage.project_state import ProjectState

# Every string in a field of one of these names, including the keys of a dict, is the name of a series.
_REFERENCE_FIELDS = frozenset(
    {"station", "stations", "basin", "predictors", "station_predictors", "gauges", "outlook", "station_outlooks"}
    | {"areas_km2", "thresholds", "season_volumes", "basin_stations"}
)


def rename_references(
    state: ProjectState, data: StationData, old_name: str, new_name: str, issue_numbers: Collection[int]
) -> ProjectState:
    """Return `state` with `data`, in which `old_name` has become `new_name`. Current results remain current.

    Of the issues, only those with `issue_numbers` are renamed, so that undoing a join leaves the others in place.
    """
    old_data, names = state.station_data, {old_name: new_name}
    issues = (
        replace(issue, forecast=replace(issue.forecast, station=new_name))
        if issue.station == old_name and issue.number in issue_numbers
        else issue
        for issue in state.forecast.issues
    )
    renamed = {
        "setup": _rename_fields(state.setup, names),
        "comparison": _rename_fields(state.comparison, names),
        "forecast": replace(_rename_fields(replace(state.forecast, issues=()), names), issues=tuple(issues)),
    }
    if old_data and len(old_data.record.series) == len(data.record.series):  # no series were joined or split
        for name in ("comparison", "forecast"):
            if renamed[name].record_checksum == compute_checksum(old_data.record):
                renamed[name] = replace(renamed[name], record_checksum=compute_checksum(data.record))
    selected_station = names.get(state.selected_station, state.selected_station)
    return replace(state, station_data=data, selected_station=selected_station, **renamed)


def list_issue_numbers(state: ProjectState, name: str) -> set[int]:
    return {issue.number for issue in state.forecast.issues if issue.station == name}


def _rename_fields(value: Any, names: dict[str, str], is_reference: bool = False) -> Any:
    """Return `value` itself if it has no reference to rename."""
    if isinstance(value, str):
        return names.get(value, value) if is_reference else value
    if isinstance(value, tuple):
        items = tuple(_rename_fields(item, names, is_reference) for item in value)
        return value if all(new is old for new, old in zip(items, value, strict=True)) else items
    if isinstance(value, dict) and is_reference:
        entries = sorted(value.items(), key=lambda entry: entry[0] in names)  # a renamed key replaces an obsolete one
        return {names.get(key, key): _rename_fields(item, names, True) for key, item in entries}
    if isinstance(value, StationSeries):
        return replace(value, name=names[value.name]) if value.name in names else value
    if not is_dataclass(value) or isinstance(value, type):
        return value
    old_values = {field.name: getattr(value, field.name) for field in fields(value)}
    new_values = {name: _rename_fields(item, names, name in _REFERENCE_FIELDS) for name, item in old_values.items()}
    changes = {name: item for name, item in new_values.items() if item is not old_values[name]}
    return replace(value, **changes) if changes else value
