"""The forecaster's adjustment and the withdrawal of issues. Neither can improve the score of an observed month."""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.runoff.issues.history import find_successors
from hydrogui.core.runoff.issues.observations import get_last_observed_month, index_observations
from hydrogui.core.runoff.issues.records import Adjustment, ForecastIssue, Withdrawal
from hydrogui.core.timeseries import Month, StationRecord, format_month

_MAX_REASON_LENGTH = 1000


def select_issues(
    issues: Sequence[ForecastIssue], number: int | None = None, stations: Collection[str] = ()
) -> list[ForecastIssue]:
    """Return the `stations` (by default all) of issue `number` (by default the latest that has any of them)."""
    if not issues:
        raise InputError(_("Nothing has been issued in this project yet."))
    if number is None:
        number = max((issue.number for issue in issues if issue.station in stations), default=issues[-1].number)
    if not (selected := [issue for issue in issues if issue.number == number]):
        message = _("There is no issue number {number}. The latest is number {latest}.")
        raise InputError(message.format(number=number, latest=issues[-1].number))
    names = [issue.station for issue in selected]
    for station in stations:
        if station not in names:
            message = _("Issue {number} has no station named {name}. Its stations: {names}.")
            raise InputError(message.format(number=number, name=station, names="; ".join(names[:12])))
    return [issue for issue in selected if not stations or issue.station in stations]


def adjust_issue(
    issues: Sequence[ForecastIssue],
    target: ForecastIssue,
    record: StationRecord | None,
    month: Month,
    value: float,
    reason: str,
    today: date,
) -> tuple[ForecastIssue, ...]:
    """Add the forecaster's `value`, in the issue's unit, for a month of `target` that has not been observed."""
    fields = {"number": target.number, "station": target.station, "month": format_month(month)}
    months = target.forecast.months.tolist()
    if target.withdrawal or target in find_successors(issues):
        message = _("Issue {number} for {station} is withdrawn or superseded, so it cannot be adjusted.")
        raise InputError(message.format(**fields))
    if month not in months:
        message = _("Issue {number} for {station} covers {first} to {last}, not {month}.")
        raise InputError(message.format(**fields, first=format_month(months[0]), last=format_month(months[-1])))
    if month <= _find_last_known_month(target, record):
        message = _("{month} has been observed at {station}, so its forecast can no longer be adjusted.")
        raise InputError(message.format(**fields))
    if not 0 <= value < math.inf:
        raise InputError(_("The adjusted value must be a number of at least 0, not {value}.").format(value=value))
    if month == months[0] and value < (minimum := target.forecast.elapsed_flow):
        message = _("The days of {month} observed at {station} already amount to {minimum}, which exceeds {value:g}.")
        raise InputError(message.format(**fields, minimum=f"{minimum:.6g} {target.forecast.unit}".strip(), value=value))
    adjustment = Adjustment(int(month), float(value), _normalize_reason(reason), today.isoformat())
    adjusted = replace(target, adjustments=(*target.adjustments, adjustment))
    return tuple(adjusted if issue is target else issue for issue in issues)


def withdraw_issues(
    issues: Sequence[ForecastIssue],
    targets: Collection[ForecastIssue],
    record: StationRecord | None,
    reason: str,
    today: date,
) -> tuple[ForecastIssue, ...]:
    """Mark `targets` as withdrawn. Their months that are already observed remain in the scores."""
    reason = _normalize_reason(reason)
    if all(target.withdrawal for target in targets):
        raise InputError(_("Issue {number} is already withdrawn.").format(number=next(iter(targets)).number))
    successors = find_successors(issues)
    for target in targets:
        if target in successors:
            message = _(
                "Issue {number} for {station} has been superseded by issue {latest}, so it cannot be withdrawn."
            )
            raise InputError(
                message.format(number=target.number, station=target.station, latest=successors[target].number)
            )
    return tuple(
        replace(issue, withdrawal=Withdrawal(reason, today.isoformat(), _find_last_known_month(issue, record)))
        if issue in targets and issue.withdrawal is None
        else issue
        for issue in issues
    )


def _find_last_known_month(issue: ForecastIssue, record: StationRecord | None) -> Month:
    month = get_last_observed_month(index_observations(record), issue.station, issue.forecast.last_observed_month)
    return max([month, *(int(series.end) for series in issue.archived_series)])


def _normalize_reason(reason: str) -> str:
    if not (text := " ".join(reason.split())) or len(text) > _MAX_REASON_LENGTH:
        message = _("Give a reason of 1 to {limit} characters. It is stored with the issue.")
        raise InputError(message.format(limit=_MAX_REASON_LENGTH))
    return text
