"""`Profile` and its rules. The fields are the keys of the TOML files that docs/profiles.md describes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Literal

from hydrogui.core.tables.cells import Cell
from hydrogui.core.tables.parsing import DateOrder, normalize_name
from hydrogui.core.timeseries import QuantityType, SeriesKind, SourcePeriod

RuleRole = Literal["value", "date", "year", "month", "day", "station", "parameter", "unit", "duration", "skip"]


def normalize_key(text: Cell) -> str:
    """Return the key by which names are compared. Excel writes the code 00060 as 60, and pandas as 60.0."""
    key = normalize_name(text).rstrip(".")
    return str(int(digits)) if (digits := key.removesuffix(".0")).isdecimal() else key


@dataclass(frozen=True)
class NamePattern:
    """Alternatives separated by `|`, with the wildcards `*`, `?` and `[0-9]`. Case, spaces and `_` are ignored."""

    text: str

    @cached_property
    def _alternatives(self) -> tuple[frozenset[str], list[str]]:
        keys = list(map(normalize_key, self.text.split("|")))
        return frozenset(keys), [key for key in keys if not set(key).isdisjoint("*?[")]

    def matches(self, *keys: str) -> bool:
        """Whether any of the normalized `keys` matches."""
        literals, wildcards = self._alternatives
        return not literals.isdisjoint(keys) or any(fnmatchcase(key, item) for item in wildcards for key in keys)


@dataclass(frozen=True)
class CodeRange:
    """The codes `first` to `last`, which mean (code - `first`) × `scale`. Without `scale`, they mean missing."""

    first: float
    last: float | None = None
    scale: float | None = None


@dataclass(frozen=True)
class Rule:
    """What a profile states about a column, or about the rows with one label. None leaves a field to the reader."""

    role: RuleRole | None = None
    name: str | None = None
    kind: SeriesKind | None = None
    type: QuantityType | None = None
    unit: str | None = None
    scale: float | None = None
    codes: tuple[CodeRange, ...] | None = None
    period: SourcePeriod | None = None
    delay_months: int | None = None  # see `StationSeries`
    priority: int | None = None  # among the parts of one series, the highest with a value is used
    daily_priority: int | None = None  # replaces `priority` in a daily table

    def override(self, other: Rule) -> Rule:
        values = {field.name: getattr(other, field.name) for field in fields(other)}
        return replace(self, **{name: value for name, value in values.items() if value is not None})


type Rules = Mapping[NamePattern, Rule]


@dataclass(frozen=True, eq=False)
class Profile:
    key: str  # the file's stem
    name: str
    signature: tuple[NamePattern, ...] = ()  # each matches a cell of the header row
    first_row: tuple[NamePattern, ...] = ()  # for a file without a header: one per cell
    file_name: NamePattern | None = None
    integers_only: bool = False  # the profile applies only if no value has decimals
    header: tuple[str, ...] = ()  # the column names of a file without a header
    encoding: str = ""  # of a text file that is not UTF-8
    date_order: DateOrder | None = None
    month_names: tuple[str, ...] = ()  # the labels of January to December
    water_year_start: int = 0  # the first month of years that are named for their end
    period_end_hour: int | None = None  # timestamps end their period, and days end at this hour
    missing_code_in_footer: bool = False
    columns: Rules = field(default_factory=dict)
    labels: Mapping[NamePattern, Rules] = field(default_factory=dict)  # by column, then by label
    codes: Mapping[SeriesKind, tuple[CodeRange, ...]] = field(default_factory=dict)  # recognized in any file
    integer_unit: str = ""  # of a column with such codes, integer values and no stated unit


def find_rule(rules: Rules, *keys: str) -> Rule | None:
    return next((rule for pattern, rule in rules.items() if pattern.matches(*keys)), None)
