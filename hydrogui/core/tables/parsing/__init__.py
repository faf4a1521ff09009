"""Parsers for cell contents: numbers, timestamps, units and header terms."""

lazy from hydrogui.core.tables.parsing.date_parts import (
    DEKAD_START_DAYS,
    DITTO_MARKS,
    MONTHS_BY_NAME,
    NO_OFFSET,
    convert_chinese_years,
    parse_day,
    parse_day_of_year,
    parse_grouped_year,
    parse_month_day,
    parse_month_number,
    parse_time_of_day,
    parse_two_digit_year,
    parse_utc_offset,
    parse_year,
)
lazy from hydrogui.core.tables.parsing.delays import (
    MAX_DELAY_MONTHS,
    format_delay_tag,
    infer_delay_months,
    parse_delay_tag,
)
lazy from hydrogui.core.tables.parsing.header_terms import (
    ColumnRole,
    classify_header,
    find_date_part_columns,
    has_time_term,
    is_clock_name,
    is_summary,
    normalize_name,
    normalize_words,
)
lazy from hydrogui.core.tables.parsing.numbers import (
    DecimalMark,
    ParsedNumbers,
    infer_decimal_mark,
    infer_table_decimal_mark,
    is_missing,
    is_no_flow,
    is_number,
    mask_sentinels,
    parse_numbers,
    parse_user_number,
)
lazy from hydrogui.core.tables.parsing.quantity_terms import (
    Quantity,
    has_climate_index_term,
    has_flow_term,
    infer_abbreviated_quantity,
    infer_column_quantity,
    infer_pinyin_quantity,
    infer_quantity,
    infer_series_kind,
    is_chemical_symbol,
    is_generic,
    is_placeholder,
    may_be_place_name,
)
lazy from hydrogui.core.tables.parsing.term_sets import fold_words
lazy from hydrogui.core.tables.parsing.timestamp_fields import (
    TIMESTAMP_REWRITES,
    expand_ordinal_date,
    is_ordinal_date,
    parse_time_part,
)
lazy from hydrogui.core.tables.parsing.timestamps import (
    DATE_ORDER_LABELS,
    NO_DATE,
    DateOrder,
    expand_two_digit_years,
    format_epoch_day,
    is_date,
    parse_dates,
    parse_times_of_day,
    to_epoch_days,
)
lazy from hydrogui.core.tables.parsing.unit_names import (
    average_daily_unit,
    find_units,
    is_depth,
    is_flow_rate,
    is_rate,
    is_unit_of_kind,
    is_volume,
    split_scale,
    split_unit,
    sum_daily_unit,
)
lazy from hydrogui.core.tables.parsing.variant_terms import (
    is_cumulative,
    is_derived,
    is_extreme,
    is_extreme_flow,
    is_extreme_title,
    parse_period_label,
    parse_variant,
)
