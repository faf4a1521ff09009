"""The top-level package, and the correspondence of keyword arguments to command options."""

import argparse
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import hydrogui as hg
from hydrogui.cli import compare, convert, decompose, dosing, forecast
from hydrogui.core.resources import DOCS_DIRECTORY
from hydrogui.workers import bulletin_options

FILE_OPTIONS = {"files", "project", "output", "traces", "action", "logs", "plant", "model"}
OUTPUT_FORMAT_DEFAULTS = {"report_suffixes", "validate_output_suffix"}  # set by the parser; not options
BULLETIN_OPTIONS = set(bulletin_options.BULLETIN_OPTIONS)


def get_option_names(module, *arguments):
    parser = argparse.ArgumentParser()
    module.add_arguments(parser)
    return vars(parser.parse_args([*arguments, "-o", "out.csv"])).keys() - FILE_OPTIONS - OUTPUT_FORMAT_DEFAULTS


def get_keywords(function):
    parameters = inspect.signature(function).parameters.values()
    return {parameter.name for parameter in parameters if parameter.kind is parameter.KEYWORD_ONLY}


@pytest.mark.parametrize(
    ("function", "module"),
    [(hg.decompose_series, decompose), (hg.compare_models, compare), (hg.forecast_runoff, forecast)],
)
def test_runoff_functions_take_every_option(function, module):
    read_only_options = get_option_names(convert) - {"station", "aggregate"}
    assert get_keywords(function) == get_option_names(module) - read_only_options - BULLETIN_OPTIONS


def test_bulletin_function_takes_every_option():
    assert (
        get_option_names(forecast) - get_keywords(hg.forecast_runoff)
        >= get_keywords(hg.write_bulletin)
        == BULLETIN_OPTIONS
    )


def test_reading_and_dosing_functions_take_every_option():
    assert get_keywords(hg.read_stations) == get_option_names(convert)
    assert get_keywords(hg.train_dosing_model) == get_option_names(dosing, "train")
    assert get_keywords(hg.plan_dose_trial) == get_option_names(dosing, "trial", "model", "--start", "2027-03-01")
    assert get_keywords(hg.retrain_dosing_model) == get_option_names(dosing, "retrain", "model", "log")
    assert get_keywords(hg.advise_doses) == get_option_names(dosing, "advise", "model")


def test_every_name_is_documented_and_typed():
    manual = (DOCS_DIRECTORY / "python.md").read_text(encoding="utf-8")
    assert [name for name in hg.__all__ if not (getattr(hg, name).__doc__ and re.search(rf"\b{name}\b", manual))] == []
    assert (Path(hg.__file__).parent / "py.typed").exists()


@pytest.mark.skipif(sys.version_info < (3, 15), reason="needs lazy imports")
@pytest.mark.parametrize(
    ("statement", "excluded_modules"),
    [
        ("hydrogui.InputError", {"pandas", "numpy"}),
        ("from hydrogui.cli import compare, convert, decompose, dosing, forecast", {"pandas"}),
        ("[getattr(hydrogui, name) for name in hydrogui.__all__]", {"PySide6", "torch", "numba"}),
    ],
)
def test_imports_are_lazy(statement, excluded_modules):
    script = f"import sys, hydrogui; {statement}; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not excluded_modules.intersection(modules)
