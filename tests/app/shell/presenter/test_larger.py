"""F5 makes the picture larger, even when the window already had the whole screen."""

import numpy as np
import pytest
from PySide6.QtGui import QColor, QImage

from app.labs.backprop.diagram import Diagram
from app.view.tab import views_of
from app.widgets import theme
from compute.labs.registry import LABS
from compute.lessons.lesson import course, shipped_lesson

PROJECTOR = 1280, 720


def drawn_area(widget):
    """Of the box around all that differs from the paper."""
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
    pixels = np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), image.width())
    rows, columns = np.nonzero(pixels != QColor(theme.now.paper).rgb())
    return int(np.ptp(rows) * np.ptp(columns)) if len(rows) else 0


def sizes(driver):
    panels = [panel for panel in driver.tab.stage.panels.values() if panel.isVisible() and not panel.pinned]
    found = {panel.name: drawn_area(panel.content) for panel in panels}
    for diagram in driver.tab.stage.findChildren(Diagram):
        if diagram.isVisible():
            found["a neuron"] = round((diagram.shape.radius * diagram.shape.unit) ** 2)
    return found


def shrunk_by_presenting(driver, stops, screen=PROJECTOR):
    """`stops` bring each picture on show. Returns those that F5 leaves no larger."""
    measured = []
    for presenting in (False, True):
        if presenting:
            driver.press("F5")
            driver.window.showNormal()  # The tests' own screen is larger than the projector.
            driver.resize(*screen)
        measured.append({(stop, name): size for stop in stops() for name, size in sizes(driver).items()})
    before, after = measured
    assert before
    return {key: (size, after[key]) for key, size in before.items() if after.get(key, np.inf) <= size}


@pytest.mark.parametrize("lab", LABS)
def test_every_view_grows(open_lab, lab):
    driver = open_lab(lab, size=PROJECTOR)

    def stops():
        for view in views_of(LABS[lab]):
            driver.window.tabs.open_view(lab, view.name)
            driver.settle()
            yield view.name

    assert shrunk_by_presenting(driver, stops) == {}


@pytest.mark.parametrize("name", course())
def test_the_steps_of_a_lesson_grow(open_lab, name):
    steps = shipped_lesson(name).steps
    driver = open_lab(steps[0].scene.lab, size=PROJECTOR)

    def stops():
        for index in [*range(0, len(steps) - 1, 2 if name == "backprop" else 5), len(steps) - 1]:
            driver.window.lessons.start_shipped(name, index)
            driver.settle()
            yield index + 1

    assert shrunk_by_presenting(driver, stops) == {}


def test_a_folded_inspector_stays_folded_on_a_small_screen(open_lab):
    driver = open_lab("race", size=(850, 480))
    assert shrunk_by_presenting(driver, lambda: ["race"], (850, 480)) == {}
