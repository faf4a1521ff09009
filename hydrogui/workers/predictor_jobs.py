"""The window's job that suggests a station's predictors."""

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.progress import NULL_PROGRESS, Progress
from hydrogui.core.runoff import ModelSetup
from hydrogui.core.timeseries import StationRecord
lazy from hydrogui.core.runoff import suggest_predictors


def suggest_station_predictors(
    record: StationRecord, station: str, setup: ModelSetup, progress: Progress = NULL_PROGRESS
) -> tuple[str, tuple[str, ...], str]:
    """Return `station`, its suggested predictors, and the reason if there are none."""
    try:
        names = suggest_predictors(record, station, setup)
    except InputError as error:
        return station, (), str(error)
    return station, names, "" if names else _("No series adds significantly to this station's own past.")
