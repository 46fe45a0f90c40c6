from dataclasses import replace

import pytest

from app.labs.networks.race import RaceView
from app.shell.driver import wait_until
from app.view.controls import Control
from app.widgets.surface.contour_map import ContourMap


@pytest.fixture
def half_built(open_lab):
    """The Networks race, with its panels built but not yet its controls."""
    driver = open_lab("networks", "size")
    driver.window.show_view("networks", "race")
    while not (isinstance(driver.view, RaceView) and driver.tab.stage.panels):
        driver.tab.refresh()
    assert not driver.tab.inspector.findChildren(Control) and not driver.tab.ready
    return driver


def test_keys_and_edits_may_come_while_a_page_is_built(half_built):
    half_built.tab.catch_up()
    half_built.tab.document.edit({"epochs": 2})
    half_built.press("Right")
    assert half_built.control("epochs").field.text() == "2"
    assert half_built.tab.on_show


def test_a_half_built_page_gives_way_to_another_mode(half_built):
    half_built.tab.set_mode(replace(half_built.tab.mode, folded=True))
    half_built.settle()
    assert half_built.tab.ready and not half_built.view.racers.card_of_chosen.isVisible()


def test_a_half_built_page_is_finished_on_coming_back_to_its_tab(half_built):
    half_built.open("softmax")
    half_built.open("networks")
    assert half_built.tab.on_show and half_built.control("epochs").isVisible()


def test_a_map_has_its_ground_before_the_page_is_first_painted(open_lab, monkeypatch):
    driver, painted = open_lab("softmax"), []
    usual = ContourMap._draw_ground

    def draw_ground(canvas, painter):
        painted.append(driver.tab.on_show)
        usual(canvas, painter)

    driver.open("race")
    monkeypatch.setattr(ContourMap, "_draw_ground", draw_ground)
    driver.tab.renew_page()
    wait_until(lambda: painted)
    driver.settle()
    assert painted == [False]
