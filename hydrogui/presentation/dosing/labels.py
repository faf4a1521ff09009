"""Formats the column names, limits and amounts of a plant for display."""

import re
from functools import lru_cache

import numpy as np

from hydrogui.core.dosing.plant import MEASURES, Limit, Outlet, Plant, Standard
from hydrogui.core.i18n import N_, _
from hydrogui.core.timeseries import ProcessLog
from hydrogui.presentation.formatting import format_number

# Regular expression for an abbreviated raw-water header -> (display name, unit in the simulated sample).
_RAW_COLUMN_PATTERNS = {
    r"(water_?)?temp(erature)?(_(deg_?)?[cf])?": (N_("Water temperature"), "°C"),
    r"ph": (N_("Raw pH"), ""),
    r"do|dissolved_o(2|xygen)": (N_("Dissolved oxygen"), "mg/L"),
    r"cod_?mn": (N_("Permanganate index"), "mg/L"),
    r"ammonia|nh3_?n": (N_("Ammonia"), "mg/L"),
    r"tp|total_p(hosphorus)?": (N_("Total phosphorus"), "mg/L"),
    r"biotoxicity": (N_("Biotoxicity"), "%"),
}
# The notes of the bundled standard files, repeated here so that they are extracted for translation.
_STANDARD_NOTES = (
    N_("Not checked against the text of the standard. Confirm each figure in your own copy before relying on it."),
    N_(
        "Not checked against the text of the directive. The pH and aluminium figures agree with a published "
        "summary of the directive that it replaced, 98/83/EC. Confirm each figure before relying on it."
    ),
    N_(
        "Turbidity, pH, aluminium and the upper chlorine limit were read in 40 CFR 141 and 143. The lower chlorine"
        " limit was not checked against that text."
    ),
)


def describe_standard_verification(standard: Standard) -> str:
    note = standard.verification_note
    return _(note) if note in _STANDARD_NOTES else note


def format_log_name(log: ProcessLog) -> str:
    return log.source or _("Simulated sample")


def format_chart_title(text: str, simulated: bool) -> str:
    """Mark simulated data in the title, because a chart can be copied out of its context."""
    if not simulated:
        return text
    return _("{title} (simulated)").format(title=text) if text else _("Simulated")


def format_outlet_name(plant: Plant, outlet: Outlet) -> str:
    """Return the name of the measure, followed by the column name if several outlets share that measure."""
    return _disambiguate_outlet_name(plant, outlet, _(MEASURES[outlet.measure][0]))


def format_outlet_phrase(plant: Plant, column: str) -> str:
    """Return the outlet name for use inside a sentence, where "turbidity" alone could mean raw turbidity."""
    outlet = plant.get_outlet(column)
    name = _("outlet turbidity") if outlet.measure == "turbidity" else _(MEASURES[outlet.measure][0])
    return _disambiguate_outlet_name(plant, outlet, name[0].lower() + name[1:])


def _disambiguate_outlet_name(plant: Plant, outlet: Outlet, name: str) -> str:
    if outlet.measure == "other":
        return outlet.column
    is_unique = sum(other.measure == outlet.measure for other in plant.outlets) == 1
    return name if is_unique else _("{measure} “{column}”").format(measure=name, column=outlet.column)


def format_flow_unit(unit: str) -> str:
    return unit.replace("m3", "m³").replace("^3", "³").replace("^4", "⁴")


def get_outlet_unit(outlet: Outlet) -> str:
    return MEASURES[outlet.measure][1]


@lru_cache(maxsize=16)
def _match_raw_columns(raw_columns: tuple[str, ...], simulated: bool) -> dict[str, tuple[str, str]]:
    """Return the untranslated (name, unit) by column. For a real log, only a unit in the header is reported."""
    matches = {}
    for pattern, (name, unit) in _RAW_COLUMN_PATTERNS.items():
        columns = [column for column in raw_columns if re.fullmatch(f"(raw_?)?({pattern})", column.lower())]
        if len(columns) == 1:
            temperature_scale = re.search(r"_(?:deg_?)?([cf])$", columns[0].lower())
            default_unit = unit if simulated else ""
            matches[columns[0]] = name, f"°{temperature_scale[1].upper()}" if temperature_scale else default_unit
    return matches


def _get_name_and_unit(plant: Plant, column: str) -> tuple[str, str]:
    if column == plant.dose.column:
        return _("Dose"), "mg/L"
    for outlet in plant.outlets:
        if column == outlet.column:
            return format_outlet_name(plant, outlet), get_outlet_unit(outlet)
    if plant.flow and column == plant.flow.column:
        return _("Flow"), format_flow_unit(plant.flow.unit)
    if column == plant.raw_turbidity_column:
        return _("Raw turbidity"), "NTU"
    name, unit = _match_raw_columns(plant.raw_columns, plant.simulated).get(column, ("", ""))
    return _(name) if name else column, unit


def format_column_name(plant: Plant, column: str) -> str:
    """Return the display name of `column`, or `column` itself if it has none."""
    return _get_name_and_unit(plant, column)[0]


def format_column_title(plant: Plant, column: str) -> str:
    """Return the display name of `column` with its unit, for table headers and axes."""
    name, unit = _get_name_and_unit(plant, column)
    return f"{name} ({unit})" if unit and name != column else name


def format_reading(plant: Plant, column: str, value: float) -> str:
    return f"{format_amount(value)} {_get_name_and_unit(plant, column)[1]}".strip()


def format_limit(plant: Plant, outlet: Outlet) -> str:
    return format_bounds(plant.get_limit(outlet))


def format_bounds(limit: Limit) -> str:
    """Return text such as "≤ 1" or "6.5–8.5", or "" if `limit` is not set."""
    if limit.min is None:
        return "" if limit.max is None else f"≤ {limit.max:g}"
    return f"≥ {limit.min:g}" if limit.max is None else f"{limit.min:g}–{limit.max:g}"


def format_amount(value: float | None) -> str:
    """Format with three significant digits, the precision of a pump setpoint."""
    return format_number(np.nan if value is None else value, 3)


def format_dose(dose: float) -> str:
    """Format with the two decimals of the dose input field, without trailing zeros."""
    return f"{round(dose, 2):g}"


def format_money(plant: Plant, value: float) -> str:
    currency = plant.dose.currency
    return f"{format_amount(value)} {currency}" if currency.isalpha() else f"{currency}{format_amount(value)}"
