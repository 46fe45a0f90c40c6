from decimal import Decimal
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from PySide6.QtWidgets import QVBoxLayout, QWidget

from app.system.waiting import wait
from app.widgets.charts.chart import Chart
from app.widgets.charts.parts import Axis
from app.widgets.ticks import ticks
from compute.core.numbers import typed
from scripts.layout import painted_texts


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


@pytest.fixture(scope="module")
def log_chart(qapp):
    holder, chart = QWidget(), Chart("", log_x=True, log_y=True)
    QVBoxLayout(holder).addWidget(chart)
    holder.show()
    yield chart
    holder.deleteLater()


DECADES = st.floats(-4, 2.4).map(lambda power: 10**power)


@settings(max_examples=120)
@given(st.floats(-30, 30), DECADES, st.integers(160, 900), st.integers(80, 500), st.booleans())
@example(-7.3, 2.9, 260, 110, False)
@example(0, 3.2, 300, 100, True)
def test_the_numbers_on_a_log_axis_never_overprint(log_chart, low, decades, width, height, named):
    ends = 10**low, 10 ** (low + decades)
    crowded = {at: f"size {index}" for index, at in enumerate(np.linspace(*ends, 6))} if named else None
    log_chart.window().setFixedSize(width, height)
    log_chart.set_ticks(crowded, crowded)
    with log_chart.drawing(ends, ends):
        pass
    wait(0)
    painted_texts(log_chart.window())  # The first painting finds the room that the numbers need.
    wait(0)
    texts = painted_texts(log_chart.window())
    assert len(texts) >= (4 if width > 500 and height > 200 else 1)
    assert [(one[0], other[0]) for one, other in combinations(texts, 2) if one[1].intersects(other[1])] == []
