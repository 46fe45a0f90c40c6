import math

import pytest
from PySide6.QtCore import QPoint

from app.view.host import DisplayMode
from compute.labs.softmax.scene import DUEL
from compute.labs.storage import presets


def facts(driver):
    return {name: fact.value for name, fact in driver.view.facts().items()}


def test_it_opens_on_the_lectures_case(open_lab):
    driver = open_lab("softmax")
    assert driver.view.check()[1]
    assert "step 7 with cross-entropy, and at step 24,859" in driver.view.caption()
    assert facts(driver)["cross_entropy_probability"] > 0.5 > 1e-4 > facts(driver)["squared_probability"]


@pytest.mark.parametrize("no_opengl", ["0", "1"])
def test_dragging_the_start_on_one_surface_moves_both_runs(open_lab, monkeypatch, no_opengl):
    monkeypatch.setenv("SLOPEWISE_NO_OPENGL", no_opengl)
    driver = open_lab("softmax")
    canvas = driver.view.twins["cross_entropy"].canvas
    driver.drag(canvas, canvas.to_pixel(driver.scene.start), canvas.to_pixel((-2, 2)))
    assert driver.scene.start == pytest.approx((-2, 2), abs=0.4)
    assert {tuple(run.points[0]) for run in driver.view.now[DUEL].descents.values()} == {driver.scene.start}
    assert facts(driver)["squared_steps"] < 100
    driver.press("Ctrl+Z")
    assert driver.scene.start == (-6.7, 5.5)


def test_the_twins_share_their_camera_and_their_domain(open_lab):
    driver = open_lab("softmax")
    one, other = driver.view.twins.values()
    if one.solid:
        before = driver.scene.view.camera
        driver.drag(one.solid, QPoint(20, 20), QPoint(120, 40))
        assert other.solid.camera == driver.scene.view.camera != before
        driver.click(driver.control("view.from_above").switch)
    driver.wheel(one.map, 2)
    assert other.map.domain == driver.scene.domain == other.map.surface.domain != ((-10, 10), (-10, 10))


def test_dragging_a_logit_changes_the_shares_and_a_constant_does_not(open_lab):
    driver = open_lab("softmax", "shares")
    chart = driver.view.logits
    driver.drag(chart, chart.pixel_of(2, 1), chart.pixel_of(3, 3))
    assert driver.scene.logits == (3, 3, -3)
    before = facts(driver)
    driver.type(driver.control("shift").field, "900")
    assert facts(driver)["logit1"] == 903
    assert (
        facts(driver)["probability"]
        == pytest.approx(before["probability"])
        == pytest.approx(0.4994, abs=1e-4)
    )


def test_two_classes_bring_the_sigmoid(open_lab):
    driver = open_lab("softmax", "shares")
    assert not driver.view.sigmoid.isVisible()
    driver.type(driver.control("logits").field, "2")
    assert driver.view.sigmoid.isVisible()
    assert "sigmoid(2) = 0.881" in driver.view.caption()


def test_the_loss_is_the_negative_log_of_the_product(open_lab):
    driver = open_lab("softmax", preset="likelihood")
    chart = driver.view.chart
    for before, after in ((0.25, 0.1), (0.879, 0.4)):
        driver.drag(chart, chart.pixel_of(before, -math.log(before)), chart.pixel_of(after, 1))
    assert facts(driver)["likelihood"] == pytest.approx(0.4 * 0.6 * 0.1, rel=0.04)
    assert facts(driver)["loss"] == pytest.approx(-math.log(facts(driver)["likelihood"]))


def test_the_network_grows_and_renumbering_changes_who_is_near(open_lab):
    driver = open_lab("softmax", preset="one-hot")
    driver.choose(driver.control("view.middle").menu, "bird")
    assert "cat is 1 from bird but 2 from dog" in driver.view.caption()
    outputs = []
    for _step in range(4):
        driver.press("PgDown")
        outputs.append(facts(driver)["outputs"])
    assert outputs == [1, 2, 3, 3]


def test_every_preset_draws_and_an_open_question_hides_the_answer(open_lab):
    driver = open_lab("softmax")
    for preset in presets("softmax"):
        view = driver.open("softmax", preset=preset)
        assert view.caption()
        assert len({len(column) for column in view.table().values()}) == 1
    driver.tab.set_mode(DisplayMode(concealed=True))
    for preset in ("two-losses", "one-hot", "likelihood", "shares"):
        driver.open("softmax", preset=preset)
        driver.window.grab()
    assert "0.87" not in driver.view.equation.text()


def test_extreme_scenes_draw(open_lab):
    driver = open_lab("softmax")
    for changes in ({"steps": 1}, {"steps": 50, "racer.lr": 1e12}, {"start": (1e300, -1e300)}):
        driver.edit(changes)
        assert driver.view.caption()
    for view in ("shares", "likelihood"):
        driver.open("softmax", view)
        for logits in ([-1e12, 1e12], [-1000, -1000, -1000], list(range(100))):
            driver.edit({"logits": logits, "target": [1] + [0] * (len(logits) - 1)})
            driver.window.grab()
            assert facts(driver)["sum_of_probabilities"] == pytest.approx(1)
