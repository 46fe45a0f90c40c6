"""Chinese, as it reaches the window."""

import re

import pytest
from babel.messages.pofile import read_po
from PySide6.QtCore import QLocale
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLabel, QWidget

from app.document import preferences
from app.system import language
from app.system.waiting import wait_until
from compute.data.examples import PENGUINS
from compute.labs.registry import LABS
from scripts.layout import painted_texts
from scripts.tour import lab_stops
from scripts.translate import SOURCE

WORD = re.compile(r"[A-Za-z]{3,}")
SYMBOLS = {"abs", "cos", "det", "log", "sqrt", "test"}  # As in the CSV heading L(h, D_test).
QUICK_LABS = ("edges", "generalization", "softmax")


@pytest.fixture(scope="module")
def kept_words():
    """Names and symbols that the translation leaves in Latin letters, and the sample table's words."""
    with SOURCE.open("rb") as file:
        chinese = ["".join(message.string) for message in read_po(file) if message.id]
    kept = " ".join(re.sub(r"\[\[.*?\]\]|\$[^$]+\$|\{.*?\}", " ", text) for text in chinese)
    return {*WORD.findall(f"{kept} {PENGUINS.name} {PENGUINS.read_text('utf-8')}"), *SYMBOLS}


def texts_in(tab):
    yield from (text for text, _box, _clip in painted_texts(tab))
    for widget in tab.findChildren(QWidget):
        yield re.sub("<.*?>", " ", widget.toolTip())
        yield widget.accessibleName()
        if isinstance(widget, QAbstractButton | QLabel):
            yield widget.text()
        if isinstance(widget, QComboBox):
            yield from map(widget.itemText, range(widget.count()))


def menu_titles(window):
    return [action.text() for action in window.menuBar().actions()]


def pick(driver, text):
    (action,) = {each for each in driver.window.menuBar().findChildren(QAction) if each.text() == text}
    action.trigger()
    driver.settle()


def test_the_menu_changes_the_language_and_keeps_the_scene(open_lab):
    driver = open_lab("critical", preset="himmelblau")
    scene, english = driver.scene, driver.tab.caption.text()
    for name, code, menu in [("简体中文", "zh_CN", "文件(&F)"), ("繁體中文", "zh_TW", "檔案(&F)")]:
        pick(driver, name)
        assert menu in menu_titles(driver.window)
        assert "。" in driver.tab.caption.text()
        assert preferences.load().language == code
    pick(driver, "English")
    assert (driver.scene, driver.tab.caption.text()) == (scene, english)


@pytest.mark.parametrize(
    ("preferred", "menu"),
    [
        (["zh-CN"], "文件(&F)"),
        (["zh-Hans-HK"], "文件(&F)"),
        (["zh-TW", "en-US"], "檔案(&F)"),
        (["zh-HK"], "檔案(&F)"),
        (["ja-JP", "zh-CN"], "文件(&F)"),
        (["en-GB", "zh-CN"], "&File"),
        (["de-DE"], "&File"),
    ],
)
def test_the_systems_language_is_followed(open_lab, monkeypatch, preferred, menu):
    driver = open_lab("softmax", "shares")
    monkeypatch.setattr(QLocale, "uiLanguages", lambda _locale: preferred)
    pick(driver, "As the system")
    assert menu in menu_titles(driver.window)


def test_a_refusal_from_the_worker_is_in_chinese(open_lab, tmp_path):
    table = tmp_path / "marks.csv"
    table.write_text("hours,passed\n1,yes\n2,no,4\n3,yes\n")
    driver = open_lab("backprop", "train")
    pick(driver, "简体中文")
    driver.drop(table)

    def said():
        """Without spaces, since a sentence is painted in pieces."""
        return "".join([driver.window.notice.text(), *texts_in(driver.tab)]).replace(" ", "")

    wait_until(lambda: "marks.csv，第3行，第3列：表格只有2列。" in said(), 10)


@pytest.mark.parametrize("lab", LABS)
def test_no_english_shows_in_any_view(open_lab, kept_words, lab):
    language.speak("zh_CN")
    driver = open_lab(lab)
    english = set()
    for _stop in lab_stops(driver, lab, with_presets=lab in QUICK_LABS):
        texts = [*texts_in(driver.tab), *(fact.label for fact in driver.view.facts().values())]
        if lab != "edges":  # Its table can be opened again as data, by its English headings.
            texts += driver.view.table()
        english |= {text for text in texts if not kept_words.issuperset(WORD.findall(text))}
    assert english == set()
