import numpy as np
import pytest
from PySide6.QtCore import QPointF

from app.labs.critical import VIEWS
from app.shell.driver import wait_until
from app.system import opengl
from app.view.host import DisplayMode
from app.widgets import theme
from app.widgets.surface.overlays import Arrow, Curve, Marker, Trail


def test_it_opens_on_the_lectures_saddle(open_lab):
    driver = open_lab("critical")
    view = driver.view
    assert view.check()[1]
    assert [curve.label for curve in view.map.overlays(Curve)] == ["minima H cannot confirm"] * 2
    assert [arrow.label for arrow in view.map.overlays(Arrow)] == ["u₁", "u₂"]
    assert "[0 −2; −2 0]" in view.card.text()
    assert "has not moved" in view.caption()


def test_the_hessian_can_be_left_out_until_it_has_been_taught(open_lab):
    driver = open_lab("critical")
    driver.edit({"view.hessian": False})
    view = driver.view
    assert [curve.label for curve in view.map.overlays(Curve)] == ["minimum"] * 2
    assert not view.map.overlays(Arrow)
    assert not view.slide_button.isVisible()
    assert "λ" not in view.card.text()
    assert "[0 −2; −2 0]" not in view.card.text()


def test_one_press_slides_down_to_a_minimum(open_lab):
    driver = open_lab("critical")
    driver.click(driver.button("Slide down u₁"))
    wait_until(lambda: driver.view.frame > 1, 10)
    driver.tab.playback.go_to(-1)
    driver.settle()
    assert driver.view.facts()["end"].value == pytest.approx((1, 1), abs=1e-4)
    assert driver.view.map.overlays(Trail)
    driver.press("Ctrl+Z")
    assert driver.view.facts()["distance"].value == 0


def test_the_probe_snaps_to_points_and_curves_unless_told_not_to(open_lab):
    driver = open_lab("critical")
    chart = driver.view.map
    driver.drag(chart, chart.to_pixel((0, 0)), chart.to_pixel((1.05, 1.0)))
    assert np.prod(driver.scene.probe) == pytest.approx(1, abs=1e-14)
    assert "the Hessian cannot tell the kind of point" in driver.view.caption()
    driver.click(chart, chart.to_pixel((0, 0)) + QPointF(4, 3))
    assert driver.scene.probe == (0, 0)
    driver.click(driver.control("view.snap").switch)
    driver.drag(chart, chart.to_pixel((0, 0)), chart.to_pixel((0.08, 0)))
    assert driver.view.caption().startswith("This is not a critical point")


def test_arrow_keys_leave_a_snapped_point_and_come_back(open_lab):
    driver = open_lab("critical")
    driver.view.map.setFocus()
    driver.press("Right")
    driver.press("Right")
    assert driver.scene.probe == pytest.approx((0.16, 0))
    driver.press("Left")
    assert driver.scene.probe == (0, 0)


def test_a_typed_position_is_read_exactly(open_lab):
    driver = open_lab("critical")
    driver.type(driver.control("probe.0").field, "0.01")
    assert driver.view.facts()["gradient"].value == (0, -0.02)


def test_the_button_visits_every_point(open_lab):
    driver = open_lab("critical", preset="himmelblau")
    kinds = []
    for _point in range(9):
        driver.click(driver.button("Go to the next critical point"))
        kinds.append(driver.view.facts()["kind"].value)
    assert sorted(kinds) == ["maximum"] + ["minimum"] * 4 + ["saddle"] * 4


def test_a_bad_formula_leaves_the_picture_and_a_good_one_replaces_it(open_lab):
    driver = open_lab("critical")
    control = driver.control("formula")
    driver.type(control.field, "x^2 + sinn(y)")
    assert "sinn" in control.error.text()
    assert driver.view.check()[1]
    driver.type(None, "x³ − 3x + y²")
    assert [marker.label for marker in driver.view.map.overlays(Marker)] == ["saddle", "minimum"]


def test_dragging_theta_changes_taylors_terms(open_lab):
    driver = open_lab("critical", preset="taylor-saddle")
    if opengl.available():
        driver.click(driver.button("from above"))
    chart = driver.view.map
    driver.drag(chart, chart.to_pixel(driver.scene.offset), chart.to_pixel((0.3, 0.3)))
    facts, (a, b) = driver.view.facts(), driver.scene.offset
    assert (a, b) == pytest.approx((0.3, 0.3), abs=0.02)
    assert (facts["hessian_term"].value, facts["error"].value) == pytest.approx((-2 * a * b, (a * b) ** 2))
    assert chart.second is driver.result("taylor").sheet


def test_turning_the_slice_turns_a_minimum_into_a_maximum(open_lab):
    driver = open_lab("critical", preset="slices")
    assert "A minimum of one slice can be a saddle" in driver.view.caption()
    driver.type(driver.control("offset.1").field, "0.5")
    assert driver.view.facts()["v_shape"].value == "maximum"


def test_the_working_appears_step_by_step(open_lab):
    driver = open_lab("critical", preset="by-hand")
    assert "w_2 (1" not in driver.view.symbols.text()
    driver.press("Right")
    assert "-2 w_2 (1 - w_1 w_2)" in driver.view.symbols.text()
    for _step in range(6):
        driver.press("Right")
    assert "λ₁ = −2" in driver.view.numbers.text()
    assert "uᵀHu" not in driver.view.numbers.text()
    driver.press("Right")
    assert "(−2) × 2 = −4" in driver.view.numbers.text()


def test_a_ring_dragged_too_wide_says_so(open_lab):
    driver = open_lab("critical", preset="valley")
    driver.edit({"formula": "x^2 + y^2 - x^4", "probe": (0, 0)})
    assert driver.view.facts()["ring_shape"].value == "minimum"
    chart = driver.view.map
    driver.drag(chart, chart.to_pixel((0.37, 0.16)), chart.to_pixel((1.5, 0)))
    assert driver.scene.radius == pytest.approx(1.5, abs=0.05)
    assert "ring is too large" in driver.view.caption()


def test_the_escape_caption_follows_the_frame(open_lab):
    driver = open_lab("critical", preset="near-saddle")
    assert "Newton's method moves to this point and stays" in driver.view.caption()
    driver.edit({"view.frame": 5})
    assert driver.view.caption().startswith("By step 5, no method has")


@pytest.mark.parametrize("lr", [0.05, 0.2, 1.0])
def test_a_run_that_falls_far_below_the_chart_is_drawn_on_its_way_out(open_lab, lr):
    driver = open_lab("critical", "escape")
    driver.edit({"formula": "x^2 - y^2", "probe": (0, 0), "lr": lr, "steps": 80, "view.frame": None})
    chart, escape = driver.view.chart, driver.result("escape")
    losses, height = escape.runs["noise"].losses, escape.loss_range[0] / 2
    after = int(np.argmax(losses < height))
    step = np.interp(height, losses[[after, after - 1]], [after, after - 1])
    picture, at = chart.grab().toImage(), chart.pixel_of(step, height).toPoint()
    assert theme.now.series[3] in {picture.pixelColor(at.x() + dx, at.y()).name() for dx in range(-2, 3)}


def test_an_open_question_hides_the_verdict(open_lab):
    driver = open_lab("critical")
    driver.tab.set_mode(DisplayMode(concealed=True))
    driver.settle()
    assert not driver.view.map.overlays((Marker, Curve, Arrow, Trail))
    assert "λ₁ = ?" in driver.view.card.text()


@pytest.mark.parametrize("view", [view.name for view in VIEWS])
def test_awkward_surfaces_leave_every_view_working(open_lab, view):
    driver = open_lab("critical", view)
    driver.edit({"offset": (0, 0), "lr": 9.0, "view.frame": None})
    for formula, probe in (
        ("7", (0, 0)),
        ("log(x y)", (-1, 1)),
        ("1/x^2", (0, 0)),
        ("exp(400x^2) - y^2", (1.3, 1)),
    ):
        driver.edit({"formula": formula, "probe": probe})
        assert "nan" not in driver.view.caption()
        assert driver.view.facts()["probe"].value == probe
        assert len({len(column) for column in driver.view.table().values()}) == 1


def test_the_eigenvector_of_the_working_is_drawn_at_its_true_length(open_lab):
    driver = open_lab("critical", "hand")
    driver.press("End")
    (arrow,) = driver.view.map.overlays(Arrow)
    assert (arrow.label, *(arrow.end - arrow.start)) == ("u", 1, 1)
