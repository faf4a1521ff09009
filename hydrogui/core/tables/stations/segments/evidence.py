"""Decide which of a table's possible flows are stations, by comparing them with each other and with their values."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from hydrogui.core.tables.layout import AGGREGATE_HEADER
from hydrogui.core.tables.parsing import (
    Quantity,
    fold_words,
    has_flow_term,
    infer_abbreviated_quantity,
    infer_pinyin_quantity,
    is_chemical_symbol,
    is_depth,
    is_derived,
    is_extreme_flow,
    is_flow_rate,
    is_generic,
    is_placeholder,
    is_volume,
    may_be_place_name,
    parse_variant,
)
from hydrogui.core.tables.stations.segments.segment import Segment
from hydrogui.core.tables.stations.source_series import ImportNote, NoteCategory

_MAX_NEGATIVE_SHARE = 0.25  # net inflows are negative less often, and anomalies about half of the time
_MAX_CODE_COUNT, _MIN_CODE_ROWS = 8, 36
_MIN_VARIABLE_CODES = 3
_MAX_RATIO_SPREAD = 0.02  # allows for rounding


def review_flows(segments: list[Segment], has_extreme_title: bool) -> list[Segment]:
    """Return the segments of one table, with the kind changed, and a note added, where a flow is no station."""
    segments = _restore_station_names(_apply_pinyin_names(segments))
    flows = [segment for segment in segments if segment.kind == "flow" and segment.evidence != "profile"]
    reasons: dict[Segment, NoteCategory] = dict.fromkeys(flows if has_extreme_title else (), "statistic")
    stations = [segment for segment in segments if segment.kind == "flow"]
    reasons = _find_variants(stations) | reasons
    by_station = defaultdict(list)
    for segment in stations:
        if segment not in reasons:
            by_station[segment.label.qualifier].append(segment)
    with_other_variables = {segment.label.qualifier for segment in segments if segment.kind == "other"}
    for station, siblings in by_station.items():
        reasons |= _find_other_variables(siblings, station in with_other_variables)
    for segment in _find_variable_codes(segments):
        reasons.setdefault(segment, "no_evidence")
    for segment in flows:
        if segment.evidence == "none" and segment not in reasons and _has_non_flow_values(segment, segments):
            reasons[segment] = "not_flow_values"
    return [_demote(s, reasons[s]) if s in reasons and s.evidence != "profile" else s for s in segments]


def _apply_pinyin_names(segments: list[Segment]) -> list[Segment]:
    """Read names such as sw and jsl as variables, unless they are few among station names."""
    unknown = [segment for segment in segments if segment.kind == "flow" and segment.evidence in ("none", "title")]
    quantities = {segment: quantity for segment in unknown if (quantity := infer_pinyin_quantity(segment.label.name))}
    is_variable_table = len(quantities) >= min(2, len(segments)) and 2 * len(quantities) >= len(unknown)
    has_flow = Quantity("flow") in quantities.values()

    def apply_name(segment: Segment) -> Segment:
        if not (quantity := quantities.get(segment)):
            return _demote(segment, "no_evidence") if is_variable_table and has_flow else segment
        if not is_variable_table and not (segment.label.name.islower() or len(segment.label.name) > 4):
            return segment  # a station code such as SW
        unit = segment.unit if segment.evidence == "none" or quantity.kind == "flow" or is_depth(segment.unit) else ""
        return replace(segment, kind=quantity.kind, quantity_type=quantity.type, unit=unit, evidence="header")

    renamed = {segment: apply_name(segment) for segment in unknown} if quantities else {}
    return [renamed.get(segment, segment) for segment in segments]


def _restore_station_names(segments: list[Segment]) -> list[Segment]:
    """Keep a name such as Speed as a station, if all other columns have plain station names."""
    others = [segment for segment in segments if segment.kind != "flow"]
    if len(others) != 1 or (other := others[0]).unit or other.evidence != "header":
        return segments
    flows = [segment for segment in segments if segment is not other]
    are_plain = all(s.evidence in ("none", "title") and not is_generic(s.label.name) for s in flows)
    if not (flows and are_plain and may_be_place_name(other.label.name)):
        return segments
    station = replace(other, kind="flow", quantity_type=None, evidence=flows[0].evidence, unit=flows[0].unit)
    return [station if segment is other else segment for segment in segments]


def _demote(segment: Segment, reason: NoteCategory) -> Segment:
    quantity = infer_abbreviated_quantity(segment.label.name, allow_symbols=True) if reason == "no_evidence" else None
    notes = [] if quantity else [ImportNote(reason, int(segment.cell_ids[0]))]
    kind, quantity_type = quantity or Quantity(
        "other", "total" if reason == "same_gauge" and is_volume(segment.unit) else None
    )
    has_title_unit = reason == "no_evidence" and segment.evidence == "title" and not is_depth(segment.unit)
    unit = "" if has_title_unit else segment.unit  # the title gives the unit of the flow
    return replace(segment, kind=kind, quantity_type=quantity_type, unit=unit, notes=[*segment.notes, *notes])


def _find_variants(flows: list[Segment]) -> dict[Segment, NoteCategory]:
    """Find the statistics, derived values and earlier values of other columns, and the extremes of any gauge."""
    texts = {segment: f"{segment.label.qualifier} {segment.label.name}".strip() for segment in flows}
    variants = {segment: parse_variant(text) for segment, text in texts.items()}
    derived = {segment for segment in flows if is_derived(segment.label.name)}
    plain_stems = {variant.stem for segment, variant in variants.items() if not variant.type and segment not in derived}
    has_only_extremes = all(variant.type == "extreme" for variant in variants.values())
    reasons: dict[Segment, NoteCategory] = {}
    for segment, (variant_type, stem) in variants.items():
        is_variant = stem in plain_stems or (len(plain_stems) == 1 and not stem and variant_type == "earlier")
        if variant_type == "earlier" and is_variant:
            reasons[segment] = "earlier_values"
        elif (
            (variant_type and is_variant)
            or is_extreme_flow(texts[segment])
            or (variant_type == "extreme" and (has_only_extremes or not plain_stems) and not stem)
            or (segment in derived and (len(derived) < len(flows) or not _may_be_running_total(segment)))
        ):
            reasons[segment] = "statistic"
    return reasons


def _find_variable_codes(segments: list[Segment]) -> list[Segment]:
    """Find unknown codes such as WIN, if at least three columns, and most, have such codes of other quantities."""
    codes = [s for s in segments if len(s.label.name) == 3 and s.label.name.isalpha() and s.label.name.isupper()]
    unknown = [segment for segment in codes if segment.kind == "flow" and segment.evidence == "none"]
    known_count = sum(segment.kind != "flow" for segment in codes)
    return unknown if known_count >= _MIN_VARIABLE_CODES and 2 * known_count > len(segments) else []


def _may_be_running_total(segment: Segment) -> bool:
    return segment.quantity_type == "running_total" or (
        has_flow_term(segment.label.name) and is_flow_rate(segment.unit)
    )


def _find_other_variables(siblings: list[Segment], has_other_variables: bool) -> dict[Segment, NoteCategory]:
    """Find the columns without evidence of their own in a table that lists variables, and not station names.

    Such a table has a column named only "Flow" or "Value", or one flow with a unit beside levels or water quality
    (`has_other_variables`), or names such as "Mill flow" and "Mill battery".
    """
    names = {segment: segment.label.name for segment in siblings}
    anchors = [segment for segment, name in names.items() if name and is_generic(name)]
    rate_count = sum(is_flow_rate(segment.unit) and segment.evidence != "title" for segment in siblings)
    has_flow_column = any(not AGGREGATE_HEADER.fullmatch(names[segment]) for segment in anchors)
    has_flow_column |= bool(anchors and siblings[0].label.qualifier)  # the station is named elsewhere
    is_single_station = has_flow_column or (rate_count == 1 and has_other_variables)
    flow_names = [name for name in names.values() if has_flow_term(name)]
    prefixes = tuple(f"{stem} " for name in flow_names if (stem := parse_variant(name).stem))
    has_symbols = bool(flow_names) or (len(names) > 1 and set(names.values()) <= set("PRET"))
    reasons: dict[Segment, NoteCategory] = {}
    for segment, name in names.items():
        if segment in anchors:
            is_other = is_placeholder(name) and segment.evidence == "none" and any(map(is_generic, flow_names))
        elif segment.evidence in ("title", "none"):
            is_symbol = has_symbols and infer_abbreviated_quantity(name, allow_symbols=True)
            is_other = bool(is_single_station or is_symbol or (has_other_variables and is_chemical_symbol(name)))
            is_other |= fold_words(name).startswith(prefixes) or bool(rate_count and is_depth(segment.unit))
        else:  # a volume beside a rate may be storage
            is_other = bool(rate_count and has_flow_column and is_volume(segment.unit)) and not has_flow_term(name)
        if is_other:
            reasons[segment] = "no_evidence"
    return reasons | dict.fromkeys(_find_conversions([s for s in anchors if s not in reasons]), "same_gauge")


def _find_conversions(flows: list[Segment]) -> Collection[Segment]:
    """Find the flows that repeat the table's first rate, or else its first flow, in another unit."""
    if len({segment.unit for segment in flows}) < 2:
        return ()
    primary = max(flows, key=lambda segment: is_flow_rate(segment.unit))
    return [s for s in flows if s.unit != primary.unit and _is_proportional(s, primary)]


def _is_proportional(segment: Segment, other: Segment) -> bool:
    """Whether the ratio of the values is constant within each calendar month."""
    if (
        not np.array_equal(segment.days, other.days)
        or (is_valid := (segment.values > 0) & (other.values > 0)).sum() < 24
    ):
        return False
    ratios = segment.values[is_valid] / other.values[is_valid]
    months = segment.days[is_valid].astype("datetime64[D]").astype("datetime64[M]").astype(int) % 12
    medians = np.array([np.median(ratios[months == month]) if month in months else np.nan for month in range(12)])
    is_constant = np.quantile(np.abs(ratios / medians[months] - 1), 0.75) < _MAX_RATIO_SPREAD
    return bool(is_constant and np.nanmax(medians) < 1.15 * np.nanmin(medians))


def _has_non_flow_values(segment: Segment, segments: list[Segment]) -> bool:
    """Whether the values are often negative, like an index, or are a few integers beside measurements, like codes."""
    values = segment.values[:: 1 + len(segment.values) // 1000]
    values = values[~np.isnan(values)]
    if np.count_nonzero(values < 0) > _MAX_NEGATIVE_SHARE * max(len(values), 12):
        return True
    if len(values) < _MIN_CODE_ROWS or (values % 1).any() or not 1 < len(np.unique(segment.values)) <= _MAX_CODE_COUNT:
        return False
    return any((other.values[:1000] % 1 > 0).any() for other in segments)
