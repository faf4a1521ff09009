"""Builds the tables of the runoff paper in its layout: a row per station and model, and a column group per period."""

from collections.abc import Sequence

from hydrogui.core.i18n import _
from hydrogui.core.runoff import Backtest
from hydrogui.core.runoff.evaluation import Scores, compute_scores
from hydrogui.presentation.content import Column, Table, build_text_columns
from hydrogui.presentation.formatting import format_list, is_missing
from hydrogui.presentation.runoff.labels import STANDARD, format_grade, format_model_name


def build_error_columns(group: str) -> list[Column]:
    formats = {"MAE": "number", "RMSE": "number", "MAPE (%)": "decimal", "NSE": "score"}
    return [Column(title, cell_format, group=group) for title, cell_format in formats.items()]  # type: ignore[arg-type]


def list_errors(scores: Scores) -> list[float]:
    return [scores.mae, scores.rmse, scores.mape, scores.nse]


def describe_error_units(backtests: Sequence[Backtest]) -> str:
    units = {backtest.station: backtest.unit or _("the file's unit") for backtest in backtests}
    texts = set(units.values())
    unit = texts.pop() if len(texts) == 1 else format_list(f"{text} ({station})" for station, text in units.items())
    return _("MAE and RMSE are in {unit}. MAPE excludes months of zero flow.").format(unit=unit)


def build_paper_errors_table(backtests: Sequence[Backtest]) -> Table:
    """Build the paper's Table 1 from `backtests` of one protocol."""
    columns = build_text_columns(_("Station"), _("Model"))
    columns += [*build_error_columns(_("Training period")), *build_error_columns(_("Test period"))]
    rows = [
        (
            backtest.station,
            format_model_name(backtest.model),
            *list_errors(compute_scores(backtest.training)),
            *list_errors(compute_scores(backtest.test.select_lead(1))),
        )
        for backtest in backtests
    ]
    title = _("Table 1. Errors of each model (past-only, lead 1)")
    if backtests[0].protocol == "published":
        title = _("Table 1. Errors of each model (hindcast)")
    return Table(title, columns, rows, describe_error_units(backtests))


def build_paper_groups_table(hindcasts: Sequence[Backtest]) -> Table:
    """Build the paper's Table 2 from the VMD-LSSVM `hindcasts`."""
    columns = [Column(_("Station"), "text")]
    for group in (_("Main-frequency modes"), _("Other modes and residual")):
        columns += [
            Column(_("Modes"), "text", group=group),
            Column(_("Training NSE"), "score", group=group),
            Column(_("Test NSE"), "score", group=group),
            Column(_("Weight"), "score", group=group),
        ]
    rows = []
    for hindcast in hindcasts:
        row: list[object] = [hindcast.station]
        for modes in hindcast.mode_groups:
            row += [format_list(map(str, modes.mode_numbers)) or "–", modes.training_nse, modes.test_nse, modes.weight]
        rows.append(row)
    note = _("A group's weight is its covariance with the test forecast, divided by the variance of that forecast.")
    return Table(_("Table 2. Errors and weights of the two groups of VMD modes (hindcast)"), columns, rows, note)


def build_paper_grades_table(hindcasts: Sequence[Backtest]) -> Table:
    """Grade the test NSE as the paper does. No other table grades a hindcast."""
    grades: dict[str, dict[str, str]] = {}
    for hindcast in hindcasts:
        scores = compute_scores(hindcast.test)
        grade = "–" if is_missing(scores.nse) else format_grade(scores.nse_grade)
        grades.setdefault(hindcast.station, {})[format_model_name(hindcast.model)] = grade
    columns = build_text_columns(_("Station"), *grades[hindcasts[0].station])
    note = _(
        "The paper applies the NSE thresholds of {standard} (A 0.90, B 0.70, C 0.50) to its hindcast. The standard "
        "grades forecasts, which these are not: a hindcast of white noise can earn the same grades."
    ).format(standard=STANDARD)
    rows = [(station, *by_model.values()) for station, by_model in grades.items()]
    return Table(_("The paper's grades of the hindcast: not a grade of forecasts"), columns, rows, note)
