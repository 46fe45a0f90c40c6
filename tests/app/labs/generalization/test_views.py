import pytest

from app.view.host import DisplayMode

VIEWS = ("draw", "often", "union", "calculator", "trade_off")


def value(driver, name):
    return driver.view.facts()[name].value


def test_drawing_again_the_worst_draw_and_a_test_set(open_lab):
    driver = open_lab("generalization")
    assert driver.view.check()[1]
    first = driver.view.facts()
    driver.click(driver.button("Draw again"))
    assert value(driver, "h_train") != first["h_train"].value
    assert value(driver, "best_loss") == first["best_loss"].value
    driver.click(driver.control("worst").switch)
    assert value(driver, "excess_loss") > 0.09
    assert "worst of 100,000" in driver.tab.stage.panels["pictures"].title.text()
    driver.click(driver.control("test").switch)
    assert value(driver, "test_loss") == pytest.approx(value(driver, "true_loss"), abs=0.06)
    assert f"{value(driver, 'test_loss'):.3f}" in driver.view.losses.text()


def test_the_three_inequalities_hold_on_a_good_draw_and_can_fail_on_a_bad_one(open_lab):
    driver = open_lab("generalization")

    def failures():
        driver.edit({"view.frame": 2})
        failed = []
        for step in range(4):
            driver.press("Right")
            failed += [step] * (">" in driver.view.equation.text())
        return failed

    assert value(driver, "verdict") == "good"
    assert failures() == []
    driver.edit({"worst": True, "epsilon": 0.01})
    assert value(driver, "verdict") == "bad"
    failed = failures()
    assert 1 not in failed
    assert 3 in failed
    assert "more than 2ε" in driver.tab.caption.text()


def test_epsilon_and_n_are_dragged_on_the_charts_and_the_draws_replay(open_lab):
    driver = open_lab("generalization", "often")
    view, before = driver.view, value(driver, "p_bad")
    assert "above 1" in driver.tab.caption.text()
    driver.drag(view.gaps, view.gaps.pixel_of(0.1, 2), view.gaps.pixel_of(0.07, 2))
    assert driver.scene.epsilon == pytest.approx(0.07, abs=0.003)
    assert value(driver, "p_bad") > 3 * before
    driver.drag(view.sweep, view.sweep.pixel_of(200, 1), view.sweep.pixel_of(1300, 1))
    assert driver.scene.n == pytest.approx(1300, abs=10)
    assert "above 1" not in driver.tab.caption.text()
    driver.press("Home")
    assert value(driver, "trials") == 1


def test_the_union_grows_more_slowly_than_the_sum(open_lab):
    driver = open_lab("generalization", preset="union-bound")
    assert value(driver, "sum") > 1 > value(driver, "union")
    driver.press("Home")
    assert value(driver, "sum") == value(driver, "union")


def test_the_calculator_fills_in_the_formula(open_lab):
    driver = open_lab("generalization", "calculator")
    assert "610.3, so 611" in driver.view.equation.text()
    driver.type(driver.control("epsilon").field, "0,05")
    driver.click(driver.button("Use just enough examples"))
    assert (driver.scene.n, value(driver, "verdict")) == (2442, "enough")
    chart = driver.view.growing
    driver.click(chart, chart.pixel_of(1e6, 100))
    assert driver.scene.hypotheses == pytest.approx(1e6, rel=0.1)
    assert value(driver, "verdict") == "short"


def test_the_trade_off_says_when_there_is_no_u(open_lab):
    driver = open_lab("generalization", "trade_off")
    assert value(driver, "shape") == "u"
    assert value(driver, "hypotheses") == value(driver, "best_hypotheses")
    driver.click(driver.view.total, driver.view.total.pixel_of(1000, 0.55))
    assert value(driver, "hypotheses") == 1000
    driver.type(driver.control("trade_off_n").field, "10000")
    assert "not U-shaped" in driver.tab.caption.text()


@pytest.mark.parametrize(
    "changes",
    [
        {"n": 1, "hypotheses": 1, "trials": 1, "epsilon": 1.0, "test": 5, "trade_off_n": 1},
        {"epsilon": 1e-6, "hypotheses": 10**15, "trials": 10, "delta": 1e-100},
        {"data": {"counts": {"a": [0], "b": [0]}}, "trials": 100, "test": 5},
    ],
)
def test_every_view_copes_with_settings_at_their_edges(open_lab, changes):
    driver = open_lab("generalization")
    driver.edit(changes)
    for name in VIEWS:
        driver.open("generalization", name)
        for concealed in (True, False):
            driver.tab.set_mode(DisplayMode(concealed=concealed))
            driver.settle()
        view = driver.view
        assert driver.tab.caption.text()
        assert "nan" not in driver.tab.caption.text()
        assert view.facts()
        assert len({len(column) for column in view.table().values()}) == 1
