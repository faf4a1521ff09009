"""Several files as one record: joins, name conflicts, renames and reloads."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydrogui.core.errors import InputError
from hydrogui.core.tables.stations.combining import combine_files, rename_series
from hydrogui.core.tables.stations.reader import read_station_data
from hydrogui.core.tables.stations.reloading import reload_files
from hydrogui.core.tables.stations.station_data import Correction
from hydrogui.core.timeseries.months import count_days
from hydrogui.presentation.stations.overview import describe_join
from tests.basin_files import (
    CREEK,
    FIRST_MONTH,
    LOWER,
    MONTHS,
    NEXT_MONTH,
    RAIN,
    UPPER,
    build_basin_state,
    expand_to_days,
    write_basin_files,
    write_table,
)


def read_table(path, times, header, values):
    return read_station_data(write_table(path, times, **{header: values})).files[0]


@given(split_index=st.integers(70, 290), overlap=st.integers(0, 40))
def test_daily_record_split_on_any_day_joins_to_the_whole(tmp_path, split_index, overlap):
    days = expand_to_days(CREEK, 0, 12)[0]
    flows = np.random.default_rng(0).uniform(5, 9, len(days)).round(2)
    slices = {"whole": slice(None), "first": slice(split_index + overlap), "second": slice(split_index, None)}
    whole, *parts = (read_table(tmp_path / f"{n}.csv", days[s], "Mill (m3/s)", flows[s]) for n, s in slices.items())
    data = combine_files(parts, "join")
    np.testing.assert_allclose(data.record["Mill"].values, combine_files([whole]).record["Mill"].values)
    assert "disagree" not in describe_join(data, "Mill")


def test_later_file_takes_precedence_in_the_first_unit(tmp_path):
    first = read_table(tmp_path / "a.csv", MONTHS[:24], "Mill (m3/s)", UPPER)
    second = read_table(tmp_path / "b.csv", MONTHS[21:48], "Mill (L/s)", (1000 * LOWER[21:]).round())
    data = combine_files([first, second], "join")
    np.testing.assert_allclose(data.record["Mill"].values, [*UPPER[:21], *LOWER[21:48]])
    assert (data.record["Mill"].unit, describe_join(data, "Mill")[-12:]) == ("m³/s", "(values: 3).")
    assert data.format_source_address(data.get_source_series("Mill"), FIRST_MONTH + 21) == "[b.csv]B2"
    excluded = data.with_corrections([Correction("Mill", FIRST_MONTH + 21, None)])
    assert np.isnan(excluded.record["Mill"].values[21])


def test_monthly_volumes_extend_a_daily_rate(tmp_path):
    volumes = CREEK * count_days(FIRST_MONTH + np.arange(len(CREEK))) * 8.64
    days, flows = expand_to_days(CREEK, 24, 48)
    files = (
        read_table(tmp_path / "old.csv", MONTHS[:30], "Mill (10^4 m3)", volumes),
        read_table(tmp_path / "new.csv", days, "Mill (m3/s)", flows),
    )
    series = combine_files(files, "join").record["Mill"]
    np.testing.assert_allclose(series.values, CREEK[:48])
    assert np.isfinite(series.daily.values).sum() == len(days)


def test_days_of_a_month_in_progress_survive_a_join(tmp_path):
    days, flows = expand_to_days(CREEK, 24, 49)
    files = (
        read_table(tmp_path / "old.csv", MONTHS[:24], "Mill (m3/s)", CREEK),
        read_table(tmp_path / "new.csv", days[:-20], "Mill (m3/s)", flows),
    )
    series = combine_files(files, "join").record["Mill"]
    assert (len(series.values), np.isfinite(series.daily.values).sum()) == (48, len(days) - 20)


def test_monthly_rain_extends_daily_rain_on_one_scale(tmp_path):
    totals = RAIN * count_days(FIRST_MONTH + np.arange(len(RAIN)))
    days, depths = expand_to_days(RAIN, 0, 48)
    whole = combine_files([read_table(tmp_path / "whole.csv", days, "rain (mm)", depths)]).record["rain"]
    files = (
        read_table(tmp_path / "old.csv", MONTHS[:24], "rain (mm)", totals),
        read_table(tmp_path / "new.csv", days[731:], "rain (mm)", depths[731:]),
    )
    np.testing.assert_allclose(combine_files(files, "join").record["rain"].values, whole.values)


def test_depth_is_not_joined_with_a_rate(tmp_path):
    files = [read_table(tmp_path / f"{u[:2]}.csv", MONTHS, f"runoff ({u})", UPPER) for u in ("m3/s", "mm")]
    with pytest.raises(InputError, match=r"in m3\.csv and in mm\.csv cannot be joined"):
        combine_files(files, "join")


def test_separate_names_are_unique_for_files_of_one_name(tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
    files = [read_table(tmp_path / name / "fen.csv", MONTHS, "flow", UPPER) for name in "ab"]
    with pytest.raises(InputError, match=r"a.fen\.csv and .*b.fen\.csv both have"):
        combine_files(files)
    assert [series.name for series in combine_files(files, "separate").record.series] == ["fen flow", "fen flow 2"]


def test_edits_follow_a_rename_through_a_reload(tmp_path):
    data = build_basin_state(tmp_path).station_data.with_unit("Upper", "L/s")
    data = data.with_corrections(
        [Correction("Upper", FIRST_MONTH, 7.0), data.create_correction("Upper", NEXT_MONTH, 1)]
    )
    write_basin_files(tmp_path, 144)
    data, errors = reload_files(rename_series(data, "Upper", "Mill"))
    assert (errors, data.record["Mill"].unit, data.record["Mill"].values.tolist()) == ([], "L/s", [7, *UPPER[1:144]])


def test_new_column_never_merges_silently_on_reload(tmp_path):
    data = rename_series(build_basin_state(tmp_path).station_data, "Upper", "Mill")
    write_table(tmp_path / "flow.csv", MONTHS, Upper=UPPER, Mill=LOWER)
    reloaded = reload_files(data)[0].record
    assert (reloaded["Mill"].values[0], reloaded["flow Mill"].values[0]) == (UPPER[0], LOWER[0])
    write_table(tmp_path / "flow.csv", MONTHS, Upper=UPPER, Creek=LOWER)
    reloaded, (error,) = reload_files(data)
    assert "creek.csv and flow.csv both have a series named Creek" in str(error)
    assert reloaded.record["Mill"].end == NEXT_MONTH - 1


def test_saved_outlier_answer_applies_only_to_the_same_values(tmp_path):
    data, flows = build_basin_state(tmp_path).station_data, UPPER[:133].copy()
    flows[-1] = 90_000
    write_table(tmp_path / "flow.csv", MONTHS, Upper=flows)
    assert "--outliers" in str(reload_files(data)[1][0])
    data, errors = reload_files(data, "keep")
    assert (errors, reload_files(data)[1], data.record["Upper"].values[-1]) == ([], [], 90_000)
    write_table(tmp_path / "flow.csv", MONTHS, Upper=[*flows, 95_000_000])
    assert "--outliers" in str(reload_files(data)[1][0])
