"""What every view owes the lecture hall."""

import re

import pytest
from PySide6.QtCore import QPoint, QRectF
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QScrollBar,
)

from app.document import preferences
from app.lessons.editor.words import words_of
from app.system import language
from app.widgets import theme
from compute.labs.registry import LABS
from compute.lessons.lesson import course, load_lesson
from scripts import translate
from scripts.layout import painted_texts, problems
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
def test_no_text_is_clipped_at_the_largest_size(open_lab, lab):
    preferences.change(text_size=1.6)
    driver = open_lab(lab)
    stops = lab_stops(driver, lab, with_presets=False)
    assert [f"{stop}: {problem}" for stop in stops for problem in problems(driver.window)] == []


@pytest.mark.parametrize("size", [(800, 560), (1920, 560), (1280, 720)])
def test_the_largest_text_leaves_room_for_the_pictures(open_lab, size):
    driver = open_lab("critical", size=size)
    driver.window.lessons.start(load_lesson(course()["critical-points"]), "", 1)
    for _press in range(7):
        driver.press("Ctrl+=")
    assert "as large as" in driver.window.notice.text()
    assert driver.view.chart.height() > 120
    largest = theme.now.scale
    driver.press("Ctrl+-")
    assert theme.now.scale < largest


@pytest.mark.parametrize("lab", LABS)
def test_every_view_has_a_caption_facts_numbers_and_named_controls(open_lab, lab):
    driver = open_lab(lab)
    for stop in lab_stops(driver, lab):
        assert driver.tab.ready, stop
        assert driver.tab.caption.text(), stop
        facts = driver.view.facts()
        assert facts, stop
        worded = {name for name, fact in facts.items() if isinstance(fact.value, str)}
        assert {name for name in worded if not words_of(name, facts)} <= {"busy_class", "predicted"}, stop
        assert driver.view.table(), stop
        for kind in (QAbstractButton, QAbstractSlider, QComboBox, QLineEdit):
            for control in driver.tab.findChildren(kind):
                if control.isVisible() and not isinstance(control, QScrollBar):
                    text = control.text() if kind is QAbstractButton else ""
                    assert control.accessibleName() or text, (stop, control)
        for name, panel in driver.tab.stage.panels.items():
            assert panel.content.accessibleName() or panel.pinned, (stop, name)


RAW = re.compile(r"\b[A-Za-z]_(train|all|test|h)\b|\S ?(\^|\*\*) ?[\w(]|\\[a-z]{2}")


def raw_notation(window):
    """Source notation such as h_train or x^2 in what is painted, outside the fields for typing."""
    fields = [*window.findChildren(QLineEdit), *window.findChildren(QPlainTextEdit)]
    boxes = [QRectF(each.mapTo(window, QPoint()), each.size()) for each in fields if each.isVisible()]
    return [
        text
        for text, box, _clip in painted_texts(window)
        if RAW.search(text) and not any(field.contains(box.center()) for field in boxes)
    ]


@pytest.mark.parametrize("lab", LABS)
def test_no_view_paints_raw_notation(open_lab, lab):
    driver = open_lab(lab)
    for stop in lab_stops(driver, lab, with_presets=False):
        assert raw_notation(driver.window) == [], stop


@pytest.mark.parametrize("text", ["h_train is best", "The graph of (x y - 1)^2", "v₁ ^ 0.5", r"\theta"])
def test_raw_notation_is_noticed(open_lab, text):
    driver = open_lab("softmax")
    driver.tab.caption.set_text(text)
    assert raw_notation(driver.window) == [text]


def test_no_caption_tip_or_preset_holds_raw_notation():
    """This covers the frames, presets and tooltips that a view does not open on."""
    of_views = ("app/labs", "app/view", "compute/labs", "compute/runs", "resources/presets")
    texts = [str(text) for text, file in translate.texts().items() if file.startswith(of_views)]
    assert len(texts) > 1000
    assert [text for text in texts if RAW.search(re.sub(r"\{\w+\}|\\n", "", text))] == []
