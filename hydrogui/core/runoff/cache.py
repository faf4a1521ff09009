"""A persistent SQLite cache of slow results, since each month's forecast repeats most of the previous month's work.

Keys are digests of all inputs, so an edited record never reads a stale result. Any cache failure is a cache miss.
"""

import hashlib
import threading
import zlib
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path
lazy import sqlite3

import numpy as np

from hydrogui.core.arrays import FloatArray
from hydrogui.core.directories import ensure_user_directory
from hydrogui.core.version import __version__

_MAX_BYTES = 128 * 2**20
_BUSY_TIMEOUT_SECONDS = 1.0
_LOCK = threading.Lock()  # threads wait here instead of in SQLite's sleeping busy handler
_SETUP = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS results (namespace BLOB, key BLOB, value BLOB, checksum INTEGER, UNIQUE (namespace, key))
"""
# rowid increases with insertion time. A row and its index entry take about 100 bytes more than the value.
_DELETE_OLDEST = """
    DELETE FROM results WHERE rowid IN (SELECT rowid FROM
        (SELECT rowid, sum(length(value) + 100) OVER (ORDER BY rowid DESC) AS total FROM results) WHERE total > ?)
"""


def compute_digest(*parts: object) -> bytes:
    """Return a 16-byte hash of the contents of arrays and the repr of other values."""
    hasher = hashlib.sha256()
    for part in parts:
        content = part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode()
        hasher.update(len(content).to_bytes(8) + content)
    return hasher.digest()[:16]


def get_or_compute(
    namespace: bytes, keys: Sequence[bytes], compute: Callable[[list[int]], Sequence[FloatArray]]
) -> FloatArray:
    """Return the results for `keys`, flattened and concatenated. `compute` receives the indices of the misses."""
    namespace = compute_digest(__version__, namespace)
    cached = _load(namespace, keys)

    def compute_entries(indices: list[int]) -> dict[bytes, bytes]:
        return {keys[index]: result.tobytes() for index, result in zip(indices, compute(indices), strict=True)}

    # Another CPU or library version may round differently, so one hit is recomputed to validate the others.
    probe = [index for index, key in enumerate(keys) if key in cached][-1:]
    computed = compute_entries(probe + [index for index, key in enumerate(keys) if key not in cached])
    if probe and computed[keys[probe[0]]] != cached[keys[probe[0]]]:
        _execute("DELETE FROM results WHERE namespace = ?", namespace)
        cached, computed = {}, compute_entries(list(range(len(keys))))
    _store(namespace, {key: value for key, value in computed.items() if key not in cached})
    entries = cached | computed
    return np.frombuffer(bytearray().join(entries[key] for key in keys))


def evict_oldest() -> None:
    """If the database exceeds _MAX_BYTES, delete the oldest results until it is about half that size."""
    with suppress(OSError):
        path = _get_database_path()
        for legacy_path in path.parent.glob("[0-9a-f]" * 32):  # earlier releases wrote one file per namespace
            legacy_path.unlink()
        if path.stat().st_size > _MAX_BYTES:
            _execute(_DELETE_OLDEST, _MAX_BYTES // 2)
            _execute("VACUUM")


def _load(namespace: bytes, keys: Sequence[bytes]) -> dict[bytes, bytes]:
    """Return the entries for `keys` whose checksum matches; SQLite itself does not detect corrupt values."""
    query = f"SELECT key, value, checksum FROM results WHERE namespace = ? AND key IN ({','.join('?' * len(keys))})"
    rows = [row for row in _execute(query, namespace, *keys) if type(row[0]) is type(row[1]) is bytes]
    return {key: value for key, value, checksum in rows if zlib.crc32(namespace + key + value) == checksum}


def _store(namespace: bytes, entries: dict[bytes, bytes]) -> None:
    """Insert in one statement: executemany would reacquire the GIL for each row while the database is locked."""
    if rows := [(namespace, key, value, zlib.crc32(namespace + key + value)) for key, value in entries.items()]:
        placeholders = ",".join(["(?,?,?,?)"] * len(rows))
        _execute(f"INSERT OR REPLACE INTO results VALUES {placeholders}", *(field for row in rows for field in row))


def _execute(statement: str, *parameters: object) -> list[tuple]:
    """Run one atomic statement. On failure return no rows, and delete the database unless it is merely locked."""
    with _LOCK, suppress(OSError):
        path = _get_database_path()
        try:
            with closing(sqlite3.connect(path, timeout=_BUSY_TIMEOUT_SECONDS, autocommit=True)) as connection:
                return connection.executescript(_SETUP).execute(statement, parameters).fetchall()
        except (sqlite3.Error, UnicodeDecodeError, MemoryError) as error:  # corrupt files raise all three
            if getattr(error, "sqlite_errorcode", None) != sqlite3.SQLITE_BUSY:
                path.unlink()
    return []


def _get_database_path() -> Path:
    return ensure_user_directory("cache", "runoff") / "results.sqlite3"
