import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, log_softmax, softmax

from compute.core.errors import Refusal
from compute.formula import parse
from compute.labs.softmax.jobs import formulas, report
from compute.labs.softmax.scene import LOSSES, SoftmaxScene, one_hot
from compute.labs.storage import presets

PRESETS = presets("softmax")


def exact(logits, right):
    with mpmath.workdps(1000):
        powers = [mpmath.exp(logit) for logit in logits]
        p = [power / sum(powers) for power in powers]
        miss = [share - (i == right) for i, share in enumerate(p)]
        mean = sum(m * share for m, share in zip(miss, p, strict=True))
        slopes = [2 * share * (m - mean) for m, share in zip(miss, p, strict=True)]
        found = {
            "squared": (sum(m * m for m in miss), slopes),
            "cross_entropy": (-mpmath.log(p[right]), miss),
        }
        return np.array(p, float), {name: (float(a), np.array(b, float)) for name, (a, b) in found.items()}


def crossings(preset):
    return report(PRESETS[preset])["steps_to_half"]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.floats(-30, 30) | st.floats(-1000, 1000), min_size=2, max_size=6), st.integers(0, 5))
def test_shares_losses_and_gradients_are_exact(logits, right):
    right %= len(logits)
    result = (
        SoftmaxScene.parse({"logits": logits, "target": one_hot(right, len(logits))}).shares_job().result()
    )
    probabilities, expected = exact(logits, right)
    np.testing.assert_allclose(result.probabilities, probabilities, rtol=1e-10, atol=1e-300)
    for name, (loss, gradient) in expected.items():
        np.testing.assert_allclose(result.losses[name], loss, rtol=1e-10, atol=1e-300)
        np.testing.assert_allclose(
            result.gradients[name], gradient, rtol=1e-9, atol=1e-15 * min(loss, 1) + 1e-300
        )


@pytest.mark.parametrize("third", [-1000.0, -1.5, 0.0, 4.0, 1e-7])
@pytest.mark.parametrize("point", [(-6.7, 5.5), (10, -10), (0.3, 0.1), (-900, 900)])
def test_the_raced_formulas_are_the_losses_on_screen(third, point):
    expected = exact([*point, third], 0)[1]
    for name, formula in formulas(third).items():
        np.testing.assert_allclose(parse(formula).value(*point), expected[name][0], rtol=1e-10)
        np.testing.assert_allclose(
            parse(formula).gradient(*point), expected[name][1][:2], rtol=1e-9, atol=1e-25
        )


def test_the_lecture_takes_7_steps_against_24859():
    assert crossings("two-losses") == {"squared": 24_859, "cross_entropy": 7}
    assert PRESETS["two-losses"].edit({"title": "", "note": ""}) == SoftmaxScene.parse({})


def test_a_run_that_stops_short_has_no_crossing():
    assert report(SoftmaxScene.parse({"steps": 100}))["steps_to_half"] == {
        "squared": None,
        "cross_entropy": 7,
    }


@pytest.mark.parametrize("preset", ["adam", "near-start"])
def test_squared_error_keeps_up(preset):
    steps = crossings(preset)
    assert 0 < steps["squared"] <= 2 * steps["cross_entropy"]


@pytest.mark.parametrize("preset", ["shares", "shift"])
def test_the_lectures_shares_survive_a_constant(preset):
    assert PRESETS[preset].shares_job().result().probabilities.round(3).tolist() == [0.879, 0.119, 0.002]


def test_two_classes_are_the_sigmoid_and_huge_logits_are_exact():
    assert PRESETS["two-classes"].shares_job().result().probabilities[0] == pytest.approx(expit(1.5))
    assert PRESETS["huge-logits"].shares_job().result().probabilities == pytest.approx(softmax([4, 3, 0]))


def test_one_confident_mistake_outweighs_the_rest():
    scene = PRESETS["sure-and-wrong"]
    mistake = scene.shares_job().result().losses[LOSSES[1]]
    assert mistake == pytest.approx(-log_softmax(scene.logits)[0])
    assert mistake > -np.log(scene.other_examples).sum()


def test_the_target_defaults_to_the_first_class():
    assert SoftmaxScene.parse({"Logits": [1, 2]}).target == (1, 0)


@pytest.mark.parametrize(
    ("table", "key"),
    [
        ({"target": [1, 0]}, "target"),
        ({"target": [1, 1, 0]}, "target"),
        ({"target": [0.5, 0.5, 0]}, "target"),
        ({"logits": [1]}, "logits"),
        ({"logits": [0] * 101}, "logits"),
        ({"logits": [1, float("inf")]}, "logits.1"),
        ({"other_examples": [0]}, "other_examples.0"),
    ],
)
def test_refusals_name_the_key(table, key):
    with pytest.raises(Refusal) as refusal:
        SoftmaxScene.parse(table)
    assert refusal.value.key == key
