"""Load user-written TOML files and validate them with pydantic, with error messages that name the invalid key."""

import difflib
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, get_args, get_origin, get_type_hints, is_typeddict

lazy import pydantic

from hydrogui.core.encoding import decode_text
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import N_, _

type Number = Annotated[float, pydantic.Field(gt=-1e300, lt=1e300)]  # excludes nan and inf

MAX_FILE_BYTES = 1_000_000
_MESSAGES_BY_ERROR_TYPE = {
    "string_type": N_("{key} must be text in quotes."),
    "int_type": N_("{key} must be a whole number, without quotes."),
    "bool_type": N_("{key} must be true or false."),
    "dict_type": N_("{key} must be a table of keys, not a single value."),
} | dict.fromkeys(("float_type", "greater_than", "less_than"), N_("{key} must be a number, without quotes."))


@contextmanager
def open_toml(path: Path, schema: Any, key_messages: Mapping[str, str] | None = None) -> Iterator[dict[str, Any]]:
    """Yield the document, validated against the `TypedDict` `schema`, if any. Prefix any `InputError` with `path`.

    `key_messages` maps dotted keys to the message for an invalid value. An empty optional table counts as absent.
    """
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise InputError(_("The file exceeds the 1 MB limit for TOML files."))
        document = tomllib.loads(decode_text(data))
        yield validate_document(document, schema, key_messages or {}) if schema else document
    except OSError as error:
        raise InputError(_("{file} could not be read: {cause}.").format(file=path, cause=error.strerror)) from error
    except (tomllib.TOMLDecodeError, UnicodeError) as error:
        raise InputError(_("{file} is not valid TOML: {cause}.").format(file=path, cause=error)) from error
    except InputError as error:
        raise InputError(_("{file}: {problem}").format(file=path, problem=error)) from error


def validate_document(document: dict[str, Any], schema: Any, key_messages: Mapping[str, str]) -> dict[str, Any]:
    for key in schema.__optional_keys__:
        if document.get(key) == {} and is_typeddict(get_type_hints(schema)[key]):
            del document[key]
    try:
        return pydantic.TypeAdapter(schema).validate_python(document, strict=True, extra="forbid")
    except pydantic.ValidationError as error:
        # Report unknown keys first: a misspelled key is also a missing one.
        details = min(error.errors(), key=lambda details: details["type"] != "extra_forbidden")
        raise InputError(_describe_error(details, schema, key_messages)) from error


def _describe_error(details: Mapping[str, Any], schema: Any, key_messages: Mapping[str, str]) -> str:
    key_path = [part for part in details["loc"] if isinstance(part, str)]  # without list indices
    key = ".".join(key_path)
    if details["type"] == "missing":
        return _("The key {key} is missing.").format(key=key)
    if details["type"] == "extra_forbidden":
        for table in key_path[:-1]:
            schema = get_type_hints(schema)[table] if is_typeddict(schema) else get_args(schema)[1]
            schema = get_args(schema)[0] if get_origin(schema) is list else schema
        allowed_keys = list(get_type_hints(schema))
        if close_keys := difflib.get_close_matches(key_path[-1], allowed_keys, 1):
            return _("Unknown key {key}. Did you mean {known}?").format(key=key, known=close_keys[0])
        message = _("Unknown key {key}. The keys allowed there are: {known}.")
        return message.format(key=key, known=", ".join(allowed_keys))
    message = key_messages.get(key) or _MESSAGES_BY_ERROR_TYPE.get(details["type"], N_("{key} has an invalid value."))
    return _(message).format(key=key)
