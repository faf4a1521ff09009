"""Transformation of monthly flows to standardized anomalies."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.timeseries.seasonality import compute_calendar_moments, standardize_by_month
from hydrogui.core.timeseries.station_record import StationSeries

WARM_UP_MONTHS = 84  # the initial months share one set of statistics; also the shortest training period
_REFERENCE_PERIOD_MONTHS = 360
_OFFSET_FRACTION = 0.05


def compute_log_offset(flows: FloatArray, offset_fraction: float = _OFFSET_FRACTION) -> float:
    """Return offset_fraction · mean(max(flows, 0)), or 1 if that is 0: an offset that gives zero flow a logarithm."""
    return offset_fraction * float(np.nanmean(np.maximum(flows, 0))) or 1.0


@dataclass(frozen=True, eq=False)
class FlowScaler:
    """The Box-Cox transform of 1 + max(flow, 0) / offset, standardized by calendar month."""

    offset: float  # in the flow unit
    power: float  # Box-Cox λ; 0 is the logarithm
    means: FloatArray  # (12,) of the transformed flows
    stds: FloatArray  # (12,)

    @classmethod
    def fit(
        cls, flows: FloatArray, months: IntArray, power: float = 0.0, offset_fraction: float = _OFFSET_FRACTION
    ) -> Self:
        """Fit to (N,) `flows`, capped at 10 times their 98th percentile so that one outlier cannot set the scale."""
        sorted_flows = np.sort(flows[np.isfinite(flows)])
        if (percentile_98 := sorted_flows[int(0.98 * (len(sorted_flows) - 1))]) > 0:
            flows = np.minimum(flows, 10 * percentile_98)
        offset = compute_log_offset(flows, offset_fraction)
        return cls(offset, power, *compute_calendar_moments(_apply_box_cox(flows / offset, power), months))

    def transform(self, flows: FloatArray, months: IntArray) -> FloatArray:
        """Convert (N,) flows to (N,) anomalies in standard deviations."""
        return standardize_by_month(_apply_box_cox(flows / self.offset, self.power), months, self.means, self.stds)

    def inverse_transform(self, anomalies: FloatArray, months: IntArray) -> FloatArray:
        """Convert anomalies of any shape to non-negative flows; `months` must broadcast to that shape."""
        values = np.maximum(self.means[months % 12] + self.stds[months % 12] * anomalies, 0)
        return self.offset * np.expm1(np.log1p(self.power * values) / self.power if self.power else values)


def _apply_box_cox(values: FloatArray, power: float) -> FloatArray:
    """Return ((1 + x)^λ − 1) / λ elementwise, or ln(1 + x) for λ = 0, with x = max(values, 0)."""
    logs = np.log1p(np.maximum(values, 0))
    return np.expm1(power * logs) / power if power else logs


def compute_log_anomalies(series: StationSeries) -> FloatArray:
    """Return the (N,) log anomalies of a gap-free series, in standard deviations: what past-only models decompose.

    Each block of 12 months is scaled on the preceding 30 years, so appending a month changes no earlier anomaly.
    """
    flows, months = series.values, series.months
    anomalies = np.empty(len(flows))
    for start in range(0, len(flows), 12):
        end = max(start, WARM_UP_MONTHS)
        reference, block = slice(max(end - _REFERENCE_PERIOD_MONTHS, 0), end), slice(start, start + 12)
        anomalies[block] = FlowScaler.fit(flows[reference], months[reference]).transform(flows[block], months[block])
    return anomalies
