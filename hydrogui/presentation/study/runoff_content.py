"""Assembles the sections of the runoff study."""

from collections.abc import Sequence
from dataclasses import replace

from hydrogui.core.i18n import _
from hydrogui.core.runoff.study import RunoffStudy, StationStudy
from hydrogui.presentation.chart_data import build_chart_table
from hydrogui.presentation.content import Report, Section, Table
from hydrogui.presentation.decomposition import describe_warnings
from hydrogui.presentation.decomposition.charts import build_series_chart, build_spectra_chart
from hydrogui.presentation.figures import Figure
from hydrogui.presentation.formatting import join_sentences
from hydrogui.presentation.runoff import comparison, labels, paper_tables, reports, verdict
from hydrogui.presentation.study import runoff_figures, runoff_tables
from hydrogui.presentation.study.directory import StudyContent, number_table
from hydrogui.presentation.study.runoff_methods import describe_methods

_MIN_POWERFUL_TEST_MONTHS = 60


def describe_station_findings(station: StationStudy) -> str:
    past_only = _("From past data only: {verdict}")
    return join_sentences(
        [
            verdict.describe_best_hindcast(list(station.hindcasts.values())),
            past_only.format(verdict=verdict.describe_best_model(list(station.past_only.values()))[0]),
        ]
    )


def build_runoff_content(study: RunoffStudy) -> StudyContent:
    stations, settings = study.stations, study.comparison.settings
    hindcasts = [hindcast for station in stations for hindcast in station.hindcasts.values()]
    decomposition_figure, *supplementary_figures = runoff_figures.build_decomposition_figures(stations)
    sections: list[tuple[str, Sequence[str | Table | Figure]]] = [
        (_("Findings"), _describe_findings(study)),
        (_("Methods"), describe_methods(study)),
        (
            _("The paper's results"),
            [
                decomposition_figure,
                runoff_figures.build_hindcast_figure(stations),
                paper_tables.build_paper_errors_table(hindcasts),
                paper_tables.build_paper_groups_table([station.vmd_hindcast for station in stations]),
                number_table(3, paper_tables.build_paper_grades_table(hindcasts)),
            ],
        ),
        (
            _("Past-only results"),
            [
                runoff_figures.build_past_only_figure(stations),
                runoff_tables.build_protocols_table(stations, study.settings.positive_bias),
            ],
        ),
        (_("Significance"), _build_significance_tables(study)),
        (
            _("Sensitivity to K and α"),
            [runoff_figures.build_sensitivity_figure(stations)] if study.settings.sensitivity else [],
        ),
        (
            _("Supplement"),
            [
                runoff_tables.build_split_table(stations),
                runoff_tables.build_hyperparameters_table(stations, settings.hindcast),
                *supplementary_figures,
            ],
        ),
    ]
    caveat = _("Hindcasts have seen the test period. Only the past-only results are forecasts.")
    report = Report(
        _("Monthly runoff study: VMD-LSSVM"), _build_data_sections(study), _build_settings_rows(study), caveat
    )
    return StudyContent(report, [(title, items) for title, items in sections if items])


def _describe_findings(study: RunoffStudy) -> list[str]:
    paragraphs = [labels.describe_hindcast_caveat(), *map(describe_station_findings, study.stations)]
    if (count := min(len(station.vmd_hindcast.test.months) for station in study.stations)) < _MIN_POWERFUL_TEST_MONTHS:
        template = _("With {count} test months only a large difference is significant. A longer test can show more.")
        paragraphs.append(template.format(count=count))
    for station in study.stations:
        if warnings := describe_warnings(station.decomposition):
            paragraphs.append(f"{station.name}: {join_sentences(warnings)}")
    skipped = _("{station} was skipped. {cause}")
    return paragraphs + [skipped.format(station=item.station, cause=item.message) for item in study.comparison.failures]


def _build_significance_tables(study: RunoffStudy) -> list[Table]:
    """Split the tests by protocol, so that each table fits the page."""
    table = verdict.build_significance_table(study.comparison.backtests)
    (_keys, keys), (_hindcast, tests), *_past_only = table.list_column_groups()
    hindcast = table.select_columns(range(tests.stop))
    rows = [row for row in hindcast.rows if row[keys.stop - 1] != labels.format_model_name("climatology")]
    hindcast = replace(hindcast, title=_("Significance of the differences in the hindcast"), rows=rows)
    past_only = table.select_columns([*range(keys.stop), *range(tests.stop, len(table.columns))])
    past_only = replace(past_only, title=_("Significance of the past-only differences"), note=_("See Table 5."))
    return [number_table(5, hindcast), number_table(6, past_only)]


def _build_data_sections(study: RunoffStudy) -> list[Section]:
    stations = study.stations
    hydrographs = [
        runoff_figures.build_station_hydrograph(backtests)
        for station in stations
        for backtests in (station.hindcasts, station.past_only)
    ]
    sections = [
        Section(_("Test period"), [comparison.build_test_values_table(study.comparison.backtests)]),
        Section(_("Training period"), [runoff_tables.build_training_values_table(stations)]),
        Section(_("Hydrographs"), hydrographs),
    ]
    for title, build_chart in ((_("Modes"), build_series_chart), (_("Spectra"), build_spectra_chart)):
        charts = {station.name: build_chart(station.decomposition) for station in stations}
        tables = [
            replace(build_chart_table(chart), title=f"{name} · {chart.y_label}") for name, chart in charts.items()
        ]
        sections.append(Section(title, tables))
    if study.settings.sensitivity:
        sections.insert(0, Section(_("Sensitivity to K and α"), [runoff_tables.build_sensitivity_table(stations)]))
    return sections


def _build_settings_rows(study: RunoffStudy) -> list[tuple[str, object]]:
    settings = study.comparison.settings
    bias_labels = {"overestimate": _("Overestimate"), "underestimate": _("Underestimate")}
    return [
        (_("File"), study.comparison.source),
        *labels.build_setup_rows(settings.setup),
        (_("Test period"), reports.describe_test_period(settings)),
        *reports.build_hindcast_rows(settings.hindcast),
        (_("A positive bias is"), bias_labels[study.settings.positive_bias]),
    ]
