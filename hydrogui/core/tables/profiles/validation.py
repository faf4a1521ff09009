"""Validate a profile's TOML file."""

from pathlib import Path
from typing import Any, Required, TypedDict, get_args

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables.options import check_encoding
from hydrogui.core.tables.parsing import MAX_DELAY_MONTHS, DateOrder, is_unit_of_kind, split_unit
from hydrogui.core.tables.profiles.profile import NamePattern, RuleRole, normalize_key
from hydrogui.core.timeseries import QuantityType, SeriesKind, SourcePeriod
from hydrogui.core.toml_file import Number, open_toml

_CHOICES = {"role": RuleRole, "kind": SeriesKind, "type": QuantityType, "period": SourcePeriod, "date_order": DateOrder}
_RANGES = {"water_year_start": range(2, 13), "period_end_hour": range(24), "delay_months": range(MAX_DELAY_MONTHS + 1)}


class _CodeTable(TypedDict, total=False):
    first: Required[Number]
    last: Number
    scale: Number


class _RuleTable(TypedDict, total=False):
    role: str
    name: str
    kind: str
    type: str
    unit: str
    scale: Number
    codes: list[_CodeTable]
    period: str
    delay_months: int
    priority: int
    daily_priority: int


class _ProfileDocument(TypedDict, total=False):
    name: Required[str]
    signature: list[str]
    first_row: list[str]
    file_name: str
    integers_only: bool
    header: list[str]
    encoding: str
    date_order: str
    month_names: list[str]
    water_year_start: int
    period_end_hour: int
    missing_code_in_footer: bool
    columns: dict[str, _RuleTable]
    labels: dict[str, dict[str, _RuleTable]]
    codes: dict[str, list[_CodeTable]]
    integer_unit: str


def read_profile_document(path: Path) -> dict[str, Any]:
    """Return the document. Raises an `InputError` that names `path` and the invalid key."""
    with open_toml(path, _ProfileDocument) as document:
        _check_table("", document)
        _check_layout(document)
        check_encoding(document.get("encoding", ""))
        for pattern, rule in document.get("columns", {}).items():
            _check_table(f"columns.{pattern}.", rule)
        for column, rules in document.get("labels", {}).items():
            for label, rule in rules.items():
                _check_table(f"labels.{column}.{label}.", rule)
        for kind, codes in document.get("codes", {}).items():
            _check_choice("codes", kind, SeriesKind)
            _check_codes(f"codes.{kind}", codes)
        return document


def _check_choice(key: str, value: str, choices: Any) -> None:
    if value not in get_args(choices):
        message = _("{option} cannot be {value}; it is one of {choices}.")
        raise InputError(message.format(option=key, value=value, choices=", ".join(get_args(choices))))


def _check_table(prefix: str, table: dict[str, Any]) -> None:
    for key, value in table.items():
        if key in _CHOICES:
            _check_choice(prefix + key, value, _CHOICES[key])
        elif key in _RANGES and value not in (bounds := _RANGES[key]):
            message = _("{key} must be from {first} to {last}, not {value}.")
            raise InputError(message.format(key=prefix + key, first=bounds[0], last=bounds[-1], value=value))
        elif key == "scale" and value <= 0:
            raise InputError(_("{key} must be above 0, not {value:g}.").format(key=prefix + key, value=value))
        elif key == "codes" and prefix:
            _check_codes(prefix + key, value)
    kind, unit = table.get("kind", "other"), table.get("unit")
    if unit and kind != "other" and not is_unit_of_kind(split_unit(f"({unit})")[1], kind):
        raise InputError(_("{key} is {unit}, which is not a unit of {kind}.").format(key=f"{prefix}unit", **table))


def _check_codes(key: str, codes: list[dict[str, float]]) -> None:
    for code in codes:
        if code.get("last", code["first"]) < code["first"]:
            raise InputError(_("{key} has last={last:g} below first={first:g}.").format(key=key, **code))


def _check_layout(document: dict[str, Any]) -> None:
    if not any(document.get(key) for key in ("signature", "first_row", "codes")):
        raise InputError(_("The profile matches no file. Give it signature, first_row or codes."))
    for key, count in (("month_names", 12), ("header", len(document.get("first_row", ())))):
        if len(items := document.get(key, ())) != count and (items or key == "header"):
            message = _("{key} has {count} items, but must have {expected}.")
            raise InputError(message.format(key=key, count=len(items), expected=count))
    columns = document.get("columns", {})
    roles = {rule.get("role") for rule in columns.values()}
    if roles & {"year", "month", "day"} and not roles >= {"year", "month"}:
        raise InputError(_("Columns with the roles year and month are both needed, or neither."))
    if "water_year_start" in document and "year" not in roles:
        raise InputError(_("water_year_start needs columns with the roles year and month."))
    parameters = [NamePattern(pattern) for pattern, rule in columns.items() if rule.get("role") == "parameter"]
    for column in document.get("labels", {}):
        if not any(pattern.matches(*map(normalize_key, column.split("|"))) for pattern in parameters):
            raise InputError(
                _("labels.{column} needs a column of that name with the role parameter.").format(column=column)
            )
