"""Time zones, swapped dates, mistyped times and tables with one row per day."""

from datetime import UTC, date, datetime, time, timedelta, timezone

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.core.tables.logs.workbooks import read_workbook

START = datetime(2024, 3, 1)


def assert_counts_from(log, start, count):
    assert log.times[0].item() == start
    assert_allclose(log["a"], range(count))


@pytest.mark.parametrize("separator", ["T", ","])
@pytest.mark.parametrize("offset_hours", [8, -5, 5.5, 1])
@pytest.mark.parametrize("utc_rows", [range(10), range(10, 20)])
def test_utc_rows_are_converted_to_local_time(read_texts, offset_hours, utc_rows, separator):
    start = datetime(2024, 1, 10, tzinfo=timezone(timedelta(hours=offset_hours)))
    times = [(start + timedelta(hours=row)).astimezone(UTC if row in utc_rows else start.tzinfo) for row in range(20)]
    lines = [f"{moment.isoformat(separator).replace('+00:00', 'Z')},{row}\n" for row, moment in enumerate(times)]
    header = "time,a\n" if separator == "T" else "date,time,a\n"
    log = read_texts(header + "".join(lines[:10]), header + "".join(lines[10:]))
    assert_counts_from(log, start.replace(tzinfo=None), 20)
    assert [note.kind for note in log.notes] == ["time-zone"]


@pytest.mark.parametrize(("winter", "summer"), [("+01:00", "+02:00"), ("Z", "+01:00"), ("-05:00", "-04:00")])
def test_daylight_saving_time_stays_local(read_texts, winter, summer):
    log = read_texts(f"time,a\n2024-03-31T00:00:00{winter},1\n2024-03-31T02:00:00{summer},2\n")
    assert_allclose(log["a"], [1, np.nan, 2])


def test_periods_are_not_utc_offsets(read_texts):
    rows = (f"2024-03-01,{hour:02}:00-{hour + 1:02}:00,{hour}\n" for hour in range(8))
    assert_counts_from(read_texts("date,time,a\n" + "".join(rows)), START, 8)


@pytest.mark.parametrize("has_sheet_per_day", [False, True])
@pytest.mark.parametrize("text_format", ["%d/%m/%Y", "%m/%d/%Y"])
@pytest.mark.parametrize(("first_day", "day_count"), [(1, 8), (1, 40), (12, 3), (25, 12)])
def test_dates_swapped_by_excel_are_restored(tmp_path, first_day, day_count, text_format, has_sheet_per_day):
    start, sheets = START.replace(day=first_day), {}
    for row in range(12 * day_count):
        moment = start + timedelta(hours=2 * row)
        cell = date(2024, moment.day, moment.month) if moment.day <= 12 else moment.strftime(text_format)
        rows = sheets.setdefault(f"Log{row // 12 * has_sheet_per_day}", [["date", "time", "a"]])
        rows.append([cell, moment.time(), row])
    assert_counts_from(read_workbook(tmp_path / "log.xlsx", sheets, "date", 2), start, 12 * day_count)


@pytest.mark.parametrize("saved_format", ["%Y-%d-%m", "%Y/%d/%m", "%m/%d/%Y"])
@pytest.mark.parametrize(("start", "day_count"), [(START, 8), (START, 45), (datetime(2023, 12, 1), 31)])
@pytest.mark.parametrize("separator", [" ", ","])
def test_dates_swapped_in_csv_saved_by_excel_are_restored(read_texts, saved_format, start, day_count, separator):
    moments = [start + timedelta(hours=2 * row) for row in range(12 * day_count)]
    dates = [moment.strftime(saved_format if moment.day <= 12 else "%d/%m/%Y") for moment in moments]
    lines = [f"{dates[row]}{separator}{moment:%H:%M},{row}" for row, moment in enumerate(moments)]
    log = read_texts("\n".join(["date," * (separator == ",") + "time,a", *lines, ""]), step=7200)
    assert_counts_from(log, start, len(moments))


def test_swapped_dates_in_csv_with_hours_to_24(read_texts):
    days = [START + timedelta(day) for day in range(20)]
    dates = [day.strftime("%Y-%d-%m" if day.day <= 12 else "%d/%m/%Y") for day in days]
    lines = [f"{dates[row // 12]},{row % 12 * 2 + 2}:00,{row}" for row in range(240)]
    assert_counts_from(read_texts("\n".join(["date,time,a", *lines, ""]), step=7200), START.replace(hour=2), 240)


def test_monthly_samples_in_csv_are_not_swapped(read_texts):
    lines = [f"2024-{month:02d}-01 08:00,{month}" for month in range(1, 13)]
    assert read_texts("\n".join(["time,a", *lines, ""]), step=86_400).times[-1].item() == datetime(2024, 12, 1)


def test_monthly_samples_are_not_swapped(tmp_path):
    rows = [["date", "a"], *([date(2024, month, 1), month] for month in range(1, 13))]
    assert read_workbook(tmp_path / "log.xlsx", {"Log": rows}, "date", 2).times[-1].item() == datetime(2024, 12, 1)


@pytest.mark.parametrize("name_format", ["%d.%m", "%m.%d", "%d%m"])
@pytest.mark.parametrize("day_count", [1, 5, 14])
def test_order_in_sheet_names_is_inferred(tmp_path, name_format, day_count):
    days = [START + timedelta(day) for day in range(day_count)]
    sheets = {day.strftime(name_format): [["time", "a"], [time(7), index]] for index, day in enumerate(days)}
    assert_counts_from(read_workbook(tmp_path / "2024年3月.xlsx", sheets, "time", 24), START, day_count)


def test_excel_end_of_day_is_midnight(tmp_path):
    clocks = [*map(time, range(2, 24, 2)), date(1900, 1, 1)]
    rows = [["date", "time", "a"], *([START + timedelta(row // 12), clocks[row % 12], row] for row in range(48))]
    assert_counts_from(read_workbook(tmp_path / "log.xlsx", {"Log": rows}, "date", 2), START.replace(hour=2), 48)


@pytest.mark.parametrize("repeats_date", [True, False])
@pytest.mark.parametrize(("mistyped_row", "clock"), [(28, "0500"), (31, "0100"), (33, "1300")])
def test_mistyped_time_moves_no_other_row(read_texts, repeats_date, mistyped_row, clock):
    lines = []
    for row in range(72):
        day = f"2024-03-{1 + row // 12:02}" if repeats_date or row % 12 == 0 else ""
        lines.append(f"{day},{clock if row == mistyped_row else f'{(7 + 2 * row) % 24:02}00'},{row}\n")
    log = read_texts("date,time,a\n" + "".join(lines), time="date", step=7200)
    assert_allclose(log["a"], np.where(np.arange(72) == mistyped_row, np.nan, np.arange(72)))


@pytest.mark.parametrize("clock_format", ["{:02}00", "{}:00", "{}时"])
@pytest.mark.parametrize("first_hour", [0, 8])
@pytest.mark.parametrize("layout", ["names above", "names below", "names in cells", "names in column"])
def test_one_row_per_day(read_texts, layout, first_hour, clock_format):
    clocks = [clock_format.format((first_hour + 4 * index) % 24) for index in range(6)]
    header = {
        "names above": [["", "b", *[""] * 6, "a", *[""] * 6], ["date", *clocks, "AVG", *clocks, "AVG"]],
        "names below": [["date", *(cell for clock in clocks for cell in (clock, ""))], ["", *["b", "a"] * 6]],
        "names in cells": [["date", *(f"{name} {clock}" for name in "ba" for clock in clocks)]],
        "names in column": [["date", "item", *clocks]],
    }[layout]
    rows = [["Operating data"], *header]
    for day in range(5):
        label, values, others = f"2024-03-{day + 1:02}", range(6 * day, 6 * day + 6), [99] * 6
        rows += {
            "names above": [[label, *others, 99, *values, 99]],
            "names below": [[label, *(cell for value in values for cell in (99, value))]],
            "names in cells": [[label, *others, *values]],
            "names in column": [[label, "b", *others], ["", "a", *values]],
        }[layout]
    rows.append(["Mean", *[50] * (len(rows[-1]) - 1)])
    log = read_texts("".join(",".join(map(str, row)) + "\n" for row in rows), time="date", step=4 * 3600)
    assert_counts_from(log, START.replace(hour=first_hour), 30)
