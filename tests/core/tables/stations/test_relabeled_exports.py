"""Agency conventions hold when an export renames its columns or changes its time zone."""

import datetime as dt

import numpy as np
import pytest

from hydrogui.core.tables import read_record
from hydrogui.core.tables.stations.reader import read_station_data
from hydrogui.core.timeseries import to_day
from tests.core.tables.synthetic_records import write_text_file

ONE_DAY = dt.timedelta(1)
DAYS = [dt.date(2001, 1, 1) + index * ONE_DAY for index in range(730)]
TENTHS = np.random.default_rng(0).choice([0, 0, 3, 12, 47, 151], len(DAYS))
AMOUNTS = TENTHS / 10
LAYOUTS = {
    "标志时间(IDTM),测站编码(STCD),统计时段标志(STTDRCD),平均流量(AVQ)": lambda day, value: [
        day + ONE_DAY,
        411,
        1,
        value,
    ],
    "测站编码,时间,时段降水量,日降水量,天气状况": lambda day, value: [411, f"{day + ONE_DAY} 08:00", "", value, 7],
    "V01301,V04001,V04002,V04003,V13305": lambda day, value: [57036, day.year, day.month, day.day, value],
    "Date,PRE,TEM,WIN": lambda day, value: [day, round(10 * value), day.day * 9, day.day],
    "time,Q": lambda day, value: [f"{day}T00:00+08:00" if day.year > 2001 else f"{day - ONE_DAY}T16:00Z", value],
}


@pytest.mark.parametrize("header", LAYOUTS)
def test_values_keep_their_days(tmp_path, header):
    rows = map(LAYOUTS[header], DAYS, AMOUNTS.tolist(), strict=True)
    record = read_record(write_text_file(tmp_path, [header.split(","), *rows]))
    assert len(record.stations) == ("Q" in header)
    assert record.series[0].daily.first_day == to_day(DAYS[0])
    np.testing.assert_allclose(record.series[0].daily.values, AMOUNTS)


def test_running_total_that_starts_on_a_reset_day(tmp_path):
    totals = AMOUNTS.reshape(2, -1).cumsum(axis=1).round(1).ravel().tolist()
    (series,) = read_record(write_text_file(tmp_path, [["Date", "Rain YTD"], *zip(DAYS, totals, strict=True)])).series
    np.testing.assert_allclose(series.daily.values, AMOUNTS)


def test_unrecorded_amounts_are_noted(tmp_path):
    totals = (AMOUNTS.reshape(2, -1).cumsum(axis=1).ravel() - AMOUNTS).round(1).tolist()
    rows = [["Date", "Precipitation Accumulation (in) Start of Day"], *zip(DAYS, totals, strict=True)]
    data = read_station_data(write_text_file(tmp_path, rows))
    assert "unrecorded_amounts" in [note.category for note in data.notes]
    np.testing.assert_allclose(data.source_series[0].values[:365], [*AMOUNTS[:364], 0])
