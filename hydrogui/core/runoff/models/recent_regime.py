"""Forecasts within a regime that is too recent to train the models on, such as a new dam's releases."""

import numpy as np
lazy from scipy.special import stdtrit

from hydrogui.core.arrays import FloatArray
from hydrogui.core.runoff.features import build_harmonic_design
from hydrogui.core.runoff.models.folds import LEADS
from hydrogui.core.timeseries import StationSeries

_MAX_PERSISTENCE = 0.8
_MAX_FLOW_FACTOR = 3.0  # times the regime's maximum


def predict_recent_regime(regime: StationSeries, levels: FloatArray) -> FloatArray:
    """Return the (leads, levels) flow quantiles of the months after `regime`, in its unit.

    Log flow is an annual harmonic plus AR(1) residuals. The quantiles are those of Student's prediction interval.
    """
    is_valid = np.isfinite(regime.values)
    flows, months = np.maximum(regime.values[is_valid], 0), regime.months[is_valid]
    offset = 0.01 * flows.mean()
    if offset == 0:
        return np.zeros((len(LEADS), len(levels)))
    design, future = build_harmonic_design(months), build_harmonic_design(regime.end + LEADS)
    inverse, logs = np.linalg.inv(design.T @ design + np.diag([0, 0.5, 0.5])), np.log(flows + offset)
    coefficients = inverse @ design.T @ logs
    residuals, degrees = logs - design @ coefficients, len(logs) - design.shape[1]
    squares = residuals @ residuals + 1e-12
    decays = np.clip(residuals[1:] @ residuals[:-1] / squares, 0, _MAX_PERSISTENCE) ** (regime.end + LEADS - months[-1])
    scales = np.sqrt(squares / degrees * (1 - decays**2 + ((future @ inverse) * future).sum(axis=1)))
    quantiles = (future @ coefficients + decays * residuals[-1])[:, None] + scales[:, None] * stdtrit(degrees, levels)
    return np.clip(np.exp(quantiles) - offset, 0, _MAX_FLOW_FACTOR * flows.max())
