"""Describes the newest readings with their limits and age."""

from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from hydrogui.core.dosing import PlantStatus, is_reading_stale, is_stale
from hydrogui.core.dosing.plant import Limit, Plant
from hydrogui.core.i18n import _
from hydrogui.core.timeseries import Reading
from hydrogui.presentation.dosing import labels
from hydrogui.presentation.dosing.records import sort_raw_columns


def list_displayed_columns(plant: Plant) -> list[str]:
    """Return the columns that have a tile, in the order in which the water passes them."""
    return [sort_raw_columns(plant)[0], plant.dose.column, *plant.outlet_columns]


def format_age(age: timedelta) -> str:
    minutes = int(age.total_seconds() // 60)
    if minutes < 1:
        return _("just now")
    if minutes < 120:
        return _("{count} min ago").format(count=minutes)
    if minutes < 48 * 60:
        return _("{count:.1f} h ago").format(count=minutes / 60)
    return _("{count:,} days ago").format(count=age.days)


def _format_value(reading: Reading | None) -> str:
    return ">" * bool(reading and reading.is_lower_bound) + labels.format_amount(reading.value if reading else None)


@dataclass(frozen=True)
class ReadingSummary:
    title: str
    value: str
    age: str
    state: str  # the limit or the problem
    tone: str  # "error", "warning", or "" for normal: color is reserved for what needs attention


def _is_outside_limit(limit: Limit, reading: Reading) -> bool:
    return not limit.is_met_by(np.array(np.inf if reading.is_lower_bound else reading.value))


def summarize_reading(plant: Plant, status: PlantStatus, column: str) -> ReadingSummary:
    reading, is_dose = status.log.newest_readings.get(column), column == plant.dose.column
    outlet = plant.get_outlet(column) if column in plant.outlet_columns else None
    limit_text = labels.format_limit(plant, outlet) if outlet else ""
    advice, state, tone = status.advice, _("Limit {limit}").format(limit=limit_text) if limit_text else "", ""
    alarm_codes = {alarm.code for alarm in advice.alarms if alarm.column == column} if advice else set()
    problems = {warning.problem for warning in advice.warnings if warning.column == column} if advice else set()
    is_setpoint = column in plant.to_log_layout().forward_filled and reading and not is_stale(status.log, status.time)
    if reading is None or reading.value is None:
        state, tone = _("No valid reading"), "warning"
    elif outlet and _is_outside_limit(plant.get_limit(outlet), reading):
        state, tone = _("✕ Outside the limit {limit}").format(limit=limit_text), "error"
    elif "dose-feed" in alarm_codes:
        state, tone = _("✕ Check the feed"), "error"
    elif not is_setpoint and is_reading_stale(reading, plant.step_seconds, status.time):
        state, tone = _("Old reading"), "warning"
    elif alarm_codes & {"sensor-conflict", "stale-data"} or problems & {"stuck", "impossible", "too-low"}:
        state, tone = _("Check the sensor"), "warning"
    title = _("Dose now (mg/L)") if is_dose else labels.format_column_title(plant, column)
    title = _("Outlet: {name}").format(name=title) if outlet else title
    age = format_age(status.time - reading.time) if reading else ""
    return ReadingSummary(title, _format_value(reading), age, state, tone)


def summarize_other_readings(plant: Plant, status: PlantStatus) -> list[ReadingSummary]:
    columns = dict.fromkeys([*sort_raw_columns(plant), *plant.columns])
    displayed = list_displayed_columns(plant)
    return [summarize_reading(plant, status, column) for column in columns if column not in displayed]
