"""Options of the station file reader. An option left empty is inferred from the file."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables.formats import DELIMITERS
from hydrogui.core.tables.parsing import DateOrder, DecimalMark, normalize_name
from hydrogui.core.timeseries import SeriesKind

Aggregation = Literal["mean", "sum"]
WaterYearLabel = Literal["start", "end"]
DuplicatePolicy = Literal["first", "last", "mean"]
BracketPolicy = Literal["value", "negative"]
UnreadablePolicy = Literal["skip"]
OutlierPolicy = Literal["keep", "skip"]
DateSource = Literal["sheet", "title"]
SameNamePolicy = Literal["join", "separate"]  # for series of several files
UtcDates = Literal["local", "written"]
KindChoice = Literal[SeriesKind, "skip"]

OPTION_CHOICES: dict[str, tuple[str, ...]] = {
    "aggregate": get_args(Aggregation),
    "delimiter": tuple(DELIMITERS),
    "date_order": get_args(DateOrder),
    "decimal": get_args(DecimalMark),
    "water_year": get_args(WaterYearLabel),
    "duplicates": get_args(DuplicatePolicy),
    "brackets": get_args(BracketPolicy),
    "unreadable": get_args(UnreadablePolicy),
    "outliers": get_args(OutlierPolicy),
    "date_source": get_args(DateSource),
    "utc_dates": get_args(UtcDates),
}


@dataclass(frozen=True)
class ReadOptions:
    sheet: str = ""
    aggregate: Aggregation | None = None  # how daily values are aggregated to months
    encoding: str = ""
    delimiter: str = ""  # a key of `DELIMITERS`
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    water_year: WaterYearLabel | None = None  # the calendar year that labels a water year
    duplicates: DuplicatePolicy | None = None  # the value to keep for a duplicate date
    brackets: BracketPolicy | None = None  # the meaning of (12.3)
    unreadable: UnreadablePolicy | None = None  # "skip" treats unreadable cells as missing
    missing: tuple[float, ...] = ()  # additional missing-value sentinels
    start: str = ""  # YYYY or YYYY-MM, for a table without a start date
    header_row: int | None = None  # one-based; 0 means no header
    date_columns: tuple[str, ...] = ()  # letters of one date column, or of year, month and optionally day
    value_columns: tuple[str, ...] = ()  # letters
    outliers: OutlierPolicy | None = None  # what to do with values far above the rest of their record
    date_source: DateSource | None = None  # which gives the year or month if sheet name and title disagree
    utc_dates: UtcDates | None = None  # whether 23:00 UTC labels the next local day, or the day as written
    profile: str = ""  # the only agency profile to use, or "none"
    kinds: tuple[tuple[str, KindChoice], ...] = ()  # by series name or header; includes a column that is left out

    def __post_init__(self) -> None:
        if isinstance(self.missing, str):  # the answer to an `AmbiguousInputError`
            object.__setattr__(self, "missing", (float(self.missing),))
        for option, choices in OPTION_CHOICES.items():
            if (value := getattr(self, option)) and value not in choices:
                message = _("{option} cannot be {value}; it is one of {choices}.")
                raise InputError(message.format(option=option, value=value, choices=", ".join(choices)))
        for name, kind in self.kinds:
            if kind not in get_args(KindChoice):
                message = _("The kind of {name} cannot be {value}; it is one of {choices}.")
                raise InputError(message.format(name=name, value=kind, choices=", ".join(get_args(KindChoice))))
        check_encoding(self.encoding)
        if self.start and not re.fullmatch(r"[12]\d{3}(-(0?[1-9]|1[0-2]))?", self.start):
            message = _("start={value} is not a year or a month, such as 1958 or 1958-01.")
            raise InputError(message.format(value=self.start))
        if self.header_row is not None and self.header_row < 0:
            message = _("header_row={value} is negative. Rows are counted from 1; 0 means no header.")
            raise InputError(message.format(value=self.header_row))
        for letters in self.date_columns + self.value_columns:
            if not re.fullmatch("[A-Za-z]{1,3}", letters):
                message = _("{value} is not a column. Specify columns by their letters, such as A or B,C.")
                raise InputError(message.format(value=letters))
        if len(self.date_columns) > 3:
            message = _("date_columns={value} has too many columns. Specify one date column, or year, month and day.")
            raise InputError(message.format(value=",".join(self.date_columns)))

    def find_kind(self, name: str) -> KindChoice | None:
        """Return the last choice in `kinds` for the series or column `name`."""
        return next((kind for key, kind in reversed(self.kinds) if is_same_name(key, [name])), None)


def is_same_name(name: str, candidates: Iterable[str]) -> bool:
    return bool(name) and normalize_name(name) in map(normalize_name, candidates)


def check_encoding(encoding: str) -> None:
    try:
        "".encode(encoding or "utf-8")
    except LookupError:
        raise InputError(_("{name} is not a text encoding.").format(name=encoding)) from None
