"""Classify headers by the role of their column."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from hydrogui.core.tables.cells import Cell, normalize_cell

ColumnRole = Literal[
    "date", "year", "month", "day", "clock", "station", "parameter", "unit", "metadata", "geography", "total"
]

_TO_SIMPLIFIED_CHINESE = str.maketrans(
    "時間測稱號碼點編斷庫項標類單備註說質記數經緯積計總歷統徑逕氣溫發輸濕風壓來實國別",
    "时间测称号码点编断库项标类单备注说质记数经纬积计总历统径径气温发输湿风压来实国别",
)
_STATION = "station|site|gauge|gage|gauging station|stn|sta|location|river|basin|catchment|reservoir|estacion|pegel"
_ROLE_PATTERNS: dict[ColumnRole, str] = {
    "year": r"((water|hydrological|hydro|calendar|start|end) ?)?(year|yr)s?( nu| start| end)?|[wc]?y|yy|yyyy|jahr|année"
    r"|annee|año|ano|anno|jaar|rok|leto|år|год|(水文|水利|日历|民国|西元|公元)?年[份度别]?|民国|(roc|minguo) year",
    "month": r"month( nu| no| number| name)?|mon|mo|mth|mnth|mm|monat|mois|mes|mês|mese|maand|miesiąc"
    r"|mesec|месяц|月份?",
    "day": r"day( nu| of (the )?(month|year))?|dd?|dy|doy|jday|julian day|tag|jour|d[ií]a|giorno|день|day month"
    r"|日月?|旬别?|dayofyear|julianday|年积日|日序",
    "clock": r"hour|hr|hora|heure|uhrzeit|hh( mm( ss)?)?|time of day|时|时刻|时分|小时",
    "date": r"(.* )?(date|datetime|timestamp|time|period|datum|fecha|tm|dt|ym|yyyy ?mm( ?dd)?|year ?month)|date .*"
    r"|zeit|zeitpunkt|zeitstempel|dato|tidspunkt|tarih|дата|.*(日期|时间)|年 ?月 ?日?",
    "station": rf"(.* )?({_STATION})( long| short)? (id|no|nr|name|number|code|cd)|{_STATION}"
    r"|(code|id|name|nom|codigo|código) (de |da )?(station|site|estaci[oó]n|esta[cç][aã]o)|estación|esta[cç][aã]o"
    r"|messstelle|stazione|stacja|postaja|id|name|stcd|stnm|staid|grdc no|[区台]站号"
    r"|(测|水文)?站(名|名称|号|码|点|点名称|点编号|编码)?|测站名称|河名|河流|断面(名称)?|名称|水库(名称)?",
    "parameter": r"param(eter)?( cd| code| name| id)?|parameter type( name)?|variable( name)?"
    r"|element|measure|(data |sensor )?type|item|(sum )?stat(istic)?s?|characteristic( name)?"
    r"|determinand|analyte|tipo|quantity|grandeur|统计量|要素|项目|指标|类型",
    "unit": r"(.* )?units?( of measure)?|uom|.*einheit|unit[eé]|unidade?|单位",
    "metadata": r"(.* )?(q?flags?|quality|qual|qualifiers?|qa|qc|q?codes?|cd|sym|symbols?|status|grade|approval"
    r"|confidence|remarks?|notes?|comments?|count( nu)?|number|days|completeness|id|version) ?\d*"
    r"|(flag|quality|qc|code|grade|approval|interpolation|number of|no of|n|unnamed) .*|no|nr|num|n|index|idx|row"
    r"|serial|julian|dec(imal)? year|week|quarter|season|minute|(full|wy|water year) month|agency|source"
    r"|(.* )?(attributes?|method|m[eé]thode|m[eé]todo|statut|qualification|continuit[eé]|qualit[eéyä]t?|calidad"
    r"|qualidade|kvalitet|kwaliteit|kontrollert|validity|validated|provisional|revision|consist[eê]ncia|estado)"
    r"|(first )?day (of )?(min|max|peak)\w*"
    r"|.*(质量|状态|测法|方法|水势|特征码)"
    r"|.*(序号|编号|备注|说明|注解码?|标[志记识]|质量码?|质控码?|天数|符号)",
    "geography": r"lat|latitude|lon|long|longitude|altitude|((catchment|drainage|basin) )?area|.*(经度|纬度|面积)",
    "total": r"(grand )?total|sum|all|合计|总计|小计|总和",
}
# The next three are matched against `normalize_name`.
_TIME_TERM = re.compile(
    r"time|date|day|hour|hora|fecha|zeit|datum|heure|时间|時間|时刻|日期|时段|^(小?时|ts?|hr?|hhmm)$"
)
_CLOCK_NAME = re.compile(r"(time(ofday)?|hour|hora|clock|(uhr)?zeit|heure|时间|時間|时刻|时)(\(.*\))?")
_DATE_PART_NAMES = (("year|年份?", "month|月份?", "day|日"), ("year|年份?", "doy|dayofyear|julianday|jday|年积日|日序"))
_SUMMARY = re.compile(
    r"\b(totals?|subtotal|sum|mean|average|avg|median|max\w*|min|minimum|annual|yearly|year|normal|std\w*|sd|cv|count"
    r"|summe|mittel\w*|moyenne|notes?|source|date)\b|平均|均值|合计|总|小计|累计|最大|最小|最高|最低|全年|多年|历年|统计|日期"
    r"|注|说明|[上中下]旬|年代|汛期|年径流|径流[量深模]|[丰平枯]水年|频率|^p \d\d?$"
)


@lru_cache(maxsize=4096)
def normalize_words(cell: Cell) -> str:
    """Return lowercase, space-separated words in simplified Chinese: `MeanFlow_cfs` becomes `mean flow cfs`."""
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", normalize_cell(cell)).lower().translate(_TO_SIMPLIFIED_CHINESE)
    return re.sub(r"(?<=[^\x00-\u2e7f]) (?=[^\x00-\u2e7f])", "", re.sub(r"[\W_]+", " ", text)).strip()


@lru_cache(maxsize=4096)
def classify_header(header: Cell) -> ColumnRole | None:
    """Return the role that `header` names, or None for a column of measurements."""
    words = normalize_words(re.sub(r"(?<=\w) ?[(\[].*", "", normalize_cell(header)))
    return next((role for role, pattern in _ROLE_PATTERNS.items() if re.fullmatch(pattern, words)), None)


def normalize_name(name: Cell) -> str:
    """Return a comparison key that ignores case, spacing, quotation marks and character width."""
    return re.sub(r"[\s_\"]", "", normalize_cell(name).casefold()).lstrip("#")


def has_time_term(name: Cell) -> bool:
    return bool(_TIME_TERM.search(normalize_name(name)))


def is_clock_name(name: str) -> bool:
    return bool(_CLOCK_NAME.fullmatch(normalize_name(name)))


def find_date_part_columns(names: Sequence[str]) -> tuple[int, ...]:
    """Return the (year, month, day) or (year, day of year) columns, or an empty tuple.

    Unambiguous names take precedence over the roles, in which "Tag" is a day and "mm" a month.
    """
    keys, roles = list(map(normalize_name, names)), list(map(classify_header, names))
    for patterns in _DATE_PART_NAMES:
        columns = tuple(column for part in patterns for column, key in enumerate(keys) if re.fullmatch(part, key))
        if len(columns) == len(patterns):
            return columns
    parts: tuple[ColumnRole, ...] = ("year", "month", "day")
    return tuple(map(roles.index, parts)) if all(roles.count(part) == 1 for part in parts) else ()


def is_summary(label: str) -> bool:
    """Whether `label` marks a row of totals, statistics or notes."""
    return bool(_SUMMARY.search(normalize_words(label)))
