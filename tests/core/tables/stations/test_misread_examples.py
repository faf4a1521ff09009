"""The shared examples of files that are easy to misread, compared with their expected values."""

import csv

import numpy as np
import pytest

import hydrogui as hg
from hydrogui.core.tables import read_record
from hydrogui.core.tables.errors import AmbiguousInputError
from hydrogui.core.timeseries.months import to_month


def read_columns(path):
    with path.open(encoding="utf-8-sig") as file:
        return {name: cells for name, *cells in zip(*csv.reader(file), strict=True)}


def assert_has_series(record, months, cells):
    expected = {
        to_month(*map(int, month.split("-"))): float(cell) for month, cell in zip(months, cells, strict=True) if cell
    }
    observed = (
        {m: v for m, v in zip(s.months.tolist(), s.values, strict=True) if not np.isnan(v)} for s in record.series
    )
    assert any(values == pytest.approx(expected, abs=1e-5) for values in observed), record.source


def test_station_examples(shared):
    directory = shared / "misread" / "stations"
    cases, expected = read_columns(directory / "cases.csv"), read_columns(directory / "expected.csv")
    for name, station_count in zip(cases["file"], cases["river stations"], strict=True):
        record = read_record(directory / name)
        assert len(record.stations) == int(station_count), name
        assert_has_series(record, expected["month"], expected[name])


def test_convention_examples(shared):
    directory = shared / "misread" / "conventions"
    cases = read_columns(directory / "cases.csv")
    for name, command in zip(cases["file"], cases["command"], strict=True):
        if command.startswith("hydrogui convert"):
            record, expected = (
                read_record(directory / name),
                read_columns((directory / name).with_suffix(".expected.csv")),
            )
            months = expected.pop("month")
            assert len(record.stations) == any("flow" in column.lower() or column == "AVQ" for column in expected), name
            for cells in expected.values():
                assert_has_series(record, months, cells)


def test_log_examples(shared):
    plants = sorted((shared / "misread").glob("[lc]*/*.toml"))
    assert plants
    for plant in plants:
        path = next(path for suffix in (".csv", ".xlsx") if (path := plant.with_suffix(suffix)).exists())
        log, expected = hg.read_plant_log(path, hg.read_plant(plant)), read_columns(plant.with_suffix(".expected.csv"))
        log = log.reindex(np.array(expected.pop(next(iter(expected))), "datetime64[s]"))
        for column, cells in zip(log.columns, expected.values(), strict=True):
            values = [float(cell or "nan") for cell in cells]
            np.testing.assert_allclose(log[column], values, rtol=1e-4, atol=1e-4, err_msg=f"{path.name}: {column}")


def test_assumption_examples(shared):
    directory = shared / "misread" / "assumptions"
    assert np.isnan(read_record(directory / "zero_flagged_missing.csv").series[0].values[5])
    assert read_record(directory / "sheet_name_against_title.xlsx").series[0].start // 12 == 2023
    with pytest.raises(AmbiguousInputError, match=r"B\d+: "):
        read_record(directory / "last_month_typo.csv")
    for name in ("stray_cell.xlsx", "stale_dimension.xlsx", "stray_cell.ods"):
        assert read_record(directory / name).stations
