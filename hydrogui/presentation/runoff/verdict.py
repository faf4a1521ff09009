"""Ranks the models of a comparison, and reports which of their differences are significant."""

import math
from collections.abc import Sequence
from itertools import groupby

from hydrogui.core.i18n import _
from hydrogui.core.runoff import BASELINES, Backtest, EvaluationProtocol
from hydrogui.core.runoff.evaluation import (
    ModelDifferences,
    compute_model_differences,
    compute_scores,
    compute_scores_at_lead,
    list_outperformed_models,
)
from hydrogui.core.significance import MIN_PAIR_COUNT, SIGNIFICANCE_LEVEL, AccuracyTest
from hydrogui.presentation.content import Table, build_text_columns
from hydrogui.presentation.formatting import format_list, join_sentences
from hydrogui.presentation.runoff.labels import describe_elapsed_skill, format_model_name
from hydrogui.presentation.significance import build_test_columns


def _select_protocol(backtests: Sequence[Backtest], protocol: EvaluationProtocol) -> list[Backtest]:
    return [backtest for backtest in backtests if backtest.protocol == protocol]


def describe_best_model(backtests: Sequence[Backtest], lead: int = 1) -> tuple[str, bool]:
    """Return a message naming the most skillful past-only model of one station, and whether it beat climatology."""
    past_only = _select_protocol(backtests, "past-only")
    candidates = [
        (model_scores, backtest)
        for backtest in past_only
        if backtest.model != "climatology"
        if math.isfinite((model_scores := compute_scores_at_lead(backtest.test, lead)).skill)
    ]
    if not candidates:
        return _("The test period has too few observed or varying months to rank the models."), False
    scores, best = max(candidates, key=lambda candidate: candidate[0].skill)
    differences = compute_model_differences(past_only, "pinball", lead)
    # The Forecast tab's test must also pass, so that this verdict never claims more.
    beats_climatology = scores.beats_climatology and "climatology" in list_outperformed_models(differences, best.model)
    if beats_climatology:
        template = _(
            "{model} did best at {station} at lead {lead}, and beat climatology: skill {skill:.2f}, NSE {nse:.2f}."
        )
    elif scores.verdict == "worse":
        template = _(
            "{model} did best at {station} at lead {lead}, but was worse than climatology: "
            "skill {skill:.2f}, NSE {nse:.2f}."
        )
    else:
        template = _(
            "{model} did best at {station} at lead {lead}, but was not clearly better than climatology: "
            "skill {skill:.2f}, NSE {nse:.2f}."
        )
    model = format_model_name(best.model)
    message = template.format(model=model, station=best.station, lead=lead, skill=scores.skill, nse=scores.nse)
    elapsed_note = describe_elapsed_skill(best.provenance) if lead == 1 else ""
    return join_sentences([message, elapsed_note, _describe_advantage(differences, best.model)]), beats_climatology


def describe_best_hindcast(backtests: Sequence[Backtest]) -> str:
    hindcasts = _select_protocol(backtests, "published")
    scores = {hindcast.model: compute_scores(hindcast.test) for hindcast in hindcasts}
    if not (ranked := [model for model in scores if math.isfinite(scores[model].nse)]):
        return ""
    best = max(ranked, key=lambda model: scores[model].nse)
    template = _("In the hindcast at {station}, {model} had the highest NSE, {nse:.2f}.")
    message = template.format(station=hindcasts[0].station, model=format_model_name(best), nse=scores[best].nse)
    return join_sentences([message, _describe_advantage(compute_model_differences(hindcasts, "squared"), best)])


def _describe_advantage(differences: ModelDifferences, model: str) -> str:
    """Describe the tests of `model` against the other models that are not baselines, if there are any."""
    tests = {pair: test for pair, test in differences.items() if model in pair and set(pair).isdisjoint(BASELINES)}
    if not tests:
        return ""
    if max(test.pair_count for test in tests.values()) < MIN_PAIR_COUNT:
        return _("The test period is too short for a significance test.")
    if outperformed := list_outperformed_models(tests, model):
        template = _("It was significantly better than {models} (Diebold–Mariano test).")
        return template.format(models=format_list(map(format_model_name, outperformed)))
    return _("It was not significantly better than any other model (Diebold–Mariano test).")


def build_significance_table(backtests: Sequence[Backtest], lead: int = 1) -> Table:
    """Build one row per station and pair of models. `backtests` are ordered by station."""
    groups = [_("Past-only, squared error"), _("Past-only, quantile loss")]
    has_hindcast = lead == 1 and bool(_select_protocol(backtests, "published"))
    groups[:0] = [_("Hindcast, squared error")] * has_hindcast
    rows = []
    for station, group in groupby(backtests, lambda backtest: backtest.station):
        past_only = _select_protocol(station_backtests := list(group), "past-only")
        families = [compute_model_differences(past_only, loss, lead) for loss in ("squared", "pinball")]
        if hindcasts := _select_protocol(station_backtests, "published") * has_hindcast:
            families.insert(0, compute_model_differences(hindcasts, "squared"))
        for pair in families[-1]:
            tests = [family.get(pair, AccuracyTest(0)) for family in families]
            values = (value for test in tests for value in (test.statistic, test.p_value, test.adjusted_p_value))
            rows.append((station, *map(format_model_name, pair), *values))
    columns = build_text_columns(_("Station"), _("Model A"), _("Model B"))
    columns += [column for group_title in groups for column in build_test_columns(group_title)]
    note = _(
        "Two-sided Diebold–Mariano tests with the small-sample correction of Harvey, Leybourne and Newbold. A negative "
        "DM favours model A. Holm's p allows for the number of tests, separately among the models and against "
        "climatology; a difference is significant if it is below {level:g}."
    ).format(level=SIGNIFICANCE_LEVEL)
    return Table(_("Significance of the differences between models"), columns, rows, note)
