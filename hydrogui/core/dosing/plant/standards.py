"""Drinking-water standards, loaded from TOML files that users can copy and edit."""

from dataclasses import dataclass
from pathlib import Path
from typing import Required, TypedDict

import numpy as np

from hydrogui.core.arrays import BoolArray, FloatArray
from hydrogui.core.directories import ensure_user_directory
from hydrogui.core.errors import InputError
from hydrogui.core.i18n import N_, _
from hydrogui.core.resources import RESOURCES_DIRECTORY
from hydrogui.core.toml_file import Number, open_toml

DEFAULT_STANDARD = "GB 5749-2022"
MEASURES = {  # label, unit
    "turbidity": (N_("Turbidity"), "NTU"),
    "settled_turbidity": (N_("Settled turbidity"), "NTU"),
    "ph": (N_("pH"), ""),
    "chlorine": (N_("Free chlorine"), "mg/L"),
    "aluminium": (N_("Aluminium"), "mg/L"),
    "other": (N_("Other measure"), ""),
}
_LimitTable = TypedDict("_LimitTable", dict.fromkeys(("min", "max", "share", "never_above"), Number), total=False)  # type: ignore[misc]
_DOCUMENT_KEYS = {"name": Required[str], "checked": str} | dict.fromkeys(MEASURES, _LimitTable)
_StandardDocument = TypedDict("_StandardDocument", _DOCUMENT_KEYS, total=False)  # type: ignore[misc]


@dataclass(frozen=True)
class Limit:
    min: float | None = None
    max: float | None = None
    share: float | None = None  # the fraction of readings that must meet `max`; None means all
    never_above: float | None = None  # for reports; advice aims to meet `max` at every step

    def __post_init__(self) -> None:
        if self.min is not None and self.max is not None and self.min >= self.max:
            message = _("The lower limit {low:g} must be below the upper limit {high:g}.")
            raise InputError(message.format(low=self.min, high=self.max))
        if self.share is not None and not 0 < self.share <= 1:
            raise InputError(_("A limit's share must be above 0 and at most 1, not {share:g}.").format(**vars(self)))

    @property
    def is_set(self) -> bool:
        return self.min is not None or self.max is not None

    @property
    def bounds(self) -> tuple[float, float]:
        return (-np.inf if self.min is None else self.min, np.inf if self.max is None else self.max)

    def is_met_by(self, values: FloatArray) -> BoolArray:
        return (values >= self.bounds[0]) & (values <= self.bounds[1])


@dataclass(frozen=True)
class Standard:
    name: str
    verification_note: str  # the source that the limits were checked against
    limits: dict[str, Limit]  # by measure
    path: str = ""  # set only if the standard was loaded by path


def load_standards() -> dict[str, Standard]:
    """Return the built-in standards, then those in the user's `standards` directory, by name."""
    directories = (RESOURCES_DIRECTORY / "standards", ensure_user_directory("standards"))
    standards = [_read_standard(path) for directory in directories for path in sorted(directory.glob("*.toml"))]
    return {standard.name: standard for standard in standards}


def load_standard(name: str = DEFAULT_STANDARD, base_directory: Path = Path()) -> Standard:
    """Load a standard by name, or from a .toml path that may be relative to `base_directory`."""
    if name.lower().endswith(".toml"):
        return _read_standard(base_directory / name, str((base_directory / name).resolve()))
    standards = load_standards()
    for standard in standards.values():
        if standard.name.replace(" ", "").casefold() == name.replace(" ", "").casefold():
            return standard
    message = _("Unknown standard {name}. Use one of {known}, or the path of a .toml file in the same format.")
    raise InputError(message.format(name=name, known=", ".join(standards)))


def _read_standard(path: Path, stored_path: str = "") -> Standard:
    with open_toml(path, _StandardDocument) as document:
        limits = {measure: Limit(**document[measure]) for measure in MEASURES if measure in document}
        return Standard(document["name"], document.get("checked", ""), limits, stored_path)
