"""What every view owes the lecture hall."""

import pytest
from PySide6.QtWidgets import QAbstractButton, QAbstractSlider, QComboBox, QLineEdit, QScrollBar

from app import language
from compute.registry import LABS
from compute.scenes.lesson import course, load_lesson
from scripts.layout import problems
from scripts.tour import lab_stops


@pytest.mark.parametrize("code", ["en", "zh_CN"])
@pytest.mark.parametrize("size", [(1280, 720), (1024, 768)])
@pytest.mark.parametrize("lab", LABS)
def test_no_text_is_clipped_or_overlaps(open_lab, lab, size, code):
    language.speak(code)
    driver = open_lab(lab, size=size)
    stops = lab_stops(driver, lab, with_presets=False)
    assert [f"{stop}: {problem}" for stop in stops for problem in problems(driver.window)] == []


@pytest.mark.parametrize("lab", LABS)
def test_no_text_is_clipped_when_a_student_explores_from_a_lesson(open_lab, lab):
    driver = open_lab(lab)
    driver.window.lessons.start(load_lesson(course()["batches"]), "")
    driver.settle()
    driver.click(driver.button("Show the controls"))
    stops = lab_stops(driver, lab, with_presets=False)
    assert [f"{stop}: {problem}" for stop in stops for problem in problems(driver.window)] == []


@pytest.mark.parametrize("lab", LABS)
def test_every_view_has_a_caption_facts_numbers_and_named_controls(open_lab, lab):
    driver = open_lab(lab)
    for stop in lab_stops(driver, lab):
        assert driver.tab.ready, stop
        assert driver.tab.caption.text(), stop
        assert driver.view.facts(), stop
        assert driver.view.table(), stop
        for kind in (QAbstractButton, QAbstractSlider, QComboBox, QLineEdit):
            for control in driver.tab.findChildren(kind):
                if control.isVisible() and not isinstance(control, QScrollBar):
                    text = control.text() if kind is QAbstractButton else ""
                    assert control.accessibleName() or text, (stop, control)
        for name, panel in driver.tab.stage.panels.items():
            assert panel.content.accessibleName() or panel.pinned, (stop, name)
