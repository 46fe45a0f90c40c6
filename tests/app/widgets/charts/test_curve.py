import numpy as np
import pytest
from PySide6.QtGui import QColor

from app.widgets.charts.chart import Chart


@pytest.mark.parametrize("count", [100, 1000])
def test_a_curve_is_painted_on_its_points_and_leaves_its_gaps(qtbot, count):
    """The longer one is painted as separate segments."""
    qtbot.addWidget(chart := Chart("x"))
    chart.resize(500, 300)
    chart.show()
    x = np.linspace(0, 10, count)
    with chart.drawing(x=(0, 10), y=(-2, 2)):
        chart.line("wave", x, np.where(abs(x - 5) < 1, np.nan, np.sin(x)), "#ff0000", 4)
    chart.grab()  # The axes find their widths.
    picture = chart.grab().toImage()

    def is_red(x, y):
        pixel = chart.place_pixel(x, y) * picture.devicePixelRatio()
        return picture.pixelColor(int(pixel.x()), int(pixel.y())) == QColor("#ff0000")

    assert all(is_red(x, np.sin(x)) for x in (1, 3, 7, 9))
    assert not is_red(5, np.sin(5)) and not is_red(1, np.sin(1) + 0.1)
