import math

import pytest
from scipy.special import expit, softmax

from compute.labs.registry import LABS
from compute.labs.softmax.facts import shown_exp


def readout(view, changes=None):
    lab = LABS["softmax"]
    return lab.readout(lab.default_scene().edit({"view.name": view, **(changes or {})}))


def values(now):
    return {name: fact.value for name, fact in now.facts().items()}


@pytest.mark.parametrize(
    ("changes", "name", "quicker"),
    [
        ({}, "squared_lags", "cross_entropy"),
        ({"steps": 100}, "only_cross_entropy", "cross_entropy"),
        ({"steps": 3}, "neither_passes", "neither"),
        ({"steps": 3, "start": (1, 0)}, "starts_above", "neither"),
        ({"steps": 3, "start": (0, 0.1)}, "squared_no_slower", "neither"),
        ({"steps": 9, "start": (-1, 1)}, "squared_keeps_up", "cross_entropy"),
        ({"steps": 99, "racer": {"optimizer": "adam", "lr": 0.1}}, "squared_no_slower", "squared"),
        # Adam's steps lengthen while the gradient grows, as that of squared error does on this path.
        ({"steps": 180, "start": (-2, 2), "racer": {"optimizer": "adam"}}, "only_squared", "squared"),
    ],
)
def test_the_caption_says_which_loss_passes_one_half(changes, name, quicker):
    now = readout("losses", changes)
    assert [each.name for each in now.situations()] == [name]
    assert values(now)["quicker"] == quicker


def test_the_losses_open_on_the_first_crossing_and_are_read_at_any_frame():
    now = readout("losses")
    assert values(now)["step"] == values(now)["cross_entropy_steps"] == 7
    assert values(now)["cross_entropy_probability"] > 0.5 > values(now.at(6))["cross_entropy_probability"]
    assert values(now.at(0))["squared_probability"] == pytest.approx(expit(-6.7 - 5.5))


def test_a_run_that_diverges_is_all_that_the_caption_speaks_of():
    racer = {"optimizer": "adamw", "lr": 1.0, "weight_decay": 5.0}  # Each step multiplies the logits by −4.
    (said,) = readout("losses", {"steps": 2000, "racer": racer}).situations()
    assert (said.name, said.evidence["name"]) == ("ends_overflow", "Squared error")


def test_one_hot_gains_an_output_at_a_time_and_makes_all_classes_equally_far():
    now = readout("one_hot", {"view.middle": 3})
    said = [next(now.at(frame).situations()) for frame in range(now.frames())]
    assert [each.name for each in said] == ["numbers", "one_hot", "second_output", "third_output", "softmax"]
    assert [said[0].evidence[place] for place in ("first", "middle", "last")] == ["cat", "bird", "dog"]
    assert list(values(now).values()) == pytest.approx([1, 2, math.sqrt(2), math.sqrt(2), 3])


@pytest.mark.parametrize(
    ("logits", "shift", "name"),
    [((3, 1, -3), 0, "many_classes"), ((3, 1), 0, "two_classes"), ((3, 1), 900, "shifted")],
)
def test_the_shares_are_softmax_whatever_is_added(logits, shift, name):
    target = [0, 1, 0][: len(logits)]
    now = readout("shares", {"logits": logits, "target": target, "shift": shift})
    (said,) = now.situations()
    assert (said.name, said.evidence["share"]) == (name, f"{softmax(logits)[1]:.3g}")
    assert ("sum" in now.facts()) == (not shift)


def test_the_likelihood_is_the_product_of_the_right_classes_probabilities():
    now = readout("likelihood", {"logits": (0, 0), "target": (1, 0), "other_examples": (0.25, 0.8)})
    (said,) = now.situations()
    assert (said.name, said.evidence) == ("likelihood", {"likelihood": "0.1", "loss": "2.3"})
    assert values(now)["costliest"] == 2


def test_exponentials_beyond_doubles_are_written_out():
    assert shown_exp(1000) == "1.97×10⁴³⁴"
    assert shown_exp(-1000) == "5.076×10⁻⁴³⁵"
