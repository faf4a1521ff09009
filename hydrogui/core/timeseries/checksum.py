"""The CRC-32 of a station record. Saved results store it to detect changed data, so its value must not change."""

import zlib
from weakref import WeakKeyDictionary

import numpy as np

from hydrogui.core.timeseries.station_record import StationRecord, StationSeries

_checksum_cache: WeakKeyDictionary[StationSeries, int] = WeakKeyDictionary()


def _compute_series_checksum(series: StationSeries) -> int:
    if series not in _checksum_cache:
        checksum = zlib.crc32(repr((series.name, int(series.start), series.unit, series.kind)).encode())
        for values in (series.values, *([series.daily.values] if series.daily else [])):
            checksum = zlib.crc32(np.ascontiguousarray(values).data, checksum)
        _checksum_cache[series] = zlib.crc32(bytes(series.delay_months), checksum)  # unchanged without a delay
    return _checksum_cache[series]


def compute_checksum(record: StationRecord) -> int:
    return zlib.crc32(repr([_compute_series_checksum(series) for series in record.series]).encode())
