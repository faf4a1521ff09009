"""The test scores of VMD-LSSVM over a grid of K and α, under both protocols."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from hydrogui.core.arrays import FloatArray
from hydrogui.core.parallel import map_parallel
from hydrogui.core.progress import Progress
from hydrogui.core.runoff.evaluation import compare_models, compute_scores
from hydrogui.core.runoff.results import Backtest
from hydrogui.core.runoff.settings import ComparisonSettings
from hydrogui.core.runoff.study.settings import StudySettings
from hydrogui.core.timeseries import StationRecord


@dataclass(frozen=True, eq=False)
class Sensitivity:
    """Arrays are (alphas, mode counts), at lead 1."""

    mode_counts: tuple[int, ...]
    alphas: tuple[float, ...]
    hindcast_nse: FloatArray
    past_only_nse: FloatArray
    past_only_skill: FloatArray


def compute_sensitivity(
    record: StationRecord,
    comparison: ComparisonSettings,
    settings: StudySettings,
    backtests: list[Backtest],
    progress: Progress,
) -> Sensitivity:
    """Repeat the comparison of one station on the grid, extended by the K and α of its VMD-LSSVM `backtests`."""
    station, tuning = backtests[0].station, comparison.setup.tuning
    used = [vmd for backtest in backtests if (vmd := backtest.provenance.decomposition)]
    mode_counts = tuple(sorted({*settings.sensitivity_modes, *(vmd.vmd_mode_count for vmd in used)}))
    alphas = tuple(sorted({*settings.sensitivity_alphas, *(vmd.alpha for vmd in used)}))

    def score_cell(cell: tuple[float, int]) -> tuple[float, float, float]:
        vmd = replace(tuning.settings, alpha=cell[0], modes=cell[1])
        setup = replace(comparison.setup, tuning=replace(tuning, settings=vmd, parameter_source="manual"))
        cell_settings = replace(comparison, stations=(station,), models=("vmd-lssvm",), setup=setup)
        results = compare_models(record, cell_settings).backtests
        scores = {result.protocol: compute_scores(result.test) for result in results if result.model == "vmd-lssvm"}
        return scores["published"].nse, scores["past-only"].nse, scores["past-only"].skill

    cells = map_parallel(score_cell, product(alphas, mode_counts), progress, station)
    return Sensitivity(mode_counts, alphas, *np.transpose(cells).reshape(3, len(alphas), len(mode_counts)))
