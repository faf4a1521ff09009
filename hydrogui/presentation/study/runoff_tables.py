"""Builds the tables that the runoff study adds to those of the paper."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from hydrogui.core.i18n import _
from hydrogui.core.runoff import PAPER_MODELS, Backtest, ComponentFit, HindcastSettings
from hydrogui.core.runoff.evaluation import compute_scores
from hydrogui.core.runoff.study import BiasSign, StationStudy
from hydrogui.presentation.content import Column, Table, build_text_columns
from hydrogui.presentation.runoff.labels import format_model_name
from hydrogui.presentation.runoff.paper_tables import build_error_columns, describe_error_units, list_errors


def describe_bias_sign(positive_bias: BiasSign) -> str:
    if positive_bias == "overestimate":
        return _("Bias is Σ(forecast − observed) / Σ observed, so a positive bias is an overestimate.")
    return _("Bias is Σ(observed − forecast) / Σ observed, so a positive bias is an underestimate.")


def build_protocols_table(stations: Sequence[StationStudy], positive_bias: BiasSign) -> Table:
    """Put each model's hindcast and past-only test scores side by side."""
    hindcast_group, past_only_group = _("Hindcast"), _("Past-only")
    columns = [
        *build_text_columns(_("Station"), _("Model")),
        *build_error_columns(hindcast_group)[1::2],
        Column(_("Bias") + " (%)", "decimal", group=hindcast_group),
        *build_error_columns(past_only_group),
        Column(_("Bias") + " (%)", "decimal", group=past_only_group),
        Column(_("Skill"), "score", group=past_only_group),
    ]
    bias_sign, rows = (1 if positive_bias == "overestimate" else -1), []
    for station in stations:
        for model, backtest in station.past_only.items():
            hindcast_cells: list[float | None] = [None] * 3
            if hindcast := station.hindcasts.get(model):
                scores = compute_scores(hindcast.test)
                hindcast_cells = [scores.rmse, scores.nse, bias_sign * scores.bias]
            scores = compute_scores(backtest.test)
            past_only_cells = *list_errors(scores), bias_sign * scores.bias, scores.skill
            rows.append((station.name, format_model_name(model), *hindcast_cells, *past_only_cells))
    notes = (
        describe_error_units([station.vmd_hindcast for station in stations]),
        describe_bias_sign(positive_bias),
        _("Skill is the fraction of climatology's quantile loss that the model removes."),
    )
    return Table(_("Table 4. Hindcast and past-only errors in the same test months"), columns, rows, " ".join(notes))


def build_split_table(stations: Sequence[StationStudy]) -> Table:
    training_group, test_group, modes_group = _("Training period"), _("Test period"), _("Number of modes")
    columns = [
        Column(_("Station"), "text"),
        Column(_("From"), "month", group=training_group),
        Column(_("To"), "month", group=training_group),
        Column(_("From"), "month", group=test_group),
        Column(_("To"), "month", group=test_group),
        Column(_("Missing months"), "integer"),
        *(Column(title, "integer", group=modes_group) for title in ("EMD", "CEEMDAN", "VMD", _("VMD, past-only"))),
        Column("α", "general"),
    ]
    rows = []
    for station in stations:
        hindcast, vmd = station.vmd_hindcast, station.decomposition.decomposition.settings
        past_only_vmd = station.past_only["vmd-lssvm"].provenance.decomposition or vmd
        periods = hindcast.provenance.training_start, hindcast.training.months[-1], *hindcast.test.months[[0, -1]]
        counts = [len(station.hindcasts[model].component_fits) - 1 for model in PAPER_MODELS[1:]]
        alpha = vmd.alpha if vmd.alpha == past_only_vmd.alpha else f"{vmd.alpha:g} ({past_only_vmd.alpha:g})"
        gap_count = len(hindcast.provenance.filled_months)
        rows.append((station.name, *map(int, periods), gap_count, *counts, past_only_vmd.vmd_mode_count, alpha))
    note = _("The counts exclude the residual. Missing months are filled from earlier data, and never scored.")
    if any(isinstance(row[-1], str) for row in rows):
        note += " " + _("An α in brackets is the past-only model's.")
    return Table(_("Table S1. Periods and decompositions"), columns, rows, note)


def _name_component_fits(hindcast: Backtest) -> dict[str, ComponentFit]:
    *modes, last = hindcast.component_fits
    last_name = _("Original") if hindcast.model == "lssvm" else _("Residual")
    return {f"IMF{number}": fit for number, fit in enumerate(modes, 1)} | {last_name: last}


def build_hyperparameters_table(stations: Sequence[StationStudy], settings: HindcastSettings) -> Table:
    columns = build_text_columns(_("Station"), _("Component"))
    for model in PAPER_MODELS:
        columns += [Column(title, "general", group=format_model_name(model)) for title in (_("Lags"), "σ", "γ")]
    rows, used_fits = [], []
    for station in stations:
        fits = [_name_component_fits(station.hindcasts[model]) for model in PAPER_MODELS]
        longest = max(fits, key=len)
        for name in (_("Original"), *list(longest)[:-1], _("Residual")):
            row: list[object] = [station.name, name]
            for fit in (model_fits.get(name) for model_fits in fits):
                row += (fit.lag_count, fit.sigma, fit.gamma) if fit and fit.lag_count else (None,) * 3
                used_fits += [fit] if fit and fit.lag_count else []
            rows.append(row)
    sigma_edges, gamma_edges = ((grid[0], grid[-1]) for grid in (settings.sigmas, settings.gammas))
    note = _(
        "Modes are numbered from the lowest frequency. In {edge_count} of the {count} fits, σ or γ is at an end of its "
        "grid."
    ).format(
        edge_count=sum(fit.sigma in sigma_edges or fit.gamma in gamma_edges for fit in used_fits), count=len(used_fits)
    )
    return Table(_("Table S2. The lags, σ and γ chosen for each component (hindcast)"), columns, rows, note)


def build_sensitivity_table(stations: Sequence[StationStudy]) -> Table:
    columns = [
        Column(_("Station"), "text"),
        Column("α", "general"),
        Column("K", "integer"),
        *(Column(title, "score") for title in (_("Hindcast NSE"), _("Past-only NSE"), _("Past-only skill"))),
    ]
    rows = []
    for station in stations:
        if grid := station.sensitivity:
            scores = np.dstack([grid.hindcast_nse, grid.past_only_nse, grid.past_only_skill]).reshape(-1, 3).tolist()
            cells = zip(product(grid.alphas, grid.mode_counts), scores, strict=True)
            rows += [(station.name, *parameters, *values) for parameters, values in cells]
    return Table(_("Test scores of VMD-LSSVM for each K and α"), columns, rows)


def build_training_values_table(stations: Sequence[StationStudy]) -> Table:
    columns = [Column(_("Station"), "text"), Column(_("Month"), "month"), Column(_("Observed"))]
    columns += [Column(format_model_name(model)) for model in PAPER_MODELS]
    rows = []
    for station in stations:
        pairs = station.vmd_hindcast.training
        values = np.column_stack(
            [pairs.observed, *(station.hindcasts[model].training.forecast for model in PAPER_MODELS)]
        )
        rows += [(station.name, month, *row) for month, row in zip(pairs.months.tolist(), values.tolist(), strict=True)]
    return Table(_("Fitted values of the training period (hindcast)"), columns, rows)
