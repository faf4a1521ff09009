"""Monthly runoff models, backtests and forecasts."""

lazy from hydrogui.core.runoff.climatology import DECILES, REFERENCE_YEARS, Climatology, compute_reference_climatology
lazy from hydrogui.core.runoff.features import suggest_predictors
lazy from hydrogui.core.runoff.forecast import forecast_stations
lazy from hydrogui.core.runoff.hindcast_settings import MAX_LAG_COUNT, PACF_MAX_LAG, HindcastSettings
lazy from hydrogui.core.runoff.outlook_settings import DEFAULT_ANOMALY_RELIABILITY, MAX_ANOMALY_PERCENT, TypedOutlook
lazy from hydrogui.core.runoff.products import (
    BASIN_KEY,
    MIN_NORMAL_YEARS,
    DisplaySettings,
    PeriodForecast,
    SeasonForecast,
    SeasonScores,
    Volume,
    classify_anomaly,
    compute_anomaly_percent,
    compute_normals,
    convert_forecast,
    convert_series,
    convert_to_monthly_totals,
    select_normal_period,
    summarize_headline_month,
    summarize_months,
    summarize_period,
)
lazy from hydrogui.core.runoff.results import (
    Backtest,
    Comparison,
    ComponentFit,
    Forecast,
    ForecastBatch,
    ForecastPairs,
    IssueTiming,
    ModelProvenance,
    Scenario,
    StationFailure,
)
lazy from hydrogui.core.runoff.settings import (
    BASELINES,
    DEFAULT_TEST_MONTHS,
    MAX_ISSUE_DAY,
    MAX_LEAD,
    MIN_OBSERVED_MONTHS,
    MODELS,
    PAPER_MODELS,
    ComparisonSettings,
    EvaluationProtocol,
    ForecastSettings,
    ModelSetup,
)
