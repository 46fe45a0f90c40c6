import numpy as np
import pytest
from PySide6.QtCore import QPoint

from app.labs.networks import VIEWS
from app.shell.driver import wait_until
from app.system import opengl
from compute.labs.networks.scene import NetworksScene

SMALL = {"data": {"source": "digits"}, "hidden": [12], "epochs": 4, "seeds": 1, "landscape": {"size": 9}}


@pytest.fixture
def showing(open_lab):
    def showing(**changes):
        driver = open_lab("softmax")
        driver.window.tabs.show_scene(NetworksScene.parse(SMALL | changes))
        driver.open("networks")
        return driver

    return showing


def fact(driver, name):
    return driver.view.facts()[name].value


def test_double_precision_is_chosen_in_the_controls(showing):
    driver = showing()
    single = fact(driver, "racer1_train_loss")
    driver.choose(driver.control("precision").menu, "Double (64 bits)")
    assert 0 < abs(fact(driver, "racer1_train_loss") - single) < 1e-3


def test_a_slider_retrains_its_own_racer_and_undo_brings_it_back(showing):
    driver = showing()
    before = [fact(driver, f"racer{number}_train_loss") for number in (1, 2)]
    slider = driver.control("racers.0.lr").slider
    driver.drag(slider, QPoint(slider.width() // 2, 10), QPoint(10, 10))
    assert fact(driver, "racer1_train_loss") > before[0]
    assert fact(driver, "racer2_train_loss") == before[1]
    driver.press("Ctrl+Z")
    assert fact(driver, "racer1_train_loss") == before[0]


def test_the_plane_can_be_put_through_any_racer(showing):
    driver = showing(view={"racer": 2})
    assert fact(driver, "racer3_off_plane") > 0.05
    driver.click(driver.button("Put the plane through this network"))
    assert fact(driver, "racer3_off_plane") < 1e-3
    assert fact(driver, "racer3_height") == pytest.approx(fact(driver, "racer3_train_loss"), rel=0.05)


def test_zooming_measures_the_landscape_again(showing):
    driver = showing()
    before = driver.result("terrain")
    driver.wheel(driver.view.pair.map, 3)
    wait_until(lambda: driver.result("terrain") is not before)
    driver.settle()
    after = driver.result("terrain")
    assert np.ptp(after.surface.domain[0]) < np.ptp(before.surface.domain[0])
    assert after.losses.shape == before.losses.shape


def test_a_diverging_racer_is_named_and_the_plane_stays(showing):
    racers = [{"optimizer": "gd", "lr": 1e6}, {"optimizer": "adam"}, {"optimizer": "gd", "lr": 0.1}]
    driver = showing(racers=racers, loss="squared")
    assert "has diverged" in driver.view.caption()
    assert np.isfinite(driver.result("terrain").losses).all()


def test_a_click_adds_a_training_point_where_it_lands(showing):
    driver = showing(data={"source": "moons", "train_examples": 30}, view={"name": "overfitting"})
    box = driver.view.fits.boxes()[0]
    (left, right), (bottom, top) = driver.view.fits.fits[0].window
    driver.click(driver.view.fits, box.center())
    ((x, y, _class),) = driver.scene.data.points
    assert (x, y) == pytest.approx(((left + right) / 2, (bottom + top) / 2), abs=0.05)
    assert fact(driver, "train_examples") == 31
    driver.click(driver.button("Clear"))
    assert fact(driver, "train_examples") == 30


def test_a_network_that_is_too_large_is_marked_and_the_picture_stays(showing):
    driver = showing()
    control = driver.control("hidden")
    driver.type(control.field, "1000, 1000")
    assert "the limit is 1,000,000" in control.error.text()
    assert fact(driver, "racer1_parameters") == 64 * 12 + 12 + 130


def test_it_works_without_opengl(showing, monkeypatch):
    monkeypatch.setattr(opengl, "available", lambda: False)
    driver = showing()
    assert set(driver.tab.stage.panels) == {"map", "train", "test", "legend"}
    assert fact(driver, "racer1_height") > 0


@pytest.mark.parametrize("view", VIEWS, ids=lambda view: view.__name__)
def test_odd_scenes_still_draw(showing, view):
    driver = showing(view={"name": view.name}, sizes={"widths": [2, 4]})
    plain = driver.scene
    for changes in [
        {"epochs": 0},
        {"hidden": ()},
        {"racers": [{"optimizer": "gd", "lr": 1e9}]},
        {"racers": [{"optimizer": "adam", "start_scale": 0}, {"optimizer": "muon", "hidden": [3, 3]}]},
        {"data": {"source": "xor", "train_examples": 1, "test_examples": 1}, "view.racer": 7},
    ]:
        driver.window.tabs.show_scene(plain.edit(changes))
        driver.settle()
        assert driver.view.caption(), changes
        assert len({len(column) for column in driver.view.table().values()}) == 1, changes
        driver.edit({"view.frame": 0})
        driver.window.grab()


def test_a_table_shows_how_many_examples_train_and_test(open_lab, tmp_path):
    rows = "".join(f"{n},{n * 7 % 11},{'ab'[n % 2]}\n" for n in range(50))
    (table := tmp_path / "own.csv").write_text("first,second,kind\n" + rows)
    driver = open_lab("networks")
    driver.drop(table)
    driver.open("networks", "overfitting")
    keys = "data.train_examples", "data.test_examples", "racers.0.train_examples"
    assert [driver.control(key).field.text() for key in keys] == ["40", "10", "40"]
