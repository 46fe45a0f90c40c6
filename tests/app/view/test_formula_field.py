from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from app.view.formula_field import terms
from compute.formula import parse
from compute.surfaces.gallery import GALLERY


def test_lines_break_only_between_outermost_terms():
    assert terms(r"(a - b)^{c + d} - \left|x + y\right|") == ["(a - b)^{c + d}", r"{-}\: \left|x + y\right|"]


def test_a_formula_is_typeset_at_rest_and_a_bad_one_is_marked_in_place(open_lab):
    driver = open_lab("race")
    control = driver.control("formula")
    driver.type(control.field, "x^2+2y^2")
    assert control.typeset.isVisible()
    assert "y^{2}" in control.typeset.text()
    driver.type(control.field, "x^2+sinn(y)")
    assert "▸" in control.error.text()
    assert not control.typeset.isVisible()
    assert driver.scene.formula == "x^2+2y^2"
    driver.press("Escape")
    assert control.typeset.isVisible()
    assert not control.error.isVisible()


def test_a_pasted_function_keeps_its_lines(open_lab):
    driver = open_lab("race")
    control = driver.control("formula")
    QApplication.clipboard().setText("def f(p):\n    u, v = p  # two weights\n    return u**2 + 3*v\n")
    driver.click(control.field)
    for key in ("Ctrl+A", "Ctrl+V", "Return"):
        driver.press(key)
    assert parse(driver.scene.formula).latex == "u^{2} + 3 v"


def test_the_gallery_picks_by_mouse_and_by_keyboard(qtbot, open_lab):
    driver = open_lab("race")
    picker = driver.control("formula").gallery
    driver.click(picker)
    qtbot.waitUntil(lambda: not picker.popup.buttons["hills"].icon().isNull())
    driver.click(picker.popup.buttons["bowl"])
    assert (driver.scene.formula, picker.text()) == (GALLERY["bowl"].formula, "Bowl")
    driver.click(picker)
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Return):
        qtbot.keyClick(picker.popup.focusWidget(), key)
    driver.settle()
    assert driver.scene.formula == GALLERY["ravine"].formula
