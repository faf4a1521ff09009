"""The score columns that several tables share."""

import math

from hydrogui.core.i18n import N_, _
from hydrogui.core.runoff import SeasonScores
from hydrogui.core.runoff.evaluation import Scores
from hydrogui.presentation.content import Column

_VERDICT_LABELS = {"better": N_("Better"), "similar": N_("Unproven"), "worse": N_("Worse")}


def build_skill_column() -> Column:
    tooltip = _(
        "Quantile skill score: the fraction of climatology's error removed. 0 equals climatology; 1 is perfect."
    )
    return Column(_("Skill"), "score", tooltip)


def build_pass_rate_columns() -> list[Column]:
    """Build the columns of `list_pass_rates`. A pass rate means little without climatology's."""
    return [
        Column(_("Pass rate"), "percent", _("The share of months within the permissible error.")),
        Column(_("Climatology's"), "percent", _("The pass rate of climatology, the mean of the preceding 30 years.")),
    ]


def list_pass_rates(scores: Scores | SeasonScores) -> list[float]:
    return [scores.pass_rate / 100, scores.climatology_pass_rate / 100]


def build_coverage_column() -> Column:
    return Column(_("In 10–90 %"), "percent", _("Coverage of the 10–90 % prediction interval; ideally 80 %."))


def build_verdict_column() -> Column:
    tooltip = _("Against climatology. Better is claimed only if it is significant, allowing for the number of rows.")
    return Column(_("Rating"), "text", tooltip)


def format_verdict(scores: Scores | SeasonScores) -> str:
    return "" if math.isnan(scores.skill) else _(_VERDICT_LABELS[scores.verdict])
