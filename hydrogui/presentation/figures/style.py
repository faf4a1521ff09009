"""The fonts and line styles of printed figures."""

from collections.abc import Iterable
from functools import cache
from itertools import cycle
from typing import Any

from matplotlib.font_manager import fontManager
from noto_cjk_sans_otc import FONT_PATH

from hydrogui.presentation.content import Trace

_LATIN_FONTS = ("Arial", "Liberation Sans", "Helvetica")
_CHINESE_FONT = "Noto Sans CJK SC"
# (dash pattern in line widths, marker). Each differs from the others and from the solid observations without color.
_LINE_STYLES = (((1, 1.4), "^"), ((6, 1.5, 1, 1.5), "s"), ((2.5, 1.5), "D"), ((6, 1.5), "o"), ((4, 1, 1, 1, 1, 1), "v"))

type LineStyles = dict[str, tuple[Any, str]]  # (matplotlib line style, marker) by palette key


@cache
def list_font_families() -> list[str]:
    """Return the fallback order of fonts. The Chinese font is a dependency, so no system font is needed."""
    fontManager.addfont(str(FONT_PATH))
    installed = set(fontManager.get_font_names())
    return [*[name for name in _LATIN_FONTS if name in installed][:1], "DejaVu Sans", _CHINESE_FONT]


def build_rc_parameters(font_size: float) -> dict[Any, Any]:
    sizes = ("font.size", "axes.titlesize", "axes.labelsize", "legend.fontsize", "figure.labelsize", "figure.titlesize")
    return {
        **dict.fromkeys(sizes, font_size),
        **dict.fromkeys(("xtick.labelsize", "ytick.labelsize"), 0.9 * font_size),
        **dict.fromkeys(("axes.linewidth", "xtick.major.width", "ytick.major.width"), 0.5),
        **dict.fromkeys(("xtick.major.size", "ytick.major.size", "xtick.major.pad", "ytick.major.pad"), 2),
        "font.family": list_font_families(),
        "text.parse_math": False,  # a station's name may contain dollar signs
        "axes.titlelocation": "left",
        "axes.titlepad": 3,
        "axes.formatter.useoffset": False,
        "axes.formatter.limits": (-7, 10),
        "axes.xmargin": 0.015,
        "legend.frameon": False,
        "legend.handlelength": 3.2,
        "legend.columnspacing": 1.2,
        "legend.handletextpad": 0.5,
        "svg.fonttype": "path",  # the reader's computer may lack the fonts
        "svg.hashsalt": "hydrogui",  # reproducible element ids
        "agg.path.chunksize": 10_000,
    }


def assign_line_styles(traces: Iterable[Trace]) -> LineStyles:
    """Give each color of a figure's `traces` its own dash pattern and marker."""
    colors = dict.fromkeys(trace.color for trace in traces if trace.style != "band" and trace.color != "observed")
    styles = {color: ((0, dashes), marker) for color, (dashes, marker) in zip(colors, cycle(_LINE_STYLES))}
    return {"observed": ("solid", "o"), **styles}
