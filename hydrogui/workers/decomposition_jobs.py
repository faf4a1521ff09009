"""Decomposition of a batch of stations."""

from collections.abc import Sequence
from pathlib import Path

from hydrogui.core.decomposition import StationDecomposition, decompose_prepared, prepare_series, suggest
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.parallel import map_parallel
from hydrogui.core.progress import NULL_PROGRESS, Progress
from hydrogui.core.timeseries import StationSeries
from hydrogui.workers.options import Options, build_decomposition_settings


def decompose_stations(
    stations: Sequence[StationSeries], source: str | Path, options: Options, progress: Progress = NULL_PROGRESS
) -> tuple[list[StationDecomposition], list[str]]:
    """Return the decompositions, and a message per failed station. If all fail, raise an error that names `source`."""
    settings = build_decomposition_settings(options)

    def try_decompose(station: StationSeries) -> StationDecomposition | str:
        try:
            prepared = prepare_series(station, "anomaly" if options["anomalies"] else "raw")
            tuned = suggest(prepared.series.values, settings=settings).settings if options["suggest"] else settings
            station_progress = progress if len(stations) == 1 else NULL_PROGRESS
            return decompose_prepared(prepared, tuned, station_progress, options["modes"] == "ceemdan")
        except InputError as error:
            return _("{station} was not decomposed. {cause}").format(station=station.name, cause=error)

    outcomes = map_parallel(try_decompose, stations, progress)
    results = [outcome for outcome in outcomes if isinstance(outcome, StationDecomposition)]
    failures = [outcome for outcome in outcomes if isinstance(outcome, str)]
    if not results:
        raise InputError(f"{source}: {failures[0]}")
    return results, failures
