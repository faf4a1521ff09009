"""Paths of the bundled samples, standards, translations, icons and manual."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]

# These directories are inside the package in a wheel, and beside it in a checkout.
_ROOT = _PACKAGE if (_PACKAGE / "resources").is_dir() else _PACKAGE.parent
RESOURCES_DIRECTORY = _ROOT / "resources"
DOCS_DIRECTORY = _ROOT / "docs"
SAMPLE_STATION_FILE = RESOURCES_DIRECTORY / "samples" / "delaware.xlsx"
