"""Chart axes with ticks for months, times, categories, and linear or logarithmic numbers."""

import math
from typing import Any

import numpy as np
import pyqtgraph as pg

from hydrogui.core.timeseries import SECONDS_PER_DAY, format_month
from hydrogui.presentation.chart_data import to_x_cell
from hydrogui.presentation.content import Chart

_TICK_STEPS = {
    "month": (1, 2, 3, 6, *(12 * years for years in (1, 2, 5, 10, 20, 50, 100, 200, 500))),
    "time": (
        *(3600 * hours for hours in (1, 2, 3, 6, 12)),
        *(SECONDS_PER_DAY * days for days in (1, 2, 4, 7, 14, 28, 56, 91, 182, 365, 730, 1826)),
    ),
    "calendar": (1, 2, 3, 6),
    "category": (1,),
}
_LABEL_WIDTHS = {"month": 64, "time": 100, "calendar": 34, "category": 1, "number": 48}  # pixels
_CLOCK_LABEL_WIDTH = 46


def _round_up_step(min_step: float) -> float:
    """Return the smallest 1, 2 or 5 times a power of ten that is at least `min_step`."""
    power = 10 ** math.floor(math.log10(min_step))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= min_step)


def _format_tick(value: float) -> str:
    return f"{value:z,.10f}".rstrip("0").rstrip(".") if abs(value) < 1e10 else f"{value:.3g}"


class ChartAxis(pg.AxisItem):
    def __init__(self, side: str, view_box: pg.ViewBox) -> None:
        super().__init__(side, linkView=view_box, maxTickLength=0)
        self.setGrid(150 if side == "left" else False)
        self.setZValue(-1000)
        self.chart: Chart | None = None
        self.enableAutoSIPrefix(False)

    @property
    def _kind(self) -> str:
        if self.chart and self.orientation == "bottom":
            return self.chart.x_kind
        return "log" if self.chart and self.chart.log_y else "number"

    @property
    def _is_single_day(self) -> bool:
        return self._kind == "time" and abs(self.range[1] - self.range[0]) < 1.1 * SECONDS_PER_DAY

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        low, high = sorted((low, high))
        if not (size > 0 and high > low):
            return []
        if self._kind == "log":
            factors = (1,) if size / (high - low) < 70 else (1, 2, 5) if high - low > 0.7 else range(1, 10)
            powers = range(math.floor(low), math.ceil(high) + 1)
            ticks = (power + math.log10(factor) for power in powers for factor in factors)
            return [(1, [tick for tick in ticks if low <= tick <= high])]
        label_width = _CLOCK_LABEL_WIDTH if self._is_single_day else _LABEL_WIDTHS[self._kind]
        min_step = (high - low) * (label_width if self.orientation == "bottom" else 22) / size
        steps = [step for step in _TICK_STEPS.get(self._kind, ()) if step >= min_step]
        step = steps[0] if steps else _round_up_step(min_step)
        return [(step, [index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1)])]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[Any]:
        match self._kind:
            case "month":
                return [format_month(round(value))[: 4 if spacing >= 12 else 7] for value in values]
            case "time":
                characters = slice(0, 10) if spacing >= SECONDS_PER_DAY else slice(11 if self._is_single_day else 5, 16)
                return [str(np.datetime64(round(value), "s")).replace("T", " ")[characters] for value in values]
            case "calendar" | "category" if self.chart:
                return [to_x_cell(self.chart, value) for value in values]
            case "log":
                return [_format_tick(float(f"{10 ** min(value, 300):.3g}")) for value in values]
        return [_format_tick(value) for value in values]
