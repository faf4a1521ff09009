"""Builds the messages, tables and report of a decomposition, and exports them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hydrogui.core.decomposition import MAX_OVERLAP, DecompositionSettings, StationDecomposition
from hydrogui.core.i18n import _
from hydrogui.core.timeseries import append_unit, format_month
from hydrogui.presentation.chart_data import build_chart_table
from hydrogui.presentation.content import Column, Report, Section, Table
from hydrogui.presentation.datasets import write_dataset
from hydrogui.presentation.decomposition.charts import (
    build_report_figure,
    build_series_chart,
    build_spectra_chart,
    format_component_names,
    format_quantity_label,
)
from hydrogui.presentation.decomposition.datasets import build_decomposition_dataset
from hydrogui.presentation.export import write_report


def describe_warnings(result: StationDecomposition) -> list[str]:
    decomposition, messages = result.decomposition, []
    if not decomposition.converged:
        template = _("VMD did not converge in {count} iterations. Raise the iteration limit, or change K or α.")
        messages.append(template.format(count=decomposition.iterations))
    if overlapping := np.flatnonzero(result.spectra.overlaps >= MAX_OVERLAP).tolist():
        if decomposition.settings.method == "vmd":
            template = _("Modes {pairs} overlap in frequency. Lower K or raise α.")
        else:
            template = _("Modes {pairs} overlap in frequency, so one oscillation may be split between them.")
        messages.append(template.format(pairs=", ".join(f"{k + 1}–{k + 2}" for k in overlapping)))
    if not len(decomposition.modes):
        messages.append(_("The record has too few local extrema to extract a mode."))
    return messages


def describe_chart_legend(result: StationDecomposition) -> list[str]:
    legend = _("★ marks a mode that contains one of the record's main spectral peaks. Each curve has its own scale.")
    if count := int(result.prepared.is_filled.sum()):
        return [legend, _("Missing months, shaded and filled from earlier ones: {count}.").format(count=count)]
    return [legend]


def build_summary_table(result: StationDecomposition) -> Table:
    spectra, unit = result.spectra, result.prepared.series.unit
    columns = (
        Column(_("Component"), "text"),
        Column(_("Period (months)"), tooltip=_("At the component's power-weighted mean frequency.")),
        Column(_("Share of variance"), "percent", _("Of the summed variance of the modes and the residual.")),
        Column(append_unit(_("Peak"), unit), tooltip=_("The largest amplitude in its spectrum.")),
        Column(_("Main frequency"), "text", _("The mode contains one of the record's main spectral peaks.")),
        Column(_("Overlap with next"), "score", _("0 if the two spectra are disjoint, and 1 if they are identical.")),
    )
    mode_count = len(spectra.main)
    rows = [
        (
            name,
            float(spectra.periods[k]),
            float(spectra.shares[k]),
            float(spectra.amplitudes[k].max()),
            "★" if k < mode_count and spectra.main[k] else "",
            float(spectra.overlaps[k]) if k < mode_count - 1 else None,
        )
        for k, name in enumerate(format_component_names(mode_count))
    ]
    return Table(_("Modes, lowest frequency first"), columns, rows)


def _build_values_table(result: StationDecomposition) -> Table:
    prepared, decomposition = result.prepared, result.decomposition
    names = (_("Original record"), *format_component_names(len(decomposition.modes)))
    columns = (Column(_("Month"), "month"), *map(Column, names), Column(_("Filled"), "text"))
    values_by_month = np.vstack([prepared.series.values, decomposition.modes, decomposition.residual]).T.tolist()
    months = zip(prepared.series.months.tolist(), values_by_month, prepared.is_filled, strict=True)
    rows = [(month, *values, _("Filled") if is_filled else "") for month, values, is_filled in months]
    return Table(format_quantity_label(prepared), columns, rows)


def _build_settings_rows(settings: DecompositionSettings) -> list[tuple[str, object]]:
    rows: list[tuple[str, object]] = [(_("Method"), settings.method.upper()), (_("Engine"), settings.engine)]
    if settings.method == "vmd":
        rows += [
            ("τ", settings.tau),
            (_("Tolerance"), settings.tolerance),
            (_("Iteration limit"), settings.max_iterations),
            (_("Initial centres"), settings.initialisation),
            (_("First mode held at zero frequency"), settings.dc),
        ]
    if settings.method == "ceemdan":
        rows += [(_("Trials"), settings.trials), (_("Noise"), settings.noise), (_("Variant"), settings.variant)]
    if settings.method != "vmd":
        rows += [(_("Sifting limit"), settings.max_sifts)]
    return [*rows, (_("Seed"), settings.seed)]


def describe_decomposition(result: StationDecomposition) -> str:
    decomposition, series = result.decomposition, result.prepared.series
    if decomposition.settings.method == "vmd":
        template = _("{station}, {first} to {last}: VMD with K = {count} and α = {alpha:g}, {iterations} iterations.")
    else:
        template = _("{station}, {first} to {last}: {method} with {count} modes.")
    return template.format(
        station=series.name,
        first=format_month(series.start),
        last=format_month(series.end),
        method=decomposition.settings.method.upper(),
        count=len(decomposition.modes),
        alpha=decomposition.settings.alpha,
        iterations=decomposition.iterations,
    )


def build_decomposition_report(results: Sequence[StationDecomposition], failures: Sequence[str] = ()) -> Report:
    sections = [Section(_("Skipped stations"), failures)] if failures else []
    for result in results:
        name, series, spectra = result.prepared.series.name, build_series_chart(result), build_spectra_chart(result)
        paragraphs = [describe_decomposition(result), *describe_warnings(result), *describe_chart_legend(result)]
        figures = [  # the first is the paper's Figure 2
            build_report_figure(spectra, _("{station}: amplitude spectra, each on its own scale"), result),
            build_report_figure(series, _("{station}: record and modes, each on its own scale"), result),
        ]
        sections.append(Section(name, [*paragraphs, build_summary_table(result), *figures]))
        sections.append(Section(_("{station} values").format(station=name), [_build_values_table(result)]))
        sections.append(Section(_("{station} spectra").format(station=name), [build_chart_table(spectra)]))
    return Report(_("Decomposition"), sections, _build_settings_rows(results[0].decomposition.settings))


def write_decompositions(path: Path, results: Sequence[StationDecomposition], failures: Sequence[str] = ()) -> None:
    """Write a workbook if `path` ends in .xlsx, otherwise CSV with empty cells for the modes that a station lacks."""
    if path.suffix.lower() == ".xlsx":
        write_report(path, build_decomposition_report(results, failures))
    else:
        write_dataset(path, build_decomposition_dataset(results))
