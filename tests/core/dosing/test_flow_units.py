import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydrogui.core.dosing.plant.flow_units import FLOW_UNIT_FACTORS, parse_flow_unit
from hydrogui.presentation.dosing.labels import format_flow_unit

SPELLINGS_BY_FACTOR = {  # m³/h per unit
    1: ["m³/h", "m3h", "㎥/h", "m3 per hour", "m³·h⁻¹", "t/h", "吨/时", "立方米每小时", "CMH"],
    1 / 24: ["m³/d", "t/d", "吨/日", "方/天", "m3/day"],
    60: ["m³/min", "立方米/分钟"],
    3600: ["m3/s", "cumecs"],
    1000: ["千吨/时", "km3/h", "10³m³/h", "x1000 m3/h"],
    1e4 / 24: ["万m³/d", "万吨/日", "万 t/d", "10⁴ m³/d", "×10^4m3/d"],
    1000 / 24: ["ML/d", "MLD", "千m³/d"],
    3.6: ["L/s", "lps", "升/秒"],
    0.06: ["L/min"],
    157.725: ["MGD"],
    0.227125: ["gpm", "gal/min"],
    101.941: ["cfs", "ft³/s"],
}
HEADER_TEMPLATES = ["{}", "Raw flow ({})", "进水流量（{}）", "flow_{}", "1#进水流量{}", "FT101 flow [{}]"]


@pytest.mark.parametrize(("factor", "spellings"), SPELLINGS_BY_FACTOR.items())
def test_stated_unit_is_recognized(factor, spellings):
    for header in (template.format(spelling) for template in HEADER_TEMPLATES for spelling in spellings):
        assert FLOW_UNIT_FACTORS.get(parse_flow_unit(header)) == pytest.approx(factor, 1e-5), header


@pytest.mark.parametrize("unit", FLOW_UNIT_FACTORS)
def test_unit_name_and_label_round_trip(unit):
    assert parse_flow_unit(unit) == parse_flow_unit(format_flow_unit(unit)) == unit


@pytest.mark.parametrize(
    "header",
    [
        "flow",
        "流量(m³)",
        "flow (kg/h)",
        "flow (mL/min)",
        "flow IMGD",
        "flow (imp gpm)",
        "flow (m3/month)",
        "flow m3/h L/s",
    ],
)
def test_missing_or_ambiguous_unit_is_unknown(header):
    assert parse_flow_unit(header) == ""


@given(
    scale=st.sampled_from(["百", "十万", "亿", "100 ", "x10 ", "0.1 ", "104 ", "1e4 ", "10^6 ", "thousand ", "M"]),
    unit=st.sampled_from(["m3/h", "m³/d", "t/d"]),
    template=st.sampled_from(HEADER_TEMPLATES),
)
def test_unsupported_multiplier_is_never_ignored(scale, unit, template):
    assert parse_flow_unit(template.format(scale + unit)) == ""
