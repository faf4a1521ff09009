"""The shift log: an append-only SQLite file of the doses that operators applied."""

import json
import math
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any

from hydrogui.core.dosing import ShiftEntry
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.storage.network_drives import is_on_network_drive

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"HGSL")
_SCHEMA = """
    CREATE TABLE entries (
        id INTEGER PRIMARY KEY,
        time TEXT NOT NULL,
        dose REAL NOT NULL,
        advised REAL NOT NULL,
        status TEXT NOT NULL,
        basis TEXT NOT NULL,
        operator TEXT NOT NULL,
        reason TEXT NOT NULL,
        readings TEXT NOT NULL,
        simulated INTEGER NOT NULL
    )
"""
_INSERT = """INSERT INTO entries (time, dose, advised, status, basis, operator, reason, readings, simulated)
    VALUES (:time, :dose, :advised_dose, :status, :basis, :operator, :reason, :readings, :simulated)"""
_SELECT = """SELECT time, dose, advised AS advised_dose, status, basis, operator, reason, readings, simulated
    FROM entries ORDER BY time DESC, id DESC LIMIT ?"""


def validate_shift_log_location(path: Path) -> None:
    """Reject a network drive, where the locks and flushes that SQLite's durability depends on are unreliable."""
    if is_on_network_drive(path):
        message = _(
            "{file} is on a network drive, where a crash or a second computer can damage a shift log. Doses cannot be "
            "recorded in it. On the Shift log page, start or open a shift log on this computer's own disk."
        )
        raise InputError(message.format(file=path))


def append_shift_entry(path: Path, entry: ShiftEntry) -> None:
    """Append `entry`, creating the log if necessary. The entry is durable once this function returns."""
    validate_shift_log_location(path)
    readings = {column: value for column, value in entry.readings.items() if math.isfinite(value)}
    encoded = {"time": entry.time.isoformat(" ", "seconds"), "readings": json.dumps(readings, ensure_ascii=False)}
    with _open_database(path) as database:
        database.execute("PRAGMA synchronous = EXTRA")
        database.execute("BEGIN IMMEDIATE")
        if not _is_initialized(database, path):
            database.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
            database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            database.execute(_SCHEMA)
        database.execute(_INSERT, asdict(entry) | encoded)
        database.execute("COMMIT")


def read_shift_entries(path: Path, limit: int | None = None) -> tuple[ShiftEntry, ...]:
    """Return up to `limit` entries, newest first. A missing or empty file has no entries."""
    if not path.exists():
        return ()
    with _open_database(path) as database:
        if not _is_initialized(database, path):
            return ()
        rows = database.execute(_SELECT, (-1 if limit is None else limit,)).fetchall()
    try:
        return tuple(map(_parse_entry, rows))
    except (TypeError, ValueError) as error:
        raise _create_corruption_error(path) from error


def _parse_entry(row: sqlite3.Row) -> ShiftEntry:
    decoded: dict[str, Any] = {
        "time": datetime.fromisoformat(row["time"]),
        "readings": dict(json.loads(row["readings"])),
        "simulated": bool(row["simulated"]),
    }
    return ShiftEntry(**dict(row) | decoded)


@contextmanager
def _open_database(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path, isolation_level=None)) as database:
            database.row_factory = sqlite3.Row
            yield database
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
            raise _create_corruption_error(path) from error
        raise InputError(_("The shift log {file} cannot be used: {cause}.").format(file=path, cause=error)) from error


def _is_initialized(database: sqlite3.Connection, path: Path) -> bool:
    """Return False for an empty database. Raise `InputError` for a foreign database or a newer format version."""
    if not database.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
        return False
    if database.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
        raise _create_corruption_error(path)
    if database.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
        message = _("The shift log {file} was written by a newer hydrogui. Update hydrogui to use it.")
        raise InputError(message.format(file=path))
    return True


def _create_corruption_error(path: Path) -> InputError:
    message = _("{file} is damaged or is not a shift log. It was not modified; choose another file to record in.")
    return InputError(message.format(file=path))
