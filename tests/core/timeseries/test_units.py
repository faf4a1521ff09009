import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydrogui.core.errors import InputError
from hydrogui.core.timeseries.months import count_days, to_month
from hydrogui.core.timeseries.units import UNITS, compute_conversion_factors

units = st.sampled_from(list(UNITS))


def test_conversion_uses_true_month_lengths():
    assert count_days([to_month(year, 2) for year in (1896, 1900, 2000, 2023)]).tolist() == [29, 28, 29, 28]
    assert compute_conversion_factors("m³/s", "10⁴ m³", to_month(2024, 2)) == pytest.approx(29 * 8.64)
    assert compute_conversion_factors("m³/s", "ft³/s", 0) == pytest.approx(35.3147, rel=1e-5)
    assert compute_conversion_factors("10⁸ m³", "mm", 0, area_km2=1000) == pytest.approx(100)


@given(units, units, units, st.integers(to_month(1800, 1), to_month(2100, 1)))
def test_conversion_is_transitive(a, b, c, month):
    assert compute_conversion_factors(a, b, month, 50) * compute_conversion_factors(b, c, month, 50) == pytest.approx(
        compute_conversion_factors(a, c, month, 50)
    )


def test_depth_conversion_requires_catchment_area():
    with pytest.raises(InputError, match="area"):
        compute_conversion_factors("m³/s", "mm", 0)
