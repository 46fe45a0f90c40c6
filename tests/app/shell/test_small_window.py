"""A 1280 × 720 projector at 150% is 853 × 480, and a window on it loses a title bar and a task bar."""

import pytest
from PySide6.QtCore import QPoint, QRect
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDialog, QLabel, QToolButton

from app.lessons.editor.fields import GrowingText
from app.system import language
from app.widgets import theme
from compute.labs.registry import LABS
from compute.lessons.lesson import course, shipped_lesson
from scripts.layout import cramped, painted_texts, problems
from scripts.tour import lab_stops

WINDOW, SCREEN = (850, 400), (850, 480)


def faults(driver):
    return [*problems(driver.window), *cramped(driver.tab)]


def box(widget):
    return QRect(widget.mapTo(widget.window(), QPoint()), widget.size())


def start(driver, lesson, index):
    driver.window.lessons.start(shipped_lesson(lesson), "", index)
    driver.settle()
    return driver.window.lessons.player


def questions(lesson, kind):
    steps = enumerate(shipped_lesson(lesson).steps)
    return [index for index, step in steps if step.question and step.question.kind == kind]


@pytest.mark.parametrize("lab", LABS)
def test_every_view_fits(open_lab, lab):
    driver = open_lab(lab, size=WINDOW)
    assert driver.window.size().toTuple() == WINDOW
    stops = lab_stops(driver, lab, with_presets=False)
    assert [f"{stop}: {fault}" for stop in stops for fault in faults(driver)] == []


@pytest.mark.parametrize("code", ["en", "zh_CN"])
def test_every_challenge_shows_its_controls_and_a_picture(open_lab, code):
    language.speak(code)
    driver, found = open_lab("race", size=WINDOW), {}
    for lesson in course():
        for index in questions(lesson, "challenge"):
            start(driver, lesson, index)
            assert driver.tab.mode.keys_in_sight
            found[lesson, index] = faults(driver)
    assert found
    assert {step: each for step, each in found.items() if each} == {}


@pytest.mark.parametrize(("code", "presenting"), [("en", False), ("zh_CN", True)])
def test_the_longest_question_fits_with_its_choices_its_reason_and_its_explanation(
    open_lab, code, presenting
):
    def length(place):
        step = shipped_lesson(place[0]).steps[place[1]]
        choices = (choice.text for choice in step.question.choices)
        return sum(map(len, (step.text, step.question.ask, step.question.reason, *choices)))

    language.speak(code)
    driver = open_lab("race", size=SCREEN if presenting else WINDOW)
    driver.window.presenter.active = presenting
    driver.window.restyle()
    player = start(
        driver, *max(((each, i) for each in course() for i in questions(each, "choice")), key=length)
    )
    band = driver.window.lessons.band
    for press in (band.next, band.why, band.why):
        shown = [band.question, band.next, *band.choices[: len(player.step.question.choices)]]
        assert all(each.isVisible() and driver.window.rect().contains(box(each)) for each in shown)
        assert faults(driver) == []
        driver.click(press)


def test_a_picture_that_is_too_small_is_noticed(open_lab):
    driver = open_lab("race", size=WINDOW)
    driver.tab.stage.setMaximumHeight(90)
    driver.settle()
    assert any("the picture has" in each for each in cramped(driver.tab))
    assert any("chart1" in each for each in cramped(driver.tab))


def test_the_controls_are_one_click_away_and_stay_out(open_lab):
    driver = open_lab("race", size=WINDOW)
    wide = driver.tab.stage.width()
    assert wide > 0.9 * WINDOW[0] and not driver.tab.inspector.isVisible()
    driver.click(driver.button("Controls"))
    assert driver.tab.inspector.isVisible() and driver.tab.stage.width() < wide
    driver.open("softmax")
    assert driver.tab.inspector.isVisible()
    driver.press("Ctrl+I")
    assert not driver.tab.inspector.isVisible()


def test_the_tabs_and_views_fold_into_menus_and_come_back(open_lab):
    driver = open_lab("race")
    driver.resize(*WINDOW)
    places = driver.window.bar.places
    assert box(driver.tab.stage).top() < 35
    driver.choose(places.labs, "Critical points")
    driver.choose(places.views, "Minimum ratio")
    assert driver.scene.lab == "minimum_ratio"
    assert (places.labs.currentText(), places.views.currentText()) == ("Critical points", "Minimum ratio")
    driver.resize(1280, 720)
    assert theme.now.scale == 1
    assert driver.tab.view_bar.isVisible() and driver.tab.inspector.isVisible()
    assert not driver.tab.inspector.pane.handle.isVisible()
    driver.click(driver.window.bar.buttons["softmax"])
    assert driver.scene.lab == "softmax"


def test_the_guide_and_the_list_of_keys_fit(open_lab):
    driver = open_lab("race", size=WINDOW)
    driver.press("F1")
    assert not box(driver.window.navigation.guide).intersects(box(driver.tab.stage))
    driver.press("Shift+F1")
    assert driver.window.findChild(QDialog).height() <= WINDOW[1]


@pytest.mark.parametrize("size", [WINDOW, (1280, 720)])
def test_a_notice_covers_neither_the_views_nor_the_first_card_of_the_home_page(open_lab, size):
    driver = open_lab("race", size=size)
    window = driver.window
    window.notice.say("Your work is back. " * 8)
    assert box(driver.tab.stage).contains(box(window.notice))
    driver.press("Ctrl+Shift+H")
    assert window.notice.isVisible() and not box(window.notice).intersects(box(window.home.next_steps))


def test_help_does_not_give_a_question_away(open_lab):
    driver = open_lab("race")
    player = start(driver, "momentum", questions("momentum", "choice")[0] - 1)
    driver.press("F1")
    while player.index < questions("momentum", "choice")[0]:
        driver.press("PgDown")
    navigation = driver.window.navigation
    assert player.predicting and not navigation.guide_open

    def words():
        return [each.text() for each in navigation.guide.scroller.widget().findChildren(QLabel)]

    driver.press("F1")
    assert navigation.guide_open and "Try this" not in words()
    driver.press("PgDown")
    assert "Try this" in words()


def test_the_editor_leaves_the_rest_of_the_width_to_the_picture(open_lab):
    driver = open_lab("race", size=WINDOW)
    driver.press("Ctrl+L")
    assert driver.tab.stage.width() > 0.55 * WINDOW[0]


@pytest.mark.parametrize("size", [WINDOW, SCREEN])
def test_the_network_of_the_first_lesson_keeps_all_its_numbers(open_lab, size):
    driver = open_lab("backprop", size=size)
    driver.window.presenter.active = size == SCREEN
    driver.window.restyle()
    start(driver, "backprop", 5)
    assert driver.window.lessons.band.beside == (size == WINDOW)
    assert "a=0.982" in [text for text, _box, _clip in painted_texts(driver.window)]


def test_a_presented_map_has_its_text_beside_it_even_with_the_rule_on_show(open_lab):
    driver = open_lab("race")
    driver.window.presenter.active = True
    driver.window.restyle()
    start(driver, "schedules", questions("schedules", "challenge")[0])
    assert driver.tab.inspector.isVisible() and driver.window.lessons.band.beside
    assert problems(driver.window) == []


@pytest.mark.parametrize("command", ["简体中文", "&Dark theme", "&Larger text"])
def test_the_lists_of_labs_and_views_outlive_a_new_look(open_lab, command):
    driver = open_lab("race", size=WINDOW)
    window = driver.window
    next(each for each in window.findChildren(QAction) if each.text() == command).trigger()
    driver.settle()
    for each in (window.bar.places.labs, window.bar.places.views, window.bar.buttons["home"]):
        assert each.height() > 15 and each.visibleRegion().boundingRect() == each.rect()


@pytest.mark.parametrize("code", ["en", "zh_CN"])
@pytest.mark.parametrize("width", [800, 850])
def test_every_menu_has_its_title_beside_the_lists(open_lab, code, width):
    language.speak(code)
    driver = open_lab("race", size=(width, 400))
    window, menus = driver.window, driver.window.menuBar()
    for presenting in (False, True, False):
        window.presenter.active = presenting
        window.restyle()
        driver.settle()
        if not presenting:
            assert 0 < menus.actionGeometry(menus.actions()[-1]).right() < window.bar.x()
            assert not any(each.isVisible() for each in menus.findChildren(QToolButton))  # Qt's "»".
    assert "Language · 语言" in [each.text() for each in window.findChildren(QAction)]


@pytest.mark.parametrize("width", [800, 850])
def test_a_question_beside_the_editor_has_room_for_its_buttons(open_lab, width):
    driver = open_lab("race", size=(width, 460))
    start(driver, "momentum", questions("momentum", "choice")[0])
    driver.command("Edit this lesson…")
    button = driver.window.lessons.band.next
    assert button.text() == "Show the answer" and button.width() >= button.sizeHint().width()


def test_no_scroll_bar_covers_a_line_of_the_editors_text(open_lab):
    driver = open_lab("race", size=(853, 467))
    start(driver, "momentum", 1)
    driver.command("Edit this lesson…")
    texts = [each for each in driver.window.findChildren(GrowingText) if each.isVisible()]
    for each in texts:
        each.horizontalScrollBar().setMaximum(2)  # As some fonts and scalings do.
    driver.settle()
    assert texts and not any(each.horizontalScrollBar().isVisible() for each in texts)


def test_the_presenters_bar_has_only_icons_until_it_is_pointed_at(open_lab):
    driver = open_lab("race", size=SCREEN)
    driver.window.presenter.active = True
    driver.window.presenter.changed.emit()
    start(driver, "momentum", 0)
    driver.hover(driver.window, QPoint(300, 200))
    bar = driver.window.tools.bar
    bar.appear()
    assert bar.geometry().right() < 35
    driver.hover(bar)
    assert driver.button("Pen").text().strip() == "Pen (P)"
