"""The scores of issued forecasts as tables and a reliability chart, each beside climatology's."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from hydrogui.core.i18n import _
from hydrogui.core.runoff.evaluation import INTERVAL_PERCENTS, PassRule, Scores
from hydrogui.core.runoff.issues import StationVerification
from hydrogui.presentation.content import Chart, Column, Table, Trace, build_text_columns
from hydrogui.presentation.runoff import (
    build_skill_column,
    build_verdict_column,
    describe_pass_rule,
    format_grade,
    format_verdict,
)

MIN_GRADED_VALUES = 10

type _ScoreRow = tuple[Sequence[object], Scores, bool]  # the key cells, the scores and whether they pool leads


def _build_score_table(title: str, key_columns: Sequence[Column], rows: Iterable[_ScoreRow], rule: PassRule) -> Table:
    columns = [
        *key_columns,
        _build_count_column(),
        Column(_("Pass rate"), "percent"),
        Column(_("Grade"), "text"),
        Column(_("Climatology's\npass rate"), "percent"),
        Column(_("Climatology's\ngrade"), "text"),
        Column("NSE", "score"),
        Column(_("NSE grade"), "text"),
        Column(_("Climatology's\nNSE"), "score"),
        build_skill_column(),
        build_verdict_column(),
        Column(_("Inside\n10–90 %"), "percent"),
    ]
    note = _("The model's values are scored. NSE and grades need {count} values; pooled leads get no rating.").format(
        count=MIN_GRADED_VALUES
    )
    cells = [(*keys, *_list_score_cells(scores, is_pooled)) for keys, scores, is_pooled in rows if scores.pair_count]
    return Table(title, columns, cells, f"{describe_pass_rule(rule)} {note}")


def _build_count_column() -> Column:
    return Column(_("Count"), "integer", _("The number of issued values that have been observed and scored."))


def _list_score_cells(scores: Scores, is_pooled: bool) -> tuple[object, ...]:
    is_graded = scores.pair_count >= MIN_GRADED_VALUES

    def list_graded_cells(value: float, grade: str) -> tuple[float, str]:
        return value, format_grade(grade) if is_graded and not math.isnan(value) else "–"

    return (
        scores.pair_count,
        *list_graded_cells(scores.pass_rate / 100, scores.pass_grade),
        *list_graded_cells(scores.climatology_pass_rate / 100, scores.climatology_pass_grade),
        *list_graded_cells(scores.nse if is_graded else math.nan, scores.nse_grade),
        scores.climatology_nse if is_graded else math.nan,
        scores.skill,
        format_verdict(scores) if is_graded and not is_pooled else "–",
        scores.coverage[-1] / 100,
    )


def build_station_scores_table(stations: Sequence[StationVerification], rule: PassRule) -> Table:
    rows = []
    for item in stations:
        rows.append(((item.station, _("Headline")), item.score_headline_months(rule), False))
        rows.append(((item.station, _("All leads")), item.score_all_leads(rule), True))
    return _build_score_table(_("By station"), build_text_columns(_("Station"), _("Scope")), rows, rule)


def build_lead_scores_table(stations: Sequence[StationVerification], rule: PassRule) -> Table:
    rows = [
        ((item.station, lead), scores, False) for item in stations for lead, scores in item.score_by_lead(rule).items()
    ]
    return _build_score_table(_("By lead"), [Column(_("Station"), "text"), Column(_("Lead"), "integer")], rows, rule)


def build_year_scores_table(stations: Sequence[StationVerification], rule: PassRule) -> Table:
    rows = [
        ((item.station, year), scores, True) for item in stations for year, scores in item.score_by_year(rule).items()
    ]
    return _build_score_table(_("By year"), [Column(_("Station"), "text"), Column(_("Year"), "integer")], rows, rule)


def build_adjustment_scores_table(stations: Sequence[StationVerification], rule: PassRule) -> Table:
    columns = [
        Column(_("Station"), "text"),
        _build_count_column(),
        Column(_("Model's\nMAE")),
        Column(_("Adjusted\nMAE")),
        Column(_("Unit"), "text"),
        Column(_("Model's\npass rate"), "percent"),
        Column(_("Adjusted\npass rate"), "percent"),
        Column(_("Climatology's\npass rate"), "percent"),
    ]
    rows = []
    for item in stations:
        model, adjusted = item.score_adjustments(rule)
        if model.pair_count:
            rates = (rate / 100 for rate in (model.pass_rate, adjusted.pass_rate, model.climatology_pass_rate))
            rows.append((item.station, model.pair_count, model.mae, adjusted.mae, item.unit, *rates))
    note = _("Only the months that the forecaster adjusted are compared.")
    return Table(_("Adjustments"), columns, rows, f"{note} {describe_pass_rule(rule)}")


def build_reliability_table(stations: Sequence[StationVerification], rule: PassRule) -> Table:
    """Tabulate the coverage of each central interval, issued and climatological."""
    titles = (_("Inside\n{low}–{high} %").format(low=50 - p // 2, high=50 + p // 2) for p in INTERVAL_PERCENTS)
    columns = [*build_text_columns(_("Station"), _("Intervals")), _build_count_column()]
    columns += [Column(title, "percent") for title in titles]
    rows = [
        (item.station, label, scores.pair_count, *(percent / 100 for percent in scores.coverage))
        for item in stations
        for label, scores in zip((_("As issued"), _("Climatology")), item.score_intervals(rule), strict=True)
    ]
    note = _("Reliable intervals contain 20, 40, 60 and 80 % of the observations. Few values give large deviations.")
    return Table(_("Reliability"), columns, rows, note)


def build_reliability_chart(stations: Sequence[StationVerification], rule: PassRule) -> Chart:
    """Plot the coverage over all stations against the nominal coverage."""
    traces = [Trace("", [10, 90], [10, 90], "muted", "dashed")]
    scores_by_source = zip(*(item.score_intervals(rule) for item in stations), strict=True)
    styles = (_("As issued"), "accent"), (_("Climatology"), "climatology")
    for (name, color), all_scores in zip(styles, scores_by_source, strict=False):
        if valid := [scores for scores in all_scores if not math.isnan(scores.coverage[0])]:
            coverage = np.average([s.coverage for s in valid], axis=0, weights=[s.pair_count for s in valid])
            traces.append(Trace(name, INTERVAL_PERCENTS, coverage, color, "points"))
    return Chart(_("Interval reliability"), _("Nominal coverage (%)"), _("Observed coverage (%)"), traces)
