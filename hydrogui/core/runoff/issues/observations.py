"""The observations against which issues are verified."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hydrogui.core.arrays import FloatArray, IntArray
from hydrogui.core.runoff.issues.records import ForecastIssue
from hydrogui.core.timeseries import Month, StationRecord, StationSeries, truncate_series

REVISION_TOLERANCE = 0.05  # relative


def index_observations(record: StationRecord | None) -> dict[str, StationSeries]:
    """Return the complete months of every series by name, whatever its kind has been changed to."""
    return {
        series.name: series for series in map(truncate_series, record.series if record else ()) if len(series.values)
    }


def get_last_observed_month(observations: dict[str, StationSeries], station: str, default: Month) -> Month:
    return int(observations[station].end) if station in observations else default


def get_values(series: StationSeries, months: IntArray) -> FloatArray:
    """Return the values of `months`; NaN outside the record."""
    is_inside = (series.start <= months) & (months <= series.end)
    return np.where(is_inside, series.values.take(months - series.start, mode="clip"), np.nan)


def archive_observations(
    issues: Sequence[ForecastIssue], old_record: StationRecord | None, new_record: StationRecord | None
) -> tuple[ForecastIssue, ...]:
    """Copy its part of `old_record` into each issue for which `new_record` loses or changes an observation."""
    old_observations, new_observations = index_observations(old_record), index_observations(new_record)
    changed_months = {
        name: _find_changed_months(old_observations[name], new_observations.get(name))
        for name in old_observations.keys() & {issue.station for issue in issues}
    }

    def archive_issue(issue: ForecastIssue) -> ForecastIssue:
        forecast = issue.forecast
        months = range(forecast.last_observed_month + 1, forecast.last_observed_month + 1 + len(forecast.mean))
        if changed_months.get(issue.station, set()).isdisjoint(months):
            return issue
        series = old_observations[issue.station]
        # An issue of format 1 has no climatology, and needs the earlier years to compute it.
        start = max(series.start, months.start - len(issue.recent_values) if forecast.climatology else series.start)
        values = series.values[start - series.start : months.stop - series.start]
        return replace(issue, archived_series=(StationSeries("", start, values, series.unit), *issue.archived_series))

    return tuple(map(archive_issue, issues))


def _find_changed_months(old: StationSeries, new: StationSeries | None) -> set[Month]:
    new_values = get_values(new, old.months) if new else np.nan
    is_kept = np.isnan(old.values) | np.isclose(new_values, old.values, rtol=REVISION_TOLERANCE, atol=0)
    return set(old.months[~is_kept].tolist())
