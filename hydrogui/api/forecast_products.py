"""The traces and the bulletin of a forecast."""

import inspect
from datetime import date
from typing import Any

import pandas as pd

from hydrogui.api.arguments import FilePath, to_names, to_path
from hydrogui.api.errors import rewrite_option_errors
from hydrogui.api.frames import to_frame
from hydrogui.api.runoff import forecast_runoff, run_forecast
from hydrogui.api.station_frames import StationTable
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.output_paths import validate_suffix
from hydrogui.presentation import bulletin
from hydrogui.presentation.runoff import build_trace_dataset
from hydrogui.workers.bulletin_options import build_bulletin_settings, parse_bulletin_options


@rewrite_option_errors()
def forecast_traces(stations: StationTable, **options: Any) -> pd.DataFrame:
    """Return the ensemble behind `forecast_runoff`, whose keyword arguments it takes, as `--traces` writes it.

    Returns the columns `station, trace, month, value`. The traces are equally likely, and those with the same number
    are one outcome for all months and stations.
    """
    arguments = _bind_forecast_arguments(stations, options)
    if len(set(to_names(arguments["models"]))) > 1:
        raise InputError(_("Traces are those of one model. Select one with --models."))
    batch, display, _record = run_forecast(arguments)
    return to_frame(build_trace_dataset(batch.forecasts, display))


@rewrite_option_errors()
def write_bulletin(
    stations: StationTable,
    path: FilePath,
    *,
    template: FilePath | None = None,
    annex: bool = False,
    title: str | None = None,
    issuer: str | None = None,
    number: str | int | None = None,
    bulletin_date: str | date | None = None,
    prepared_by: str | None = None,
    reviewed_by: str | None = None,
    approved_by: str | None = None,
    remarks: str | None = None,
    **options: Any,
) -> None:
    """Forecast `stations` and write the one-page Word bulletin, as `hydrogui forecast -o FILE.docx` does.

    `options` are the keyword arguments of `forecast_runoff`. The forecasts are always backtested.
    """
    bulletin_options = dict(locals())
    output_path = to_path("path", path)
    validate_suffix(output_path, (".docx",))
    fields = parse_bulletin_options(bulletin_options | {"template": template and to_path("template", template)})
    arguments = _bind_forecast_arguments(stations, options) | {"backtest": True}
    batch, display, record = run_forecast(arguments, needs_units=True)
    settings = build_bulletin_settings(fields, batch.issue_date)
    bulletin.write_bulletin(output_path, bulletin.BulletinSources(batch, record, display, settings=settings))


def save_bulletin_template(path: FilePath) -> None:
    """Write the bulletin's default template, as `hydrogui template` does. Edit it in Word for `write_bulletin`."""
    bulletin.save_default_template(to_path("path", path))


def _bind_forecast_arguments(stations: StationTable, options: dict[str, Any]) -> dict[str, Any]:
    """Add the defaults of `forecast_runoff`. An unknown keyword raises TypeError, as in a call."""
    bound = inspect.signature(forecast_runoff).bind(stations, **options)
    bound.apply_defaults()
    return bound.arguments
