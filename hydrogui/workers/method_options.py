"""Validation of the decomposition and hindcast options: one that would have no effect is rejected."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from hydrogui.core.errors import InputError
from hydrogui.core.i18n import _
from hydrogui.core.timeseries import Month, to_month

_ALL_METHODS = ("vmd", "emd", "ceemdan")
_METHODS_BY_OPTION = {
    **dict.fromkeys(("alpha", "suggest", "tau", "tolerance", "max_iterations", "initialisation", "dc"), ("vmd",)),
    **dict.fromkeys(("trials", "noise", "variant", "seed"), ("ceemdan",)),
    "max_sifts": ("emd", "ceemdan"),
}
_HINDCAST_OPTIONS = ("lags", "sigmas", "gammas")


def list_unused_options(options: Mapping[str, Any]) -> list[str]:
    """Return the names of the options that have no effect on the decomposition that `options` selects."""
    method = options["method"] or "vmd"
    methods = {method, "ceemdan"} if options["modes"] == "ceemdan" else {method}
    has_random_centers = method == "vmd" and options["initialisation"] == "random"
    names = [name for name, applicable in _METHODS_BY_OPTION.items() if methods.isdisjoint(applicable)]
    return [name for name in names if not (name == "seed" and has_random_centers)]


def validate_decompose_options(options: Mapping[str, Any], method: str) -> None:
    unused = {name: _METHODS_BY_OPTION[name] for name in list_unused_options(options)}
    if options["modes"] == "ceemdan" and method != "vmd":
        raise InputError(_("--modes ceemdan applies only to VMD, not to --method {method}.").format(method=method))
    _reject_given_options(options, unused, f"--method {method}")


def validate_model_options(options: Mapping[str, Any], models: Collection[str], matches_ceemdan: bool) -> None:
    """`matches_ceemdan` is whether CEEMDAN sets VMD's number of modes."""
    # `best` accepts every option, so that scripts written when it decomposed keep working, with a warning.
    methods = set(_ALL_METHODS) if "best" in models else {model.removesuffix("-lssvm") for model in models}
    if matches_ceemdan and "vmd" in methods:
        methods.add("ceemdan")
    selection = f"--models {','.join(models)}"
    _reject_given_options(options, _list_unused_model_options(methods), selection)
    if options.get("protocol") != "published":
        if name := _find_given_option(options, _HINDCAST_OPTIONS):
            raise InputError(_("{option} applies only to --protocol published.").format(option=name))
    elif not any(model.endswith("lssvm") for model in models):
        message = _("--protocol published applies only to the LSSVM models, not to {selection}.")
        raise InputError(message.format(selection=selection))


def describe_ignored_options(options: Mapping[str, Any], models: Collection[str]) -> list[str]:
    """Return a warning for each given option that is accepted with the model `best`, but that no model uses."""
    methods = {model.removesuffix("-lssvm") for model in models}
    unused = _list_unused_model_options(methods | {"ceemdan"} if "vmd" in methods else methods)
    return _describe_given_options(options, unused, f"--models {','.join(models)}")


def _list_unused_model_options(methods: set[str]) -> dict[str, tuple[str, ...]]:
    applicable = _METHODS_BY_OPTION | {"modes": ("vmd",), "engine": _ALL_METHODS}
    return {name: names for name, names in applicable.items() if methods.isdisjoint(names)}


def _reject_given_options(options: Mapping[str, Any], unused: Mapping[str, tuple[str, ...]], selection: str) -> None:
    if messages := _describe_given_options(options, unused, selection):
        raise InputError(messages[0])


def _describe_given_options(
    options: Mapping[str, Any], unused: Mapping[str, tuple[str, ...]], selection: str
) -> list[str]:
    """`unused` maps an option's name to the methods to which it applies."""
    message = _("{option} has no effect with {selection}: it applies only to {methods}.")
    return [
        message.format(option=option, selection=selection, methods=", ".join(methods).upper())
        for name, methods in unused.items()
        if (option := _find_given_option(options, [name]))
    ]


def _find_given_option(options: Mapping[str, Any], names: Iterable[str]) -> str | None:
    """Return the command spelling of the first of `names` that has a value."""
    given = (name for name in names if options.get(name) is not None and options[name] is not False)
    return next((f"--{name.replace('_', '-')}" for name in given), None)


def parse_month_option(value: object, option: str) -> Month | None:
    if value is None:
        return None
    if not (match := re.fullmatch(r"(\d{4})-(0?[1-9]|1[0-2])", str(value).strip())):
        raise InputError(_("{option} takes a month such as 1999-01, not {text}.").format(option=option, text=value))
    return to_month(int(match[1]), int(match[2]))


def parse_number(text: str) -> int | float | str:
    """Return `text` as a number, or unchanged if it is none; the settings that receive it validate it."""
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        return text


def parse_number_list(text: str) -> tuple[Any, ...]:
    return tuple(parse_number(item) for item in re.split(r"[,，、\s]+", text) if item)
