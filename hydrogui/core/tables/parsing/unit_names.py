"""Find units in text and convert them to the canonical spelling of `hydrogui.core.timeseries.units`."""

import re
from functools import lru_cache

from hydrogui.core.tables.cells import normalize_cell
from hydrogui.core.tables.parsing.delays import strip_delay_tag
from hydrogui.core.tables.parsing.quantity_terms import has_flow_term, infer_series_kind
from hydrogui.core.timeseries import SeriesKind

_CUBED = r"(?:\^|\*\*)?3"
_BASE_UNITS = {
    "m³/s": r"cumecs?|cms|秒立方?(?:米|公尺)|m3s(?!-)|м3/с(?:ек)?",
    "ft³/s": r"cfs|cusecs?|ft3s(?!-)",
    "10³ ft³/s": r"kcfs",
    "ft³/s·d": r"cfsd|(?<=[(\[])(?:sfd|dsf)(?=[)\]])|sec(?:ond)?[- ]f(?:oo|ee)?t[- ]days?",
    "10³ acre-ft": r"(?!(?-i:[TK]af))[tk]af|k ?ac(?:re)?[-_ .]*f(?:ee|oo)?t",  # Taf is a river
    "10⁶ acre-ft": r"maf",
    "10⁹ m³": rf"km{_CUBED}|bcm|cubic kilomet(?:re|er)s?|(?:cubic|cu\.?) ?km|立方(?:千米|公里)",
    "10⁶ m³": rf"hm{_CUBED}|(?-i:Mm){_CUBED}|mcm|gl|gigalit(?:re|er)s?",
    "m³": rf"m{_CUBED}|cubic met(?:re|er)s?|cu\.? ?m|立方(?:米|公尺)|立米|(?<=[千万萬亿億])[方吨噸]",
    "ft³": rf"ft{_CUBED}|cubic f[eo]+t|cu\.? ?ft",
    "acre-ft": r"ac(?:re)?[-_ .]*f(?:ee|oo)?t|af",
    "ML": rf"dam{_CUBED}|ml|megalit(?:re|er)s?",
    "L": r"l(?= ?/ ?s)|lit(?:re|er)s?|升(?=[/每]秒)",
    "mm": r"(?<![-/:.])mm(?![-/:.](?:dd|yy|ss))|millimet(?:re|er)s?|мм|毫米|公[釐厘]",
    "°C": r"° ?c|deg(?:rees?)?[ _]?c(?:elsius)?|celsius|摄氏度",
    "°F": r"° ?f|deg(?:rees?)?[ _]?f(?:ahrenheit)?",
    "in": r"inch(?:es)?|英寸|(?<=[(\[])in\.?(?=[)\]]| ?/ ?(?:[shd]|hr|day|mo|month|yr|year)\b)",
    "cm": r"cm|см|厘米",
    "m": r"(?<=[(\[])(?:m|米)(?=[)\]])",
    "ft": r"(?<=[(\[])(?:ft|feet)(?=[)\]])",
}
_POWERS = {"thousand": 3, "million": 6, "mio": 6, "billion": 9, "千": 3, "亿": 8, "億": 8, "十亿": 9} | {
    prefix + myriad: power for myriad in "万萬" for power, prefix in enumerate(("", "十", "百", "千"), 4)
}
_PERIODS = {
    "s": "s|sec|seg|sek|second|秒",
    "h": "h|hr|hour|小时",
    "d": "d|day|dia|jour|日|天",
    "yr": "yr|year|a|年",
    "": "mo|mon|month|月",
}
_UNIT = re.compile(
    r"(?<![a-z])(?<![gs]/)(?!^(?-i:M3)$)"  # M3 alone is a month or a station
    r"(?:(?<![\d.])(?P<fraction>0[.,]0{0,2}1|1/10{1,3}|(?:tenths|hundredths)(?: of(?: an?)?)?) ?)?"
    rf"(?:(?:[x×*] ?)?(?:(?<![\d.])(?:10 ?(?:\^|\*\*)?|1e\+?0?)(?P<power>[3-9])|(?<![\d.])1(?P<zeros>(?:,?0){{3,}})"
    rf"|(?P<word>{'|'.join(_POWERS)})s?(?: of)?)[ ._*×·]*)?"
    rf"(?:{'|'.join(f'(?P<base{index}>{pattern})' for index, pattern in enumerate(_BASE_UNITS.values()))})"
    rf"(?:(?: ?/ ?| per |_per_|每|_|[ .·*]?(?=[sdh]\^?-1))(?!(?<=_)(?:a|y|年))"
    rf"(?P<period>{'|'.join(_PERIODS.values())})(?:\^?-1)?)?"
    r"(?P<days>\)? ?[·⋅•*×] ?(?:d|days?|日|天)|[-.](?:d|days?)|[ _]days)?"  # a day of a rate, as in cfs-days
    r"(?![a-z0-9]|(?: ?/ ?[a-z]+)?[/·] ?km)",
    re.IGNORECASE,
)
# Units that no flow has: concentrations, loads, velocities, pressures, energy and the like.
_FOREIGN_UNIT = re.compile(
    r"[(\[] ?((?:[μumnk]?(?:g|s|mol|eq|mhos?)|cfu|mpn|[km]?[wj]|t|tons?|tonnes|lbs?|万t) ?(?:/| per )[^)\]]+"
    r"|(?:[ck]?m|ft) ?/ ?(?:s|sec|h)|mph|knots|pp[mb]|psu|[nf]tu|fnu|[hk]?pa|mb|mbar|[kmg]wh?|km2|kg|tons?|tonnes|万t"
    r"|volts?|m ?a\.?s\.?l\.?|m ?ahd|m ?aod|std units) ?[)\]]"
    r"|[ _,]+([μumk]g[/_ ]?(?:l|m3)|[μum]s[/_]cm|t/d(?:ay)?|ntu|ppm)$",
    re.IGNORECASE,
)
_BARE_DEGREES = re.compile(r" ?[(\[]([CF])[)\]]$")
_SCALES = {"tenths": "0.1", "hundredths": "0.01", "1/10": "0.1", "1/100": "0.01", "1/1000": "0.001"}
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_SYNONYMS = {"10³ m³": "ML", "10³ ML": "10⁶ m³", "10³ m³/d": "ML/d"}


def _format_canonical_unit(match: re.Match[str]) -> str:
    unit = next(base for index, base in enumerate(_BASE_UNITS) if match[f"base{index}"])
    power = match["power"] or (match["zeros"] or "").count("0") or _POWERS.get((match["word"] or "").lower())
    if power:
        multiplier, _space, unit = unit.rpartition(" ")
        power = int(power) + int(normalize_cell(multiplier)[2:] or 0)
        unit = f"10{str(power).translate(_SUPERSCRIPTS)} {unit}"
    period = next((key for key, words in _PERIODS.items() if (match["period"] or "").lower() in words.split("|")), "")
    unit = f"{unit}/{period}" if period else unit
    unit = _SYNONYMS.get(unit, unit)
    if match["days"] and "/" in unit and not unit.endswith("·d"):
        unit = sum_daily_unit(unit)
    if fraction := (match["fraction"] or "").lower().partition(" ")[0].replace(",", "."):
        return f"{_SCALES.get(fraction, fraction)} {unit}"
    return unit


def split_scale(unit: str) -> tuple[float, str]:
    """Split `0.1 mm` into 0.1 and `mm`. The scale of any other unit is 1."""
    scale, _space, base_unit = unit.partition(" ")
    return (float(scale), base_unit) if unit.startswith("0.") else (1, unit)


def sum_daily_unit(unit: str) -> str:
    """Return the unit of a sum of daily values in `unit`: an amount, even if `unit` is a rate."""
    return f"{unit}·d" if unit.endswith(("/s", "/h", "/yr")) else unit.removesuffix("/d")


def average_daily_unit(amount_unit: str) -> str:
    """Return the unit of a mean of daily amounts, which is a rate."""
    return amount_unit.removesuffix("·d") if amount_unit.endswith("·d") else f"{amount_unit}/d"


def find_units(text: str) -> list[str]:
    return [_format_canonical_unit(match) for match in _UNIT.finditer(normalize_cell(text))]


@lru_cache(maxsize=4096)
def split_unit(header: str) -> tuple[str, str]:
    """Split `Flow (m3/s)` into `Flow` and `m³/s`. An unbracketed acronym such as MAF or CM stays in the name."""
    header = strip_delay_tag(header)
    text = normalize_cell(header)
    if foreign := _FOREIGN_UNIT.search(text):
        return f"{text[: foreign.start()].rstrip()} {text[foreign.end() :].lstrip()}".strip(), foreign[1] or foreign[2]
    if (degrees := _BARE_DEGREES.search(text)) and infer_series_kind(text) == "temperature":
        return text[: degrees.start()], f"°{degrees[1]}"
    for match in reversed(list(_UNIT.finditer(text))):
        before, after = text[: match.start()], text[match.end() :]
        is_unambiguous = match[0] in ("ML", "CFS") or (match[0] in ("TAF", "KAF") and has_flow_term(before))
        if re.fullmatch("[A-Z]{2,3}", match[0]) and not is_unambiguous and not before.endswith(("(", "[")):
            continue
        before = re.sub(r"(\b(in|units?)|(?<=[(\[])e[nm]|单位)?[\s_,:/(\[-]*$", "", before, flags=re.IGNORECASE).rstrip(
            " (["
        )
        return f"{before} {after.lstrip(')]_ ')}".strip(), _format_canonical_unit(match)
    return header, ""


def is_volume(unit: str) -> bool:
    return unit.endswith("·d") or ("/" not in unit and unit.endswith(("m³", "ft³", "acre-ft", "ML", "L")))


def is_depth(unit: str) -> bool:
    return split_scale(unit)[1] in ("mm", "cm", "in")


def is_rate(unit: str) -> bool:
    return unit.endswith(("/s", "/h", "/d", "/yr"))


def is_flow_rate(unit: str) -> bool:
    return is_rate(unit) and is_volume(unit.partition("/")[0])


def is_unit_of_kind(unit: str, kind: SeriesKind) -> bool:
    unit = split_scale(unit)[1]
    numerator = unit.partition("/")[0]
    if kind == "temperature":
        return unit.startswith("°")
    if kind == "other":
        return unit in ("m", "ft")
    return is_depth(numerator) or (kind == "flow" and is_volume(numerator))
