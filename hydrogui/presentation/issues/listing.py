"""The issued record as tables: one row per issue and station, or one per issued value."""

import math
from collections.abc import Iterable, Sequence

from hydrogui.core.i18n import N_, _
from hydrogui.core.runoff.evaluation import PassRule
from hydrogui.core.runoff.issues import Adjustment, ForecastIssue, VerifiedIssue, find_successors
from hydrogui.core.timeseries import format_month
from hydrogui.presentation.content import Column, Table, build_text_columns
from hydrogui.presentation.formatting import format_list
from hydrogui.presentation.runoff import describe_pass_rule, format_model_name, format_quantity

_STATUS_LABELS = {"current": N_("In force"), "superseded": N_("Superseded"), "withdrawn": N_("Withdrawn")}
_MAX_LISTED_STATIONS = 6


def _build_key_columns() -> list[Column]:
    number_column = Column(_("No."), "integer", _("The number of the issue."))
    return [Column(_("Station"), "text"), number_column, *build_text_columns(_("Issue date"), _("Status"))]


def _list_key_cells(item: VerifiedIssue) -> tuple[object, ...]:
    return item.issue.station, item.issue.number, item.issue.issue_date, _(_STATUS_LABELS[item.status])


def _sort_newest_first(verified: Iterable[VerifiedIssue]) -> list[VerifiedIssue]:
    return sorted(verified, key=lambda item: -item.issue.number)


def build_issue_table(verified: Sequence[VerifiedIssue]) -> Table:
    """Tabulate each station's headline month in each issue, newest first."""
    columns = [
        *_build_key_columns(),
        Column(_("Headline month"), "month"),
        *map(Column, (_("Forecast"), _("Adjusted"), _("Observed"))),
        *build_text_columns(_("Unit"), _("Comments"), _("Model"), _("Recorded on")),
    ]
    rows = []
    for item in _sort_newest_first(verified):
        index = item.issue.headline_month - item.pairs.months[0]
        values = (float(values[index]) for values in (item.pairs.forecast, item.adjusted_values, item.pairs.observed))
        texts = item.unit, _describe_issue(item), format_model_name(item.issue.forecast.model), item.issue.recorded_date
        rows.append((*_list_key_cells(item), item.issue.headline_month, *values, *texts))
    return Table(_("Issues"), columns, rows)


def describe_adjustment(adjustment: Adjustment, unit: str) -> str:
    return _("{month} adjusted to {value} on {date}: {reason}").format(
        month=format_month(adjustment.month),
        value=format_quantity(adjustment.value, unit),
        date=adjustment.recorded_date,
        reason=adjustment.reason,
    )


def _describe_issue(item: VerifiedIssue) -> str:
    issue, remarks = item.issue, []
    if withdrawal := issue.withdrawal:
        remarks.append(
            _("Withdrawn on {date}: {reason}").format(date=withdrawal.recorded_date, reason=withdrawal.reason)
        )
    remarks += [describe_adjustment(adjustment, issue.forecast.unit) for adjustment in issue.adjustments]
    remarks += [_("Retrospective")] if issue.is_retrospective else []
    remarks += [_("Record revised since")] if item.is_revised else []
    return _("; ").join(remarks)


def build_values_table(verified: Sequence[VerifiedIssue], rule: PassRule) -> Table:
    """Tabulate each issued value beside its observation, newest issue first."""
    columns = [
        *_build_key_columns(),
        Column(_("Month"), "month"),
        Column(_("Lead"), "integer"),
        *map(Column, (_("Forecast"), _("Adjusted"), "P = 90 %", "P = 10 %", _("Observed"))),
        Column(_("Error"), tooltip=_("The model's forecast minus the observation.")),
        *build_text_columns(_("Unit"), _("Result"), _("Reason for adjustment")),
    ]
    rows = []
    for item in _sort_newest_first(verified):
        pairs, keys = item.pairs, _list_key_cells(item)
        arrays = pairs.forecast, item.adjusted_values, *pairs.deciles[:, [0, -1]].T, pairs.observed
        cells = zip(*(values.tolist() for values in (pairs.months, pairs.leads, *arrays)), strict=True)
        for index, (month, *values) in enumerate(cells):
            adjustment, error = item.issue.get_adjustment(month), float(pairs.forecast[index] - pairs.observed[index])
            texts = item.unit, _format_outcome(item, index, rule), adjustment.reason if adjustment else ""
            rows.append((*keys, month, *values, error, *texts))
    return Table(_("Issued values"), columns, rows, describe_pass_rule(rule))


def _format_outcome(item: VerifiedIssue, index: int, rule: PassRule) -> str:
    pairs, row = item.pairs, slice(index, index + 1)
    if not item.is_scored[index]:
        return _("Not scored")
    if math.isnan(pairs.observed[index]):
        return _("Not yet observed")
    rates = (
        rule.compute_pass_rate(pairs.observed[row], values[row], pairs.climatology.ranges[row])
        for values in (pairs.forecast, item.adjusted_values)
    )
    outcomes = [_("Passed") if rate else _("Missed") for rate in rates if not math.isnan(rate)]
    if len(outcomes) == 2:
        return _("{model_result}; adjusted: {adjusted_result}").format(
            model_result=outcomes[0], adjusted_result=outcomes[1]
        )
    return outcomes[0] if outcomes else _("Not scored")


def describe_caveats(verified: Sequence[VerifiedIssue]) -> list[str]:
    """Name the stations whose observations are not the ones that their issues were based on."""
    stations_by_template = {
        _(
            "The record of {stations} has been revised, or is of another gauge, since some of its issues. They are "
            "verified against the present record."
        ): [item.issue.station for item in verified if item.is_revised],
        _(
            "The project no longer has the record of {stations} that some issues were for, or its unit cannot be "
            "converted. Those issues are kept, with the observations that were known."
        ): [item.issue.station for item in verified if not item.has_series],
        _("Some issues for {stations} are retrospective: they were recorded after their first month was observed."): [
            item.issue.station for item in verified if item.issue.is_retrospective
        ],
    }
    return [text.format(stations=_format_stations(names)) for text, names in stations_by_template.items() if names]


def describe_superseded_adjustments(issues: Sequence[ForecastIssue], new_issues: Sequence[ForecastIssue]) -> str:
    """Name the stations at which `new_issues` supersede an adjusted one of `issues`; "" if there is none."""
    successors = find_successors([*issues, *new_issues])
    names = [issue.station for issue in issues if issue.adjustments and successors.get(issue) in new_issues]
    text = _("The adjustments for {stations} stay with the superseded issue. Adjust the new one if they still apply.")
    return text.format(stations=_format_stations(names)) if names else ""


def _format_stations(stations: Iterable[str]) -> str:
    names = list(dict.fromkeys(stations))
    return format_list(names if len(names) <= _MAX_LISTED_STATIONS else [*names[:_MAX_LISTED_STATIONS], "…"])
