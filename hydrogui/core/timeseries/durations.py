"""Parse and format durations such as `1h`, `1.5 h`, `30min` or `1d`."""

import re

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _

SECONDS_PER_DAY = 86_400
_SECONDS_PER_UNIT = {"d": SECONDS_PER_DAY, "h": 3600, "min": 60, "m": 60, "s": 1}


def parse_duration(text: str) -> int:
    """Return the duration in seconds."""
    match = re.fullmatch(r"(\d{1,9}(?:\.\d+)?)\s*(d|h|min|m|s)", text.strip().lower())
    if match is None:
        raise InputError(_('"{text}" is not a duration. Write it like "1h", "30min" or "1d".').format(text=text))
    return round(float(match[1]) * _SECONDS_PER_UNIT[match[2]])


def format_duration(seconds: int) -> str:
    unit = next(unit for unit in ("h", "min", "s") if seconds % _SECONDS_PER_UNIT[unit] == 0)
    return f"{seconds // _SECONDS_PER_UNIT[unit]}{unit}"
