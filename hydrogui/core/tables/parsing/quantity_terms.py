"""Recognize the measured quantity that a header, title or row label names."""

import re
from functools import lru_cache
from typing import NamedTuple

from hydrogui.core.tables.parsing.term_sets import TermSet, fold_words
from hydrogui.core.timeseries import QuantityType, SeriesKind


class Quantity(NamedTuple):
    kind: SeriesKind
    type: QuantityType | None = None  # None if the kind and the unit imply it


_FLOW = TermSet("""
    *flow *flows discharge_vol discharge discharges runoff q qobs qsim qnat qin qout qmean qavg qm qmd qmm qmj qmnj mq
    avq *abfluss *durchfluss zufluss debit debits debiet afvoer caudal caudales caudais cabal gasto aporte aportes
    entrada salida aportacion* vazao vazoes portata portate deflusso pretok protok proticaj prutok prietok przeplyw
    przep3yw vattenforing vannforing vandforing virtaama vizhozam debi akim rennsli расход* сток приток* витрата
    径流量 径流深 流量 径流 来水量 来水 水量 流入量 유량 유입량
""")
_NOT_FLOW = TermSet("降水量 蓄水量 貯水量 贮水量 含水量 雪水量")  # these contain the flow term 水量
_PRECIPITATION = TermSet("""
    precip* prcp pcp ppt prec prectot* rain rainfall *niederschlag niederschlags* pluie pluies pluvio* lluvia* chuva*
    pioggia piogge neerslag nederbord* nedbor* opad opady padavin* srazk* zrazk* sademaara sadanta csapadek yagis
    curah_hujan осадк*
    降水 降雨 雨量 강수 강우
""")
_TEMPERATURE = TermSet("""
    temp temperat* *temperatur teplota lampotila homerseklet sicaklik tmean tavg tave tmax tmin tmed tair tas tasmax
    tasmin t2m airtemp wtemp температур*
    气温 気温 温度 水温 地温 기온 수온
""")
_SNOWFALL = TermSet("snowfall neuschnee 降雪")
_SNOW = TermSet(
    "snow snowpack snowdepth snowcover swe snwd wteq schnee* neige nieve snodjup снег* 积雪 雪深 雪水 雪盖 적설"
)
_EVAPORATION = TermSet("""
    evap* pet pet0 peto aet et0 eto etp *verdunstung verdamping parowanie испарен*
    蒸发 蒸散 증발
""")
_STORAGE = TermSet("""
    storage *inhalt speicher* almacenamiento almacenado embalsado reserva armazenamento volume_util stockage invaso
    reservoir_volume lake_volume stored_volume pool_volume
    fyllingsgrad magasin*
    库容 容积 蓄水 蓄量 貯水 贮水 저수량 저수율
""")
_LEVEL = TermSet("""
    level levels waterlevel stage height elevation elev depth_to_water water_depth groundwater *wasserstand pegelstand
    hauteur niveau nivel livello waterstand waterhoogte vodostaj vodni_stav stan_wody hladina vattenstand vannstand
    vandstand vedenkorkeus vizallas seviye уровень уровни
    水位 水深 埋深 수위
""")
_CLIMATE_INDEX = TermSet("""
    enso nino nina3 nina4 nina34 nina12 sst ssta soi pdo nao amo oni oscillation dipole teleconnection sunspot* spi
    spei pdsi ndvi
    涛动 海温 尼诺 副高 环流 太阳黑子
""")
_WEATHER = TermSet("""
    humid* wind windspeed srad radiation sunshine dayl daylength dew_point dewpoint vapor vapour gust wdir wspd wpgt
    tsun cloudiness cloud_cover soil_moisture index *feuchte luftdruck umidade humedad vento viento presion pressao
    指数 湿度 风速 风向 日照时 气压 水汽压 辐射 云量 墒情 含水量 含水率
""")
# These take precedence over a flow term in a column header, as in "Sediment discharge" or "Flow velocity".
_CONSTITUENT = TermSet("""
    sediment* suspended bedload concentration turbid* conductance conductiv* conductividad* condutividade salinity
    alkalinity hardness oxygen dissolved nitr* ammoni* phosph* fosf* chlorophyll coliform* coli solids ph velocity
    wetted cross_section *fracht schwebstoff* trubung *leitfahigkeit sauerstoff *geschwindigkeit vitesse oxygene
    oxigen* secchi turbiedad velocidad* мутность скорость
    含沙 输沙 泥沙 沙量 浊度 电导 溶解氧 氨氮 总磷 总氮 高锰酸 需氧量 矿化度 浓度 负荷 通量 水质 盐度 叶绿素 悬浮物
    透明度 流速 水面宽
""")
# In a title these may belong to the publisher's name or to the site's description.
_COLUMN_TERMS = TermSet("load loads flux conc speed width energy generation pressure solar rad cota")
_COLUMN_STORAGE = TermSet("contents stored capacity")
# These are also station codes or parts of place names, so they count only as a whole header.
_ABBREVIATIONS = {
    Quantity("precipitation"): "pr pre pp rr",
    Quantity("temperature"): "tem tm tx tn tg ta tw wt t_max t_min t_mean t_avg",
    Quantity("other", "total"): "et ep pe evp",
    Quantity("other", "state"): """
        do ec sc spc cond turb tds tss ssc toc doc tp cod codmn bod bod5 nh3 nh4 nh3_n nh4_n no3 no3_n no2 po4 so4
        chla chloride sulfate sulphate calcium magnesium sodium potassium silica color colour rh rhu pres vp vpd ws
        slp prs ssd wl gwl sm cote altura depth mei dmi iod pna qbo ao aao npgo tni battery voltage batt ice_thickness
        alk tkn dic srp vss gst tsa tna amm whwp
    """,
}
_QUANTITIES_BY_ABBREVIATION = {
    term.replace("_", " "): quantity for quantity, terms in _ABBREVIATIONS.items() for term in terms.split()
}
_QUANTITIES_BY_SYMBOL = {
    "p": Quantity("precipitation"),
    "t": Quantity("temperature"),
    "e": Quantity("other", "total"),
    **dict.fromkeys("hzw", Quantity("other", "state")),
}
# Pinyin initials are also those of station names, so they need the other columns as evidence.
_PINYIN_TERMS = {
    Quantity("flow"): "ll jl jll rkll ckll lsl liuliang jingliu jingliuliang",
    Quantity("precipitation"): "js jsl jy jyl yl jiangshui jiangshuiliang jiangyu jiangyuliang yuliang",
    Quantity("temperature"): "qw wd qiwen wendu",
    Quantity("other", "total"): "zf zfl zhengfa zhengfaliang",
    Quantity(
        "other", "state"
    ): "sw ksw kr xsl hsl ssl ls sd xdsd fs qy rz rzss shuiwei kurong hanshaliang shidu fengsu",
}
_QUANTITIES_BY_PINYIN = {term: quantity for quantity, terms in _PINYIN_TERMS.items() for term in terms.split()}
_PINYIN_PREFIX = re.compile(r"^[ry]?(pj|zg|zd|pingjun)")  # daily or monthly; mean, highest or lowest
_PLACE_NAME_TERMS = TermSet("speed cota solar")
_CHEMICAL_SYMBOLS = TermSet("al as ca chl cl cr cu fe hg k mg mn na ni pb si zn hco3")
_PREDICTOR_TERMS = (
    (_PRECIPITATION, Quantity("precipitation")),
    (_CLIMATE_INDEX, Quantity("other", "state")),
    (_TEMPERATURE, Quantity("temperature")),
    (_SNOWFALL, Quantity("snow", "total")),
    (_SNOW, Quantity("snow", "state")),
    (_EVAPORATION, Quantity("other", "total")),
    (_STORAGE, Quantity("other", "state")),
    (_LEVEL, Quantity("other", "state")),
    (_CONSTITUENT, Quantity("other")),
    (_WEATHER, Quantity("other")),
)
_FILLER = TermSet("""
    mean average avg monthly daily observed obs value values va data result *wert mittel tagesmittel monatsmittel
    valor valeur valore waarde varde verdi wartosc hodnota vrednost значение media medio moyen moyenne diario diaria
    mensual mensal mensuel journalier giornaliera dygn
    逐 月 日 平均 平 均 实测 数值 值 量
""")
_WATER_BODY_NAME = re.compile(
    r"\w+ (river|creek|brook|lake|fork|canyon|valley|springs?|r|cr|ck)\b|^(rio|el|la|san|santa) \w+$"
)


@lru_cache(maxsize=4096)
def has_flow_term(text: str) -> bool:
    return _FLOW.occurs_in(_NOT_FLOW.remove_from(fold_words(text)))


def has_climate_index_term(text: str) -> bool:
    return _CLIMATE_INDEX.occurs_in(_WATER_BODY_NAME.sub("", fold_words(text)).strip())


@lru_cache(maxsize=4096)
def infer_quantity(text: str) -> Quantity | None:
    """Return the quantity that a title names: flow if it names several. Names such as Snow Creek are ignored."""
    words = " ".join(_WATER_BODY_NAME.sub("", fold_words(text)).split())
    if has_flow_term(words):
        return Quantity("flow")
    return next((quantity for terms, quantity in _PREDICTOR_TERMS if terms.occurs_in(words)), None)


@lru_cache(maxsize=4096)
def infer_column_quantity(header: str) -> Quantity | None:
    """Like `infer_quantity` for a column, which holds one quantity: "Inflow temperature" is no flow."""
    if (quantity := infer_quantity(header)) and quantity.kind != "flow":
        return Quantity("other") if fold_words(header).endswith(" days") else quantity
    words = " ".join(_WATER_BODY_NAME.sub("", fold_words(header)).split())
    if _CONSTITUENT.occurs_in(words) or _COLUMN_TERMS.occurs_in(words):
        return Quantity("other")
    if _COLUMN_STORAGE.occurs_in(words):
        return Quantity("other", "state")
    return Quantity("temperature") if _TEMPERATURE.occurs_in(words) else quantity


def infer_series_kind(text: str) -> SeriesKind | None:
    return quantity.kind if (quantity := infer_quantity(text)) else None


def infer_abbreviated_quantity(name: str, allow_symbols: bool) -> Quantity | None:
    """Interpret a whole name such as TSS; with `allow_symbols`, also the letters P, T, E, H, W and Z."""
    words = fold_words(name)
    words = words if words in _QUANTITIES_BY_ABBREVIATION else _FILLER.remove_from(words)
    return _QUANTITIES_BY_ABBREVIATION.get(words) or (_QUANTITIES_BY_SYMBOL.get(words) if allow_symbols else None)


def infer_pinyin_quantity(name: str) -> Quantity | None:
    """Interpret a whole name such as jsl (降水量), pjqw (平均气温) or shuiwei."""
    term = fold_words(name).replace(" ", "")
    quantity = _QUANTITIES_BY_PINYIN.get(_PINYIN_PREFIX.sub("", term))
    is_extreme = quantity == Quantity("flow") and term.lstrip("ry").startswith("z")
    return Quantity("other") if is_extreme else quantity


def may_be_place_name(name: str) -> bool:
    """Whether the only quantity term in `name` is also a name of rivers or towns, like Speed."""
    words = fold_words(name)
    rest = _PLACE_NAME_TERMS.remove_from(words)
    return name.istitle() and rest != words and not infer_column_quantity(rest)


def is_chemical_symbol(name: str) -> bool:
    return bool(name) and not _CHEMICAL_SYMBOLS.remove_from(fold_words(name))


@lru_cache(maxsize=4096)
def is_placeholder(header: str) -> bool:
    """Whether `header` names neither a quantity nor a location, like `Value`."""
    return not _FILLER.remove_from(fold_words(header))


@lru_cache(maxsize=4096)
def strip_generic_terms(header: str) -> str:
    """Return the folded words of `header` that may name a location: `mill` for `Monthly mean flow, Mill`."""
    return _FILLER.remove_from(_FLOW.remove_from(fold_words(header)))


def is_generic(header: str) -> bool:
    """Whether `header` names no location, like `Monthly mean flow`."""
    return not strip_generic_terms(header) and (has_flow_term(header) or is_placeholder(header))
