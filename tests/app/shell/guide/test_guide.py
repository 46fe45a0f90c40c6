"""The glossary's data, and the guide beside the picture."""

from collections import Counter

import pytest
from PySide6.QtWidgets import QLabel, QLineEdit

from app.document import preferences
from app.shell.guide.glossary import folded, glossary, look_up
from app.shell.guide.views import view_helps
from app.widgets.text.equation import Equation
from app.widgets.text.prose import LinkedProse
from compute.labs.registry import LABS
from compute.lessons.lesson import parse_lesson
from scripts import translate
from scripts.layout import problems


def said(driver):
    guide = driver.window.navigation.guide
    return [each.text() for each in guide.findChildren(QLabel) if each.isVisible()]


def test_every_link_in_the_data_leads_somewhere():
    for entry in view_helps().values():
        assert entry.ask.endswith("?") and entry.terms
        assert set(entry.terms) <= set(glossary())
    for term in glossary().values():
        assert tuple(term.view) in view_helps()
        assert set(term.labs) <= set(LABS)
        assert not term.chinese.isascii()


def test_no_name_or_symbol_has_two_meanings():
    names = Counter(name for term in glossary().values() for name in set(map(folded, term.names)))
    assert [name for name, count in names.items() if count > 1] == []
    symbols = Counter(
        (lab, symbol) for term in glossary().values() for symbol in term.symbols for lab in term.labs or LABS
    )
    assert [symbol for symbol, count in symbols.items() if count > 1] == []


def test_the_guide_is_translated_and_its_chinese_names_are_converted():
    assert {glossary()["epoch"].text, view_helps()["race", "race"].note} <= set(translate.texts())
    assert translate.traditional(translate.simplified())["鞍点"].string == "鞍點"


@pytest.mark.parametrize(
    ("phrase", "lab", "names"),
    [
        ("Eigenvalues", "critical", ["eigenvalue"]),
        ("stochastic gradient descent", "race", ["stochastic gradient descent"]),
        ("Hoeffding’s inequality", "race", ["Hoeffding's inequality"]),
        ("学习率", "race", ["learning rate"]),
        ("up", "race", []),
        ("big mug", "race", []),
        (r"\lambda", "critical", ["eigenvalue"]),
        (r"\lambda = 0.9", "race", ["momentum"]),
        ("|H|", "generalization", ["hypothesis set"]),
        ("u^T H u", "critical", ["eigenvector", "transpose", "Hessian"]),
        (r"\partial C/\partial z", "backprop", ["backward pass"]),
        (r"h^\mathrm{train}", "generalization", ["training loss"]),
        (
            r"\theta \leftarrow \theta - \eta g",
            "race",
            ["parameter", "optimizer", "learning rate", "gradient"],
        ),
        ("y = 2", "race", []),
    ],
)
def test_a_phrase_or_formula_is_looked_up_as_the_lab_uses_it(phrase, lab, names):
    assert [term.name for term in look_up(phrase, lab)] == names


def test_the_guide_follows_the_view_and_leaves_the_picture_in_sight(open_lab):
    driver = open_lab("softmax", "shares")
    driver.click(driver.button("What am I looking at?"))
    guide, stage = driver.window.navigation.guide, driver.tab.stage
    assert view_helps()["softmax", "shares"].text in said(driver)
    assert stage.mapTo(driver.window, stage.rect().topRight()).x() < guide.x()
    driver.open("softmax", "likelihood")
    assert view_helps()["softmax", "likelihood"].text in said(driver)
    driver.click(driver.button("cross-entropy · 交叉熵"))
    assert glossary()["cross-entropy"].text in said(driver)
    driver.click(driver.button(f"See it: {view_helps()['softmax', 'losses'].title}"))
    assert driver.view.name == "losses"
    driver.press("Escape")
    assert guide.isHidden()
    assert driver.tab.width() == driver.window.width()


def test_the_glossary_is_narrowed_in_either_language(open_lab):
    driver = open_lab("softmax", "shares")
    for typed, name in (("鞍点", "saddle point"), ("HOEFF", "Hoeffding's inequality")):
        driver.press("Ctrl+G")
        driver.type(None, typed)
        assert glossary()[name].text in said(driver)
    driver.press("Ctrl+G")
    guide = driver.window.navigation.guide
    guide.findChild(QLineEdit).setText("zzz")
    assert said(driver) == ["No term has this name."]


def test_the_formula_sheet_sets_every_formula(open_lab):
    driver = open_lab("softmax", "shares")
    driver.press("Ctrl+G")
    guide = driver.window.navigation.guide
    driver.click(driver.button("Formulas"))
    shown = [each.text() for each in guide.findChildren(Equation)]
    assert sorted(shown) == sorted(
        "\n".join(term.equations) for term in glossary().values() if term.equations
    )


def test_a_click_on_a_bold_word_or_a_symbol_explains_it_and_keeps_the_lesson(open_lab):
    driver = open_lab("softmax", "shares")
    step = {"preset": "softmax/shares", "text": r"The **logits** meet $\hat y$, which is **really** so."}
    driver.window.lessons.start(parse_lesson({"steps": [step]}), "")
    driver.settle()
    for clicked, expected in (
        ("logits", glossary()["logit"].text),
        (r"\hat y", glossary()["target"].text),
        ("really", "The glossary has no entry for this."),
    ):
        (words,) = (each for each in driver.window.findChildren(LinkedProse) if "logits" in each.text())
        driver.click(words, dict(words.terms())[clicked].center())
        assert expected in said(driver)
    assert not driver.window.lessons.player.strayed
    assert problems(driver.window) == []


def test_it_opens_where_the_controls_are_folded_only_on_a_wide_page(open_lab):
    driver = open_lab("race")
    preferences.change(folded_when_wide=True, folded_when_narrow=False)
    driver.press("F1")
    guide, stage = driver.window.navigation.guide, driver.tab.stage
    assert guide.isVisible()
    assert stage.mapTo(driver.window, stage.rect().topRight()).x() < guide.x()
