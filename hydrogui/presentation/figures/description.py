"""Descriptions of multi-panel figures, composed of the charts that the window shows."""

from collections.abc import Sequence
from dataclasses import dataclass

from hydrogui.core.arrays import FloatArray
from hydrogui.presentation.content import Chart


@dataclass(frozen=True)
class Stack:
    """A chart whose traces each get their own numbered y axis, above one x axis."""

    chart: Chart
    labels: Sequence[str]  # one per trace


@dataclass(frozen=True, eq=False)
class Heatmap:
    """A grid of scores, each printed in its cell and shaded on a fixed scale from 0 to 1."""

    title: str
    x_label: str
    y_label: str
    x_ticks: Sequence[str]
    y_ticks: Sequence[str]
    values: FloatArray  # (y, x)
    marked_cell: tuple[int, int]  # (y, x), which is outlined


type Panel = Chart | Stack | Heatmap


@dataclass(frozen=True)
class Figure:
    name: str  # the stem of its files
    label: str  # such as "Figure 2"
    caption: str
    panels: Sequence[Panel]  # by row
    column_count: int = 2  # reduced to 1 if the figure is too narrow
    shares_y: bool = False  # whether its charts have one y range
