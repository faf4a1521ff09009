"""Operational forecasts from the data known at an issue date."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.progress import NULL_PROGRESS, Progress, ProgressRange
from hydrogui.core.runoff.batch import map_stations, select_job_stations
from hydrogui.core.runoff.evaluation import create_backtest_forecaster
from hydrogui.core.runoff.features import StationHistory, align_to_months, build_history, select_model_flows
from hydrogui.core.runoff.forecaster import Forecaster, split_progress
from hydrogui.core.runoff.innovations import InnovationSampler
from hydrogui.core.runoff.results import Forecast, ForecastBatch
from hydrogui.core.runoff.settings import MAX_LEAD, ComparisonSettings, ForecastSettings, ModelSetup
from hydrogui.core.runoff.timing import (
    compute_timing,
    find_next_month,
    resolve_issue_day,
    resolve_target_month,
    split_day,
)
from hydrogui.core.timeseries import Month, StationRecord, StationSeries, find_data_end, truncate_series

_DEFAULT_SETTINGS = ForecastSettings()


@dataclass(frozen=True, eq=False)
class _Issue:
    record: StationRecord  # as known at the end of `day`
    sampler: InnovationSampler
    day: int  # days since 1970-01-01
    target_month: Month


def forecast_stations(
    record: StationRecord, settings: ForecastSettings = _DEFAULT_SETTINGS, progress: Progress = NULL_PROGRESS
) -> ForecastBatch:
    """Forecast each station from its data up to the issue date, publishing each `Forecast` and `StationFailure`."""
    basin = [series for series in record.series if series.name in set(settings.basin) - settings.setup.outlook_names]
    issue_day = resolve_issue_day([*basin, *select_job_stations(record, settings)], settings)
    target_month = resolve_target_month(issue_day, settings)
    _validate_typed_outlook(record, settings)
    known = _truncate_to_issue(record, issue_day, settings.setup)
    stations = [series for series in known.series if series.kind == "flow" or series.name in settings.stations]
    stations = [truncate_series(series) for series in stations if series.name not in settings.setup.outlook_names]
    issue = _Issue(known, InnovationSampler(stations or known.series), issue_day, target_month)
    return ForecastBatch(
        settings, record.source, *map_stations(partial(_forecast_station, issue), known, settings, progress)
    )


def _validate_typed_outlook(record: StationRecord, settings: ForecastSettings) -> None:
    if settings.typed_outlook and not settings.has_precipitation(record):
        message = _("{file} has no precipitation series. An outlook needs one, to learn how the river responds.")
        raise InputError(message.format(file=record.source))


def _truncate_to_issue(record: StationRecord, issue_day: int, setup: ModelSetup) -> StationRecord:
    """The outlook archives keep their later months, of which `StationHistory` admits only the next."""
    series = tuple(s if s.name in setup.outlook_names else truncate_series(s, issue_day) for s in record.series)
    return replace(record, series=series)


def _build_issue_history(issue: _Issue, station: StationSeries, settings: ForecastSettings) -> StationHistory:
    """Return the history up to the station's newest usable day, with only the inputs that are known then."""
    setup, (month, day) = settings.setup, split_day(find_data_end(station))
    build = partial(build_history, station, issue.record, setup, needs_precipitation=bool(settings.typed_outlook))
    if day and month - 1 >= select_model_flows(station, setup).end:
        history = build(issue_day=day, last_month=month - 1)
        if np.isfinite(history.elapsed_flows[-1]):
            return history.select_inputs(-1)
    return build().select_inputs(-1)


def _forecast_station(
    issue: _Issue, station: StationSeries, settings: ForecastSettings, progress: Progress
) -> list[Forecast]:
    history = _build_issue_history(issue, station, settings)
    last_month, typed = history.station.end, settings.typed_outlook
    outlook_month = find_next_month(issue.day)
    is_outlook_current = typed is not None and typed.month in (None, outlook_month)
    outlook = replace(typed, month=outlook_month) if typed and is_outlook_current else None
    issue_indices = np.array([len(history.station.values) - 1])
    forecaster = Forecaster(history, settings.setup, issue_indices, outlook, settings.normal_years)
    backtester = None
    if settings.include_backtest:
        with suppress(InputError):  # a record with gaps may be long enough for a forecast but not for a backtest
            backtester = create_backtest_forecaster(history, ComparisonSettings(setup=settings.setup))
    target_lead = issue.target_month - last_month
    lead_count = max(settings.lead_count, target_lead) if target_lead <= MAX_LEAD else settings.lead_count
    innovations = issue.sampler.sample_innovations(station.name, last_month + np.arange(1, lead_count + 1))
    observations = replace(
        station, values=align_to_months(station, np.arange(station.start, last_month + 1)), daily=None
    )
    split, forecasts = 0.6 if backtester else 1.0, {}
    for model, model_progress in split_progress(settings.models, progress):
        (mean,), (deciles,) = forecaster.predict(model, lead_count, ProgressRange(model_progress, 0, split))
        backtest_progress = ProgressRange(model_progress, split, 1)
        forecasts[model] = Forecast(
            model=model,
            provenance=forecaster.get_provenance(model),
            reference_series=forecaster.reference_series,
            mean=mean,
            deciles=deciles,
            traces=forecaster.sample_traces(model, innovations),
            backtest=backtester.run_backtest(model, lead_count, backtest_progress) if backtester else None,
            stored_timing=compute_timing(history, issue.day, issue.target_month),
            elapsed_flow=float(history.elapsed_parts[-1]),
            scenarios=forecaster.predict_scenarios(model, lead_count, outlook_month),
            record_series=observations,
        )
        progress.publish(forecasts[model])
    return [forecasts[model] for model in settings.models]
