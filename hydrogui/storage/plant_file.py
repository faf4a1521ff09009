"""Read and write PLANT.toml."""

import re
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Required, TypedDict

lazy import pydantic
lazy import tomli_w

from hydrogui.core.dosing.plant import (
    DEFAULT_STANDARD,
    MASS_FRACTION_FIELDS,
    DoseSettings,
    FlowMeter,
    Outlet,
    Plant,
    load_standard,
    parse_flow_unit,
)
from hydrogui.core.errors import InputError
from hydrogui.core.files import write_atomically
from hydrogui.core.i18n import N_, _
from hydrogui.core.timeseries import format_duration, parse_duration
from hydrogui.core.toml_file import Number, open_toml

type _NumberPair = Annotated[list[Number], pydantic.Field(min_length=2, max_length=2)]


class _DoseTable(TypedDict, total=False):
    column: Required[str]
    min: Required[Number]
    max: Required[Number]
    basis: str
    strength: object  # these three are validated by `_parse_mass_fraction`
    product_content: object
    dilution: object
    density: Number
    price: Number
    currency: str
    largest_step: Number
    table: list[_NumberPair]


class _OutletTable(TypedDict, total=False):
    measure: Required[str]
    min: Number
    max: Number
    target: Number
    delay: str


class _FlowTable(TypedDict):
    column: str
    unit: str


class _LongFormatTable(TypedDict, total=False):
    tag: str
    value: str


class _PlantDocument(TypedDict, total=False):
    name: str
    time: Required[str]
    clock: str
    encoding: str
    raw_turbidity: str
    raw: Required[list[str]]
    zero_is_missing: list[str]
    held: list[str]
    step: Required[str]
    delay: Required[str]
    standard: str
    simulated: bool
    day_first: bool
    flow: _FlowTable
    long: _LongFormatTable
    dose: Required[_DoseTable]
    outlet: Required[dict[str, _OutletTable]]


# The keys that are copied without conversion, with their fields in `Plant`.
_TEXT_FIELDS = {key: key for key in ("name", "time", "clock", "raw_turbidity", "encoding")}
_TEXT_FIELDS["raw_turbidity"] = "raw_turbidity_column"
_LIST_FIELDS = {"raw": "raw_columns", "zero_is_missing": "zero_is_missing", "held": "forward_filled"}
_KEY_MESSAGES = dict.fromkeys(_LIST_FIELDS, N_('{key} must be a list of columns, such as ["a", "b"].')) | {
    "dose.table": N_("dose.table must list pairs of raw turbidity and dose, such as [[10, 8.0], [50, 14.0]].")
}


def read_plant(path: Path) -> Plant:
    with open_toml(path, _PlantDocument, _KEY_MESSAGES) as document:
        fields = {field: document.get(key, "") for key, field in _TEXT_FIELDS.items()}
        fields |= {field: tuple(document.get(key, ())) for key, field in _LIST_FIELDS.items()}
        flow = document.get("flow")
        return Plant(
            dose=_parse_dose(document["dose"]),
            outlets=tuple(_parse_outlet(column, table) for column, table in document["outlet"].items()),
            step_seconds=parse_duration(document["step"]),
            delay_seconds=parse_duration(document["delay"]),
            standard=load_standard(document.get("standard", DEFAULT_STANDARD), path.parent),
            flow=FlowMeter(flow["column"], parse_flow_unit(flow["unit"]) or flow["unit"]) if flow else None,
            simulated=document.get("simulated", False),
            day_first=document.get("day_first"),
            **fields | document.get("long", {}),
        )


def _parse_dose(table: dict[str, Any]) -> DoseSettings:
    table |= {key: _parse_mass_fraction(key, table[key]) for key in MASS_FRACTION_FIELDS if key in table}
    table["table"] = tuple(map(tuple, table.get("table", ())))
    return DoseSettings(**table)


def _parse_mass_fraction(key: str, value: object) -> float:
    """Parse a percentage such as "10%". Only `strength` may be a number: a fraction below 1, a percentage above 1."""
    if isinstance(value, str) and (match := re.fullmatch(r"\s*(\d+\.?\d*|\.\d+)\s*[%％]\s*", value)):
        return round(float(match[1]) / 100, 12)
    if key != "strength" or isinstance(value, bool) or not isinstance(value, int | float):
        message = _('dose.{key} must be a percentage in quotes, such as "10%", not {value}.')
        raise InputError(message.format(key=key, value=value))
    if value == 1:
        raise InputError(_('dose.strength = 1 is ambiguous. Write strength = "1%" or strength = "100%".'))
    return value / 100 if value > 1 else value


def _parse_outlet(column: str, table: dict[str, Any]) -> Outlet:
    delay_seconds = parse_duration(table.pop("delay")) if "delay" in table else None
    measure = table.pop("measure").lower().replace("aluminum", "aluminium")
    return Outlet(column, measure, delay_seconds=delay_seconds, **table)


def write_plant(path: Path, plant: Plant) -> None:
    document = _omit_empty(
        **{key: getattr(plant, field) for key, field in (_TEXT_FIELDS | _LIST_FIELDS).items()},
        step=format_duration(plant.step_seconds),
        delay=format_duration(plant.delay_seconds),
        standard=plant.standard.path or plant.standard.name,
        simulated=plant.simulated or None,
        day_first=plant.day_first,
        flow=asdict(plant.flow) if plant.flow else None,
        long=_omit_empty(tag=plant.tag, value=plant.value),
        dose=_serialize_dose(plant.dose),
        outlet={outlet.column: _serialize_outlet(outlet) for outlet in plant.outlets},
    )
    with write_atomically(path) as temporary_path:
        temporary_path.write_text(tomli_w.dumps(document), encoding="utf-8")


def _serialize_dose(dose: DoseSettings) -> dict[str, object]:
    table = _omit_empty(**asdict(dose))
    return table | {key: f"{100 * getattr(dose, key):.10g}%" for key in MASS_FRACTION_FIELDS if key in table}


def _serialize_outlet(outlet: Outlet) -> dict[str, object]:
    delay = None if outlet.delay_seconds is None else format_duration(outlet.delay_seconds)
    return _omit_empty(measure=outlet.measure, min=outlet.min, max=outlet.max, target=outlet.target, delay=delay)


def _omit_empty(**values: object) -> dict[str, object]:
    return {key: value for key, value in values.items() if value not in (None, "", (), {})}
