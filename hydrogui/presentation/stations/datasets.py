"""The columns of `hydrogui convert`."""

from collections.abc import Sequence

import numpy as np

from hydrogui.core.timeseries import StationSeries
from hydrogui.presentation.datasets import Dataset, to_month_column
lazy from hydrogui.core.tables.parsing import format_delay_tag


def _format_header(series: StationSeries) -> str:
    return series.name + format_delay_tag(series.delay_months) if series.delay_months else series.name


def build_monthly_dataset(series_list: Sequence[StationSeries]) -> Dataset:
    """Build `month` and one column per series, padded with NaN to their combined span."""
    start, end = min(series.start for series in series_list), max(series.end for series in series_list)
    columns = [
        (
            _format_header(series),
            np.pad(series.values, (series.start - start, end - series.end), constant_values=np.nan),
        )
        for series in series_list
    ]
    return [("month", to_month_column(np.arange(start, end + 1))), *columns]
