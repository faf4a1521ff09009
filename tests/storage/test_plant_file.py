from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydrogui.core.dosing.plant.description import DoseSettings, FlowMeter, Outlet, Plant
from hydrogui.core.dosing.plant.feed_rates import FeedRates, compute_feed_rates
from hydrogui.core.dosing.plant.standards import Limit, load_standards
from hydrogui.core.errors import InputError
from hydrogui.core.resources import RESOURCES_DIRECTORY
from hydrogui.storage.plant_file import read_plant, write_plant

PLANT_TOML = """
time = "时间"
step = "1h"
delay = "90min"
raw = ["原水浊度", "flow"]
raw_turbidity = "原水浊度"
flow = { column = "flow", unit = "L/s" }
[dose]
column = "投加量"
min = 2
max = 80
table = [[10, 8.0], [50, 14]]
[outlet."出厂水浊度"]
measure = "turbidity"
max = 0.5
[outlet.ph]
measure = "ph"
delay = "3h"
"""


def read_plant_text(tmp_path, text=PLANT_TOML, encoding="utf-8"):
    path = tmp_path / "plant.toml"
    path.write_text(text, encoding=encoding)
    return read_plant(path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_encoding_detected(tmp_path, encoding):
    plant = read_plant_text(tmp_path, encoding=encoding)
    assert plant.columns == ("原水浊度", "flow", "投加量", "出厂水浊度", "ph")
    assert [plant.get_limit(outlet) for outlet in plant.outlets] == [Limit(None, 0.5), Limit(6.5, 8.5)]
    assert [plant.compute_target(outlet) for outlet in plant.outlets] == [0.45, 7]
    assert [plant.count_delay_steps(outlet) for outlet in plant.outlets] == [2, 3]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("max = 80", "max = 80\nlargest_stp = 2", "dose.largest_stp. Did you mean largest_step"),
        ('delay = "90min"', "", "delay is missing"),
        ('"1h"', '"hourly"', "not a duration"),
        ("min = 2", 'min = "2"', "dose.min must be a number"),
        ("min = 2", "min = nan", "dose.min must be a number"),
        ("min = 2", "min = 90", "below the maximum dose"),
        ("[50, 14]", "[5, 14]", "must rise"),
        ('"L/s"', '"buckets/h"', "unit must be one of"),
        ('"turbidity"\nmax = 0.5', '"settled_turbidity"', "needs an upper limit"),
        ('step = "1h"', 'step = "1h"\nstandard = "WHO"', "Unknown standard WHO"),
        ("[outlet.ph]", "[outlet.flow]", "flow is named twice"),
        ("min = 2", "min = true", "dose.min must be a number"),
        ("[50, 14]", "[50]", "dose.table must list pairs"),
        ('measure = "ph"', 'mesure = "ph"', "outlet.ph.mesure. Did you mean measure"),
        (', unit = "L/s"', ', unit = "L/s", x = 1', "flow.x. The keys allowed there are: column, unit"),
        (', unit = "L/s"', "", "flow.unit is missing"),
        ('{ column = "flow", unit = "L/s" }', '"flow"', "flow must be a table"),
        ('"原水浊度", "flow"]', '"原水浊度", 2]', "raw must be a list of columns"),
        ('step = "1h"', "step = 1", "step must be text"),
        ('step = "1h"', 'step = "1h"\nday_first = "yes"', "day_first must be true or false"),
        ("min = 2", "min = 2\nstrength = 1", "strength = 1 is ambiguous"),
        ("min = 2", "min = 2\nstrength = 1.0", "strength = 1 is ambiguous"),
        ("min = 2", "min = 2\nstrength = 101", "strength must be above 0 % and at most 100 %, not 101"),
        ("min = 2", "min = 2\nstrength = nan", "strength must be above 0 %"),
        ("min = 2", 'min = 2\nstrength = "10"', "strength must be a percentage"),
        ("min = 2", "min = 2\ndilution = 10", "dilution must be a percentage"),
        ("min = 2", 'min = 2\nstrength = "10%"\ndilution = "20%"', "contradicts"),
        ("min = 2", 'min = 2\nbasis = "Al"\nstrength = "10%"\nproduct_content = "5%"', "contradicts"),
        ("min = 2", 'min = 2\nbasis = "Al"\nstrength = "10%"\ndilution = "5%"', "contradicts"),
        ("[dose]", "[dose", "not valid TOML"),
    ],
)
def test_error_names_file_and_cause(tmp_path, old, new, message):
    with pytest.raises(InputError, match=rf"plant\.toml.*{message}"):
        read_plant_text(tmp_path, PLANT_TOML.replace(old, new))


def test_empty_optional_table_ignored(tmp_path):
    assert read_plant_text(tmp_path, PLANT_TOML.replace('{ column = "flow", unit = "L/s" }', "{}")).flow is None


@given(
    names=st.lists(st.text(min_size=1, max_size=8), min_size=4, max_size=4, unique=True),
    min_dose=st.floats(0, 10),
    delay=st.none() | st.integers(0, 86400),
    day_first=st.none() | st.booleans(),
)
def test_plant_round_trip(tmp_path, names, min_dose, delay, day_first):
    time, raw, dose, outlet = names
    outlets = (Outlet(outlet, "chlorine", min=0.0, delay_seconds=delay),)
    plant = Plant(
        time,
        raw_columns=(raw,),
        dose=DoseSettings(dose, min_dose, 50, table=((5, 20),)),
        outlets=outlets,
        raw_turbidity_column=raw,
        forward_filled=(dose,),
    )
    plant = replace(plant, day_first=day_first, flow=FlowMeter(raw, "MGD"), tag="tag", value="value")
    write_plant(tmp_path / "plant.toml", plant)
    assert read_plant(tmp_path / "plant.toml") == plant


def test_standard_loaded_from_relative_path(tmp_path):
    assert len(load_standards()) == 5
    assert all(standard.verification_note for standard in load_standards().values())
    original = (RESOURCES_DIRECTORY / "standards" / "gb-5749-2022.toml").read_text(encoding="utf-8")
    (tmp_path / "ours.toml").write_text(original.replace("min = 6.5", "min = 7.2"), encoding="utf-8")
    plant = read_plant_text(tmp_path, 'standard = "ours.toml"' + PLANT_TOML)
    assert plant.get_limit(plant.get_outlet("ph")) == Limit(7.2, 8.5)


def test_feed_rates_match_hand_calculation(tmp_path):
    plant = read_plant_text(tmp_path)
    alumina_plant = replace(
        plant, dose=replace(plant.dose, basis="Al2O3", product_content=0.1, dilution=1, density=1.2, price=500)
    )
    # 250 L/s is 900 m³/h: 2 mg/L is 1.8 kg/h of Al₂O₃, in 18 kg or 15 L of product, 0.432 t/d.
    assert tuple(vars(compute_feed_rates(alumina_plant, 2, 250)).values()) == pytest.approx((1.8, 15, 216))
    assert compute_feed_rates(plant, 2, 250) == FeedRates(1.8)
    assert compute_feed_rates(plant, 2, float("nan")) == FeedRates()


@pytest.mark.parametrize(
    ("text", "expected"), [("0.1", 0.1), ("2", 0.02), ('"1%"', 0.01), ('"0.5 %"', 0.005), ('"100％"', 1)]
)
def test_strength_is_parsed_and_round_trips(tmp_path, text, expected):
    plant = read_plant_text(tmp_path, PLANT_TOML.replace("min = 2", f"min = 2\nstrength = {text}"))
    write_plant(tmp_path / "saved.toml", plant)
    assert plant.dose.strength == expected and read_plant(tmp_path / "saved.toml") == plant


@given(content=st.floats(0.01, 1), dilution=st.floats(0.01, 1))
def test_dilution_changes_pump_rate_but_not_cost(tmp_path, content, dilution):
    plant = read_plant_text(tmp_path)
    fractions = {"strength": content * dilution, "product_content": content, "dilution": dilution}
    expected = (1.8, 1.8 / (content * dilution * 1.2), 1.8 / content * 12)
    for omitted in (None, *fractions):
        given_fractions = {name: value for name, value in fractions.items() if name != omitted}
        dose = replace(plant.dose, basis="Al2O3", density=1.2, price=500, **given_fractions)
        assert tuple(vars(compute_feed_rates(replace(plant, dose=dose), 2, 250)).values()) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "expected"), [("strength", (15, None)), ("product_content", (None, 216)), ("dilution", (None, None))]
)
def test_missing_mass_fraction_is_not_assumed(tmp_path, name, expected):
    plant = read_plant_text(tmp_path)
    dose = replace(plant.dose, basis="Al2O3", density=1.2, price=500, **{name: 0.1})
    rates = compute_feed_rates(replace(plant, dose=dose), 2, 250)
    assert (rates.pump_liters_per_hour, rates.cost_per_day) == pytest.approx(expected)


@pytest.mark.parametrize("meter", [FlowMeter("flow", ""), FlowMeter("流量(万m³/d)", "m3/d")])
def test_unknown_or_conflicting_flow_unit_gives_no_rates(tmp_path, meter):
    write_plant(tmp_path / "saved.toml", replace(read_plant_text(tmp_path), flow=meter))
    plant = read_plant(tmp_path / "saved.toml")
    assert plant.flow == meter and compute_feed_rates(plant, 2, 250) == FeedRates()
