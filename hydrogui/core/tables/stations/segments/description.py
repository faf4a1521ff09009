"""Derive a segment's name, kind and unit from its profile rule, header, row labels and titles, in that order."""

from dataclasses import dataclass, replace

from hydrogui.core.tables.layout import ColumnHeader, RowGroup, Titles
from hydrogui.core.tables.parsing import (
    Quantity,
    has_flow_term,
    infer_abbreviated_quantity,
    is_depth,
    is_flow_rate,
    is_generic,
    is_placeholder,
    is_unit_of_kind,
    is_volume,
    split_unit,
)
from hydrogui.core.tables.profiles import ProfileBlock, Rule
from hydrogui.core.tables.stations.segments.segment import Evidence, SegmentLabel

_NO_RULE = Rule()


@dataclass(frozen=True)
class Description:
    label: SegmentLabel
    quantity: Quantity
    evidence: Evidence
    unit: str  # may have a scale, as in 0.1 mm
    rule: Rule


def describe_segment(
    table: ProfileBlock, titles: Titles, column: int, header: ColumnHeader, group: RowGroup, suffix_unit: str
) -> Description:
    """Describe the rows `group` of `column`. `suffix_unit` is the unit that follows the numbers, if any."""
    rule, name = _resolve_rule(table, column, header, group)
    stated_unit = header.unit or group.unit or split_unit(f"({suffix_unit})")[1]
    quantity, evidence = _infer_quantity(name, group.quantity or header.quantity, stated_unit, titles)
    if rule.kind:
        quantity, evidence = (
            Quantity(rule.kind, rule.type or (quantity.type if quantity.kind == rule.kind else None)),
            "profile",
        )
    elif table.profile and column not in table.rules and evidence == "none" and not is_placeholder(name):
        quantity, evidence = Quantity("other"), "profile"
    elif rule.type:
        quantity = quantity._replace(type=rule.type)
    if stated_unit:  # the file overrides the profile
        rule = replace(rule, scale=None if rule.unit else rule.scale)
    unit = stated_unit or (rule.unit and (split_unit(f"({rule.unit})")[1] or rule.unit)) or titles.find_unit(quantity)
    qualifier = f"{group.station} {header.qualifier}".strip()
    label = SegmentLabel(table.block.sheet.name, "" if group.station else titles.caption, qualifier, name)
    return Description(label, quantity, evidence, unit, rule)


def _resolve_rule(table: ProfileBlock, column: int, header: ColumnHeader, group: RowGroup) -> tuple[Rule, str]:
    """Return the column's rule, overridden by those of the row labels, and the segment's name."""
    rule, parts = table.rules.get(column, _NO_RULE), []
    header_name = header.name if rule.name is None else rule.name
    for label in group.parameters:
        label_rule = (table.profile and table.find_label_rule(label.column, label.text)) or _NO_RULE
        rule = rule.override(label_rule)
        if label_rule.name is not None and (label.varies or label_rule.kind != "flow"):
            parts.append(label_rule.name)
        elif label.period and not label_rule.period:
            rule = replace(rule, period=label.period)
        elif label.varies and not label_rule.period and label_rule.priority is None:
            parts.append(label.name)
    parameter = " ".join(filter(None, parts))
    return rule, parameter if parameter and is_placeholder(header_name) else f"{parameter} {header_name}".strip()


def _infer_quantity(name: str, named: Quantity | None, unit: str, titles: Titles) -> tuple[Quantity, Evidence]:
    """Combine the quantity that the header or row label names with the evidence of the unit and the titles."""
    is_volumetric = is_volume(unit.partition("/")[0])
    if named and named.kind == "flow" and unit and not is_unit_of_kind(unit, "flow"):
        return Quantity("temperature" if is_unit_of_kind(unit, "temperature") else "other"), "header"
    if (
        named
        and is_flow_rate(unit)
        and named.kind != "precipitation"
        and named.type != "total"
        and not has_flow_term(name)
    ):
        return Quantity("flow"), "header"  # a station such as Level Crossing
    if named:
        return named, "header"
    if is_flow_rate(unit):
        return Quantity("flow"), "header"
    if is_volumetric:  # storage has the units of runoff volumes
        is_stored = titles.quantity == Quantity("other", "state") or infer_abbreviated_quantity(name, True)
        return Quantity("other", "state") if is_stored else Quantity("flow"), "header"
    if is_unit_of_kind(unit, "temperature"):
        return Quantity("temperature"), "header"
    if unit and not is_depth(unit.partition("/")[0]):
        return Quantity("other", "state" if unit in ("m", "ft") else None), "header"
    if titles.quantity and (titles.quantity.kind != "flow" or is_generic(name) or not unit):
        return titles.quantity, "title"
    if abbreviated := infer_abbreviated_quantity(name, allow_symbols=bool(unit)):
        return abbreviated, "header"
    if unit == "cm":
        return Quantity("other", "state"), "header"
    if titles.quantity or is_volume(titles.find_unit(Quantity("flow")).partition("/")[0]):
        return Quantity("flow"), "title"
    return Quantity("flow"), "none"
