"""The table columns of a test of equal predictive accuracy."""

from hydrogui.core.i18n import _
from hydrogui.presentation.content import Column


def build_test_columns(group: str = "") -> list[Column]:
    """Return the columns of the statistic, the p-value and the adjusted p-value."""
    return [
        Column("DM", "score", group=group),
        *(Column(title, "p_value", group=group) for title in ("p", _("Holm p"))),
    ]
