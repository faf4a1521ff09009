"""Property tests: readings written in a random layout are read back as their step means."""

import csv
import datetime as dt
import io
from unittest.mock import patch

import numpy as np
import openpyxl
from hypothesis import given, settings
from hypothesis import strategies as st

from hydrogui.core.tables.formats import arrow_csv
from hydrogui.core.tables.logs import table_source
from hydrogui.core.tables.logs.log_layout import LogLayout
from hydrogui.core.tables.logs.reading import read_log
from hydrogui.core.tables.logs.resampling import log_builder
from hydrogui.core.tables.logs.survey import survey_log

NAMES = ("原水浊度", "raw pH", "dose (mg/L)")
TIMESTAMP_FORMATS = (
    "{t:%Y-%m-%d} | {t:%H:%M:%S}",
    "{t:%Y-%m-%d}T|{t:%H:%M:%S}.000+08:00",
    "{t.year}/{t.month}/{t.day} | {t.hour}:{t:%M}",
    "{t:%d/%m/%Y} | {t:%H:%M}",
    "{t.month}/{t.day}/{t.year} | {t:%I:%M:%S %p}",
    "{t:%d.%m.%Y} | {t:%H:%M}",
    "{t.day} {t:%b %Y} | {t:%H:%M}",
    "{t.year}年{t.month}月{t.day}日|{t.hour}时{t.minute}分",
    "{t:%Y%m%d} | {t:%H%M}",
)


def generate_readings(seed):
    """Return 20-minute times from the 11th to the 14th, their values with gaps, and the hourly means."""
    random = np.random.default_rng(seed)
    start = dt.datetime(2015 + seed % 10, 1 + seed % 12, 11)
    times = [start + dt.timedelta(minutes=20 * index) for index in range(3 * 80)]
    values = random.gamma(4, 3, (len(times), len(NAMES))).round(2)
    values[1::3][random.random((80, len(NAMES))) < 0.2] = np.nan
    return times, values, np.nanmean(values.reshape(80, 3, -1), axis=1)


def build_table(times, values, time_format, separate, is_long, format_value):
    rows = []
    for time, row in zip(times, values, strict=True):
        parts = [part.strip() for part in time_format.format(t=time).split("|")]
        time_cells = (
            [parts[0].removesuffix("T"), parts[1]] if separate else [(" " if " | " in time_format else "").join(parts)]
        )
        cells = list(map(format_value, row))
        rows += (
            [[*time_cells, name, cell] for name, cell in zip(NAMES, cells, strict=True)]
            if is_long
            else [[*time_cells, *cells]]
        )
    return ["date", *["time"] * separate, *(("tag", "value") if is_long else NAMES)], rows


def assert_log_matches(paths, is_long, times, means):
    survey = survey_log(paths)
    assert (survey.time, tuple(sorted(survey.medians))) == ("date", tuple(sorted(NAMES)))
    assert bool(survey.tag) == is_long
    log = read_log(paths, LogLayout("date", 3600, NAMES, tag=survey.tag, value=survey.value))
    np.testing.assert_array_equal(log.times, np.array(times[::3], "datetime64[s]"))
    np.testing.assert_allclose(np.column_stack([log[name] for name in NAMES]), means)


@settings(max_examples=80)
@given(
    seed=st.integers(0, 999),
    time_format=st.sampled_from(TIMESTAMP_FORMATS),
    separate=st.booleans(),
    is_long=st.booleans(),
    separators=st.sampled_from([",.", ";,", "\t.", "\t,", "|.", ",,"]),
    blank=st.sampled_from(["", "off", "???", "-9999", "NaN", "停机"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gb18030"]),
    order=st.sampled_from(["ascending", "descending", "shuffled"]),
    titles=st.booleans(),
    file_count=st.integers(1, 3),
    streamed=st.booleans(),
)
def test_text_files_round_trip(
    tmp_path_factory,
    seed,
    time_format,
    separate,
    is_long,
    separators,
    blank,
    encoding,
    order,
    titles,
    file_count,
    streamed,
):
    times, values, means = generate_readings(seed)
    header, rows = build_table(
        times,
        values,
        time_format,
        separate,
        is_long,
        lambda value: blank if np.isnan(value) else str(value).replace(".", separators[1]),
    )
    if order != "ascending":
        rows = rows[::-1] if order == "descending" else np.random.default_rng(seed).permutation(rows).tolist()
    preamble, footer = (
        ([["水厂运行日志"], ["Exported", "2024-05-06"], []], [[], ["End of report"]]) if titles else ([], [])
    )
    directory, paths = tmp_path_factory.mktemp("logs"), []
    for number, part in enumerate(np.array_split(np.arange(len(rows)), file_count)):
        text = io.StringIO()
        csv.writer(text, delimiter=separators[0]).writerows([*preamble, header, *(rows[row] for row in part), *footer])
        paths.append(directory / f"{number}.csv")
        paths[-1].write_bytes(text.getvalue().encode(encoding))
    with (
        patch.object(table_source, "MIN_STREAMING_BYTES", 0 if streamed else 2**30),
        patch.object(arrow_csv, "STREAM_BLOCK_BYTES", 2048),
        patch.object(log_builder, "_FLUSH_SIZE", 50 if streamed else 10**6),
    ):
        assert_log_matches(paths, is_long, times, means)


@settings(max_examples=8)
@given(seed=st.integers(0, 999), form=st.sampled_from(["timestamps", "separate", "merged dates", "date in sheet name"]))
def test_workbook_with_one_sheet_per_day_round_trips(tmp_path_factory, seed, form):
    times, values, means = generate_readings(seed)
    book = openpyxl.Workbook()
    book.active.append(["Notes on the instruments"])
    for time, row in zip(times, values, strict=True):
        is_first = time.time() == dt.time(0)
        time_cells = {
            "timestamps": [time],
            "separate": [time.date(), time.time()],
            "merged dates": [time.date() if is_first else None, time.time()],
            "date in sheet name": [time.time()],
        }[form]
        if is_first:
            sheet = book.create_sheet(str(time.date()))
            sheet.append(["date", "time"][: len(time_cells)] + list(NAMES))
        sheet.append(time_cells + [None if np.isnan(value) else value for value in row])
    path = tmp_path_factory.mktemp("logs") / "log.xlsx"
    book.save(path)
    assert_log_matches([path], False, times, means)
