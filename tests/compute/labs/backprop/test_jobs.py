import ast
import math
from itertools import pairwise

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from compute.core.errors import Refusal
from compute.core.numbers import typed
from compute.labs.backprop import edits
from compute.labs.backprop.jobs import multiplications, report
from compute.labs.backprop.marking import answer, key
from compute.labs.backprop.matrices import matrix_working
from compute.labs.backprop.pytorch import pytorch_script
from compute.labs.backprop.results import nudge_check, with_bias_column
from compute.labs.backprop.scene import BackpropScene
from compute.labs.backprop.snapshot import Snapshot
from compute.labs.backprop.steps import Kind, Step, step_order
from compute.labs.backprop.weight_paths import chain_working
from compute.labs.backprop.working import Grid, working
from compute.labs.storage import presets
from compute.practice.marking import Verdict
from tests.compute.network.test_backpropagation import jax_loss

jax.config.update("jax_enable_x64", True)

LECTURE = BackpropScene.parse({})
ENDINGS = [(output, "squared") for output in ("sigmoid", "tanh", "relu", "linear", "softmax")] + [
    ("sigmoid", "cross_entropy"),
    ("softmax", "cross_entropy"),
]


@st.composite
def scenes(draw, widest=4):
    sizes = draw(st.lists(st.integers(1, widest), min_size=2, max_size=4))
    output, loss = draw(st.sampled_from(ENDINGS))
    random, count = np.random.default_rng(draw(st.integers(0, 1000))), draw(st.integers(1, 3))
    table = {
        "weights": [random.normal(size=(after, before)) / before**0.5 for before, after in pairwise(sizes)],
        "biases": [random.normal(size=size) for size in sizes[1:]],
        "inputs": random.normal(size=(count, sizes[0])),
        "targets": random.uniform(size=(count, sizes[-1])),
        "activation": draw(st.sampled_from(["sigmoid", "tanh", "relu", "linear"])),
    }
    return BackpropScene.parse(table | {"output": output, "loss": loss})


def result_of(scene, **view):
    (job,) = scene.edit({f"view.{key}": value for key, value in view.items()}).jobs().values()
    return job.result()


def steps_of(state, by_layer=False):
    steps = step_order(
        state.network.sizes, state.network.output == "softmax", by_layer, state.examples > 1
    ).steps
    whole = (Kind.TOTAL, Kind.UPDATE)
    return [Step(step.kind, 0, 0, 0) if step.kind in whole else step for step in steps[1:]]


def by_calculator(terms, function="linear"):
    """What a student gets by keying in the numbers as they are shown."""
    text = " ".join(term.text for term in terms).replace("−", "-").replace("×10", "e")
    text = (
        text.translate(str.maketrans("⁻⁰¹³⁴⁵⁶⁷⁸⁹×÷[]", "-013456789*/()"))
        .replace(")²", ")**2")
        .replace("²", "2")
    )
    sigma = {"sigmoid": lambda z: 1 / (1 + math.exp(-z))}.get(function, lambda z: z)
    return eval(text, {"σ": sigma, "exp": math.exp, "tanh": math.tanh})


def test_the_lectures_activations():
    state = result_of(LECTURE)
    np.testing.assert_allclose(
        [state.a(n) for n in range(3)], [[0.98, 0.12], [0.86, 0.11], [0.62, 0.83]], atol=0.005
    )
    at_zero = report(LECTURE.edit({"inputs": [[0, 0]]}))["examples"][0]["output"]
    np.testing.assert_allclose(at_zero, [0.51, 0.85], atol=0.005)


@given(scenes(widest=3))
@settings(max_examples=5)
def test_gradients_and_hessians_match_jax(scene):
    network = result_of(scene).network
    theta = jnp.array(network.join(scene.weights, scene.biases))

    def loss(theta):
        return jax_loss(network, theta, jnp.array(scene.inputs), jnp.array(scene.targets))

    value, gradient, hessian = jax.jit(lambda at: (loss(at), jax.grad(loss)(at), jax.hessian(loss)(at)))(
        theta
    )
    printed = report(scene.edit({"hessian": True, "train.steps": 0}))
    assert printed["loss"] == pytest.approx(value)
    np.testing.assert_allclose(
        network.join(printed["weight_gradients"], printed["bias_gradients"]), gradient, atol=1e-12
    )
    np.testing.assert_allclose(printed["hessian_eigenvalues"], np.linalg.eigvalsh(hessian), atol=1e-10)


def test_training_matches_optax_and_runs_only_when_asked():
    assert "training" not in report(LECTURE)
    scene = BackpropScene.parse({"train": {"optimizer": "Adam", "lr": 0.1, "steps": 20}})
    network, optimizer, losses = result_of(scene).network, optax.adam(0.1), []
    theta = jnp.array(network.join(scene.weights, scene.biases))
    measure = jax.jit(
        jax.value_and_grad(
            lambda at: jax_loss(network, at, jnp.array(scene.inputs), jnp.array(scene.targets))
        )
    )
    memory = optimizer.init(theta)
    for _step in range(21):
        loss, gradient = measure(theta)
        change, memory = optimizer.update(gradient, memory)
        theta, losses = theta + change, [*losses, loss]
    np.testing.assert_allclose(report(scene)["training"]["losses"], losses, rtol=1e-9)


@given(scenes(widest=10))
@settings(max_examples=60)
def test_every_written_step_works_out_as_it_says(scene):
    state = result_of(scene)
    for step in steps_of(state):
        *terms, _equals, stated = working(state, step).pieces
        assert by_calculator(terms, state.function(step.layer)) == pytest.approx(
            typed(stated.text), rel=4e-3, abs=6e-3
        )


@given(scenes())
@settings(max_examples=40)
def test_matrices_multiply_out_as_they_say(scene):
    state = result_of(scene)
    for step in steps_of(state, by_layer=True):
        pieces = matrix_working(state, step, most=8).pieces
        grids = [
            np.array([[typed(term.text) for term in row] for row in piece.rows])
            for piece in pieces
            if isinstance(piece, Grid)
        ]
        if step.kind is Kind.WEIGHTED_SUM:
            expected = grids[0] @ grids[1] + grids[2]
        elif step.kind is Kind.BACKWARD and step.layer < state.last:
            expected = grids[0] * (grids[1] @ grids[2])
        elif step.kind is Kind.GRADIENT:
            expected = grids[0] @ grids[1]
        elif step.kind is Kind.UPDATE:
            expected = grids[0] - scene.train.lr * grids[1]
        else:
            continue
        np.testing.assert_allclose(grids[-1], expected, rtol=4e-3, atol=6e-3)


@given(scenes())
@settings(max_examples=40)
def test_a_weights_paths_add_up_to_what_nudging_finds(scene):
    state = result_of(scene, example=2)
    for step in (step for step in steps_of(state) if step.kind is Kind.GRADIENT):
        check, (table,) = nudge_check(state, step), chain_working(state, step).pieces
        assert check.agrees
        products = [typed(row[-1].text) for row in table.rows]
        assert sum(products) == pytest.approx(check.nudged, abs=1e-3 * sum(map(abs, products)) + 1e-8)
        assert by_calculator(table.rows[0][:-2]) == pytest.approx(products[0], rel=4e-3)


def test_nudging_disagrees_at_a_relus_kink():
    table = {"weights": [[[0.0]]], "biases": [[0.0]], "output": "relu", "inputs": [[1.0]], "targets": [[1.0]]}
    check = nudge_check(result_of(BackpropScene.parse(table)), Step(Kind.GRADIENT, 0, 0, 0))
    assert (check.exact, check.agrees) == (0, False)


@pytest.mark.parametrize("train", [{}, {"optimizer": "adam", "schedule": {"decay": "cosine", "warmup": 3}}])
@pytest.mark.parametrize("update", [0, 7, 199])
def test_the_update_that_is_stepped_through_is_the_one_that_training_made(train, update):
    scene = BackpropScene.parse({"train": train})
    run, state = result_of(scene, name="train"), result_of(scene, update=update)
    np.testing.assert_allclose(
        [state.trace.loss, state.updated_loss], run.losses[update : update + 2], rtol=1e-12
    )


def test_a_long_run_keeps_every_loss_and_some_of_the_weights():
    run = result_of(LECTURE.edit({"train.steps": 100_000}), name="train")
    assert len(run.losses) == 100_001
    assert (run.kept[0], run.kept[-1]) == (0, 100_000)
    assert len(run.kept) == len(run.thetas) < 5_100
    later = result_of(LECTURE.edit({"train.steps": 100_000}), update=int(run.kept[3000]))
    np.testing.assert_equal(later.parameters, with_bias_column(later.network, run.thetas[3000]))
    np.testing.assert_allclose(later.trace.gradient, run.gradients[3000], rtol=1e-12)


@pytest.mark.parametrize(
    ("table", "key"),
    [
        ({"weights": [[[1, 2], [3]]], "biases": [[0, 0]]}, "weights.0.1"),
        ({"weights": [[[1, 2]]]}, "biases"),
        ({"weights": [[[1, 2]]], "biases": [[0, 0]]}, "biases.0"),
        ({"weights": []}, "weights"),
        ({"inputs": [[1, 2, 3]]}, "inputs.0"),
        ({"inputs": [[1, 2], [3, 4]]}, "targets"),
        ({"draw": {}, "targets": []}, "targets"),
        ({"output": "linear", "loss": "cross_entropy"}, "loss"),
        ({"train": {"optimizer": "newton"}}, "train.optimizer"),
        ({"draw": {"hidden": [64] * 5}}, "draw"),
        ({"draw": {}, "biases": [[0]]}, "draw"),
        ({"draw": {"hidden": [64, 64]}, "hessian": True}, "hessian"),
        ({"data": {"source": "curve"}}, "weights"),
        ({"data": {"source": "curve"}, "draw": {}, "loss": "cross_entropy"}, "loss"),
        ({"data": {"examples": 100_000}, "draw": {"hidden": [64]}}, "data"),
    ],
)
def test_a_scene_that_does_not_fit_together_is_refused_by_key(table, key):
    with pytest.raises(Refusal) as caught:
        report(BackpropScene.parse(table))
    assert caught.value.key == key


def test_reshaping_keeps_the_numbers_that_still_have_a_place():
    wider = LECTURE.edit(edits.reshaped(LECTURE, (3, 2, 4, 2)))
    assert (wider.weights[0][0][:2], wider.weights[1][:2], wider.inputs) == (
        (1, -2),
        LECTURE.weights[1],
        ((1, -1, 1),),
    )
    assert wider.edit(edits.reshaped(wider, (2, 2, 2, 2))).setup == LECTURE.setup


@given(scenes(), st.integers(0, 10**6))
@settings(max_examples=150)
def test_practice_accepts_the_answer_and_what_the_shown_numbers_give(scene, seed):
    state = result_of(scene.edit({"seed": seed}), name="practice")
    for step in steps_of(state):
        exact = answer(state, step)
        calculated = by_calculator(working(state, step).pieces[:-2], state.function(step.layer))
        for value in (exact, float(f"{exact:.3g}"), calculated):
            assert key(state, step).mark(value).right, (step, value, exact)
        assert not key(state, step).mark(1.1 * exact + math.copysign(0.01, exact)).right


def test_practice_accepts_three_figures_even_where_a_slip_gives_the_same():
    neuron = {
        "weights": [[[1.238]]],
        "biases": [[0]],
        "output": "linear",
        "inputs": [[1]],
        "targets": [[1.214]],
    }
    state = result_of(BackpropScene.parse(neuron | {"train": {"lr": 0.9}}), name="steps")
    update = Step(Kind.UPDATE, 0, 0, 0)
    assert answer(state, update) == pytest.approx(1.1948)  # Without the rate it would be 1.19 exactly.
    assert key(state, update).mark(1.19).right


def test_practice_names_the_usual_slips():
    state = result_of(LECTURE, name="practice")
    weights, delta, gain = state.parameters[1][:, :-1], state.dC_dz(1), state.slope(0)[0]
    hidden, output, update = Step(Kind.BACKWARD, 0, 0), Step(Kind.BACKWARD, 2, 0), Step(Kind.UPDATE, 2, 0, 0)
    old, gradient = state.parameters[2][0, 0], state.totals[2][0, 0]
    for step, value, slip in [
        (hidden, weights[:, 0] @ delta, "slope"),
        (hidden, -gain * weights[:, 0] @ delta, "sign"),
        (hidden, gain * weights[0] @ delta, "transposed"),
        (hidden, gain * weights[1, 0] * delta[1], "path"),
        (hidden, 123.0, ""),
        (output, state.dC_dz(2)[0] / 2, "half"),
        (update, old + 0.5 * gradient, "sign"),
        (update, old - gradient, "rate"),
    ]:
        assert key(state, step).mark(float(f"{value:.4g}")) == Verdict(False, slip)
    three = result_of(LECTURE.edit(edits.reshaped(LECTURE, (2, 2, 3))), name="practice")
    assert key(three, Step(Kind.COST)).mark(three.cost / 3) == Verdict(False, "mean")


def test_the_work_is_what_a_plain_backpropagation_multiplies():
    class Counted:
        products = 0

        def __mul__(self, other):
            Counted.products += 1
            return self

        def __add__(self, other):
            return self

    sizes = (3, 5, 4, 2)
    weights = [np.full((after, before), Counted()) for before, after in pairwise(sizes)]
    a = [np.full(sizes[0], Counted())]
    for layer in weights:
        a.append(layer @ a[-1])
    forward, dC_da = Counted.products, a[-1]
    for index in reversed(range(len(weights))):
        delta = a[index + 1] * dC_da
        np.outer(delta, a[index])
        dC_da = weights[index].T @ delta if index else None
    assert multiplications(sizes) == (forward, Counted.products - forward)


@given(scenes())
@settings(max_examples=20)
def test_the_script_is_python_and_holds_the_scenes_numbers(scene):
    tree = ast.parse(pytorch_script(result_of(scene)))
    assigned = {node.targets[0].id: node.value for node in tree.body if isinstance(node, ast.Assign)}
    copied = {key: ast.literal_eval(assigned[key]) for key in ("weights", "biases")}
    copied |= {key: ast.literal_eval(assigned[key].args[0]) for key in ("inputs", "targets")}
    assert scene.edit(copied).setup == scene.setup


def trained(preset, **changes):
    run = result_of(
        presets("backprop")[preset].edit({key.replace("__", "."): value for key, value in changes.items()})
    )
    return run, Snapshot(run.problem, run.thetas[-1])


@pytest.mark.parametrize("preset", ["xor", "circles", "moons", "spirals"])
def test_the_shapes_are_learnt(preset):
    run, end = trained(preset)
    assert end.right >= 0.98 * len(run.problem.inputs)


def test_the_curve_is_fitted_down_to_its_noise():
    assert trained("curve")[0].losses[-1] < 2 * 40 * 0.08**2


def test_sigmoids_starve_the_first_layer_and_tanh_does_not():
    (run, end), (cured, cured_end) = trained("vanishing"), trained("vanishing", activation="tanh")
    assert (np.diff(run.layer_gradients[0]) > 0).all()
    assert run.layer_gradients[0, -1] > 1e4 * run.layer_gradients[0, 0]
    assert end.right <= 120 < 170 <= cured_end.right
    assert cured.layer_gradients[0, -1] < 10 * cured.layer_gradients[0, 0]


def test_a_large_rate_kills_relus_for_good():
    run, end = trained("dead")
    dead = np.array([Snapshot(run.problem, theta).dead[0] for theta in run.thetas])
    assert not dead[0].any()
    assert end.dead_count >= 2
    assert (dead[1:] >= dead[:-1]).all()
    assert not run.problem.network.split(run.gradients[-1])[0][0][dead[-1]].any()
    assert trained("dead", train__lr=0.01)[1].dead_count == 0


def test_equal_weights_stay_equal_and_random_ones_learn():
    end, random = trained("equal")[1], trained("equal", draw__equal=False, seed=1)[1]
    assert (end.twins, random.twins) == (True, False)
    assert end.right < 150 < 195 <= random.right


def test_the_other_presets_show_what_they_say():
    every = presets("backprop")
    first = Step(Kind.GRADIENT, 0, 0, 0)
    assert len(chain_working(result_of(every["paths"]), first).pieces[0].rows) == 4
    softmax = result_of(every["softmax"])
    np.testing.assert_allclose(softmax.dC_dz(1), softmax.a(1) - softmax.target)
    shares = result_of(every["examples"]).shares(Step(Kind.GRADIENT, *every["examples"].view.weight))
    assert shares.min() < 0 < shares.max()
    work = result_of(every["work"])
    assert np.allclose(work.backpropagation / work.forward, 3, atol=0.4)


def test_a_large_network_is_shown_before_it_is_checked_in_slices():
    first, *_between, last = BackpropScene.parse({"draw": {"hidden": [30, 30]}}).jobs()["pass"].updates()
    assert first.value.nudged is None
    for layer, nudged in enumerate(last.value.nudged):
        np.testing.assert_allclose(nudged, last.value.gradient(layer), atol=1e-9)
