"""Synthetic values in the download formats of hydrological agencies."""

import numpy as np
import pytest

from hydrogui.core.tables import read_record
from hydrogui.core.tables.stations.selection import select_stations
from tests.core.tables.synthetic_records import (
    DAILY_FLOWS,
    DAILY_MONTHS,
    ISO_ROWS,
    MONTH_NAMES,
    MONTHLY_MEANS,
    MONTHLY_ROWS,
    assert_series_equal,
    format_csv,
    get_daily_flow,
    write_text_file,
)


def read_lines(directory, *lines, encoding="utf-8"):
    return read_record(write_text_file(directory, "\n".join(lines) + "\n", encoding))


def assert_daily_flow(record, unit, alias):
    (station,) = record.stations
    assert_series_equal(station, MONTHLY_MEANS, (1959, 1))
    assert station.unit == unit
    assert select_stations(record, [alias]) == (station,)


def build_usgs_rdb(site, series_id, scale=1):
    flow, stage = f"{series_id}_00060_00003", f"{series_id + 1}_00065_00003"
    return "\n".join(
        [
            f"# Data provided for site {site}",
            "#            TS   parameter     statistic     Description",
            f"#          {series_id + 1}       00065     00003     Gage height, feet (Mean)",
            f"#          {series_id}       00060     00003     Discharge, cubic feet per second (Mean)",
            "#",
            f"agency_cd\tsite_no\tdatetime\t{stage}\t{stage}_cd\t{flow}\t{flow}_cd",
            "5s\t15s\t20d\t14n\t10s\t14n\t10s",
            *(f"USGS\t{site}\t{day}\t3.1\tA\t{scale * flow}\tA:e" for day, flow in DAILY_FLOWS.items()),
        ]
    )


def test_usgs_daily_values(tmp_path):
    record = read_lines(tmp_path, "# retrieved: 2024-01-05 10:00:00 EST", build_usgs_rdb("01000001", 5707))
    assert_daily_flow(record, "ft³/s", "01000001")
    assert record["Gage height"].kind == "other"


def test_usgs_several_sites(tmp_path):
    record = read_lines(tmp_path, build_usgs_rdb("01000001", 5707), "#", build_usgs_rdb("01000002", 6801, scale=2))
    assert [station.name for station in record.stations] == ["01000001", "01000002"]
    assert_series_equal(record["01000002"], MONTHLY_MEANS, (1959, 1), scale=2)


def test_usgs_monthly_statistics(tmp_path):
    record = read_lines(
        tmp_path,
        "# Explanation of Parameter Code and ts_id used in the Statistics Data",
        "# parameter_cd\tParameter Name\t\t\t\tts_id\tLocation Name",
        "# 00060\t\tDischarge, cubic feet per second\t64968",
        "agency_cd\tsite_no\tparameter_cd\tts_id\tyear_nu\tmonth_nu\tmean_va\tcount_nu",
        "5s\t15s\t5s\t3n\t4s\t2s\t12n\t8n",
        *(f"USGS\t01000001\t00060\t64968\t{y}\t{m}\t{flow}\t31" for y, m, flow in MONTHLY_ROWS),
    )
    (series,) = record.series
    assert_series_equal(series)
    assert (series.name, series.unit) == ("01000001", "ft³/s")


def test_usgs_water_data_api_in_any_row_order(tmp_path):
    header = "x,y,time_series_id,monitoring_location_id,parameter_code,statistic_id,time,value,unit_of_measure"
    rows = [
        f"-74.69,41.37,a1b2,USGS-01000001,00060,00003,{day},{flow},ft^3/s,Approved,,2025-03-10 22:{day.day}:01+00:00"
        for day, flow in sorted(DAILY_FLOWS.items(), key=lambda item: item[1])
    ]
    record = read_lines(tmp_path, header + ",approval_status,qualifier,last_modified", *rows)
    assert_daily_flow(record, "ft³/s", "USGS-01000001")


GRDC_PREAMBLE = """\
# Title:                 GRDC STATION DATA FILE
# Field delimiter:       ;
# missing values are indicated by -999.000
# file generation date:  2020-03-05
# GRDC-No.:              6000001
# River:                 MILL RIVER
# Station:               FORD
# Catchment area (km²):      1876.0
# Altitude (m ASL):        112.0
# Data Set Content:      MEAN DISCHARGE (Q)
# Unit of measure:                  m³/s
# DATA"""


def test_grdc_daily(tmp_path):
    rows = (f"{day};--:--;{flow:11.3f}" for day, flow in {"1958-12-31": -999, **DAILY_FLOWS}.items())
    record = read_lines(tmp_path, GRDC_PREAMBLE, "YYYY-MM-DD;hh:mm; Value", *rows, encoding="cp1252")
    assert_daily_flow(record, "m³/s", "6000001")
    assert record.series[0].name == "FORD"


def test_grdc_monthly(tmp_path):
    rows = (f"{y}-{m:02d}-00;--:--;{flow:11.3f};   -999.000;   0" for y, m, flow in MONTHLY_ROWS)
    record = read_lines(
        tmp_path, GRDC_PREAMBLE, "YYYY-MM-DD;hh:mm; Original; Calculated; Flag", *rows, encoding="cp1252"
    )
    assert_series_equal(*record.series)


def test_grdc_calculated_months_fill_gaps_in_original(tmp_path):
    pairs = [(-999, flow) if y == 1960 else (flow, -999 if y == 1958 else flow + 0.1) for y, m, flow in MONTHLY_ROWS]
    rows = (f"{date}-01;--:--;{a:11.3f};{b:11.3f}; 100" for (date, flow), (a, b) in zip(ISO_ROWS, pairs, strict=True))
    record = read_lines(
        tmp_path, GRDC_PREAMBLE, "YYYY-MM-DD;hh:mm; Original; Calculated; Flag", *rows, encoding="cp1252"
    )
    assert_series_equal(*record.series)
    assert (record.series[0].name, record.series[0].unit) == ("FORD", "m³/s")


def test_grdc_calculated_days_replace_original(tmp_path):
    rows = (f"{day};--:--;{flow + day.day // 31:11.3f};{flow:11.3f}; -999" for day, flow in DAILY_FLOWS.items())
    record = read_lines(
        tmp_path, GRDC_PREAMBLE, "YYYY-MM-DD;hh:mm; Original; Calculated; Flag", *rows, encoding="cp1252"
    )
    assert_daily_flow(record, "m³/s", "6000001")


def build_nrfa_preamble(name, parameter, unit):
    return f"""\
file,timestamp,2024-01-05T10:00:00
database,id,nrfa-public
station,id,39999
station,name,Mill at Ford
station,descriptionSummary,"Weir, rated to 120 m3/s; flows are raised by 20 Ml/d of effluent. Rainfall is 700 mm."
dataType,name,{name}
dataType,parameter,{parameter}
dataType,units,{unit}
data,first,1959-01-01
data,last,1960-12-31"""


def test_nrfa_daily_flow(tmp_path):
    rows = (f"{day},{flow}" + ",E" * (day.day == 9) for day, flow in DAILY_FLOWS.items())
    record = read_lines(tmp_path, build_nrfa_preamble("Gauged Daily Flow", "Flow", "m3/s"), *rows)
    assert_daily_flow(record, "m³/s", "39999")
    assert record.series[0].name == "Mill at Ford"


def test_nrfa_catchment_rainfall_is_not_a_station(tmp_path):
    record = read_lines(
        tmp_path, build_nrfa_preamble("Catchment Daily Rainfall", "Rainfall", "mm"), format_csv(DAILY_FLOWS.items())
    )
    assert [(series.kind, series.unit) for series in record.series] == [("precipitation", "mm/d")]


def build_canada_rows(layout, parameter):
    is_level = parameter == 2
    if layout == "dates":
        return [
            ["08ZZ001", parameter, f"{day:%Y/%m/%d}", 1.5 if is_level else flow, "B"]
            for day, flow in DAILY_FLOWS.items()
        ]
    if layout == "day of the year":
        return [
            ["08ZZ001", parameter, 1, d.year, d.timetuple().tm_yday, 1.5 if is_level else f, ""]
            for d, f in DAILY_FLOWS.items()
        ]
    return [
        ["08ZZ001", parameter, 1, year, day, *(c for m in range(1, 13) for c in (get_daily_flow(year, m, day), "B"))]
        for year in (1959, 1960)
        for day in range(1, 32)
    ]


@pytest.mark.parametrize(
    ("layout", "header"),
    [
        ("dates", " ID,PARAM,Date,Value,SYM"),
        ("day of the year", " ID,PARAM,TYPE,YEAR,DD,Value,SYM"),
        ("months as columns", " ID,PARAM,TYPE,YEAR,DD," + ",".join(f"{name},SYM" for name in MONTH_NAMES)),
    ],
)
def test_environment_canada_flow_and_level_rows(tmp_path, layout, header):
    title = "Daily Discharge (m3/s) (PARAM = 1) and Daily Water Level (m) (PARAM = 2)"
    record = read_lines(
        tmp_path, title, header, format_csv(build_canada_rows(layout, 1) + build_canada_rows(layout, 2))
    )
    assert_daily_flow(record, "m³/s", "08ZZ001")
    assert [(series.kind, series.unit) for series in record.series[1:]] == [("other", "m")]


def test_environment_canada_title_without_parameter_codes(tmp_path):
    rows = format_csv(build_canada_rows("dates", 2) + build_canada_rows("dates", 1))
    record = read_lines(tmp_path, "Daily Discharge and Daily Water Level", " ID,PARAM,Date,Value,SYM", rows)
    assert_daily_flow(record, "m³/s", "08ZZ001")


def test_hydat_table_with_days_as_columns(tmp_path):
    header = (
        "STATION_NUMBER,YEAR,MONTH,FULL_MONTH,NO_DAYS,MONTHLY_MEAN,MONTHLY_TOTAL,FIRST_DAY_MIN,MIN,FIRST_DAY_MAX,MAX,"
    )
    header += ",".join(f"FLOW{day},FLOW_SYMBOL{day}" for day in range(1, 32))
    rows = [
        [
            station,
            y,
            m,
            1,
            31,
            5.5,
            170,
            3,
            1.1,
            9,
            20.2,
            *(c for d in range(1, 32) for c in (get_daily_flow(y, m, d), "B")),
        ]
        for station in ("08ZZ001", "08ZZ002")
        for y, m in DAILY_MONTHS
    ]
    record = read_lines(tmp_path, header, format_csv(rows))
    assert [series.name for series in record.series] == ["08ZZ001", "08ZZ002"]
    assert_series_equal(record["08ZZ002"], MONTHLY_MEANS, (1959, 1))


def test_bom_reference_station_volumes_are_summed(tmp_path):
    preamble = (
        '#,"Daily streamflow (ML/day) and quality code"\n#\n#,"Location:", 148.8,"degrees E", 35.5,"degrees S"\n#'
    )
    record = read_lines(
        tmp_path, preamble, "Date,Flow (ML),Bureau QCode", *(f"{day},{flow},A" for day, flow in DAILY_FLOWS.items())
    )
    (series,) = record.series
    assert series.unit == "ML"
    assert np.isclose(series.values.sum(), sum(DAILY_FLOWS.values()))


def test_bom_water_data_online(tmp_path):
    preamble = (
        "#Station Long Name,Mill River at Ford\n#Station Number,410001\n#Parameter Type Name,Water Course Discharge"
    )
    record = read_lines(
        tmp_path,
        preamble,
        "#Unit Name,cubic meter per second\n#Unit Symbol,cumec",
        "#Timestamp,Value,Quality Code,Interpolation Type",
        *(f"{day}T00:00:00.000+10:00,{flow},10,603" for day, flow in DAILY_FLOWS.items()),
    )
    assert_daily_flow(record, "m³/s", "410001")


def test_database_export_with_parameter_column(tmp_path):
    rows = [
        ["AMF", "D", number, variable, f"{day:%Y%m%d} 0000", flow * scale, " ", unit]
        for number, variable, unit, scale in ((8, "FLOW", "CFS", 1), (45, "PRECIP", "INCHES", 0.01))
        for day, flow in DAILY_FLOWS.items()
    ]
    record = read_lines(
        tmp_path, "STATION_ID,DURATION,SENSOR_NUMBER,SENSOR_TYPE,DATE TIME,VALUE,DATA_FLAG,UNITS", format_csv(rows)
    )
    assert_daily_flow(record, "ft³/s", "AMF")
    assert [series.kind for series in record.series] == ["flow", "precipitation"]
