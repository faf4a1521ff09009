"""Reading and surveying plant logs."""

import pickle

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy import nan
from numpy.testing import assert_allclose
from pydantic import TypeAdapter
lazy import pandas as pd

from hydrogui.core.errors import CancelledError, InputError
from hydrogui.core.tables.formats import arrow_csv
from hydrogui.core.tables.logs import table_source
from hydrogui.core.tables.logs.log_layout import AmbiguousLogError, LogLayout
from hydrogui.core.tables.logs.reading import read_log
from hydrogui.core.tables.logs.resampling import log_builder
from hydrogui.core.tables.logs.survey import survey_log
from hydrogui.core.timeseries.process_log import ProcessLog


def format_day(header, *rows):
    return header + "\n" + "".join(f"2021-03-14 {row}\n" for row in rows)


def count_notes(log):
    return {(note.kind, note.column): note.count for note in log.notes}


def test_text_sentinels_and_censored_values_among_numbers(read_texts):
    log = read_texts(
        format_day("time,a", "00:00,off", "00:30,2", "01:00,???", "02:00,<0.1", "03:00,-9999", "03:30, 4 ", "04:00,5")
    )
    assert_allclose(log["a"], [2, nan, 0.1, 4, 5])
    assert count_notes(log) == {("not-a-number", "a"): 1, ("bounded", "a"): 1, ("coded", "a"): 1}
    assert "“off”" in str(log.notes[0])


def test_zero_is_missing_applies_per_column_before_averaging(read_texts):
    log = read_texts(format_day("time,a,b", "00:00,0,0", "00:30,7,4"), columns=("a", "b"), zero_is_missing=("a",))
    assert (log["a"][0], log["b"][0]) == (7, 2)


def test_overlapping_files_count_each_reading_once(read_texts):
    log = read_texts(format_day("time,a", "00:00,1", "00:20,1", "00:40,4"), format_day("time,a", "00:40,4", "01:00,9"))
    assert_allclose(log["a"], [2, 9])


def test_clock_change_leaves_gap_or_merges_hour(read_texts):
    log = read_texts(format_day("time,a", "01:00,1", "01:30,1", "01:00,3", "01:30,3", "03:00,5"))
    assert_allclose(log["a"], [2, nan, 5])


def test_compact_times_and_2400_in_clock_column(read_texts):
    log = read_texts("date,time,a\n2021-03-14,0700,1\n2021-03-14,2400,2\n2021-03-14,Mean,1.5\n", time="date")
    assert (str(log.times[0]), str(log.times[-1])) == ("2021-03-14T07:00:00", "2021-03-15T00:00:00")
    assert_allclose(log["a"][[0, -1]], [1, 2])
    assert count_notes(log) == {("no-time", ""): 1}


def test_shift_sheet_continues_past_midnight(read_texts):
    log = read_texts("运行日报 日期：2021年3月14日\n时间,a\n22:00,1\n23:00,2\n0:00,3\n1:00,4\n", time="时间")
    assert str(log.times[0]) == "2021-03-14T22:00:00"
    assert_allclose(log["a"], [1, 2, 3, 4])


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("日期,小时,a\n2021/3/14,7,1\n2021/3/14,8,2\n", "日期"),
        ("date,,a\n2021/3/14,07:00,1\n2021/3/14,08:00,2\n", "date"),
        ("Date,Time,a\n3/14/2021,700,1\n,800,2\n", "Time"),
        ("年,月,日,时,a\n2021,3,14,7,1\n2021,3,14,8,2\n", "时"),
        ("Jahr,Monat,Tag,Stunde,a\n2021,3,14,7:00,1\n2021,3,14,8:00,2\n", "Jahr"),
        ("time,a\n1615705200,1\n1615708800,2\n", "time"),
        (",a,b\n2021-03-14 07:00,1,0\n2021-03-14 08:00,2,0\n", "A"),
        ("time,b,time,a\n2021-03-13 01:00,5,2021-03-14 07:00,1\n2021-03-13 02:00,5,2021-03-14 08:00,2\n", "time"),
    ],
)
def test_alternative_time_layouts(read_texts, tmp_path, text, time):
    survey = read_texts(text, time=time) and survey_log([tmp_path / "log0.csv"])
    for log in (read_texts(text, time=time), read_texts(text, time=survey.time, clock=survey.clock)):
        assert (str(log.times[0]), log["a"].tolist()) == ("2021-03-14T07:00:00", [1, 2])


@pytest.mark.parametrize("names", [("13", "14"), ("13日", "14日"), ("3.13", "3.14"), ("0313", "0314")])
def test_date_inferred_from_sheet_name(tmp_path, names):
    book = openpyxl.Workbook()
    for value, name in enumerate(names):
        for row in (["时间", "a"], [700, value], ["合计", 99]):
            (book[name] if name in book else book.create_sheet(name)).append(row)
    book.save(path := tmp_path / "日报 2021-03-31.xlsx")
    log = read_log([path], LogLayout("时间", 86_400, ("a",)))
    assert (str(log.times[0]), log["a"].tolist()) == ("2021-03-13T00:00:00", [0, 1])


def test_number_resembling_month_is_read_as_value(read_texts, tmp_path):
    log = read_texts(format_day("time,b,c,a", "07:00,1,3.2021,5", "08:00,1,4.2021,6"), columns=("c", "a"))
    assert (log["c"][0], log["a"].tolist()) == (3.2021, [5, 6])
    assert list(survey_log([tmp_path / "log0.csv"]).medians) == ["b", "c", "a"]


def test_bad_quality_readings_are_excluded(read_texts):
    log = read_texts(
        format_day("time,tag,value,Quality", "07:00,a,1,Good", "07:30,a,99,Bad (sensor)"), tag="tag", value="value"
    )
    assert (log["a"][0], count_notes(log)) == (1, {("bad", "Quality"): 1})


def test_multi_row_header(read_texts):
    text = format_day("时间,原水,,出厂水,\n,浊度,pH,浊度,pH\n,NTU,,NTU,", "00:00,30,7.9,0.2,7.4")
    log = read_texts(text, time="时间", columns=("原水 浊度 NTU", "出厂水 pH"))
    assert [values[0] for values in log.columns.values()] == [30, 7.4]


def test_column_names_match_ignoring_case_spacing_and_unit(read_texts):
    assert read_texts(format_day(" Time ,Raw NTU (ntu)", "00:00,3"), columns=("raw_ntu",))["raw_ntu"][0] == 3


def test_sensors_in_separate_files_are_merged(read_texts):
    log = read_texts(format_day("time,a", "00:00,1", "01:00,2"), format_day("time,b", "01:10,5"), columns=("a", "b"))
    assert_allclose(log["b"], [nan, 5])


def test_short_rows_and_truncated_last_row(read_texts):
    text = format_day("time,a,b,c", "00:00,1", *(f"0{hour}:00,2,25,3" for hour in range(1, 5))) + "2021-03-14 05:00,6,2"
    log = read_texts(text, columns=("a", "b"))
    assert_allclose(log["a"], [1, 2, 2, 2, 2, 6])
    assert_allclose(log["b"], [nan, 25, 25, 25, 25, nan])


def test_later_date_resolves_order_of_earlier_rows(read_texts):
    for form in ("{day:02}/03/2021", "03/{day:02}/2021"):
        rows = [f"{form.format(day=d)} {hour}:00,1\n" for d in (1, 4, 9, 13) for hour in range(24)]
        log = read_texts("time,a\n" + "".join(rows[:24]), "time,a\n" + "".join(rows[24:]))
        assert (str(log.times[0]), len(log)) == ("2021-03-01T00:00:00", 13 * 24)


def test_ambiguous_date_order_raises(read_texts):
    text = "time,a\n01/03/2021 07:00,1\n01/03/2021 08:00,2\n"
    with pytest.raises(AmbiguousLogError, match=r"log0\.csv.*day_first") as raised:
        read_texts(text)
    assert pickle.loads(pickle.dumps(raised.value)).option == "date_order"
    assert str(read_texts(text, day_first=False).times[0]) == "2021-01-03T07:00:00"


def test_reset_clock_does_not_extend_time_range(read_texts):
    rows = [f"{time},1\n" for time in np.datetime64("2021-03-01T00:00") + np.arange(200) * 60]
    log = read_texts("time,a\n1970-01-01T00:00,1\n" + "".join(rows))
    assert (len(log), count_notes(log)) == (200, {("stray", ""): 1})


def test_change_only_dose_is_time_weighted(read_texts):
    rows = ["00:00,a,1", "01:00,a,1", "01:00,dose,10", "02:00,a,1", "03:00,a,1", "03:45,dose,30", "04:00,a,1"]
    rows += ["05:00,a,1", "05:00,dose,off", "06:00,a,1"]
    log = read_texts(
        format_day("time,tag,value", *rows), columns=("a", "dose"), tag="tag", value="value", forward_filled=("dose",)
    )
    assert_allclose(log["dose"], [nan, 10, 10, 15, 30, nan, nan])


def test_blank_dose_stays_missing_if_always_logged(read_texts):
    rows = [f"{hour:02}:00,1,{'' if hour == 15 else 20}" for hour in range(20)]
    log = read_texts(format_day("time,a,dose", *rows), columns=("a", "dose"), forward_filled=("dose",))
    assert np.flatnonzero(np.isnan(log["dose"])).tolist() == [15]


def test_dose_is_not_forward_filled_across_long_gap(read_texts):
    text = "time,a,dose\n2021-03-01,1,20\n2021-03-02,1,\n2021-04-02,1,\n2021-04-03,1,25\n"
    dose = read_texts(text, columns=("a", "dose"), forward_filled=("dose",), step=86_400)["dose"]
    assert_allclose(dose[[0, 1, -2, -1]], [20, 20, nan, 25])


@given(seed=st.integers(0, 999), entry_rate=st.sampled_from([0.02, 0.3, 0.95, 1]), hours=st.integers(2, 29))
def test_forward_fill_is_independent_of_later_rows(tmp_path_factory, seed, entry_rate, hours):
    random = np.random.default_rng(seed)
    times = np.datetime64("2021-03-01T00:00") + np.arange(180) * 10
    rows = [f"{time},1,{random.integers(5, 40) if random.random() < entry_rate else ''}\n" for time in times]
    layout, path = (
        LogLayout("time", 3600, ("a", "dose"), forward_filled=("dose",)),
        tmp_path_factory.mktemp("log") / "log.csv",
    )
    path.write_text("time,a,dose\n" + "".join(rows), encoding="utf-8")
    expected = read_log([path], layout)["dose"]
    path.write_text("time,a,dose\n" + "".join(rows[: 6 * hours]), encoding="utf-8")
    assert_allclose(read_log([path], layout)["dose"], expected[:hours])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(log_builder, "_FLUSH_SIZE", 1)  # compresses the entries, as for a large file
        assert_allclose(read_log([path], layout)["dose"], expected[:hours])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("time,a\n", "no readings"),
        (format_day("when,a", "00:00,1"), "no column time. The columns are: when, a"),
        (format_day("time,b", "00:00,1"), "no column a. The columns are: time, b"),
        (format_day("time,a,a", "00:00,1,2"), "B, C are all called a"),
        ("2021-03-14 00:00,1\n2021-03-14 01:00,2\n", "no row of column names"),
        (
            format_day("time,a,b", "00:00,1,2") + format_day("time,b,a", "01:00,2,1"),
            "repeated further down with b where a was",
        ),
        ("time,a\nsoon,1\nlater,2\n", "no readable time.*soon"),
        ("time,a\n07:00,1\n08:00,2\n", "times of day, but no column"),
        ("time,a\n1900-01-01 01:00,1\n2021-01-01 01:00,2\n", "limit is 100 years"),
        (format_day("time,a,note", '00:00,1,"open', *["01:00,2,x"] * 12), "quotation mark"),
    ],
)
def test_invalid_file_error_names_file_and_cause(read_texts, text, cause):
    with pytest.raises(InputError, match=rf"log0\.csv: .*{cause}"):
        read_texts(text)


def test_unknown_tag_error_lists_tags(read_texts):
    with pytest.raises(InputError, match=r"No row has the tag a\. The tags are: b"):
        read_texts(format_day("time,tag,value", "00:00,b,1"), tag="tag", value="value")


def test_streaming_reports_progress_and_can_be_cancelled(tmp_path, monkeypatch):
    monkeypatch.setattr(table_source, "MIN_STREAMING_BYTES", 0)
    monkeypatch.setattr(arrow_csv, "STREAM_BLOCK_BYTES", 512)
    (path := tmp_path / "log.csv").write_text(format_day("time,a", *["00:00,1"] * 500), encoding="utf-8")
    fractions = []

    class CancellingProgress:
        def report(self, fraction, message=""):
            fractions.append(fraction)
            if fraction > 0.5:
                raise CancelledError

    with pytest.raises(CancelledError):
        read_log([path], LogLayout("time", 3600, ("a",)), CancellingProgress())
    assert fractions == sorted(fractions) and len(fractions) > 5 and fractions[-1] < 0.6


def test_log_round_trips_through_json(read_texts):
    log = read_texts(format_day("time,a", "00:00,1", "01:00,off", "02:00,3"))
    restored = TypeAdapter(ProcessLog).validate_json(TypeAdapter(ProcessLog).dump_json(log))
    assert_allclose(restored["a"], log["a"])
    assert (restored.times == log.times).all() and restored.notes == log.notes


@pytest.mark.parametrize(("file", "step"), [("cornell_4h.csv", 4), ("otoro.tsv", 8)])
def test_real_logs_match_pandas(shared, file, step):
    path = shared / "dosing" / file
    survey = survey_log([path])
    log = read_log([path], LogLayout(survey.time, step * 3600, tuple(survey.medians)))
    frame = pd.read_csv(path, sep=None, engine="python", index_col=0, parse_dates=True)
    expected = frame.apply(pd.to_numeric, errors="coerce").groupby(level=0).mean().resample(f"{step}h").mean()
    assert list(log.columns) == list(expected)
    assert (log.times == expected.index).all()
    assert_allclose(np.column_stack(list(log.columns.values())), expected)


@pytest.mark.parametrize("row_count", [12_000, 30_000], ids=["in_memory", "streamed"])
@pytest.mark.parametrize(("encoding", "tag"), [("gb18030", "浊度"), ("utf-8", "浊度"), ("cp1252", "Trübung")])
def test_encoding_detected_from_text_after_ascii_head(tmp_path, row_count, encoding, tag):
    rows = ["00:00,a,1.25"] * row_count + [f"01:00,{tag},7"] * 300
    (path := tmp_path / "log.csv").write_bytes(format_day("time,tag,value", *rows).encode(encoding))
    log = read_log([path], LogLayout("time", 3600, ("a", tag), tag="tag", value="value"))
    assert_allclose(log[tag], [nan, 7])


@pytest.mark.parametrize(("forward_filled", "expected"), [((), [0, 1, 0, 0, 0]), (("a",), [0, 1, 1, 1, 0])])
def test_over_range_readings_mark_their_steps(read_texts, forward_filled, expected):
    rows = ["00:00,<1,1", "01:00,50,1", "01:30,>100,1", "02:00,,1", "03:00,,1", "03:30,7,1", "04:00,5,1"]
    log = read_texts(format_day("time,a,b", *rows), columns=("a", "b"), forward_filled=forward_filled)
    assert (log["a"][1], log.flag_over_range("a").tolist()) == (75, expected)
    assert log.slice_steps(1, 3).flag_over_range("a").tolist() == expected[1:3]
    assert not log.flag_over_range("b").any()
    restored = TypeAdapter(ProcessLog).validate_json(TypeAdapter(ProcessLog).dump_json(log))
    assert restored.flag_over_range("a").tolist() == expected
