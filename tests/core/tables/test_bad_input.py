"""Errors for unreadable files name the file, the location and the cause."""

import pickle
import zipfile
from pathlib import Path

import pytest

from hydrogui.core.errors import InputError
from hydrogui.core.tables import ReadOptions, limits, read_record
from hydrogui.core.tables.errors import AmbiguousInputError
from hydrogui.core.tables.stations.reader import read_station_data
from tests.core.tables.synthetic_records import (
    DAILY_FLOWS,
    FLOWS,
    FLOWS_BY_YEAR,
    MONTH_NAMES,
    MONTHLY_ROWS,
    assert_series_equal,
    get_daily_flow,
    write_text_file,
    write_workbook,
)

ISO_ROWS = [["date", "flow"], *([f"{y}-{m:02d}", flow] for y, m, flow in MONTHLY_ROWS)]


def replace_row(row, *cells):
    return [*ISO_ROWS[: row - 1], cells, *ISO_ROWS[row:]]


def capture_error(path, options=ReadOptions()):  # noqa: B008
    with pytest.raises(InputError) as caught:
        read_record(path, options)
    assert str(caught.value).startswith(f"{path.name}: ")
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        (" \r\n\r\n", "is empty"),
        (ISO_ROWS[:1], "no rows of data"),
        ("Dear colleague,\nthe flows follow.\nYours,\nA", "No monthly or daily record"),
        ("The flows follow on another day.\n" * 7000, "running text"),
        ("<!DOCTYPE html><html><body>Not found</body></html>", "web page"),
        ([[date, ""] for date, flow in ISO_ROWS], "no values"),
        ([["date", "flow"], *([f"{year}-01-01", 3.3] for year in range(1950, 1990))], "yearly"),
        (list(DAILY_FLOWS.items())[::7], "no month"),
        ([[flow] for flow in FLOWS], "--start 1958-01"),
        ([["month", "flow"], *zip(MONTH_NAMES, FLOWS, strict=False)], "which year"),
        (replace_row(7, "1958-06", "9..87"), "B7: “9..87” cannot be read as a number"),
        (replace_row(7, "1958-13", 5), "A7: “1958-13” is not a date"),
        (replace_row(2, "l958-01", 5), "A2: “l958-01” is not a date"),
        (replace_row(49, "1961-122", 5), "A49: “1961-122” is not a date"),
        (replace_row(7, "", 5), "A7: This row holds values but no date"),
        (replace_row(7, "1958-05", 5), "1958-05 twice"),
        (replace_row(7, "1858-06", 5), "B7: The date 1858-06-01 lies over 50 years"),
        ([*ISO_ROWS, ["2999-01", 1], ["2999-02", 1]], "the limit is 1,000 years"),
        (
            "date,flow\n" + "".join(f"{y}-{m:02d},{flow}\n".replace(".", ",") for y, m, flow in MONTHLY_ROWS),
            "more cells than the header",
        ),
        (
            "date,flow,note\n"
            + "".join(
                f"{y}-{m:02d},{flow},{'ok' if m != 12 or y > 1958 else chr(34)}\n" for y, m, flow in MONTHLY_ROWS
            ),
            "never closed",
        ),
        (
            [["date", "flow", "unit"], *([*row, "cfs" if i < 9 else "m3/s"] for i, row in enumerate(ISO_ROWS[1:]))],
            "C11: The unit changes",
        ),
        (
            [["Year", *MONTH_NAMES[6:], *MONTH_NAMES[:6]], *([year, *flows] for year, flows in FLOWS_BY_YEAR.items())],
            "--water-year start (1958 begins in Jul 1958)",
        ),
        (
            [
                ["1959"],
                ["Day", *MONTH_NAMES],
                *([d, *(get_daily_flow(1959, m, d, 7) for m in range(1, 13))] for d in range(1, 32)),
            ],
            "C31: “7” has an invalid calendar date",
        ),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_invalid_text_file_is_rejected(tmp_path, content, cause):
    assert cause in capture_error(write_text_file(tmp_path, content))


@pytest.mark.parametrize(("choice", "expected"), [("first", FLOWS[4]), ("last", 5), ("mean", (FLOWS[4] + 5) / 2)])
def test_duplicates_option_resolves_duplicate_date(tmp_path, choice, expected):
    path = write_text_file(tmp_path, [*ISO_ROWS, ["1958-05", 5]])
    assert read_record(path, ReadOptions(duplicates=choice)).series[0].values[4] == pytest.approx(expected)


@pytest.mark.parametrize(("meaning", "sign"), [("value", 1), ("negative", -1)])
def test_bracketed_numbers_require_brackets_option(tmp_path, meaning, sign):
    path = write_text_file(
        tmp_path, [["date", "Mill", "Ford"], *([date, 1.5, f"({flow})"] for date, flow in ISO_ROWS[1:])]
    )
    assert "C2: What does a figure in brackets" in capture_error(path)
    assert_series_equal(read_record(path, ReadOptions(brackets=meaning))["Ford"], scale=sign)


def test_identical_duplicate_adds_note(tmp_path):
    data = read_station_data(write_text_file(tmp_path, [*ISO_ROWS, ISO_ROWS[5]]))
    assert_series_equal(*data.record.series)
    assert [(note.category, note.text) for note in data.notes] == [("duplicate", "1958-05")]


def test_unreadable_option_skips_cells(tmp_path):
    data = read_station_data(
        write_text_file(tmp_path, replace_row(7, "1958-06", "9..87")), ReadOptions(unreadable="skip")
    )
    assert_series_equal(*data.record.series, [*FLOWS[:5], float("nan"), *FLOWS[6:]])
    assert [note.text for note in data.notes] == ["9..87"]


@pytest.mark.parametrize(("label", "start"), [("start", (1958, 7)), ("end", (1957, 7))])
def test_water_year_option_sets_labeling(tmp_path, label, start):
    path = write_text_file(
        tmp_path,
        [["Year", *MONTH_NAMES[6:], *MONTH_NAMES[:6]], *([year, *flows] for year, flows in FLOWS_BY_YEAR.items())],
    )
    assert_series_equal(*read_record(path, ReadOptions(water_year=label)).series, start=start)


def test_invalid_file_is_rejected(tmp_path):
    book = write_workbook(tmp_path, ISO_ROWS).read_bytes()
    for content, cause in (
        (book[: len(book) // 2], "damaged, truncated"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "damaged, truncated"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600) + "EncryptedPackage".encode("utf-16-le"), "password"),
        (b"\xd0\xcf\x11\xe0" + bytes(600) + b"\x09\x08\x10\0\0\x06\x05\0" + bytes(12) + b"\x2f\0", "password"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9, "not a table"),
    ):
        (path := tmp_path / "record.xlsx").write_bytes(content)
        assert cause in capture_error(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("META-INF/manifest.xml", "<manifest:encryption-data/>")
    assert "password" in capture_error(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("word/document.xml", "<a/>")
    assert "not a workbook" in capture_error(path)
    assert "no such file" in capture_error(tmp_path / "absent.csv")
    assert "directory" in capture_error(tmp_path)
    assert "lock file" in capture_error(write_text_file(tmp_path, "owner", name="~$record.xlsx"))
    assert "The sheets are: Sheet1" in capture_error(write_workbook(tmp_path, ISO_ROWS), ReadOptions(sheet="Flow"))
    assert "outside the table" in capture_error(write_workbook(tmp_path, ISO_ROWS), ReadOptions(value_columns=("Z",)))
    assert "not valid utf-8" in capture_error(
        write_text_file(tmp_path, "日期,流量\n", "gbk"), ReadOptions(encoding="utf-8")
    )


def test_locked_file_is_rejected(tmp_path, monkeypatch):
    path = write_text_file(tmp_path, ISO_ROWS)

    def deny_access(*arguments):
        raise PermissionError(13, "used by another process")

    monkeypatch.setattr(Path, "open", deny_access)
    assert "locked by another program" in capture_error(path)


def test_uncalculated_formula_is_rejected(tmp_path):
    assert "B7: This formula was never calculated" in capture_error(
        write_workbook(tmp_path, replace_row(7, "1958-06", "=2*3"))
    )


def test_format_detected_from_content(tmp_path):
    assert_series_equal(*read_record(write_text_file(tmp_path, ISO_ROWS, name="record.xls")).series)
    assert_series_equal(*read_record(write_workbook(tmp_path, ISO_ROWS).rename(tmp_path / "book.csv")).series)


def test_size_limits(tmp_path, monkeypatch):
    with (large := tmp_path / "large.csv").open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    assert "the limit is 500 MB" in capture_error(large)
    stray = write_workbook(tmp_path, [*ISO_ROWS, *[[]] * 9000, *[[*[""] * 9000, "x", "y"]] * 2])
    assert "Sheet1!MHF9051: With this cell" in capture_error(stray)
    monkeypatch.setattr(limits, "MAX_UNCOMPRESSED_BYTES", 1000)
    assert "unpacks to" in capture_error(write_workbook(tmp_path, ISO_ROWS))


@pytest.mark.parametrize(
    "options",
    [
        {"decimal": "dot"},
        {"encoding": "klingon"},
        {"encoding": "hex"},
        {"start": "May"},
        {"header_row": -1},
        {"date_columns": ("1",)},
    ],
)
def test_invalid_options_are_rejected(options):
    with pytest.raises(InputError):
        ReadOptions(**options)


def test_ambiguity_error_has_option_and_choices(tmp_path):
    with pytest.raises(AmbiguousInputError) as caught:
        read_record(write_text_file(tmp_path, replace_row(7, "1958-05", 5)))
    assert (caught.value.option, list(caught.value.choices)) == ("duplicates", ["first", "last", "mean"])


def test_truncated_xls_is_rejected(tmp_path, shared):
    data = (shared / "runoff/originals/us_american_folsom.xls").read_bytes()
    (path := tmp_path / "record.xls").write_bytes(data[:-700])
    assert "truncated" in capture_error(path)
