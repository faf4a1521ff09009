"""Conversion of the options that the commands and the Python API share into engine settings.

Error messages spell options as the commands do; the API rewrites them as keyword arguments.
"""

import re
from collections.abc import Mapping
from dataclasses import fields
from datetime import datetime
from typing import Any

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.timeseries import StationRecord, to_month
from hydrogui.workers.input_options import parse_issue_options, resolve_input_options
from hydrogui.workers.method_options import parse_month_option, validate_decompose_options, validate_model_options
lazy from hydrogui.core.decomposition import DecompositionSettings, DecompositionTuning, ParameterSource
lazy from hydrogui.core.dosing import CleaningSettings, TrainingSettings
lazy from hydrogui.core.runoff import HindcastSettings, ModelSetup
lazy from hydrogui.core.tables.stations import select_stations

type Options = Mapping[str, Any]  # by option name, with underscores; None selects the default


def build_settings[Settings](settings_type: type[Settings], options: Options) -> Settings:
    """Build the dataclass `settings_type` from the options that are named like its fields."""
    values = {field.name: options.get(field.name) for field in fields(settings_type)}  # type: ignore[arg-type]
    frozen = {name: tuple(value) if type(value) is list else value for name, value in values.items()}
    return settings_type(**{name: value for name, value in frozen.items() if value is not None})


def build_decomposition_settings(options: Options) -> DecompositionSettings:
    settings = _build_method_settings(options)
    if options["suggest"] and (settings.method != "vmd" or options["modes"] or options["alpha"]):
        raise InputError(_("--suggest chooses K and α for VMD. Omit --modes, --alpha and any other --method."))
    validate_decompose_options(options, settings.method)
    return settings


def _build_method_settings(options: Options) -> DecompositionSettings:
    modes = None if options["modes"] == "ceemdan" else options["modes"]
    return build_settings(DecompositionSettings, {**options, "modes": modes})


def build_model_settings[Settings](
    settings_type: type[Settings], record: StationRecord, options: Options, saved: Any = None
) -> Settings:
    """Build `ComparisonSettings` or `ForecastSettings`, resolving the station and predictor names in `record`.

    `saved` is the settings of a project, against which the options are validated.
    """
    saved = saved or settings_type()
    tuning, training = (
        _build_tuning(options, saved.setup.tuning.parameter_source),
        _parse_training(options["training"] or "automatic"),
    )
    inputs = resolve_input_options(record, options)
    setup = ModelSetup(tuning, **training, **inputs)
    stations = select_stations(record, options["station"] or (), [*setup.predictors, *setup.outlook_names])
    resolved = {
        "stations": [station.name for station in stations],
        "models": options["models"] and [model.lower() for model in options["models"]],
        "lead_count": options["leads"],
        "include_backtest": options.get("backtest"),
        "setup": setup,
        **dict.fromkeys(("basin", "issue_date", "headline_month")),  # unparsed options of the same names
        **parse_issue_options(options),
        "hindcast": build_settings(HindcastSettings, options),
        "test_from": parse_month_option(options.get("test_from"), "--test-from"),
        "test_to": parse_month_option(options.get("test_to"), "--test-to"),
    }
    settings: Any = build_settings(settings_type, {**options, **resolved})
    models = settings.models if options["models"] else saved.models
    protocol = options.get("protocol") or getattr(saved, "protocol", None)
    validate_model_options({**options, "protocol": protocol}, models, tuning.parameter_source == "ceemdan")
    return settings


def build_training_settings(options: Options, test_from: datetime | None) -> TrainingSettings:
    cleaning = CleaningSettings(bool(options["three_sigma"]))
    return build_settings(TrainingSettings, {**options, "test_from": test_from, "cleaning": cleaning})


def parse_date_option(text: str | None, option: str) -> datetime | None:
    """Parse an ISO date or time, allowing slashes, unpadded fields and a bare `YYYY-MM`."""
    if text is None:
        return None
    padded = re.sub(r"(?<![\d.])\d(?!\d)", r"0\g<0>", text.strip().replace("/", "-"))
    try:
        return datetime.fromisoformat(f"{padded}-01" if re.fullmatch(r"\d{4}-\d\d", padded) else padded)
    except ValueError as error:
        message = _('{option}: "{text}" is not a date. Write it like 2024-07-01 or "2024-07-01 08:00".')
        raise InputError(message.format(option=option, text=text)) from error


def _build_tuning(options: Options, source: ParameterSource) -> DecompositionTuning:
    """`source` applies unless an option changes it. The published protocol takes K from CEEMDAN by default."""
    modes, has_alpha = options["modes"], options["alpha"] is not None
    if source == "default" and options.get("protocol") == "published":
        source = "ceemdan"
    if options["suggest"]:
        if modes is not None or has_alpha:
            raise InputError(_("--suggest chooses K and α. Omit --modes and --alpha."))
        source = "suggested"
    elif modes is not None:
        source = "ceemdan" if modes == "ceemdan" else "manual"
    elif has_alpha and source != "ceemdan":
        source = "manual"
    return DecompositionTuning(_build_method_settings(options), parameter_source=source)


def _parse_training(text: str) -> dict[str, Any]:
    """Return the `ModelSetup` fields that `--training` sets."""
    if text in ("automatic", "whole"):
        return {"training_period": text}
    if not (match := re.fullmatch(r"(\d{4})(?:-(0?[1-9]|1[0-2]))?", text)):
        message = _("--training takes automatic, whole or a month such as 1990-01, not {text}.")
        raise InputError(message.format(text=text))
    return {"training_period": "from", "training_start": to_month(int(match[1]), int(match[2] or 1))}
