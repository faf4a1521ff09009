"""Builds the message and tables that report a forecast's backtest."""

from itertools import groupby
from typing import Any

from hydrogui.core.i18n import _
from hydrogui.core.runoff import Backtest
from hydrogui.core.runoff.evaluation import (
    PassRule,
    Scores,
    compute_scores_by_calendar_month,
    compute_scores_by_lead,
    compute_verdicts,
)
from hydrogui.core.timeseries import format_month_name
from hydrogui.presentation.content import Column, Table
from hydrogui.presentation.formatting import format_list, join_sentences
from hydrogui.presentation.runoff import score_columns
from hydrogui.presentation.runoff.labels import describe_elapsed_skill, describe_pass_rule, format_month_range


def _format_leads(leads: list[int]) -> str:
    """Format [1, 2, 3, 7] as "1–3, 7 months"."""
    if leads == [1]:
        return _("1 month")
    runs = [list(run) for _offset, run in groupby(leads, lambda lead: lead - leads.index(lead))]
    ranges = [f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    return _("{leads} months").format(leads=format_list(ranges))


def describe_backtest_skill(backtest: Backtest | None) -> str:
    if backtest is None:
        return _("This forecast has not been backtested, so its skill is unknown.")
    verdicts = compute_verdicts(backtest.test)
    better, similar, worse = (
        [lead for lead in verdicts if verdicts[lead] == verdict] for verdict in ("better", "similar", "worse")
    )
    if not similar and not worse:
        templates = [_("Backtested on {period}, it beat climatology at every lead.")]
    elif not better and not similar:
        templates = [_("Backtested on {period}, it was worse than climatology at every lead: use climatology.")]
    else:
        if better:
            templates = [_("Backtested on {period}, it beat climatology {better} ahead.")]
            if similar:
                templates.append(_("At {similar} ahead it was no better: treat those leads as climatology."))
        else:
            templates = [
                _("Backtested on {period}, it was no better than climatology at any lead: treat it as climatology.")
            ]
        if worse:
            templates.append(_("At {worse} ahead it was worse than climatology."))
    return join_sentences([*templates, describe_elapsed_skill(backtest.provenance)]).format(
        period=format_month_range(int(backtest.test.months.min()), int(backtest.test.months.max())),
        better=_format_leads(better),
        similar=_format_leads(similar),
        worse=_format_leads(worse),
    )


def _build_backtest_table(title: str, key_column: Column, scores_by_key: dict[Any, Scores], rule: PassRule) -> Table:
    columns = [
        key_column,
        score_columns.build_skill_column(),
        Column("NSE", "score"),
        *score_columns.build_pass_rate_columns(),
        score_columns.build_coverage_column(),
        score_columns.build_verdict_column(),
    ]
    rows = [
        (
            key,
            scores.skill,
            scores.nse,
            *score_columns.list_pass_rates(scores),
            scores.coverage[-1] / 100,
            score_columns.format_verdict(scores),
        )
        for key, scores in scores_by_key.items()
    ]
    return Table(title, columns, rows, describe_pass_rule(rule))


def build_backtest_by_lead_table(backtest: Backtest, rule: PassRule) -> Table:
    scores_by_lead = compute_scores_by_lead(backtest.test, rule)
    return _build_backtest_table(_("Backtest by lead"), Column(_("Lead"), "integer"), scores_by_lead, rule)


def build_backtest_by_month_table(backtest: Backtest, rule: PassRule, lead: int = 1) -> Table:
    monthly_scores = compute_scores_by_calendar_month(backtest.test.select_lead(lead), rule)
    scores_by_month = {format_month_name(month): scores for month, scores in enumerate(monthly_scores)}
    title = _("Backtest by month, lead {lead}").format(lead=lead)
    return _build_backtest_table(title, Column(_("Month"), "text"), scores_by_month, rule)
