"""Decomposition, model comparison and forecasts of station data."""

from collections.abc import Mapping, Sequence
from datetime import date
from itertools import groupby
from typing import Any, Literal

import pandas as pd

from hydrogui.api.arguments import Names, require_type, to_list, to_names
from hydrogui.api.errors import emit_warnings, rewrite_option_errors
from hydrogui.api.frames import to_frame
from hydrogui.api.station_frames import StationTable, to_station_record
from hydrogui.api.units import restore_units
from hydrogui.core.decomposition import (
    CeemdanVariant,
    DecompositionEngine,
    DecompositionMethod,
    DecompositionSettings,
    Initialization,
)
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.runoff import (
    Backtest,
    ComparisonSettings,
    DisplaySettings,
    EvaluationProtocol,
    Forecast,
    ForecastBatch,
    ForecastSettings,
    ModelSetup,
    StationFailure,
    evaluation,
    forecast_stations,
    summarize_period,
)
from hydrogui.core.tables import Aggregation
from hydrogui.core.tables.stations import select_stations
from hydrogui.core.timeseries import UNITS, StationRecord
from hydrogui.presentation.decomposition import build_decomposition_dataset, describe_warnings
from hydrogui.presentation.runoff import (
    DatasetOptions,
    build_comparison_dataset,
    build_forecast_dataset,
    compute_basin_total,
    describe_unused_predictors,
    list_issue_warnings,
)
from hydrogui.workers.decomposition_jobs import decompose_stations
from hydrogui.workers.display_options import build_display_settings
from hydrogui.workers.method_options import describe_ignored_options
from hydrogui.workers.options import build_model_settings


@rewrite_option_errors()
def decompose_series(
    stations: StationTable,
    *,
    station: Names | None = None,
    method: DecompositionMethod = DecompositionSettings.method,
    modes: int | Literal["ceemdan"] | None = None,
    alpha: float | None = None,
    suggest: bool = False,
    anomalies: bool = False,
    tau: float | None = None,
    tolerance: float | None = None,
    max_iterations: int | None = None,
    initialisation: Initialization | None = None,
    dc: bool = False,
    trials: int | None = None,
    noise: float | None = None,
    seed: int | None = None,
    variant: CeemdanVariant | None = None,
    max_sifts: int | None = None,
    engine: DecompositionEngine | None = None,
    aggregate: Aggregation | None = None,
) -> pd.DataFrame:
    """Decompose the monthly values of a Series, or of every station of a DataFrame, as `hydrogui decompose` does.

    The keyword arguments are the command's options. VMD defaults to 8 modes and an `alpha` of 2000.

    Returns the columns `station, month, mode_1, …, residual, filled`, where `filled` is 1 for a month that was
    missing. A station that fails, non-convergence and overlapping modes each emit a `DataWarning`.
    """
    options = dict(locals())
    record = to_station_record(stations, aggregate)
    selected = select_stations(record, _resolve_station_names(stations, record, station))
    results, failures = decompose_stations(selected, record.source, options)
    emit_warnings(failures)
    emit_warnings(f"{result.prepared.series.name}: {text}" for result in results for text in describe_warnings(result))
    return to_frame(build_decomposition_dataset(results))


@rewrite_option_errors()
def compare_models(
    stations: StationTable,
    *,
    station: Names | None = None,
    models: Names = ComparisonSettings.models,
    leads: int = ComparisonSettings.lead_count,
    predictors: Names | Mapping[str, Names] = (),
    outlook: str | Mapping[str, str] | None = None,
    issue_day: int | None = None,
    test_months: int | None = None,
    test_from: str | pd.Period | None = None,
    test_to: str | pd.Period | None = None,
    lags: int | Literal["pacf"] | None = None,
    sigmas: Sequence[float] | None = None,
    gammas: Sequence[float] | None = None,
    variant: CeemdanVariant | None = None,
    trials: int | None = None,
    noise: float | None = None,
    max_sifts: int | None = None,
    seed: int | None = None,
    protocol: EvaluationProtocol = ComparisonSettings.protocol,
    training: str | int | pd.Period = ModelSetup.training_period,
    modes: int | Literal["ceemdan"] | None = None,
    alpha: float | None = None,
    suggest: bool = False,
    engine: DecompositionEngine | None = None,
    aggregate: Aggregation | None = None,
) -> pd.DataFrame:
    """Backtest the models, with climatology and persistence as baselines, as `hydrogui compare` does.

    The keyword arguments are the command's options.

    Returns the columns `station, model, protocol, month, lead, observed, forecast, q10, …, q90`. A station that fails
    and a predictor that cannot be used each emit a `DataWarning`; if every station fails, `InputError` is raised.
    """
    options = dict(locals())
    record = to_station_record(stations, aggregate)
    settings = build_model_settings(ComparisonSettings, record, normalize_model_options(options, record))
    comparison = evaluation.compare_models(record, settings)
    emit_warnings(describe_ignored_options(options, settings.models))
    _emit_model_warnings(settings.setup, comparison.backtests, comparison.failures)
    return to_frame(build_comparison_dataset(comparison.backtests))


@rewrite_option_errors()
def forecast_runoff(
    stations: StationTable,
    *,
    station: Names | None = None,
    models: Names = ForecastSettings.models,
    leads: int = ForecastSettings.lead_count,
    predictors: Names | Mapping[str, Names] = (),
    outlook: str | Mapping[str, str] | None = None,
    issue_date: str | date | None = None,
    headline_month: str | pd.Period | None = None,
    outlook_anomaly: float | None = None,
    outlook_terciles: Sequence[float] | None = None,
    outlook_reliability: float | None = None,
    training: str | int | pd.Period = ModelSetup.training_period,
    modes: int | Literal["ceemdan"] | None = None,
    alpha: float | None = None,
    suggest: bool = False,
    engine: DecompositionEngine | None = None,
    aggregate: Aggregation | None = None,
    backtest: bool = False,
    season: str | tuple[int, int] | None = None,
    threshold: float | None = None,
    volume: float | str | None = None,
    normal: str | tuple[int, int] | None = None,
    basin: Names | None = None,
    exceedance: bool = False,
    unit: str | None = None,
    area: float | None = None,
) -> pd.DataFrame:
    """Forecast from the first month that is not complete, as `hydrogui forecast` does.

    The keyword arguments are the command's options.

    Returns the columns of the command's CSV file: `station, model, month, lead, forecast, q10, …, q90`, and those that
    `backtest`, `exceedance`, `normal`, `threshold`, `season` and `volume` add. `basin` adds the rows `basin_total`.
    Warnings and errors are those of `compare_models`.
    """
    batch, display, _record = run_forecast(dict(locals()))
    return to_frame(build_forecast_dataset(batch.forecasts, display, DatasetOptions(backtest, exceedance, bool(basin))))


def run_forecast(
    options: dict[str, Any], needs_units: bool = False
) -> tuple[ForecastBatch, DisplaySettings, StationRecord]:
    """Run the engine on all the arguments of `forecast_runoff`, and emit its warnings."""
    options = options | {name: "-".join(map(str, to_list(options[name]))) for name in ("season", "normal")}
    options |= {"unit": require_type("unit", options["unit"] or "", str), "basin": to_names(options["basin"])}
    record = to_station_record(options["stations"], options["aggregate"])
    if needs_units or options["volume"] is not None or any(options[name] for name in ("unit", "season", "basin")):
        record = restore_units(record, options["stations"])
    settings = build_model_settings(ForecastSettings, record, normalize_model_options(options, record))
    display = build_display_settings(record, settings.stations, options)
    batch = forecast_stations(record, settings.with_normal_years(display.normal_years, record))
    emit_warnings(describe_ignored_options(options, settings.models))
    _emit_model_warnings(settings.setup, batch.forecasts, batch.failures)
    warnings = (text for forecast in batch.forecasts for text in list_issue_warnings(forecast, settings.typed_outlook))
    emit_warnings(dict.fromkeys(warnings))
    if options["basin"] and (basin := compute_basin_total(batch.forecasts, display)).forecast is None:
        raise InputError(basin.note)
    for forecast in batch.forecasts if display.season or display.season_volumes else ():
        _emit_season_warnings(forecast, display)
    return batch, display, record


def _resolve_station_names(stations: StationTable, record: StationRecord, station: Names | None) -> list[str]:
    """Return the requested names. A Series is a station whatever its name suggests."""
    return to_names(station) or ([record.series[0].name] if isinstance(stations, pd.Series) else [])


def normalize_model_options(options: dict[str, Any], record: StationRecord) -> dict[str, Any]:
    return options | {
        "station": _resolve_station_names(options["stations"], record, options["station"]),
        "models": None if options["models"] is None else to_names(options["models"]),
        "predictors": _format_assignments(options["predictors"]),
        "outlook": _format_assignments(options.get("outlook")),
        "training": str(options["training"]),
    }


def _format_assignments(names: Names | Mapping[str, Names] | None) -> list[str]:
    """Spell a mapping by station as the commands do: `STATION=NAME`."""
    if not isinstance(names, Mapping):
        return to_names(names)
    return [f"{station}={name}" for station, own_names in names.items() for name in to_names(own_names) or [""]]


def _emit_model_warnings(
    setup: ModelSetup, results: Sequence[Backtest | Forecast], failures: Sequence[StationFailure]
) -> None:
    emit_warnings(failure.message for failure in failures)
    for _station, station_results in groupby(results, lambda result: result.station):
        emit_warnings(describe_unused_predictors(setup, list(station_results)))


def _emit_season_warnings(forecast: Forecast, display: DisplaySettings) -> None:
    try:
        summarize_period(forecast, *display.find_season(forecast))
    except InputError as error:
        emit_warnings([str(error)])
    else:
        if forecast.unit not in UNITS:
            message = _("The unit of {station} is unknown, so its season forecast is the mean of the months.")
            emit_warnings([message.format(station=forecast.station)])
