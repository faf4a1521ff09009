"""Real station files, compared with their reference monthly values."""

import csv

import pytest

from hydrogui.core.errors import InputError
from hydrogui.core.tables import ReadOptions, read_record
from hydrogui.core.tables.stations.selection import select_stations


def assert_matches_reference(series, reference):
    with reference.open(encoding="utf-8") as file:
        rows = list(csv.reader(file))[1:]
    year, month = map(int, rows[0][0].split("-")[:2])
    assert series.start == 12 * year + month - 1
    assert series.values.tolist() == pytest.approx([float(row[1] or "nan") for row in rows], rel=1e-5, nan_ok=True)


def test_shared_forms_match_reference_or_are_rejected(shared):
    for path in (shared / "forms").iterdir():
        if path.name.startswith("refuse_"):
            with pytest.raises(InputError, match=r"never calculated|twice"):
                read_record(path)
        else:
            assert_matches_reference(*read_record(path).series, shared / "forms" / "expected.csv")


@pytest.mark.parametrize(
    ("name", "unit", "station_count"),
    [
        ("au_410730_cotter.csv", "ML", 1),
        ("cn_huaxian.xlsx", "10⁸ m³", 1),
        ("cn_unnamed_course_table.xlsx", "", 1),
        ("us_02087500_neuse.csv", "ft³/s", 1),
        ("us_09506000_verde.txt", "ft³/s", 1),
        ("us_american_folsom.xls", "acre-ft", 3),
        ("za_G1H020_berg.csv", "", 1),
    ],
)
def test_agency_originals_match_reference(shared, name, unit, station_count):
    path = shared / "runoff" / "originals" / name
    stations = read_record(path).stations
    assert [station.unit for station in stations] == [unit] * station_count
    for station in stations:
        assert_matches_reference(station, shared / "runoff" / "monthly" / f"{path.stem}.csv")


def test_station_selected_by_gauge_number_or_name(shared):
    record = read_record(shared / "runoff/originals/usbr_natural_flows.xlsx", ReadOptions(sheet="TotalNaturalFlow"))
    assert len(record.stations) == 29
    for reference in (shared / "runoff" / "monthly").glob("usbr_*"):
        assert_matches_reference(*select_stations(record, [reference.name.split("_")[1]]), reference)
    assert select_stations(record, ["Paria R At Lees Ferry, AZ"]) == select_stations(record, ["09382000"])


def test_daily_records_aggregate_to_reference_months(shared):
    for path in (shared / "runoff" / "daily").iterdir():
        record = read_record(path)
        assert [series.kind for series in record.series] == ["flow", "precipitation", "temperature"]
        assert_matches_reference(record["flow"], shared / "runoff" / "monthly" / path.name)
