"""The units of a plant's flow, and their recognition in column headers."""

import math
import re

from hydrogui.core.tables import normalize_cell

_US_GALLON = 0.003785411784  # m³
FLOW_UNIT_FACTORS = {  # m³/h per unit
    "m3/h": 1.0,
    "m3/d": 1 / 24,
    "m3/min": 60.0,
    "m3/s": 3600.0,
    "10^3 m3/h": 1e3,
    "10^4 m3/h": 1e4,
    "10^4 m3/d": 1e4 / 24,
    "L/s": 3.6,
    "L/min": 0.06,
    "ML/d": 1e3 / 24,
    "MGD": 1e6 * _US_GALLON / 24,
    "gpm": 60 * _US_GALLON,
    "cfs": 3600 * 0.3048**3,
}
_ABBREVIATIONS = {
    "mgd": "mgal/d",
    "mld": "ml/d",
    "gpm": "gal/min",
    "cfs": "ft3/s",
    "lps": "l/s",
    "lpm": "l/min",
    "cmh": "m3/h",
    "cms|cumecs?": "m3/s",
    "tph": "t/h",
    "tpd": "t/d",
}
# Regular expressions, with their values as a factor, in m³ and in hours. A tonne of water is 1 m³.
_MULTIPLIERS = {r"万|10\^4|(?<=[(\[x×*])10000": 1e4, r"千|k|10\^3|(?<=[(\[x×*])1000": 1e3, "": 1.0}
_VOLUMES = {
    r"m\^?3|立方米?|方|吨|t(?= ?/)": 1.0,
    "ml": 1e3,
    "l|升": 1e-3,
    "mgal": 1e6 * _US_GALLON,
    "gal": _US_GALLON,
    r"ft\^?3": 0.3048**3,
}
_DURATIONS = {"hour|hr?|小?时": 1.0, "day|d|日|天": 24.0, "min|分钟?": 1 / 60, "sec|s|秒": 1 / 3600}
_UNIT_PATTERN = re.compile(
    rf"(?<![a-wyz])({'|'.join(_MULTIPLIERS)}) ?({'|'.join(_VOLUMES)}) ?(?:[/·⋅.p每]|per)? ?({'|'.join(_DURATIONS)})"
    r"(?:\^?-1)?(?![a-z])"
)
# Any other sign that the values are scaled, or are in imperial gallons.
_SCALE_PATTERN = re.compile(
    r"(?<![a-z])[x×*/÷] ?\d|(?<![a-z\d])(10+|10[2-6]|0\.\d+|1e\d)(?![\d#号])|\^|%|[十百千万亿](?![一-鿿])|英制"
    r"|(?<![a-z])(hundred|thousand|million|kilo|mega|imp|uk(?![a-z]))"
)


def parse_flow_unit(text: str) -> str:
    """Return the key of `FLOW_UNIT_FACTORS` that `text` states, or "" unless it states exactly one unambiguously."""
    text = normalize_cell(text.replace("10³", "10^3").replace("10⁴", "10^4"))
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|_", " ", text).lower()
    for abbreviation, expansion in _ABBREVIATIONS.items():
        text = re.sub(f"(?<![a-z])({abbreviation})(?![a-z])", expansion, text)
    matches = _UNIT_PATTERN.findall(text)
    if len(matches) != 1 or _SCALE_PATTERN.search(_UNIT_PATTERN.sub(" ", text)):
        return ""
    multiplier, volume, hours = map(_get_matching_value, (_MULTIPLIERS, _VOLUMES, _DURATIONS), matches[0], strict=True)
    factor = multiplier * volume / hours
    return next((unit for unit, known in FLOW_UNIT_FACTORS.items() if math.isclose(known, factor)), "")


def _get_matching_value(values_by_pattern: dict[str, float], token: str) -> float:
    """Match `token` between the delimiters that the lookaround assertions of the patterns require."""
    return next(value for pattern, value in values_by_pattern.items() if re.fullmatch(rf"\(({pattern})/", f"({token}/"))
