"""Builds charts from the backtests of one station under one evaluation protocol."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from hydrogui.core.i18n import _
from hydrogui.core.runoff import BASELINES, Backtest, ForecastPairs
from hydrogui.core.runoff.evaluation import (
    INTERVAL_PERCENTS,
    compute_scores,
    compute_scores_by_calendar_month,
    compute_scores_by_lead,
)
from hydrogui.core.timeseries import append_unit
from hydrogui.presentation.content import Chart, Guide, Trace, TraceStyle
from hydrogui.presentation.runoff.labels import format_flow_label, format_model_name, format_protocol_name

_ZERO_LINE = (Guide("y", 0),)


def select_pairs(backtest: Backtest, lead: int, training: bool) -> ForecastPairs:
    """Return the pairs of the training period, or those of the test period at `lead`."""
    return backtest.training if training else backtest.test.select_lead(lead)


def _select_pairs_by_model(backtests: Sequence[Backtest], lead: int, training: bool) -> dict[str, ForecastPairs]:
    """Omit the baselines, which would clutter the chart, unless there is no other model."""
    selected = [backtest for backtest in backtests if backtest.model not in BASELINES] or backtests
    return {backtest.model: select_pairs(backtest, lead, training) for backtest in selected}


def _build_model_trace(model: str, x: ArrayLike, y: ArrayLike, style: TraceStyle = "line") -> Trace:
    return Trace(format_model_name(model), x, y, model, style)


def _build_identity_line(maximum: float) -> Trace:
    return Trace("", [0, maximum], [0, maximum], "muted", "dashed")


def build_hydrograph(backtests: Sequence[Backtest], lead: int = 1, training: bool = False) -> Chart:
    """Build the paper's Figure 3, with the 10–90 % prediction interval if there is only one model."""
    by_model, first = _select_pairs_by_model(backtests, lead, training), backtests[0]
    traces = [_build_model_trace(model, pairs.months, pairs.forecast) for model, pairs in by_model.items()]
    model, longest = max(by_model.items(), key=lambda item: len(item[1].months))
    traces.append(Trace(_("Observed"), longest.months, longest.observed))
    if len(by_model) == 1 and np.isfinite(longest.deciles).any():
        traces.insert(0, Trace("10–90 %", longest.months, longest.deciles[:, 0], model, "band", longest.deciles[:, -1]))
    return Chart(format_protocol_name(first.protocol), "", format_flow_label(first.unit), traces, x_kind="month")


def build_scatter_chart(backtests: Sequence[Backtest], lead: int = 1, training: bool = False) -> Chart:
    by_model, first = _select_pairs_by_model(backtests, lead, training), backtests[0]
    traces = [_build_model_trace(model, pairs.observed, pairs.forecast, "points") for model, pairs in by_model.items()]
    traces.append(_build_identity_line(max(np.nanmax(pairs.observed, initial=0) for pairs in by_model.values())))
    x_label, y_label = append_unit(_("Observed"), first.unit), append_unit(_("Forecast"), first.unit)
    return Chart(format_protocol_name(first.protocol), x_label, y_label, traces)


def build_residual_chart(backtests: Sequence[Backtest], lead: int = 1, training: bool = False) -> Chart:
    by_model, first = _select_pairs_by_model(backtests, lead, training), backtests[0]
    traces = [
        _build_model_trace(model, pairs.months, pairs.forecast - pairs.observed) for model, pairs in by_model.items()
    ]
    y_label = append_unit(_("Forecast − observed"), first.unit)
    return Chart(format_protocol_name(first.protocol), "", y_label, traces, _ZERO_LINE, "month")


def build_skill_by_lead_chart(backtests: Sequence[Backtest]) -> Chart:
    traces = []
    for backtest in backtests:
        if backtest.model != "climatology" or len(backtests) == 1:
            name = format_model_name(backtest.model) if len(backtests) > 1 else ""
            skills = [scores.skill for scores in compute_scores_by_lead(backtest.test).values()]
            traces.append(Trace(name, range(len(skills)), skills, backtest.model, "bars"))
    categories = [str(lead) for lead in range(1, int(backtests[0].test.leads.max()) + 1)]
    return Chart(_("Skill by lead"), _("Lead (months)"), _("Skill"), traces, _ZERO_LINE, "category", categories)


def build_skill_by_month_chart(backtest: Backtest, lead: int = 1) -> Chart:
    skills = [scores.skill for scores in compute_scores_by_calendar_month(backtest.test.select_lead(lead))]
    traces = [Trace("", range(12), skills, backtest.model, "bars")]
    title = _("Skill by month, lead {lead}").format(lead=lead)
    return Chart(title, _("Target month"), _("Skill"), traces, _ZERO_LINE, "calendar")


def build_reliability_chart(backtest: Backtest, lead: int = 1) -> Chart:
    """Plot the observed coverage of each prediction interval against its nominal coverage."""
    coverage = compute_scores(backtest.test.select_lead(lead)).coverage
    traces = [_build_identity_line(100), Trace("", INTERVAL_PERCENTS, coverage, backtest.model, "points")]
    title = _("Interval reliability, lead {lead}").format(lead=lead)
    return Chart(title, _("Nominal coverage (%)"), _("Observed coverage (%)"), traces)
