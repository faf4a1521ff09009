"""Descriptions of a log's layout: as specified for reading, and as inferred by a survey."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, fields
from pathlib import Path
from typing import Any

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables.errors import AmbiguousInputError
from hydrogui.core.tables.options import check_encoding


@dataclass(frozen=True)
class LogFormat:
    """How to read a log, whichever columns are selected. The base of `LogLayout` and of plant descriptions."""

    time: str = ""  # the timestamp column, or the date column if `clock` is set
    step_seconds: int = 3600
    _keyword_only: KW_ONLY
    clock: str = ""  # the time-of-day column, if it is separate from the date
    tag: str = ""  # with `value`: the two columns of a long-format log (one reading per row)
    value: str = ""
    zero_is_missing: tuple[str, ...] = ()  # columns whose sensor reads 0 when it fails
    forward_filled: tuple[str, ...] = ()  # setpoints, such as the dose, that apply until the next entry
    day_first: bool | None = None  # None infers the order from all dates
    encoding: str = ""  # empty detects the encoding

    def get_format_fields(self) -> dict[str, Any]:
        """Return the fields of this base class, as keyword arguments for another subclass."""
        return {field.name: getattr(self, field.name) for field in fields(LogFormat)}


@dataclass(frozen=True)
class LogLayout(LogFormat):
    columns: tuple[str, ...] = ()  # the headers to read, or the tags of a long-format log

    def __post_init__(self) -> None:
        if self.step_seconds < 1:
            raise InputError(_("The step must be at least one second."))
        if not self.time:
            raise InputError(_("Specify the time column."))
        if not self.columns:
            raise InputError(_("Specify at least one column to read."))
        if bool(self.tag) != bool(self.value):
            raise InputError(_("A long-format log (one reading per row) needs both a tag column and a value column."))
        check_encoding(self.encoding)


class AmbiguousLogError(AmbiguousInputError):
    """An ambiguity in a log, which a key in the plant description resolves."""

    def __str__(self) -> str:
        if self.option == "encoding":
            message = _('{question} Specify the encoding in the plant description, such as encoding = "gb18030".')
        else:
            message = _("{question} Specify day_first = true or day_first = false in the plant description.")
        return message.format(question=self.text)


@contextmanager
def open_log_paths(paths: Sequence[Path]) -> Iterator[list[Path]]:
    """Yield the unique `paths`, and re-raise an `AmbiguousInputError` as an `AmbiguousLogError`."""
    if not paths:
        raise InputError(_("Specify at least one log file."))
    try:
        yield list(dict.fromkeys(map(Path, paths)))
    except AmbiguousInputError as error:
        raise AmbiguousLogError(*error.args) from error


@dataclass(frozen=True)
class LogSurvey:
    """The layout inferred from the first rows of a log."""

    source: str
    encoding: str  # empty for a workbook
    preview_rows: tuple[tuple[str, ...], ...]  # the first rows, unparsed
    header_rows: tuple[int, ...]  # indices into `preview_rows`
    headers: tuple[str, ...]
    time: str
    clock: str
    tag: str
    value: str
    medians: dict[str, float | None]  # by numeric column or tag; None if the sample has no value
    interval_seconds: int  # the median time between rows
