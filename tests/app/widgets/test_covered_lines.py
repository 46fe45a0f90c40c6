import numpy as np
import pytest
from PySide6.QtCore import QRect
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import QVBoxLayout, QWidget

from app.export.figure import picture
from app.system.waiting import wait
from app.widgets import theme
from app.widgets.charts.chart import DASHED, Chart
from app.widgets.segments import dashes, joined


def colours_seen(image):
    """Those of the series that cover more than a few pixels."""
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4)[:, 2::-1].astype(int)
    near = (abs(pixels - QColor(colour).getRgb()[:3]).max(axis=1) < 16 for colour in theme.now.series)
    return [index for index, found in enumerate(near) if found.sum() > 10]


def test_dashes_follow_a_line_round_its_corners():
    corner = joined(np.array([(0, 0), (3, 0), (3, 0), (3, 10)], float))
    expected = [[(1, 0), (3, 0)], [(3, 0), (3, 2)], [(3, 8), (3, 10)]]
    np.testing.assert_allclose(dashes(corner, 4, 10, 1, 9), expected)
    assert len(dashes(corner * 1e6, 4, 10, 1, 9)) <= 9
    assert len(dashes(corner[:0], 4, 10, 1, 9)) == 0


def test_every_curve_of_a_chart_is_seen_when_all_are_the_same(qtbot):
    holder, chart = QWidget(), Chart("", log_y=True)
    QVBoxLayout(holder).addWidget(chart)
    qtbot.addWidget(holder)
    holder.resize(700, 400)
    values = np.exp(np.sin(np.linspace(0, 6, 500)))
    with chart.drawing():
        chart.line("dashed", None, values, theme.now.series[1], style=DASHED)
        chart.line("over", None, values, theme.now.series[2])
    holder.show()
    wait(0)
    assert colours_seen(holder.grab().toImage()) == [1, 2]
    with chart.drawing():
        for index in range(1, 8):
            chart.line(f"{index}", None, values, theme.now.series[index])
    for image in (holder.grab().toImage(), picture(holder, 1400)):
        assert colours_seen(image) == list(range(1, 8))


@pytest.mark.parametrize("panel", ["surface", "map", "chart1"])
def test_every_racer_is_seen_when_all_take_the_same_path(open_lab, panel):
    driver = open_lab("race")
    if panel not in driver.tab.stage.panels:
        pytest.skip("needs OpenGL")
    # The first is drawn last, and the heads of the others lie under its own.
    same = {"formula": "x + y", "start": (4, 4), "steps": 60, "racers": [{"optimizer": "gd", "lr": 0.05}] * 4}
    driver.edit(same | {"view.racer": 0, "view.panel": panel, "view.frame": None})
    assert {1, 2, 3} <= set(colours_seen(driver.tab.stage.panels[panel].content.grab().toImage()))


def test_every_racer_is_seen_when_all_lie_on_one_spot(open_lab):
    driver = open_lab("race")
    same = {"formula": "x^2 + y^2", "start": (4, 4), "racers": [{"optimizer": "gd", "lr": 0.5}] * 4}
    driver.edit(same | {"view.racer": 0, "view.panel": "map", "view.frame": None})
    canvas = driver.tab.stage.panels["map"].content
    beyond_the_paths = QRect(-30, 0, 60, 30).translated(canvas.place_pixel(0, 0).toPoint())
    assert {1, 2, 3} <= set(colours_seen(canvas.grab(beyond_the_paths).toImage()))
