"""The result of checking a live source."""

import numpy as np

from hydrogui.core.i18n import N_, _
from hydrogui.core.sources import SourceCheck
from hydrogui.core.timeseries import QUALITY_NAMES, Quality
from hydrogui.presentation.datasets import Dataset

_QUALITY_LABELS = (N_("good"), N_("uncertain"), N_("bad"))  # indexed by `Quality`


def build_source_check_dataset(check: SourceCheck) -> Dataset:
    """A tag without any sample is bad, and has no time."""
    samples = check.readings.values()
    return [
        ("tag", np.array(list(check.readings), object)),
        ("time", np.array([sample and sample.time for sample in samples], "datetime64[s]")),
        ("value", np.array([sample.value if sample else np.nan for sample in samples])),
        ("quality", np.array([QUALITY_NAMES[sample.quality if sample else Quality.BAD] for sample in samples], object)),
    ]


def format_source_reading(check: SourceCheck, column: str) -> tuple[str, str, str]:
    """Return the value, time and quality of `column` as text."""
    if (sample := check.readings.get(column)) is None:
        return "", "", _(_QUALITY_LABELS[Quality.BAD])
    value = "" if sample.quality == Quality.BAD else f"{'>' * sample.is_lower_bound}{sample.value:.6g}"
    return value, str(sample.time), _(_QUALITY_LABELS[sample.quality])
