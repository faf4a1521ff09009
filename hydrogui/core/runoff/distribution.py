"""Predictive distributions of flow from leave-one-out errors, and joint traces across leads."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.runoff.models import Fold
from hydrogui.core.timeseries import compute_seasonal_weights, find_last_valid_indices

TRACE_COUNT = 1000
TRACE_LEVELS = (np.arange(TRACE_COUNT) + 0.5) / TRACE_COUNT
MEAN_LEVELS = (np.arange(100) + 0.5) / 100  # the quantiles that are averaged to give the mean

_SCALE_WEIGHTS = 0.04 + compute_seasonal_weights(0.7)
_SHAPE_WEIGHTS = compute_seasonal_weights(1.8)
_COPULA_WEIGHTS = compute_seasonal_weights(1.5)
_HALF_LIFE_MONTHS = 300  # of an error's weight
_SIMILARITY_BANDWIDTH, _SIMILARITY_FLOOR = 0.6, 0.15  # of the Gaussian weight on the difference in predicted anomaly
_ZERO_WEIGHTS = 0.01 + compute_seasonal_weights(0.7)
_ZERO_BANDWIDTH, _ZERO_PRIOR_WEIGHT = 0.3, 0.3  # the prior is a fraction of one observation with flow
_MIN_ERROR_COUNT = 15
_MAX_FLOW_FACTOR = 3.0  # times the calendar month's maximum or the latest flow, whichever is larger


@dataclass(frozen=True, eq=False)
class _LeadPredictions:
    """M predictions of the same lead."""

    lead: int
    error_lead: int  # the lead whose errors apply; in a gap it counts from the last observation
    values: FloatArray  # (M,) in standard deviations
    months: IntArray
    latest_flows: FloatArray  # (M,) in the flow unit
    error_shifts: FloatArray | None  # (M, rows) the effect of precipitation outlooks on each training row's error


def compute_flow_quantiles(
    fold: Fold,
    leave_one_out: FloatArray,
    indices: IntArray,
    anomalies: FloatArray,
    levels: FloatArray,
    error_shifts: FloatArray | None = None,
) -> FloatArray:
    """Return the (issues, leads, levels) flow quantiles of the (issues, leads) `anomalies` predicted at `indices`.

    Lead 1 of a mid-month issue covers the remaining days. `error_shifts` is (issues, rows, leads).
    """
    station, elapsed_flows = fold.history.station, fold.history.elapsed_flows[indices]
    last_valid = find_last_valid_indices(station.values)[indices]
    gaps = np.where(np.isnan(elapsed_flows), indices - last_valid, 0)
    latest_flows = np.fmax(station.values[last_valid], elapsed_flows)
    quantiles = np.empty((*anomalies.shape, len(levels)))
    for gap, lead in product(set(gaps.tolist()), range(1, anomalies.shape[1] + 1)):
        mask = gaps == gap
        months = station.start + indices[mask] + lead
        shifts = None if error_shifts is None else error_shifts[mask, :, lead - 1]
        predicted = _LeadPredictions(lead, lead + gap, anomalies[mask, lead - 1], months, latest_flows[mask], shifts)
        quantiles[mask, lead - 1] = _compute_lead_quantiles(fold, leave_one_out, predicted, levels)
    return quantiles


def _compute_lead_quantiles(
    fold: Fold, leave_one_out: FloatArray, predicted: _LeadPredictions, levels: FloatArray
) -> FloatArray:
    """Return the (M, levels) quantiles of flow, in its unit.

    A quantile is inverse_transform(anomaly + inflation · scale · q). The scale is the seasonal mean absolute error of
    the (rows, leads) `leave_one_out` predictions; q is a quantile of error / scale, weighted by season, age and
    similarity of the prediction. Levels up to the probability of zero flow have the quantile 0.
    """
    # A seasonal gauge has too few errors at some leads; the next longer lead substitutes.
    usable_leads = 1 + np.flatnonzero(np.isfinite(fold.observed_targets).sum(axis=0) >= _MIN_ERROR_COUNT)
    lead = int(usable_leads[min(int(usable_leads.searchsorted(predicted.error_lead)), len(usable_leads) - 1)])
    rows = np.flatnonzero(np.isfinite(fold.observed_targets[:, lead - 1]))
    predictions, error_months = leave_one_out[rows, lead - 1], (fold.calendar_months[rows] + lead) % 12
    errors, months = fold.observed_targets[rows, lead - 1] - predictions, predicted.months % 12
    scales = _SCALE_WEIGHTS @ np.bincount(error_months, np.abs(errors), 12)
    scales = np.maximum(scales / (_SCALE_WEIGHTS @ np.bincount(error_months, minlength=12)), 1e-12)
    shifts = np.zeros((1, len(rows))) if predicted.error_shifts is None else predicted.error_shifts[:, rows]
    errors = (errors + shifts) / scales[error_months]
    age_weights = 0.5 ** ((fold.end - fold.training_indices[rows]) / _HALF_LIFE_MONTHS)
    distances = (predicted.values[:, None] - predictions) / _SIMILARITY_BANDWIDTH
    weights = _SHAPE_WEIGHTS[months][:, error_months] * age_weights * (np.exp(-0.5 * distances**2) + _SIMILARITY_FLOOR)
    # The errors of a short record understate future errors, increasingly so at long leads.
    inflation = 1 + (0.7 + 0.06 * lead) / (len(rows) / 12)
    quantiles = inflation * scales[months, None] * _compute_weighted_quantiles(errors, weights, levels)
    scaler = fold.get_scaler(predicted.lead)
    flows = scaler.inverse_transform(predicted.values[:, None] + quantiles, months[:, None])

    # The chance of zero is the frequency among past predictions that were similarly far above zero in that season.
    zero_anomalies = fold.get_scaler(lead).transform(np.zeros(12), np.arange(12))[error_months]
    if (is_zero := fold.is_zero_flow[rows, lead - 1]).any():
        expected = predicted.values + (weights * shifts).sum(axis=1) / weights.sum(axis=1)
        margins = expected - scaler.transform(np.zeros(len(months)), months)
        distances = (margins[:, None] - (predictions - zero_anomalies)) / _ZERO_BANDWIDTH
        weights = _ZERO_WEIGHTS[months][:, error_months] * age_weights * np.exp(-0.5 * distances**2)
        flows[levels <= (weights @ is_zero / (weights.sum(axis=1) + _ZERO_PRIOR_WEIGHT))[:, None]] = 0
    caps = _MAX_FLOW_FACTOR * np.maximum(np.maximum(fold.max_flows[months], predicted.latest_flows), 0)
    return np.minimum(flows, caps[:, None])


def _compute_weighted_quantiles(values: FloatArray, weights: FloatArray, levels: FloatArray) -> FloatArray:
    """Return the (M, levels) quantiles of (1 or M, N) `values` under (M, N) `weights`."""
    order = values.argsort(axis=1)
    values = np.broadcast_to(np.take_along_axis(values, order, 1), weights.shape)
    weights = np.take_along_axis(weights, order, 1)
    totals = weights.cumsum(axis=1)
    cdfs = (totals - weights / 2) / totals[:, -1:]
    return np.array([np.interp(levels, cdf, row) for cdf, row in zip(cdfs, values, strict=True)])


def sample_joint_traces(
    quantiles: FloatArray, errors: FloatArray, error_months: IntArray, issue_month: int, innovations: FloatArray
) -> FloatArray:
    """Reorder (leads, TRACE_COUNT) `quantiles` into (TRACE_COUNT, leads) traces in the same unit, by a Gaussian copula.

    Its correlation is the seasonally weighted rank correlation of the (rows, ≥ leads) `errors`, issued in
    (rows,) `error_months`. `innovations` are (leads, TRACE_COUNT) independent standard normal samples.
    """
    lead_count = len(quantiles)
    ranks = np.zeros((len(errors), lead_count))
    for index, column in enumerate(errors[:, :lead_count].T):
        is_valid = np.isfinite(column)
        values, ordered = column[is_valid], np.sort(column[is_valid])
        ranks[is_valid, index] = ordered.searchsorted(values) + ordered.searchsorted(values, "right") - len(values)
    covariance = (ranks.T * _COPULA_WEIGHTS[issue_month % 12, error_months % 12]) @ ranks
    stds = np.sqrt(covariance.diagonal())
    correlation = covariance / np.maximum(np.outer(stds, stds), 1e-9)
    np.fill_diagonal(correlation, 1 + 1e-6)
    common_variance = 0.05 + 1 / (1 + len(errors) / 12)  # the error in the long-term mean is common to all leads
    factor = np.linalg.cholesky((1 - common_variance) * correlation + common_variance)
    samples = factor @ innovations
    return np.take_along_axis(quantiles, samples.argsort(axis=1).argsort(axis=1), axis=1).T
