"""The input of the runoff commands: station files, or one project, whose settings are the options' defaults."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, fields, is_dataclass, replace
from pathlib import Path
from typing import Any

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.progress import NULL_PROGRESS, Progress, ProgressRange
from hydrogui.core.tables import ReadOptions
from hydrogui.core.tables.stations import StationData, StationFile, combine_files, read_station_data
from hydrogui.workers.display_options import build_display_settings
from hydrogui.workers.method_options import list_unused_options
from hydrogui.workers.options import Options, build_model_settings, build_settings
lazy from hydrogui.core.runoff import ComparisonSettings, DisplaySettings, ForecastSettings
lazy from hydrogui.core.runoff.evaluation import PassRule
lazy from hydrogui.storage.project_file import load_project
lazy from hydrogui.storage.project_state import ProjectState

_PROJECT_SUFFIX = ".hydrogui"  # importing it from `storage` would slow every command's start-up
_FIELDS_BY_OPTION = {
    "leads": ("lead_count",),
    "training": ("training_period", "training_start"),
    "predictors": ("predictors", "station_predictors", "suggests_predictors"),
    "outlook": ("outlook", "station_outlooks"),
    "headline_month": ("headline_month", "headline_offset"),
}

type _OptionalProject = ProjectState | None  # `dataclass` would evaluate this annotation, and import the whole engine


@dataclass(frozen=True, eq=False)
class StationInput:
    data: StationData
    project: _OptionalProject = None

    @property
    def pass_rule(self) -> PassRule:
        return self.project.pass_rule if self.project else PassRule()

    def build_model_settings[T: (ComparisonSettings, ForecastSettings)](
        self, settings_type: type[T], options: Options
    ) -> T:
        if self.project is None:
            return build_model_settings(settings_type, self.data.record, options)
        state = self.project.forecast if settings_type is ForecastSettings else self.project.comparison
        saved = replace(state.settings, setup=self.project.effective_setup)
        if isinstance(saved, ComparisonSettings) and (options["test_from"] or options["test_months"]):
            saved = replace(saved, test_from=None, test_months=None)  # either replaces the other's saved value
        settings = build_model_settings(settings_type, self.data.record, options, saved)
        return _override_fields(saved, settings, {"stations", "include_backtest", *_list_given_fields(options)})

    def build_display_settings(self, stations: Sequence[str], options: Options) -> DisplaySettings:
        if self.project is None:
            return build_display_settings(self.data.record, stations, options)
        saved = self.project.forecast.display_settings
        if options["area"] is None and len(stations) == 1:
            options = {**options, "area": saved.areas_km2.get(stations[0]) or None}
        display = build_display_settings(self.data.record, stations, options)
        if display.unit not in ("", saved.unit):
            saved = replace(saved, thresholds={})  # they are in the saved unit
        return _override_fields(saved, display, _list_given_fields(options))

    def build_decomposition_options(self, options: Options) -> Options:
        if self.project is None:
            return options
        tuning = self.project.tuning
        saved = asdict(tuning.settings) | {"anomalies": tuning.view == "anomaly"}
        if options["suggest"]:
            saved |= {"method": "vmd", "modes": None, "alpha": None}
        elif (options["method"] or tuning.settings.method) != "vmd":
            saved["modes"] = None  # the saved count applies to VMD only
        elif tuning.parameter_source == "ceemdan":
            saved["modes"] = "ceemdan"
        given = {name: value for name, value in options.items() if _is_given(value)}
        return {**options, **saved, **dict.fromkeys(list_unused_options(saved | given)), **given}


def is_project_path(path: Path) -> bool:
    return path.suffix.lower() == _PROJECT_SUFFIX


def read_station_input(paths: Sequence[Path], options: Options, progress: Progress = NULL_PROGRESS) -> StationInput:
    """Read and combine station files, or load the data of a project as they were saved."""
    if not any(map(is_project_path, paths)):
        return StationInput(combine_files(read_station_files(paths, options, progress), options["same_name"]))
    path = next(filter(is_project_path, paths))
    if len(paths) > 1:
        message = _("{file} is a project, and must be the only input. Add other files to it on the Data tab.")
        raise InputError(message.format(file=path.name))
    for name in (*(field.name for field in fields(ReadOptions)), "same_name"):
        if _is_given(options.get(name)) and options[name] not in ("", []):
            message = _("{option} does not apply to {file}: a project has the import settings of each of its files.")
            raise InputError(message.format(option="--" + name.replace("_", "-"), file=path.name))
    project = load_project(path)
    return StationInput(require_station_data(project, path), project)


def read_station_files(
    paths: Sequence[Path], options: Options, progress: Progress = NULL_PROGRESS
) -> list[StationFile]:
    """Read each of `paths` once, even if it is listed twice."""
    read_options, paths = build_settings(ReadOptions, options), list({path.resolve(): path for path in paths}.values())
    ranges = (ProgressRange(progress, index / len(paths), (index + 1) / len(paths)) for index in range(len(paths)))
    return [read_station_data(path, read_options, part).files[0] for path, part in zip(paths, ranges, strict=True)]


def require_station_data(project: ProjectState, path: Path) -> StationData:
    if project.station_data is None:
        raise InputError(_("{file} has no station data. Add a file to it on the Data tab.").format(file=path.name))
    return project.station_data


def _is_given(value: object) -> bool:
    return value is not None and value is not False


def _list_given_fields(options: Options) -> set[str]:
    names = (name for name, value in options.items() if _is_given(value))
    return {field for name in names for field in _FIELDS_BY_OPTION.get(name, (name,))}


def _override_fields(saved: Any, built: Any, given_fields: Collection[str]) -> Any:
    """Return the dataclass `saved` with the fields of `built` that are in `given_fields` or are not the default."""
    default, changes = type(built)(), {}
    for field in fields(built):
        value, default_value = getattr(built, field.name), getattr(default, field.name)
        if is_dataclass(default_value):
            changes[field.name] = _override_fields(getattr(saved, field.name), value, given_fields)
        elif field.name in given_fields or value != default_value:
            changes[field.name] = value
    return replace(saved, **changes)
