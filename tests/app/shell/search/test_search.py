"""What the search finds, and where its results lead."""

import pytest
from PySide6.QtTest import QTest

from app.shell.guide.glossary import glossary
from app.shell.guide.views import view_helps
from app.shell.search.box import SearchBox
from app.shell.search.index import Place, search
from app.system import language
from compute.core.i18n import LANGUAGES, in_every_language
from compute.labs.registry import LABS
from compute.labs.storage import presets
from compute.lessons.lesson import course, shipped_lesson


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("Saddle", "saddle point"),
        ("sadd", "saddle point"),
        ("鞍点", "saddle point"),
        ("What is a saddle point?", "saddle point"),
        ("什么是过拟合？", "overfitting"),
        ("ＡＤＡＭ", "Adam"),
        ("warm up", "warm-up"),
        ("η", "learning rate"),
        ("eta", "learning rate"),
    ],
)
def test_a_term_comes_first(query, name):
    assert search(query)[0] is glossary()[name]


@pytest.mark.parametrize("query", ["", " ", "qqqq", "(", "$\\qq{$", "😀"])
def test_junk_finds_nothing(query):
    assert search(query) == []


def test_everything_is_found_by_its_title_in_every_language():
    wanted = [
        *((entry.title, entry) for entry in view_helps().values()),
        *((scene.title, scene) for lab in LABS for scene in presets(lab).values()),
        *((term.chinese, term) for term in glossary().values()),
    ]
    for name in course():
        wanted += [(step.title, Place(name, index)) for index, step in enumerate(shipped_lesson(name).steps)]
    for title, target in wanted:
        for text in in_every_language(title):
            assert target in search(text)[:10], text


def test_a_chinese_term_finds_the_views_that_use_it():
    assert view_helps()["networks", "overfitting"] in search("早停")


@pytest.mark.parametrize("code", LANGUAGES)
def test_either_language_is_typed_whichever_is_on(open_lab, code):
    language.speak(code)
    driver = open_lab("softmax", "shares")
    for text in in_every_language(presets("softmax")["huge-logits"].title):
        driver.open("softmax", preset="shares")
        driver.press("Ctrl+K")
        driver.type(None, text)
        assert driver.scene == presets("softmax")["huge-logits"]


def test_each_kind_of_result_opens(open_lab):
    driver = open_lab("softmax", "shares")
    navigation, lessons = driver.window.navigation, driver.window.lessons

    def click(query, target):
        driver.press("Ctrl+K")
        box = navigation.search_box
        box.field.setText(query)
        item = box.results.item(box.found.index(target))
        box.results.scrollToItem(item)
        driver.click(box.results.viewport(), box.results.visualItemRect(item).center())
        assert navigation.search_box is None

    click(shipped_lesson("classification").steps[2].title, Place("classification", 2))
    assert (lessons.player.key, lessons.player.index) == ("classification", 2)
    click("logit", glossary()["logit"])
    assert navigation.guide_open and lessons.player is not None
    click("likelihood", view_helps()["softmax", "likelihood"])
    assert (driver.view.name, lessons.player) == ("likelihood", None)


def test_its_keys_do_not_reach_the_lab(open_lab):
    driver = open_lab("softmax")
    scene, frame = driver.scene, driver.view.frame
    driver.press("Ctrl+K")
    box = driver.window.navigation.search_box
    driver.press("Down")
    assert box.results.currentRow() == 1
    driver.press("PgDown")
    assert box.results.currentRow() > 2
    for keys in ("Tab", "Space", "End"):
        driver.press(keys)
    QTest.keyClicks(box.field, "qqqq")
    driver.press("Return")
    assert "Nothing was found" in box.status.text()
    driver.press("Escape")
    assert (driver.window.navigation.search_box, driver.scene) == (None, scene)
    driver.press("Right")
    assert driver.view.frame == frame + 1


@pytest.mark.parametrize("keys", ["Ctrl+5", "Ctrl+Shift+H", "Ctrl+G"])
def test_going_somewhere_else_closes_it(open_lab, keys):
    driver = open_lab("softmax", "shares")
    driver.press("Ctrl+K")
    driver.press(keys)
    assert driver.window.findChildren(SearchBox) == []
