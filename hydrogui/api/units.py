"""The units that `read_stations` stores in `DataFrame.attrs`, for unit conversion and season totals only.

pandas drops `attrs` in some operations and keeps it through others that invalidate it, such as scaling. A stored unit
is therefore accompanied by sample values, and is ignored unless the data still have those values.
"""

import json
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from hydrogui.core.timeseries import StationRecord, StationSeries

_SAMPLE_INTERVAL = 36  # months, so that any slice that is long enough to forecast from includes several samples


def store_units(frame: pd.DataFrame, series_list: Sequence[StationSeries]) -> None:
    """Store the unit of each series under the label of the corresponding column."""
    series_by_label = dict(zip(frame.columns, series_list, strict=True))
    frame.attrs["units"] = {label: series.unit for label, series in series_by_label.items() if series.unit}
    samples = {label: _sample_values(series) for label, series in series_by_label.items() if series.unit}
    frame.attrs["unit_samples"] = json.dumps(samples)  # pandas deep-copies attrs in every operation; a string is free


def restore_units(record: StationRecord, frame: pd.DataFrame | pd.Series) -> StationRecord:
    """Return `record`, converted from `frame`, with the stored unit of each series whose label has none."""
    units, samples = frame.attrs.get("units"), json.loads(frame.attrs.get("unit_samples", "{}"))

    def restore_unit(series: StationSeries) -> StationSeries:
        label = series.aliases[0]
        if series.unit or not isinstance(units, dict) or not _has_samples(series, samples.get(label, [])):
            return series
        return replace(series, unit=units.get(label, ""))

    return replace(record, series=tuple(map(restore_unit, record.series)))


def _sample_values(series: StationSeries) -> list[tuple[int, float]]:
    indices = np.flatnonzero(np.abs(series.values) > 0)[::_SAMPLE_INTERVAL]
    return [(int(series.start + index), float(series.values[index])) for index in indices]


def _has_samples(series: StationSeries, samples: list[tuple[int, float]]) -> bool:
    """Whether most of the (month, value) samples that fall in `series` match it, which allows for corrections."""
    pairs = [(series.get_value(month), expected) for month, expected in samples]
    matches = [math.isclose(actual, expected, rel_tol=1e-3) for actual, expected in pairs if not math.isnan(actual)]
    return 2 * sum(matches) > len(matches)
