"""Declarative renaming of the keys and enumeration values of a JSON document."""

from typing import Any

# An old key maps to its new key, to the renames within its value, or to a tuple of both. "*" matches any key.
# The renames within a string map its old values to new ones.
type Renames = dict[str, str | Renames | tuple[str, Renames]]


def rename_keys(value: Any, renames: Renames) -> Any:
    """Return a copy of `value` with `renames` applied. Those for a list apply to each of its items."""
    if isinstance(value, list):
        return [rename_keys(item, renames) for item in value]
    if isinstance(value, str):
        return renames.get(value, value)
    if not isinstance(value, dict):
        return value
    renamed = {}
    for key, item in value.items():
        match renames.get(key, renames.get("*", key)):
            case str(new_key):
                renamed[new_key] = item
            case dict(nested):
                renamed[key] = rename_keys(item, nested)
            case (new_key, nested):
                renamed[new_key] = rename_keys(item, nested)
    return renamed
