"""Synthetic station records, and runners with fast settings."""

from dataclasses import replace

import numpy as np
import pandas as pd

from hydrogui.core.decomposition.settings import DecompositionSettings, DecompositionTuning
from hydrogui.core.runoff.evaluation.backtest import compare_models
from hydrogui.core.runoff.forecast import forecast_stations
from hydrogui.core.runoff.settings import ComparisonSettings, ForecastSettings, ModelSetup
from hydrogui.core.timeseries.months import to_day, to_first_days, to_month
from hydrogui.core.timeseries.resampling import aggregate_to_monthly, trim_to_observed_months
from hydrogui.core.timeseries.station_record import DailyValues, StationRecord, StationSeries

START_MONTH = to_month(1980, 1)
FIRST_DAY = int(to_first_days(START_MONTH))
KINDS = {"river": "flow", "rain": "precipitation", "temperature": "temperature"}
FAST_TUNING = DecompositionTuning(DecompositionSettings(trials=3))


def generate_flows(month_count=180, seed=0):
    """Return seasonal log-normal flows with AR(1) anomalies."""
    anomalies = np.convolve(np.random.default_rng(seed).normal(size=month_count), 0.7 ** np.arange(24))[:month_count]
    return 50 * np.exp(0.8 * np.sin(2 * np.pi * np.arange(month_count) / 12) + 0.35 * anomalies)


def build_record(flows, *other_series, unit="m³/s"):
    return StationRecord(
        "synthetic", (StationSeries("river", START_MONTH, np.array(flows, float), unit), *other_series)
    )


def generate_daily_columns(month_count, seed=0):
    """Return daily flow, rain and temperature. The flow is the outflow of a linear reservoir fed by the rain."""
    days = np.arange(to_first_days(START_MONTH), to_first_days(START_MONTH + month_count))
    rng = np.random.default_rng(seed)
    rain = rng.gamma(0.2, 12, len(days))
    temperature = 6 - 14 * np.cos(2 * np.pi * days / 365.25) + rng.normal(0, 3, len(days))
    flow = np.convolve(rain, 0.04 * 0.96 ** np.arange(200))[: len(days)]
    return {"river": flow, "rain": rain, "temperature": temperature}


def build_daily_series(name, values, kind="flow", is_summed=False):
    start, monthly, daily = aggregate_to_monthly(DailyValues(FIRST_DAY, values), is_summed)
    return trim_to_observed_months(StationSeries(name, start, monthly, kind=kind, daily=daily))


def build_daily_record(columns, include_daily=True, last_date=None):
    stop = last_date and to_day(last_date) + 1 - FIRST_DAY
    series = [build_daily_series(name, values[:stop], KINDS[name]) for name, values in columns.items()]
    return StationRecord("synthetic", tuple(item if include_daily else replace(item, daily=None) for item in series))


def run_backtests(record, models=("lssvm",), tuning=FAST_TUNING, setup=None, **settings):
    """Return backtests by model. A hindcast replaces the past-only backtest of the same model."""
    job_settings = ComparisonSettings(("river",), models, setup=ModelSetup(tuning, **setup or {}), **settings)
    return {backtest.model: backtest for backtest in compare_models(record, job_settings).backtests}


def run_forecasts(record, models=("lssvm",), setup=None, **settings):
    job_settings = ForecastSettings(("river",), models, setup=ModelSetup(FAST_TUNING, **setup or {}), **settings)
    return {forecast.model: forecast for forecast in forecast_stations(record, job_settings).forecasts}


def write_basin_file(path):
    """Write daily data to 24 August 1990, with a station that ends in July and outlooks up to September."""
    columns, days = generate_daily_columns(129), pd.period_range("1980-01-01", "1990-09-30", name="date")
    names = {"river": "Mill (m3/s)", "rain": "rain (mm)", "temperature": "temp (°C)"}
    frame = pd.DataFrame(columns, days).rename(columns=names)
    frame["Weir (m3/s)"] = 3 * frame["Mill (m3/s)"].loc[:"1990-07-12"]
    outlooks = frame["rain (mm)"].groupby(days.asfreq("M")).transform("mean") ** 0.5
    frame.loc["1990-08-25":] = np.nan
    frame.assign(**{"rain outlook (mm)": outlooks}).round(3).to_csv(path)
    return path
