"""Parse a single cell as a year, month, day or time of day."""

import datetime as dt
import re

from hydrogui.core.tables.cells import Cell, normalize_cell
from hydrogui.core.timeseries import SECONDS_PER_DAY

MIN_YEAR, MAX_YEAR = 1000, 2999
NO_OFFSET = -(2**31)

_MONTH_NAMES = (
    "january januar janvier enero janeiro gennaio janv 一 正 元",
    "february februar février febrero fevereiro febbraio févr 二",
    "march märz mars marzo março mrz 三",
    "april avril abril aprile 四",
    "may mai mayo maio maggio mei 五",
    "june juni juin junio junho giugno 六",
    "july juli juillet julio julho luglio juil 七",
    "august août agosto 八",
    "september septembre septiembre setembro settembre sept 九",
    "october oktober octobre octubre outubro ottobre 十",
    "november novembre noviembre novembro 十一",
    "december dezember décembre diciembre dezembro dicembre 十二",
)
MONTHS_BY_NAME = {
    spelling: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for spelling in (name, name[:3])
    if spelling != "jui"
}
_YEAR = re.compile(
    r"(?:[wfc]y ?|[xy])?([12]\d{3})(?:\.0+)? ?(?:[-/~至] ?(\d{4}|\d\d))? ?(?:年度?|年份)?\*? ?(?:\(\D+\))?"
)
_WATER_YEAR = re.compile(r"([12]\d{3})(?:[.年]\d\d?月?|年)? ?[-~至—] ?(\d{4})(?:[.年]\d\d?月?|年度?)?")
_TWO_DIGIT_YEAR = re.compile(r"([0-9]{1,2})(?:[-/]([0-9]{2}))?年?")
_MONTH = re.compile(r"(?:m|month|mon)?[ _]?(\d\d?)(?:\.0+)?(?:月份?)?")
_DAY = re.compile(r"(\d{1,3})(?:\.0+)?(?:日|号|st|nd|rd|th)?")
_CHINESE_DIGITS = str.maketrans("〇○O零一二三四五六七八九", "0000123456789")
DITTO_MARKS = frozenset(("", "〃", '"', "″", "′′", "同上"))
DEKAD_START_DAYS = {"上旬": 1, "中旬": 11, "下旬": 21, "上": 1, "中": 11, "下": 21}
TIME_OF_DAY_PATTERN = re.compile(
    r"(上午|下午)? ?(\d\d?)(?:[:时点h](?:(\d\d?)(?:[:分](?:(\d\d?)(?:[.,]\d+)?秒?)?)?)?|(?= ?[ap]\.?m))"
    r" ?(?:([ap])\.?m\.?)? ?(?:z|[a-z]{3,4})? ?(?:[-+]\d\d?(?::?\d\d)?)?"
)
_UTC_OFFSET = re.compile(r"(?:(?<![a-z])(?:z|utc|gmt)|([-+])(\d\d?)(?::?(\d\d))?)$")


def convert_chinese_years(text: str) -> str:
    """Convert 一九五八年 to 1958年."""
    return re.sub("[一二][〇○O零一二三四五六七八九]{3}(?=年)", lambda year: year[0].translate(_CHINESE_DIGITS), text)


def parse_year(cell: Cell) -> int:
    """Return the year, or 0 if invalid. A span such as 1965/66 returns its first year negated."""
    text = normalize_cell(cell).lower()
    text = text if text.isascii() else convert_chinese_years(text)
    match = _YEAR.fullmatch(text) or _WATER_YEAR.fullmatch(text)
    if not match:
        return 0
    year = int(match[1])
    if not match[2]:
        return year
    return -year if int(match[2]) in (year + 1, (year + 1) % 100) else 0


def parse_grouped_year(cell: Cell) -> int:
    """Like `parse_year`, but accepts a thousands separator (1,958). For columns known to contain years."""
    return parse_year(re.sub(r"^([12])[,. ](?=\d{3}$)", r"\1", normalize_cell(cell)))


def parse_two_digit_year(cell: Cell) -> int:
    """Like `parse_year` for 58 or 65/66, offset by 100 so that the year 00 differs from invalid."""
    match = _TWO_DIGIT_YEAR.fullmatch(normalize_cell(cell))
    if not match:
        return 0
    year = 100 + int(match[1])
    return year if not match[2] else -year * (int(match[2]) == (year + 1) % 100)


def parse_month_number(cell: Cell) -> int:
    """Return the month from 1 to 12, or 0 if invalid."""
    text = normalize_cell(cell).lower().replace(" ", "").removeprefix("次年").removeprefix("翌年")
    if number := _MONTH.fullmatch(text):
        return int(number[1]) if int(number[1]) <= 12 else 0
    return MONTHS_BY_NAME.get(re.sub(r"(月份?|\.)?(\(.*\))?$", "", text), 0)


def parse_day_of_year(cell: Cell) -> int:
    match = _DAY.fullmatch(normalize_cell(cell).lower())
    return int(match[1]) if match and int(match[1]) <= 366 else 0


def parse_day(cell: Cell) -> int:
    """Return the day of the month, or 0 if invalid. A dekad (旬) returns its first day."""
    day = parse_day_of_year(cell) or DEKAD_START_DAYS.get(normalize_cell(cell), 0)
    return day if day <= 31 else 0


def parse_month_day(cell: Cell) -> int:
    """Return 100 × month + day for 3月5日, 03-05 or 5 Mar, or 0. A date cell's year, which Excel adds, is ignored."""
    if isinstance(cell, dt.date):
        return 100 * cell.month + cell.day
    match = re.fullmatch(r"(\w+?)[-/ 月]+(\w+?)日?", normalize_cell(cell))
    if not match:
        return 0
    month, day = match.groups() if match[2].isdecimal() or match[2] in DEKAD_START_DAYS else match.groups()[::-1]
    return 100 * parse_month_number(month) + parse_day(day) if parse_month_number(month) and parse_day(day) else 0


def parse_utc_offset(time: str) -> int:
    """Return the seconds east of UTC that end a time of day such as 07:00+08:00 or 07:00Z, or NO_OFFSET."""
    if not (match := _UTC_OFFSET.search(time.lower())):
        return NO_OFFSET
    return (-1 if match[1] == "-" else 1) * (3600 * int(match[2] or 0) + 60 * int(match[3] or 0))


def parse_time_of_day(cell: Cell) -> int:
    """Return seconds since midnight for 07:00, 7:00 PM or 24:00, or -1. A time zone is ignored: records are local."""
    if isinstance(cell, dt.time | dt.datetime):
        return 3600 * cell.hour + 60 * cell.minute + cell.second + (cell.microsecond >= 500_000)
    if isinstance(cell, dt.timedelta):
        return round(cell.total_seconds()) if dt.timedelta(0) <= cell <= dt.timedelta(1) else -1
    if not (match := TIME_OF_DAY_PATTERN.fullmatch(normalize_cell(cell).lower())):
        return -1
    chinese_meridiem, hour, minute, second, meridiem = match.groups("")
    hours, minutes, seconds = int(hour), int(minute or 0), int(second or 0)
    if (meridiem or chinese_meridiem) and hours <= 12:
        hours = hours % 12 + (12 if meridiem == "p" or chinese_meridiem == "下午" else 0)
    total = 3600 * hours + 60 * minutes + seconds
    return total if minutes < 60 and seconds <= 60 and total <= SECONDS_PER_DAY else -1
