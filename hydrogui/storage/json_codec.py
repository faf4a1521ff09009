"""Dataclasses to and from the JSON of saved files."""

from functools import cache
from typing import Any, cast

lazy from pydantic import TypeAdapter

# What decoding a damaged or foreign file can raise. pydantic's ValidationError is a ValueError.
DECODING_ERRORS = (ValueError, KeyError, TypeError, AttributeError, EOFError, RecursionError)


@cache
def _build_adapter(schema: Any) -> TypeAdapter[Any]:
    """Adapt a 1-tuple of `schema`, since pydantic takes no `config` for a bare dataclass."""
    return TypeAdapter(tuple[schema], config={"ser_json_inf_nan": "constants"})


def encode_json(value: object) -> bytes:
    """Serialize a dataclass, and check that it decodes: a good file is never replaced by one that would not open."""
    schema: Any = type(value)
    document = _build_adapter(schema).dump_json((value,))[1:-1]
    decode_json(schema, document)
    return document


def decode_json[T](schema: type[T], document: bytes) -> T:
    """Unknown keys are rejected, since ignoring one would silently drop a user's data."""
    return _build_adapter(cast(Any, schema)).validate_json(b"[%b]" % document, extra="forbid")[0]
