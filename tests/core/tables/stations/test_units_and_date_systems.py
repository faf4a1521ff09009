"""Units that convert and total, and serial dates in either date system."""

import datetime as dt
import struct

import numpy as np
import openpyxl
import pytest
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH

from hydrogui.core.tables import ReadOptions, read_record
from hydrogui.core.tables.formats.date_systems import find_xls_epoch
from hydrogui.core.tables.logs.log_layout import LogLayout
from hydrogui.core.tables.logs.reading import read_log
from hydrogui.core.tables.parsing import split_unit
from hydrogui.core.timeseries import UNITS, compute_conversion_factors
from tests.core.tables.synthetic_records import (
    DAILY_FLOWS,
    MONTHLY_MEANS,
    MONTHLY_ROWS,
    assert_series_equal,
    index_cells,
    write_binary_workbook,
    write_open_document,
    write_text_file,
    write_workbook,
)

AREA_KM2 = 250
CUBIC_METERS_PER_DAY = {  # of a daily value of 1, from published conversion tables
    "TAF": 1_233_481.84,
    "MAF": 1_233_481_840,
    "km³": 1e9,
    "km3/yr": 2_737_850.79,
    "inches": 25_400 * AREA_KM2,
    "cm": 10_000 * AREA_KM2,
    "cfs-days": 2446.5755,
    "kcfs": 2_446_575.5,
    "m3/s·d": 86_400,
    "万m³/d": 1e4,
    "万方/日": 1e4,
    "m3/h": 24,
}


@pytest.mark.parametrize("aggregate", [None, "mean", "sum"])
@pytest.mark.parametrize("unit", CUBIC_METERS_PER_DAY)
def test_daily_values_convert_to_mean_flow(tmp_path, unit, aggregate):
    path = write_text_file(tmp_path, [["date", f"Runoff ({unit})"], *DAILY_FLOWS.items()])
    (series,) = read_record(path, ReadOptions(aggregate=aggregate)).stations
    flows = series.values * compute_conversion_factors(series.unit, "m³/s", series.months, AREA_KM2)
    np.testing.assert_allclose(flows, np.multiply(MONTHLY_MEANS, CUBIC_METERS_PER_DAY[unit] / 86_400), rtol=1e-7)


def test_daily_cfs_days_are_summed(tmp_path):
    (series,) = read_record(write_text_file(tmp_path, [["date", "Mill (cfs-days)"], *DAILY_FLOWS.items()])).series
    assert (series.name, series.unit, series.values[0]) == ("Mill", "ft³/s·d", pytest.approx(31 * MONTHLY_MEANS[0]))


def test_every_unit_is_parsed_from_its_own_spelling():
    for name, unit in UNITS.items():
        if name.partition("/")[0].endswith("L") and "ML" not in name and "/s" not in name:
            continue  # a bare L is not recognized as litres
        parsed = UNITS[split_unit(f"Mill ({name})")[1]]
        assert vars(parsed) == pytest.approx(vars(unit)), name


def write_workbook_with_epoch(directory, rows, epoch):
    workbook = openpyxl.load_workbook(path := write_workbook(directory, {"Mill": []}))
    workbook.epoch = epoch
    for row in rows:
        workbook.active.append(row)
    workbook.save(path)
    return path


def build_serial_rows(epoch):
    return [["date", "flow"], *([(dt.datetime(y, m, 1) - epoch).days, flow] for y, m, flow in MONTHLY_ROWS)]


@pytest.mark.parametrize("formatted_count", [0, 10, 40, 48])
@pytest.mark.parametrize("epoch", [WINDOWS_EPOCH, MAC_EPOCH])
def test_serial_dates_follow_date_system(tmp_path, epoch, formatted_count):
    rows = build_serial_rows(epoch)
    for row in rows[1 : 1 + formatted_count]:
        row[0] = epoch + dt.timedelta(row[0])
    assert_series_equal(*read_record(write_workbook_with_epoch(tmp_path, rows, epoch)).series)


def test_serial_dates_follow_open_document_null_date(tmp_path):
    settings = (
        '<table:calculation-settings><table:null-date table:date-value="1904-01-01"/></table:calculation-settings>'
    )
    path = write_open_document(tmp_path, {"Mill": index_cells(build_serial_rows(MAC_EPOCH))}, settings)
    assert_series_equal(*read_record(path).series)


@pytest.mark.parametrize("epoch", [WINDOWS_EPOCH, MAC_EPOCH])
def test_serial_dates_follow_xlsb_date_system(tmp_path, epoch):
    path = write_binary_workbook(tmp_path, {"Mill": index_cells(build_serial_rows(epoch))}, epoch == MAC_EPOCH)
    assert_series_equal(*read_record(path).series)


def test_serial_times_of_plant_log_follow_date_system(tmp_path):
    day = (dt.datetime(2021, 3, 14) - MAC_EPOCH).days
    path = write_workbook_with_epoch(tmp_path, [["time", "a"], *([day + h / 24, h + 0.5] for h in range(9))], MAC_EPOCH)
    assert read_log([path], LogLayout("time", 3600, ("a",))).times[0] == np.datetime64("2021-03-14T00:00")


@pytest.mark.parametrize(("flag", "epoch"), [(0, "1899-12-30"), (1, "1904-01-01")])
def test_date_system_of_xls_workbook(flag, epoch):
    records = [
        (0x809, b"\0\x06\x05\0" + bytes(12)),
        (0x5C, b"\x22\0\x02\0\x01\0"),
        (0x22, bytes([flag, 0])),
        (0x0A, b""),
    ]
    xls = bytes(512) + b"".join(struct.pack("<2H", record_type, len(body)) + body for record_type, body in records)
    assert find_xls_epoch(xls) == np.datetime64(epoch).astype(int)
