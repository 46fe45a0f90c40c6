"""A step points at, enlarges and hides parts of its picture."""

import pytest
from PySide6.QtCore import QPoint, QPointF, QRect
from PySide6.QtGui import QColor

from app.widgets import theme
from compute.lessons.lesson import parse_lesson
from scripts.layout import problems


def showing(open_lab, preset, size=(1280, 720), **keys):
    driver = open_lab(preset.partition("/")[0], size=size)
    driver.window.lessons.start(
        parse_lesson({"steps": [{"preset": preset, "text": "Look.", **keys}, {}]}), ""
    )
    driver.settle()
    return driver


def on_show(driver):
    return {name: panel.geometry() for name, panel in driver.tab.stage.panels.items() if panel.isVisible()}


def in_window(widget):
    return QRect(widget.mapTo(widget.window(), QPoint()), widget.size())


@pytest.mark.parametrize("beside", [None, False])
def test_the_text_stands_beside_a_lone_map_unless_told_not_to(open_lab, beside):
    driver = showing(open_lab, "critical/lecture", enlarge="map", beside=beside)
    band, canvas = in_window(driver.window.lessons.band), driver.view.map
    assert set(on_show(driver)) == {"map", "equation"}
    assert (band.left() > in_window(canvas).right()) == (beside is None)
    assert (band.top() > in_window(canvas).bottom()) == (beside is False)
    assert (canvas.frame().width() > 360) == (beside is None)
    assert problems(driver.window) == []


def test_the_other_panels_take_the_room_of_hidden_ones_for_one_step(open_lab):
    driver = showing(open_lab, "race/valley", hide=["surface", "chart1", "chart2", "legend", "inspector"])
    stage = driver.tab.stage
    assert on_show(driver) == {"map": stage.rect()}
    assert not driver.tab.inspector.isVisible()
    driver.press("PgDown")
    assert {"map", "chart1", "legend"} <= set(on_show(driver))
    assert driver.tab.inspector.isVisible()


def test_the_student_can_shrink_what_a_step_enlarged(open_lab):
    driver = showing(open_lab, "race/valley", enlarge="chart1")
    driver.click(driver.tab.stage.panels["chart1"].enlarge)
    assert {"map", "chart1"} <= set(on_show(driver))


@pytest.mark.parametrize("at", [[-1.0, -150.0], "racer1_point"])
def test_a_place_is_ringed_where_it_is(open_lab, at):
    driver = showing(open_lab, "race/valley", point={"panel": "map", "at": at})
    stage = driver.tab.stage
    canvas = stage.panels["map"].content
    ring = stage.spotlight.outline(driver.tab.mode.focus.point[0]).boundingRect()
    place = driver.view.facts()[at].value if isinstance(at, str) else at
    assert canvas.from_pixel(canvas.mapFrom(stage, ring.center())) == pytest.approx(place, abs=0.1)
    edge = QPointF(ring.left(), ring.center().y()).toPoint()
    assert stage.grab().toImage().pixelColor(edge) == QColor(theme.now.highlight)


def test_a_neuron_is_found_by_its_layer_and_row(open_lab):
    driver = showing(open_lab, "backprop/lecture", point={"panel": "network", "part": "neuron 2 1"})
    stage, diagram = driver.tab.stage, driver.view.diagram
    outline = stage.spotlight.outline(driver.tab.mode.focus.point[0])
    inside = [
        (column, row)
        for column, centres in enumerate(diagram.shape.centres)
        for row, centre in enumerate(centres)
        if outline.contains(diagram.mapTo(stage, centre * diagram.shape.unit))
    ]
    assert inside == [(2, 0)]


def test_a_line_is_found_by_name_and_unknown_names_are_ignored(open_lab):
    pointers = [{"panel": "probability", "part": part} for part in ("squared", "nothing")]
    driver = showing(open_lab, "softmax/two-losses", point=[*pointers, "nowhere"], enlarge="nowhere")
    stage = driver.tab.stage
    line, *unknown = map(stage.spotlight.outline, driver.tab.mode.focus.point)
    chart = stage.panels["probability"].content
    step, _share = chart.value_at(chart.mapFrom(stage, line.pointAtPercent(0)))
    assert (step, unknown) == (pytest.approx(1, abs=0.05), [None, None])


@pytest.mark.parametrize(("size", "beside"), [((1000, 720), True), ((900, 720), False)])
def test_the_text_stands_beside_only_if_the_transport_still_fits(open_lab, size, beside):
    driver = showing(open_lab, "race/valley", size, enlarge="map")
    assert (driver.window.lessons.band.beside, problems(driver.window)) == (beside, [])
    driver.press("Ctrl+1")
    assert not driver.window.lessons.band.beside


def test_the_outline_of_a_panel_covers_none_of_it(open_lab):
    driver = showing(open_lab, "race/valley", enlarge="chart1", point="chart1")
    stage = driver.tab.stage
    outline = stage.spotlight.outline(driver.tab.mode.focus.point[0]).boundingRect().toRect()
    assert outline.adjusted(3, 3, -3, -3).contains(stage.panels["chart1"].geometry())
    assert stage.rect().contains(outline)


def test_an_open_question_hides_the_mouse_hint(open_lab):
    question = {"kind": "point", "ask": "Where?", "fact": "racer1_point", "within": 1}
    driver = showing(open_lab, "race/valley", question=question)
    assert driver.tab.stage.panels["map"].title.text() == "From above"
