"""`read_stations`, `aggregate_to_months`, and the interpretation of station DataFrames."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hydrogui as hg
from hydrogui.api.station_frames import to_station_record
from hydrogui.core.tables import ReadOptions, read_record
from tests.api.comparison import assert_matches_csv, generate_stations, to_arguments

pytestmark = pytest.mark.filterwarnings("error::hydrogui.DataWarning")

HEADERS = (
    *(
        "Mill (m3/s)",
        "Ford (10^4 m3)",
        "Weir (mm)",
        "flow",
        "Q max",
        "1463500",
        "WY2001",
        "Lake (1000 m3)",
        "上静游",
        "Level (m)",
        "降水量 (mm)",
    ),
    *("rain", "P (mm)", "T", "Airport (°C)", "temp (°F)", "swe", "E", "Snow Creek (cfs)", "Dam (acre-ft)"),
)


def assert_same_series(actual, expected):
    """Compare everything that the models use."""
    assert sorted(series.name for series in actual.series) == sorted(series.name for series in expected.series)
    for series in expected.series:
        other = actual[series.name]
        assert (other.kind, other.start, other.unit == "°F") == (series.kind, series.start, series.unit == "°F")
        np.testing.assert_array_equal(other.values, series.values)
        assert (other.daily is None) == (series.daily is None)
        if series.daily:
            assert other.daily.first_day == series.daily.first_day
            np.testing.assert_array_equal(other.daily.values, series.daily.values)


def test_sample_matches_convert(run_to_csv):
    assert_matches_csv(hg.aggregate_to_months(hg.read_stations()).reset_index(), run_to_csv("convert"))


@pytest.mark.parametrize("options", [{}, {"aggregate": "sum"}, {"station": "precip"}, {"value_columns": "B,D"}])
def test_daily_file_matches_convert(run_to_csv, write_frame, options):
    path = write_frame(generate_stations("D", years=2).iloc[3:-10])
    stations = hg.read_stations(str(path), **options)
    assert (stations.index.freqstr, str(stations.index[-1])) == ("D", "2006-12-21")
    expected = run_to_csv("convert", path, *to_arguments(options))
    assert_matches_csv(hg.aggregate_to_months(stations).reset_index(), expected)


def test_aggregation_updates_unit():
    monthly = hg.aggregate_to_months(generate_stations("D", ["Weir (mm)", "Ford (ML)"], years=1))
    assert monthly.attrs["units"] == {"Weir": "mm/d", "Ford": "ML"}
    assert list(monthly) == ["Weir", "Ford"]


def test_shared_forms_match_reader(shared):
    for path in sorted((shared / "forms").iterdir()):
        if not path.name.startswith(("refuse", "expected")):
            assert_same_series(to_station_record(hg.read_stations(path), None), read_record(path))


@given(
    headers=st.lists(st.sampled_from(HEADERS), min_size=1, max_size=5, unique=True),
    frequency=st.sampled_from("MD"),
    aggregate=st.sampled_from([None, "sum", "mean"]),
    gap=st.tuples(st.integers(1, 12), st.integers(0, 9)),
)
def test_built_and_read_frames_match_reader(tmp_path, headers, frequency, aggregate, gap):
    frame = generate_stations(frequency, headers, years=2)
    frame.iloc[gap[0] : sum(gap), 0] = np.nan
    frame.to_csv(path := tmp_path / "stations.csv")
    expected = read_record(path, ReadOptions(aggregate=aggregate))
    assert_same_series(to_station_record(frame, aggregate), expected)
    stations = hg.read_stations(path, aggregate=aggregate)
    stations.attrs.clear()
    assert_same_series(to_station_record(stations, None), expected)


@given(
    frequency=st.sampled_from("MD"),
    stamp=st.sampled_from([None, "start", "end"]),
    time_zone=st.sampled_from([None, "Asia/Shanghai", "America/New_York"]),
    dtype=st.sampled_from(["float64", "Float64", "Int64", "object", "float64[pyarrow]", "category", "string"]),
    gaps=st.sets(st.integers(0, 23), max_size=8),
    drop_gaps=st.booleans(),
    seed=st.integers(0, 9),
)
def test_representation_does_not_change_result(frequency, stamp, time_zone, dtype, gaps, drop_gaps, seed):
    reference = (100 * generate_stations(frequency, years=2)).round()
    reference.iloc[list(gaps)] = np.nan
    frame = (reference.dropna() if drop_gaps else reference).astype(dtype).sample(frac=1, random_state=seed)
    if stamp:
        frame = frame.to_timestamp(how=stamp).tz_localize(time_zone)
    original = frame.copy(deep=True)
    assert_same_series(to_station_record(frame, None), to_station_record(reference, None))
    pd.testing.assert_frame_equal(frame, original)


def test_hourly_frame_matches_reader(write_frame):
    index = pd.date_range("2020-01-01", "2020-03-31 23:00", freq="h", name="time")
    frame = pd.DataFrame(np.random.default_rng(0).uniform(1, 9, (len(index), 2)).round(2), index, ["flow", "rain (mm)"])
    assert_same_series(to_station_record(frame, None), read_record(write_frame(frame)))


def test_daily_and_monthly_files_side_by_side(write_frame):
    daily = write_frame(generate_stations("D", ["Mill (m3/s)"], years=2), "flow.csv")
    monthly = write_frame(generate_stations("M", ["Heathrow"], years=3), "rain.csv", "Monthly precipitation (mm)\n")
    stations = hg.read_stations(daily, monthly)
    assert list(stations) == ["Mill", "Heathrow [precipitation]"]
    assert stations.iloc[:, 1].dropna().index.to_timestamp().is_month_end.all()
    assert stations.attrs["units"] == {"Mill": "m³/s", "Heathrow [precipitation]": "mm"}
    for label, path in zip(stations, (daily, monthly), strict=True):
        assert_same_series(to_station_record(stations[label], None), read_record(path))
    pd.testing.assert_frame_equal(hg.read_stations([daily, monthly]), stations)
    pd.testing.assert_frame_equal(hg.read_stations(daily.parent / "*.csv"), stations)


def test_tagged_column_is_selected_by_name(write_frame):
    path = write_frame(generate_stations("D", ["Mill (ML)", "rain"], years=2))
    stations = hg.read_stations(path)
    assert list(stations.loc["2006":][["rain", "Mill"]]) == ["rain", "Mill [sum]"]
    np.testing.assert_array_equal(hg.aggregate_to_months(stations["Mill"])["Mill"], read_record(path)["Mill"].values)
    with pytest.raises(KeyError):
        stations["Ford"]


@pytest.mark.parametrize("labels", [["2001", "2002", "2003"], ["2001年", "2002年"], ["Jan", "Feb"], ["date", "year"]])
def test_labels_that_resemble_dates_are_stations(labels):
    assert [series.name for series in to_station_record(generate_stations("M", labels), None).stations] == labels


def test_name_clash_names_both_files(write_frame):
    first = write_frame(generate_stations("M", ["Mill", "rain"]), "first.csv")
    second = write_frame(generate_stations("M", ["Ford", "rain"]), "second.csv")
    with pytest.raises(hg.InputError, match=r"first\.csv and .*second\.csv both have a series named rain"):
        hg.read_stations(first, second)
    assert list(hg.read_stations(first, second, station=["Ford", "Mill"])) == ["Ford", "Mill"]


def test_ambiguity_error_names_keyword_argument(tmp_path):
    (path := tmp_path / "flow.csv").write_text("date,flow\n1958-01,1\n1958-01,2\n1958-02,3\n", encoding="utf-8")
    with pytest.raises(hg.InputError, match='duplicates="last"'):
        hg.read_stations(path)
    stations = hg.read_stations(path, duplicates="last", missing=3)
    assert stations["flow"].tolist() == [2]
    assert any("1958-01" in note for note in stations.attrs["notes"])


@pytest.mark.parametrize(
    ("paths", "options", "cause"),
    [
        (["absent.csv"], {}, "absent.csv"),
        ([[]], {}, "paths is empty"),
        ([3], {}, "paths must be of type"),
        ([], {"station": "Nile"}, "Nile"),
        ([], {"aggregate": "median"}, "median"),
        ([], {"header_row": "1"}, "header_row must be of type int"),
        ([], {"missing": "n/a"}, "missing must be of type float"),
        ([], {"sheet": 1}, "sheet must be of type str"),
    ],
)
def test_invalid_read_arguments(paths, options, cause):
    with pytest.raises(hg.InputError, match=cause):
        hg.read_stations(*paths, **options)


@pytest.mark.parametrize(
    ("transform", "cause"),
    [
        (lambda frame: frame.to_numpy(), "must be of type DataFrame"),
        (lambda frame: frame.reset_index(), "DatetimeIndex or a PeriodIndex"),
        (lambda frame: frame.iloc[:0], "no rows"),
        (lambda frame: frame[[]], "at least one column"),
        (lambda frame: pd.concat({"basin": frame}, axis=1), "single level"),
        (lambda frame: frame.set_axis(frame.index.where(frame.index != "2005-03")), r"NaT\) at position 2"),
        (lambda frame: pd.concat([frame, frame.iloc[[4]]]), "2005-05 more than once"),
        (lambda frame: pd.concat([frame.to_timestamp(), frame.iloc[[4]].to_timestamp(how="end")]), "in 2005-05"),
        (lambda frame: frame.assign(Mill=1.0), "2 columns named Mill"),
        (lambda frame: frame.assign(flag="ice"), "flag has the non-numeric value 'ice' at 2005-01"),
        (lambda frame: frame.assign(flag=True), "flag has the non-numeric value"),
        (lambda frame: frame.assign(day=frame.index.to_timestamp()), "day has the non-numeric value"),
        (lambda frame: frame.assign(month=frame.index), "month has the non-numeric value"),
        (lambda frame: frame.iloc[::12], "yearly or seasonal"),
        (lambda frame: frame * np.nan, "No month has a value"),
        (lambda frame: frame.set_axis(pd.date_range("2005", periods=132, freq="W")), "at most 5 days"),
        (lambda frame: frame.rename({frame.index[3]: pd.Period("2205-04")}), r"stations: Mill \(m3/s\): .*2205-04"),
    ],
)
def test_invalid_frames(transform, cause):
    with pytest.raises(hg.InputError, match=cause):
        hg.aggregate_to_months(transform(generate_stations("M")))


@pytest.mark.parametrize("sentinel", [-999, -9999, np.inf])
def test_sentinels_are_missing_with_warning(sentinel):
    frame = generate_stations("M")
    frame.iloc[5, 0] = sentinel
    with pytest.warns(hg.DataWarning, match="treated as missing") as caught:
        assert np.isnan(hg.aggregate_to_months(frame).iloc[5, 0])
    assert caught[0].filename == __file__


def test_empty_column_is_omitted_with_warning():
    with pytest.warns(hg.DataWarning, match="Ford"):
        assert "Ford" not in hg.aggregate_to_months(generate_stations("M").assign(Ford=np.nan))
