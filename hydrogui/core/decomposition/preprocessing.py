"""Validation and scaling of the input to a decomposition."""

import math

import numpy as np
from numpy.typing import ArrayLike

from hydrogui.core.arrays import FloatArray
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _


def to_float_array(values: ArrayLike) -> FloatArray:
    """Convert `values` to a non-empty (N,) float array, with NaN for missing values."""
    message = _("Only one series of real numbers can be decomposed.")
    try:
        if np.iscomplexobj(values):
            raise TypeError
        if isinstance(values, np.ma.MaskedArray):
            values = np.ma.filled(values.astype(float), np.nan)
        series = np.asarray(values, float)
    except (TypeError, ValueError) as error:
        raise InputError(message) from error
    if series.ndim != 1:
        raise InputError(message)
    if not series.size:
        raise InputError(_("There are no values to decompose."))
    return series


def require_finite(series: FloatArray, offset: int = 0) -> None:
    """Raise InputError with the 1-based position, plus `offset`, of the first non-finite value."""
    is_finite = np.isfinite(series)
    if not is_finite.all():
        message = _("Value {position} is missing or infinite. Fill gaps before decomposing.")
        raise InputError(message.format(position=offset + int(is_finite.argmin()) + 1))


def scale_to_unit_variance(series: FloatArray) -> tuple[FloatArray, float]:
    """Return (N,) `series` / std and the std in its unit, so that no threshold depends on the unit."""
    # Dividing by the peak first prevents overflow and underflow in the squares.
    peak = float(np.abs(series).max()) or 1.0
    if not math.isfinite(peak):
        require_finite(series)
    normalized = series / peak
    deviations = normalized - normalized.sum() / len(series)
    std = math.sqrt(np.square(deviations).sum() / len(series)) or 1.0
    return normalized / std, peak * std
