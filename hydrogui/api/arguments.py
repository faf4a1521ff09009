"""Type checks and normalization of the API's arguments, which argparse performs for the commands."""

import os
from collections.abc import Iterable
from numbers import Integral, Real
from pathlib import Path

from hydrogui.core.errors import InputError
from hydrogui.core.files import expand_wildcards
from hydrogui.core.i18n import _

type FilePath = str | os.PathLike[str]
type Names = str | Iterable[str]


def require_type[Value](name: str, value: object, expected_type: type[Value]) -> Value:
    if not isinstance(value, expected_type):
        raise create_type_error(name, value, expected_type.__name__)
    return value


def create_type_error(name: str, value: object, expected: str) -> InputError:
    message = _("{name} must be of type {expected}, not {actual}.")
    return InputError(message.format(name=name, expected=expected, actual=type(value).__name__))


def to_list(value: object) -> list[object]:
    """Return the items of a collection, a scalar or string as a list of one, and None as an empty list."""
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str | bytes) else [value]


def to_names(value: Names | None) -> list[str]:
    return list(map(str, to_list(value)))


def to_integer(name: str, value: object) -> int:
    if not isinstance(value, Integral):
        raise create_type_error(name, value, "int")
    return int(value)


def to_float(name: str, value: object) -> float:
    if not isinstance(value, Real):
        raise create_type_error(name, value, "float")
    return float(value)


def to_path(name: str, value: object) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise create_type_error(name, value, "str | Path")
    return Path(value)


def to_paths(name: str, value: object) -> list[Path]:
    """Return one path or several, with wildcards expanded."""
    return expand_wildcards(to_path(name, path) for path in to_list(value))
