"""Conversions between pandas and NumPy that station data and plant logs share."""

import numpy as np
import pandas as pd

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.presentation.datasets import Dataset


def to_frame(dataset: Dataset) -> pd.DataFrame:
    """Copy `dataset` into a DataFrame, with months as periods."""
    columns = [pd.DatetimeIndex(values).to_period("M") if values.dtype == "M8[M]" else values for _, values in dataset]
    return pd.DataFrame(dict(enumerate(columns))).set_axis([name for name, _ in dataset], axis="columns")


def to_local_seconds(name: str, index: pd.Index) -> IntArray:
    """Return the wall-clock time of each row of the argument `name`, in seconds since 1970. Time zones are dropped."""
    if isinstance(index, pd.PeriodIndex):
        index = index.to_timestamp()
    if not isinstance(index, pd.DatetimeIndex):
        message = _(
            "{name} must have a DatetimeIndex or a PeriodIndex, not {actual}. "
            "Convert its time column with pandas.to_datetime and pass that to set_index."
        )
        raise InputError(message.format(name=name, actual=f"{type(index).__name__}[{index.dtype}]"))
    if index.empty:
        raise InputError(_("{name} has no rows.").format(name=name))
    if index.hasnans:
        message = _("The index of {name} has a missing time (NaT) at position {position}.")
        raise InputError(message.format(name=name, position=np.argmax(pd.isna(index))))
    return index.tz_localize(None).to_numpy().astype("datetime64[s]").astype(np.int64)


def to_floats(name: str, column: pd.Series) -> FloatArray:
    """Copy a column of the argument `name` as float64, with NaN for every kind of missing value."""
    if column.dtype.kind in "iuf":
        return column.to_numpy(np.float64, copy=True, na_value=np.nan)
    cells = column.astype(object)
    numbers = pd.to_numeric(cells, errors="coerce")
    is_invalid = cells.notna() & (numbers.isna() | (column.dtype.kind in "bcmM"))
    if is_invalid.any():
        position = int(is_invalid.argmax())
        message = _("{name}: Column {column} has the non-numeric value {value} at {time}. Missing values must be NaN.")
        value, time = repr(cells.iloc[position]), column.index[position]
        raise InputError(message.format(name=name, column=column.name, value=value, time=time))
    return numbers.to_numpy(np.float64, copy=True, na_value=np.nan)
