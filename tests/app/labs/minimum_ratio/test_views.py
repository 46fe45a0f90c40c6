import numpy as np
import pytest
from PySide6.QtCore import QPoint

from app.widgets.charts.parts import Label
from compute.labs.storage import presets


def fact(driver, name):
    return driver.view.facts()[name].value


def test_a_click_chooses_a_run_and_an_eigenvector(open_lab):
    driver = open_lab("minimum_ratio")
    view, runs = driver.view, driver.result("runs")
    assert view.check()[1]
    best = int(runs.losses.argmin())
    driver.click(view.scatter, view.scatter.pixel_of(runs.ratios(1e-6)[best], runs.losses[best]))
    assert (fact(driver, "run"), fact(driver, "run_loss")) == (best + 1, runs.losses[best])
    assert f"{fact(driver, 'run_positive')} ÷ 49" in view.equation.text()

    driver.click(driver.button("Higher loss"))
    assert fact(driver, "run_loss") == np.sort(runs.losses)[1]
    driver.click(view.spectrum, view.spectrum.pixel_of(30, 0))
    assert view.slice.surface.variables == ("u₃₀", "u₄₉")
    assert driver.result("runs") is runs


def test_minima_whose_dots_overlap_are_counted(open_lab):
    driver = open_lab("minimum_ratio", preset="few-parameters")
    labels = [item.toPlainText() for item in driver.view.scatter.scene().items() if isinstance(item, Label)]
    assert sum(int(label.split()[0]) for label in labels if label.endswith("×")) == fact(driver, "minima")


def test_the_tolerance_recounts_without_training_again(open_lab):
    driver = open_lab("minimum_ratio", "reasons")
    view, runs, before = driver.view, driver.result("runs"), fact(driver, "best_ratio")
    driver.drag(view.tolerance, view.tolerance.pixel_of(1e-6, 0.5), view.tolerance.pixel_of(1e-2, 0.5))
    assert driver.scene.flat_tolerance == pytest.approx(1e-2, rel=0.2)
    assert fact(driver, "best_ratio") < before - 0.2
    assert driver.result("runs") is runs
    driver.press("Ctrl+Z")
    assert fact(driver, "best_ratio") == before


def test_stepping_reads_each_panel(open_lab):
    driver = open_lab("minimum_ratio", "reasons")
    for words in (
        "not more negative ones",
        "smallest starting scales",
        "The negative curvature fades",
        "no negative eigenvalue",
    ):
        assert words in driver.view.caption()
        driver.press("PgDown")
    assert fact(driver, "early_lowest") < 10 * fact(driver, "late_lowest") < 0


def test_the_caption_admits_when_the_trend_is_gone(open_lab):
    driver = open_lab("minimum_ratio")
    assert "A lower loss goes with a higher ratio" in driver.view.caption()
    slider = driver.control("scale.1").slider
    driver.drag(slider, QPoint(slider.width() - 10, 10), QPoint(slider.width() // 6, 10))
    assert driver.scene.scale[0] == driver.scene.scale[1] < 1
    assert "A lower loss goes with a higher ratio" not in driver.view.caption()


def test_bad_layers_are_marked_and_the_picture_stays(open_lab):
    driver = open_lab("minimum_ratio")
    control = driver.control("hidden")
    for text, words in (("1.5", "whole number"), ("100, 100", "the limit is 400")):
        driver.type(control.field, text)
        assert words in control.error.text()
        assert fact(driver, "parameters") == 49
    driver.type(control.field, "4, 3")
    assert fact(driver, "parameters") == 8 + 15 + 4


@pytest.mark.parametrize("view", ["ratio", "reasons"])
def test_odd_scenes_still_draw(open_lab, view):
    driver = open_lab("minimum_ratio", view)
    default = presets("minimum_ratio")["lecture"].edit({"view.name": view, "networks": 20})
    for changes, networks in [
        ({"networks": 1, "view.run": 50, "view.first": 400}, 1),
        ({"activation": "relu", "train.lr": 100.0}, 20),
        ({"activation": "relu"}, 20),
        ({"activation": "linear", "scale": (0.1, 0.1), "flat_tolerance": 0.0}, 20),
        ({"train.steps": 0, "scale": (1e-6, 1000.0), "hidden": (1,)}, 20),
        ({"examples": 2, "train.gradient_tolerance": 0.0, "scale": (0.5, 0.5)}, 20),
    ]:
        driver.window.tabs.show_scene(default.edit(changes))
        driver.settle()
        assert len(driver.view.table()["minimum ratio"]) == networks
        chart = driver.view.scatter if view == "ratio" else driver.view.tolerance
        driver.click(chart)
        for frame in range(4):
            driver.edit({"view.frame": frame})
            assert "nan" not in driver.view.caption()


def test_the_line_through_median_losses_is_not_called_a_mean(open_lab):
    driver = open_lab("minimum_ratio")
    runs = driver.result("runs")
    assert list(driver.view.now.fifths.losses) == [np.median(runs.losses[each]) for each in runs.fifths()]
    assert "middle of each fifth" in [entry.label for entry in driver.view.scatter._entries]
