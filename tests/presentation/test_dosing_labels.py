from dataclasses import replace

import pytest

from hydrogui.core.dosing.plant.standards import load_standard
from hydrogui.core.dosing.simulator import SimulationSettings, simulate_plant
from hydrogui.core.resources import RESOURCES_DIRECTORY
from hydrogui.presentation.dosing import labels


@pytest.fixture(scope="module")
def plant():
    return simulate_plant(SimulationSettings(hours=1500, has_sensor_faults=False)).plant


def test_every_sample_column_has_a_title_and_unit(plant):
    titles = {column: labels.format_column_title(plant, column) for column in plant.columns}
    assert not titles.keys() & titles.values()
    assert (titles["cod_mn"], titles["temp_c"]) == ("Permanganate index (mg/L)", "Water temperature (°C)")


@pytest.mark.parametrize(
    ("column", "title"),
    [("NH3N", "Ammonia"), ("raw_temp_f", "Water temperature (°F)"), ("air_temp_c", "air_temp_c"), ("水温", "水温")],
)
def test_real_plant_titles_use_only_header_information(plant, column, title):
    plant = replace(plant, raw_columns=("raw_ntu", column), simulated=False, zero_is_missing=(), forward_filled=())
    assert labels.format_column_title(plant, column) == title


def test_bundled_standard_notes_are_translatable(monkeypatch):
    monkeypatch.setattr(labels, "_", str.upper)
    standards = [load_standard(str(path)) for path in (RESOURCES_DIRECTORY / "standards").glob("*.toml")]
    assert standards and all(labels.describe_standard_verification(standard).isupper() for standard in standards)
