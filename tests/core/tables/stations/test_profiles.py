"""Synthetic values in the layouts of the built-in agency profiles, and profiles that users add."""

import calendar
import datetime as dt
import re

import numpy as np
import pytest

from hydrogui.core.directories import ensure_user_directory
from hydrogui.core.errors import InputError
from hydrogui.core.resources import DOCS_DIRECTORY
from hydrogui.core.tables import ReadOptions, read_record
from hydrogui.core.tables.profiles.loading import BUILT_IN_DIRECTORY
from hydrogui.core.tables.profiles.validation import read_profile_document
from tests.core.tables.synthetic_records import (
    DAILY_FLOWS,
    DAILY_MONTHS,
    DAILY_RAIN,
    DAYS,
    FLOWS,
    GRID_ROWS,
    MONTH_NAMES,
    MONTHLY_MEANS,
    MONTHLY_ROWS,
    assert_series_equal,
    average_by_month,
    format_csv,
    write_text_file,
    write_workbook,
)

ONE_DAY = dt.timedelta(1)
RAIN_MEANS = average_by_month(DAILY_RAIN)
TENTHS = {day: round(10 * rain) for day, rain in DAILY_RAIN.items()}
MONTH_ENDS = [dt.date(y, m, calendar.monthrange(y, m)[1]) for y, m in DAILY_MONTHS]
MEANS_BY_MONTH_END = dict(zip(MONTH_ENDS, map(float, MONTHLY_MEANS), strict=True))
SEASONS = ["DJF", "JFM", "FMA", "MAM", "AMJ", "MJJ", "JJA", "JAS", "ASO", "SON", "OND", "NDJ"]


def at_hour(day, hour):
    return dt.datetime.combine(day, dt.time()) + dt.timedelta(hours=hour)


def build_ana_rows(values, level):
    for end in MONTH_ENDS:
        days = [values[end.replace(day=day)] if day <= end.day else "" for day in range(1, 32)]
        if level == 1 or end.year == 1959:
            yield [
                123,
                level,
                f"01/{end:%m/%Y}",
                99,
                *(days if level == 2 or end.year > 1959 else [7] * end.day + days[end.day :]),
            ]


def build_ana_table(prefix, values):
    header = "EstacaoCodigo,NivelConsistencia,Data,Maxima," + ",".join(f"{prefix}{day:02d}" for day in range(1, 32))
    return header, [*build_ana_rows(values, 1), *build_ana_rows(values, 2)]


# By case: the header, the rows, and the unit of the flow, or of the precipitation if the case has no flow.
FLOW_TABLES = {
    "ST_RIVER_R": (
        "STCD,TM,Z,Q,XSA,FLWCHRCD,WPTN,MSQMT",
        [
            [601, at_hour(day, hour), 31.5, flow, 80.5, "", 4, 1]
            for day, flow in DAILY_FLOWS.items()
            for hour in (8, 20)
        ],
        "m³/s",
    ),
    "ST_RSVR_R": (
        "STCD,TM,RZ,INQ,W,RWPTN,INQDR",
        [[601, at_hour(day, 8), 131.5, flow, 800.5 + flow, 6, 24] for day, flow in DAILY_FLOWS.items()],
        "m³/s",
    ),
    "ST_RVAV_R, days": (
        "STCD,IDTM,STTDRCD,AVZ,AVQ",
        [[601, at_hour(day, 24), 1, 31.5, flow] for day, flow in DAILY_FLOWS.items()],
        "m³/s",
    ),
    "ST_RVAV_R, every period": (
        "STCD,IDTM,STTDRCD,AVZ,AVQ",
        [[601, at_hour(day, 24), 1, 31.5, flow] for day, flow in DAILY_FLOWS.items() if day.year == 1960]
        + [[601, at_hour(day, 24), 5, 31.5, mean] for day, mean in MEANS_BY_MONTH_END.items()]
        + [[601, at_hour(dt.date(year, 1, 1), 0), 6, 31.5, 5.5] for year in (1960, 1961)],
        "m³/s",
    ),
    "ST_RSVRAV_R, dekads": (
        "STCD,IDTM,STTDRCD,AVRZ,AVINQ,AVW",
        [
            [601, at_hour(end.replace(day=d), 32), 4, 131.5, q, 800.5]
            for end, q in MEANS_BY_MONTH_END.items()
            for d in (10, 20, end.day)
        ],
        "m³/s",
    ),
    "ST_RVAV_R, Chinese": (
        "测站编码,标志时间,统计时段标志,平均水位,平均流量",
        [[601, day + ONE_DAY, 5.0, 31.5, mean] for day, mean in MEANS_BY_MONTH_END.items()],
        "m³/s",
    ),
    "USGS RDB": (
        "agency_cd,site_no,datetime,7_00060_00001,7_00060_00001_cd,8_00060_00003,8_00060_00003_cd,9_80155_00003",
        [["USGS", "01000001", day, 2 * flow, "A", flow, "A", 5.5] for day, flow in DAILY_FLOWS.items()],
        "ft³/s",
    ),
    "USGS dataRetrieval": (
        "agency_cd,site_no,Date,X_00060_00003,X_00060_00003_cd,X_00095_00003",
        [["USGS", "01000001", day, flow, "A", 250.5] for day, flow in DAILY_FLOWS.items()],
        "ft³/s",
    ),
    "USGS API": (
        "monitoring_location_id,parameter_code,statistic_id,time,value",
        [
            ["USGS-01000001", parameter, statistic, day, flow * statistic / 3]
            for parameter, statistic in ((60, 1), (60, 3), (80155, 3))
            for day, flow in DAILY_FLOWS.items()
        ],
        "ft³/s",
    ),
    "CDEC": (
        "STATION_ID,DURATION,SENSOR_NUMBER,SENSOR_TYPE,DATE TIME,OBS DATE,VALUE,DATA_FLAG,UNITS",
        [
            ["ZXX", "D", number, sensor, f"{day:%Y%m%d} 0000", f"{day:%Y%m%d} 0000", flow, "", unit]
            for number, sensor, unit in ((15, "STORAGE", "AF"), (76, "INFLOW", "CFS"), (6, "RES ELE", "FEET"))
            for day, flow in DAILY_FLOWS.items()
        ],
        "ft³/s",
    ),
    "Hub'Eau": (
        "code_station,date_obs_elab,resultat_obs_elab,code_statut,grandeur_hydro_elab",
        [
            ["Z901", day, flow * scale, 16, name]
            for name, scale in (("QIXnJ", 2), ("QmnJ", 1))
            for day, flow in DAILY_FLOWS.items()
        ]
        + [["Z901", day.replace(day=1), round(mean), 16, "QmM"] for day, mean in MEANS_BY_MONTH_END.items()],
        "L/s",
    ),
    "ANA flow": (*build_ana_table("Vazao", DAILY_FLOWS), "m³/s"),
}
RAIN_TABLES = {
    "ST_PPTN_R, days": (
        "STCD,TM,DRP,INTV,PDR,DYP,WTH",
        [
            row
            for d, p in DAILY_RAIN.items()
            for row in ([601, at_hour(d, 20), p / 2, 6, "", "", 7], [601, at_hour(d, 32), "", "", "", p, 7])
        ],
        "mm/d",
    ),
    "ST_PPTN_R, intervals": (
        "STCD,TM,DRP,INTV",
        [
            [601, at_hour(d, hour), p * share, span]
            for d, p in DAILY_RAIN.items()
            for hour, span, share in ((9, 1, 0.2), (20, 12, 0.5), (32, 12, 0.5))
        ],
        "mm/d",
    ),
    "ST_PSTAT_R": ("STCD,IDTM,STTDRCD,ACCP", [[601, at_hour(d, 32), 1, p] for d, p in DAILY_RAIN.items()], "mm/d"),
    "CMA dataset": (
        "区站号,年,月,日,20-8时降水量,20-20时累计降水量,平均气温",
        [[54511, d.year, d.month, d.day, 0, p, 123] for d, p in TENTHS.items()],
        "mm/d",
    ),
    "CMA codes without a unit": (
        "站号,年,月,日,降水量",
        [
            [54511, d.year, d.month, d.day, 31000 + p if p and d.month < 3 else p or 32700 * (d.day % 2)]
            for d, p in TENTHS.items()
        ],
        "mm/d",
    ),
    "CMA codes in millimetres": (
        "站号,日期,日降水量(mm)",
        [[54511, d, 30000 + p if p and d.month < 3 else p / 10 or 32700] for d, p in TENTHS.items()],
        "mm/d",
    ),
    "CMA service": (
        "Station_Id_C,Year,Mon,Day,PRE_Time_2020,TEM_Avg,RHU_Avg",
        [
            [54511, d.year, d.month, d.day, 999600 + p if p and d.month < 3 else p or 999990, 12.5, 60.5]
            for d, p in DAILY_RAIN.items()
        ],
        "mm/d",
    ),
    "GHCN-Daily": (
        "STATION,DATE,LATITUDE,PRCP,PRCP_ATTRIBUTES,TMAX,AWND",
        [["USW001", day, 40.5, tenths, ",,0", 123, 30 + day.day] for day, tenths in TENTHS.items()],
        "mm/d",
    ),
    "Climate Data Online": (
        "STATION,NAME,DATE,AWND,PRCP,PRCP_ATTRIBUTES,TOBS",
        [["USW001", "Mill", day, 3.5, rain, ",,0", 12.5] for day, rain in DAILY_RAIN.items()],
        "",
    ),
    "NASA POWER": (
        "YEAR,DOY,T2M,PRECTOTCORR,GWETTOP",
        [[day.year, day.timetuple().tm_yday, 12.5, rain, 0.7] for day, rain in DAILY_RAIN.items()],
        "mm/d",
    ),
    "DWD": (
        "STATIONS_ID,MESS_DATUM,QN_3,FX,RSK,RSKF,TMK,eor",
        [[44, f"{day:%Y%m%d}", 3, 8.5, rain, 6, 4.2, "eor"] for day, rain in DAILY_RAIN.items()],
        "mm/d",
    ),
    "ECA&D": ("STAID,SOUID,DATE,RR,Q_RR", [[1, 353, f"{day:%Y%m%d}", p, 0] for day, p in TENTHS.items()], "mm/d"),
    "KNMI": (
        "STN,YYYYMMDD,TG,Q,RH",
        [[260, f"{d:%Y%m%d}", 55, 300 + d.day, p or -1] for d, p in TENTHS.items()],
        "mm/d",
    ),
    "Météo-France": (
        "NUM_POSTE,NOM_USUEL,LAT,AAAAMMJJ,RR,QRR,TN",
        [[38001, "MILL", 45.1, f"{day:%Y%m%d}", rain, 1, 3.5] for day, rain in DAILY_RAIN.items()],
        "mm/d",
    ),
    "ANA precipitation": (*build_ana_table("Chuva", DAILY_RAIN), "mm/d"),
}
STATION_COLUMNS = re.compile(
    "STCD|测站编码|site_no|.*location_id|STATION.*|code_station|Estacao.*|区?站号|Station_Id_C|STAID|STN|NUM_POSTE"
)


def write_variant(directory, header, rows, variant):
    names = header.split(",")
    if variant == "workbook":
        return write_workbook(directory, [names, *rows])
    if variant == "lowercase, newest first":
        return write_text_file(directory, format_csv([header.lower().split(","), *rows[::-1]], ";"))
    if variant == "rotated, two stations":
        columns = [index for index, name in enumerate(names) if STATION_COLUMNS.fullmatch(name)]
        rows = [
            *rows,
            *([f"{cell}9" if i in columns else cell for i, cell in enumerate(row)] for row in rows if columns),
        ]
        return write_text_file(directory, [[*row[1:], row[0]] for row in (names, *rows)])
    return write_text_file(directory, [["Exported table"], [], names, *rows])


@pytest.mark.parametrize("variant", ["titled", "workbook", "lowercase, newest first", "rotated, two stations"])
@pytest.mark.parametrize("case", [*FLOW_TABLES, *RAIN_TABLES])
def test_agency_table(tmp_path, case, variant):
    header, rows, unit = (FLOW_TABLES | RAIN_TABLES)[case]
    record = read_record(write_variant(tmp_path, header, rows, variant))
    kind, expected = ("flow", MONTHLY_MEANS) if case in FLOW_TABLES else ("precipitation", RAIN_MEANS)
    selected = [series for series in record.series if series.kind in (kind, "flow")]
    station_count = 2 if "two stations" in variant and case != "NASA POWER" else 1
    assert [(series.kind, series.unit) for series in selected] == [(kind, unit)] * station_count
    for series in selected:
        assert_series_equal(series, expected, (1959, 1))


@pytest.mark.parametrize(
    "rows",
    [
        [["site_no", "year", *MONTH_NAMES], *(["Mill", *row] for row in GRID_ROWS)],
        [["", 1958, 1959], *([name, *FLOWS[month:24:12]] for month, name in enumerate(MONTH_NAMES))],
        [["STCD", "date", "Q", "Tm"], *([601, f"{y}-{m:02d}", flow, 12.5] for y, m, flow in MONTHLY_ROWS)],
    ],
    ids=["USGS", "PSL", "SL 323"],
)
def test_table_that_only_resembles_profile(tmp_path, rows):
    (station,) = read_record(write_text_file(tmp_path, rows)).stations
    assert (station.start, station.values[:24].tolist()) == (12 * 1958, FLOWS[:24])


def test_reservoir_storage_is_averaged(tmp_path):
    storage = read_record(write_variant(tmp_path, *FLOW_TABLES["ST_RSVR_R"][:2], "titled"))["W"]
    assert storage.unit == "10⁶ m³"
    assert_series_equal(storage, np.add(MONTHLY_MEANS, 800.5), (1959, 1))


@pytest.mark.parametrize("encoding", ["cp1250", "utf-8"])
def test_imgw_water_years_without_header(tmp_path, encoding):
    lines = [
        f'" 159990010","KOŹLA ŁĄKA","Wisła (2)","{d.year + (d.month > 10)}","{(d.month + 1) % 12 + 1:02d}",'
        f'"{d.day:02d}",9999,{flow:.3f},99.9,"{d.month}"'
        for d, flow in DAILY_FLOWS.items()
    ]
    (series,) = read_record(write_text_file(tmp_path, "\r\n".join(lines), encoding)).series
    assert_series_equal(series, MONTHLY_MEANS, (1959, 1))
    assert "KOŹLA ŁĄKA" in series.aliases


def test_cma_dataset_without_header(tmp_path):
    lines = [f"54511 3948 11628 313 {d.year} {d.month:2} {d.day:2} 0 0 {p or 32700:6} 0 0 0" for d, p in TENTHS.items()]
    path = write_text_file(tmp_path, "\n".join(lines), name="SURF_CLI_CHN_MUL_DAY-PRE-13011-195901.TXT")
    assert_series_equal(*read_record(path).series, RAIN_MEANS, (1959, 1))


def test_camels_forcing_and_streamflow(tmp_path):
    lines = [f"{day:%Y %m %d} 12\t41000.5\t{rain}\t3.5\t610.5" for day, rain in DAILY_RAIN.items()]
    header = "47.19\n516.00\n917239111\nYear Mnth Day Hr\tdayl(s)\tprcp(mm/day)\ttmax(C)\tvp(Pa)\n"
    record = read_record(write_text_file(tmp_path, header + "\n".join(lines)))
    assert (record.stations, record["tmax"].unit) == ((), "°C")
    assert_series_equal(record["prcp"], RAIN_MEANS, (1959, 1))
    lines = [f"01000001 {day:%Y %m %d} {flow:8.2f} A" for day, flow in DAILY_FLOWS.items()]
    record = read_record(write_text_file(tmp_path, "\n".join(lines), name="01000001_streamflow_qc.txt"))
    assert_series_equal(record["01000001"], MONTHLY_MEANS, (1959, 1))


def test_mopex_without_header(tmp_path):
    lines = [f"{d.year}{d.month:2}{d.day:2} {DAILY_RAIN[d]:9.4f} 1.25 {q:9.4f} 9.5 2.5" for d, q in DAILY_FLOWS.items()]
    (station,) = read_record(write_text_file(tmp_path, "\n".join(lines), name="01000001.dly")).stations
    assert_series_equal(station, MONTHLY_MEANS, (1959, 1))


INDEX_GRID = format_csv(GRID_ROWS, " ")
INDEX_FILES = {
    "PSL": f" 1958 1962\n{INDEX_GRID}1962{' -9.90' * 12}\n  -9.9\n  {'A long description. ' * 9}",
    "footer": f"{INDEX_GRID}Southern Oscillation Index\n",
    "title": f"Nino 3.4 monthly means\nYEAR {' '.join(calendar.month_abbr[1:])}\n{INDEX_GRID}",
    "seasons down": "SEAS YR TOTAL ANOM\n" + "".join(f"{SEASONS[m - 1]} {y} 27.5 {q}\n" for y, m, q in MONTHLY_ROWS),
    "base periods": "YR MON TOTAL ClimAdjust ANOM\n" + "".join(f"{y} {m} 27.5 26.5 {q}\n" for y, m, q in MONTHLY_ROWS),
    "seasons across": f"Year {' '.join(SEASONS)}\n{INDEX_GRID}",
    "two-month seasons": f"YEAR {' '.join(season[:2] for season in SEASONS)}\n{INDEX_GRID}",
}


@pytest.mark.parametrize("case", INDEX_FILES)
def test_climate_index_is_predictor(tmp_path, case):
    (series,) = read_record(write_text_file(tmp_path, INDEX_FILES[case])).series
    assert series.kind == "other"
    assert_series_equal(series)


def build_waterml2(station, parameter, unit):
    points = "".join(
        f"<w:point><w:MeasurementTVP><w:time>{y}-{m:02d}-01T00:00:00-06:00</w:time>"
        + ("<w:value/>" if (y, m) == (1958, 6) else f"<w:value>{flow}</w:value>")
        + "</w:MeasurementTVP></w:point>"
        for y, m, flow in MONTHLY_ROWS
    )
    labels = f'<observedProperty x:title="{parameter}"/><featureOfInterest x:title="{station}"/><w:uom code="{unit}"/>'
    return f"<OM_Observation>{labels}{points}</OM_Observation>"


def test_waterml2(tmp_path):
    members = [("Mill", "Discharge", "[ft_i]3/s"), ("Mill", "Gage height", "[ft_i]"), ("Ford", "Q", "cumec")]
    namespaces = 'xmlns:w="http://www.opengis.net/waterml/2.0" xmlns:x="http://www.w3.org/1999/xlink"'
    text = f"<w:Collection {namespaces}>{''.join(build_waterml2(*member) for member in members)}</w:Collection>"
    record = read_record(write_text_file(tmp_path, text))
    assert [(station.name, station.unit) for station in record.stations] == [("Mill", "ft³/s"), ("Ford", "m³/s")]
    assert_series_equal(record["Ford"], [*FLOWS[:5], np.nan, *FLOWS[6:]])
    with pytest.raises(InputError, match="damaged or incomplete"):
        read_record(write_text_file(tmp_path, text[:-500]))


def test_waterml1(tmp_path):
    values = "".join(f'<value dateTime="{day}T00:00:00.000">{flow}</value>' for day, flow in DAILY_FLOWS.items())
    variable = "<variableName>Streamflow, ft&#179;/s</variableName><unitCode>ft3/s</unitCode><option>Mean</option>"
    series = f"<timeSeries><siteName>Mill</siteName>{variable}{values}</timeSeries>"
    path = write_text_file(tmp_path, f'<response xmlns="http://www.cuahsi.org/waterML/1.1/">{series}</response>')
    assert_series_equal(read_record(path)["Mill"], MONTHLY_MEANS, (1959, 1))


@pytest.mark.parametrize("path", sorted(BUILT_IN_DIRECTORY.glob("*.toml")), ids=lambda path: path.stem)
def test_built_in_profile_is_valid_and_documented(path):
    assert read_profile_document(path)["name"]
    assert f"`{path.stem}`" in (DOCS_DIRECTORY / "profiles.md").read_text(encoding="utf-8")


@pytest.fixture
def user_profile(tmp_path, monkeypatch):
    monkeypatch.setenv("HYDROGUI_HOME", str(tmp_path / "home"))
    return ensure_user_directory("profiles") / "valley.toml"


def test_example_profile_of_manual(tmp_path, user_profile):
    manual = (DOCS_DIRECTORY / "profiles.md").read_text(encoding="utf-8")
    user_profile.write_text(re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1], encoding="utf-8")
    rows = [
        ["G1", day + ONE_DAY, 8888 if day == DAYS[3] else round(100 * flow), 1.5, 3]
        for day, flow in DAILY_FLOWS.items()
    ]
    path = write_text_file(tmp_path, [["GAUGE", "READ_AT", "V1", "V2", "CHECKED"], *rows])
    (station,) = read_record(path).stations
    assert station.unit == "m³/s"
    np.testing.assert_array_equal(station.daily.values, [np.nan if d == DAYS[3] else q for d, q in DAILY_FLOWS.items()])


def test_user_profile_replaces_built_in_one(tmp_path, user_profile):
    path = write_variant(tmp_path, *FLOW_TABLES["ST_RVAV_R, days"][:2], "titled")
    user_profile.with_stem("sl323-means").write_text(
        'name = "Ours"\nsignature = ["IDTM"]\ncolumns.AVQ = { kind = "flow", unit = "L/s" }'
    )
    assert [station.unit for station in read_record(path).stations] == ["L/s"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("signature = [", "not valid TOML"),
        ("", "matches no file"),
        ('signatur = ["A"]', "Did you mean signature"),
        ('signature = "A"', "signature has an invalid value"),
        ('signature = ["A"]\ncolumns.A = { kind = "river" }', "columns.A.kind cannot be river; it is one of flow"),
        ('signature = ["A"]\ncolumns.A = { knd = "flow" }', "Did you mean kind"),
        ('signature = ["A"]\ncolumns.A = { kind = "flow", unit = "kg" }', "columns.A.unit is kg"),
        ('signature = ["A"]\ncolumns.A = { scale = 0 }', "columns.A.scale must be above 0"),
        ('signature = ["A"]\ncolumns.A = { codes = [{ first = 9, last = 1 }] }', "last=1 below first=9"),
        ('signature = ["A"]\ncolumns.A = { codes = [{ first = 9, lst = 1 }] }', "Did you mean last"),
        ('signature = ["A"]\ncolumns.A = { role = "year" }', "year and month"),
        ('signature = ["A"]\nlabels.B.x = { period = "day" }', "labels.B needs a column"),
        ('signature = ["A"]\nperiod_end_hour = 30', "from 0 to 23, not 30"),
        ('first_row = ["*", "*"]\nheader = ["A"]', "header has 1 items"),
        ('first_row = ["*", "*"]', "header has 0 items"),
    ],
)
def test_invalid_user_profile_is_named(tmp_path, user_profile, text, message):
    user_profile.write_text(f'name = "Valley"\n{text}')
    path = write_text_file(tmp_path, [["date", "Mill"], *DAILY_FLOWS.items()])
    with pytest.raises(InputError, match=rf"valley\.toml.*{message}"):
        read_record(path)
    assert read_record(path, ReadOptions(profile="none")).stations


@pytest.mark.parametrize(
    ("profile", "message"), [("usgs", "does not match the profile usgs"), ("x", "no profile named x")]
)
def test_invalid_profile_option(tmp_path, profile, message):
    with pytest.raises(InputError, match=message):
        read_record(write_text_file(tmp_path, [["date", "Mill"], *DAILY_FLOWS.items()]), ReadOptions(profile=profile))
