"""What the reader assumed and what it left out, as lines of text and as a table of columns."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from hydrogui.core.i18n import N_, _
from hydrogui.core.tables import KindChoice
from hydrogui.core.tables.stations import (
    ImportNote,
    StationData,
    StationFile,
    count_conflicts,
    format_cell_id,
    resolve_aggregation,
)
from hydrogui.presentation.formatting import format_list

NoteTopic = Literal["assumed", "left_out"]

_ASSUMED_MESSAGES = {
    "profile": N_("The file was read by the conventions of {text}."),
    "profile_codes": N_("The codes of {text} were recognized."),
    "decoded": N_("Codes were converted to values, such as {text} (cells: {count})."),
    "scaled": N_("Values were multiplied by {text} to convert them to whole units: {names}."),
    "period_end": N_("Each value was dated in the period that ends at its timestamp."),
    "utc_midnight": N_("The timestamps are local midnight in UTC, so each was read as the next day."),
    "merged": N_("Several versions were merged, preferring validated and finer values: {names}."),
    "running_total": N_("A running total was converted to the amount of each day or month: {names}."),
    "unrecorded_amounts": N_(
        "Readings start their day, so the day before a reset, and a last day that ends a month, count as 0: {names}."
    ),
    "delayed": N_("Each value is known only later (months: {text}), and forecasts use it from then on: {names}."),
    "no_header": N_("Not a station, because the columns have no header. Set the kind of each flow: {names}."),
    "file_name": N_("The kind of quantity was taken from the file name {text}."),
    "assumed_flow": N_("Read as flow, although the file names no quantity: {names}."),
    "statistic": N_("Not a station, because it is a statistic or a derived value: {names}."),
    "same_gauge": N_("Not a station, because it repeats a flow in another unit: {names}."),
    "no_evidence": N_("Not a station, because nothing marks it as a flow and another column is the flow: {names}."),
    "not_flow_values": N_("Not a station, because its values resemble codes or an index: {names}."),
    "water_year": N_("Water years were assumed to be named for the year in which they end (the USGS convention)."),
    "century": N_("The years have two digits; this one was read as {text}."),
    "kept_outlier": N_("Values far above the rest of the record, such as {text}, were kept (values: {count})."),
    "copied_title": N_("Sheet {text} has the year or month of another sheet in its title, so its name was used."),
    "swapped_dates": N_("Day and month were swapped back in dates that were out of sequence (cells: {count})."),
    "unknown_name": N_("A kind was given for a series or column that the file does not have: {names}."),
}
_LEFT_OUT_MESSAGES = {
    "skipped_column": N_("Left out as codes, counts, totals or site data: {names}."),
    "unused_column": N_("Left out as flags, text or summaries: {names}."),
    "earlier_values": N_("Left out as earlier values of another column: {names}."),
    "skipped_series": N_("Left out on request: {names}."),
    "skipped_rows": N_("Rows of other periods or statistics were left out: {names}."),
    "nested_rows": N_("Amounts within the interval of a longer report were left out (cells: {count})."),
    "duplicate": N_("{text} occurs more than once; one value was kept."),
    "word": N_("Text such as “{text}” was read as missing (cells: {count})."),
    "code": N_("Codes such as {text} were read as missing (cells: {count})."),
    "unreadable": N_("“{text}” could not be read and was left as a gap."),
    "row": N_("A row without a date was skipped."),
    "column": N_("A column of totals, site metadata or numbers without a header was skipped."),
    "sheet": N_("Sheet {text} has no monthly or daily record and was skipped."),
    "empty": N_("{text} has no complete month and was skipped."),
    "stray_cell": N_("A stray cell far from the table was skipped."),
    "skipped_outlier": N_(
        "Values far above the rest of the record, such as {text}, were left as gaps (values: {count})."
    ),
    "flagged_zero": N_("Zeros that are flagged as missing were read as missing (cells: {count})."),
}
_MESSAGES = _ASSUMED_MESSAGES | _LEFT_OUT_MESSAGES
_REASONS = {
    "assumed_flow": N_("Assumed: the file names no quantity"),
    "statistic": N_("A statistic or a derived value"),
    "same_gauge": N_("Repeats a flow in another unit"),
    "no_evidence": N_("Nothing marks it as a flow"),
    "not_flow_values": N_("Its values resemble codes or an index"),
    "no_header": N_("Nothing marks it as a flow"),
    "running_total": N_("Converted from a running total"),
    "skipped_column": N_("Codes, counts, totals or site data"),
    "earlier_values": N_("Earlier values of another column"),
    "skipped_series": N_("Your choice"),
}
_MAX_LISTED_NAMES = 8


@dataclass(frozen=True)
class ColumnReading:
    """How a series, or a column that `ReadOptions.kinds` can include, was read."""

    name: str
    kind: KindChoice
    unit: str = ""
    aggregation: str = ""  # of days to months, translated; empty for monthly values
    reason: str = ""  # translated


def format_note_address(file: StationFile, note: ImportNote) -> str:
    return format_cell_id(note.cell_id, file.sheet_names)


def describe_import_note(note: ImportNote, names: Sequence[str] = ()) -> str:
    """`names` are the series or columns of all notes like `note`; by default its own."""
    listed = [
        *(names or [note.series_name or note.text])[:_MAX_LISTED_NAMES],
        *["…"] * (len(names) > _MAX_LISTED_NAMES),
    ]
    return _(_MESSAGES[note.category]).format(text=note.text, count=note.count, names=format_list(listed))


def describe_import_notes(
    data: StationData, names: Collection[str], name_files: bool = False, topic: NoteTopic | None = None
) -> list[str]:
    """Describe how the series `names` were joined and read. Files are named if there are several or `name_files`."""
    lines = [text for name in names if topic != "left_out" and (text := describe_join(data, name))]
    messages = {"assumed": _ASSUMED_MESSAGES, "left_out": _LEFT_OUT_MESSAGES, None: _MESSAGES}[topic]
    ranks = {category: rank for rank, category in enumerate(messages)}
    for file in data.files:
        prefix = file.source if name_files or len(data.files) > 1 else ""
        groups: dict[object, list[ImportNote]] = defaultdict(list)
        for note in sorted((note for note in file.notes if note.category in ranks), key=lambda n: ranks[n.category]):
            if not note.series_name or file.get_series_name(note.series_name) in names:
                groups[_get_group_key(note)].append(note)
        for first, *others in groups.values():
            subjects = [file.get_series_name(note.series_name) or note.text for note in (first, *others)]
            address = "" if "{names}" in messages[first.category] else format_note_address(file, first)
            lines.append(": ".join(filter(None, (prefix, address, describe_import_note(first, subjects)))))
    return lines


def _get_group_key(note: ImportNote) -> object:
    """Notes with equal keys are described in one line."""
    message = _MESSAGES[note.category]
    if "{names}" in message or note.category == "profile_codes":
        return note.category, note.text if "{text}" in message else ""
    return note


def describe_join(data: StationData, name: str) -> str:
    """Return "" unless the series `name` is in several files."""
    if len(files := data.get_files(name)) < 2:
        return ""
    text = _("{name} is joined from {files}.").format(name=name, files=format_list(file.source for file in files))
    if count := count_conflicts(data.get_parts(name)):
        text += " " + _("Where they disagree, the later file counts (values: {count}).").format(count=count)
    return text


def list_column_readings(file: StationFile) -> list[ColumnReading]:
    """List the series of `file`, then the columns that were left out."""
    notes = [note for note in file.notes if note.category in _REASONS]
    reasons = {note.series_name: _(_REASONS[note.category]) for note in notes}
    labels, readings = {"mean": _("Mean"), "sum": _("Total")}, []
    for series in file.source_series:
        aggregation = resolve_aggregation(series.unit, series.kind, series.quantity_type, file.options.aggregate)
        is_chosen = file.options.find_kind(series.name)
        reason = _(_REASONS["skipped_series"]) if is_chosen else reasons.get(series.name, "")
        readings.append(
            ColumnReading(series.name, series.kind, series.unit, labels[aggregation] * series.is_daily, reason)
        )
    left_out = (note for note in notes if not note.series_name)
    return readings + [ColumnReading(note.text, "skip", reason=_(_REASONS[note.category])) for note in left_out]
