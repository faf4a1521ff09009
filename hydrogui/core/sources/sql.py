"""A historian's table or view: long, with a row per reading, or wide, with a column per sensor."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import sqlalchemy as sa

from hydrogui.core.arrays import BoolArray, FloatArray, IntArray
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.sources.passwords import load_password
from hydrogui.core.sources.protocol import MAX_BROWSE_COUNT, TagEntry
from hydrogui.core.sources.settings import SqlSettings
from hydrogui.core.sources.sql_connection import ReadOnlyDatabase
from hydrogui.core.sources.sql_times import TimeCodec
from hydrogui.core.tables.parsing import NO_DATE
from hydrogui.core.timeseries import Quality, Samples, create_series, merge_series
lazy from hydrogui.core.tables.logs import NumberReader, QualityTracker, has_validity_term

_PAGE_SIZE = 50_000
_SAMPLE_ROW_COUNT = 2000  # of the newest rows, which show the time format and the quality convention
_LATEST_ROW_COUNT = 100  # per tag; the newest may be dated in the future, or sort out of order as text
_FUTURE_MARGIN = timedelta(days=1)  # rows within it are fetched, so that a wrong time zone is reported


class SqlSource:
    def __init__(self, settings: SqlSettings, password: str = "") -> None:
        self._settings, self._typed_password = settings, password
        self._database: ReadOnlyDatabase | None = None
        self._codec: TimeCodec | None = None
        self._has_integer_tags = False
        self._quality = QualityTracker()
        self._quality_term = "validity" if has_validity_term(settings.quality) else "quality"
        self._seen_columns: set[str] = set()
        self._schema, self._table_name = settings.schema or None, settings.table
        self.tag_errors: dict[str, str] = {}

    @property
    def _connection(self) -> ReadOnlyDatabase:
        assert self._database is not None
        return self._database

    def connect(self) -> None:
        settings, self._codec = self._settings, None
        self._database = ReadOnlyDatabase(settings, self._typed_password or load_password(settings))
        is_dotted = "." in settings.table and not settings.schema
        if is_dotted and not self._database.run(lambda connection: sa.inspect(connection).has_table(settings.table)):
            self._schema, self._table_name = settings.table.rsplit(".", 1)

    def close(self) -> None:
        if self._database:
            self._database.close()
        self._database = None

    def _build_table(self) -> sa.TableClause:
        """SQLAlchemy quotes these identifiers and binds all values as parameters."""
        settings = self._settings
        sensors = (settings.tag, settings.value) if settings.tag else settings.tags.values()
        names = dict.fromkeys(filter(None, (settings.time, settings.quality, *sensors)))
        return sa.table(self._table_name, *map(sa.column, names), schema=self._schema)

    def _inspect_rows(self, table: sa.TableClause) -> TimeCodec | None:
        """Learn the column types from the newest rows. Return None while the table is empty."""
        settings = self._settings
        if not (settings.table and settings.time):
            raise InputError(_("The key {key} is missing.").format(key="time" if settings.table else "table"))
        if self._codec is None:
            time = table.c[settings.time]
            statement = sa.select(table).where(time.is_not(None)).order_by(time.desc()).limit(_SAMPLE_ROW_COUNT)
            if rows := self._connection.fetch_rows(statement):
                cells = _transpose_rows(table, rows)
                zone = ZoneInfo(settings.timezone) if settings.timezone else None
                self._codec = TimeCodec(settings.time, cells[settings.time][len(rows) // 2], zone)
                self._has_integer_tags = bool(settings.tag) and isinstance(cells[settings.tag][0], int)
                self._convert_rows(table, rows)  # collects the UTC offsets and the quality codes
        return self._codec

    def _match_column(self, table: sa.TableClause, column: str) -> sa.ColumnElement[bool]:
        """Return the condition for the rows that have a sample of the plant's `column`."""
        tag = self._settings.tags[column]
        if not self._settings.tag:
            return table.c[tag].is_not(None)
        if self._has_integer_tags:
            return table.c[self._settings.tag] == int(tag) if tag.isdecimal() else sa.false()
        return table.c[self._settings.tag] == tag

    def fetch_samples(self, start_times: Mapping[str, datetime], now: datetime) -> Iterator[Samples]:
        table = self._build_table()
        if codec := self._inspect_rows(table):
            time, bounds = table.c[self._settings.time], {c: codec.encode_bound(t) for c, t in start_times.items()}
            is_new = sa.or_(*(self._match_column(table, column) & (time >= bound) for column, bound in bounds.items()))
            statement = sa.select(table).where(is_new, time < codec.encode_bound(now + _FUTURE_MARGIN)).order_by(time)
            page_start = time >= codec.encode_bound(min(start_times.values()))  # lets the database use an index
            while rows := self._connection.fetch_rows(statement.where(page_start).limit(_PAGE_SIZE)):
                yield self._convert_rows(table, rows)
                if len(rows) < _PAGE_SIZE:
                    break
                first, last = rows[0][0], rows[-1][0]
                page_start = time > last if first == last else time >= last
        self._update_tag_errors()

    def read_latest(self, now: datetime) -> Samples:
        table, samples = self._build_table(), {column: create_series() for column in self._settings.tags}
        if codec := self._inspect_rows(table):
            time = table.c[self._settings.time]
            for column in samples:
                statement = sa.select(table).where(self._match_column(table, column)).order_by(time.desc())
                statements = (statement.where(time < codec.encode_bound(stop)) for stop in (now, now + _FUTURE_MARGIN))
                pages = (self._connection.fetch_rows(item.limit(_LATEST_ROW_COUNT))[::-1] for item in statements)
                samples[column] = merge_series(self._convert_rows(table, rows)[column] for rows in pages if rows)
        self._update_tag_errors()
        return samples

    def _update_tag_errors(self) -> None:
        message = _("The table has no recent reading of {tag}.")
        tags = self._settings.tags
        self.tag_errors = {
            name: message.format(tag=tag) for name, tag in tags.items() if name not in self._seen_columns
        }
        if codes := self._quality.list_unknown_codes().get(self._quality_term):
            message = _("The meaning of the codes {codes} is unknown. List the good ones in good_quality.")
            self.tag_errors[self._settings.quality] = message.format(codes=", ".join(map(str, codes)))

    def _convert_rows(self, table: sa.TableClause, rows: Sequence[Any]) -> Samples:
        assert self._codec is not None
        settings, cells, samples = self._settings, _transpose_rows(table, rows), {}
        seconds = self._codec.decode_times(cells[settings.time])
        names = (settings.value,) if settings.tag else tuple(settings.tags.values())
        numbers = {name: _parse_numbers(cells[name]) for name in names}
        qualities = self._classify_rows(cells, np.fmax.reduce([np.abs(values) for values, _bounds in numbers.values()]))
        tags, tag_indices = _factorize_cells(cells[settings.tag] if settings.tag else ())
        for column, tag in settings.tags.items():
            if settings.tag:  # a collation may ignore case, and a CHAR column is padded
                matches = [index for index, text in enumerate(tags) if text == tag]
                matches = matches or [index for index, text in enumerate(tags) if text.casefold() == tag.casefold()]
                is_selected = np.isin(tag_indices, matches)
            else:
                is_selected = np.array([cell is not None for cell in cells[tag]]) | (qualities == Quality.BAD)
            is_selected &= seconds != NO_DATE
            values, is_lower_bound = numbers[settings.value or tag]
            samples[column] = create_series(
                *(item[is_selected] for item in (seconds, values, qualities, is_lower_bound))
            )
            self._seen_columns.update([column] if is_selected.any() else [])
        return samples

    def _classify_rows(self, cells: dict[str, Sequence[Any]], magnitudes: FloatArray) -> IntArray:
        settings, term = self._settings, self._quality_term
        if not settings.quality:
            return np.full(len(magnitudes), Quality.GOOD)
        flags, indices = _factorize_cells(cells[settings.quality])
        if settings.good_quality:
            is_good = np.isin([flag.casefold() for flag in flags], [code.casefold() for code in settings.good_quality])
            return np.where(is_good[indices], Quality.GOOD, Quality.BAD)
        is_bad = self._quality.flag_bad_rows(term, flags, indices, magnitudes)
        is_uncertain = self._quality.flag_uncertain_rows(term, flags, indices) | bool(
            self._quality.list_unknown_codes()
        )
        return np.where(is_bad, Quality.BAD, is_uncertain * Quality.UNCERTAIN)

    def list_tables(self) -> list[str]:
        def list_names(connection: sa.Connection) -> list[str]:
            inspector = sa.inspect(connection)
            return sorted((*inspector.get_table_names(self._schema), *inspector.get_view_names(self._schema)))

        return self._connection.run(list_names)[:MAX_BROWSE_COUNT]

    def list_columns(self) -> list[str]:
        table = sa.table(self._table_name, schema=self._schema)
        statement: sa.Select[Any] = sa.select(sa.literal_column("*")).select_from(table).where(sa.false())
        return self._connection.run(lambda connection: list(connection.execute(statement).keys()))

    def browse_tags(self, parent: str = "") -> list[TagEntry]:
        settings = self._settings
        if not settings.tag:
            return [
                TagEntry(name, name) for name in self.list_columns() if name not in (settings.time, settings.quality)
            ]
        tag = self._build_table().c[settings.tag]
        statement = sa.select(tag).where(tag.is_not(None)).distinct().order_by(tag).limit(MAX_BROWSE_COUNT)
        return [TagEntry(name := str(row[0]).strip(), name) for row in self._connection.fetch_rows(statement)]


def _transpose_rows(table: sa.TableClause, rows: Sequence[Any]) -> dict[str, Sequence[Any]]:
    return dict(zip(table.c.keys(), zip(*rows, strict=True), strict=True))


def _factorize_cells(cells: Sequence[Any]) -> tuple[list[str], IntArray]:
    indices: dict[Any, int] = {}
    codes = np.array([indices.setdefault(cell, len(indices)) for cell in cells], np.int64)
    return ["" if cell is None else str(cell).strip() for cell in indices], codes


def _parse_numbers(cells: Sequence[Any]) -> tuple[FloatArray, BoolArray]:
    """Return the values, with NaN for NULL, and which are lower bounds. Text is parsed as in a log file."""
    is_lower_bound = np.zeros(len(cells), bool)
    try:
        return np.array(cells, float), is_lower_bound
    except ValueError, TypeError:
        batch = NumberReader(None, "").read_batch(["" if cell is None else str(cell) for cell in cells])
    values, is_lower_bound[batch.over_range_indices] = batch.values.copy(), True
    values[batch.no_flow_indices] = np.nan
    return values, is_lower_bound
