"""Load the built-in profiles and those in the user's `profiles` directory."""

import tomllib
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.resources import RESOURCES_DIRECTORY
from hydrogui.core.tables.profiles.profile import CodeRange, NamePattern, Profile, Rule, Rules
lazy from hydrogui.core.directories import ensure_user_directory
lazy from hydrogui.core.tables.profiles.validation import read_profile_document

NO_PROFILE = "none"
BUILT_IN_DIRECTORY = RESOURCES_DIRECTORY / "profiles"


def load_profiles(key: str = "") -> list[Profile]:
    """Return the user's profiles, then the built-in ones that they do not replace; or only the one named `key`."""
    if key == NO_PROFILE:
        return []
    paths = [path for path in _list_user_paths() if key in ("", path.stem)]
    profiles = {path.stem: _load_user_profile(path, (path.stat().st_mtime_ns, path.stat().st_size)) for path in paths}
    for profile in _load_built_in_profiles():
        profiles.setdefault(profile.key, profile)
    if key and key not in profiles:
        message = _("There is no profile named {name}. The profiles are: {names}.")
        raise InputError(message.format(name=key, names=", ".join([*list_profile_keys(), NO_PROFILE])))
    return [profiles[key]] if key else list(profiles.values())


def list_profile_keys() -> list[str]:
    return sorted({path.stem for path in (*_list_user_paths(), *BUILT_IN_DIRECTORY.glob("*.toml"))})


def _list_user_paths() -> list[Path]:
    with suppress(OSError):  # a read-only home directory has no profiles
        paths = ensure_user_directory("profiles").glob("*.toml")
        return sorted(path for path in paths if not path.name.startswith(".") and path.is_file())
    return []


@cache
def _load_built_in_profiles() -> list[Profile]:
    """A test validates these files, which saves each command the import of pydantic."""
    paths = sorted(BUILT_IN_DIRECTORY.glob("*.toml"))
    return [_build_profile(path.stem, tomllib.loads(path.read_text("utf-8"))) for path in paths]


@lru_cache(maxsize=256)
def _load_user_profile(path: Path, _version: tuple[int, int]) -> Profile:
    return _build_profile(path.stem, read_profile_document(path))


def _build_profile(key: str, document: dict[str, Any]) -> Profile:
    converted: dict[str, Any] = {
        "signature": tuple(map(NamePattern, document.get("signature", ()))),
        "first_row": tuple(map(NamePattern, document.get("first_row", ()))),
        "file_name": NamePattern(document["file_name"]) if "file_name" in document else None,
        "header": tuple(document.get("header", ())),
        "month_names": tuple(document.get("month_names", ())),
        "columns": _build_rules(document.get("columns", {})),
        "labels": {NamePattern(name): _build_rules(rules) for name, rules in document.get("labels", {}).items()},
        "codes": {kind: _build_codes(codes) for kind, codes in document.get("codes", {}).items()},
    }
    return Profile(key, **document | converted)


def _build_rules(tables: dict[str, dict[str, Any]]) -> Rules:
    rules = {}
    for pattern, table in tables.items():
        converted: dict[str, Any] = {"codes": _build_codes(table["codes"])} if "codes" in table else {}
        rules[NamePattern(pattern)] = Rule(**table | converted)
    return rules


def _build_codes(tables: list[dict[str, float]]) -> tuple[CodeRange, ...]:
    return tuple(CodeRange(**table) for table in tables)
