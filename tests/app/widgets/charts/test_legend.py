import pytest

from app.widgets.charts.chart import Chart
from app.widgets.charts.parts import Legend


@pytest.mark.parametrize(("height", "at_top"), [(0.5, True), (0.95, False)])
def test_the_legend_leaves_its_corner_only_for_a_curve(qtbot, height, at_top):
    chart = Chart("x")
    qtbot.addWidget(chart)
    chart.resize(400, 300)
    with qtbot.waitExposed(chart):
        chart.show()
    with chart.drawing((0, 1), (0, 1), "top right"):
        chart.line("level", [0, 1], [height, height], "#000000", label="level")
    (legend,) = (item for item in chart.scene().items() if isinstance(item, Legend))
    assert (legend.x() > 200, legend.y() < 100) == (True, at_top)
