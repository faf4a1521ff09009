"""Builds charts of the components of a decomposition and of their spectra, stacked in horizontal lanes."""

from dataclasses import replace
from itertools import chain, cycle

import numpy as np

from hydrogui.core.arrays import FloatArray
from hydrogui.core.decomposition import PreparedSeries, StationDecomposition
from hydrogui.core.i18n import _
from hydrogui.core.timeseries import append_unit
from hydrogui.presentation.content import Chart, Guide, Trace
from hydrogui.presentation.palette import COLOR_CYCLE

_LANE_HEIGHT = 0.84  # as a fraction of the lane spacing
_FLAT_TOLERANCE = 1e-9  # relative to the largest |value|; a smaller range is rounding error and is drawn flat


def format_quantity_label(prepared: PreparedSeries) -> str:
    if prepared.view == "anomaly":
        return _("Anomaly (standard deviations)")
    return append_unit(_("Flow"), prepared.series.unit)


def format_component_names(mode_count: int) -> list[str]:
    return [*(_("Mode {number}").format(number=k + 1) for k in range(mode_count)), _("Residual")]


def _build_component_traces(x: FloatArray, record: FloatArray, components: FloatArray) -> list[Trace]:
    mode_count = len(components) - 1
    names = [_("Original record"), *format_component_names(mode_count)]
    colors = ["observed", *["accent"] * mode_count, "muted"]
    return [Trace(name, x, y, color) for name, y, color in zip(names, [record, *components], colors, strict=True)]


def build_series_chart(result: StationDecomposition) -> Chart:
    """Plot the record, modes and residual unscaled, with gap-filled months shaded."""
    series, decomposition = result.prepared.series, result.decomposition
    gap_edges = np.flatnonzero(np.diff(np.r_[0, result.prepared.is_filled, 0])) + series.start - 0.5
    gap_guides = [Guide("x", start, color="warning", end=end) for start, end in gap_edges.reshape(-1, 2)]
    components = np.vstack([decomposition.modes, decomposition.residual])
    traces = _build_component_traces(series.months.astype(float), series.values, components)
    title = _("{station}: {method} modes").format(station=series.name, method=decomposition.settings.method.upper())
    return Chart(title, _("Month"), format_quantity_label(result.prepared), traces, gap_guides, "month")


def build_spectra_chart(result: StationDecomposition) -> Chart:
    spectra = result.spectra
    traces = _build_component_traces(12 * spectra.frequencies, spectra.record, spectra.amplitudes)
    y_label = append_unit(_("Amplitude"), result.prepared.series.unit)
    return Chart(_("Amplitude spectra"), _("Frequency (cycles/year)"), y_label, traces)


def format_lane_names(result: StationDecomposition) -> list[str]:
    """Return the name of each lane, with a star for main-frequency modes."""
    names = format_component_names(len(result.spectra.main))
    for k in np.flatnonzero(result.spectra.main):
        names[k] = f"★ {names[k]}"
    return [_("Original record"), *names]


def format_lane_statistics(result: StationDecomposition) -> list[str]:
    """Return a header, then the period and variance share of each component."""
    periods, shares = result.spectra.periods, result.spectra.shares
    texts = [f"{format_period(period)} · {100 * share:.0f} %" for period, share in zip(periods, shares, strict=True)]
    return [_("Period · share"), *texts]


def format_period(months: float) -> str:
    if not np.isfinite(months):
        return "–"
    if months < 24:
        return _("{months:.1f} mo").format(months=months)
    return _("{years:.1f} yr").format(years=months / 12)


def build_stacked_chart(chart: Chart, labels: list[str], result: StationDecomposition) -> Chart:
    """Min-max scale trace i of `chart` into a lane centered on y = −i, and shade the lanes of main-frequency modes."""
    min_range = _FLAT_TOLERANCE * float(np.abs(result.prepared.series.values).max())
    traces = []
    for lane, trace in enumerate(chart.traces):
        y = np.asarray(trace.y)
        low, high = y.min(), y.max()
        heights = (y - low) / (high - low) - 0.5 if high - low > min_range else np.zeros(len(y))
        traces.append(replace(trace, y=_LANE_HEIGHT * heights - lane))
    main_modes = np.flatnonzero(result.spectra.main)
    highlights = [Guide("y", -k - 1.47, color="persistence", end=-k - 0.53) for k in main_modes]
    ticks = [(-float(lane), text) for lane, text in enumerate(labels)]
    return replace(chart, traces=traces, guides=[*chart.guides, *highlights], y_ticks=ticks)


def build_report_figure(chart: Chart, title: str, result: StationDecomposition) -> Chart:
    """Stack `chart` with one color per mode, because Office charts identify lanes by legend and not by tick label."""
    names = format_lane_names(result)
    stacked_chart = build_stacked_chart(chart, names, result)
    traces = [
        replace(trace, name=name, color=color if trace.color == "accent" else trace.color)
        for trace, name, color in zip(stacked_chart.traces, names, chain([""], cycle(COLOR_CYCLE)), strict=False)
    ]
    return replace(stacked_chart, title=title.format(station=result.prepared.series.name), traces=traces)
