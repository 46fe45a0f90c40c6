"""What the captions claim, on scenes where the truth is known."""

import math

import pytest

from compute.labs.backprop.scene import BackpropScene
from compute.labs.backprop.steps import Kind
from compute.labs.registry import LABS
from compute.labs.storage import presets

END = 10**6
# y = w x + b with x = 1, ŷ = 0 and w = 1: L = 1, and a step of η leaves y = 1 − 4η.
LINE = {"weights": [[[1]]], "biases": [[0]], "output": "linear", "inputs": [[1]], "targets": [[0]]}
# Its two hidden neurons have z = 2 and z = −3.
TWO = LINE | {"weights": [[[2], [-3]], [[1, 1]]], "biases": [[0, 0], [0]]}
BLOWS_UP = LINE | {"train": {"lr": 10, "steps": 300}}


def readout(name, table=None, **view):
    scene = presets("backprop")[table] if isinstance(table, str) else BackpropScene.parse(table or {})
    return LABS["backprop"].readout(scene.edit({f"view.{k}": v for k, v in (view | {"name": name}).items()}))


def said(now):
    (situation,) = now.situations()
    return situation


def story(now):
    return [said(now.at(frame)).name for frame in range(now.frames())]


def test_an_update_is_explained_neuron_by_neuron():
    assert story(readout("steps", TWO | {"activation": "relu", "train": {"lr": 0.01}})) == [
        *("start", "weighted_sum", "relu", "weighted_sum", "relu_off", "weighted_sum", "linear", "cost"),
        *("output", "amplified", "blocked"),
        *("gradient", "bias_gradient", "gradient", "bias_gradient", "gradient", "gradient", "bias_gradient"),
        "falls",
    ]


@pytest.mark.parametrize("name", ["steps", "matrices"])
def test_an_update_is_explained_layer_by_layer(name):
    table = {"draw": {}, "output": "softmax", "inputs": [[1, 0], [0, 1]], "targets": [[1, 0], [0, 1]]}
    assert story(readout(name, table | {"train": {"lr": 0.01}}, by="layer")) == [
        *("start", "layer_weighted_sum", "layer_activation", "layer_weighted_sum", "layer_softmax", "cost"),
        *("layer_output", "layer_backward", "layer_gradient", "layer_gradient", "total", "falls"),
    ]


@pytest.mark.parametrize(("activation", "a"), [("sigmoid", "0.8808"), ("tanh", "0.964")])
def test_a_squeezed_z_is_quoted(activation, a):
    situation = said(readout("steps", TWO | {"activation": activation}, frame=2))
    assert (situation.name, situation.evidence) == (activation, {"z": "2", "a": a})


def test_the_opening_step_is_the_first_amplifier():
    now = readout("steps")
    situation, a = said(now), now.facts()["a2_1"].value
    assert (situation.name, situation.evidence) == ("amplified", {"count": 2, "gain": f"{a * (1 - a):.4g}"})
    assert a == pytest.approx(0.86, abs=0.005)


@pytest.mark.parametrize(("loss", "name"), [("squared", "softmax_output"), ("cross_entropy", "cancelled")])
def test_the_backward_pass_starts_as_the_loss_decides(loss, name):
    now = readout("steps", {"output": "softmax", "loss": loss})
    assert said(now.at(now.order.frame_of(Kind.ACTIVATION, 2))).name == "softmax"
    assert said(now.at(now.order.frame_of(Kind.BACKWARD, 2))).name == name


@pytest.mark.parametrize(
    ("train", "name", "after"),
    [
        ({"lr": 0.125}, "falls", "0.25"),
        ({"lr": 0.5}, "stays", "1"),
        ({"lr": 1}, "overshoots", "9"),
        ({"optimizer": "adam", "lr": 2}, "rises", "9"),
    ],
)
def test_only_plain_descent_is_said_to_go_too_far(train, name, after):
    situation = said(readout("steps", LINE | {"train": train}, frame=END))
    assert (situation.name, situation.evidence) == (name, {"before": "1", "after": after})


def test_a_chain_counts_its_paths_and_a_lost_choice_takes_the_nearest_weight():
    now = readout("steps", weight=(0, 1, 0), whole_chain=True)
    assert (said(now).name, said(now).evidence["count"], now.facts()["paths"].value) == ("chain", 4, 4)
    evidence = said(readout("steps", LINE, weight=(9, 9, 9), whole_chain=True)).evidence
    assert evidence == {"count": 1, "symbol": "b", "gradient": "2"}


@pytest.mark.parametrize("name", ["steps", "matrices", "examples", "train", "layers"])
def test_overflow_is_owned_up_to(name):
    assert said(readout(name, BLOWS_UP, update=300, frame=END)).name == "diverged"


@pytest.mark.parametrize(("second", "name", "total"), [(0, "one_way", "4"), (3, "both_ways", "−2")])
def test_examples_add_up(second, name, total):
    now = readout("examples", LINE | {"inputs": [[1], [1]], "targets": [[0], [second]]})
    assert story(now) == ["adds", "adds", name]
    assert [said(now.at(frame)).evidence["total"] for frame in range(3)] == ["2", total, total]
    assert now.facts()["share2"].value == 2 * (1 - second)
    assert story(readout("examples", LINE)) == ["one_example"] * 2


def test_practice_asks_for_every_number_in_turn():
    now = readout("practice", LINE)
    kinds = ["weighted_sum", "activation", "cost", "backward", "gradient", "gradient", "update"]
    assert (now.frame, story(now)) == (0, [f"find_{kind}" for kind in kinds])


def chain(formula, at=(3, 0)):
    return readout("chain_rule", {"chain": {"formula": formula, "at": at}})


def test_the_chain_rule_goes_forward_and_then_back():
    now = chain("x x")
    assert story(now) == ["inputs", "forward", "seed", "edge", "edge", "sum", "agrees"]
    assert said(now.at(5)).evidence == {"name": "x", "count": 2, "gradient": "6"}
    assert [now.at(frame).facts()["answer"].value for frame in range(6)] == [3, 9, 1, 3, 3, 6]


@pytest.mark.parametrize(
    ("formula", "name"),
    [("2", "constant"), ("abs(y)", "kink"), ("relu(y)", "disagrees"), ("log(-x)", "undefined")],
)
def test_the_chain_rule_says_where_it_does_not_hold(formula, name):
    assert said(chain(formula)).name == name


def test_the_first_operation_without_a_value_is_blamed():
    now = chain("1 + log(-x)")
    assert story(now)[:4] == ["inputs", "forward", "undefined", "undefined"]
    assert said(now).evidence["operation"] == "ln(v₁)"


def test_training_counts_right_answers_only_where_there_are_classes():
    assert said(readout("train")).name == "one_example"
    assert said(readout("train", "curve")).name == "fitting"
    rows = {"inputs": [[0], [1], [2]], "targets": [[0], [1], [0]]}
    situation = said(readout("train", LINE | rows, frame=0))
    assert (situation.name, situation.evidence["right"], situation.evidence["count"]) == ("classifying", 2, 3)


def two_layers(first, second, **changes):
    """y = second × first, so the last layer's gradient is first ÷ second times the first layer's."""
    return LINE | {"weights": [[[first]], [[second]]], "biases": [[0], [0]], "activation": "linear"} | changes


@pytest.mark.parametrize(
    ("table", "frame", "name", "evidence"),
    [
        (two_layers(1, 0.001), 0, "vanishing", {"ratio": "1000"}),
        (two_layers(0.001, 1), 0, "exploding", {"ratio": "1000"}),
        (two_layers(1, 0.02), 0, "none", {"share": "0.02"}),
        (two_layers(1, 0, targets=[[1]]), 0, "stuck", {}),
        (two_layers(1, 1, targets=[[2]], train={"lr": 0.002}), END, "none", {"first": "1"}),
        (two_layers(1, 1, targets=[[2]], train={"lr": 0.01}), END, "flat", {"first": "1"}),
        (TWO | {"activation": "relu"}, 0, "dead", {"count": 1}),
        (TWO | {"weights": [[[2], [2]], [[1, 1]]]}, 0, "twins", {}),
    ],
)
def test_trouble_is_read_from_the_gradients(table, frame, name, evidence):
    now = readout("layers", table, frame=frame)
    assert said(now).name == now.facts()["trouble"].value == name
    assert said(now).evidence.items() >= evidence.items()


def test_the_work_is_counted_for_the_scenes_own_network():
    now = readout("work")
    # 18 parameters; 12 products forward, and 8 + 6 + 12 back.
    assert (said(now).name, said(now).evidence) == (
        "work",
        {"shape": "2-2-2-2", "ratio": "6.0", "passes": "3.2"},
    )
    assert math.isclose(now.facts()["ratio"].value, 19 * 12 / 38)
