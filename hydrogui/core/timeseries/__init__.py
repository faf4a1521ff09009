"""Station records, process logs and the operations on them that the engine's packages share."""

lazy from hydrogui.core.timeseries.anomalies import WARM_UP_MONTHS, FlowScaler, compute_log_anomalies
lazy from hydrogui.core.timeseries.checksum import compute_checksum
lazy from hydrogui.core.timeseries.durations import SECONDS_PER_DAY, format_duration, parse_duration
lazy from hydrogui.core.timeseries.gap_filling import (
    fill_gaps,
    find_last_valid_indices,
    forward_fill_anomalies,
    trim_missing_ends,
)
lazy from hydrogui.core.timeseries.months import (
    Month,
    convert_days_to_months,
    count_days,
    format_month,
    format_month_name,
    to_date,
    to_day,
    to_first_days,
    to_month,
)
lazy from hydrogui.core.timeseries.process_log import IndividualReadings, LogNote, LogNoteKind, ProcessLog, Reading
lazy from hydrogui.core.timeseries.quality import (
    IssueKind,
    QualityIssue,
    check_series_quality,
    detect_implausible_values,
    find_runs,
)
lazy from hydrogui.core.timeseries.resampling import (
    MAX_MISSING_DAYS,
    aggregate_to_daily,
    aggregate_to_monthly,
    disaggregate_to_daily,
    find_last_day,
    has_coarse_steps,
    has_submonthly_steps,
    set_monthly_values,
    trim_to_observed_months,
)
lazy from hydrogui.core.timeseries.samples import (
    QUALITY_NAMES,
    Quality,
    Sample,
    Samples,
    SampleSeries,
    TimeBound,
    create_series,
    merge_series,
    to_seconds,
)
lazy from hydrogui.core.timeseries.seasonality import (
    compute_calendar_moments,
    compute_seasonal_weights,
    reshape_by_year,
    standardize_by_month,
)
lazy from hydrogui.core.timeseries.station_record import (
    DailyValues,
    QuantityType,
    SeriesKind,
    SourcePeriod,
    StationRecord,
    StationSeries,
)
lazy from hydrogui.core.timeseries.trends import MIN_TREND_YEARS, TrendAnalysis, analyze_trend
lazy from hydrogui.core.timeseries.truncation import (
    find_data_end,
    shift_delayed_series,
    truncate_record,
    truncate_series,
)
lazy from hydrogui.core.timeseries.units import COMMON_UNITS, UNITS, append_unit, compute_conversion_factors
