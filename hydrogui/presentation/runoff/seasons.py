"""Builds the messages, tables and chart of a season total and of its verification."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from hydrogui.core.i18n import _
from hydrogui.core.runoff import DECILES, SeasonForecast, SeasonScores
from hydrogui.core.runoff.evaluation import PassRule
from hydrogui.core.timeseries import append_unit, format_month
from hydrogui.presentation.content import Chart, Column, Table, Trace
from hydrogui.presentation.formatting import format_cell
from hydrogui.presentation.runoff.forecasts import (
    build_period_table,
    describe_period,
    format_period_months,
    format_quantity,
)
from hydrogui.presentation.runoff.labels import describe_pass_rule, format_flow_label


def describe_season(season: SeasonForecast) -> str:
    """Describe the total, the months already observed, and the probability of exceeding the season's volume."""
    total = season.total
    sentences = [describe_period(_("Mean flow") if total.is_mean else _("Total runoff"), total)]
    if total.observed_month_count:
        last_observed = format_month(total.first_month + total.observed_month_count - 1)
        sentences.append(_("The months up to {month} are already observed.").format(month=last_observed))
    return " ".join([*sentences, describe_volume_probability(season)]).strip()


def describe_volume_probability(
    season: SeasonForecast, format_volume: Callable[[float, str], str] = format_quantity
) -> str:
    if not season.volume or np.isnan(season.volume_probability):
        return ""
    probability = format_cell(season.volume_probability, Column("", "percent"))
    volume = format_volume(season.volume.value, season.volume.unit)
    return _("The probability of exceeding {volume} is {probability}.").format(volume=volume, probability=probability)


def describe_season_skill(scores: SeasonScores | None) -> str:
    if scores is None or np.isnan(scores.skill):
        return _("This total could not be verified on at least five past years, so its skill is unknown.")
    verdict = {
        "better": _("Over {count} past years, the total issued at this time of year was better than climatology."),
        "similar": _(
            "Over {count} past years, the total issued at this time of year was no better than climatology: "
            "treat it as climatology."
        ),
        "worse": _("Over {count} past years, the total issued at this time of year was worse than climatology."),
    }[scores.verdict]
    details = _("NSE {nse} (climatology {climatology_nse}); pass rate {passed:.0f} % (climatology {reference:.0f} %).")
    nse, climatology_nse = (
        f"{value:z.2f}".replace("-", "−") if np.isfinite(value) else "–"
        for value in (scores.nse, scores.climatology_nse)
    )
    return f"{verdict} {details}".format(
        count=len(scores.observed),
        nse=nse,
        climatology_nse=climatology_nse,
        passed=scores.pass_rate,
        reference=scores.climatology_pass_rate,
    )


def build_exceedance_chart(season: SeasonForecast, color: str) -> Chart:
    total, percents, decile_percents = season.total, np.arange(2, 99), 100 - 100 * DECILES[::-1]
    traces = [
        Trace(_("Past years"), decile_percents, total.past_deciles[::-1], "muted", "dashed"),
        Trace(_("Forecast"), percents, np.quantile(total.samples, 1 - percents / 100), color),
    ]
    # As guides, the labels of these two lines would often overlap.
    levels = (_("Normal"), total.normal, "accent"), (_("Volume to exceed"), season.volume_in_total_unit, "third")
    traces += [Trace(name, [0, 100], [y, y], key, "dashed") for name, y, key in levels if np.isfinite(y)]
    x_label, y_label = _("Exceedance probability (%)"), format_flow_label(total.unit)
    return Chart("", x_label, y_label, traces)


def build_season_table(season: SeasonForecast) -> Table:
    periods = dict.fromkeys([season.total, season.in_display_unit])
    rows = [([append_unit(_("Mean") if period.is_mean else _("Total"), period.unit)], period) for period in periods]
    table = build_period_table(format_period_months(season.total), [Column(_("Quantity"), "text")], rows)
    if not season.volume:
        return table
    title = f"> {format_quantity(season.volume.value, season.volume.unit)}"
    column = Column(title, "percent", _("The probability of exceeding the threshold."))
    first_row, *other_rows = table.rows
    cells = [(*first_row, season.volume_probability), *((*row, None) for row in other_rows)]
    return replace(table, columns=[*table.columns, column], rows=cells)


def build_season_backtest_table(season: SeasonForecast, rule: PassRule) -> Table:
    """Tabulate each backtest year's total. It has no rows if the season could not be verified."""
    titles = append_unit(_("Observed"), season.total.unit), _("Forecast"), _("Climatology")
    rows = []
    if scores := season.scores:
        columns = scores.last_months, scores.observed, scores.forecast, scores.climatology
        rows = list(zip(*(column.tolist() for column in columns), strict=True))
    header = [Column(_("Last month"), "month"), *map(Column, titles)]
    return Table(_("Backtest of the season total"), header, rows, describe_pass_rule(rule))
