import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydrogui.core.dosing.advice.batch import compute_advice
from hydrogui.core.dosing.what_if import run_what_if
from hydrogui.core.errors import InputError
from hydrogui.storage import model_file
from hydrogui.storage.model_file import load_model, save_model
from tests.core.dosing.simulated import get_simulation, get_trained_model, stack_advice_values


def test_saved_model_gives_the_same_advice(tmp_path):
    save_model(tmp_path / "模型", get_trained_model())
    loaded, log = load_model(tmp_path / "模型"), get_simulation().log.slice_steps(2700, 3000)
    np.testing.assert_array_equal(
        stack_advice_values(compute_advice(loaded, log)), stack_advice_values(compute_advice(get_trained_model(), log))
    )
    assert (loaded.plant, loaded.evaluation.savings) == (
        get_trained_model().plant,
        get_trained_model().evaluation.savings,
    )
    assert loaded.simulated


def test_format_1_model_reproduces_its_saved_advice(saved_directory):
    loaded = load_model(saved_directory / "model_v1.hgdose")
    result, saved = run_what_if(loaded), loaded.evaluation.advice
    assert result.dose == pytest.approx(saved.dose[-1])
    assert result.curve.interpolate(result.dose)["out_ntu"][0] == pytest.approx(
        saved.outlets["out_ntu"].center[-1], 1e-3
    )


@given(position=st.floats(0, 0.9999), truncate=st.booleans())
def test_corruption_is_detected(saved_directory, tmp_path, position, truncate):
    data = bytearray((saved_directory / "model_v1.hgdose").read_bytes())
    index = int(position * len(data))
    data[index] ^= 0x55
    (tmp_path / "model").write_bytes(data[:index] if truncate else data)
    with pytest.raises(InputError, match="is damaged"):
        load_model(tmp_path / "model")


def test_newer_format_is_reported(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(model_file, "MODEL_VERSION", model_file.MODEL_VERSION + 1)
        save_model(tmp_path / "model", get_trained_model())
    with pytest.raises(InputError, match="newer version"):
        load_model(tmp_path / "model")


@pytest.mark.skipif(sys.version_info < (3, 15), reason="needs lazy imports")
def test_loading_a_model_imports_no_heavy_library(saved_directory):
    script = (
        "import sys, pathlib, hydrogui.cli.dosing, hydrogui.core.dosing.what_if\n"
        "from hydrogui.storage import model_file\n"
        "model_file.load_model(pathlib.Path(sys.argv[1]))\n"
        "print({'torch', 'pandas', 'scipy', 'numba', 'pyarrow'} & set(sys.modules))"
    )
    assert (
        subprocess.check_output(
            [sys.executable, "-c", script, (saved_directory / "model_v1.hgdose")], text=True
        ).strip()
        == "set()"
    )
