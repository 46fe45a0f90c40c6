import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from compute.core.errors import Refusal
from compute.core.numbers import shown, typed, typed_list, typed_widths


@pytest.mark.parametrize(
    ("value", "text"),
    [(-0.0, "0"), (-0.091526, "−0.09153"), (24859.0, "24,859"), (1.145e-6, "1.145×10⁻⁶"), (math.inf, "∞")],
)
def test_shown(value, text):
    assert shown(value) == text


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0,5", 0.5),
        ("0,005", 0.005),
        ("−1.5", -1.5),
        ("１２．５", 12.5),
        ("100,000", 1e5),
        ("1e-3", 1e-3),
        ("1,25", 1.25),
        ("0。01", 0.01),
        ("－０。５", -0.5),
        ("10³", 1000),
        ("-10^-3", -0.001),
        ("3 × 10⁻⁴", 3e-4),
        ("2.5*10^2", 250),
        (" - 10 000 ", -1e4),
    ],
)
def test_typed(text, value):
    assert typed(text) == value


@pytest.mark.parametrize(
    "text", ["", "-", "1e", "nan", "inf", "1,2,3", "ten", "1,250", "2×1000", "2²", "1 2", "0。1。2", "110^2"]
)
def test_what_is_not_one_clear_number_is_refused(text):
    with pytest.raises(Refusal):
        typed(text)


@given(st.floats(-1e300, 1e300))
def test_what_is_shown_can_be_typed_back(value):
    assert typed(shown(value, 6).replace(",", "")) == pytest.approx(value, rel=1e-5)


@pytest.mark.parametrize("text", ["8, 16", "8 16", "[8;16]", "８，１６", "8、16,", "8-16", "8 - 16"])
def test_widths_as_people_type_them(text):
    assert typed_widths(text) == (8, 16)


@pytest.mark.parametrize("text", ["1,000", "1.5", "-8", "1-5", ",", "ten"])
def test_what_is_not_clearly_a_list_is_refused(text):
    with pytest.raises(Refusal):
        typed_list(text)
