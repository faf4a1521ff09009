"""The sample store: a SQLite file of the raw samples from a live source, which is also readable as a plant log."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import repeat
from pathlib import Path
from typing import Self

import numpy as np

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.timeseries import Samples, SampleSeries, TimeBound, create_series, merge_series, to_seconds

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"HGSS")
_SQLITE_SIGNATURE = b"SQLite format 3\0"
_BATCH_SIZE = 100_000
_LOCK_TIMEOUT_SECONDS = 2
_MAX_SECONDS = 2**62
_SCHEMA = (
    "CREATE TABLE columns (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE)",
    """CREATE TABLE samples (
        column_id INTEGER NOT NULL REFERENCES columns,
        time INTEGER NOT NULL, -- local time, as seconds since 1970
        value REAL,
        quality INTEGER NOT NULL, -- 0 good, 1 uncertain, 2 bad
        is_lower_bound INTEGER NOT NULL,
        PRIMARY KEY (column_id, time)
    ) WITHOUT ROWID""",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
_SELECT = """SELECT time, value, quality, is_lower_bound FROM samples
    WHERE column_id = (SELECT id FROM columns WHERE name = ?) AND time >= ? AND time < ?"""


def is_sqlite_file(path: Path) -> bool:
    if not path.is_file():  # reading would consume a pipe
        return False
    with path.open("rb") as file:
        return file.read(len(_SQLITE_SIGNATURE)) == _SQLITE_SIGNATURE


class SampleStore:
    """Each write is one transaction. With the write-ahead log, a crash corrupts nothing and readers block no writer."""

    def __init__(self, path: Path, is_writable: bool = False) -> None:
        self.path = path
        with self._report_errors():
            self._database = sqlite3.connect(path, timeout=_LOCK_TIMEOUT_SECONDS, isolation_level=None)
            try:
                self._initialize(is_writable)
            except BaseException:
                self.close()
                raise

    def _initialize(self, is_writable: bool) -> None:
        database = self._database
        if is_writable and self._is_empty():
            with database:
                database.execute("BEGIN IMMEDIATE")
                for statement in _SCHEMA if self._is_empty() else ():
                    database.execute(statement)
        if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
            raise InputError(
                _("This database is not a sample store. To read a historian's database, use a SQL source.")
            )
        if database.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
            raise InputError(_("The sample store was written by a newer hydrogui. Update hydrogui to use it."))
        for pragma in ("journal_mode = WAL", "synchronous = NORMAL") if is_writable else ("query_only = ON",):
            database.execute(f"PRAGMA {pragma}")

    def _is_empty(self) -> bool:
        return not self._database.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def _report_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise InputError(_("The sample store cannot be used: {cause}.").format(cause=error)) from error

    def write_samples(self, samples: Samples) -> None:
        """Insert `samples`, replacing stored ones with the same column and time."""
        with self._report_errors(), self._database as database:
            database.execute("BEGIN IMMEDIATE")
            for name, series in samples.items():
                database.execute("INSERT OR IGNORE INTO columns (name) VALUES (?)", (name,))
                (column_id,) = database.execute("SELECT id FROM columns WHERE name = ?", (name,)).fetchone()
                arrays = (series.seconds, series.values, series.qualities, series.is_lower_bound)
                rows = zip(repeat(column_id), *(array.tolist() for array in arrays))
                database.executemany("INSERT OR REPLACE INTO samples VALUES (?, ?, ?, ?, ?)", rows)

    def list_columns(self) -> list[str]:
        with self._report_errors():
            return [name for (name,) in self._database.execute("SELECT name FROM columns ORDER BY id")]

    def iterate_batches(self, name: str, start: TimeBound = None, stop: TimeBound = None) -> Iterator[SampleSeries]:
        """Yield the samples of column `name` with `start` <= time < `stop`, in order of time."""
        first = -_MAX_SECONDS if start is None else to_seconds(start)
        while len(series := self._query_series(name, first, stop, "ASC", _BATCH_SIZE)):
            yield series
            first = int(series.seconds[-1]) + 1

    def read_series(self, name: str, start: TimeBound = None, stop: TimeBound = None) -> SampleSeries:
        return merge_series(self.iterate_batches(name, start, stop))

    def read_last_samples(self, name: str, count: int, stop: TimeBound = None) -> SampleSeries:
        """Return the newest `count` samples of column `name` before `stop`."""
        return self._query_series(name, -_MAX_SECONDS, stop, "DESC", count)

    def _query_series(self, name: str, first: int, stop: TimeBound, order: str, limit: int) -> SampleSeries:
        parameters = (name, first, _MAX_SECONDS if stop is None else to_seconds(stop), limit)
        with self._report_errors():
            rows = self._database.execute(f"{_SELECT} ORDER BY time {order} LIMIT ?", parameters).fetchall()
        seconds, values, qualities, is_lower_bound = np.array(rows, float).reshape(-1, 4).T  # NULL becomes NaN
        return create_series(seconds.astype(np.int64), values, qualities, is_lower_bound)
