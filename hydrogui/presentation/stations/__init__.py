"""Tables, charts, messages and import previews of station data."""

lazy from hydrogui.presentation.stations.datasets import build_monthly_dataset
lazy from hydrogui.presentation.stations.import_notes import (
    ColumnReading,
    describe_import_note,
    describe_import_notes,
    format_note_address,
    list_column_readings,
)
lazy from hydrogui.presentation.stations.import_preview import ImportAttempt, SheetPreview, attempt_import
lazy from hydrogui.presentation.stations.overview import (
    ISSUE_LABELS,
    KIND_LABELS,
    build_quality_table,
    build_series_table,
    format_day_or_month,
    format_series_span,
)
lazy from hydrogui.presentation.stations.trends import build_trend_chart, describe_change_point, describe_trend
