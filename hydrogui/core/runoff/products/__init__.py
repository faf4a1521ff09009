"""What is derived from finished forecasts: normals, period totals and their verification, and basin totals."""

lazy from hydrogui.core.runoff.normals import MIN_NORMAL_YEARS, compute_normals, select_normal_period
lazy from hydrogui.core.runoff.products.adjustment import adjust_forecast
lazy from hydrogui.core.runoff.products.basin import BASIN_KEY, suggest_basin_stations, sum_forecasts
lazy from hydrogui.core.runoff.products.bulletin_settings import BulletinSettings
lazy from hydrogui.core.runoff.products.conversion import (
    compute_month_weights,
    convert_forecast,
    convert_series,
    convert_to_monthly_totals,
)
lazy from hydrogui.core.runoff.products.display import DisplaySettings, SeasonForecast, Volume
lazy from hydrogui.core.runoff.products.period_forecast import (
    PeriodForecast,
    classify_anomaly,
    compute_anomaly_percent,
    summarize_headline_month,
    summarize_months,
    summarize_period,
)
lazy from hydrogui.core.runoff.products.season_scores import SeasonScores, verify_season
