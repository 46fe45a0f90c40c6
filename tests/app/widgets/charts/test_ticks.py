from decimal import Decimal
from itertools import pairwise

from hypothesis import example, given, settings
from hypothesis import strategies as st

from app.widgets.charts.parts import Axis
from app.widgets.charts.ticks import ticks
from compute.core.numbers import typed


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.floats(-1e6, 1e6), st.floats(1e-6, 1e6), st.integers(2, 12))
@example(1000.4, 1.2, 3)
def test_ticks_are_evenly_spaced_and_each_is_marked_with_its_own_value(low, span, most):
    found = ticks(low, low + span, most)
    read = [typed(text.replace(",", "")) for _at, text in found]
    assert all(abs(value - at) < span / 1000 for value, (at, _text) in zip(read, found, strict=True))
    assert len({Decimal(repr(after)) - Decimal(repr(before)) for before, after in pairwise(read)}) <= 1
    assert 2 <= len(found) <= most + 1


def test_a_chart_marks_its_ticks_exactly(qapp):
    assert Axis("bottom", False).tickStrings([1000.5, 1001, 1001.5], 1, 1) == ["1000.5", "1001", "1001.5"]
    assert Axis("bottom", True).tickStrings([-20, 0, 30], 1, 1) == ["10⁻²⁰", "1", "10³⁰"]
