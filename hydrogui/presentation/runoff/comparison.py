"""Builds the score tables of a model comparison."""

import math
from collections.abc import Sequence

import numpy as np

from hydrogui.core.i18n import _
from hydrogui.core.runoff import MODELS, Backtest, StationFailure
from hydrogui.core.runoff.evaluation import PassRule, Scores, compute_scores, compute_scores_by_lead
from hydrogui.core.timeseries import append_unit
from hydrogui.presentation.content import Column, Table, build_text_columns
from hydrogui.presentation.formatting import format_list
from hydrogui.presentation.runoff.backtest_charts import select_pairs
from hydrogui.presentation.runoff.labels import (
    STANDARD,
    describe_pass_rule,
    format_backtest_model,
    format_grade,
    format_model_name,
    format_protocol_name,
)
from hydrogui.presentation.runoff.score_columns import (
    build_coverage_column,
    build_pass_rate_columns,
    build_skill_column,
    list_pass_rates,
)


def _build_score_columns(unit: str = "") -> list[Column]:
    return [
        build_skill_column(),
        Column("NSE", "score", _("Nash–Sutcliffe efficiency: 1 is perfect, and 0 is no better than the mean flow.")),
        Column(
            _("Grade"),
            "text",
            _("{standard} grades NSE: A from 0.90, B from 0.70 and C from 0.50.").format(standard=STANDARD),
        ),
        Column(append_unit("MAE", unit), "number", _("Mean absolute error.")),
        Column(append_unit("RMSE", unit), "number", _("Root mean square error.")),
        Column("MAPE", "percent", _("Mean absolute percentage error. Months of zero flow are excluded.")),
        *build_pass_rate_columns(),
        Column("KGE", "score", _("Kling–Gupta efficiency: 1 is perfect.")),
        Column(_("Bias"), "percent", _("Relative error of the total volume. Positive is an overestimate.")),
        build_coverage_column(),
    ]


def _build_score_cells(scores: Scores) -> list[object]:
    # A hindcast, which has no deciles, is no forecast: it gets neither a skill nor a grade.
    is_forecast = math.isfinite(scores.coverage[-1])
    grade = format_grade(scores.nse_grade) if is_forecast and math.isfinite(scores.nse) else ""
    errors = (scores.mae, scores.rmse, scores.mape / 100, *list_pass_rates(scores))
    skill = scores.skill if is_forecast else math.nan
    return [skill, scores.nse, grade, *errors, scores.kge, scores.bias / 100, scores.coverage[-1] / 100]


def _format_model_with_protocol(backtest: Backtest, lead: int = 1) -> str:
    name = format_backtest_model(backtest, lead)
    return _("{model} (hindcast)").format(model=name) if backtest.protocol == "published" else name


def _build_key_cells(backtest: Backtest) -> tuple[str, str, str]:
    return backtest.station, format_backtest_model(backtest), format_protocol_name(backtest.protocol)


def _score_backtests(
    backtests: Sequence[Backtest], rule: PassRule, lead: int, training: bool
) -> list[tuple[Backtest, Scores]]:
    """Score the backtests that cover `lead`; a hindcast covers lead 1 only."""
    return [
        (backtest, compute_scores(select_pairs(backtest, lead, training), rule))
        for backtest in backtests
        if training or lead == 1 or backtest.protocol == "past-only"
    ]


def build_score_table(backtests: Sequence[Backtest], rule: PassRule, lead: int = 1, training: bool = False) -> Table:
    """Tabulate the scores of one station, sorted by model so that both protocols of a model are adjacent."""
    scored = _score_backtests(backtests, rule, lead, training)
    scored.sort(key=lambda item: MODELS.index(item[0].model))
    note = describe_pass_rule(rule)
    if count := max((scores.zero_flow_count for _backtest, scores in scored), default=0):
        note += " " + _("Months of zero flow, excluded from MAPE: {count}.").format(count=count)
    rows = [(_format_model_with_protocol(backtest, lead), *_build_score_cells(scores)) for backtest, scores in scored]
    return Table(_("Scores"), [Column(_("Model"), "text"), *_build_score_columns(backtests[0].unit)], rows, note)


def build_station_scores_table(
    backtests: Sequence[Backtest], rule: PassRule, lead: int = 1, training: bool = False
) -> Table:
    columns = [*build_text_columns(_("Station"), _("Model")), *_build_score_columns(), Column(_("Unit"), "text")]
    rows = [
        (backtest.station, _format_model_with_protocol(backtest, lead), *_build_score_cells(scores), backtest.unit)
        for backtest, scores in _score_backtests(backtests, rule, lead, training)
    ]
    return Table(_("All stations"), columns, rows, describe_pass_rule(rule))


def build_errors_table(backtests: Sequence[Backtest], rule: PassRule) -> Table:
    """Tabulate every score of both periods."""
    columns = [
        *build_text_columns(_("Station"), _("Model"), _("Protocol"), _("Period")),
        *_build_score_columns(),
        Column(_("Pass-rate grade"), "text"),
        Column(_("Climatology's grade"), "text"),
        Column(_("Months scored"), "integer"),
        Column(_("Zero-flow months"), "integer"),
        Column(_("Unit"), "text"),
    ]
    rows = []
    for backtest in backtests:
        for period, training in ((_("Training period"), True), (_("Test period"), False)):
            scores = compute_scores(select_pairs(backtest, 1, training), rule)
            grades = [format_grade(scores.pass_grade), format_grade(scores.climatology_pass_grade)]
            grades = grades if backtest.protocol == "past-only" else ["", ""]
            details = *grades, scores.pair_count, scores.zero_flow_count, backtest.unit
            rows.append((*_build_key_cells(backtest), period, *_build_score_cells(scores), *details))
    return Table(_("All scores at lead 1"), columns, rows, describe_pass_rule(rule))


def build_mode_groups_table(backtests: Sequence[Backtest]) -> Table:
    """Build the paper's Table 2."""
    columns = [
        *build_text_columns(_("Station"), _("Model"), _("Group"), _("Modes")),
        Column(_("Training NSE"), "score"),
        Column(_("Test NSE"), "score"),
        Column(_("Weight"), "percent", _("The group's share of the variance of the forecast.")),
    ]
    rows = [
        (
            backtest.station,
            _format_model_with_protocol(backtest),
            _("Main-frequency modes") if group.is_main else _("Other modes and residual"),
            format_list(map(str, group.mode_numbers)),
            group.training_nse,
            group.test_nse,
            group.weight,
        )
        for backtest in backtests
        for group in backtest.mode_groups
    ]
    return Table(_("Table 2. Errors and weights of the two groups of modes (hindcast)"), columns, rows)


def build_lead_scores_table(backtests: Sequence[Backtest], rule: PassRule) -> Table:
    key_columns = [*build_text_columns(_("Station"), _("Model")), Column(_("Lead (months)"), "integer")]
    rows = [
        (backtest.station, format_model_name(backtest.model), lead, *_build_score_cells(scores))
        for backtest in backtests
        if backtest.protocol == "past-only"
        for lead, scores in compute_scores_by_lead(backtest.test, rule).items()
    ]
    return Table(_("Past-only scores by lead"), key_columns + _build_score_columns(), rows, describe_pass_rule(rule))


def build_skill_by_lead_table(backtests: Sequence[Backtest]) -> Table:
    """Build one row per past-only model of one station, and one column per lead."""
    scores = {
        format_model_name(backtest.model): compute_scores_by_lead(backtest.test)
        for backtest in backtests
        if backtest.protocol == "past-only" and backtest.model != "climatology"
    }
    leads = next(iter(scores.values()))
    columns = [Column(_("Skill at lead"), "text"), *(Column(str(lead), "score") for lead in leads)]
    return Table("", columns, [(name, *(lead.skill for lead in by_lead.values())) for name, by_lead in scores.items()])


def build_test_values_table(backtests: Sequence[Backtest]) -> Table:
    key_columns = [*build_text_columns(_("Station"), _("Model"), _("Protocol")), Column(_("Month"), "month")]
    columns = [*key_columns, *map(Column, (_("Observed"), _("Forecast"), "q10", "q90")), Column(_("Unit"), "text")]
    rows = []
    for backtest in backtests:
        keys, pairs = _build_key_cells(backtest), backtest.test.select_lead(1)
        values = np.column_stack([pairs.observed, pairs.forecast, pairs.deciles[:, [0, -1]]]).tolist()
        rows += [(*keys, month, *row, backtest.unit) for month, row in zip(pairs.months.tolist(), values, strict=True)]
    return Table(_("Test months at lead 1"), columns, rows)


def build_failures_table(failures: Sequence[StationFailure]) -> Table:
    rows = [(failure.station, failure.message) for failure in failures]
    return Table(_("Skipped stations"), build_text_columns(_("Station"), _("Problem")), rows)
