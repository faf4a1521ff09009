"""States whether a model's predictions still hold, and how a retrained model compares with the old one."""

from hydrogui.core.dosing import MIN_PERIOD, ModelComparison, OutletCheck, PredictionCheck
from hydrogui.core.dosing.model import NOMINAL_COVERAGE
from hydrogui.core.i18n import N_, _
from hydrogui.presentation.content import Column, Table, build_text_columns
from hydrogui.presentation.dosing import labels
from hydrogui.presentation.formatting import format_list

_CHECK_TEMPLATES = {
    "holds": (N_("The model's predictions still hold from {start} to {end}."), "good"),
    "degraded": (
        N_(
            "The model's predictions no longer hold from {start} to {end}, for: {measures}. Check those sensors, then "
            "retrain on the Recent weeks page of the Dosing tab, or with “hydrogui dosing retrain”."
        ),
        "warning",
    ),
    "too-few": (
        N_("The predictions cannot be checked without {days} days of readings that the model was not trained on."),
        "info",
    ),
}
_COMPARISON_TEMPLATES = {
    "better": (N_("From {start} to {end}, the new model predicts better than the old one."), "good"),
    "similar": (N_("From {start} to {end}, the new model predicts about as well as the old one."), "good"),
    "worse": (N_("From {start} to {end}, the new model predicts worse than the old one."), "warning"),
    "too-few": (N_("From {start} to {end}, there are too few outlet readings to compare the models."), "warning"),
}


def describe_prediction_check(check: PredictionCheck) -> tuple[str, str]:
    """Return a message and its tone."""
    template, tone = _CHECK_TEMPLATES[check.finding]
    measures = format_list(labels.format_column_name(check.plant, column) for column in check.degraded_columns)
    return _(template).format(
        start=check.start.date(), end=check.end.date(), measures=measures, days=MIN_PERIOD.days
    ), tone


def describe_comparison(comparison: ModelComparison) -> tuple[str, str]:
    """Return a message and its tone."""
    template, tone = _COMPARISON_TEMPLATES[comparison.finding]
    return _(template).format(start=comparison.start.date(), end=comparison.end.date()), tone


def build_prediction_check_table(check: PredictionCheck) -> Table | None:
    columns = [Column(_("Measure"), "text"), *_build_score_columns(), Column(_("Median error when tested"))]
    rows = [
        [labels.format_column_title(check.plant, column), *_list_scores(outlet), check.test_errors.get(column)]
        for column, outlet in check.outlets.items()
    ]
    note = _("Predictions at the applied doses, in steps that the model was not trained on.")
    return Table(_("Recent predictions"), columns, rows, note) if rows else None


def build_comparison_table(comparison: ModelComparison) -> Table | None:
    models = {_("Old"): comparison.old, _("New"): comparison.new}
    rows = [
        [labels.format_column_title(comparison.plant, column), name, *_list_scores(scores[column])]
        for column in comparison.new
        for name, scores in models.items()
    ]
    note = _("Neither model had been trained on these steps. The new one was refitted on them afterwards.")
    columns = [*build_text_columns(_("Measure"), _("Model")), *_build_score_columns()]
    return Table(_("The new model against the old"), columns, rows, note) if rows else None


def _build_score_columns() -> list[Column]:
    return [
        Column(_("Readings"), "integer"),
        Column(_("Median error")),
        Column(_("Median bias"), tooltip=_("Predicted minus measured")),
        Column(_("Coverage of {nominal:.0%} interval").format(nominal=NOMINAL_COVERAGE), "percent"),
    ]


def _list_scores(outlet: OutletCheck) -> list[float]:
    return [outlet.reading_count, outlet.error, outlet.bias, outlet.coverage]
