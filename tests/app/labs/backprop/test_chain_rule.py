from itertools import combinations

import pytest

from app.labs.backprop.chain_layout import CARD
from app.labs.backprop.chain_rule import EXAMPLES, NEURON
from app.view.host import DisplayMode
from compute.labs.backprop.scene import GRAPH


def card(driver, vertex):
    diagram = driver.view.diagram
    return diagram.transform().map(diagram.sheet.centres[vertex])


def test_stepping_there_and_back_gives_the_same_pages(open_lab):
    driver, pages = open_lab("backprop", preset="chain-two-paths"), []
    for _step in range(driver.view.frames() - 1):
        pages.append(driver.view.equation.text())
        driver.press("PgDown")
    assert "give the same: 5.584, 8" in driver.view.caption()
    assert "6 + (−0.4161) = 5.584" in pages[-1]
    for page in reversed(pages):
        driver.press("PgUp")
        assert driver.view.equation.text() == page


def test_a_click_on_a_card_shows_its_derivative_and_then_its_value(open_lab):
    driver = open_lab("backprop", "chain_rule")
    for kind, answer in (("edge", 4), ("forward", 3)):
        driver.click(driver.view.diagram, card(driver, 2))
        assert (driver.view.now.step.kind, driver.view.facts()["answer"].value) == (kind, answer)


@pytest.mark.parametrize("formula", [*EXAMPLES, "3", "y", "x^x / x", "sqrt(-1 - x^2)", "min(x, pi) - -y"])
def test_every_step_draws_and_no_cards_overlap(open_lab, formula):
    driver = open_lab("backprop", "chain_rule")
    driver.type(driver.control("chain.formula").field, formula)
    assert driver.view.now[GRAPH].formula == formula
    cards = [CARD.translated(centre) for centre in driver.view.diagram.sheet.centres]
    assert not any(one.intersects(other) for one, other in combinations(cards, 2))
    for frame in range(driver.view.frames()):
        driver.edit({"view.frame": frame})
        assert driver.view.caption()


def test_each_variable_has_a_slider(open_lab):
    driver = open_lab("backprop", "chain_rule")

    def sliders():
        return [slider.title.text() for slider in driver.view.sliders if slider.isVisible()]

    driver.type(driver.control("chain.formula").field, "(x + y)z")
    assert sliders() == ["x", "y", "z"]
    driver.type(driver.control("chain.at.2").field, "-4")
    facts = driver.view.facts()
    assert [facts[f"gradient_{name}"].value for name in "xyz"] == [-4, -4, 3.5]
    driver.type(driver.control("chain.formula").field, "w^2")
    assert sliders() == ["w"]
    driver.press("Ctrl+Z")
    assert sliders() == ["x", "y", "z"]


def test_the_whole_of_a_neuron_with_two_inputs_is_in_sight(open_lab):
    driver = open_lab("backprop", "chain_rule")
    driver.edit({"chain.formula": NEURON})
    diagram = driver.view.diagram
    assert diagram.rect().contains(
        diagram.transform().mapRect(diagram.sheet.bounds).toRect().adjusted(2, 2, -2, -2)
    )


def test_a_large_graph_follows_the_step(open_lab):
    driver = open_lab("backprop", "chain_rule")
    driver.edit({"chain.formula": " + ".join(f"sin({k}x + y)" for k in range(2, 50))})
    for frame in (1, 150, 190, 400):
        driver.edit({"view.frame": frame})
        assert driver.view.diagram.rect().contains(card(driver, driver.view.now.step.vertex).toPoint())


def test_a_kink_is_owned_up_to(open_lab):
    driver = open_lab("backprop", "chain_rule")
    driver.edit({"chain.formula": "relu(x - 2)"})
    assert "give 0.5 instead" in driver.view.caption()


def test_an_open_question_hides_the_steps_answer(open_lab):
    driver = open_lab("backprop", "chain_rule")
    driver.tab.set_mode(DisplayMode(concealed=True))
    driver.edit({"view.frame": 14})
    assert driver.view.equation.text().endswith("= ?")
