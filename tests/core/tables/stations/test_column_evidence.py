"""A column is a flow station only on evidence."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hydrogui as hg
from hydrogui.core.errors import InputError
from hydrogui.core.tables import ReadOptions, read_record
from hydrogui.core.tables.stations.reader import read_station_data
from hydrogui.presentation.stations.import_notes import describe_import_notes, list_column_readings
from tests.core.tables.synthetic_records import (
    FLOWS,
    GRID_ROWS,
    ISO_ROWS,
    MONTH_NAMES,
    assert_series_equal,
    write_text_file,
    write_workbook,
)

DATES = [date for date, _flow in ISO_ROWS]
OTHER_VALUES = np.round(np.random.default_rng(3).uniform(1, 25, len(DATES)), 2).tolist()
CODES = np.random.default_rng(4).choice([10, 20, 30], len(DATES)).tolist()
ANOMALIES = np.round(np.random.default_rng(5).normal(0, 1, len(DATES)), 2).tolist()
FLOW_HEADERS = [
    *("Flow", "Q", "Discharge (m3/s)", "streamflow_cfs", "value", "Abfluss [m³/s]", "Débit (l/s)", "Caudal (m3/seg)"),
    *("Vazão", "Portata", "Przepływ", "Průtok", "Vattenföring (Dygn)", "Расход воды, м3/с", "月平均流量", "유량"),
    *("Mill", "Mill (ML)", "Llif (m3/s)"),
]
MEASUREMENT_HEADERS = [
    *("pH", "EC", "DO", "TSS", "Turbidity", "Conductivity (µS/cm)", "Nitrate-N (mg/L)", "Sediment discharge (t/d)"),
    *("Suspended load", "Flow velocity (m/s)", "Salinity", "Inflow temperature", "Zink (ug/l)", "chloride_mg_l"),
    *("Wasserstand [cm]", "Hauteur (mm)", "Nivel (m)", "Stan wody", "Уровень воды, см", "Lefel (cm)", "Depth"),
    *(
        "Storage (AF)",
        "Reservoir contents (acre-ft)",
        "Speicherinhalt (hm3)",
        "蓄水量(万m3)",
        "库水位",
        "含沙量(kg/m3)",
    ),
    *(
        "输沙率",
        "溶解氧",
        "氨氮",
        "Nino3.4",
        "NINO34",
        "ONI",
        "MEI",
        "SOI",
        "PDO",
        "AO",
        "SST anomaly",
        "Evaporation (mm)",
    ),
    *("Niederschlag", "Pioggia (mm)", "Precipitación", "Lufttemperatur", "SWE (in)", "RH", "Wind speed", "Power (MW)"),
]
STATISTIC_HEADERS = [
    *("Max", "Minimum", "Qmax", "Peak flow", "max_flow", "Flow min", "Median", "Q95", "p10", "90th percentile", "Std"),
    *("Total", "Long-term mean", "Normal", "Flow % of normal", "Cumulative flow", "Flow anomaly", "Baseflow", "HQ"),
    *("Débit maximal", "Caudal máximo", "Flow upper bound", "最大流量", "洪峰流量", "多年平均流量", "去年同期", "距平"),
    *("oldValue", "previous_value", "Original flow", "Raw value", "Q_old", "alter Wert", "修改前流量", "原值", "prev"),
]


def write_columns(directory, columns, is_workbook=False, name="record.csv"):
    rows = [["date", *columns], *zip(DATES, *columns.values(), strict=True)]
    return write_workbook(directory, rows) if is_workbook else write_text_file(directory, rows, name=name)


def assert_only_station(path):
    (station,) = read_record(path).stations
    assert_series_equal(station)


@pytest.mark.parametrize("header", MEASUREMENT_HEADERS)
def test_other_quantity_is_no_station_even_alone(tmp_path, header):
    assert_only_station(write_columns(tmp_path, {header: OTHER_VALUES, "Mill": FLOWS}))
    assert not read_record(write_columns(tmp_path, {header: OTHER_VALUES})).stations


@pytest.mark.parametrize("header", STATISTIC_HEADERS)
@pytest.mark.parametrize("flow_header", ["Flow (m3/s)", "Mean"])
def test_variant_of_flow_is_no_station(tmp_path, header, flow_header):
    unit = " (m3/s)" * ("m3/s" in flow_header and "%" not in header)
    assert_only_station(write_columns(tmp_path, {header + unit: OTHER_VALUES, flow_header: FLOWS}))


@settings(max_examples=80, deadline=None, derandomize=True)
@given(
    flow_header=st.sampled_from(FLOW_HEADERS),
    other_headers=st.lists(st.sampled_from(MEASUREMENT_HEADERS), max_size=4, unique=True),
    code_header=st.sampled_from(["Statut", "Qualität", "QC", "Kvalitet", "Côd ansawdd", "测法", "xk"]),
    is_lowercase=st.booleans(),
    is_workbook=st.booleans(),
    random=st.randoms(),
)
def test_one_station_in_any_column_order(
    tmp_path_factory, flow_header, other_headers, code_header, is_lowercase, is_workbook, random
):
    columns = [(flow_header, FLOWS), (code_header, CODES), *((header, OTHER_VALUES) for header in other_headers)]
    random.shuffle(columns)
    columns = {header.lower() if is_lowercase else header: values for header, values in columns}
    assert_only_station(write_columns(tmp_path_factory.mktemp("order"), columns, is_workbook))


@pytest.mark.parametrize(
    "names",
    [
        ["Mill", "Upper Mill", "Lower Mill", "Old Mill", "Mill Upper"],
        ["Jialing", "Min", "Wu"],
        ["Pikes Peak", "Snow Creek", "Iron Gate", "Salt Lake", "Wind River", "High Falls"],
        ["Inflow", "Outflow"],
        ["Upper (m³/s)", "Lower (m³/s)", "New (m³/s)"],
        ["Old", "New", "High", "Low"],
        ["Flow (m3/s)", "Upper (m3/s)"],
        ["Mill flow", "Ford flow", "Weir"],
        ["Mill (m3/s)", "Ford"],
        ["Mill (mm)", "Ford (mm)"],
        ["Flow (m3/s)", "Spill (m3/s)"],
        ["Q1", "Q2", "Q10", "Q11"],
        ["Altura (m3/s)", "Level Crossing (m3/s)"],
        ["太原", "平山", "高村", "花园口"],
        ["01434000", "01438500"],
    ],
    ids=str,
)
def test_plain_station_names_are_stations(tmp_path, names):
    data = read_station_data(write_columns(tmp_path, dict.fromkeys(names, FLOWS)))
    assert len(data.record.stations) == len(names)
    assert not data.notes


@pytest.mark.parametrize("labels", [("MEAN", "TOTAL", "MIN", "MAX"), ("平均", "最大", "最小"), ("Q", "pH", "level")])
@pytest.mark.parametrize("header", ["Sum_stat", "k"])
def test_rows_of_statistics_give_one_station_per_gauge(tmp_path, labels, header):
    rows = [
        [site, date, label, flow * (1 + index)]
        for site in ("Mill", "Ford")
        for date, flow in ISO_ROWS
        for index, label in enumerate(labels)
    ]
    record = read_record(write_text_file(tmp_path, [["site", "date", header, "value"], *rows]))
    assert [station.name for station in record.stations] == ["Mill", "Ford"]
    assert_series_equal(record["Ford"])


@pytest.mark.parametrize("template", ["{site}_{suffix}", "{suffix} {site}"])
def test_statistics_of_several_gauges(tmp_path, template):
    columns = {
        template.format(site=site, suffix=suffix): FLOWS if suffix == "mean" else OTHER_VALUES
        for site in ("Mill", "Ford")
        for suffix in ("min", "mean", "max", "previous")
    }
    stations = read_record(write_columns(tmp_path, columns)).stations
    assert [station.name for station in stations] == [template.format(site=s, suffix="mean") for s in ("Mill", "Ford")]


@pytest.mark.parametrize(
    "headers",
    [
        ["Mill Q", "Mill H", "Mill battery"],
        ["Abc (m3/s)", "Xyz (cm)", "Def"],
        ["Q", "Q_lo", "Q_hi", "Q_ma12", "Q_lag1"],
        ["discharge_vol", "discharge_spec", "peti"],
        ["Mill", "Turbidity", "Fe", "Zn"],
        ["Mill", "tavg", "wdir", "wspd", "pres"],
        ["MONTHLY_MEAN", "MONTHLY_TOTAL", "MIN7", "IQR"],
    ],
    ids=str,
)
def test_table_of_variables_has_one_station(tmp_path, headers):
    assert_only_station(write_columns(tmp_path, dict.fromkeys(headers, OTHER_VALUES) | {headers[0]: FLOWS}))


def test_unknown_statistic_and_label_with_period(tmp_path):
    rows = [["Mill", date, label, flow] for date, flow in ISO_ROWS for label in ("Mean", "Xyz")]
    rows[4][2] = "Mean."
    assert_only_station(write_text_file(tmp_path, [["site", "date", "statistic", "value"], *rows]))


def test_row_of_bare_units(tmp_path):
    rows = [["date", "Mill", "Pool", "Zn"], ["", "cfs", "ft", "mg/L"], *([*row, 1.5, 2.5] for row in ISO_ROWS)]
    series = [(s.name, s.kind, s.unit) for s in read_record(write_text_file(tmp_path, rows)).series]
    assert series == [("Mill", "flow", "ft³/s"), ("Pool", "other", "ft"), ("Zn", "other", "mg/L")]


def test_statistics_under_station_names(tmp_path):
    rows = [[date, flow, 2 * flow, flow, 2 * flow] for date, flow in ISO_ROWS]
    path = write_text_file(tmp_path, [["", "Mill", "", "Ford", ""], ["date", "mean", "max", "mean", "max"], *rows])
    assert [station.name for station in read_record(path).stations] == ["Mill", "Ford"]


def test_same_flow_in_two_units_is_one_station(tmp_path):
    volumes = [round(flow * 30.4 * 8.64, 1) for flow in FLOWS]
    assert_only_station(write_columns(tmp_path, {"径流量(万m3)": volumes, "流量(m3/s)": FLOWS}))


@pytest.mark.parametrize(
    ("sheet_name", "title"),
    [
        ("Peaks", ""),
        ("Sheet2", "Monthly maximum discharge"),
        ("Sheet2", "青槐站逐月最小流量表"),
        ("洪峰", ""),
        ("Min flows", ""),
    ],
)
def test_sheet_of_extremes_is_no_station(tmp_path, sheet_name, title):
    header, peaks = ["Year", *MONTH_NAMES], [[year, *(3 * flow for flow in flows)] for year, *flows in GRID_ROWS]
    assert_only_station(write_workbook(tmp_path, {sheet_name: [[title], header, *peaks], "Mill": [header, *GRID_ROWS]}))


@pytest.mark.parametrize("title", ["Monthly flow at Pikes Peak", "月平均流量及最大流量表", "Monthly maximum: 310.5"])
def test_title_that_only_mentions_extremes(tmp_path, title):
    assert_only_station(write_text_file(tmp_path, [[title], ["Year", *MONTH_NAMES], *GRID_ROWS]))


@pytest.mark.parametrize(("sheet_names", "stations"), [(["Min", "Wu"], ["Min", "Wu"]), (["Min", "Wu", "Max"], ["Wu"])])
def test_sheet_named_min_is_river_unless_beside_max(tmp_path, sheet_names, stations):
    path = write_workbook(tmp_path, {name: [["date", "value"], *ISO_ROWS] for name in sheet_names})
    assert [station.name for station in read_record(path).stations] == stations


def test_unnamed_index_recognized_by_its_values(tmp_path):
    assert_only_station(write_columns(tmp_path, {"WPI": ANOMALIES, "Mill": FLOWS}))
    assert not read_record(write_columns(tmp_path, {"value": ANOMALIES})).stations


@pytest.mark.parametrize(
    ("name", "kind"),
    [("rainfall.csv", "precipitation"), ("nino34.csv", "other"), ("temp.csv", "flow"), ("rainfall_runoff.csv", "flow")],
)
def test_file_name_is_last_evidence(tmp_path, name, kind):
    assert read_record(write_columns(tmp_path, {"Mill": FLOWS}, name=name))["Mill"].kind == kind
    assert read_record(write_columns(tmp_path, {"Mill (m3/s)": FLOWS}, name=name))["Mill"].kind == "flow"


def test_notes_name_what_was_assumed_and_left_out(tmp_path):
    columns = {"value": FLOWS, "oldValue": OTHER_VALUES, "max": OTHER_VALUES, "Status": CODES, "Flag": "A" * len(DATES)}
    data = read_station_data(write_columns(tmp_path, columns))
    assert describe_import_notes(data, ["value", "max"]) == [
        "Read as flow, although the file names no quantity: value.",
        "Not a station, because it is a statistic or a derived value: max.",
        "Left out as codes, counts, totals or site data: Status.",
        "Left out as flags, text or summaries: Flag.",
        "Left out as earlier values of another column: oldValue.",
    ]
    kinds = {reading.name: reading.kind for reading in list_column_readings(data.files[0])}
    assert kinds == {"value": "flow", "max": "other", "Status": "skip", "oldValue": "skip"}


def test_kinds_option_includes_corrects_and_leaves_out(tmp_path):
    path = write_columns(tmp_path, {"value": FLOWS, "oldValue": OTHER_VALUES, "max": FLOWS, "Status": CODES})
    kinds = (("status", "other"), ("oldValue", "flow"), ("value", "precipitation"), ("max", "skip"), ("Fjord", "snow"))
    data = read_station_data(path, ReadOptions(kinds=kinds))
    assert {s.name: s.kind for s in data.record.series} == {
        "oldValue": "flow",
        "value": "precipitation",
        "Status": "other",
    }
    assert_series_equal(data.record["Status"], CODES)
    assert {(note.category, note.text) for note in data.notes} == {("skipped_series", "max"), ("unknown_name", "Fjord")}


@pytest.mark.parametrize(("kind", "message"), [("river", "Mill cannot be river"), ("skip", "Every series is left out")])
def test_invalid_kinds_option(tmp_path, kind, message):
    with pytest.raises(InputError, match=message):
        read_record(write_columns(tmp_path, {"Mill": FLOWS}), ReadOptions(kinds=(("Mill", kind),)))


def test_python_api_reports_and_corrects(tmp_path):
    path = write_columns(tmp_path, {"value": FLOWS, "Status": CODES})
    attrs = hg.read_stations(path).attrs
    assert attrs["assumed"] == ["record.csv: Read as flow, although the file names no quantity: value."]
    assert attrs["left_out"] == ["record.csv: Left out as codes, counts, totals or site data: Status."]
    assert hg.read_stations(path, kinds={"Status": "other"})["Status"].tolist() == CODES


def test_century_of_two_digit_years_is_noted(tmp_path):
    rows = [[f"{MONTH_NAMES[int(date[5:]) - 1]}-{date[2:4]}", flow] for date, flow in ISO_ROWS]
    data = read_station_data(write_text_file(tmp_path, [["date", "Mill"], *rows]))
    assert describe_import_notes(data, ["Mill"]) == ["A2: The years have two digits; this one was read as 1958."]


def write_three_columns(directory, headers, encoding="utf-8", name="table.csv"):
    rows = [
        [date, *(round(flow + index * other, 2) for index in range(3))]
        for (date, flow), other in zip(ISO_ROWS, OTHER_VALUES, strict=True)
    ]
    lines = [headers] * bool(headers) + [",".join(map(str, row)) for row in rows]
    (directory / name).write_text("\n".join(lines), encoding)
    return directory / name


@pytest.mark.parametrize(
    ("headers", "encoding", "expected_stations"),
    [
        ("rq,sw,ll,jsl", "utf-8", ["ll"]),
        ("date,JSL,PJQW,ZFL", "utf-8", []),
        ("date,Huaxian,jsl,Xianyang", "utf-8", ["Huaxian", "Xianyang"]),
        ("date,HX,SW,XY", "utf-8", ["HX", "SW", "XY"]),
        ("date,Mill,Mill (t-1),Secchi", "utf-8", ["Mill"]),
        ("date,Reservoir volume (hm3),Release (m3/s),TKN", "utf-8", ["Release"]),
        ("date,Speed,Grand,Thames", "utf-8", ["Speed", "Grand", "Thames"]),
        ("date,Flow,Speed,Width", "utf-8", ["Flow"]),
        ("Дата,Уровень,Расход,Осадки", "cp1251", ["Расход"]),
        ("date,Волга,Ока,Кама", "cp1251", ["Волга", "Ока", "Кама"]),
        ("date,Köln,Höxter,Düren", "cp1252", ["Köln", "Höxter", "Düren"]),
        ("日期,水位,流量,雨量", "big5", ["流量"]),
        ("日付,水位,流量,雨量", "cp932", ["流量"]),
        ("일자,수위,유량,강수량", "cp949", ["유량"]),
    ],
)
def test_stations_among_abbreviations_and_legacy_encodings(tmp_path, headers, encoding, expected_stations):
    record = read_record(write_three_columns(tmp_path, headers, encoding))
    assert [series.name for series in record.stations] == expected_stations
    assert len(record.series) == 3


def test_columns_without_header_need_other_evidence(tmp_path):
    data = read_station_data(path := write_three_columns(tmp_path, ""))
    assert not data.record.stations
    assert "no header" in describe_import_notes(data, ["B", "C", "D"])[0]
    assert [series.name for series in read_record(path, ReadOptions(kinds=(("C", "flow"),))).stations] == ["C"]
    assert len(read_record(path, ReadOptions(value_columns=("B", "C"))).stations) == 2
    assert len(read_record(write_three_columns(tmp_path, "", name="flows.csv")).stations) == 3
