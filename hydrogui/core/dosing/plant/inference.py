"""Infer a plant description from the Chinese or English headers of its log."""

import math
import re
from dataclasses import replace

import numpy as np

from hydrogui.core.dosing.plant.draft import FLOW_ROLES, PlantDraft
from hydrogui.core.dosing.plant.flow_units import parse_flow_unit
from hydrogui.core.tables import normalize_cell
from hydrogui.core.tables.logs import LogSurvey
from hydrogui.core.timeseries import ProcessLog

_STEP_HOURS = (1, 2, 3, 4, 6, 8, 12, 24)
_TERM_PATTERNS = {
    "raw": r"\b(raw\w*|in|inw|inlet|influent|intake|source|river)\b|原水|源水|进[水厂]|取水|入[口厂]",
    "outlet": r"\b(out|outw|outlet|finished|final|treated|effluent|clear ?well|tap)\b|出[水厂口]|清水|供水",
    "settled": r"\b(settl\w*|clarifi\w*|sed|sedimentation)\b|沉[淀后]|澄清|待滤|滤前",
    "filtered": r"\b(filter\w*|cfe)\b|滤",
    "other": r"\b(mix\w*|floc\w*|coagulated|streaming|factor|level|pressure|status|flag|id|no)\b|混合|液位|压力|序号",
    "turbidity": r"\b(turb\w*|ntu|fnu)\b|浊",
    "ph": r"\bph\b|酸碱",
    "chlorine": r"\b(chlorine|cl2?|residual)\b|氯(?!化)",
    "aluminium": r"\b(alumini?um|al)\b|铝",
    "flow": r"\b(flow\w*|q)\b|流量|水量",
    "coagulant": r"\b(pacl?|alum|coag|coagulant|ferric|fecl3|pfs)\b|矾|[混絮]凝剂|聚合|聚铝|硫酸铝|氯化[铝铁]",
    "dose": r"\b(dos\w+|feed|setpoint)\b|投[加药]|加药|加注|加氯",
    "other chemical": r"\b(polymer|pam|lime|caustic|soda|fluoride|carbon|ozone)\b|石灰|助凝|活性炭|臭氧|次氯|烧碱",
    "rate": r"\b(kg|l) ?/ ?h|\b(pump|flow|hz)\b|泵|流量",
    "rate unit": r"\b(kg|g|m?l|t|m3|gal|lbs?) ?/ ?(hr?|min|s|d|day)\b|\b(hz|rpm|[lg]ph)\b|(升|千克|公斤|吨) ?/",
    "concentration": r"mg.?l|ppm|g/m3|kg/km3",
    "quality": r"\b(temp\w*|do|oxygen|cod\w*|permanganate|nh[34]\w*|ammonia|tp|phosph\w*|\w*toxic\w*|alk\w*|uv\w*"
    r"|[td]oc|colou?r|cond\w*)\b|温|溶解氧|高锰|耗氧|氨氮|总磷|毒性|碱度|色度|电导",
}
_BASIS_PATTERNS = {"Al2O3": r"al2o3|氧化铝|三氧化二铝", "Al": r"\bas al(umini?um)?\b|\bal ?/ ?l\b|以 ?(铝|al) ?计"}


def compute_column_medians(log: ProcessLog) -> dict[str, float | None]:
    """Return the equivalent of `LogSurvey.medians` for a log that has no files."""
    readings = {column: values[np.isfinite(values)] for column, values in log.columns.items()}
    return {column: float(np.median(values)) if len(values) else None for column, values in readings.items()}


def _normalize_header(header: str) -> str:
    """Split a header into lowercase words: `RawNTU_1` becomes `raw ntu 1`."""
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", normalize_cell(header).replace("pH", " ph "))
    return re.sub(r"([^\x00-\x7f]+)", r" \1 ", re.sub(r"[_.\-]", " ", text)).lower()


def _match_terms(header: str) -> set[str]:
    words = _normalize_header(header)
    return {term for term, pattern in _TERM_PATTERNS.items() if re.search(pattern, words)}


def _infer_role(terms: set[str], median: float | None) -> str:
    if terms & {"other chemical", "other"} or {"dose", "chlorine"} <= terms:
        return ""
    if "coagulant" in terms or terms & {"dose", "turbidity"} == {"dose"}:
        return "" if "rate unit" in terms and "concentration" not in terms else "dose"  # a dose is in mg/L
    is_treated = bool(terms & {"outlet", "settled", "filtered"})
    if {"turbidity", "settled"} <= terms:
        return "settled_turbidity"
    if "turbidity" in terms:
        is_clear = "raw" not in terms and median is not None and median < 1
        return "turbidity" if is_treated or is_clear else "raw_turbidity"
    for measure in ("ph", "aluminium", "chlorine"):
        if measure in terms and ("outlet" in terms or (measure != "ph" and not is_treated and "raw" not in terms)):
            return measure
    if "flow" in terms:
        return "flow_only" if is_treated else "flow"
    return "raw" if not is_treated and terms & {"raw", "quality", "ph"} else ""


def infer_roles(medians: dict[str, float | None]) -> dict[str, str]:
    """Infer each column's role from its header and median. Every role but "raw" goes to at most one column."""
    terms = {header: _match_terms(header) for header in medians}
    roles = {header: _infer_role(terms[header], median) for header, median in medians.items()}
    if "flow" in roles.values():
        roles = {header: "" if role == "flow_only" else role for header, role in roles.items()}

    def rank_header(header: str) -> tuple[bool, ...]:
        preferred_terms = ("coagulant", "concentration", "raw", "outlet")
        return "rate" not in terms[header], *(term in terms[header] for term in preferred_terms)

    for exclusive_role in set(roles.values()) - {"", "raw"}:
        candidates = [header for header, role in roles.items() if role == exclusive_role]
        roles |= dict.fromkeys(set(candidates) - {max(candidates, key=rank_header)}, "")
    return roles


def infer_draft(survey: LogSurvey) -> PlantDraft:
    roles = infer_roles(survey.medians)
    hours = min(_STEP_HOURS, key=lambda hours: abs(math.log(max(survey.interval_seconds, 1) / (3600 * hours))))
    flow_header = next((header for header, role in roles.items() if role in FLOW_ROLES), "")
    dose_text = next((_normalize_header(header) for header, role in roles.items() if role == "dose"), "")
    basis = next((basis for basis, pattern in _BASIS_PATTERNS.items() if re.search(pattern, dose_text)), "product")
    return PlantDraft(
        survey.time,
        clock=survey.clock,
        tag=survey.tag,
        value=survey.value,
        roles=roles,
        # Neither pH nor turbidity upstream of the filters can be 0.
        zero_is_missing=tuple(
            header
            for header, role in roles.items()
            if role in ("raw_turbidity", "settled_turbidity") or (role and "ph" in _match_terms(header))
        ),
        step_seconds=3600 * hours,
        delay_seconds=3600 * hours if hours <= 4 else 0,
        flow_unit=parse_flow_unit(flow_header),
        dose=replace(PlantDraft(survey.time).dose, basis=basis),
        is_dose_range_provisional=True,
    )
