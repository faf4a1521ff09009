"""The forecast of one or more months: its exceedance values, anomaly, class and probabilities."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from hydrogui.core.arrays import FloatArray
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.runoff.climatology import DECILES, TERCILES, compute_column_means, summarize_columns
from hydrogui.core.runoff.features import align_to_months
from hydrogui.core.runoff.normals import select_normal_period
from hydrogui.core.runoff.products.conversion import compute_month_weights, is_averaged
from hydrogui.core.runoff.results import Forecast
from hydrogui.core.timeseries import Month, StationSeries, format_month

# 枯水, 偏枯, 正常, 偏丰 and 丰水 of GB/T 22482-2008; empty if the anomaly is undefined.
AnomalyClass = Literal["dry", "below-normal", "normal", "above-normal", "wet", ""]

_NORMAL_LIMIT_PERCENT, _EXTREME_LIMIT_PERCENT = 10, 20
_RELATIVE_TOLERANCE = 1e-9


@dataclass(frozen=True, eq=False)
class PeriodForecast:
    """The forecast and the normal of one or more consecutive months, in `unit`."""

    first_month: Month
    last_month: Month
    unit: str
    is_mean: bool  # a mean over the months (for a rate or an unknown unit) rather than a sum
    observed_month_count: int
    mean: float  # the point forecast
    deciles: FloatArray  # (9,)
    samples: FloatArray  # (traces,) equally likely outcomes
    normal: float  # the aggregate of the months' normals
    past_deciles: FloatArray  # (9,) of the years in the normal period
    past_terciles: FloatArray  # (2,)

    @property
    def anomaly_percent(self) -> float:
        return compute_anomaly_percent(self.mean, self.normal)

    @property
    def anomaly_class(self) -> AnomalyClass:
        return classify_anomaly(self.anomaly_percent)

    @property
    def class_probabilities(self) -> tuple[float, float, float]:
        """The probabilities, from 0 to 1, of a class below normal, the class "normal", and a class above it."""
        margin = self.normal * _NORMAL_LIMIT_PERCENT / 100 if self.normal > 0 else math.nan
        return self._split_probability(self.normal - margin, self.normal + margin)

    @property
    def tercile_probabilities(self) -> tuple[float, float, float]:
        """The probabilities, from 0 to 1, of the driest, middle and wettest third of past years."""
        return self._split_probability(*self.past_terciles)

    def _split_probability(self, lower: float, upper: float) -> tuple[float, float, float]:
        below, above = self.compute_probability_below(lower), self.compute_probability_above(upper)
        return below, 1 - below - above, above

    def compute_probability_above(self, threshold: float) -> float:
        return _compute_positive_fraction(self.samples - threshold - _RELATIVE_TOLERANCE * abs(threshold))

    def compute_probability_below(self, threshold: float) -> float:
        return _compute_positive_fraction(threshold - self.samples - _RELATIVE_TOLERANCE * abs(threshold))

    def compute_exceedance_value(self, percent: int) -> float:
        """Return the value that is exceeded with a probability of `percent`, consistent with the deciles."""
        return float(self._quantiles[100 - percent])

    @cached_property
    def _quantiles(self) -> FloatArray:
        """(101,) by percent, each clipped between the adjacent deciles."""
        percents, bounds = np.arange(101), np.concatenate([[-np.inf], self.deciles, [np.inf]])
        values = np.interp(percents, np.linspace(0, 100, len(self.samples)), np.sort(self.samples))
        return np.clip(values, bounds[percents // 10], bounds[-(-percents // 10)])


def _compute_positive_fraction(values: FloatArray) -> float:
    return math.nan if np.isnan(values).any() else float((values > 0).mean())


def compute_anomaly_percent(value: float, normal: float) -> float:
    return 100 * (value / normal - 1) if normal > 0 else math.nan


def classify_anomaly(percent: float) -> AnomalyClass:
    if math.isnan(percent):
        return ""
    if abs(percent) <= _NORMAL_LIMIT_PERCENT:
        return "normal"
    if abs(percent) <= _EXTREME_LIMIT_PERCENT:
        return "below-normal" if percent < 0 else "above-normal"
    return "dry" if percent < 0 else "wet"


def summarize_months(forecast: Forecast, lead_count: int | None = None) -> tuple[PeriodForecast, ...]:
    """Return one PeriodForecast for each of the first `lead_count` leads; by default for all."""
    past = select_normal_period(forecast.observations, forecast.normal_years)
    return tuple(_summarize(forecast, past, month, month) for month in forecast.months[:lead_count].tolist())


def summarize_headline_month(forecast: Forecast) -> PeriodForecast:
    month = forecast.last_observed_month + forecast.headline_lead
    return summarize_period(forecast, month, month)


def summarize_period(forecast: Forecast, first_month: Month, last_month: Month) -> PeriodForecast:
    """Aggregate each trace over the inclusive range of months. Months already observed contribute their values."""
    series = forecast.observations
    if not series.start <= first_month <= last_month or not series.end < last_month <= forecast.months[-1]:
        message = _("The season must start within the record or the forecast, and end from {first} to {last}.")
        raise InputError(message.format(first=format_month(series.end + 1), last=format_month(forecast.months[-1])))
    if (is_missing := np.isnan(series.values[first_month - series.start :])).any():
        message = _("{station} has no value for {month}, so the season has no total.")
        raise InputError(
            message.format(station=series.name, month=format_month(first_month + int(is_missing.argmax())))
        )
    return _summarize(forecast, select_normal_period(series, forecast.normal_years), first_month, last_month)


def _summarize(forecast: Forecast, past: StationSeries, first_month: Month, last_month: Month) -> PeriodForecast:
    """`past` is the result of `select_normal_period`."""
    series, months = forecast.observations, np.arange(first_month, last_month + 1)
    observed, weights = series.values[first_month - series.start :], compute_month_weights(months, series.unit)
    observed_weights, forecast_weights = np.split(weights, [len(observed)])
    leads = slice(max(first_month - series.end - 1, 0), last_month - series.end)
    observed_total = observed @ observed_weights
    samples = observed_total + forecast.traces[:, leads] @ forecast_weights
    past_months = months - 12 * np.arange((last_month - series.start) // 12 + 1)[:, None]
    past_flows = align_to_months(past, past_months)
    totals = (past_flows * compute_month_weights(past_months, series.unit)).sum(axis=1)
    (quantiles,) = summarize_columns(totals[:, None], np.concatenate([DECILES, TERCILES]))[1]
    return PeriodForecast(
        first_month=first_month,
        last_month=last_month,
        unit=series.unit,
        is_mean=is_averaged(series.unit),
        observed_month_count=len(observed),
        mean=float(observed_total + forecast.mean[leads] @ forecast_weights),
        deciles=forecast.deciles[leads.start] if len(months) == 1 else np.quantile(samples, DECILES),
        samples=samples,
        normal=float(compute_column_means(past_flows) @ weights),
        past_deciles=quantiles[:9],
        past_terciles=quantiles[9:],
    )
