"""Layout detection: locate the tables of a sheet and their titles, headers, time columns and value columns."""

lazy from hydrogui.core.tables.layout.blocks import Block, DeclaredRole
lazy from hydrogui.core.tables.layout.column_headers import (
    AGGREGATE_HEADER,
    ColumnHeader,
    infer_column_role,
    read_column_headers,
    read_header_text,
)
lazy from hydrogui.core.tables.layout.date_repairs import count_date_jumps, swap_day_and_month
lazy from hydrogui.core.tables.layout.detection import find_blocks
lazy from hydrogui.core.tables.layout.header import (
    Header,
    find_header,
    format_name_list,
    is_date_or_time,
    is_non_numeric_date,
    is_text,
)
lazy from hydrogui.core.tables.layout.row_groups import RowGroup, group_rows
lazy from hydrogui.core.tables.layout.timeline import MissingStartError, Timeline, build_timeline
lazy from hydrogui.core.tables.layout.titles import Titles, split_month, strip_period
lazy from hydrogui.core.tables.layout.value_columns import find_value_columns, sample_column
