"""The pointer, the pen, the spotlight, the zoom and the hidden text."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from app.shell.driver import wait_until
from app.widgets import theme
from app.widgets.surface.contour_map import ContourMap
from app.widgets.surface.view3d import SurfaceView3D


def go_to(driver, index):
    driver.window.lessons.player.go_to(index)
    driver.settle()
    return driver.window.lessons.player


def the_map(driver):
    return driver.tab.stage.panels["map"].findChild(ContourMap)


def colour_at(driver, widget, at):
    return driver.window.grab().toImage().pixelColor(widget.mapTo(driver.window, at).toPoint()).name()


def greys(pixmap):
    image = pixmap.toImage().convertToFormat(QImage.Format.Format_Grayscale8)
    rows = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1)
    return rows[:, : image.width()].astype(int)


def test_the_mouse_only_points_until_the_controls_are_shown(lecturer):
    before, canvas = lecturer.scene, the_map(lecturer)
    lecturer.click(canvas, canvas.to_pixel((2, -1)))
    assert colour_at(lecturer, canvas, canvas.to_pixel((2, -1))) == theme.now.bad
    lecturer.drag(canvas, canvas.to_pixel((3, 2)), canvas.to_pixel((0, -3)))
    lecturer.wheel(canvas, 3)
    assert lecturer.scene == before
    assert "F6" in lecturer.window.notice.text()
    lecturer.press("F6")
    lecturer.click(canvas := the_map(lecturer), canvas.to_pixel((2, -2)))
    assert lecturer.scene.start == pytest.approx((2, -2), abs=0.03)


def test_a_click_still_answers_a_point_and_moves_a_challenge(lecturer):
    player = go_to(lecturer, 4)
    lecturer.click(canvas := the_map(lecturer), canvas.to_pixel((3, -1)))
    assert player.missed == pytest.approx((3, -1), abs=0.03)
    go_to(lecturer, 6)
    lecturer.click(canvas := the_map(lecturer), canvas.to_pixel((2, -2)))
    assert lecturer.scene.start == pytest.approx((2, -2), abs=0.05)


def test_a_locked_panel_keeps_its_button_and_its_menu(lecturer):
    window, canvas = lecturer.window, the_map(lecturer)
    lecturer.hover(canvas)
    at = canvas.mapTo(window, canvas.rect().center())
    QTest.mousePress(window.windowHandle(), Qt.MouseButton.RightButton, pos=at)
    assert QApplication.activePopupWidget().actions()[0].text() == "Copy picture"
    QApplication.activePopupWidget().close()
    QTest.mouseRelease(window.windowHandle(), Qt.MouseButton.RightButton, pos=at)
    lecturer.click(lecturer.tab.stage.panels["map"].enlarge)
    assert lecturer.tab.stage.panels["chart1"].isVisible()


def test_ink_stays_on_its_place_in_the_map_and_with_its_step(lecturer):
    def inked(y=-3):
        lecturer.hover(lecturer.window, QPoint(600, 1))
        return (
            colour_at(lecturer, canvas := the_map(lecturer), canvas.to_pixel((-2, y))) == theme.now.highlight
        )

    lecturer.press("P")
    for y in (-3, -2):
        lecturer.drag(canvas := the_map(lecturer), canvas.to_pixel((-3, y)), canvas.to_pixel((-1, y)))
    assert (inked(), inked(-2), lecturer.scene.start) == (True, True, (3, 2))
    lecturer.press("Backspace")
    lecturer.press("T")
    assert (inked(), inked(-2)) == (True, False)
    go_to(lecturer, 4)
    assert not inked()
    go_to(lecturer, 0)
    assert inked()
    lecturer.press("X")
    assert not inked()


def test_ink_stays_on_its_place_in_a_surface(lecturer):
    go_to(lecturer, 2)
    lecturer.press("P")
    surface = lecturer.tab.stage.findChild(SurfaceView3D)
    lecturer.click(surface, surface.to_pixel((3, 3)))
    lecturer.hover(lecturer.window, QPoint(600, 1))
    lecturer.edit({"view.panel": "surface"})
    assert colour_at(lecturer, surface, surface.to_pixel((3, 3))) == theme.now.highlight


def test_the_spotlight_dims_all_else_and_escape_ends_it_before_the_presentation(lecturer):
    window, plain = lecturer.window, greys(lecturer.window.grab())
    lecturer.press("S")
    lecturer.hover(window, QPoint(700, 400))
    lit, radius = greys(window.grab()), theme.now.px(110)
    assert (lit[380:420, 680:720] == plain[380:420, 680:720]).all()
    assert lit[400, 720 + radius] < 0.5 * plain[400, 720 + radius]
    lecturer.press("+")
    assert greys(window.grab())[400, 720 + radius] == plain[400, 720 + radius]
    lecturer.press("Escape")
    assert window.presenter.active
    assert greys(window.grab())[900, 1000] == plain[900, 1000]
    lecturer.press("Escape")
    assert not window.presenter.active


def test_the_zoom_is_sharp_and_live_and_ends_with_its_step(lecturer):
    window, canvas = lecturer.window, the_map(lecturer)
    zoom = window.tools.glass.zoom
    lecturer.hover(canvas, canvas.to_pixel((1.5, 0)))
    lecturer.press("Z")
    for _press in range(3):
        lecturer.press("+")
    wait_until(lambda: zoom.up_to_date)
    seen = greys(zoom.grab())
    part = window.tabs.grab(zoom.part.translated(-zoom.pos()).toRect())
    enlarged = greys(part.scaled(zoom.size(), mode=Qt.TransformationMode.SmoothTransformation))
    assert np.abs(seen - enlarged).mean() < 5
    assert np.abs(np.diff(seen)).max() > 2 * np.abs(np.diff(enlarged)).max()
    lecturer.press("PgDown")
    wait_until(lambda: zoom.up_to_date)
    assert (greys(zoom.grab()) != seen).any()
    left = zoom.part.left()
    lecturer.drag(zoom, QPoint(500, 400), QPoint(700, 400))
    assert left - zoom.part.left() == pytest.approx(200 / zoom.factor)
    go_to(lecturer, 2)
    assert zoom.isHidden()


def test_the_pen_draws_on_the_magnified_place(lecturer):
    canvas, zoom = the_map(lecturer), lecturer.window.tools.glass.zoom
    lecturer.press("Z")
    lecturer.press("P")
    place = canvas.to_pixel((1, -1))
    lecturer.click(lecturer.window, zoom.transform.map(QPointF(canvas.mapTo(lecturer.window, place))))
    lecturer.press("Escape")
    lecturer.hover(lecturer.window, QPoint(600, 1))
    assert colour_at(lecturer, canvas, place) == theme.now.highlight


def test_hidden_text_gives_its_room_to_the_picture_until_a_question_comes(lecturer):
    lessons = lecturer.window.lessons
    go_to(lecturer, 2)
    height = lecturer.tab.stage.height()
    lecturer.press("T")
    assert lecturer.tab.stage.height() > height + 50
    lecturer.press("Ctrl+D")
    assert lessons.band.isHidden()
    player = go_to(lecturer, 1)
    assert lessons.band.isVisible()
    lecturer.press("T")
    lecturer.press("A")
    assert player.predicting
    lecturer.press("F5")
    assert lessons.band.isVisible()


def test_outside_a_lesson_it_is_the_caption_that_is_hidden(open_lab):
    driver = open_lab("softmax")
    driver.press("T")
    driver.press("F5")
    assert driver.tab.caption.isVisible()
    driver.press("T")
    assert driver.tab.caption.isHidden()


def test_the_bar_comes_with_the_mouse_and_names_the_keys(lecturer):
    tools = lecturer.window.tools
    assert tools.bar is None
    QTest.mouseMove(lecturer.window.windowHandle(), QPoint(700, 300))
    tools.bar.leaving.stop()
    assert lecturer.button("Pen").text().strip() == "Pen (P)"
    lecturer.click(lecturer.button("Pen"))
    assert tools.glass.tool == "pen"
    lecturer.hover(lecturer.window, QPoint(700, 300))
    wait_until(tools.bar.isHidden, 30)


def test_the_bar_keeps_clear_of_the_first_stroke_and_then_offers_to_erase_it(lecturer):
    tools, start = lecturer.window.tools, QPoint(150, 200)
    lecturer.press("P")
    QTest.mouseMove(lecturer.window.windowHandle(), start)
    tools.bar.leaving.setInterval(600_000)
    lecturer.drag(lecturer.window, start, QPoint(400, 300))
    assert len(tools.glass.ink.strokes) == 1
    lecturer.hover(lecturer.window, QPoint(390, 300))
    lecturer.click(lecturer.button("Erase the ink"))
    assert not tools.glass.ink.strokes


def test_a_tool_from_the_menu_starts_the_presentation_and_no_key_is_an_answer(student):
    window = student.window
    next(action for action in window.actions() if action.text().startswith("Spotlight")).trigger()
    student.settle()
    assert (window.presenter.active, window.tools.glass.tool) == (True, "spotlight")
    player = go_to(student, 1)
    for key in "PXSZTTF":
        student.press(key)
    assert (player.predicting, player.given, player.missed) == (True, None, None)
    student.press("A")
    assert player.given == 0


def test_the_ink_is_not_left_on_a_window(lecturer):
    lecturer.press("P")
    lecturer.drag(lecturer.tab.stage, QPoint(300, 300), QPoint(400, 300))
    lecturer.press("F5")
    image = lecturer.window.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
    assert QColor(theme.now.highlight).rgb() not in np.frombuffer(image.constBits(), np.uint32)
