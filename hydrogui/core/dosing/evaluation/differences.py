"""Diebold-Mariano tests between the outlet predictions of two evaluations of the same test period."""

import math

from hydrogui.core.dosing.evaluation.results import Evaluation
from hydrogui.core.significance import AccuracyTest, apply_holm_correction, compute_diebold_mariano
from hydrogui.core.timeseries import SECONDS_PER_DAY


def compute_outlet_differences(first: Evaluation, second: Evaluation, step_seconds: int) -> dict[str, AccuracyTest]:
    """Test the squared errors of each outlet column, allowing for their autocorrelation over one day."""
    horizon, tests = math.ceil(SECONDS_PER_DAY / step_seconds), []
    for column, score in second.outlets.items():
        losses = ((evaluation.outlets[column].predicted.center - score.measured) ** 2 for evaluation in (first, second))
        tests.append(compute_diebold_mariano(next(losses), next(losses), horizon))
    return dict(zip(second.outlets, apply_holm_correction(tests), strict=True))
