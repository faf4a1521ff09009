"""The reference forecasts: climatology and persistence."""

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.runoff.climatology import compute_column_means, summarize_columns
from hydrogui.core.runoff.models.folds import LEADS
from hydrogui.core.timeseries import StationSeries, reshape_by_year


def compute_baseline_outcomes(model: str, series: StationSeries) -> FloatArray:
    """Return (N, leads) outcomes in the flow unit: Q[t + lead] for climatology, Q[t + lead] − Q[t] for persistence."""
    flows = np.append(series.values, np.full(len(LEADS), np.nan))[np.arange(len(series.values))[:, None] + LEADS]
    return flows if model == "climatology" else flows - series.values[:, None]


def predict_persistence(
    series: StationSeries, issue_months: IntArray, latest_flows: FloatArray, levels: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return the (issues, leads) point forecasts and (issues, leads, levels) quantiles, in the unit of `series`."""
    means = compute_column_means(reshape_by_year(series.values, series.start))
    target_months = (issue_months[:, None] + LEADS) % 12
    # Persistence repeats the latest flow. Its quantiles add the past changes between the same two calendar months.
    outcomes = compute_baseline_outcomes("persistence", series)
    changes = np.array([summarize_columns(outcomes[series.months % 12 == month], levels)[1] for month in range(12)])
    quantiles = latest_flows[:, None, None] + np.nan_to_num(changes[issue_months % 12])
    nan_mask = np.where(np.isnan(means[target_months]), np.nan, 0)  # calendar months that were never observed
    return np.maximum(latest_flows[:, None], 0) + nan_mask, np.maximum(quantiles, 0) + nan_mask[:, :, None]
