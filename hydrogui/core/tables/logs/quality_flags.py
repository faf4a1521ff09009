"""Find and interpret the quality columns of historian exports: OPC DA, OPC UA, WinCC, validity flags and words."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray, IntArray
from hydrogui.core.tables.cells import normalize_cell
from hydrogui.core.tables.layout import Header
from hydrogui.core.tables.parsing import normalize_name

_QUALITY = r"qualit(?:y|ät|aet|é)|qual|qc|质量|品质"
_VALIDITY = r"validity|(?:is)?valid|gültig(?:keit)?|(?:是否)?有效性?"
_QUALITY_NAME = (
    rf"(?:opc(?:da|ua)?|data|value|tag|数据|通[讯信])?(?:{_QUALITY}|{_VALIDITY}|status|flags?|状态)"
    r"(?:-?code|flags?|detail|text|string|stamp|代?码|戳|位|值|标[志识记]位?)?(?:\(\w*\))?"
)
_DEVICE = r"(?:comm\w*|sensor|device|config\w*|i/?o|scan|link|connection|通[讯信]|网络|设备|仪表|传感器|数据|采集|质量)"
_FAILURE = (
    r"bad|invalid|fault|fail|err(?:or|\b)|time[d ]* ?out|lost|loss|off ?line|disconnect|not ?connected|no ?comm"
    r"|no ?data|missing|out ?of ?service|stale|calibrat|maintenance|ungültig|schlecht"
    r"|坏|无效|故障|中断|异常|失败|超时|错误|离线|断线|掉线|断开|未连接|无数据|缺测|校准|标定|维护"
)
_BAD_TEXT = re.compile(rf"\W*(?:{_DEVICE} ?)?(?:{_FAILURE})|.*(?:last ?(?:usable|known)|initial ?value)")
_UNCERTAIN_TEXT = re.compile(r"uncertain|questionable|doubtful|suspect|unsicher|不确定|可疑")
_NEGATIONS = frozenset(("false", "no", "n", "否"))
_OPC_GOOD_CODES = frozenset(code + limit for code in (0x80, 0xC0, 0xD8) for limit in range(4))  # 0x80 is WinCC's
_OPC_UNCERTAIN = 0x40  # lower codes are bad
_OPC_STALE_CODES = frozenset(code + limit for code in (0x44, 0x4C) for limit in range(4))  # last usable; initial
_OPC_FAILURE_CODES = frozenset(range(0x08, 0x20, 4))  # from "not connected" to "out of service"
_UA_BAD = 0x8000_0000
_UA_STALE_CODES = frozenset((0x408F, 0x4090, 0x4092))  # the upper 16 bits: last usable or initial value

type _HeaderKind = Literal["quality", "validity", "status"]


class QualityColumn(NamedTuple):
    position: int
    term: str  # the header without the sensor's name; columns with the same term use the same codes


def has_quality_term(name: str) -> bool:
    return bool(re.search(rf"{_QUALITY_NAME}\W*$", normalize_name(name)))


def has_validity_term(name: str) -> bool:
    return _classify_term(normalize_name(name)) == "validity"


def is_quality_name(key: str) -> bool:
    """Whether the normalized header `key` is that of a quality column and names no sensor."""
    return bool(re.fullmatch(_QUALITY_NAME, key))


def find_quality_columns(header: Header, column: int, values: Collection[int], is_long: bool) -> list[QualityColumn]:
    """Return the quality columns of `column`, one of the `values` columns that are read.

    In a wide log they are named after it or follow it. A table's only quality column applies to the whole row,
    unless it lies between the `values`.
    """
    keys = header.keys
    generic = [index for index, key in enumerate(keys) if is_quality_name(key) and index not in values]
    if is_long or (len(generic) == 1 and not min(values) < generic[0] < max(values)):
        positions = generic
    else:
        positions = [index for index in generic if index > column and set(range(column + 1, index)) <= set(generic)]
    sensor = re.escape(re.sub(r"[(].*|[.]?value$", "", keys[column]))
    matches = (re.fullmatch(rf"{sensor}(?:\(.*\))?\W*({_QUALITY_NAME})\W*", key) for key in keys)
    named = [QualityColumn(index, match[1]) for index, match in enumerate(matches) if match and index not in generic]
    matches = (re.fullmatch(rf"({_QUALITY_NAME})\W*{sensor}\W*", key) for key in keys)
    excluded = {*generic, *values}
    named += [QualityColumn(index, match[1]) for index, match in enumerate(matches) if match and index not in excluded]
    return named + [QualityColumn(index, keys[index]) for index in positions]


@dataclass
class _CodeEvidence:
    codes: set[int] = field(default_factory=set)
    measured_codes: set[int] = field(default_factory=set)  # those that accompany a reading other than zero


class QualityTracker:
    """Interprets the flags of all files. 0 is bad in OPC DA and good in OPC UA, so a code depends on the others."""

    def __init__(self) -> None:
        self._evidence: defaultdict[str, _CodeEvidence] = defaultdict(_CodeEvidence)
        self._verdicts: set[tuple[str, int, bool]] = set()  # (term, code, is_bad), as applied so far

    def flag_bad_rows(self, term: str, flags: Sequence[str], flag_indices: IntArray, values: FloatArray) -> BoolArray:
        """Return whether each of `values` is bad. `flag_indices` gives its flag among the unique `flags`."""
        texts = list(map(_normalize_flag, flags))
        codes, evidence = list(map(_parse_code, texts)), self._evidence[term]
        evidence.codes.update(code for code in codes if code is not None)
        for index, code in enumerate(codes):
            if code in (0, 1) and code not in evidence.measured_codes:
                evidence.measured_codes.update([code] if (np.abs(values[flag_indices == index]) > 0).any() else [])
        verdicts = {code: self._is_bad_code(term, code) for code in codes if code is not None}
        self._verdicts.update((term, *verdict) for verdict in verdicts.items())
        is_bad = [
            _is_bad_text(term, text) if code is None else verdicts[code]
            for text, code in zip(texts, codes, strict=True)
        ]
        return np.array(is_bad, bool)[flag_indices]

    def flag_uncertain_rows(self, term: str, flags: Sequence[str], flag_indices: IntArray) -> BoolArray:
        """Return whether each row's flag means uncertain. `flag_bad_rows` precedes this call and takes precedence."""
        has_opc_codes, is_uncertain = bool(self._evidence[term].codes & _OPC_GOOD_CODES), []
        for text in map(_normalize_flag, flags):
            if (code := _parse_code(text)) is None:
                is_uncertain.append(bool(_UNCERTAIN_TEXT.search(text)))
            else:
                is_opc_uncertain = _OPC_UNCERTAIN <= code < 2 * _OPC_UNCERTAIN and (has_opc_codes or term == "quality")
                is_uncertain.append(code >> 30 == 1 or is_opc_uncertain)
        return np.array(is_uncertain, bool)[flag_indices]

    def has_outdated_verdicts(self) -> bool:
        """Whether later rows changed the meaning of a code, so that the files must be read again."""
        return any(self._is_bad_code(term, code) != is_bad for term, code, is_bad in self._verdicts)

    def clear_verdicts(self) -> None:
        self._verdicts.clear()

    def list_unknown_codes(self) -> dict[str, list[int]]:
        """Return, by term, the codes that differ from each other but follow no known convention."""
        return {
            term: sorted(evidence.codes)
            for term, evidence in self._evidence.items()
            if len(evidence.codes) > 1 and not evidence.codes & _OPC_GOOD_CODES and max(evidence.codes) < _OPC_UNCERTAIN
            if not any(self._is_bad_code(term, code) for code in evidence.codes)
        }

    def _is_bad_code(self, term: str, code: int) -> bool:
        evidence, kind = self._evidence[term], _classify_term(term)
        if code > 0xFFFF:
            return code >= _UA_BAD or code >> 16 in _UA_STALE_CODES
        if evidence.codes & _OPC_GOOD_CODES:
            return code < _OPC_UNCERTAIN or code in _OPC_STALE_CODES
        if kind == "quality" and code in (0, 1):  # either may mean good, but a failed sensor is logged as 0 or blank
            return evidence.measured_codes == {1 - code}
        return code == 0 if kind == "validity" else kind == "quality" and code in _OPC_FAILURE_CODES


def _normalize_flag(flag: str) -> str:
    return normalize_cell(flag).strip('"').casefold().replace("_", " ")


def _classify_term(term: str) -> _HeaderKind:
    return "validity" if re.search(_VALIDITY, term) else "quality" if re.search(_QUALITY, term) else "status"


def _is_bad_text(term: str, text: str) -> bool:
    return _classify_term(term) != "status" if text in _NEGATIONS else bool(_BAD_TEXT.match(text))


def _parse_code(text: str) -> int | None:
    """Parse a decimal or hexadecimal code. Databases store a bad OPC UA code as a negative 32-bit integer."""
    if match := re.fullmatch(r"(?:0x|16#)([\da-f]{1,8})|([48]0[\da-f]{2}0[\da-f]{3}|c0)", text):
        return int(match[1] or match[2], 16)
    if not (match := re.fullmatch(r"(-?\d{1,10})(?:[.,]0+)?", text)):
        return None
    code = int(match[1])
    return code % 2**32 if code < -0xFFFF else abs(code)
