"""Describes the occurrences of alarms."""

from collections.abc import Sequence
from dataclasses import dataclass

from hydrogui.core.dosing import AlarmRecord
from hydrogui.core.dosing.plant import Plant
from hydrogui.core.i18n import N_, _
from hydrogui.presentation.content import Column, Table, build_text_columns
from hydrogui.presentation.dosing.alarms import ALARM_LABELS, describe_alarm

_PRIORITY_LABELS = {1: N_("High"), 2: N_("Medium"), 3: N_("Low")}
_PRIORITY_TONES = {1: "error", 2: "warning", 3: "warning"}


@dataclass(frozen=True)
class AlarmSummary:
    title: str
    check: str  # what the operator should check
    state: str
    tone: str


def summarize_alarm(plant: Plant, record: AlarmRecord) -> AlarmSummary:
    (event, check), priority = describe_alarm(plant, record.alarm), record.alarm.priority
    if record.cleared:
        template = _("Over, not acknowledged · from {raised:%m-%d %H:%M} to {cleared:%m-%d %H:%M}")
        return AlarmSummary(event, "", template.format(raised=record.raised, cleared=record.cleared), "")
    template = _("{priority} priority · since {raised:%m-%d %H:%M} · {state}")
    state = _("acknowledged") if record.acknowledged else _("not acknowledged")
    state = template.format(priority=_(_PRIORITY_LABELS[priority]), raised=record.raised, state=state)
    return AlarmSummary(event, check, state, _PRIORITY_TONES[priority])


def summarize_monitor_failure(cause: str) -> AlarmSummary:
    title = _("Monitoring has stopped: {cause}").format(cause=cause)
    return AlarmSummary(title, _("Dose by the plant's own instruments."), _("Retrying every ten seconds"), "error")


def build_alarm_table(plant: Plant, records: Sequence[AlarmRecord]) -> Table:
    columns = [
        Column(_("Raised"), "time"),
        Column(_("Cleared"), "time"),
        *build_text_columns(_("Priority"), _("Alarm"), _("What happened")),
        Column(_("Acknowledged"), "time"),
        Column(_("Operator"), "text"),
    ]
    rows = [
        (
            record.raised,
            record.cleared,
            _(_PRIORITY_LABELS[record.alarm.priority]),
            _(ALARM_LABELS[record.alarm.code]),
            describe_alarm(plant, record.alarm)[0],
            record.acknowledged,
            record.operator,
        )
        for record in records
    ]
    return Table(_("Alarm history"), columns, rows)
