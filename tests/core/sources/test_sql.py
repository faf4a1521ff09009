"""The SQL source against SQLite files and a real PostgreSQL server."""

import io
import re
import sqlite3
import tempfile
import traceback
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

import numpy as np
import pytest

from hydrogui.core.errors import InputError
from hydrogui.core.sources import (
    LiveFeed,
    SqlSettings,
    browse_source,
    check_source,
    inspect_database,
    save_password,
    sql,
)
from hydrogui.core.sources.protocol import report_source_errors
from hydrogui.core.sources.sql_connection import load_drivers
from hydrogui.core.tables.logs import LogLayout
from hydrogui.core.timeseries import Quality
from hydrogui.storage.source_file import write_source
from tests.core.sources.postgresql import PASSWORD, PostgresServer, find_program_directory

NOW = datetime(2026, 3, 14, 12)
LAYOUT = LogLayout("time", columns=("raw", "dose"), forward_filled=("dose",))
LONG_TABLE = {"table": "readings", "time": "ts", "tag": "name", "value": "reading", "quality": "state"}
READ_ONLY_VERBS = {"BEGIN", "SET", "SELECT", "SHOW", "ROLLBACK", "SAVEPOINT", "RELEASE", "DEALLOCATE"}
TAGS = {"raw": "AI_101", "dose": "it's; --"}


def insert_rows(path, rows, table="readings", columns="ts, name, reading, state"):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(f"CREATE TABLE IF NOT EXISTS {table} ({columns})")
        database.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "历史 #1.db"


@pytest.fixture
def settings(path):
    return SqlSettings(url=f"sqlite:///{path.as_posix()}", tags=TAGS, **LONG_TABLE)


@pytest.mark.parametrize(
    ("encode_time", "zone"),
    [
        (str, ""),
        (lambda time: time.isoformat(timespec="milliseconds"), ""),
        (lambda time: time.strftime("%Y/%m/%d %H:%M"), ""),
        (lambda time: str(time - timedelta(hours=8)), "UTC"),
        (lambda time: time.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"), ""),
        (lambda time: time.astimezone(timezone(timedelta(hours=-5))).isoformat(), ""),
        (lambda time: time.timestamp(), ""),
        (lambda time: int(1000 * time.timestamp()), ""),
    ],
)
def test_time_formats_are_backfilled_and_followed(china_time_zone, monkeypatch, path, settings, encode_time, zone):
    monkeypatch.setattr(sql, "_PAGE_SIZE", 7)
    times = [NOW + timedelta(minutes=30 * index) for index in range(-30, 3)]
    rows = [(encode_time(time), tag, index, 192) for index, time in enumerate(times) for tag in TAGS.values()]
    insert_rows(path, rows[:-4])
    with LiveFeed(replace(settings, timezone=zone), LAYOUT) as feed:
        assert feed.poll(NOW).new_sample_count == 62
        insert_rows(path, rows[-4:])
        assert feed.poll(times[-1]).new_sample_count == 4
        assert feed.get_samples()["dose"].times.tolist() == times


@pytest.mark.parametrize(
    ("flags", "good_quality", "expected"),
    [
        ((192, 0, 64), (), "GOOD BAD UNCERTAIN"),
        (("Good", "Bad", "Uncertain"), (), "GOOD BAD UNCERTAIN"),
        ((0, -2147483648, 0x40000000), (), "GOOD BAD UNCERTAIN"),
        ((1, 2, 3), (), "UNCERTAIN UNCERTAIN UNCERTAIN"),
        ((1, 2, None), ("1",), "GOOD BAD BAD"),
    ],
)
def test_quality_codes(path, settings, flags, good_quality, expected):
    insert_rows(path, [(str(NOW), tag, 5.0, flag) for tag, flag in zip("abc", flags, strict=True)])
    check = check_source(
        replace(settings, tags=dict(zip("abc", "abc", strict=True)), good_quality=good_quality), now=NOW
    )
    assert " ".join(sample.quality.name for sample in check.readings.values()) == expected
    assert ("state" in check.warnings) == (flags == (1, 2, 3))


def test_a_wide_table_with_quoted_names_and_a_late_result(path, settings):
    table, columns = '"plant ""log"""', '"order", "原水 浊度", "a""b"'
    insert_rows(path, [(str(NOW - timedelta(hours=3)), 4, 9), (str(NOW), ">100", None)], table, columns)
    settings = SqlSettings(
        url=settings.url, table='plant "log"', time="order", tags={"raw": "原水 浊度", "dose": 'a"b'}
    )
    content = path.read_bytes()
    assert inspect_database(settings) == (['plant "log"'], ["order", "原水 浊度", 'a"b'])
    assert [entry.tag for entry in browse_source(settings)] == list(settings.tags.values())
    with LiveFeed(settings, LAYOUT) as feed:
        feed.poll(NOW)
        assert path.read_bytes() == content
        assert feed.get_samples()["raw"].get_latest() == (NOW, 100, Quality.GOOD, True)
        insert_rows(path, [(str(NOW - timedelta(hours=1)), None, 12)], table, columns)
        feed.poll(NOW)
        assert feed.get_samples()["dose"].values.tolist() == [9, 12]
    with pytest.raises(InputError, match="no such column"):
        check_source(replace(settings, tags={"raw": "absent"}))


def test_future_rows_and_unknown_tags_are_reported(path, settings):
    insert_rows(path, [(str(NOW + timedelta(hours=hours)), "AI_101", hours, 192) for hours in (-1, 8)])
    check = check_source(settings, now=NOW)
    assert (check.readings["raw"].value, check.readings["dose"]) == (-1, None)
    assert "future" in check.warnings["raw"] and "no recent reading" in check.warnings["dose"]
    with LiveFeed(settings, LAYOUT) as feed:
        assert feed.poll(NOW).future_sample_count == 1
        feed.poll(NOW + timedelta(hours=9))
        assert feed.build_log()["raw"].tolist() == [-1]


def test_a_missing_file_is_not_created_and_unsortable_times_are_rejected(path, settings):
    with pytest.raises(InputError, match="no such file"):
        check_source(settings)
    assert not path.exists()
    insert_rows(path, [("14/3/2026 7:00", "AI_101", 1, 192)])
    with pytest.raises(InputError, match="14/3/2026"):
        check_source(settings)


def test_each_documented_database_has_a_driver():
    assert set(load_drivers()) == {"psycopg", "oracledb", "pymysql", "pymssql"}


def test_a_driver_error_loses_the_password():
    with pytest.raises(InputError) as caught, report_source_errors("server", PASSWORD):
        raise ValueError(f"login with {PASSWORD} or {PASSWORD.replace('/', '%2F').replace('@', '%40')} failed")
    assert "s3cret" not in "".join(traceback.format_exception(caught.value))


@pytest.fixture(scope="module")
def server():
    if find_program_directory() is None:
        pytest.skip("PostgreSQL's initdb is not installed; on Debian, install the postgresql package")
    with tempfile.TemporaryDirectory() as directory:  # pytest's own is closed to the server's user
        server = PostgresServer(Path(directory))
        try:
            server.start()
            server.execute("CREATE TABLE readings (ts timestamptz, name char(12), reading numeric, state int)")
            yield server
        finally:
            server.kill()


def insert_server_rows(server, hours, state=192):
    for tag in TAGS.values():
        time = (NOW + timedelta(hours=hours)).astimezone()
        server.execute("INSERT INTO readings VALUES (%s, %s, %s, %s)", (time, tag, 10 + hours, state))


def test_postgresql_is_killed_restarted_and_backfilled_without_a_write(china_time_zone, server):
    save_password(settings := SqlSettings(url=server.url, tags=TAGS, **LONG_TABLE), PASSWORD)
    insert_server_rows(server, 0)
    with LiveFeed(settings, LAYOUT) as feed:
        assert feed.poll(NOW).new_sample_count == 2
        server.kill()
        assert not any(feed.poll(NOW + timedelta(minutes=minutes)).is_connected for minutes in (1, 2))
        server.start()
        insert_server_rows(server, 1), insert_server_rows(server, 2, state=0), insert_server_rows(server, 3)
        assert feed.poll(NOW + timedelta(hours=3)).is_connected
        np.testing.assert_equal(feed.build_log()["raw"], [10, 11, np.nan, 13])
        assert feed.build_log().times[0].item() == NOW
    assert {entry.tag for entry in browse_source(replace(settings, table="public.readings"))} == set(TAGS.values())
    statements = re.findall(r"(?m)^hydrogui LOG: +(?:statement|execute \S+): (\w+)(.*)", server.log_path.read_text())
    assert {verb.upper() for verb, _rest in statements} <= READ_ONLY_VERBS
    assert ("SET", " TRANSACTION READ ONLY") in statements


def test_postgresql_refuses_a_view_that_writes(server):
    server.execute("""CREATE TABLE audit (entry int);
        CREATE FUNCTION write_audit() RETURNS int LANGUAGE sql AS 'INSERT INTO audit VALUES (1) RETURNING 1';
        CREATE VIEW audited AS SELECT now() AS ts, write_audit() AS raw""")
    with pytest.raises(InputError, match="read-only transaction"):
        check_source(SqlSettings(url=server.url, table="audited", time="ts", tags={"raw": "raw"}), password=PASSWORD)
    assert server.execute("SELECT * FROM audit") == []


def test_set_password_saves_only_an_accepted_password(server, command, tmp_path, monkeypatch, memory_keyring):
    write_source(path := tmp_path / "source.toml", SqlSettings(url=server.url, tags=TAGS, **LONG_TABLE))
    for password, expected_status, expected in (("incorrect", 2, []), (PASSWORD, 0, [PASSWORD])):
        monkeypatch.setattr("sys.stdin", io.StringIO(password + "\n"))
        status, output, error = command("dosing", "check-source", path, "--set-password")
        assert (status, list(memory_keyring.passwords.values())) == (expected_status, expected)
        assert password not in output + error + path.read_text()
    assert command("dosing", "check-source", path)[0] == 0


def test_a_silent_database_times_out(silent_port, settings):
    with pytest.raises(InputError, match="timeout"):
        check_source(replace(settings, url=f"postgresql://operator@127.0.0.1:{silent_port}/plant", timeout_seconds=1))
