"""The per-user data directory."""

import os
from pathlib import Path

import platformdirs


def ensure_user_directory(*parts: str) -> Path:
    """Create and return a subdirectory for preferences, logs, autosaves or caches. HYDROGUI_HOME overrides the root."""
    directory = Path(os.environ.get("HYDROGUI_HOME") or platformdirs.user_data_dir("hydrogui", False), *parts)
    directory.mkdir(parents=True, exist_ok=True)
    return directory
