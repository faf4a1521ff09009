"""The rows of the bulletin's station table."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from hydrogui.core.i18n import _
from hydrogui.core.runoff import PeriodForecast
from hydrogui.core.timeseries import UNITS, append_unit
from hydrogui.presentation.bulletin.fields import StationFields
from hydrogui.presentation.bulletin.paragraphs import ADJUSTED_MARK, LATE_MARK, OPERATOR_PERCENTS, VERDICT_MARKS
from hydrogui.presentation.bulletin.phrases import format_anomaly, format_interval, format_unit, format_value
from hydrogui.presentation.bulletin.sources import StationSummary
from hydrogui.presentation.runoff.forecasts import format_forecast_name
from hydrogui.presentation.runoff.labels import format_anomaly_class

_MIN_UNSCALED, _MAX_UNSCALED = 0.01, 100_000
_MAX_DECIMALS = 4
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class _Scale:
    """A power of ten that keeps values short, since Word breaks a number that is wider than its cell."""

    factor: float
    label: str  # the unit of the scaled values

    @classmethod
    def fit(cls, unit: str, values: Iterable[float]) -> _Scale:
        largest = max((value for value in values if value > 0), default=1.0)
        if _MIN_UNSCALED <= largest < _MAX_UNSCALED:
            return cls(1.0, format_unit(unit))
        exponent = (
            3 * math.ceil(math.log10(largest / 10_000) / 3) if largest > 1 else 3 * math.floor(math.log10(largest) / 3)
        )
        return cls(10.0**-exponent, f"× 10{str(exponent).translate(_SUPERSCRIPTS)} {format_unit(unit)}".strip())

    def format_value(self, value: float) -> str:
        return format_value(self.factor * value, _MAX_DECIMALS)

    def format_interval(self, period: PeriodForecast) -> str:
        return format_interval(period, self.format_value)


def build_station_rows(
    summaries: Sequence[StationSummary], featured_total: PeriodForecast | None
) -> tuple[list[StationFields], str, str]:
    """Return the rows, the unit of their monthly values (empty if it differs), and that of their season totals."""
    scales = {
        unit: _Scale.fit(
            unit, (v for s in summaries if s.forecast.unit == unit for v in (s.observed, s.headline.deciles[-1]))
        )
        for unit in {summary.forecast.unit for summary in summaries}
    }
    totals = [summary.season.total for summary in summaries if summary.season]
    season_unit = featured_total.unit if featured_total else totals[0].unit if totals else ""
    season_scale = _Scale.fit(season_unit, (_compute_factor(t.unit, season_unit) * t.deciles[-1] for t in totals))
    rows = []
    for summary in summaries:
        row = _build_month_fields(summary, scales[summary.forecast.unit], show_unit=len(scales) > 1)
        rows.append(_add_season_fields(row, summary, season_unit, season_scale))
    season_label = season_scale.label if season_unit in UNITS else f"{_('Mean')} {season_scale.label}".strip()
    return rows, "" if len(scales) > 1 else scales.popitem()[1].label, season_label


def _compute_factor(source: str, target: str) -> float:
    """Return the factor between the units of two totals, or NaN if there is none."""
    if source == target:
        return 1.0
    if source in UNITS and target in UNITS and UNITS[source].is_depth == UNITS[target].is_depth:
        return UNITS[source].cubic_meters / UNITS[target].cubic_meters
    return math.nan


def _build_month_fields(summary: StationSummary, scale: _Scale, show_unit: bool) -> StationFields:
    forecast, month = summary.forecast, summary.headline
    name = format_forecast_name(forecast) + (LATE_MARK if forecast.station and forecast.is_late else "")
    fields = StationFields(
        name=append_unit(name, scale.label) if show_unit else name,
        unit=scale.label,
        observed=scale.format_value(summary.observed),
        observed_anomaly=format_anomaly(summary.observed_anomaly_percent),
        previous_forecast=scale.format_value(summary.previous_value),
        forecast="–",
        season_total="–",
    )
    if not forecast.has_target_month:  # its forecasts are for other months
        return fields
    adjustments = [item for item in summary.adjustments if item[0].month == month.first_month]
    model_value, reason = month.mean, ""
    if adjustments:
        model_value, reason = (adjustments[0][1], adjustments[0][0].reason) if forecast.station else (math.nan, "")
    marks = (ADJUSTED_MARK if adjustments else "") + VERDICT_MARKS.get(summary.verdict, "")
    return replace(
        fields,
        forecast=scale.format_value(month.mean) + marks,
        model_forecast=scale.format_value(model_value),
        adjustment_reason=reason,
        interval=scale.format_interval(month),
        normal=scale.format_value(month.normal),
        anomaly=format_anomaly(month.anomaly_percent),
        anomaly_class=format_anomaly_class(month.anomaly_class),
        **{f"p{percent}": scale.format_value(month.compute_exceedance_value(percent)) for percent in OPERATOR_PERCENTS},
    )


def _add_season_fields(fields: StationFields, summary: StationSummary, unit: str, scale: _Scale) -> StationFields:
    if (season := summary.season) is None or not summary.forecast.has_target_month:
        return fields
    total, suffix = season.total, ""
    scale = replace(scale, factor=scale.factor * _compute_factor(total.unit, unit))
    if math.isnan(scale.factor):
        scale = _Scale.fit(total.unit, [total.deciles[-1]])
        suffix = f" {scale.label or _('(mean)')}"
    is_adjusted = any(total.first_month <= item.month <= total.last_month for item, _value in summary.adjustments)
    verdict = season.scores.verdict if season.scores else None
    marks = (ADJUSTED_MARK if is_adjusted else "") + VERDICT_MARKS.get(verdict, "")
    return replace(
        fields,
        season_total=scale.format_value(total.mean) + suffix + marks,
        season_interval=scale.format_interval(total),
        season_anomaly=format_anomaly(total.anomaly_percent),
    )
