import numpy as np
import pytest
from PySide6.QtGui import QColor

from app.widgets.charts.chart import DASHED, Chart


@pytest.mark.parametrize(("count", "width", "beside"), [(20, 6, 0.2), (100, 4, 0.1), (1000, 4, 0.1)])
def test_a_curve_is_painted_on_its_points_and_leaves_its_gaps(qtbot, count, width, beside):
    """The longer ones are painted as separate segments."""
    qtbot.addWidget(chart := Chart("x"))
    chart.resize(500, 300)
    chart.show()
    x = np.linspace(0, 10, count)
    with chart.drawing(x=(0, 10), y=(-2, 2)):
        chart.line("wave", x, np.where(abs(x - 5) < 1, np.nan, np.sin(x)), "#ff0000", width)
    chart.grab()  # The axes find their widths.
    picture = chart.grab().toImage()

    def is_red(x, y):
        pixel = chart.place_pixel(x, y) * picture.devicePixelRatio()
        return picture.pixelColor(int(pixel.x()), int(pixel.y())) == QColor("#ff0000")

    assert all(is_red(x, np.sin(x)) for x in (1, 3, 7, 9))
    assert not is_red(5, np.sin(5)) and not is_red(1, np.sin(1) + beside)


def test_a_long_dashed_line_has_the_dashes_of_a_short_one(qtbot):
    qtbot.addWidget(chart := Chart("x"))
    chart.resize(800, 300)
    chart.show()
    with chart.drawing(x=(0, 10), y=(-2, 2)):
        for height, count in ((-1, 2), (1, 1000)):
            chart.line(f"{count}", np.linspace(0, 10, count), np.full(count, height), "#ff0000", 4, DASHED)
    chart.grab()
    picture = chart.grab().toImage()

    def dashes(height):
        row = int(chart.place_pixel(0, height).y() * picture.devicePixelRatio())
        red = np.array([picture.pixelColor(x, row) == QColor("#ff0000") for x in range(picture.width())])
        return (red[1:] > red[:-1]).sum()

    assert dashes(1) == pytest.approx(dashes(-1), abs=1) and dashes(1) > 10
