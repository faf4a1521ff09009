"""Machine-readable results, which the commands write as CSV and the Python API returns as DataFrames."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hydrogui.core.files import write_csv
from hydrogui.core.timeseries import to_month

# (name, values) columns of equal length. Names are never translated and, being partly the user's, may repeat.
# Months are datetime64[M] and timestamps are datetime64[s].
type Dataset = list[tuple[str, NDArray[Any]]]


def to_month_column(months: ArrayLike) -> NDArray[np.datetime64]:
    return (np.asarray(months, np.int64) - to_month(1970, 1)).astype("datetime64[M]")


def build_station_columns(station: str, row_count: int, **labels: str) -> Dataset:
    """Build the constant leading columns of one station's rows: `station`, then `labels`."""
    return [(name, np.full(row_count, label, object)) for name, label in {"station": station, **labels}.items()]


def concatenate_datasets(datasets: Sequence[Dataset]) -> Dataset:
    """Stack the rows of datasets that have the same columns."""
    return [(parts[0][0], np.concatenate([values for _, values in parts])) for parts in zip(*datasets, strict=True)]


def write_dataset(path: Path, dataset: Dataset) -> None:
    """Write `dataset` as CSV, with `YYYY-MM` months, `YYYY-MM-DD hh:mm:ss` timestamps, and `true` or `false`."""
    columns = [_format_column(values).tolist() for _, values in dataset]
    write_csv(path, [name for name, _ in dataset], zip(*columns, strict=True))


def _format_column(values: NDArray[Any]) -> NDArray[Any]:
    if values.dtype.kind == "M":
        return np.where(np.isnat(values), "", np.strings.replace(np.datetime_as_string(values), "T", " "))
    return np.where(values, "true", "false") if values.dtype.kind == "b" else values
