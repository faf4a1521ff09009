"""Semantic colors as (light theme, dark theme) pairs, based on the Okabe–Ito colorblind-safe palette."""

_BLUE, _SKY = ("#0072B2", "#4FA8E8"), ("#3D9FD6", "#9AD4F5")
_ORANGE, _VERMILION = ("#D98F00", "#F0B23A"), ("#D55E00", "#F57F3F")
_GREEN, _PURPLE = ("#00926B", "#2EC79B"), ("#BE5F94", "#E19CC3")
_GRAY = ("#7A8594", "#8E99A8")

_COLORS = {
    "observed": ("#222B36", "#E3E8EE"),
    "accent": _BLUE,
    "second": _ORANGE,
    "third": _PURPLE,
    "muted": _GRAY,
    "good": _GREEN,
    "warning": _ORANGE,
    "bad": _VERMILION,
    "lssvm": _ORANGE,
    "emd-lssvm": _GREEN,
    "ceemdan-lssvm": _PURPLE,
    "vmd-lssvm": _BLUE,
    "best": _VERMILION,
    "climatology": _GRAY,
    "persistence": _SKY,
    "guarded": _BLUE,
    "published": _ORANGE,
}

# For traces that have only an index and no semantic color, such as modes.
COLOR_CYCLE = ("accent", "second", "good", "third", "bad", "persistence")


def get_color(key: str, dark: bool = False) -> str:
    return _COLORS[key][dark]
