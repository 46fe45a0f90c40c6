import math

import numpy as np
import pytest

from compute.core.facts import Slot
from compute.data.thresholds import Classes
from compute.labs.generalization import facts
from compute.labs.generalization.results import Overlap, Sample, TradeOff
from compute.labs.registry import LABS

LAB = LABS["generalization"]
DATA = {"counts": {"few": [1000, 2000, 3000, 4000], "many": [5000, 6000, 7000, 8000]}}


def readout(view, **changes):
    return LAB.readout(LAB.default_scene().edit({"view.name": view, "data": DATA, "trials": 100, **changes}))


def reading(kind, result, concealed=False, **changes):
    """A result that is written out here, so that what must be said of it is plain."""
    scene = LAB.default_scene().edit({"view.name": kind.name, **changes})
    return kind(scene, {kind.needs[0].name: Slot(value=result, scene=scene)}, concealed=concealed)


def names(now):
    return [each.name for each in now.situations()]


def classes(few, many):
    return Classes((np.array(few), np.array(many)), busy=1)


@pytest.mark.parametrize(
    ("train", "epsilon", "from_the_band_on"),
    [
        (([1, 2, 3, 4], [5, 6, 7, 8]), 0.1, "good_draw first_holds second_holds third_holds promise_kept"),
        # h_train = 2 has the loss 0 here and 3/8 on all the data, where h_all has 0.
        (([1], [8]), 0.1, "bad_draw step_fails second_holds third_holds bad_and_far"),
        (([1], [8]), 0.2, "bad_draw step_fails second_holds third_holds bad_but_close"),
        (([1], [8]), 0.375, "good_draw first_holds second_holds third_holds promise_kept"),
        # h_all = 5 gets half of this set wrong, and h_train = 7 a quarter of all the data.
        (([6], [8]), 0.3, "bad_draw first_holds second_holds step_fails bad_but_close"),
    ],
)
def test_each_step_of_the_proof_is_judged_on_the_draw(train, epsilon, from_the_band_on):
    whole = classes([1, 2, 3, 4], [5, 6, 7, 8])
    sample = Sample(("few", "many"), 0, 0, classes(*train), whole, None, whole.steps)
    now = reading(facts.DrawReadout, sample, epsilon=epsilon)
    said = [name for frame in range(now.frames()) for name in names(now.at(frame))]
    assert said == ["trained", "compared", *from_the_band_on.split()]


@pytest.mark.parametrize(("n", "name"), [(3, "tested"), (1000, "none_left_to_test")])
def test_a_test_set_needs_pictures_that_were_not_drawn(n, name):
    now = readout("draw", n=n, test=2)
    assert names(now) == names(now.at(facts.COMPARE)) == [name]
    assert ("test_loss" in now.facts()) == (name == "tested")


@pytest.mark.parametrize(
    ("n", "hypotheses", "said"),
    [
        (10, 12, ["bound_says_nothing", "few_labellings"]),
        (10, 11, ["bound_says_nothing", "overlapping"]),
        (34, 1, ["bound_says_nothing", "one_threshold"]),  # 2 exp(−0.02 N) is 1 at N = 34.7.
        (35, 1, ["bound_promises", "one_threshold"]),
    ],
)
def test_the_bound_is_set_beside_the_draws_with_the_reason_that_it_is_loose(n, hypotheses, said):
    now = readout("often", n=n, hypotheses=hypotheses)
    assert names(now) == said
    assert now.facts()["bound"].value == pytest.approx(hypotheses * 2 * math.exp(-0.02 * n))
    assert (now.at(0).facts()["trials"].value, now.facts()["trials"].value) == (1, 100)


def test_the_sum_overcounts_once_a_draw_is_bad_twice():
    now = reading(facts.UnionReadout, Overlap(np.arange(3), np.array([[0, 1, 1], [0, 0, 0]], bool)))
    assert [names(now.at(frame)) for frame in range(3)] == [
        ["none_bad"],
        ["sum_is_exact"],
        ["sum_overcounts"],
    ]
    assert (now.facts()["union"].value, now.facts()["sum"].value) == (0.5, 1)


# The bound, 20,000 exp(−0.02 N), is 1 at N = 495.2 and δ = 0.1 at N = 610.3.
@pytest.mark.parametrize(
    ("n", "name"), [(495, "bound_says_nothing"), (496, "too_few"), (610, "too_few"), (611, "enough")]
)
def test_the_calculator_says_whether_n_is_enough(n, name):
    assert names(readout("calculator", n=n)) == [name]


@pytest.mark.parametrize(
    ("guarantee", "reached", "said", "opens_on"),
    [
        ([0.6, 0.4, 0.5], [0.3, 0.2, 0.21], ["u", "true_loss_rises"], 1),
        ([0.6, 0.4, 0.402], [0.3, 0.2, 0.202], ["falling", "true_loss_stays"], 1),
        ([0.4, 0.5, 0.6], [0.2, 0.2, 0.2], ["rising", "true_loss_stays"], 0),
        ([0.402, 0.401, 0.4], [0.2, 0.2, 0.2], ["flat", "true_loss_stays"], 2),
    ],
)
def test_the_trade_off_claims_no_more_than_the_noise_allows(guarantee, reached, said, opens_on):
    gaps = (np.array(guarantee) - 0.2) / 2
    means = TradeOff(30, 100, np.array([1, 10, 100]), np.full(3, 0.2), gaps, np.array(reached))
    now = reading(facts.TradeOffReadout, means)
    assert (names(now), now.frame) == (said, opens_on)
    assert reading(facts.TradeOffReadout, means, concealed=True).frame == 0


def test_the_thresholds_outside_the_band_are_those_with_a_wide_gap():
    whole = classes([1, 2, 3, 4], [5, 6, 7, 8])
    sample = Sample(("few", "many"), 0, 0, classes([1], [8]), whole, None, whole.steps)
    # The training loss is 0 from h = 2 to 8, where the true loss is |h − 5| / 8.
    assert sample.outside(0.2).tolist() == [2, 3, 7, 8]
    found = reading(facts.DrawReadout, sample, epsilon=0.2).facts()
    assert (found["first_outside"].value, found["last_outside"].value) == (2, 8)
