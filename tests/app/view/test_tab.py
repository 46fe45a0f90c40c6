import gc
import weakref
from dataclasses import replace
from functools import partial

import pytest
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QLabel, QWidgetItem
from shiboken6 import Shiboken

from app.labs.networks.race import RaceView
from app.shell.driver import wait, wait_until
from app.view.controls import Control
from app.view.results import Results
from app.view.tab import views_of
from app.widgets.charts.chart import Chart
from app.widgets.surface.contour_map import ContourMap
from app.widgets.text import equation
from compute.labs.registry import LABS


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


def test_a_network_has_its_equations_typeset_before_its_first_drawing(half_built, monkeypatch):
    typeset, usual = [], RaceView.draw

    def draw(view):
        before = equation._typeset.cache_info().misses
        usual(view)
        typeset.append(equation._typeset.cache_info().misses - before)

    equation._typeset.cache_clear()
    monkeypatch.setattr(RaceView, "draw", draw)
    half_built.settle()
    assert half_built.view.rule.lines and typeset[0] == 0


def test_overfitting_draws_its_charts_once_for_a_frame(open_lab, monkeypatch):
    driver, drawn, usual = open_lab("networks", "overfitting"), [], Chart.drawing
    monkeypatch.setattr(Chart, "drawing", lambda chart, **axes: drawn.append(chart) or usual(chart, **axes))
    driver.tab.playback.go_to(3)
    driver.tab.refresh()  # The boundaries have yet to come.
    driver.settle()
    assert drawn == [driver.view.both, driver.view.tests]


@pytest.mark.parametrize(("lab", "view"), [("race", "race"), ("critical", "escape")])
def test_the_surface_is_shown_while_the_kernels_compile(open_lab, monkeypatch, lab, view):
    driver, held, take = open_lab("softmax"), [], Results._take

    def take_only_the_surface(results, slot, *answer):
        if slot is results.slots.get("surface"):
            take(results, slot, *answer)
        else:
            held.append(partial(take, results, slot, *answer))

    def covers():
        labels = driver.tab.stage.findChildren(QLabel)
        return [each.text() for each in labels if each.property("role") == "waiting" and each.isVisible()]

    monkeypatch.setattr(Results, "_take", take_only_the_surface)
    driver.window.show_view(lab, view)
    tab, link = driver.tab, driver.window.link
    wait_until(lambda: tab.results.slots and tab.results.slots["surface"].done and tab.drawn)
    wait_until(lambda: sum(each.args[-1].update is None for each in held) == len(tab.results.slots) - 1)
    monkeypatch.setattr(link, "_tell_of_compiling", lambda: None)  # It knows that nothing really compiles.
    link.compiling = True
    link.compiling_changed.emit()
    wait_until(lambda: tab.drawn)
    assert tab.drawn_early and not tab.ready and covers() == []
    assert tab.stage.findChild(ContourMap).surface is driver.result("surface")
    assert tab.caption.text() == "Compiling for this computer. This is needed only once."

    mode = tab.mode
    tab.set_mode(replace(mode, covered=True))
    wait_until(lambda: tab.drawn)
    assert covers() == ["Make your prediction first."]
    tab.set_mode(mode)
    link.compiling = False
    for reply in held:
        reply()
    driver.settle()
    assert tab.ready and covers() == [] and tab.caption.text() == driver.view.caption()


@pytest.mark.parametrize("lab", LABS)
def test_a_view_is_freed_once_its_page_has_gone(open_lab, lab):
    """A control with no parent is never deleted, and whatever it is connected to would stay with it."""
    driver, gone = open_lab(lab), []
    for view in views_of(LABS[lab]):
        driver.open(lab, view.name)
        for folded in (True, False):
            gone.append(weakref.ref(driver.view))
            driver.tab.set_mode(replace(driver.tab.mode, folded=folded))
            driver.settle()
    for _turn in range(2):  # Qt lets go of a slot in the event loop.
        wait(0)
        gc.collect()
    assert [type(view()).__name__ for view in gone if view()] == []


@pytest.mark.parametrize("lab", ["race", "networks"])
def test_a_page_makes_no_wrappers_of_layout_items(open_lab, lab):
    """Once Qt has freed the item, PySide would take the next object at that address for it, and crash."""
    open_lab(lab)
    assert not any(isinstance(each, QWidgetItem) for each in Shiboken.getAllValidWrappers())


def test_results_whose_owner_has_gone_give_up_their_jobs(qtbot, link):
    results = Results(link, owner := QObject())
    results.follow(LABS["race"].default_scene())
    Shiboken.delete(owner)
    wait_until(lambda: not results.slots, 60)
