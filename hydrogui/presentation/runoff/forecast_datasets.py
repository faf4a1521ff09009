"""The columns of `hydrogui forecast` and of its traces."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hydrogui.core.errors import InputError
from hydrogui.core.runoff import DisplaySettings, Forecast, summarize_months
from hydrogui.core.runoff.evaluation import Scores, compute_scores_by_lead
from hydrogui.presentation.datasets import (
    Dataset,
    build_station_columns,
    concatenate_datasets,
    to_month_column,
    write_dataset,
)
from hydrogui.presentation.runoff.basin import compute_basin_total
from hydrogui.presentation.runoff.datasets import DECILE_COLUMNS
from hydrogui.presentation.runoff.forecasts import EXCEEDANCE_PERCENTS

_BASIN_NAME = "basin_total"


@dataclass(frozen=True)
class DatasetOptions:
    """What to add, besides the columns for the threshold, normal period and season of `DisplaySettings`."""

    skill: bool = False
    exceedance: bool = False
    basin: bool = False  # rows for the basin total


def build_forecast_dataset(forecasts: Sequence[Forecast], display: DisplaySettings, options: DatasetOptions) -> Dataset:
    """Build one row per station, model and lead."""
    datasets = [_build_forecast_rows(forecast, display, options) for forecast in forecasts]
    if options.basin and (basin := compute_basin_total(forecasts, display).forecast):
        datasets.append(_build_forecast_rows(basin, display.for_basin(), options))
    return concatenate_datasets(datasets)


def build_trace_dataset(forecasts: Iterable[Forecast], display: DisplaySettings) -> Dataset:
    """Build one row per station, trace and month. Traces with the same number are one outcome for the whole basin."""
    return concatenate_datasets([_build_trace_rows(display.convert_forecast(forecast)) for forecast in forecasts])


def write_forecasts(path: Path, forecasts: Sequence[Forecast], display: DisplaySettings) -> None:
    write_dataset(path, build_forecast_dataset(forecasts, display, DatasetOptions()))


def write_traces(path: Path, forecasts: Iterable[Forecast], display: DisplaySettings) -> None:
    write_dataset(path, build_trace_dataset(forecasts, display))


def _build_trace_rows(forecast: Forecast) -> Dataset:
    trace_count, lead_count = forecast.traces.shape
    return [
        *build_station_columns(forecast.station, forecast.traces.size),
        ("trace", np.arange(1, trace_count + 1).repeat(lead_count)),
        ("month", to_month_column(np.tile(forecast.months, trace_count))),
        ("value", forecast.traces.ravel()),
    ]


def _build_forecast_rows(forecast: Forecast, display: DisplaySettings, options: DatasetOptions) -> Dataset:
    converted, row_count = display.convert_forecast(forecast), len(forecast.months)
    columns: dict[str, object] = {}
    if options.skill:
        by_lead = compute_scores_by_lead(forecast.backtest.test) if forecast.backtest and forecast.station else {}
        scores = [by_lead.get(lead, Scores(0)) for lead in forecast.leads.tolist()]
        columns["skill"] = [score.skill for score in scores]
        columns["beats_climatology"] = [score.beats_climatology for score in scores]
    months = summarize_months(converted) if options.exceedance or display.normal_years or display.thresholds else ()
    if options.exceedance:
        for percent in EXCEEDANCE_PERCENTS:
            columns[f"p{percent}"] = [month.compute_exceedance_value(percent) for month in months]
    if display.normal_years:
        columns["normal"] = [month.normal for month in months]
        columns["anomaly_percent"] = [month.anomaly_percent for month in months]
    if display.thresholds:
        threshold = display.thresholds.get(forecast.station, math.nan)
        columns["exceedance_probability"] = [month.compute_probability_above(threshold) for month in months]
    if display.season or display.season_volumes:
        columns |= _build_season_cells(forecast, display, options.skill)
    return [
        *build_station_columns(forecast.station or _BASIN_NAME, row_count, model=forecast.model),
        ("month", to_month_column(forecast.months)),
        ("lead", forecast.leads),
        ("forecast", converted.mean),
        *zip(DECILE_COLUMNS, converted.deciles.T, strict=True),
        *((name, np.full(row_count, cells, object if type(cells) is str else None)) for name, cells in columns.items()),
    ]


def _build_season_cells(forecast: Forecast, display: DisplaySettings, include_skill: bool) -> dict[str, object]:
    """Summarize the season in the unit of the monthly rows, and then as a total. Cells are missing if it has none."""
    quantile_names = [f"total_p{percent}" for percent in EXCEEDANCE_PERCENTS]
    cells: dict[str, object] = dict.fromkeys(("start", "end"), np.datetime64("NaT", "M"))
    cells |= {"unit": ""} | dict.fromkeys(("forecast", *DECILE_COLUMNS), math.nan)
    cells |= {"total_unit": ""} | dict.fromkeys(("total", *quantile_names), math.nan)
    if display.season_volumes:
        cells["exceedance_probability"] = math.nan
    if include_skill:
        cells |= {"skill": math.nan, "nse": math.nan, "beats_climatology": False}
    with suppress(InputError):
        season = display.summarize_season(forecast)
        period, total = season.in_display_unit, season.total
        cells["start"], cells["end"] = to_month_column([period.first_month, period.last_month])
        cells |= {"unit": period.unit, "forecast": period.mean} | dict(zip(DECILE_COLUMNS, period.deciles, strict=True))
        if not total.is_mean:
            cells |= {"total_unit": total.unit, "total": total.mean}
            cells |= zip(quantile_names, map(total.compute_exceedance_value, EXCEEDANCE_PERCENTS), strict=True)
        if season.volume:
            cells["exceedance_probability"] = season.volume_probability
        if include_skill and (scores := season.scores):
            cells |= {"skill": scores.skill, "nse": scores.nse, "beats_climatology": scores.verdict == "better"}
    return {f"season_{name}": value for name, value in cells.items()}
