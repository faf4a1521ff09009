"""Walk-forward folds: the training data of one refit, and the issue dates that use it."""

from dataclasses import dataclass

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray, IntArray
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.runoff.features import (
    MIN_TRAINING_VALUES,
    FeatureMatrix,
    StationHistory,
    build_features,
    compute_ewma,
    find_regime_start,
)
from hydrogui.core.runoff.models.precipitation import LaterPrecipitation, collect_later_precipitation
from hydrogui.core.runoff.settings import MAX_LEAD, TrainingPeriod
from hydrogui.core.timeseries import WARM_UP_MONTHS, FlowScaler, format_month, forward_fill_anomalies

LEADS = np.arange(1, MAX_LEAD + 1)

_MAX_TRAINING_MONTHS = 720  # observed months
_MIN_WINDOW_MONTHS = 24  # the shortest window that is decomposed
_MIN_TRAINING_ROWS = 30
_BOX_COX_POWER, _OFFSET_FRACTION = 0.25, 0.003


@dataclass(frozen=True, eq=False)
class Fold:
    """Indices count months from the start of the history. Anomalies are in standard deviations."""

    history: StationHistory  # with the inputs that every issue date has
    regime_start: int
    start: int  # training covers [start, end)
    end: int
    training_indices: IntArray  # (rows,) the issue dates of the training rows
    issue_indices: IntArray  # (issues,) the issue dates to predict from
    calendar_months: IntArray  # (rows + issues,) of `indices`
    scaler: FlowScaler
    first_scaler: FlowScaler  # for lead 1, whose target is the rest of the month in a mid-month issue
    features: FeatureMatrix  # one row per month from `start`
    recent_level: FloatArray  # the anomalies' EWMA with a 24-month half-life, one per month from `start`
    targets: FloatArray  # (rows, leads) gap-filled anomalies; NaN from `end` on
    observed_targets: FloatArray  # as `targets`, but also NaN in gaps
    is_zero_flow: BoolArray  # (rows, leads)
    max_flows: FloatArray  # (12,) by calendar month, in the flow unit; NaN if never observed
    later_precipitation: LaterPrecipitation | None

    @property
    def indices(self) -> IntArray:
        return np.concatenate([self.training_indices, self.issue_indices])

    def get_scaler(self, lead: int) -> FlowScaler:
        return self.first_scaler if lead == 1 else self.scaler


def build_folds(history: StationHistory, period: TrainingPeriod, issue_indices: IntArray) -> list[Fold]:
    """Split `issue_indices` into folds, at each end of a calendar year and each change in the available covariates.

    A fold omits the covariates that are missing at its issue dates, so that its prediction intervals reflect that.
    """
    month_counts = issue_indices + 1
    ends = np.maximum(month_counts - (history.station.start + month_counts) % 12, WARM_UP_MONTHS)
    fold_keys = np.column_stack([ends, history.availability.T[issue_indices]])
    splits = 1 + np.flatnonzero(np.diff(fold_keys, axis=0).any(axis=1))
    return [
        _build_fold(history.select_inputs(indices[0]), period, int(fold_ends[0]), indices)
        for fold_ends, indices in zip(np.split(ends, splits), np.split(issue_indices, splits), strict=True)
    ]


def _build_fold(history: StationHistory, period: TrainingPeriod, end: int, issue_indices: IntArray) -> Fold:
    flows, months = history.station.values, history.station.months
    regime_start = find_regime_start(flows[:end]) if period == "automatic" else 0
    observed = regime_start + np.flatnonzero(np.isfinite(flows[regime_start:end]))[-_MAX_TRAINING_MONTHS:]
    rows = observed[(observed >= _MIN_WINDOW_MONTHS - 1) & (observed < end - 1)]
    rows = rows[np.isfinite(flows[rows + 1])]
    if len(rows) < _MIN_TRAINING_ROWS:
        message = _("{station} has too many gaps before {month} to train a model.")
        raise InputError(message.format(station=history.station.name, month=format_month(months[0] + end)))
    start = int(observed[0])
    span = slice(start, int(issue_indices[-1]) + 1)
    scaler = FlowScaler.fit(flows[observed], months[observed], _BOX_COX_POWER, _OFFSET_FRACTION)
    anomalies = scaler.transform(flows[span], months[span])
    filled_anomalies = forward_fill_anomalies(anomalies)
    target_indices = np.minimum(rows[:, None] + LEADS, end) - start
    max_flows = np.full(12, np.nan)
    np.fmax.at(max_flows, months[observed] % 12, flows[observed])
    targets = np.append(filled_anomalies[: end - start], np.nan)[target_indices]
    observed_targets, first_scaler = np.append(anomalies[: end - start], np.nan)[target_indices], scaler
    is_zero_flow = np.append(flows[start:end] <= 0, False)[target_indices]
    if history.issue_day and (is_known := np.isfinite(history.remaining_flows[rows])).sum() >= MIN_TRAINING_VALUES:
        remaining = np.where(is_known, history.remaining_flows[rows], flows[rows + 1])
        first_scaler = FlowScaler.fit(remaining, months[rows + 1], _BOX_COX_POWER, _OFFSET_FRACTION)
        targets[:, 0] = first_scaler.transform(remaining, months[rows + 1])
        is_zero_flow[:, 0] = remaining <= 0
        observed_targets[:, 0] = np.where(is_known, targets[:, 0], np.nan)
    return Fold(
        history=history,
        regime_start=regime_start,
        start=start,
        end=end,
        training_indices=rows,
        issue_indices=issue_indices,
        calendar_months=months[np.concatenate([rows, issue_indices])] % 12,
        scaler=scaler,
        first_scaler=first_scaler,
        features=build_features(history, filled_anomalies, span, end - start),
        recent_level=compute_ewma(filled_anomalies, 24),
        targets=targets,
        observed_targets=observed_targets,
        is_zero_flow=is_zero_flow,
        max_flows=max_flows,
        later_precipitation=collect_later_precipitation(history, rows, end),
    )
