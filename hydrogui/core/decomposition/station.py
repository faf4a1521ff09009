"""Decomposition of a station's series, for the Decompose tab and the `decompose` command."""

from dataclasses import dataclass, replace

from hydrogui.core.arrays import BoolArray
from hydrogui.core.decomposition.methods import Decomposition, decompose
from hydrogui.core.decomposition.settings import DecompositionSettings, SeriesView
from hydrogui.core.decomposition.spectra import Spectra, spectra_of
from hydrogui.core.decomposition.tuning import match_ceemdan_mode_count
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.progress import NULL_PROGRESS, Progress
from hydrogui.core.timeseries import StationSeries, compute_log_anomalies, fill_gaps

_MIN_ANOMALY_MONTHS = 24


@dataclass(frozen=True, eq=False)
class PreparedSeries:
    """A gap-filled series: flows, or the log anomalies that the past-only models use."""

    series: StationSeries
    is_filled: BoolArray
    view: SeriesView


@dataclass(frozen=True, eq=False)
class StationDecomposition:
    prepared: PreparedSeries
    decomposition: Decomposition
    spectra: Spectra


def prepare_series(station: StationSeries, view: SeriesView = "raw") -> PreparedSeries:
    series, is_filled = fill_gaps(replace(station, daily=None))
    if view == "anomaly":
        if len(series.values) < _MIN_ANOMALY_MONTHS:
            message = _("{station} has {count} months, and anomalies need at least {minimum}.")
            raise InputError(message.format(station=series.name, count=len(is_filled), minimum=_MIN_ANOMALY_MONTHS))
        series = replace(series, values=compute_log_anomalies(series), unit="")
    return PreparedSeries(series, is_filled, view)


def decompose_prepared(
    prepared: PreparedSeries,
    settings: DecompositionSettings,
    progress: Progress = NULL_PROGRESS,
    matches_ceemdan: bool = False,
) -> StationDecomposition:
    """With `matches_ceemdan`, `settings.modes` is replaced by the number of modes that CEEMDAN finds."""
    if matches_ceemdan:
        settings = match_ceemdan_mode_count(prepared.series.values, settings)
    decomposition = decompose(prepared.series.values, settings, progress)
    return StationDecomposition(prepared, decomposition, spectra_of(decomposition))


def decompose_station(
    station: StationSeries,
    settings: DecompositionSettings,
    view: SeriesView = "raw",
    progress: Progress = NULL_PROGRESS,
    matches_ceemdan: bool = False,
) -> StationDecomposition:
    return decompose_prepared(prepare_series(station, view), settings, progress, matches_ceemdan)
