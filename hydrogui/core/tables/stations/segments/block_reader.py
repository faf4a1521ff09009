"""Convert a block to segments: one sequence of timestamped values per column header and row group."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray, IntArray
from hydrogui.core.i18n import _
from hydrogui.core.progress import Progress
from hydrogui.core.tables.cells import format_cell, format_column_letters
from hydrogui.core.tables.layout import (
    ColumnHeader,
    RowGroup,
    Timeline,
    Titles,
    build_timeline,
    group_rows,
    read_column_headers,
)
from hydrogui.core.tables.parsing import (
    NO_DATE,
    ParsedNumbers,
    Quantity,
    format_epoch_day,
    infer_table_decimal_mark,
    is_cumulative,
    parse_delay_tag,
    split_unit,
)
from hydrogui.core.tables.profiles import Profile, ProfileBlock
from hydrogui.core.tables.stations.context import BlockContext
from hydrogui.core.tables.stations.monthly import is_additive
from hydrogui.core.tables.stations.segments.block_values import parse_value_columns
from hydrogui.core.tables.stations.segments.column_selection import (
    drop_headerless_columns,
    get_column_name,
    note_unused_columns,
    select_value_columns,
)
from hydrogui.core.tables.stations.segments.description import Description, describe_segment
from hydrogui.core.tables.stations.segments.evidence import review_flows
from hydrogui.core.tables.stations.segments.merging import merge_versions
from hydrogui.core.tables.stations.segments.missing_flags import FlagColumns
from hydrogui.core.tables.stations.segments.period_labels import mask_nested_amounts, shift_timeline
from hydrogui.core.tables.stations.segments.row_checks import check_short_rows, check_undated_rows
from hydrogui.core.tables.stations.segments.segment import Segment
from hydrogui.core.tables.stations.segments.value_codes import decode_values
from hydrogui.core.tables.stations.source_series import ImportNote, encode_cell_ids


def read_block(
    context: BlockContext, table: ProfileBlock, profiles: Sequence[Profile], progress: Progress
) -> list[Segment]:
    """Return the segments of `table`. `profiles` supply the codes that any file may use."""
    block, options, titles = context.block, context.options, Titles(context.block)
    columns, included = select_value_columns(context, table)
    if not columns or not block.rows:
        return []
    timeline = shift_timeline(context, table, build_timeline(block, titles, options, context.sheet_names))
    groups = group_rows(block, timeline, columns, titles)
    check_undated_rows(context, timeline, columns)
    _note_date_assumptions(context, timeline)
    headers = read_column_headers(block, columns, titles)
    if not block.time_axis and not options.value_columns:
        columns = drop_headerless_columns(context, table, [c for c in columns if not headers[c].aliases], columns)
    check_short_rows(context, timeline, columns)
    if not (groups := [group for group in groups if not _skip_group(context, table, group)]):
        return []
    note_unused_columns(context, table, {*columns, *groups[0].key_columns})
    is_used = np.bincount(np.concatenate([group.rows for group in groups])) > 0
    decimal = options.decimal or infer_table_decimal_mark([block.get_column(c)[: len(is_used)] for c in columns])
    column_sets: dict[ColumnHeader | int, list[int]] = defaultdict(list)  # the columns of a grid share a header
    for column in columns:
        column_sets[headers[column] if block.time_axis else column].append(column)
    flags, segments = FlagColumns(block, columns), []
    # Indexed once per group, so that the segments of a wide table share these arrays.
    group_times = [(timeline.days[group.rows], timeline.seconds[group.rows, None]) for group in groups]
    for index, column_set in enumerate(column_sets.values()):
        progress.report(index / len(column_sets))
        numbers, column = parse_value_columns(context, column_set, is_used, decimal), column_set[0]
        header = _complete_header(table, column, headers[column], len(column_sets), column in included)
        is_flagged = flags.detect_missing_zeros(column_set, numbers.values.reshape(len(column_set), -1).T)
        axis_indices = np.searchsorted(columns, column_set) if block.time_axis else slice(None)
        for group, (days, seconds) in zip(groups, group_times, strict=True):
            description = describe_segment(table, titles, column, header, group, numbers.unit)
            values, cell_ids, unit, notes = _extract_values(
                context, group.rows, column_set, numbers, is_flagged, description, profiles
            )
            rule, (kind, quantity_type) = description.rule, description.quantity
            if kind == "precipitation" and rule.period is None:
                values = mask_nested_amounts(context, table, timeline, group.rows, values, notes)
            if _is_named_running_total(description, header, group, titles):
                quantity_type = "running_total"
            is_daily_priority = timeline.is_daily and rule.daily_priority is not None
            labels = (label.text for label in group.parameters if label.varies)
            segments.append(
                Segment(
                    description.label,
                    next(iter([*group.aliases, *titles.station_names]), ""),
                    (*header.aliases, *labels, *group.aliases, *titles.station_names, block.sheet.name),
                    unit,
                    kind,
                    timeline.is_daily,
                    *_flatten_valid_dates(
                        context, group.rows, column_set, days[:, axis_indices], seconds, values, cell_ids
                    ),
                    notes,
                    "profile" if column in included else description.evidence,
                    quantity_type,
                    rule.period,
                    rule.daily_priority if is_daily_priority else rule.priority,
                    rule.delay_months if (delay := parse_delay_tag(header.aliases)) is None else delay,
                    bool(header.aliases or block.time_axis),
                )
            )
    return review_flows(merge_versions(segments), titles.is_table_of_extremes(context.sheet_names))


def _is_named_running_total(description: Description, header: ColumnHeader, group: RowGroup, titles: Titles) -> bool:
    texts = (*header.aliases, *(label.name for label in group.parameters), *titles.lines[-2:])
    return any(map(is_cumulative, texts)) and is_additive(description.unit, *description.quantity, None)


def _skip_group(context: BlockContext, table: ProfileBlock, group: RowGroup) -> bool:
    """Whether the profile leaves these rows out, in which case a note is added."""
    for label in group.parameters if table.profile else ():
        if (rule := table.find_label_rule(label.column, label.text)) and rule.role == "skip":
            text = f"{get_column_name(table, label.column)} = {label.text}"
            context.notes.append(
                ImportNote("skipped_rows", context.encode_cell_id(int(group.rows[0]), label.column), text=text)
            )
            return True
    return False


def _complete_header(
    table: ProfileBlock, column: int, header: ColumnHeader, column_count: int, is_included: bool
) -> ColumnHeader:
    """Name a column that has no header. One that the user included is no flow yet, so it changes no other name."""
    if not header.aliases and not table.block.time_axis and (name := table.names.get(column)):
        header = replace(header, name=split_unit(name)[0], aliases=(name,))
    elif not header.name and not header.qualifier and column_count > 1:
        header = replace(header, name=format_column_letters(column))
    if is_included:
        return replace(header, quantity=Quantity("other"), aliases=(get_column_name(table, column), *header.aliases))
    return header


def _note_date_assumptions(context: BlockContext, timeline: Timeline) -> None:
    if timeline.assumes_end_year_naming:
        context.notes.append(ImportNote("water_year", text=context.block.sheet.name))
    column = context.block.time_columns.get("date", context.block.time_columns.get("year"))
    offset = int(timeline.has_date.argmax())
    text = "" if column is None or not timeline.has_date[offset] else format_cell(context.get_cell(offset, column))
    if column is not None and text and not re.search(r"\d[,. ]?\d{3}", text):
        year = format_epoch_day(int(timeline.days[offset].max()))[:4]
        context.notes.append(ImportNote("century", context.encode_cell_id(offset, column), text=year))
    if timeline.has_copied_title:
        context.notes.append(ImportNote("copied_title", text=context.block.sheet.name))
    if offsets := timeline.swapped_offsets:
        cell_id = context.encode_cell_id(offsets[0], context.block.time_columns["date"])
        context.notes.append(ImportNote("swapped_dates", cell_id, count=len(offsets)))


def _extract_values(
    context: BlockContext,
    rows: IntArray,
    columns: list[int],
    numbers: ParsedNumbers,
    is_flagged: BoolArray | None,
    description: Description,
    profiles: Sequence[Profile],
) -> tuple[FloatArray, IntArray, str, list[ImportNote]]:
    """Return the values and cell IDs of `rows` × `columns`, their unit, and the notes on them."""
    table = numbers.values.reshape(len(columns), -1).T
    raw_values = table if len(rows) == len(table) else table[rows]
    cell_ids = encode_cell_ids(context.sheet_index, context.block.rows.start + rows[:, None], np.array(columns))
    values, unit, notes = decode_values(raw_values, cell_ids, description, profiles, context.options.missing)
    if is_flagged is not None and (mask := is_flagged[rows]).any():
        values = np.where(mask, np.nan, values)
        notes.append(ImportNote("flagged_zero", int(cell_ids[mask][0]), count=int(mask.sum())))
    if len(indices := numbers.text_indices) and len(indices := indices[np.isin(indices % len(table), rows)]):
        offset, column = int(indices[0]) % len(table), columns[indices[0] // len(table)]
        text = format_cell(context.get_cell(offset, column))
        notes.append(ImportNote("word", context.encode_cell_id(offset, column), text=text, count=len(indices)))
    return values, cell_ids, unit, notes


def _flatten_valid_dates(
    context: BlockContext,
    rows: IntArray,
    columns: list[int],
    days: IntArray,
    seconds: IntArray,
    values: FloatArray,
    cell_ids: IntArray,
) -> tuple[IntArray, IntArray, FloatArray, IntArray]:
    """Return the days, seconds, values and cell IDs of the cells that have a date. Report a value without one."""
    seconds = np.broadcast_to(seconds, days.shape)
    if (is_valid := days != NO_DATE).all():
        return days.reshape(-1), seconds.reshape(-1), values.reshape(-1), cell_ids.reshape(-1)
    for row_index, column_index in np.argwhere(~is_valid & (values != 0) & ~np.isnan(values)).tolist():
        message = _("“{text}” has an invalid calendar date.")
        context.report_unreadable(int(rows[row_index]), columns[column_index], message, "unreadable")
    return days[is_valid], seconds[is_valid], values[is_valid], cell_ids[is_valid]
