"""Quality codes and words in historian exports."""

import numpy as np
import pytest
from numpy import nan
from numpy.testing import assert_allclose

from hydrogui.core.tables.logs.log_layout import LogLayout
from hydrogui.core.tables.logs.reading import read_log
from hydrogui.core.tables.logs.survey import survey_log


def format_hours(header, rows):
    start = np.datetime64("2024-03-01T00:00")
    return header + "\n" + "".join(f"{start + np.timedelta64(hour, 'h')},{row}\n" for hour, row in enumerate(rows))


@pytest.mark.parametrize("is_long", [True, False])
@pytest.mark.parametrize(
    ("header", "good", "bad"),
    [
        ("Quality", "192", "0"),
        ("OPC Quality", "0xC0", "0x18"),
        ("QualityCode", "128", "24"),
        ("Quality", "192.0", "68"),
        ("Quality", "0", "1"),
        ("Quality", "1", "0"),
        ("StatusCode", "0x00000000", "0x808C0000"),
        ("Status Code", "0", "2156658688"),
        ("status", "0", "-2138308608"),
        ("StatusCode", "Good", "BadSensorFailure"),
        ("StatusCode", "Uncertain", "UncertainLastUsableValue"),
        ("Validity", "1", "0"),
        ("IsValid", "True", "False"),
        ("Status", "No error", "Comm Failure"),
        ("Status", "OK", "Not Connected"),
        ("状态", "无故障", "通讯中断"),
        ("质量码", "正常", "离线"),
    ],
)
def test_bad_readings_are_missing(read_texts, tmp_path, header, good, bad, is_long):
    rows = [f"1.5,{good}", f"0,{bad}", f"2.5,{good}"]
    if is_long:
        text = format_hours(f"time,tag,value,{header}", [f"a,{row}" for row in rows])
        log = read_texts(text, tag="tag", value="value")
        assert survey_log([tmp_path / "log0.csv"]).value == "value"
    else:
        log = read_texts(format_hours(f"time,a,{header}", rows))
    assert_allclose(log["a"], [1.5, nan, 2.5])
    assert [(note.kind, note.count) for note in log.notes] == [("bad", 1)]


def test_good_code_in_later_file_defines_earlier_codes(read_texts):
    first = format_hours("time,a,a status", ["7,0"] * 500)
    log = read_texts(first, "time,a,a status\n2024-04-01 00:00,3,192\n")
    assert log["a"].tolist() == [3]


def test_single_quality_column_applies_to_row_or_preceding_sensor(read_texts):
    log = read_texts(format_hours("time,a,b,Quality", ["1,2,Good", "1,2,Bad", "1,2,Good"]), columns=("a", "b"))
    assert_allclose([log["a"], log["b"]], [[1, nan, 1], [2, nan, 2]])
    log = read_texts(format_hours("time,a,Quality,b", ["1,Good,2", "1,Bad,2", "1,Good,2"]), columns=("a", "b"))
    assert_allclose([log["a"], log["b"]], [[1, nan, 1], [2, 2, 2]])


def test_unknown_codes_are_kept_and_reported(read_texts):
    log = read_texts(format_hours("time,a,a status", ["1,0", "2,3"]))
    assert log["a"].tolist() == [1, 2]
    assert [(note.kind, note.example) for note in log.notes] == [("unknown-quality", "0, 3")]


def test_bad_code_ends_forward_fill(read_texts):
    text = format_hours("time,a,dose,dose quality", ["1,20,192", "1,,192", "1,0,24", "1,,", "1,30,192"])
    assert_allclose(read_texts(text, columns=("a", "dose"), forward_filled=("dose",))["dose"], [20, 20, nan, nan, 30])


@pytest.mark.parametrize(("name", "expected"), [("turbidity", nan), ("Raw flow", 0), ("FIT-101", 0)])
def test_no_flow_is_zero_only_for_flow_meter(read_texts, name, expected):
    log = read_texts(format_hours(f"time,{name}", [1, "No Flow", 2]), columns=(name,))
    assert_allclose(log[name], [1, expected, 2])


@pytest.mark.parametrize(("header", "good", "bad"), [("Quality raw", "0xC0", "0x18"), ("Valid_raw", "TRUE", "FALSE")])
def test_quality_term_may_precede_the_sensor_name(tmp_path, header, good, bad):
    rows = [f"2024-03-13 {hour:02}:00,{hour + 0.5},{bad if hour == 2 else good},7.{hour}" for hour in range(6)]
    (path := tmp_path / "log.csv").write_text("\n".join([f"time,raw,{header},dose", *rows, ""]))
    log = read_log([path], LogLayout("time", 3600, ("raw", "dose")))
    assert np.flatnonzero(np.isnan(log["raw"])).tolist() == [2]
    assert np.isfinite(log["dose"]).all()
