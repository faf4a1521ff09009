"""The columns of `hydrogui decompose`."""

from collections.abc import Sequence

import numpy as np

from hydrogui.core.decomposition import StationDecomposition
from hydrogui.presentation.datasets import Dataset, build_station_columns, concatenate_datasets, to_month_column


def build_decomposition_dataset(results: Sequence[StationDecomposition]) -> Dataset:
    """Build one row per station and month. A station with fewer modes than another has NaN in the last ones."""
    mode_count = max(len(result.decomposition.modes) for result in results)
    return concatenate_datasets([_build_station_rows(result, mode_count) for result in results])


def _build_station_rows(result: StationDecomposition, mode_count: int) -> Dataset:
    series, modes = result.prepared.series, result.decomposition.modes
    padded_modes = np.pad(modes, ((0, mode_count - len(modes)), (0, 0)), constant_values=np.nan)
    return [
        *build_station_columns(series.name, len(series.values)),
        ("month", to_month_column(series.months)),
        *((f"mode_{number}", mode) for number, mode in enumerate(padded_modes, 1)),
        ("residual", result.decomposition.residual),
        ("filled", result.prepared.is_filled.astype(np.int64)),
    ]
