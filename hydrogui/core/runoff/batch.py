"""Parallel execution of one job per station, with failures isolated by station."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from itertools import chain

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.parallel import count_cores, map_parallel
from hydrogui.core.progress import Progress
from hydrogui.core.runoff.cache import evict_oldest
from hydrogui.core.runoff.results import StationFailure
from hydrogui.core.runoff.settings import ComparisonSettings, ForecastSettings
from hydrogui.core.timeseries import StationRecord, StationSeries


@dataclass(frozen=True)
class _StationProgress:
    """Reports one station's progress to `parent` as the mean over all stations, which share `fractions`."""

    parent: Progress
    fractions: dict[str, float]
    station: str

    def report(self, fraction: float, message: str = "") -> None:
        self.fractions[self.station] = max(fraction, self.fractions[self.station])
        self.parent.report(sum(self.fractions.values()) / len(self.fractions), self.station)

    def publish(self, partial: object) -> None:
        self.parent.publish(partial)


def map_stations[Settings: ComparisonSettings | ForecastSettings, Result](
    job: Callable[[StationSeries, Settings, Progress], list[Result]],
    record: StationRecord,
    settings: Settings,
    progress: Progress,
) -> tuple[tuple[Result, ...], tuple[StationFailure, ...]]:
    """Return the concatenated results of `job` and the failed stations. Raises InputError if every station fails."""
    stations = select_job_stations(record, settings)
    # SciPy bundles its own BLAS, which map_parallel can limit to one thread only if it is already loaded.
    import_module("scipy.linalg")
    # Freeing a block this large raises glibc's mmap threshold, so later matrices reuse heap memory.
    bytes(30 * 2**20)
    fractions = dict.fromkeys((station.name for station in stations), 0.0)

    def run_station(station: StationSeries) -> list[Result] | StationFailure:
        station_progress = _StationProgress(progress, fractions, station.name)
        station_progress.report(0)
        outcome: list[Result] | StationFailure
        try:
            outcome = job(station, settings, station_progress)
        except InputError as error:
            outcome = StationFailure(station.name, str(error))
            progress.publish(outcome)
        station_progress.report(1)
        return outcome

    # A multiple of the core count runs one station per core. The remainder runs in sequence, each on all cores.
    parallel_count = len(stations) - len(stations) % count_cores()
    groups = [stations[:parallel_count], *([station] for station in stations[parallel_count:])]
    outcomes = [outcome for group in groups for outcome in map_parallel(run_station, group)]
    evict_oldest()
    failures = tuple(outcome for outcome in outcomes if isinstance(outcome, StationFailure))
    if len(failures) == len(stations):
        raise InputError(_("{file}: {problem}").format(file=record.source, problem=failures[0].message))
    return tuple(result for outcome in outcomes if isinstance(outcome, list) for result in outcome), failures


def select_job_stations(record: StationRecord, settings: ComparisonSettings | ForecastSettings) -> list[StationSeries]:
    """Return the stations that `settings` selects. Raises InputError if it names a series that `record` lacks."""
    setup, available = settings.setup, {series.name for series in record.series}
    inputs = {*setup.predictors, *setup.outlook_names}
    for name in (*settings.stations, *inputs, *chain(*setup.station_predictors.values())):
        if name not in available:
            raise InputError(_("{file} has no series called {name}.").format(file=record.source, name=name))
    names = settings.stations or [station.name for station in record.stations if station.name not in inputs]
    names = [name for name in names if name not in setup.outlook_names]
    if not names:
        raise InputError(_("{file} has no station to forecast.").format(file=record.source))
    return [record[name] for name in names]
