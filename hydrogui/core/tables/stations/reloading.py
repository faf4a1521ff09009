"""Read the files of a project again, without a user to answer questions."""

from dataclasses import replace
from pathlib import Path

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.progress import NULL_PROGRESS, Progress, ProgressRange
from hydrogui.core.tables.errors import AmbiguousInputError
from hydrogui.core.tables.options import OutlierPolicy
from hydrogui.core.tables.stations.combining import add_file, inherit_names, raise_for_name_conflicts
from hydrogui.core.tables.stations.reader import read_station_data
from hydrogui.core.tables.stations.station_data import StationData
from hydrogui.core.tables.stations.station_file import StationFile


def reload_files(
    data: StationData, outliers: OutlierPolicy | None = None, progress: Progress = NULL_PROGRESS
) -> tuple[StationData, list[InputError]]:
    """Reload each file with its options, keeping names and edits. A file that fails keeps its saved series.

    `outliers` answers for values far above the record that the previous import did not have.
    """
    errors, files = [], [file for file in data.files if file.path]
    for index, previous in enumerate(files):
        try:
            file_progress = ProgressRange(progress, index / len(files), (index + 1) / len(files))
            file = inherit_names(_read_file(previous, outliers, file_progress), previous)
            raise_for_name_conflicts(data, file, previous)
            data = add_file(data, file, previous)
        except AmbiguousInputError as error:
            message = _("{question} To answer, open the project in the window and press Reload on the Data tab.")
            errors.append(error if error.option == "outliers" else InputError(message.format(question=error.text)))
        except InputError as error:
            errors.append(error)
    return data, errors


def _read_file(previous: StationFile, outliers: OutlierPolicy | None, progress: Progress) -> StationFile:
    path, options = Path(previous.path), previous.options
    if not path.is_file():
        message = _("{file} was not found. Put it back, or replace or remove it on the project's Data tab.")
        raise InputError(message.format(file=path))
    (file,) = read_station_data(path, replace(options, outliers=options.outliers or outliers), progress).files
    if file.has_new_outliers(previous) and file.options.outliers != outliers:  # the saved answer was for other values
        (file,) = read_station_data(path, replace(options, outliers=outliers), progress).files
    return file
