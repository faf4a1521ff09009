"""Builds the detailed report of a batch of forecasts: the Excel workbook, and the bulletin's annex."""

from collections.abc import Sequence
from dataclasses import replace

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.runoff import DisplaySettings, Forecast, ForecastBatch, ForecastSettings
from hydrogui.core.runoff.evaluation import PassRule
from hydrogui.core.runoff.issues import ForecastIssue
from hydrogui.presentation.content import Chart, Report, Section, Table
from hydrogui.presentation.formatting import format_list
from hydrogui.presentation.runoff import forecasts, issue_details, labels, seasons, skill
from hydrogui.presentation.runoff.basin import compute_basin_total
from hydrogui.presentation.runoff.comparison import build_failures_table
from hydrogui.presentation.runoff.reports import build_settings_rows
from hydrogui.presentation.runoff.season_history import build_season_history_table

type _Issues = Sequence[ForecastIssue]
type _Items = list[str | Table | Chart]

_DEFAULT_RULE, _DEFAULT_DISPLAY = PassRule(), DisplaySettings()


def _split_period_table(table: Table, key_column_count: int = 1) -> list[Table]:
    """Split a period table into its forecast values and its comparison with the normal, so that each fits a page."""
    split_index = key_column_count + 1 + len(forecasts.EXCEEDANCE_PERCENTS)
    values = table.select_columns(range(split_index))
    probabilities = table.select_columns([0, *range(split_index, len(table.columns))])
    return [replace(values, note=""), replace(probabilities, title=_("Compared with the normal"))]


def _build_monthly_items(forecast: Forecast, display: DisplaySettings) -> _Items:
    converted, threshold = display.convert_forecast(forecast), display.thresholds.get(forecast.station)
    return [
        forecasts.build_fan_chart(converted, threshold),
        *_split_period_table(forecasts.build_monthly_table(converted, threshold)),
        forecasts.build_tercile_table(converted),
    ]


def _build_season_items(forecast: Forecast, display: DisplaySettings, rule: PassRule, issues: _Issues = ()) -> _Items:
    if len(forecast.months) == 1 and not (display.season or display.season_volumes):
        return []
    try:
        season = display.summarize_season(forecast, rule)
    except InputError as error:
        return [str(error)]
    history = build_season_history_table(issues, forecast, season.total, display)
    return [
        seasons.describe_season(season),
        seasons.describe_season_skill(season.scores),
        *_split_period_table(seasons.build_season_table(season)),
        *([history] if history.rows else []),
        *([seasons.build_season_backtest_table(season, rule)] if season.scores else []),
    ]


def _build_station_items(
    forecast: Forecast, settings: ForecastSettings, display: DisplaySettings, rule: PassRule, issues: _Issues
) -> _Items:
    model, month = labels.format_model_name(forecast.model), forecast.timing.data_date
    converted = display.convert_forecast(forecast)
    source = _("Forecast by {model} from the record up to {month}.").format(model=model, month=month)
    return [
        forecasts.describe_headline_month(converted),
        issue_details.describe_issue(converted),
        *issue_details.list_issue_warnings(forecast, settings.typed_outlook),
        skill.describe_backtest_skill(forecast.backtest),
        *_build_monthly_items(forecast, display),
        *([issue_details.build_scenario_table(converted)] if forecast.scenarios else []),
        *_build_season_items(forecast, display, rule, issues),
        *([skill.build_backtest_by_lead_table(forecast.backtest, rule)] if forecast.backtest else []),
        " ".join([source, *labels.describe_model_inputs(forecast.provenance, settings.setup)]),
    ]


def _build_basin_sections(result: ForecastBatch, display: DisplaySettings, rule: PassRule) -> list[Section]:
    basin, display = compute_basin_total(result.forecasts, display), display.for_basin()
    items: _Items = [basin.note]
    if basin.forecast and len(basin.stations) > 1:  # a single station has a section of its own
        items.append(forecasts.describe_headline_month(basin.forecast))
        items += _build_monthly_items(basin.forecast, display) + _build_season_items(basin.forecast, display, rule)
    return [Section(_("Basin total"), items)]


def build_forecast_report(
    result: ForecastBatch,
    display_settings: DisplaySettings = _DEFAULT_DISPLAY,
    rule: PassRule = _DEFAULT_RULE,
    issues: _Issues = (),
) -> Report:
    models, sections = result.settings.models, []
    if len(result.stations) > 1:
        first_model_forecasts = [forecast for forecast in result.forecasts if forecast.model == models[0]]
        overview = forecasts.build_headline_table(first_model_forecasts, display_settings)
        sections.append(Section(overview.title, _split_period_table(overview, key_column_count=3)))
        sections += _build_basin_sections(result, display_settings, rule)
    if result.failures:
        failures = build_failures_table(result.failures)
        sections.append(Section(failures.title, [failures]))
    for forecast in result.forecasts:
        title = forecast.station + (f" · {labels.format_model_name(forecast.model)}" if len(models) > 1 else "")
        items = _build_station_items(forecast, result.settings, display_settings, rule, issues)
        sections.append(Section(title, items))
    predictors = dict.fromkeys(name for forecast in result.forecasts for name in forecast.provenance.predictors)
    settings = dict(build_settings_rows(result)) | {_("Predictors"): format_list(predictors) or _("None")}
    return Report(_("Monthly runoff forecast"), sections, list(settings.items()))
