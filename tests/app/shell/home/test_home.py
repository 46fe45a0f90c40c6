"""The home page and the bar of tabs, used with the mouse and keys."""

import json
from pathlib import Path

import pytest
from PySide6.QtGui import QFontMetrics, QImage
from PySide6.QtWidgets import QLabel, QMenu, QPushButton, QWidget

from app.document import preferences
from app.lessons import progress
from app.practice import records
from app.practice.page import PracticePage
from app.shell.guide.views import FOLDER, THUMBNAIL_SIZE, view_helps
from app.shell.help import KEYS
from app.shell.home.course_list import LessonRow
from app.shell.home.gallery import ViewCard
from app.shell.parts import Scroller
from app.shell.tab_bar import tabbed_labs
from app.system import language
from app.system.waiting import wait_until
from app.view.tab import views_of
from app.widgets import theme
from app.widgets.style import apply_theme
from compute.core.i18n import LANGUAGES
from compute.labs.registry import LABS
from compute.labs.storage import presets
from compute.lessons.lesson import course, shipped_lesson
from compute.practice.record import Outcome
from scripts.layout import problems

EVERY_VIEW = [(lab.name, view.name) for lab in LABS.values() for view in views_of(lab)]


@pytest.fixture
def home(open_lab):
    driver = open_lab("softmax", "shares")
    driver.click(driver.button("Home"))
    return driver


def card(driver, lab, view):
    (found,) = (
        each for each in driver.window.findChildren(ViewCard) if each.entry is view_helps()[lab, view]
    )
    return driver.scroll_to(found)


def row(driver, lesson):
    (found,) = (each for each in driver.window.findChildren(LessonRow) if each.lesson == lesson)
    return driver.scroll_to(found)


def finish(driver, name, right):
    """Record a finished lesson whose first `right` questions were answered correctly."""
    lesson = shipped_lesson(name)
    asked = [index for index, step in enumerate(lesson.steps) if step.question]
    answers = tuple(
        progress.Answer(
            step=index,
            step_id=progress.step_id(lesson, index),
            identity=progress.identity(lesson, index),
            question="",
            given="1",
            expected="2",
            right=number < right,
        )
        for number, index in enumerate(asked)
    )
    driver.window.lessons.progress.keep(name, progress.Record(finished=True, answers=answers))
    return asked


def test_every_view_has_an_entry_and_a_small_thumbnail_of_its_own():
    assert list(view_helps()) == EVERY_VIEW, "Describe each view in resources/guide/views.toml."
    files = [entry.thumbnail for entry in view_helps().values()]
    assert sorted(files) == sorted((FOLDER / "thumbnails").iterdir()), "Run `python -m scripts.thumbnails`."
    assert {QImage(str(file)).size().toTuple() for file in files} == {THUMBNAIL_SIZE}
    assert all(3_000 < file.stat().st_size < 40_000 for file in files)  # A blank one is smaller.


def test_any_view_is_a_scroll_and_a_click_away(home, monkeypatch):
    monkeypatch.setattr(home.window.link, "submit", lambda *_jobs, **_options: None)
    monkeypatch.setattr(home, "settle", lambda: wait_until(lambda: home.tab.drawn))
    for lab, view in EVERY_VIEW:
        home.click(card(home, lab, view))
        assert (home.scene.lab, home.view.name, home.tab.isVisible()) == (lab, view, True)
        home.press("Ctrl+Shift+H")


def test_a_card_replaces_a_preset_but_keeps_the_users_own_changes(home):
    home.window.tabs.tab_of("softmax").document.load(presets("softmax")["huge-logits"])
    home.click(card(home, "softmax", "likelihood"))
    assert home.scene.logits == LABS["softmax"].default_scene().logits
    home.edit({"logits": (1.0, 2.0, 4.0)})
    home.press("Ctrl+Shift+H")
    home.click(card(home, "softmax", "shares"))
    assert (home.view.name, home.scene.logits) == ("shares", (1, 2, 4))


def test_enter_starts_the_course_and_carry_on_comes_back_to_the_step(home):
    home.press("Return")
    player = home.window.lessons.player
    assert (player.key, home.window.home.on_show) == (next(iter(course())), False)
    player.go_to(2)
    home.click(home.button("Home"))
    assert row(home, player.key).state.text() == f"step 3 / {len(player.lesson.steps)}"
    home.click(home.button("Carry on"))
    assert (home.window.lessons.player, player.index) == (player, 2)
    home.press("Ctrl+Shift+H")
    home.click(card(home, "softmax", "shares"))
    assert home.window.lessons.player is None
    home.press("Ctrl+Shift+H")
    home.click(home.button("Carry on"))
    assert home.window.lessons.player.index == 2


def test_scores_and_weak_lessons_are_shown(home):
    good, poor, following = "backprop", "classification", list(course())[1]
    all_right, asked = finish(home, good, 100), finish(home, poor, 1)
    home.press("Escape")
    home.press("Ctrl+Shift+H")
    assert row(home, good).state.text() == f"✓ score {len(all_right)} / {len(all_right)}"
    assert row(home, poor).state.text() == f"✓ score 1 / {len(asked)}"
    assert row(home, following).state.text() == ""
    buttons = home.window.home.next_steps.findChildren(QPushButton)
    (redo,) = (button for button in buttons if button.accessibleName().startswith("Redo"))
    assert shipped_lesson(poor).title in redo.accessibleName()
    home.click(redo)
    assert (home.window.lessons.player.key, home.window.lessons.player.index) == (poor, asked[1])
    home.window.lessons.leave()
    home.press("Ctrl+Shift+H")
    home.click(home.button("Start the next lesson"))
    assert home.window.lessons.player.key == following


def test_practice_opens_from_home_and_a_weak_topic_shows_on_coming_back(home):
    home.click(home.button("Choose a topic"))
    page = home.window.findChild(PracticePage)
    assert page.isVisible()
    for question in range(1, 4):
        records.keep("adam", question, Outcome.REVEALED)
    home.press("Escape")
    home.click(home.button("Practise: Adam"))
    assert (page.isVisible(), page.topic.name) == (True, "adam")
    home.press("Ctrl+Shift+H")
    assert (page.isVisible(), home.window.home.isVisible()) == (False, True)


def test_nothing_happens_to_a_lab_out_of_sight(open_lab):
    driver = open_lab("softmax")
    driver.edit({"steps": 77})
    scene = driver.scene
    driver.press("Ctrl+Shift+H")
    for keys in ("End", "Left", "PgDown"):
        driver.press(keys)
    assert driver.scene == scene
    assert driver.window.home.gallery.verticalScrollBar().value() > 0
    driver.press("Ctrl+Z")
    assert driver.tab.isVisible()
    assert driver.scene.steps != 77


def test_each_lab_has_its_key_and_help_and_the_docs_count_them(home):
    home.press("Ctrl+5")
    assert (home.window.home.on_show, home.scene.lab) == (False, "softmax")
    assert not preferences.load().at_home
    shortcuts = {action.shortcut().toString() for action in home.window.actions()}
    last = max(keys for keys in shortcuts if keys[-1:].isdecimal() and keys.startswith("Ctrl"))
    assert f"Ctrl+1 … {last}" in dict(KEYS)
    assert f"Ctrl+1 … {last}" in (Path(__file__).parents[4] / "docs" / "window.md").read_text("utf-8")


def test_lessons_and_export_are_in_the_frame_once(home):
    menus = [menu.title().replace("&", "") for menu in home.window.menuBar().findChildren(QMenu)]
    names = menus + [button.accessibleName() for button in home.window.bar.findChildren(QPushButton)]
    assert (names.count("Lessons"), names.count("Export")) == (1, 1)


@pytest.mark.parametrize("code", LANGUAGES)
@pytest.mark.parametrize(("size", "least_type"), [((1280, 720), 15), ((800, 560), 11)])
def test_the_tabs_and_the_page_fit(open_lab, code, size, least_type):
    language.speak(code)
    driver = open_lab("softmax", "shares", size=size)
    for lesson in course():
        finish(driver, lesson, 1)
    driver.press("Ctrl+Shift+H")
    bar = driver.window.bar
    assert max(button.geometry().right() for button in bar.findChildren(QPushButton)) < bar.width()
    for button in map(bar.buttons.get, tabbed_labs()):
        assert QFontMetrics(button.font()).horizontalAdvance(button.text()) < button.width()
        assert button.font().pixelSize() >= least_type
    assert problems(driver.window) == []


def test_the_page_follows_the_theme(home):
    home.press("Ctrl+D")
    (title,) = (each for each in home.window.home.findChildren(QLabel) if each.text() == "Slopewise")
    assert title.isVisible()
    assert title.palette().windowText().color().name() == theme.DARK.accent
    assert len(home.window.findChildren(ViewCard)) == len(EVERY_VIEW)


@pytest.mark.parametrize("keys", [("Ctrl+G",), ("Ctrl+G", "Escape", "Escape")])
def test_a_new_theme_is_not_applied_to_pages_that_are_built_again(home, monkeypatch, keys):
    for each in keys:
        home.press(each)
    left = []

    def count_and_apply(application, look):
        left.append([each for each in home.window.findChildren(Scroller) if each.widget() is not None])
        apply_theme(application, look)

    monkeypatch.setattr("app.shell.window.apply_theme", count_and_apply)
    home.press("Ctrl+D")
    assert left == [[]]
    home.press("Ctrl+Shift+H")
    assert home.window.home.updatesEnabled() and card(home, "race", "race").isVisible()


@pytest.mark.parametrize("welcomed", [False, True])
def test_the_preferences_of_version_0_1_carry_over(welcomed):
    preferences.make_home()
    (preferences.home() / "preferences.json").write_text(json.dumps({"dark": True, "welcomed": welcomed}))
    assert (preferences.load().dark, preferences.load().at_home) == (True, not welcomed)


def test_coming_back_leaves_no_widgets_behind(home):
    counts = []
    for _visit in range(3):
        for keys in ("Escape", "F1", "Ctrl+G", "Ctrl+K", "Ctrl+Shift+H"):
            home.press(keys)
        counts.append(len(home.window.findChildren(QWidget)))
    assert counts[2] == counts[1]
