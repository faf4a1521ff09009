"""Runs the comparison of a study, and derives the other results from it."""

from dataclasses import dataclass, replace

from hydrogui.core.decomposition import StationDecomposition, decompose_station
from hydrogui.core.progress import NULL_PROGRESS, Progress, ProgressRange
from hydrogui.core.runoff.evaluation import compare_models
from hydrogui.core.runoff.evaluation.split import truncate_to_month
from hydrogui.core.runoff.features import select_model_flows
from hydrogui.core.runoff.results import Backtest, Comparison
from hydrogui.core.runoff.settings import PAPER_MODELS, ComparisonSettings
from hydrogui.core.runoff.study.sensitivity import Sensitivity, compute_sensitivity
from hydrogui.core.runoff.study.settings import StudySettings
from hydrogui.core.timeseries import StationRecord


@dataclass(frozen=True, eq=False)
class StationStudy:
    name: str
    hindcasts: dict[str, Backtest]  # by model
    past_only: dict[str, Backtest]  # by model, with the baselines
    decomposition: StationDecomposition  # the one that the VMD-LSSVM hindcast used
    sensitivity: Sensitivity | None

    @property
    def vmd_hindcast(self) -> Backtest:
        return self.hindcasts["vmd-lssvm"]


@dataclass(frozen=True, eq=False)
class RunoffStudy:
    settings: StudySettings
    comparison: Comparison
    stations: tuple[StationStudy, ...]


def run_study(
    record: StationRecord,
    comparison_settings: ComparisonSettings,
    settings: StudySettings,
    progress: Progress = NULL_PROGRESS,
) -> RunoffStudy:
    """Compare the paper's four models at lead 1 under both protocols, whatever `comparison_settings` selects."""
    comparison_settings = replace(
        comparison_settings, models=PAPER_MODELS, protocol="published", lead_count=1, issue_day=None
    )
    split = 0.3 if settings.sensitivity else 1.0
    comparison = compare_models(record, comparison_settings, ProgressRange(progress, 0, split))
    stations, share = [], (1 - split) / len(comparison.stations)
    for index, name in enumerate(comparison.stations):
        station_progress = ProgressRange(progress, split + index * share, split + (index + 1) * share)
        stations.append(_study_station(name, record, comparison, settings, station_progress))
    return RunoffStudy(settings, comparison, tuple(stations))


def _study_station(
    name: str, record: StationRecord, comparison: Comparison, settings: StudySettings, progress: Progress
) -> StationStudy:
    backtests = [backtest for backtest in comparison.backtests if backtest.station == name]
    hindcasts, past_only = (
        {backtest.model: backtest for backtest in backtests if backtest.protocol == protocol}
        for protocol in ("published", "past-only")
    )
    vmd_backtests, vmd = (
        [hindcasts["vmd-lssvm"], past_only["vmd-lssvm"]],
        hindcasts["vmd-lssvm"].provenance.decomposition,
    )
    assert vmd is not None
    record = truncate_to_month(record, comparison.settings.test_to)
    series = select_model_flows(record[name], comparison.settings.setup)
    sensitivity = None
    if settings.sensitivity:
        sensitivity = compute_sensitivity(record, comparison.settings, settings, vmd_backtests, progress)
    return StationStudy(name, hindcasts, past_only, decompose_station(series, vmd), sensitivity)
