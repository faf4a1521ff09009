"""User preferences, stored as JSON values in preferences.ini."""

import json
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings

from hydrogui.core.directories import ensure_user_directory

_MAX_RECENT_FILES = 8


def _open_settings() -> QSettings:
    return QSettings(str(ensure_user_directory() / "preferences.ini"), QSettings.Format.IniFormat)


def load_preference(key: str, default: Any = None) -> Any:
    try:
        return json.loads(str(_open_settings().value(key, "")))
    except ValueError:
        return default


def save_preference(key: str, value: object) -> None:
    _open_settings().setValue(key, json.dumps(value))


def get_shift_log_path() -> Path:
    return Path(load_preference("shift log") or ensure_user_directory() / "shift log.sqlite")


def list_followed_files() -> list[Path]:
    """Return the plant logs and source files that are monitored, for any model."""
    keys = [key for key in _open_settings().allKeys() if key.startswith("followed/")]
    return [Path(name) for name in map(load_preference, keys) if name]


def list_recent_files(kind: str) -> list[Path]:
    """Return the paths newest first. `kind` is "stations", "projects", "logs", "models" or "sources"."""
    return [Path(name) for name in load_preference(f"recent/{kind}", [])]


def add_recent_file(kind: str, path: Path) -> None:
    paths = dict.fromkeys([path.resolve(), *list_recent_files(kind)])
    save_preference(f"recent/{kind}", list(map(str, paths))[:_MAX_RECENT_FILES])
