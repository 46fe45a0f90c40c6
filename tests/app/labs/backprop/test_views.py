import itertools

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication

from app.labs.backprop.diagram_shapes import Handle
from app.view.host import DisplayMode
from app.widgets import theme
from compute.labs.backprop.marking import answer

FIRST_WEIGHT = Handle("weight", 0, 0, 0)


def texts(driver):
    return [line.text for tag in driver.view.diagram.picture.tags for line in tag.lines]


def test_stepping_reveals_numbers_and_stepping_back_hides_them(open_lab):
    driver = open_lab("backprop")
    assert driver.view.check()[1]
    driver.press("Home")
    start = texts(driver)
    assert {"b = 1", "b = −2", "ŷ = 1", "4", "−2"} <= set(start)
    driver.press("Right")
    assert driver.view.card.text() == "1 × 1 + (−2) × (−1) + 1 = 4"
    assert "z=4" in texts(driver)
    assert "a=0.982" not in texts(driver)
    assert len(driver.view.diagram.picture.flows) == 2
    driver.press("End")
    assert "falls from 0.8336 to 0.7359" in driver.tab.caption.text()
    driver.press("Home")
    assert texts(driver) == start


def test_stepping_by_layer_stays_at_the_same_place(open_lab):
    driver = open_lab("backprop")
    driver.choose(driver.control("view.by").menu, "A whole layer")
    assert driver.view.frames() == 15
    assert "W^{T}" in driver.view.card.working.formula


def test_a_click_shows_the_whole_chain_until_the_next_step(open_lab):
    driver = open_lab("backprop")
    view, frame = driver.view, driver.view.frame
    driver.click(view.diagram, view.diagram.pixel_of(Handle("weight", 0, 1, 0)))
    assert driver.tab.caption.text().startswith("4 paths")
    assert [line.text for line in view.detail.lines[1::2]] == ["−0.001973392"] * 2
    driver.press("Right")
    assert (view.frame, driver.scene.view.whole_chain) == (frame + 1, False)


@pytest.mark.parametrize(
    ("handle", "key"),
    [
        (Handle("weight", 1, 1, 0), "weights.1.1.0"),
        (Handle("weight", 0, 1, 2), "biases.0.1"),
        (Handle("input", neuron=1), "inputs.0.1"),
        (Handle("target"), "targets.0.0"),
    ],
)
def test_numbers_are_dragged_typed_and_nudged(open_lab, handle, key):
    driver = open_lab("backprop")
    diagram, before, cost = driver.view.diagram, driver.scene.get(key), driver.view.now.state.cost
    at = diagram.pixel_of(handle)
    driver.drag(diagram, at, at - QPointF(0, 26))
    assert driver.scene.get(key) == pytest.approx(before + 0.5)
    assert driver.view.now.state.cost != cost
    driver.press("Ctrl+Z")
    assert driver.scene.get(key) == before
    driver.click(diagram, at, double=True)
    driver.type(None, "−0,25")
    assert driver.scene.get(key) == -0.25
    driver.press("Up")
    assert driver.scene.get(key) == -0.15


def test_the_keyboard_alone_reaches_a_weight_and_bad_text_changes_nothing(open_lab):
    driver = open_lab("backprop")
    driver.view.diagram.setFocus()
    for key in ("Down", "Tab", "Tab", "7", "Return"):
        driver.press(key)
    assert driver.scene.weights[0][0][0] == 7
    driver.press("Return")
    driver.type(None, "seven")
    assert "not a number" in driver.window.notice.text()
    assert driver.view.diagram.editor.hasFocus()
    for key in ("3", "Escape"):
        driver.press(key)
    assert driver.scene.weights[0][0][0] == 7
    assert driver.view.diagram.editor.isHidden()


def test_layers_and_neurons_come_and_go(open_lab):
    driver = open_lab("backprop")
    for name in ("Add a neuron to layer 1", "Add a layer", "Remove an input"):
        driver.click(driver.button(name))
    assert driver.view.now.state.network.sizes == (1, 3, 2, 2, 2)
    hidden = driver.control("draw.hidden")
    driver.type(hidden.field, "8, 99")
    assert "64 neurons" in hidden.error.text()
    driver.type(hidden.field, "0")
    assert driver.view.now.state.network.sizes == (1, 2)


@pytest.mark.parametrize("preset", ["lecture", "softmax", "deep"])
def test_no_number_covers_another(open_lab, preset):
    driver = open_lab("backprop", preset=preset)
    frames = driver.view.frames()
    for frame in range(0, frames, 1 + frames // 40):
        driver.edit({"view.frame": frame})
        boxes = [(tag.box.adjusted(4, 3, -4, -3), tag.lines) for tag in driver.view.diagram.picture.tags]
        overlaps = [(a[1], b[1]) for a, b in itertools.combinations(boxes, 2) if a[0].intersects(b[0])]
        assert not overlaps, frame


def test_a_crowded_network_shows_numbers_under_the_pointer(open_lab):
    driver = open_lab("backprop", preset="deep")
    diagram = driver.view.diagram
    assert "b = 0" not in texts(driver)
    driver.hover(diagram, diagram.pixel_of(Handle("weight", 1, 3, 8)))
    assert "b = 0" in texts(driver)


def test_examples_add_up_for_the_clicked_weight(open_lab):
    driver = open_lab("backprop", preset="examples")
    driver.click(driver.view.diagram, driver.view.diagram.pixel_of(FIRST_WEIGHT))
    driver.click(driver.button("Add an example"))
    facts = driver.view.facts()
    assert sum(facts[f"share{n}"].value for n in range(1, 6)) == pytest.approx(facts["dL_dw1_1_1"].value)
    assert driver.view.card.text().count("+") == 4


def test_training_can_be_stopped_stepped_through_and_edited(open_lab):
    driver = open_lab("backprop", preset="moons")
    chart = driver.view.losses
    driver.click(chart, chart.pixel_of(100, 20))
    update, loss = driver.view.now.update, driver.view.facts()["loss"].value
    assert abs(update - 100) <= 2
    driver.click(driver.button("Step through this update"))
    state = driver.view.now.state
    assert (state.update, state.trace.loss) == (update, pytest.approx(loss))
    driver.view.diagram.setFocus()
    driver.press("Down")
    driver.press("Up")
    change = driver.view.now.state.parameters[0] - state.parameters[0]
    assert change[0, 0] == pytest.approx(0.1)
    assert np.count_nonzero(change) == 1


@pytest.mark.parametrize("source", ["XOR", "A curve", "Handwritten digits"])
def test_a_chosen_data_set_is_learnt(open_lab, source):
    driver = open_lab("backprop")
    driver.choose(driver.control("data").menu, source)
    facts = driver.open("backprop", "train").facts()
    assert facts["final_loss"].value < facts["first_loss"].value / 10


def test_every_digit_is_a_point_that_can_be_seen(open_lab):
    driver = open_lab("backprop")
    driver.choose(driver.control("data").menu, "Handwritten digits")
    chart = driver.open("backprop", "train").fit
    assert sum(len(chart._items[name].data) for name in ("right", "wrong")) == 1797
    picture, green = chart.grab().toImage(), QColor(theme.now.good)
    seen = [
        picture.pixelColor(chart.pixel_of(x, y).toPoint())
        for x, y in zip(*chart._items["right"].getData(), strict=True)
    ]
    assert sum(abs(colour.red() - green.red()) < 60 for colour in seen) > 0.9 * len(seen)


@pytest.mark.parametrize("inputs", [1, 3])
def test_a_standardized_table_is_drawn_in_its_own_units(open_lab, tmp_path, inputs):
    rows = [
        [f"x{n}" for n in range(inputs)] + ["price"],
        *([row * 1.5 + n for n in range(inputs + 1)] for row in range(30)),
    ]
    (tmp_path / "homes.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    driver = open_lab("backprop", preset="xor")
    driver.drop(tmp_path / "homes.csv")
    driver.click(driver.button("Train on this table"))
    chart, prices = driver.view.fit, [row[-1] for row in rows[1:]]
    if inputs == 1:
        assert (chart.x_axis._name[0], chart.y_axis._name[0]) == ("x0", "price")
        assert np.transpose(chart._items["targets 0"].getData()) == pytest.approx(np.array(rows[1:]))
    else:
        assert (chart.x_axis._name[0], chart.y_axis._name[0]) == ("true price", "predicted price")
        assert chart._items["examples"].getData()[0] == pytest.approx(prices)
    assert "standardized" in driver.tab.stage.banner.text()
    driver.edit({"data.standardize": False})
    assert "standardized" not in driver.tab.stage.banner.text()


def test_a_dropped_table_is_learnt_and_a_bad_one_is_named(open_lab, tmp_path):
    driver = open_lab("backprop", preset="xor")
    rows = "".join(f"{n},5;{n % 3};{'<b>tall' if n > 9 else 'short'}\r\n" for n in range(20))
    (tmp_path / "trees.csv").write_text("\ufeffheight;age;kind\r\n" + rows, "utf-8", newline="")
    driver.drop(tmp_path / "trees.csv")
    driver.click(driver.button("Train on this table"))
    assert driver.view.facts()["final_accuracy"].value == 1
    (tmp_path / "bad.csv").write_text("a,b,label\n1,2,x\n1,oops,y\n3,4,x\n")
    driver.drop(tmp_path / "bad.csv")
    assert "oops" in driver.tab.caption.text()
    assert not driver.button("Train on this table").isEnabled()
    driver.press("Ctrl+Z")
    assert driver.result("preview").rows == 20


@pytest.mark.parametrize(
    ("preset", "trouble"), [("vanishing", "vanishing"), ("dead", "dead"), ("equal", "twins")]
)
def test_what_goes_wrong_is_read_from_the_run(open_lab, preset, trouble):
    driver = open_lab("backprop", preset=preset)
    assert driver.view.facts()["trouble"].value == trouble
    driver.edit({"activation": "tanh", "draw.equal": False, "view.frame": 0})
    assert driver.view.facts()["trouble"].value == "none"


@pytest.mark.parametrize("view", ["steps", "matrices", "examples", "train", "layers"])
def test_overflow_is_drawn_without_a_fault(open_lab, view):
    driver = open_lab("backprop", preset="curve")
    driver.edit({"activation": "linear", "train": {"lr": 10, "steps": 300}, "view.update": 300})
    driver.open("backprop", view)
    for keys in ("Home", "End", "Left"):
        driver.press(keys)
        driver.window.grab()
    driver.press("End")
    assert "overflowed" in driver.tab.caption.text()


def test_practice_hides_marks_and_moves_on(open_lab):
    driver = open_lab("backprop", preset="practice")
    view = driver.view
    right = answer(view.now.state, view.now.step)
    assert "z=?" in texts(driver)
    assert view.card.text() == "= ?"
    driver.type(view.row.field, f"{-right:.4g}")
    assert "sign" in driver.tab.caption.text()
    driver.type(view.row.field, f"{right:.3g}")
    assert driver.tab.caption.text().startswith("✓")
    driver.press("Return")
    assert (view.frame, view.row.field.text()) == (1, "")
    driver.click(driver.button("Show me"))
    assert "a=?" not in texts(driver)
    driver.click(driver.button("A new network"))
    assert (view.frame, view.row.score.text()) == (0, "")
    assert answer(view.now.state, view.now.step) != right


def test_an_open_question_keeps_later_numbers_hidden(open_lab):
    driver = open_lab("backprop")
    driver.press("Home")
    driver.tab.set_mode(DisplayMode(concealed=True))
    driver.settle()
    before = texts(driver)
    driver.click(driver.view.diagram, driver.view.diagram.pixel_of(FIRST_WEIGHT))
    assert texts(driver) == before


@pytest.mark.parametrize("frame", [16, 20])
def test_an_open_question_hides_the_result_of_the_step_that_is_lit(open_lab, frame):
    driver = open_lab("backprop")
    driver.edit({"view.frame": frame})
    view, result = driver.view, driver.view.card.text().split()[-1]
    lit, seen = view.diagram.picture.flows, texts(driver).count(result)
    driver.tab.set_mode(DisplayMode(concealed=True))
    driver.settle()
    view = driver.view
    assert view.card.text() == "= ?"
    assert (texts(driver).count(result), texts(driver).count("?")) == (seen - 1, 1)
    assert [flow.colour for flow in view.diagram.picture.flows] == [flow.colour for flow in lit]
    assert result not in view.detail.accessibleDescription()


def test_a_derivative_stands_clear_of_the_other_neurons_labels(open_lab):
    driver = open_lab("backprop", size=(1280, 620))
    driver.edit({"view.frame": 19})
    tags = [tag for tag in driver.view.diagram.picture.tags if not tag.bare]
    derivatives = [tag for tag in tags if tag.lines[0].text == "∂C/∂z"]
    assert len(derivatives) == 6
    for one, other in itertools.product(derivatives, tags):
        assert one is other or not one.box.intersects(other.box)


def test_a_deep_network_shows_the_accuracy_that_it_reaches(open_lab):
    driver = open_lab("backprop", preset="vanishing")
    assert "50%" in driver.tab.stage.banner.text()
    driver.edit({"activation": "tanh"})
    assert f"{100 * driver.view.facts()['final_accuracy'].value:.1f}%" in driver.tab.stage.banner.text()


def test_copy_as_pytorch(open_lab):
    driver = open_lab("backprop")
    driver.click(driver.button("Copy as PyTorch"))
    assert "[[3.0, -1.0], [-1.0, 4.0]]" in QApplication.clipboard().text()
