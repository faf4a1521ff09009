"""Composes the figures of the runoff study from the charts of the Decompose and Compare tabs."""

from collections.abc import Sequence
from dataclasses import replace

from hydrogui.core.i18n import _
from hydrogui.core.runoff import Backtest
from hydrogui.core.runoff.study import StationStudy
from hydrogui.presentation.content import Chart
from hydrogui.presentation.decomposition.charts import build_series_chart, build_spectra_chart
from hydrogui.presentation.figures import Figure, Heatmap, Stack
from hydrogui.presentation.runoff.backtest_charts import build_hydrograph
from hydrogui.presentation.runoff.labels import format_flow_label


def _build_stack(station: StationStudy, chart: Chart) -> Stack:
    is_main = station.decomposition.spectra.main
    labels = [_("Original"), *(f"IMF{k}{'*' * bool(main)}" for k, main in enumerate(is_main, 1)), _("Residual")]
    return Stack(replace(chart, title=f"{station.name}, K = {len(is_main)}"), labels)


def build_decomposition_figures(stations: Sequence[StationStudy]) -> list[Figure]:
    """Build Figure 2. It has room for the modes beside the spectra of one station; otherwise they are Figure S1."""
    spectra, series = [], []
    for station in stations:
        spectra.append(_build_stack(station, build_spectra_chart(station.decomposition)))
        y_label = format_flow_label(station.vmd_hindcast.unit)
        series.append(
            _build_stack(
                station, replace(build_series_chart(station.decomposition), x_label=_("Year"), y_label=y_label)
            )
        )
    legend = _("* marks a mode (IMF) that contains one of the record's main spectral peaks.")
    gap_note = _("Shaded months were missing, and are filled from earlier ones.")
    series_legend = f"{legend} {gap_note}" if any(stack.chart.guides for stack in series) else legend
    label = _("Figure {number}").format(number=2)
    if len(stations) == 1:
        caption = _("VMD of the monthly record: the record and its modes, and their amplitude spectra.")
        return [Figure("figure2", label, f"{caption} {series_legend}", series + spectra)]
    spectra_caption = _("Amplitude spectra of each monthly record and of its VMD modes.")
    series_caption = _("The monthly records and the VMD modes of Figure 2.")
    return [
        Figure("figure2", label, f"{spectra_caption} {legend}", spectra),
        Figure("figureS1", _("Figure {number}").format(number="S1"), f"{series_caption} {series_legend}", series),
    ]


def build_station_hydrograph(backtests: dict[str, Backtest]) -> Chart:
    """The title names the protocol, because a figure is copied out of its context."""
    first = next(iter(backtests.values()))
    template = _("{station}: hindcast") if first.protocol == "published" else _("{station}: past-only")
    chart = build_hydrograph(list(backtests.values()))
    return replace(chart, title=template.format(station=first.station), x_label=_("Month"))


def build_hindcast_figure(stations: Sequence[StationStudy]) -> Figure:
    caption = _("Observed flow and each model's hindcast in the test period. The modes contain the test months.")
    panels = [build_station_hydrograph(station.hindcasts) for station in stations]
    return Figure("figure3", _("Figure {number}").format(number=3), caption, panels)


def build_past_only_figure(stations: Sequence[StationStudy]) -> Figure:
    caption = _("The months of Figure 3, each forecast one month ahead from past data only.")
    panels = [build_station_hydrograph(station.past_only) for station in stations]
    return Figure("figure4", _("Figure {number}").format(number=4), caption, panels)


def build_sensitivity_figure(stations: Sequence[StationStudy]) -> Figure:
    panels = []
    for station in stations:
        grid = station.sensitivity
        assert grid is not None
        ticks = [str(count) for count in grid.mode_counts], [f"{alpha:g}" for alpha in grid.alphas]
        for template, backtests, values in (
            (_("{station}: hindcast"), station.hindcasts, grid.hindcast_nse),
            (_("{station}: past-only"), station.past_only, grid.past_only_nse),
        ):
            vmd = backtests["vmd-lssvm"].provenance.decomposition
            assert vmd is not None
            cell = grid.alphas.index(vmd.alpha), grid.mode_counts.index(vmd.vmd_mode_count)
            panels.append(Heatmap(template.format(station=station.name), _("Modes, K"), "α", *ticks, values, cell))
    caption = _(
        "Test NSE of VMD-LSSVM for each K and α, in the hindcast and from past data only. All panels are shaded on one "
        "scale, from white at 0 to dark at 1. The outlined cell is the setting of this study."
    )
    return Figure("figure5", _("Figure {number}").format(number=5), caption, panels)
