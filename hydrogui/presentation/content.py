"""Toolkit-independent descriptions of tables, charts and reports, rendered by the window and the exporters."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Literal, Self

from numpy.typing import ArrayLike

type TraceStyle = Literal["line", "dashed", "points", "bars", "band"]


@dataclass(frozen=True)
class Column:
    title: str  # includes the unit
    # "number" has four significant digits; "percent" takes a fraction, "month" a `Month` and "time" a `datetime`.
    # "general" is a setting, shown without trailing zeros; "decimal" has one decimal place.
    format: Literal[
        "text", "number", "general", "decimal", "score", "p_value", "integer", "percent", "month", "time"
    ] = "number"
    tooltip: str = ""
    group: str = ""  # in Word and Excel, a heading above adjacent columns with the same group

    @property
    def is_left_aligned(self) -> bool:
        return self.format in ("text", "month", "time")


def build_text_columns(*titles: str) -> list[Column]:
    return [Column(title, "text") for title in titles]


@dataclass(frozen=True)
class Table:
    """Cells are unformatted values; None and NaN are missing."""

    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[object]]
    note: str = ""

    @classmethod
    def from_columns(cls, title: str, column_cells: Iterable[tuple[Column, Iterable[object]]]) -> Self:
        columns, cells = zip(*column_cells, strict=True)
        return cls(title, columns, list(zip(*cells, strict=True)))

    def list_column_groups(self) -> list[tuple[str, slice]]:
        """Return each run of columns with the same `group`, or an empty list if no column has one."""
        runs = [(group, list(run)) for group, run in groupby(range(len(self.columns)), lambda i: self.columns[i].group)]
        return [(group, slice(run[0], run[-1] + 1)) for group, run in runs] if any(dict(runs)) else []

    def select_columns(self, indices: Sequence[int]) -> Self:
        rows = [[row[index] for index in indices] for row in self.rows]
        return replace(self, columns=[self.columns[index] for index in indices], rows=rows)


@dataclass(frozen=True, eq=False)
class Trace:
    """A data series: a line, points, bars, or a band from `y` to `upper`. NaN leaves a gap in a line."""

    name: str  # an empty name is omitted from the legend
    x: ArrayLike
    y: ArrayLike
    color: str = "observed"  # a key of `palette.get_color`
    style: TraceStyle = "line"
    upper: ArrayLike | None = None


@dataclass(frozen=True)
class Guide:
    """A reference line at `value`, or a shaded span from `value` to `end`."""

    axis: Literal["x", "y"]
    value: float
    name: str = ""
    color: str = "muted"
    end: float | None = None


@dataclass(frozen=True)
class Chart:
    title: str
    x_label: str
    y_label: str
    traces: Sequence[Trace]
    guides: Sequence[Guide] = ()
    # x is a `Month`, a 0-based calendar month, a datetime64 (epoch seconds in a guide) or an index into `categories`.
    x_kind: Literal["number", "month", "calendar", "time", "category"] = "number"
    categories: Sequence[str] = ()
    log_y: bool = False
    y_ticks: Sequence[tuple[float, str]] = ()  # (position, label) pairs that replace the numeric ticks


@dataclass(frozen=True)
class Picture:
    """A rendered figure, which only Word shows."""

    caption: str
    png: bytes
    width_mm: float
    height_mm: float


@dataclass(frozen=True)
class Section:
    """One sheet of a workbook, or one heading of a Word document. String items are paragraphs."""

    title: str
    items: Sequence[str | Table | Chart | Picture]


@dataclass(frozen=True)
class Report:
    title: str
    sections: Sequence[Section]
    settings: Sequence[tuple[str, object]]  # (label, value) pairs; `write_report` appends the version and date
    caveat: str = ""  # such as "Hindcast" or "Simulated data"; repeated on every sheet and page
    is_manuscript: bool = False  # Word uses a journal's style: black serif text and tables with three rules
    is_poster: bool = False  # Word sets the tables in large type, to be read on a wall
    properties: Mapping[str, str] = field(default_factory=dict)  # the custom document properties of a workbook
