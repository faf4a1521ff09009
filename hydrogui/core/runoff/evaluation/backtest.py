"""Comparison of the models on the last months of each station's record."""

from functools import partial

import numpy as np

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.progress import NULL_PROGRESS, Progress, ProgressRange
from hydrogui.core.runoff.batch import map_stations, select_job_stations
from hydrogui.core.runoff.evaluation.hindcast import Hindcaster
from hydrogui.core.runoff.evaluation.split import count_test_months, truncate_to_month
from hydrogui.core.runoff.features import StationHistory, build_history, select_model_flows
from hydrogui.core.runoff.forecaster import Forecaster, split_progress
from hydrogui.core.runoff.results import Backtest, Comparison
from hydrogui.core.runoff.settings import BASELINES, MODELS, PAPER_MODELS, ComparisonSettings, count_default_test_months
from hydrogui.core.timeseries import WARM_UP_MONTHS, StationRecord, StationSeries

_DEFAULT_SETTINGS = ComparisonSettings()


def compare_models(
    record: StationRecord, settings: ComparisonSettings = _DEFAULT_SETTINGS, progress: Progress = NULL_PROGRESS
) -> Comparison:
    """Backtest the models at each station, publishing each `Backtest` and `StationFailure`."""
    record = truncate_to_month(record, settings.test_to)
    if settings.issue_day and not any(station.daily for station in select_job_stations(record, settings)):
        message = _("{file}: Issues on day {day} need daily flows, but the selected stations have only monthly values.")
        raise InputError(message.format(file=record.source, day=settings.issue_day))
    job = partial(_compare_station, record)
    return Comparison(settings, record.source, *map_stations(job, record, settings, progress))


def _compare_station(
    record: StationRecord, station: StationSeries, settings: ComparisonSettings, progress: Progress
) -> list[Backtest]:
    flows = select_model_flows(station, settings.setup)
    first_test_month = flows.end + 1 - _resolve_test_count(flows, settings)
    history = build_history(
        station, record, settings.setup, issue_day=settings.issue_day or 0, test_start=first_test_month
    )
    forecaster = create_backtest_forecaster(history, settings)
    models = tuple(dict.fromkeys((*BASELINES, *settings.models)))
    hindcast_models = [model for model in PAPER_MODELS if model in models and settings.protocol == "published"]
    split, backtests = 1 - 0.1 * len(hindcast_models), []
    for model, model_progress in split_progress(models, ProgressRange(progress, 0, split)):
        backtests.append(forecaster.run_backtest(model, settings.lead_count, model_progress))
        progress.publish(backtests[-1])
    test_start = forecaster.reference_series.end + 1 - history.station.start
    hindcaster = Hindcaster(history, settings, test_start, forecaster.compute_climatology)
    for index, model in enumerate(hindcast_models):
        model_progress = ProgressRange(progress, split + 0.1 * index, split + 0.1 * (index + 1))
        backtests.append(hindcaster.run_backtest(model, model_progress))
        progress.publish(backtests[-1])
    return sorted(backtests, key=lambda backtest: (backtest.protocol, MODELS.index(backtest.model)))


def create_backtest_forecaster(history: StationHistory, settings: ComparisonSettings) -> Forecaster:
    """Create a forecaster whose lead-1 targets are the test months."""
    count, test_count = len(history.station.values), _resolve_test_count(history.station, settings)
    return Forecaster(history, settings.setup, np.arange(count - test_count - 1, count - 1))


def _resolve_test_count(flows: StationSeries, settings: ComparisonSettings) -> int:
    name, count = flows.name, len(flows.values)
    maximum = count - WARM_UP_MONTHS
    test_count = settings.test_months or count_default_test_months(count, settings.protocol)
    if settings.test_from is not None:
        test_count = count_test_months(flows, settings.test_from)
    if test_count > maximum:
        message = _("{station} has {count} months and training needs {minimum}, so at most {maximum} can be tested.")
        raise InputError(message.format(station=name, count=count, minimum=WARM_UP_MONTHS, maximum=maximum))
    return test_count
