"""Plant logs with unusual timestamps, malformed rows, overlapping exports and print layouts."""

from datetime import datetime, time, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from hydrogui.core.errors import InputError
from hydrogui.core.tables import read_record
from hydrogui.core.tables.logs.log_layout import LogLayout
from hydrogui.core.tables.logs.reading import read_log
from hydrogui.core.tables.logs.resampling import log_builder, overlaps
from hydrogui.core.tables.logs.survey import survey_log
from tests.core.tables.logs.workbooks import read_workbook

START = datetime(2021, 3, 14, 7)
TIMESTAMP_FORMATS = [
    "%a %b %d %H:%M:%S %Y",
    "%a %b %d %H:%M:%S CST %Y",
    "%Y.%m.%d %H.%M.%S",
    "%Y-%j %H:%M",
    "%Y/%j %H:%M:%S",
    "%Y-%jT%H:%M:%S",
    "%Y-%m-%d_%H-%M",
    "%d%b%Y:%H:%M:%S",
    "%Y-%m-%d-%H:%M:%S",
    "%Y-%m-%d %H:%M:%S:000",
    "%d/%m/%Y %I:%M a. m.",
    "%H:%M %Y-%m-%d",
    "%Y%m%d %H%M",
    "%Y-%m-%d-%H:%M:%S:000",
    "%Y-%m-%d %Hh%M",
]


def format_log(header, rows, time_format="%Y-%m-%d %H:%M", minutes=60):
    lines = (f"{START + timedelta(minutes=minutes * n):{time_format}},{row}\n" for n, row in enumerate(rows))
    return header + "\n" + "".join(lines)


def assert_start_and_values(log, values):
    assert log.times[0].item() == START
    assert_allclose(log["a"], values)


@pytest.mark.parametrize("time_format", [*TIMESTAMP_FORMATS, "\t%Y-%m-%d %H:%M"])
def test_logger_and_database_timestamps(read_texts, time_format):
    assert_start_and_values(read_texts(format_log("time,a", [1, 2, 3], time_format)), [1, 2, 3])


@pytest.mark.parametrize("time_format", [*TIMESTAMP_FORMATS, "%Y-%j"])
def test_station_files_accept_log_timestamps(tmp_path, time_format):
    (path := tmp_path / "flow.csv").write_text(
        format_log("date,flow", [2.5] * 48, time_format, minutes=1440), encoding="utf-8"
    )
    assert_allclose(read_record(path).series[0].values[-1], 2.5)


@pytest.mark.parametrize("time_column", ["date", "time"])
@pytest.mark.parametrize("day", ["1899-12-30", "1900-01-01", "1970-01-01", "%Y-%m-%d"])
def test_clock_column_with_date_prefix(read_texts, time_column, day):
    assert_start_and_values(
        read_texts(format_log("date,time,a", [1, 2], f"%Y-%m-%d 00:00,{day} %H:%M"), time=time_column), [1, 2]
    )


@pytest.mark.parametrize(
    ("header", "normal_row", "overlong_row", "value"),
    [
        ("time,note,a,b", "ok,1.5,9", "pumps 1, 2 and 3,4,9", 4),
        ("time,note,a,b", ",1.5,9", "pumps 1,2,4,9", 4),
        ("time,who,a,note", "Li,1.5,", "Li,4,rain, heavy", 4),
        ("time,who,a,b", "Li,1.5,9", "Li,4,9,", 4),
        ("time,a,b", "1.5,9", "4,9,probe cleaned", 4),
        ("time,a,b", "1.5,9", "1,045,9", np.nan),
        ("time,a,b,note", "1.5,9,", "1,045,9,", np.nan),
    ],
)
def test_extra_delimiter_never_shifts_reading(read_texts, header, normal_row, overlong_row, value):
    log = read_texts(format_log(header, [normal_row] * 3 + [overlong_row] + [normal_row] * 2))
    assert_start_and_values(log, [1.5, 1.5, 1.5, value, 1.5, 1.5])
    assert [note.kind for note in log.notes] == ["overlong"] * int(np.isnan(value))


@pytest.mark.parametrize("rows", [["987,9"] * 3 + ["1,045,9"] * 20, ["1,5,9,25"] * 9, ["Li, Wei,1.5"] * 9])
def test_systematically_overlong_rows_are_rejected(read_texts, rows):
    with pytest.raises(InputError, match="more cells than the header"):
        read_texts(format_log("time,a,b", rows))


def test_timestamp_split_by_comma_under_one_header(read_texts):
    assert_start_and_values(read_texts(format_log("time,a,b", ["1,9.5", "2,9.5"], "%Y/%m/%d, %H:%M:%S")), [1, 2])


def test_concatenated_export_may_add_sensor(read_texts):
    later = format_log("time,a,b", ["1.5,9"] * 9).splitlines(keepends=True)
    assert_start_and_values(read_texts(format_log("time,a", [1.5] * 4) + "".join([later[0], *later[5:]])), [1.5] * 9)


@given(stop=st.integers(1, 400), overlap=st.integers(0, 300), seed=st.integers(0, 99), is_reversed=st.booleans())
def test_large_overlapping_exports_count_each_reading_once(tmp_path_factory, stop, overlap, seed, is_reversed):
    values = np.random.default_rng(seed).integers(1, 99, 480)
    header, *lines = format_log("time,a", values, minutes=1).splitlines(keepends=True)
    paths = [tmp_path_factory.mktemp("log") / "log.csv" for _file in range(2)]
    for path, file_lines in zip(paths, (lines[:stop], lines[max(stop - overlap, 0) :]), strict=True):
        path.write_text(header + "".join(file_lines), encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(log_builder, "_FLUSH_SIZE", 1)
        log = read_log(paths[::-1] if is_reversed else paths, LogLayout("time", 3600, ("a",)))
    assert_start_and_values(log, values.reshape(-1, 60).mean(1))


@given(
    seed=st.integers(0, 999), shuffled=st.booleans(), file_count=st.integers(2, 4), flush_size=st.sampled_from([1, 150])
)
def test_result_is_independent_of_row_partition_and_order(tmp_path_factory, seed, shuffled, file_count, flush_size):
    random, directory = np.random.default_rng(seed), tmp_path_factory.mktemp("log")
    rows = [f"{a},{random.choice(['', '', '', 'off', 10, 20, 35])}" for a in random.integers(1, 99, 400)]
    header, *lines = format_log("time,a,dose", rows, minutes=1).splitlines(keepends=True)
    parts = [np.flatnonzero(random.random(400) < 0.4) for _file in range(file_count)]
    parts = [random.permutation(part) if shuffled else part for part in parts]
    paths = [directory / f"{number}.csv" for number in range(file_count + 1)]
    for path, part in zip(paths, [np.unique(np.concatenate(parts)), *parts], strict=True):
        path.write_text(header + "".join(lines[row] for row in part), encoding="utf-8")
    layout = LogLayout("time", 3600, ("a", "dose"), forward_filled=("dose",))
    expected = read_log(paths[:1], layout)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(log_builder, "_FLUSH_SIZE", flush_size)
        patch.setattr(overlaps, "_BUCKET_SIZE", 100)
        log = read_log(paths[1:], layout)
    assert_allclose([log["a"], log["dose"]], [expected["a"], expected["dose"]])
    repeats = sum(note.count for note in log.notes if (note.kind, note.column) == ("repeated", "a"))
    assert repeats == sum(map(len, parts)) - len(np.unique(np.concatenate(parts)))


def test_year_and_day_of_year_columns(read_texts, tmp_path):
    assert_start_and_values(
        read_texts("Year,DOY,Hour,a\n2021,73,700,1\n2021,73,800,2\n2021,73,900,3\n", time="Year"), [1, 2, 3]
    )
    survey = survey_log([tmp_path / "log0.csv"])
    assert (survey.time, survey.clock, list(survey.medians)) == ("Year", "Hour", ["a"])


def test_invalid_day_of_year_is_skipped(read_texts):
    log = read_texts("time,a\n2021-365 22:00,1\n2021-365 23:00,2\n2021-366 00:00,3\n")
    assert (str(log.times[-1]), [note.kind for note in log.notes]) == ("2021-12-31T23:00:00", ["no-time"])


def test_rows_dated_by_shift_continue_into_next_day(read_texts):
    rows = (f"2021-03-{14 + n // 24},{(7 + n) % 24}:00,{n}\n" for n in range(72))
    assert_start_and_values(read_texts("date,time,a\n" + "".join(rows)), range(72))


def test_next_day_prefix_and_print_date(read_texts):
    log = read_texts("日期：2021-03-13 制表：张三\n打印时间：,2021-04-02\ntime,a\n19:00,\n次日7:00,1\n次日8:00,2\n")
    assert_start_and_values(log, [1, 2])


def test_twelve_hour_clock_without_meridiem_is_rejected(read_texts):
    with pytest.raises(InputError, match="without AM or PM"):
        read_texts(format_log("time,a", range(72), "%Y-%m-%d %I:%M"))


@pytest.mark.parametrize(
    ("header", "good", "bad"),
    [
        ("time,a,a Quality", "1,Good", "0,Bad"),
        ("time,a,a_status", "1,192", "0,24"),
        ("time,b,Quality,a,Quality", "5,Bad,1,Good", "5,Good,0,Bad"),
    ],
)
def test_per_sensor_quality_columns(read_texts, header, good, bad):
    assert_start_and_values(read_texts(format_log(header, [good, bad], minutes=30)), [1])


def test_quality_zero_is_good_without_opc_codes(read_texts):
    assert_start_and_values(
        read_texts(format_log("time,tag,value,quality", ["a,1,0", "a,2,0"]), tag="tag", value="value"), [1, 2]
    )


def test_end_of_file_character_is_not_truncation(read_texts):
    assert_start_and_values(read_texts(format_log("time,a", range(5)) + "\x1a"), range(5))


def test_multi_row_name_matches_without_unit(read_texts):
    log = read_texts(
        format_log("时间,原水,出厂水\n,浊度,浊度\n,NTU,NTU", ["30,0.2"]), time="时间", columns=("出厂水浊度",)
    )
    assert log["出厂水浊度"].tolist() == [0.2]


@pytest.mark.parametrize(
    "rows",
    [
        [["Shift sheet"], ["time", time(7), time(8), time(9), time(10)], ["b", 9, 9, 9, 9], ["a", 1, 2, 3, 4]],
        [["time", "b", "a"] * 2, [time(7), 9, 1, time(9), 9, 3], [time(8), 9, 2, time(10), 9, 4]],
    ],
)
@pytest.mark.parametrize("name", ["Mar 14", "14"])
def test_transposed_and_side_by_side_sheets(tmp_path, rows, name):
    assert_start_and_values(read_workbook(tmp_path / "March 2021.xlsx", {name: rows}), [1, 2, 3, 4])


def test_summary_sheet_is_skipped(tmp_path):
    sheets = {"Daily averages": [["time", "a"], [START.date(), 9]], "Log": [["time", "a"], [START, 1]]}
    assert_start_and_values(read_workbook(tmp_path / "log.xlsx", sheets), [1])


def test_mistyped_year_in_short_log_is_skipped(read_texts):
    assert_start_and_values(read_texts(format_log("time,a", range(30)) + "2012-03-14 07:00,5\n"), range(30))
