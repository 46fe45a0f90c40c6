import numpy as np
import pytest


@pytest.fixture
def homes(tmp_path):
    chance = np.random.default_rng(0)
    area, age = chance.normal(120, 20, 50).round(1), chance.normal(30, 9, 50).round(1)
    columns = np.array([age, area, (3 * area - age + chance.normal(50, 10, 50)).round(1)])
    np.savetxt(tmp_path / "homes.csv", columns.T, "%.1f", ",", header="age,area,price", comments="")
    return tmp_path / "homes.csv", *columns


def fact(driver, name):
    return driver.view.facts()[name].value


@pytest.mark.parametrize("lab", ["backprop", "batches", "networks"])
def test_a_dropped_table_leads_to_its_line_in_real_units(open_lab, homes, lab):
    (path, age, area, price), driver = homes, open_lab(lab)
    driver.drop(path)
    driver.click(driver.button("Fit a line to two columns"))
    assert fact(driver, "best_point") == pytest.approx(np.polyfit(area, price, 1))
    assert np.array_equal(driver.view.examples._items["examples"].getData(), [area, price])
    driver.choose(driver.control("line.input").menu, "age")
    assert fact(driver, "best_point") == pytest.approx(np.polyfit(age, price, 1))
    driver.choose(driver.control("line.target").menu, "age")
    assert fact(driver, "best_point") == pytest.approx(np.polyfit(price, age, 1))
    assert "predicting “age” from “price”" in driver.tab.stage.banner.text()


def test_one_press_races_with_and_without_scaling(open_lab):
    driver = open_lab("batches", "line")
    assert not driver.view.scaled.map.isVisible()
    driver.click(driver.button("Race the optimizers"))
    assert driver.view.scaled.map.isVisible()
    assert fact(driver, "arrived") < fact(driver, "arrived_scaled") == len(driver.view.arrivals.columns)
    driver.click(driver.button("End the race"))
    assert "The best line is" in driver.tab.caption.text()


def test_a_click_on_either_bowl_moves_the_same_line(open_lab):
    driver = open_lab("batches", preset="why-scale")
    bowl, view = driver.result("line").pair.bowl, driver.view
    for panel, best in ((view.raw, bowl.best), (view.scaled, bowl.scaled.best)):
        driver.edit({"line.start": None})
        driver.click(panel.map, panel.map.to_pixel(best))
        assert driver.scene.line.start[0] == pytest.approx(bowl.best[0], rel=0.05)
