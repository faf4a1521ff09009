"""A forecast with the forecaster's values in place of the model's."""

from dataclasses import replace

import numpy as np

from hydrogui.core.arrays import FloatArray
from hydrogui.core.runoff.results import Forecast


def adjust_forecast(forecast: Forecast, values: FloatArray) -> Forecast:
    """Scale each month's distribution so that its mean is the entry of (leads,) `values`, unless that is NaN.

    What has already flowed is not scaled. A distribution without any flow to scale is shifted.
    """
    is_adjusted = np.isfinite(values)
    means = np.where(is_adjusted, values, forecast.mean)
    bounds = np.fmin(np.where(forecast.leads == 1, forecast.elapsed_flow, 0.0), means)
    excess = forecast.mean - bounds
    factors = np.divide(means - bounds, excess, out=np.zeros(len(means)), where=excess > 0)

    def adjust_rows(rows: FloatArray) -> FloatArray:
        return np.where(is_adjusted, means + factors * np.nan_to_num(rows - forecast.mean), rows).clip(min=0)

    return replace(forecast, mean=means, deciles=adjust_rows(forecast.deciles.T).T, traces=adjust_rows(forecast.traces))
