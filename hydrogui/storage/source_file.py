"""Read and write SOURCE.toml."""

import re
from dataclasses import MISSING, fields
from pathlib import Path
from typing import Any, Required, TypedDict

lazy import tomli_w

from hydrogui.core.errors import InputError
from hydrogui.core.files import write_atomically
from hydrogui.core.i18n import N_, _
from hydrogui.core.sources import SETTINGS_CLASSES, ModbusSettings, Register, SourceSettings
from hydrogui.core.timeseries import format_duration, parse_duration
from hydrogui.core.toml_file import Number, open_toml, validate_document
from hydrogui.storage.network_drives import is_on_network_drive


class _CommonDocument(TypedDict, total=False):
    kind: Required[str]
    interval: str
    timeout: str
    store: str


class _FileDocument(_CommonDocument, total=False):
    path: Required[str]
    timezone: str
    tags: dict[str, str]


class _OpcUaDocument(_CommonDocument, total=False):
    url: Required[str]
    security: str
    username: str
    tags: Required[dict[str, str]]


class _RegisterTable(TypedDict, total=False):
    address: Required[int]
    type: str
    word_order: str
    byte_order: str
    table: str
    scale: Number
    offset: Number
    device_id: int


class _ModbusDocument(_CommonDocument, total=False):
    host: Required[str]
    port: int
    device_id: int
    tags: Required[dict[str, _RegisterTable]]


class _SqlDocument(_CommonDocument, total=False):
    url: Required[str]
    schema: str
    table: Required[str]
    time: Required[str]
    tag: str
    value: str
    quality: str
    good_quality: list[Any]
    timezone: str
    tags: Required[dict[str, str]]


_SCHEMAS = {"opcua": _OpcUaDocument, "modbus": _ModbusDocument, "sql": _SqlDocument, "file": _FileDocument}
_DURATION_FIELDS = {"interval": "interval_seconds", "timeout": "timeout_seconds"}
_KEY_MESSAGES = dict.fromkeys(_DURATION_FIELDS, N_('{key} must be a duration in quotes, such as "10s".'))
_SQLITE_URL = re.compile(r"(sqlite[+\w]*:///)(?!file:|:memory:)(.+)")


def read_source(path: Path) -> SourceSettings:
    """Relative paths in the file are resolved against its directory."""
    with open_toml(path, None) as document:
        if "password" in document:
            message = _(
                "The file contains a password. Remove it, and store the password in the system keyring with the source "
                "form or with `hydrogui dosing check-source --set-password`."
            )
            raise InputError(message)
        if not isinstance(kind := document.get("kind"), str) or kind not in _SCHEMAS:
            raise InputError(_("kind must be one of {choices}.").format(choices=", ".join(_SCHEMAS)))
        values = validate_document(document, _SCHEMAS[kind], _KEY_MESSAGES)
        del values["kind"]
        values |= {field: parse_duration(values.pop(key)) for key, field in _DURATION_FIELDS.items() if key in values}
        values |= {key: str(_resolve_path(values[key], path)) for key in ("path", "store") if values.get(key)}
        if "good_quality" in values:
            values["good_quality"] = tuple(map(str, values["good_quality"]))
        if kind == "sql" and (match := _SQLITE_URL.fullmatch(values["url"])):
            values["url"] = match[1] + _resolve_path(match[2], path).as_posix()
        if kind == "modbus":
            values["tags"] = {column: _parse_register(column, table) for column, table in values["tags"].items()}
        if kind != "file" and not values["tags"]:
            raise InputError(_("[tags] is empty. Map each of the plant's columns to a tag."))
        if values.get("store") and is_on_network_drive(Path(values["store"])):
            message = _("store={path} is on a network drive, where a crash can damage it. Use this computer's disk.")
            raise InputError(message.format(path=values["store"]))
        return SETTINGS_CLASSES[kind](**values)


def _resolve_path(text: str, source_path: Path) -> Path:
    """A path that exists only relative to the working directory is resolved against that."""
    path = source_path.absolute().parent / text
    return Path(text).absolute() if not path.exists() and Path(text).exists() else path


def _parse_register(column: str, table: dict[str, Any]) -> Register:
    try:
        return Register(**table)
    except InputError as error:
        raise InputError(_("{key}: {cause}").format(key=f"tags.{column}", cause=error)) from error


def format_source(settings: SourceSettings) -> str:
    document: dict[str, Any] = {"kind": settings.kind} | _omit_defaults(settings)
    document |= {key: format_duration(document.pop(name)) for key, name in _DURATION_FIELDS.items() if name in document}
    if isinstance(settings, ModbusSettings):
        document["tags"] = {
            column: {"address": register.address, "type": register.type} | _omit_defaults(register)
            for column, register in settings.tags.items()
        }
    return tomli_w.dumps(document)


def write_source(path: Path, settings: SourceSettings) -> None:
    with write_atomically(path) as temporary_path:
        temporary_path.write_text(format_source(settings), encoding="utf-8")


def _omit_defaults(instance: SourceSettings | Register) -> dict[str, Any]:
    values = ((field, getattr(instance, field.name)) for field in fields(instance))
    return {
        field.name: value for field, value in values if value != ({} if field.default is MISSING else field.default)
    }
