"""Group segments into series, and give each series the shortest name that is unique."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from hydrogui.core.tables.layout import strip_period
from hydrogui.core.tables.parsing import is_generic, is_placeholder
from hydrogui.core.tables.stations.segments import Segment, SegmentLabel

_DEFAULT_SHEET_NAME = re.compile(r"(sheet|tabelle|feuil|hoja|工作表|data|table)? ?\d?", re.IGNORECASE)
_NUMBERED_SHEET_NAME = re.compile(r"(sheet|table|工作表)? ?\d{1,3}", re.IGNORECASE)


def assign_series_names(segments: list[Segment], file_stem: str) -> dict[str, list[Segment]]:
    """Return the segments of each series by its name."""
    groups = _group_segments(segments)
    proposals = list(_propose_names([(label, group[0]) for label, group in groups], file_stem))
    sheet_counts = Counter(name for _sheet, name in set(proposals))
    series: dict[str, list[Segment]] = {}
    for (sheet, name), (_label, group) in zip(proposals, groups, strict=True):
        name = (f"{sheet} {name}".strip() if sheet_counts[name] > 1 else name) or group[0].station or file_stem
        unique_name, suffix = name, 1
        while unique_name in series:
            suffix += 1
            unique_name = f"{name} ({suffix})"
        series[unique_name] = group
    return series


def _propose_names(series: list[tuple[SegmentLabel, Segment]], file_stem: str) -> Iterator[tuple[str, str]]:
    """Yield a sheet prefix and a name for each series, using only the label fields that vary."""
    labels = [label for label, _segment in series]
    series_counts = Counter(label.sheet for label in labels)
    title_counts = Counter(sheet for sheet, _title in {(label.sheet, label.title) for label in labels})
    qualifier_counts = Counter(sheet for sheet, _qualifier in {(label.sheet, label.qualifier) for label in labels})
    flow_counts = Counter(replace(label, name="") for label, segment in series if segment.kind == "flow")
    for label, segment in series:
        title = label.title if title_counts[label.sheet] > 1 else ""
        prefix = " ".join(filter(None, [title, label.qualifier if qualifier_counts[label.sheet] > 1 else ""]))
        is_only_flow = segment.kind == "flow" and flow_counts[replace(label, name="")] == 1
        is_main_series = is_only_flow or series_counts[label.sheet] == 1
        is_uninformative = is_generic(label.name) if is_only_flow else is_placeholder(label.name)
        sheet = (segment.station or label.sheet) if _DEFAULT_SHEET_NAME.fullmatch(label.sheet) else label.sheet
        if not prefix and len(series_counts) > 1 and is_uninformative and is_main_series:
            prefix = sheet
        name = " ".join(filter(None, [prefix, "" if is_uninformative and prefix else label.name]))
        if not prefix and is_placeholder(name) and is_main_series:
            name = segment.station or ((name or file_stem) if _DEFAULT_SHEET_NAME.fullmatch(sheet) else sheet)
        yield sheet, name


def _group_segments(segments: list[Segment]) -> list[tuple[SegmentLabel, list[Segment]]]:
    """Group compatible segments with equal labels, treating per-year and per-month sheets as one sheet."""
    groups: dict[SegmentLabel, list[list[Segment]]] = defaultdict(list)
    stem_counts = Counter(map(strip_period, {segment.label.sheet for segment in segments}))
    titles: dict[str, str] = {}
    for segment in segments:
        label, stem = segment.label, strip_period(segment.label.sheet)
        titles[label.sheet] = label.title or titles.get(label.sheet, "")  # an untitled table continues the previous one
        sheet = stem if stem_counts[stem] > 1 else label.sheet
        if _NUMBERED_SHEET_NAME.fullmatch(sheet) and np.ptp(segment.days) < 366:  # one page of a longer record
            sheet = ""
        candidates = groups[replace(label, sheet=sheet, title=titles[label.sheet])]
        for group in candidates:
            if not any(_is_distinct_series(segment, other) for other in group):
                group.append(segment)
                break
        else:
            candidates.append([segment])
    return [(label, group) for label, candidates in groups.items() for group in candidates]


def _is_distinct_series(segment: Segment, other: Segment) -> bool:
    """Whether two segments with one label differ in kind or unit, or mostly overlap in time."""
    if segment.kind != other.kind or (segment.unit and other.unit and segment.unit != other.unit):
        return True
    overlap = min(segment.days.max(), other.days.max()) - max(segment.days.min(), other.days.min())
    return bool(overlap > max(np.ptp(segment.days), np.ptp(other.days)) / 2 and np.isin(segment.days, other.days).any())
