"""Assign the kinds that only the whole file determines: from its name, and from the user's `kinds` option."""

import re
from dataclasses import replace

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.tables.options import is_same_name
from hydrogui.core.tables.parsing import infer_delay_months, infer_quantity, is_placeholder, normalize_words
from hydrogui.core.tables.stations.context import ReadContext
from hydrogui.core.tables.stations.segments import Segment
from hydrogui.core.tables.stations.source_series import ImportNote, NoteCategory

_AMBIGUOUS_FILE_WORDS = re.compile(r"\b(temp|index|stage|level|load|snow|storage|sediment)\d*\b")
_KIND_NOTES: tuple[NoteCategory, ...] = (
    "statistic",
    "same_gauge",
    "earlier_values",
    "no_evidence",
    "not_flow_values",
    "no_header",
)


def apply_file_name(segments: list[Segment], file_stem: str, context: ReadContext) -> list[Segment]:
    """Take the kind from a name such as rainfall.csv, if nothing in the file states any."""
    quantity = infer_quantity(_AMBIGUOUS_FILE_WORDS.sub("", normalize_words(file_stem)))
    if not quantity or any(segment.evidence != "none" for segment in segments):
        return segments if context.options.value_columns else _demote_unnamed_columns(segments)
    if quantity.kind == "flow":
        return segments
    context.notes.append(ImportNote("file_name", text=file_stem))
    return [
        replace(
            segment, kind=quantity.kind, quantity_type=quantity.type, evidence="title", notes=_drop_kind_notes(segment)
        )
        for segment in segments
    ]


def _demote_unnamed_columns(segments: list[Segment]) -> list[Segment]:
    """Several columns without a header may be the variables of one gauge, so none of them is a station."""
    unnamed = [s for s in segments if s.kind == "flow" and s.evidence == "none" and not s.has_header]
    if len({segment.label.name for segment in unnamed}) < 2:
        return segments
    demoted = {
        s: replace(s, kind="other", notes=[*s.notes, ImportNote("no_header", int(s.cell_ids[0]))]) for s in unnamed
    }
    return [demoted.get(segment, segment) for segment in segments]


def infer_delays(segments: list[Segment], file_stem: str) -> list[Segment]:
    """Set the delay of the centered means that no profile or tag describes. The file name describes a sole series."""
    is_single_series = len({(segment.label.qualifier, segment.label.name) for segment in segments}) == 1
    inferred = []
    for segment in segments:
        is_open = segment.delay_months is None and segment.kind != "flow" and not segment.is_from_daily_table
        texts = (*segment.aliases, segment.label.title, file_stem) if is_single_series else segment.aliases[:-1]
        delay = max(map(infer_delay_months, texts), default=0) if is_open else 0
        inferred.append(replace(segment, delay_months=delay) if delay else segment)
    return inferred


def _is_station_name(name: str, segment: Segment) -> bool:
    """Whether `name` comes from a header, title or sheet name, and not from the file name or a column's letter."""
    return not is_placeholder(name) and any(alias and alias in name for alias in segment.aliases)


def _drop_kind_notes(segment: Segment) -> list[ImportNote]:
    return [note for note in segment.notes if note.category not in _KIND_NOTES]


def apply_kind_options(series: dict[str, list[Segment]], context: ReadContext) -> dict[str, list[Segment]]:
    """Return the series that are not left out, with the user's kinds, and note the flows that are only assumed."""
    options, selected, unused = context.options, {}, dict(context.options.kinds)
    for name, segments in series.items():
        first = segments[0]
        keys = [name, *(alias for alias in first.aliases if options.kinds and alias not in series)]
        key = next(filter(options.find_kind, keys), "")
        kind = options.find_kind(key)
        unused = {text: value for text, value in unused.items() if not kind or not is_same_name(text, keys)}
        is_superseded = any(note.category == "earlier_values" for note in first.notes) and not options.value_columns
        if kind == "skip" or (is_superseded and not kind):
            context.notes.append(
                ImportNote("skipped_series" if kind else "earlier_values", int(first.cell_ids[0]), text=name)
            )
        elif kind:
            selected[name] = [
                replace(
                    s, kind=kind, quantity_type=s.quantity_type if s.kind == kind else None, notes=_drop_kind_notes(s)
                )
                for s in segments
            ]
        else:
            selected[name] = segments
            if first.kind == "flow" and all(s.evidence == "none" and not _is_station_name(name, s) for s in segments):
                context.notes.append(ImportNote("assumed_flow", series_name=name))
    context.notes.extend(ImportNote("unknown_name", text=text) for text, kind in unused.items() if kind != "skip")
    if not selected:
        raise InputError(_("Every series is left out. Include at least one."))
    return selected
