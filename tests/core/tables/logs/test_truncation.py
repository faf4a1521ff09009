"""Logs that another program is still writing."""

from unittest.mock import patch

import numpy as np
import pytest
from numpy.testing import assert_allclose

from hydrogui.core.tables.logs import table_source
from hydrogui.core.tables.logs.log_layout import LogLayout
from hydrogui.core.tables.logs.reading import read_log

LAYOUT = LogLayout("time", 3600, ("a",))
ROW_COUNT = 40


@pytest.fixture(params=[0, 2**30], ids=["streamed", "in_memory"], autouse=True)
def set_streaming_threshold(request, monkeypatch):
    monkeypatch.setattr(table_source, "MIN_STREAMING_BYTES", request.param)


def format_lines(header, template):
    start = np.datetime64("2024-03-01T00:00")
    return [
        f"{header}\n",
        *(f"{start + np.timedelta64(row, 'h')},{template.format(10.25 + row)}\n" for row in range(ROW_COUNT)),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
@pytest.mark.parametrize(("header", "template"), [("time,a,备注", '{},"运行正常,无"'), ("time,备注,a", "运行正常,{}")])
def test_cut_at_any_byte_gives_no_wrong_reading(tmp_path, encoding, header, template):
    lines, path = format_lines(header, template), tmp_path / "log.csv"
    data = "".join(lines).encode(encoding)
    for size in range(len("".join(lines[:-1]).encode(encoding)), len(data) + 1):
        path.write_bytes(data[:size])
        values = read_log([path], LAYOUT)["a"]
        assert len(values) >= ROW_COUNT - 1
        assert_allclose(values, 10.25 + np.arange(len(values)))


@pytest.mark.parametrize("ending", ["0", "0,", "0,B"])
def test_reading_without_its_flag_is_skipped(tmp_path, ending):
    lines = format_lines("time,a,Quality", "{},Good")
    lines[3] = lines[3].replace("Good", "Bad")
    (path := tmp_path / "log.csv").write_text("".join(lines) + f"2024-03-02T16:00,{ending}", encoding="utf-8")
    assert len(read_log([path], LAYOUT)) == ROW_COUNT


def test_complete_last_line_needs_no_newline(tmp_path):
    (path := tmp_path / "log.csv").write_text("".join(format_lines("time,a", "{}")).rstrip(), encoding="utf-8")
    log = read_log([path], LAYOUT)
    assert (len(log), log.notes) == (ROW_COUNT, ())


def test_bytes_appended_during_reading_are_ignored(tmp_path):
    (path := tmp_path / "log.csv").write_text("".join(format_lines("time,a", "{}")), encoding="utf-8")
    measure_extent = table_source.measure_complete_extent

    def measure_then_append(*arguments, **keywords):
        extent = measure_extent(*arguments, **keywords)
        with path.open("a", encoding="utf-8") as file:
            file.write("2024-03-02T16:00,5")
        return extent

    with patch.object(table_source, "measure_complete_extent", measure_then_append):
        assert len(read_log([path], LAYOUT)) == ROW_COUNT
