"""Count raw readings against a limit, by the standard's own rule."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray
from hydrogui.core.dosing.plant import Limit, Outlet, Plant
from hydrogui.core.dosing.reporting.coverage import compute_durations
from hydrogui.core.timeseries import SampleSeries, to_seconds

_MAX_BRIDGED_INTERVALS = 3  # an exceedance continues across a shorter gap


@dataclass(frozen=True)
class Compliance:
    limit: Limit
    reading_count: int
    met_count: int
    never_above_count: int  # readings above `limit.never_above`
    is_compliant: bool | None  # None without readings or limits

    @property
    def fraction_met(self) -> float | None:
        return None if self.is_compliant is None else self.met_count / self.reading_count


@dataclass(frozen=True)
class Exceedance:
    start: datetime
    duration: timedelta
    peak: float  # the reading furthest outside the limit
    is_peak_lower_bound: bool
    reading_count: int


@dataclass(frozen=True, eq=False)
class OutletReport:
    outlet: Outlet
    readings: SampleSeries  # without the bad ones
    compliance: Compliance  # with the plant's limit
    standard_compliance: Compliance | None  # if the plant has set another limit than the standard's
    exceedances: tuple[Exceedance, ...]
    missing_fraction: float  # of the time


def flag_compliant_readings(readings: SampleSeries, limit: Limit) -> BoolArray:
    """A lower bound such as ">1" never meets an upper limit."""
    return limit.is_met_by(readings.values) & ~(readings.is_lower_bound & (limit.max is not None))


def count_compliance(readings: SampleSeries, limit: Limit) -> Compliance:
    """`limit.share` of the readings must meet `max`, and all must meet `min` and `never_above`."""
    count, met_count = len(readings), int(flag_compliant_readings(readings, limit).sum())
    below_count, never_above_count = (
        int((~flag_compliant_readings(readings, bound)).sum())
        for bound in (Limit(min=limit.min), Limit(max=limit.never_above))
    )
    is_compliant = met_count >= (limit.share or 1) * count - 1e-9 and not below_count and not never_above_count
    return Compliance(limit, count, met_count, never_above_count, is_compliant if count and limit.is_set else None)


def assess_outlet(plant: Plant, outlet: Outlet, series: SampleSeries, start: datetime, stop: datetime) -> OutletReport:
    series, limit = series.select_period(start, stop), plant.get_limit(outlet)
    is_valid, standard_limit = ~np.isnan(series.values), plant.standard.limits.get(outlet.measure, limit)
    durations = compute_durations(series.seconds, to_seconds(stop), plant.step_seconds)[is_valid]
    readings = series.select(is_valid)
    return OutletReport(
        outlet,
        readings,
        count_compliance(readings, limit),
        None if standard_limit == limit else count_compliance(readings, standard_limit),
        _find_exceedances(readings, durations, limit),
        max(0.0, 1 - float(durations.sum()) / (stop - start).total_seconds()),
    )


def _find_exceedances(readings: SampleSeries, durations: FloatArray, limit: Limit) -> tuple[Exceedance, ...]:
    indices, seconds, values = (
        np.flatnonzero(~flag_compliant_readings(readings, limit)),
        readings.seconds,
        readings.values,
    )
    if not len(indices):
        return ()
    is_split = (np.diff(indices) > 1) | (np.diff(seconds[indices]) > _MAX_BRIDGED_INTERVALS * durations[indices[:-1]])
    excess, exceedances = np.maximum(values - limit.bounds[1], limit.bounds[0] - values), []
    for run in np.split(indices, np.flatnonzero(is_split) + 1):
        peak = run[excess[run].argmax()]
        duration = timedelta(seconds=float(seconds[run[-1]] - seconds[run[0]] + durations[run[-1]]))
        is_lower_bound = bool(readings.is_lower_bound[run].any())
        exceedances.append(
            Exceedance(readings.times[run[0]].item(), duration, float(values[peak]), is_lower_bound, len(run))
        )
    return tuple(exceedances)
