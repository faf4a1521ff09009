"""The feature matrix of the past-only models: the state of the river and its catchment at each issue date.

A feature is a dimensionless (N,) column with a standard deviation near 1, times a fixed weight. Ridge regression and
the LSSVM both shrink small features more, so the weight acts as a prior on the feature's importance.
"""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

from hydrogui.core.arrays import FloatArray
from hydrogui.core.runoff.climatology import compute_column_means
from hydrogui.core.runoff.features.daily_features import build_daily_flow_features, build_weather_features
from hydrogui.core.runoff.features.history import StationHistory
from hydrogui.core.runoff.features.normalizer import Normalizer, convert_to_celsius
from hydrogui.core.timeseries import StationSeries, forward_fill_anomalies, standardize_by_month

_MID_MONTH_WEIGHT = 0.5  # of the monthly features, once daily features cover part of the next month
_SOIL_CAPACITY = 4.0  # months of mean precipitation
_MELT_FRACTION = 0.7  # of the snow store, in a warm month


@dataclass(frozen=True, eq=False)
class FeatureMatrix:
    values: FloatArray  # (N, features)
    predictors: tuple[str, ...]  # those with enough training values
    uses_daily_values: bool
    gauges: tuple[str, ...]  # whose daily precipitation is used
    uses_precipitation: bool


def build_features(history: StationHistory, anomalies: FloatArray, span: slice, training_count: int) -> FeatureMatrix:
    """Build the features of the N months in `span`, whose gap-filled flow `anomalies` are (N,)."""
    normalizer = Normalizer(history.station.months[span], training_count)
    flow_features = np.column_stack(_build_flow_features(history.station.values[span], anomalies, normalizer))
    predictors = [series for series in history.predictors if normalizer.has_enough_values(series.values[span])]
    daily_flow = build_daily_flow_features(history, span, normalizer)
    weather = build_weather_features(history, span, normalizer)
    monthly = _build_predictor_features(predictors, span, normalizer)
    columns = [_impute(column, flow_features, training_count) for column in monthly + daily_flow + weather]
    values = np.column_stack([flow_features, *columns])
    if history.issue_day and daily_flow:
        values[:, : flow_features.shape[1] + len(monthly)] *= _MID_MONTH_WEIGHT
    gauges = tuple(gauge.name for gauge in history.daily_gauges) if weather else ()
    uses_precipitation = bool(gauges) or any(series.kind == "precipitation" for series in predictors)
    names = tuple(series.name for series in predictors)
    return FeatureMatrix(values, names, bool(daily_flow or weather), gauges, uses_precipitation)


def _build_flow_features(flows: FloatArray, anomalies: FloatArray, normalizer: Normalizer) -> list[FloatArray]:
    return [
        anomalies,
        0.5 * np.pad(anomalies[:-1], (1, 0)),  # lag 1
        0.3 * np.pad(anomalies[:-11], (11, 0)),  # lag 11: one year before the lead-1 target
        compute_ewma(anomalies, 3),
        2 * compute_ewma(anomalies, 48),
        # Floods recede faster than droughts. These two features let a linear model distinguish them.
        0.5 * (np.maximum(anomalies, 0) - 0.4),
        forward_fill_anomalies(normalizer.standardize_box_cox(flows, 0, 0.005)),
    ]


def _build_predictor_features(predictors: list[StationSeries], span: slice, normalizer: Normalizer) -> list[FloatArray]:
    columns, precipitations, temperatures = [], [], []
    kind_counts = Counter(series.kind for series in predictors)
    for series in predictors:
        values = series.values[span]
        anomalies, training_values = normalizer.standardize(values), values[: normalizer.training_count]
        if series.kind == "precipitation":
            precipitations.append(values)
            antecedent = normalizer.standardize(compute_ewma(values - normalizer.compute_seasonal_cycle(values), 3))
            features = [0.7 * anomalies, 0.85 * compute_ewma(anomalies, 1), 0.7 * antecedent]
        elif series.kind == "temperature":
            temperatures.append(convert_to_celsius(values, series.unit, np.nanmean(training_values)))
            features = [0.5 * anomalies, compute_ewma(anomalies, 2)]
        else:
            # Other rivers are skewed like the target; snow and climate indices are not transformed.
            if series.kind == "flow" and (training_values < 0).mean() < 0.05:
                anomalies = normalizer.standardize_box_cox(values, 0.25, 0.01)
            features = [0.7 * anomalies, 0.7 * compute_ewma(anomalies, 3)]
        # Predictors of one kind are strongly correlated, so they share one prior variance.
        columns += [feature / math.sqrt(kind_counts[series.kind]) for feature in features]
    if precipitations and temperatures:
        precipitation, temperature = compute_column_means(precipitations), compute_column_means(temperatures)
        columns += _build_storage_features(precipitation, temperature, normalizer)
    return columns


def _build_storage_features(
    precipitation: FloatArray, temperature: FloatArray, normalizer: Normalizer
) -> list[FloatArray]:
    """Return the snow and soil-water anomalies of a monthly water balance, from (N,) precipitation and T in °C.

    Stores are in months of mean precipitation. The frozen fraction is clip((5 − T) / 10, 0, 1), and evaporative demand
    is proportional to max(T + 5, 0).
    """
    is_missing = np.isnan(precipitation + temperature)
    if not normalizer.has_enough_values(precipitation + temperature):
        return []
    precipitation, temperature = (
        np.where(np.isnan(values), normalizer.compute_seasonal_cycle(values), values)
        for values in (precipitation, temperature)
    )
    forcings = np.maximum([precipitation, temperature + 5], 0)
    supplies, demands = (values / (values[: normalizer.training_count].mean() or 1.0) for values in forcings)
    frozen_fractions = np.clip((5 - temperature) / 10, 0, 1)
    snow, soil, states = 0.0, 0.0, []
    for supply, frozen, demand in zip(supplies.tolist(), frozen_fractions.tolist(), demands.tolist(), strict=True):
        snow += frozen * supply
        melt = _MELT_FRACTION * (1 - frozen) * snow
        snow -= melt
        soil = _SOIL_CAPACITY * math.tanh((soil + melt + (1 - frozen) * supply) / _SOIL_CAPACITY)
        soil *= math.exp(-demand / _SOIL_CAPACITY)
        states.append((snow, soil))
    snows, soils = np.where(is_missing, np.nan, np.transpose(states))
    means, stds = normalizer.compute_moments(snows)
    # The added 0.5 keeps the feature small in a warm catchment with negligible snow.
    return [standardize_by_month(snows, normalizer.months, means, stds + 0.5), 0.7 * normalizer.standardize(soils)]


def _impute(column: FloatArray, flow_features: FloatArray, training_count: int) -> FloatArray:
    """Fill NaN in (N,) `column` by ridge regression (penalty 5) on the (N, F) `flow_features` of the training rows."""
    is_valid = np.isfinite(column)
    if is_valid.all():
        return column
    rows = np.flatnonzero(is_valid[:training_count])
    gram = flow_features[rows].T @ flow_features[rows] + 5 * np.eye(flow_features.shape[1])
    return np.where(is_valid, column, flow_features @ np.linalg.solve(gram, flow_features[rows].T @ column[rows]))


def compute_ewma(values: FloatArray, half_life: float) -> FloatArray:
    """Return (1 − r) Σₖ rᵏ·xₜ₋ₖ for (N,) `values`, with r = 2^(−1 / half_life). NaN counts as 0 and stays NaN."""
    decay = 0.5 ** (1 / half_life)
    weights = (1 - decay) * decay ** np.arange(round(10 * half_life))
    is_missing = np.isnan(values)
    return np.where(is_missing, np.nan, np.convolve(np.where(is_missing, 0.0, values), weights)[: len(values)])
