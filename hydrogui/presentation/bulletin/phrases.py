"""Dates, amounts and anomalies as a bulletin writes them."""

import math
from collections.abc import Callable
from datetime import date

lazy from babel.dates import format_date, format_skeleton
lazy from babel.dates import format_interval as format_date_interval

from hydrogui.core.i18n import N_, _, get_language
from hydrogui.core.runoff import PeriodForecast
from hydrogui.core.timeseries import Month
from hydrogui.presentation.formatting import format_number

_UNIT_NAMES = {"10⁸ m³": N_("× 10⁸ m³"), "10⁴ m³": N_("× 10⁴ m³")}  # Chinese has a word for each


def format_long_date(day: date) -> str:
    return format_date(day, "long", get_language())


def _to_date(month: Month) -> date:
    return date(month // 12, month % 12 + 1, 1)


def format_long_month(month: Month) -> str:
    return format_skeleton("yMMMM", _to_date(month), locale=get_language())


def format_long_period(first: Month, last: Month) -> str:
    if first == last:
        return format_long_month(first)
    return format_date_interval(_to_date(first), _to_date(last), "yMMMM", locale=get_language())


def format_unit(unit: str) -> str:
    return _(_UNIT_NAMES[unit]) if unit in _UNIT_NAMES else f"× {unit}" if unit.startswith("10") else unit


def format_value(value: float, max_decimals: int = 12) -> str:
    """Round to three significant digits, as flows are published."""
    text = format_number(round(float(f"{value:.3g}"), max_decimals), 3).replace(",", "")
    return text[: text.index(".") + 1 + max_decimals] if "." in text and "e" not in text else text


def format_amount(value: float, unit: str) -> str:
    return f"{format_value(value)} {format_unit(unit)}".strip()


def format_interval(period: PeriodForecast, format_bound: Callable[[float], str] = format_value) -> str:
    if math.isnan(period.mean):
        return "–"
    low, high = (format_bound(period.deciles[index]) for index in (0, -1))
    return _("{low}–{high}").format(low=low, high=high)


def format_anomaly(percent: float) -> str:
    return "–" if math.isnan(percent) else f"{percent:+z.0f}%".replace("-", "−")


def describe_anomaly(percent: float) -> str:
    """Return a phrase that follows an amount, with its leading comma; empty without a normal."""
    if math.isnan(percent):
        return ""
    if round(percent) == 0:
        return _(", equal to the normal")
    template = _(", {percent:.0f}% above the normal") if percent > 0 else _(", {percent:.0f}% below the normal")
    return template.format(percent=abs(percent))
