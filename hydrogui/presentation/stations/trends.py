"""The chart and descriptions of a trend analysis."""

import numpy as np

from hydrogui.core.i18n import _
from hydrogui.core.timeseries import TrendAnalysis, append_unit
from hydrogui.presentation.content import Chart, Guide, Trace
from hydrogui.presentation.formatting import format_number


def build_trend_chart(analysis: TrendAnalysis, unit: str) -> Chart:
    """Plot the annual means as steps, with Sen's slope through mid-year and any significant change point."""
    trend, change = analysis.trend, analysis.change_point
    months = np.arange(12 * analysis.years[0], 12 * analysis.years[-1] + 12)
    years = months // 12
    means = np.where(np.isin(years, analysis.years), np.interp(years, analysis.years, analysis.annual_means), np.nan)
    trend_line = trend.intercept + trend.slope * (months - 5.5) / 12
    traces = [
        Trace(_("Annual mean"), months, means, "accent"),
        Trace(_("Sen's slope"), months, trend_line, "second" if trend.is_significant else "muted", "dashed"),
    ]
    guides = []
    if change.is_significant:
        levels = np.where(years < change.year, change.mean_before, change.mean_after)
        traces.append(Trace(_("Mean before and after"), months, levels, "bad"))
        guides.append(Guide("x", 12 * change.year, str(change.year), "bad"))
    return Chart("", "", append_unit(_("Annual mean"), unit), traces, guides, "month")


def describe_trend(analysis: TrendAnalysis, unit: str) -> str:
    trend, p_text = analysis.trend, _format_p_value(analysis.trend.p_value)
    if not trend.is_significant:
        return _("No significant trend ({p}).").format(p=p_text)
    template = _("Rising by {amount} a decade ({p}).") if trend.z > 0 else _("Falling by {amount} a decade ({p}).")
    return template.format(amount=_format_quantity(abs(10 * trend.slope), unit), p=p_text)


def describe_change_point(analysis: TrendAnalysis, unit: str) -> str:
    change, p_text = analysis.change_point, _format_p_value(analysis.change_point.p_value)
    if not change.is_significant:
        return _("No significant change in the mean ({p}).").format(p=p_text)
    before, after = _format_quantity(change.mean_before, unit), _format_quantity(change.mean_after, unit)
    template = _("The mean changed in {year}, from {before} to {after} ({p}).")
    return template.format(year=change.year, before=before, after=after, p=p_text)


def _format_quantity(value: float, unit: str) -> str:
    return f"{format_number(value, 3)} {'× ' if unit.startswith('10') else ''}{unit}".strip()


def _format_p_value(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"
