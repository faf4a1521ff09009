"""The alarm history: a SQLite file beside the sample store, with a row for each occurrence of an alarm."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from pathlib import Path

from hydrogui.core.dosing import AlarmRecord
from hydrogui.core.dosing.alarms import Alarm
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _

OFF_DELAY = timedelta(minutes=5)  # an alarm that returns within this time is the same occurrence
_LAST_SEEN_RESOLUTION = timedelta(minutes=1)  # limits the writes during an alarm
_SCHEMA = """
    PRAGMA synchronous = EXTRA;
    CREATE TABLE IF NOT EXISTS alarms_v1 (
        id INTEGER PRIMARY KEY,
        code TEXT NOT NULL,
        column_name TEXT NOT NULL,
        cause TEXT NOT NULL,
        onset TEXT NOT NULL,
        value REAL,
        raised TEXT NOT NULL,
        last_seen TEXT NOT NULL,
        cleared TEXT,
        acknowledged TEXT,
        operator TEXT NOT NULL DEFAULT ''
    );
    CREATE UNIQUE INDEX IF NOT EXISTS active_alarms ON alarms_v1 (code, column_name) WHERE cleared IS NULL;
    CREATE INDEX IF NOT EXISTS open_alarms ON alarms_v1 (id) WHERE cleared IS NULL OR acknowledged IS NULL;
"""
_MAX_OPEN_RECORDS = 200  # without a window, nobody acknowledges them
_CLEAR = "UPDATE alarms_v1 SET cleared = last_seen WHERE cleared IS NULL AND last_seen NOT BETWEEN ? AND ?"
# Between two polls that are far apart, an alarm has continued unless its onset is later.
_CLEAR_RENEWED = """UPDATE alarms_v1 SET cleared = last_seen
    WHERE cleared IS NULL AND code = :code AND column_name = :column AND last_seen < :renewal"""
_UPSERT = """INSERT INTO alarms_v1 (code, column_name, cause, onset, value, raised, last_seen)
    VALUES (:code, :column, :cause, :onset, :value, :now, :now)
    ON CONFLICT (code, column_name) WHERE cleared IS NULL DO UPDATE SET last_seen = :now
    WHERE last_seen <= :outdated OR last_seen > :now"""
_ACKNOWLEDGE = "UPDATE alarms_v1 SET acknowledged = ?, operator = ? WHERE id = ? AND acknowledged IS NULL"
_SELECT = """SELECT id, column_name, cause, onset, value, raised, last_seen, cleared, acknowledged, operator
    FROM alarms_v1"""
_SELECT_OPEN = f"""{_SELECT} WHERE cleared IS NULL OR acknowledged IS NULL
    ORDER BY cleared IS NOT NULL, id DESC LIMIT {_MAX_OPEN_RECORDS}"""


def get_alarm_history_path(store_path: Path) -> Path:
    return store_path.with_name(f"{store_path.stem}.alarms.sqlite")


class AlarmHistory:
    """The file holds all state, so a restart or a second monitor continues the same occurrences.

    If the file cannot be written, alarms continue in memory and `error` states why.
    """

    def __init__(self, path: Path) -> None:
        self.path, self.error = path, ""
        self._database: sqlite3.Connection | None = None

    def close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    def update_alarms(self, alarms: Sequence[Alarm], now: datetime) -> tuple[AlarmRecord, ...]:
        """Record that `alarms` are active at `now`. Return the occurrences that are active or unacknowledged."""
        times = {"now": _format_time(now), "outdated": _format_time(now - _LAST_SEEN_RESOLUTION)}
        rows = [_encode_alarm(alarm) | times for alarm in alarms]
        self._execute(_CLEAR_RENEWED, rows)
        self._execute(_UPSERT, rows)
        self._execute(_CLEAR, [(_format_time(now - OFF_DELAY), _format_time(now + OFF_DELAY))])
        return tuple(map(_parse_record, self._execute(_SELECT_OPEN)))

    def acknowledge_alarms(self, record_ids: Iterable[int], operator: str, now: datetime) -> None:
        self._execute(_ACKNOWLEDGE, [(_format_time(now), operator, record_id) for record_id in record_ids])

    def _execute(self, statement: str, rows: Sequence[tuple | dict] | None = None) -> list[tuple]:
        """Run a query, or commit `statement` for each of `rows`."""
        try:
            with _report_errors(self.path):
                if self._database is None:
                    self._database = sqlite3.connect(":memory:" if self.error else self.path)
                    self._database.executescript(_SCHEMA)
                with self._database as database:
                    cursor = database.execute(statement) if rows is None else database.executemany(statement, rows)
                    return cursor.fetchall()
        except InputError as error:
            if self.error:
                raise
            self.close()
            self.error = str(error)
            return self._execute(statement, rows)


def read_alarm_records(
    path: Path, start: datetime = datetime.min, stop: datetime = datetime.max, limit: int | None = None
) -> tuple[AlarmRecord, ...]:
    """Return the newest `limit` occurrences that were active between `start` and `stop`, newest first."""
    if not path.exists():
        return ()
    query = f"{_SELECT} WHERE raised < ? AND last_seen >= ? ORDER BY id DESC LIMIT ?"
    with _report_errors(path), closing(sqlite3.connect(path)) as database:
        rows = database.execute(query, (_format_time(stop), _format_time(start), limit or -1))
        return tuple(map(_parse_record, rows))


@contextmanager
def _report_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        message = _("The alarm history {file} cannot be used: {cause}.")
        raise InputError(message.format(file=path, cause=error)) from error


def _format_time(time: datetime) -> str:
    return time.isoformat(" ", "seconds")


def _encode_alarm(alarm: Alarm) -> dict[str, object]:
    times = {"onset": _format_time(alarm.onset), "renewal": _format_time(alarm.onset - OFF_DELAY)}
    return vars(alarm) | times | {"code": alarm.code}


def _parse_record(row: tuple) -> AlarmRecord:
    record_id, column, cause, onset, value, *times, operator = row
    alarm = Alarm(cause, column, datetime.fromisoformat(onset), value)
    raised, last_seen, cleared, acknowledged = (time and datetime.fromisoformat(time) for time in times)
    return AlarmRecord(record_id, alarm, raised, last_seen, cleared, acknowledged, operator)
