"""Recognize headers that name a variant of another column: a statistic, a derived value or an earlier value."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from hydrogui.core.tables.cells import normalize_cell
from hydrogui.core.tables.parsing.quantity_terms import has_flow_term, strip_generic_terms
from hydrogui.core.tables.parsing.term_sets import TermSet, fold_words
from hydrogui.core.timeseries import SourcePeriod

VariantType = Literal["extreme", "statistic", "earlier"]


class Variant(NamedTuple):
    type: VariantType | None  # None for a plain column
    stem: str  # the remaining words, which name the station if the header does


_EXTREME = TermSet("""
    max min maxi mini maxim* minim* massim* maks* peak peaks highest lowest greatest least std stdev stddev sd cv iqr
    variance deviation skew* qmax qmin maxq minq qpeak hq nq hhq nnq mhq mnq hochst* niedrigst* scheitel* макс* миним*
    最大 最小 最高 最低 洪峰 峰值 极值 极大 极小 标准差 均方差 최대 최소
""")
_STATISTIC = TermSet("""
    total totals sum summe suma soma volume median mediana percentile quantile pctl decile quartile range high low
    upper lower bound limit ci error err se uncertainty residual bias normal climatology long_term longterm historical
    moving rolling smoothed trend lag lagged log ln predicted forecast fitted lo hi lwr upr unc spec filled infilled
    interpolated estimated baseflow quickflow base specific threshold target rank samples missing valid gaps duration
    合计 总量 总 中位数 中值 分位 上限 下限 误差 常年 历年 滑动 预报 预测 计算 基流 保证率 频率
""")
_EARLIER = TermSet("""
    old older previous prev prior former original orig raw uncorrected unedited unadjusted superseded before backup
    alt alter vorher roh* ancien* precedent* brut brute bruto bruta anterior antigo
    原始 原值 原 旧 修改前 修正前 订正前 校正前 整编前 上次 上期 上月 上年 去年 昨日 前一
""")
# These also distinguish places, as in Upper Mill, so they mark a variant only where the header names no place.
_PLACE_QUALIFIERS = TermSet("upper lower high low lo hi base range se old alt alter peak peaks total 原 旧 总")
_BARE_PLACE_NAMES = TermSet("upper lower new old alt neu nuevo nouveau nouvelle 新 旧")  # as a whole header
_CURRENT = TermSet("""
    new current present final corrected edited adjusted revised validated approved after edit correction revision neu
    neuer nouveau nouvelle corrige* actual nuevo
    修改后 修正后 订正后 校正后 整编后 修正 订正 现 新 本月 本期 本年 今年 当前
""")
_QUALIFIERS = TermSet("annual yearly instantaneous inst flood floods of the day month year rate 年 瞬时 洪水 表 统计")
_DERIVED = TermSet("""
    cumul* accumul* anom anomal* departure percent percentage pct ratio coefficient kwh mwh gwh mw last_year
    previous_year zscore z_score standardized standardised normalized normalised exceedance probability
    累计 累积 距平 同期 同比 环比 占比 系数 模数 多年平均 发电量 出力 百分
""")
_CUMULATIVE = TermSet("cumul* cum accum* acumul* kumul* to_date ytd running_total 累计 累积 積算")
_MEAN = TermSet("mean means average averages avg mittel* moyen* medio media 平均 均值")
_PERCENTILE = re.compile(r"\b([pq] ?\d\d|ma ?\d+|\d\d?(th|st|nd|rd)|\d+ ?(d|day|days)|(?<=\w )t \d\d?$)\b")  # or a lag
_EXTREME_TITLE = re.compile(
    r"\b(annual|monthly|daily|instantaneous|flood) (max|min|peak)|最[大小高低]|洪峰"
    r"|(^|\bof )(max|min|peak)(imum)? (\w+ )?(\w*flows?|discharges?)\b"
)
_VARIANT_TERMS: dict[VariantType, TermSet] = {"extreme": _EXTREME, "earlier": _EARLIER, "statistic": _STATISTIC}
_PERIOD_LABELS: dict[SourcePeriod, str] = {
    "day": "d day daily p1d 1d tag tagesmittel jour journalier diario diaria 日 逐日 日均 日平均 日值",
    "dekad": "dekad dekadal 10d 旬 逐旬 旬均 旬平均 旬值",
    "month": "m month monthly p1m 1m monat monatsmittel mois mensuel mensual mensal 月 逐月 月均 月平均 月值",
}
_PERIODS_BY_LABEL = {label: period for period, labels in _PERIOD_LABELS.items() for label in labels.split()}


@lru_cache(maxsize=4096)
def parse_variant(header: str) -> Variant:
    """Split `Mill max flow` into "extreme" and `mill`. Whether it is a variant depends on the other columns."""
    words = fold_words(header)
    if not _BARE_PLACE_NAMES.remove_from(words):
        return Variant(None, words)
    variant_type = next((name for name, terms in _VARIANT_TERMS.items() if terms.occurs_in(words)), None)
    words, percentile_count = _PERCENTILE.subn("", words)
    for terms in (*_VARIANT_TERMS.values(), _CURRENT):
        words = terms.remove_from(words)
    stem = _QUALIFIERS.remove_from(strip_generic_terms(words))
    if stem and variant_type and not percentile_count and not fold_words(header).endswith((" old", " peak", " total")):
        unqualified = _PLACE_QUALIFIERS.remove_from(fold_words(header))
        if not any(terms.occurs_in(unqualified) for terms in _VARIANT_TERMS.values()):
            return Variant(None, strip_generic_terms(header))
    return Variant(variant_type or ("statistic" if percentile_count else None), stem)


def is_extreme(text: str) -> bool:
    return _EXTREME.occurs_in(fold_words(text))


def is_extreme_flow(header: str) -> bool:
    """Whether `header` names an extreme whatever the other columns are. Pikes Peak and Min are place names."""
    words = fold_words(header)
    return is_extreme(header) and (bool(_EXTREME_TITLE.search(words)) or (has_flow_term(header) and "max" in words))


def is_extreme_title(title: str) -> bool:
    """Whether a title or sheet name announces a table of extremes, rather than quoting one or including means."""
    words = fold_words(title)
    quotes_value = re.search(r"\d\.\d|[:：=] ?\d|(?<!\d)\d{2,3}(?!\d)", normalize_cell(title))
    is_named = _EXTREME_TITLE.search(words) or re.fullmatch("(max|min|peak)(s|imum|ima)?", words)
    return bool(is_named) and not quotes_value and not _MEAN.occurs_in(words)


def is_derived(header: str) -> bool:
    """Whether `header` names a quantity derived from flow, such as a percentage, a cumulative sum or power."""
    return "%" in normalize_cell(header) or _DERIVED.occurs_in(fold_words(header))


def is_cumulative(text: str) -> bool:
    return _CUMULATIVE.occurs_in(fold_words(text))


def parse_period_label(label: str) -> SourcePeriod | None:
    """Return the period that a row label such as `daily` or 月平均 names."""
    return _PERIODS_BY_LABEL.get(fold_words(label).removesuffix(" mean"))
