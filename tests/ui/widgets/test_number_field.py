import pytest
from hypothesis import given
from hypothesis import strategies as st

from hydrogui.core.errors import InputError
from hydrogui.ui.widgets.number_field import parse_field_number


@given(st.floats(0, 999).map(lambda value: round(value, 2)), st.sampled_from(".,。"))
def test_any_decimal_mark_is_accepted(value, mark):
    assert parse_field_number(f" {value} ".replace(".", mark), "x") == value


@pytest.mark.parametrize("text", ["1,250", "12o", "dry", "1..2", "inf", "<5", "5-", "1 2"])
def test_invalid_or_ambiguous_text_is_rejected(text):
    with pytest.raises(InputError):
        parse_field_number(text, "x")
