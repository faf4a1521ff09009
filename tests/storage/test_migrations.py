"""Files of every released format open with all their values, and the current format changes only on purpose."""

import base64
import json
import zipfile
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load as load_tensors

from hydrogui.core.arrays import _decode_array
from hydrogui.core.dosing.advice.batch import compute_advice
from hydrogui.core.dosing.advice.decision import decide_doses
from hydrogui.core.dosing.advice.situation import create_unknown_situation
from hydrogui.core.dosing.training import compute_fingerprint
from hydrogui.core.errors import InputError
from hydrogui.core.timeseries.checksum import compute_checksum
from hydrogui.storage.migrations import PROJECT_VERSION
from hydrogui.storage.migrations.renaming import rename_keys
from hydrogui.storage.model_container import ModelContainer
from hydrogui.storage.model_file import encode_model, load_model
from hydrogui.storage.project_file import load_project, save_project
from tests.storage.schema import describe_schema

RENAMED_VALUES = {"by-eye": "manual", "cannot-vouch": "unverified"}


def iter_values(document):
    """Yield the scalars of a JSON document, with each tensor of embedded weights as one value."""
    if isinstance(document, dict):
        for key, value in document.items():
            if key == "weights" and "scalers" in document:  # a model, in which "" stands for a separate member
                yield from iter_tensors(base64.urlsafe_b64decode(value)) if value else ()
            elif key == "climatology" and value:  # format 1 has a row for each calendar month, not for each pair
                rows = slice(None) if "year_counts" in value else _decode_array(document["months"]) % 12
                yield from (_decode_array(array)[rows].tobytes() for array in value.values())
            else:
                yield from iter_values(value)
    elif isinstance(document, list):
        for value in document:
            yield from iter_values(value)
    else:
        yield repr(float(document) if type(document) is int else RENAMED_VALUES.get(document, document))


def iter_tensors(weights):
    return (tensor.tobytes() for tensor in load_tensors(weights).values())


def count_model_values(data):
    container = ModelContainer.from_bytes(data)
    return Counter([*iter_values(json.loads(container.document)), *iter_tensors(container.weights)])


def count_project_values(path):
    with zipfile.ZipFile(path) as archive:
        models = (count_model_values(archive.read(name)) for name in archive.namelist() if name.endswith(".hgdose"))
        return sum(models, Counter(iter_values(json.loads(archive.read("content.json")))))


@pytest.fixture(scope="module")
def project(saved_directory):
    return load_project(saved_directory / "project_v1_complete.hydrogui")


@pytest.mark.parametrize("name", ["project_v1.hydrogui", "project_v1_complete.hydrogui"])
def test_migrated_project_keeps_every_value(saved_directory, tmp_path, name):
    save_project(tmp_path / "migrated", load_project(saved_directory / name))
    save_project(tmp_path / "resaved", load_project(tmp_path / "migrated"))
    migrated_values = count_project_values(tmp_path / "migrated")
    assert count_project_values(saved_directory / name) - migrated_values == Counter()
    assert count_project_values(tmp_path / "resaved") == migrated_values


@pytest.mark.parametrize("name", ["model_v1.hgdose", "model_v1_complete.hgdose"])
def test_migrated_model_keeps_every_value(saved_directory, name):
    migrated_values = count_model_values(encode_model(load_model(saved_directory / name)))
    assert count_model_values((saved_directory / name).read_bytes()) - migrated_values == Counter()


@pytest.mark.parametrize("method", ["guarded", "published"])
def test_migrated_model_gives_the_same_advice_without_feedback(saved_directory, project, method):
    expected = json.loads((saved_directory / "advice_v1.json").read_bytes())[method]
    model = project.dosing.models[method]
    log = model.recent_log
    (scaled_log, problems), rows = model.preprocess_log(log), np.arange(len(log) - 48, len(log))
    situation = create_unknown_situation(model).select_rows(np.zeros(48, int))
    if method == "published":  # has no deadband, and its fallback can be the last dose
        situation = replace(situation, present_dose=log[model.plant.dose.column][rows - 1])
    problems = {column: values[rows] for column, values in problems.items()}
    decision, response = decide_doses(model, scaled_log, problems, rows, situation)
    turbidity = model.scalers["out_ntu"].unscale(response.interpolate(response.center, decision.dose)[:, 0])
    assert compute_fingerprint(model) == expected["fingerprint"]
    assert list(decision.status) == expected["status"]
    assert decision.dose == pytest.approx(expected["dose"])
    assert turbidity == pytest.approx(expected["turbidity"])
    assert np.isfinite(compute_advice(model, log).dose).all()


def test_migrated_references_still_resolve(project):
    checksum = compute_checksum(project.station_data.record)
    assert (project.comparison.record_checksum, project.forecast.record_checksum) == (checksum, checksum)
    assert project.dosing.scenarios[0].model_fingerprint == compute_fingerprint(project.dosing.active_model)
    assert all(map(project.dosing.is_up_to_date, project.dosing.models.values()))


def test_schema_matches_the_snapshot_of_its_version(saved_directory, project):
    """On failure, see "Changing a saved format" in docs/architecture.md."""
    snapshot = (saved_directory / f"schema_v{PROJECT_VERSION}.txt").read_text(encoding="utf-8")
    assert describe_schema(project.dosing.models) == snapshot.splitlines()


@pytest.mark.parametrize("key", ["issues", "jar_tests", "corrections", "stuck_after", "dose_spread"])
def test_unknown_key_is_rejected(saved_directory, tmp_path, key):
    with (
        zipfile.ZipFile(saved_directory / "project_v1_complete.hydrogui") as source,
        zipfile.ZipFile(tmp_path / "edited", "w") as target,
    ):
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(f'"{key}":'.encode(), b'"unknown":'))
    with pytest.raises(InputError, match="is damaged"):
        load_project(tmp_path / "edited")


@given(st.dictionaries(st.text(), st.integers()))
def test_renaming_leaves_user_defined_keys_unchanged(columns):
    document = {"low": [{"by_column": {name: {"low": value} for name, value in columns.items()}}]}
    expected = {"min": [{"by_column": {name: {"min": value} for name, value in columns.items()}}]}
    assert rename_keys(document, {"low": ("min", {"by_column": {"*": {"low": "min"}}})}) == expected
