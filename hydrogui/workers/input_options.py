"""The options that choose what a forecast uses: predictors, outlooks, the issue date and the headline month."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Any

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.timeseries import StationRecord
from hydrogui.workers.method_options import parse_month_option, parse_number, parse_number_list
lazy from hydrogui.core.runoff import TypedOutlook
lazy from hydrogui.core.tables.stations import find_series, select_stations

_SUGGEST_KEYWORD = "auto"


def resolve_input_options(record: StationRecord, options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the `ModelSetup` fields that `--predictors` and `--outlook` set."""
    predictors: dict[str | None, tuple[str, ...]] = {}
    suggests, series_names = False, {series.name for series in record.series}
    for station, name in _assign_to_stations(record, options["predictors"] or ()):
        is_keyword = station is None and name == _SUGGEST_KEYWORD and name not in series_names
        suggests |= is_keyword
        matches = () if is_keyword or not name else find_series(record, name)
        predictors[station] = (*predictors.get(station, ()), *(series.name for series in matches))
    outlooks = {
        station: name and _find_one_series(record, name)
        for station, name in _assign_to_stations(record, options.get("outlook") or ())
    }
    shared = predictors.pop(None, ())
    return {
        "predictors": shared,
        "station_predictors": {station: (*shared, *names) for station, names in predictors.items()},
        "suggests_predictors": suggests,
        "outlook": outlooks.pop(None, ""),
        "station_outlooks": outlooks,
    }


def _assign_to_stations(record: StationRecord, texts: Sequence[str]) -> Iterator[tuple[str | None, str]]:
    """Pair the name in each `STATION=NAME` with its station, and a plain name with None."""
    for text in texts:
        if "=" in text and all(series.name != text for series in record.series):
            station, name = (part.strip() for part in text.split("=", 1))
            yield from ((series.name, name) for series in select_stations(record, [station]))
        else:
            yield None, text


def _find_one_series(record: StationRecord, name: str) -> str:
    series, *others = find_series(record, name)
    if others:
        message = _("--outlook takes one series, but {name} matches {count}.")
        raise InputError(message.format(name=name, count=1 + len(others)))
    return series.name


def parse_issue_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the `ForecastSettings` fields of one issue, for the options that are given."""
    issue_date, outlook = _parse_date(options.get("issue_date")), _parse_typed_outlook(options)
    headline: Any = options.get("headline_month")
    offset = {"this": 0, "next": 1}.get(str(headline))
    month = parse_month_option(headline, "--headline-month") if offset is None else None
    fields = {"issue_date": issue_date, "typed_outlook": outlook, "headline_month": month, "headline_offset": offset}
    return {name: value for name, value in fields.items() if value is not None}


def _parse_date(value: object) -> date | None:
    if value is None:
        return None
    match = re.fullmatch(r"(\d{4})[-/](\d\d?)[-/](\d\d?)( 00:00:00)?", str(value).strip())
    try:
        return date(*map(int, match.groups()[:3])) if match else date.fromisoformat(str(value))
    except ValueError:
        raise InputError(_("--issue-date takes a date such as 2027-03-25, not {text}.").format(text=value)) from None


def _parse_typed_outlook(options: Mapping[str, Any]) -> TypedOutlook | None:
    anomaly, terciles, reliability = (options.get(f"outlook_{name}") for name in ("anomaly", "terciles", "reliability"))
    if anomaly is None and terciles is None:
        if reliability is not None:
            raise InputError(_("--outlook-reliability needs --outlook-anomaly or --outlook-terciles."))
        return None
    percents: Any = terciles
    if terciles is not None:
        is_list = not isinstance(terciles, str) and hasattr(terciles, "__iter__")
        percents = tuple(terciles if is_list else parse_number_list(str(terciles)))
    percent: Any = parse_number(anomaly.removesuffix("%")) if isinstance(anomaly, str) else anomaly
    return TypedOutlook(percent, percents, reliability)
