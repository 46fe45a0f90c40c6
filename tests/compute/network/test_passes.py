"""Both passes, the Hessian and training, against JAX."""

import math
from itertools import pairwise

import jax
import jax.numpy as jnp
import numba
import numpy as np
import optax
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from compute.core.errors import Refusal
from compute.fast.random import permutation
from compute.network import hessian as hessian_module
from compute.network.hessian import hessian
from compute.network.initial import initial_parameters
from compute.network.model import Network
from compute.network.passes import evaluate, trace
from compute.network.training import Trainer
from compute.optimizers.racer import Racer

jax.config.update("jax_enable_x64", True)

ACTIVATIONS = {"sigmoid": jax.nn.sigmoid, "tanh": jnp.tanh, "relu": jax.nn.relu, "linear": lambda z: z}
OUTPUTS = ACTIVATIONS | {"softmax": jax.nn.softmax}
ENDINGS = [(name, "squared") for name in OUTPUTS] + [
    (name, "cross_entropy") for name in ("sigmoid", "softmax")
]


def jax_loss(network, theta, inputs, targets, nudges=None):
    """`nudges` are added to each z, so that the gradient with respect to them is ∂C/∂z."""
    a, start = inputs, 0
    for layer, (before, width) in enumerate(pairwise(network.sizes)):
        weights = theta[start : start + before * width].reshape(width, before)
        start += (before + 1) * width
        z = a @ weights.T + theta[start - width : start] + (nudges[layer] if nudges else 0)
        a = OUTPUTS[network.activations[layer]](z)
    if network.loss == "squared":
        return ((a - targets) ** 2).sum()
    if network.output == "softmax":
        return -(targets * jax.nn.log_softmax(z)).sum()
    return optax.sigmoid_binary_cross_entropy(z, targets).sum()


def problem(network, examples, seed=0):
    random = np.random.default_rng(seed)
    theta = random.normal(size=network.parameter_count) / math.sqrt(max(network.sizes))
    inputs = random.normal(size=(examples, network.sizes[0]))
    return theta, inputs, random.uniform(size=(examples, network.sizes[-1]))


def close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=1e-9, atol=1e-11)


@pytest.mark.parametrize(("output", "loss"), ENDINGS)
@settings(derandomize=True, max_examples=4, deadline=None)
@given(
    sizes=st.lists(st.integers(1, 5), min_size=2, max_size=4).map(tuple),
    activation=st.sampled_from(list(ACTIVATIONS)),
    examples=st.integers(1, 9),
    seed=st.integers(0, 1000),
)
def test_derivatives_of_random_networks(output, loss, sizes, activation, examples, seed):
    network = Network(sizes, activation, output, loss)
    theta, inputs, targets = problem(network, examples, seed)
    passes = trace(network, theta, inputs, targets)

    def cost(theta, nudges):
        return jax_loss(network, theta, inputs, targets, nudges)

    def everything(*at):
        return jax.value_and_grad(cost, (0, 1))(*at), jax.hessian(cost)(*at)

    (value, (gradient, dC_dz)), curvature = jax.jit(everything)(theta, [0 * z for z in passes.z])
    close(passes.loss, value)
    close(passes.gradient, gradient)
    close(np.hstack(passes.dC_dz), np.hstack(dC_dz))
    close(hessian(network, theta, inputs, targets), curvature)
    close(np.hstack(network.responses(theta, inputs)), np.hstack(passes.a))
    elementwise = slice(-1 if output == "softmax" else None)
    for slope, dC_da, expected in list(zip(passes.slope, passes.dC_da, dC_dz, strict=True))[elementwise]:
        close(slope * dC_da, expected)


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize(("output", "loss"), ENDINGS)
def test_hessian_is_the_change_in_the_gradient(activation, output, loss, monkeypatch):
    monkeypatch.setattr(hessian_module, "NUMBERS_AT_ONCE", 1500)  # Several groups of examples.
    network = Network((2, 4, 3, 3), activation, output, loss)
    theta, *data = problem(network, 7)
    rows = [
        trace(network, theta + nudge, *data).gradient - trace(network, theta - nudge, *data).gradient
        for nudge in 1e-6 * np.eye(theta.size)
    ]
    np.testing.assert_allclose(hessian(network, theta, *data), np.array(rows) / 2e-6, atol=1e-6)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    sizes=st.tuples(*[st.sampled_from([1, 2, 3, 4, 7, 8, 9, 16, 17, 33, 70])] * 3),
    examples=st.sampled_from([1, 2, 3, 4, 5, 8, 15, 16, 17, 33, 64, 65, 150]),
)
def test_every_shape_of_product_against_numpy(sizes, examples):
    network = Network(sizes, "linear", "linear")
    theta, inputs, targets = problem(network, examples)
    (w1, w2), (b1, b2) = network.split(theta)
    hidden = inputs @ w1.T + b1
    error = 2 * (hidden @ w2.T + b2 - targets)
    expected = network.join([(error @ w2).T @ inputs, error.T @ hidden], [(error @ w2).sum(0), error.sum(0)])
    close(trace(network, theta, inputs, targets).gradient, expected)
    close(Trainer(network, theta, inputs, targets, Racer(), 1, record=True).advance().gradients[0], expected)
    costs, outputs = evaluate(network, theta, inputs, targets)
    close(outputs, error / 2 + targets)
    close(costs, (error**2).sum(axis=1) / 4)


TINY = math.exp(-100)


@pytest.mark.parametrize(
    ("output", "loss", "z", "target", "cost", "dC_dz"),
    [
        ("sigmoid", "cross_entropy", [1000], [0], 1000, [1]),
        ("sigmoid", "cross_entropy", [-1000], [1], 1000, [-1]),
        ("sigmoid", "cross_entropy", [100], [1], TINY, [-TINY]),
        ("sigmoid", "squared", [100], [0], 1, [2 * TINY]),
        ("sigmoid", "squared", [100], [1], TINY**2, [-2 * TINY**2]),
        ("tanh", "squared", [50], [0], 1, [8 * TINY]),
        ("tanh", "squared", [-50], [-1], 4 * TINY**2, [16 * TINY**2]),
        ("tanh", "squared", [1e-12], [0], 1e-24, [2e-12]),
        ("softmax", "cross_entropy", [1000, -1000], [0, 1], 2000, [1, -1]),
        ("softmax", "cross_entropy", [100, 0], [1, 0], TINY, [-TINY, TINY]),
        ("softmax", "squared", [100, 0], [0, 1], 2, [4 * TINY, -4 * TINY]),
        ("softmax", "squared", [100, 0], [1, 0], 2 * TINY**2, [-4 * TINY**2, 4 * TINY**2]),
        ("relu", "squared", [0], [1], 1, [0]),
    ],
)
def test_saturated_outputs_keep_their_digits(output, loss, z, target, cost, dC_dz):
    network = Network((1, len(z)), output=output, loss=loss)
    passes = trace(network, [0] * len(z) + z, [[0]], [target])
    np.testing.assert_allclose([passes.loss, *passes.dC_dz[0][0]], [cost, *dC_dz], rtol=1e-13)


def test_bad_networks_and_shapes_are_refused():
    with pytest.raises(Refusal, match="probabilities"):
        Network((2, 2), output="linear", loss="cross_entropy")
    with pytest.raises(ValueError, match="shapes"):
        trace(Network((2, 2)), np.zeros(6), np.zeros((3, 2)), np.zeros((2, 2)))


@pytest.mark.parametrize(("batch_size", "mean"), [(None, False), (1, True), (40, True)])
def test_training_follows_optax(batch_size, mean):
    network = Network((3, 6, 3), "tanh", "softmax", "cross_entropy")
    theta, inputs, targets = problem(network, 90)
    racer = Racer(optimizer="adam")
    trainer = Trainer(network, theta, inputs, targets, racer, 12, batch_size, mean, seed=5, record=True)
    stretch = trainer.advance(100)
    assert trainer.done

    adam, size = optax.adam(0.01), batch_size or 90
    state = adam.init(theta)
    measure = jax.jit(jax.value_and_grad(lambda *at: jax_loss(network, *at) / (len(at[1]) if mean else 1)))
    for step in range(12):
        epoch, place = divmod(step, trainer.updates_per_epoch)
        batch = permutation(5, -1 - epoch, 90)[place * size : (place + 1) * size]
        loss, gradient = measure(theta, inputs[batch], targets[batch])
        close(stretch.thetas[step], theta)
        close(stretch.losses[step], loss)
        change, state = adam.update(gradient, state)
        theta = theta + change
    close(trainer.theta, theta)


@pytest.mark.parametrize("batch_size", [1, 3, 7, 32])
@pytest.mark.parametrize(
    "network",
    [
        Network((3, 6, 3), "tanh", "softmax", "cross_entropy"),
        Network((70, 19, 35, 2), "relu", "sigmoid", "squared"),
    ],
)
def test_descending_without_a_stored_gradient_takes_the_same_steps(network, batch_size):
    racer = Racer(lr=0.05, schedule={"decay": "cosine", "warmup": 3})
    run = network, *problem(network, 90), racer, 40, batch_size, batch_size != 3
    direct, recorded = Trainer(*run), Trainer(*run, record=True)
    close(direct.advance(40).losses, recorded.advance(40).losses)
    close(direct.theta, recorded.theta)


def test_threads_and_slices_change_nothing():
    network = Network((64, 64, 10), "relu", "softmax", "cross_entropy")
    theta, inputs, targets = problem(network, 1100)

    def trained(threads, count):
        numba.set_num_threads(threads)
        trainer = Trainer(network, theta, inputs, targets, Racer(optimizer="momentum"), 7, 1050, mean=True)
        while not trainer.done:
            trainer.advance(count)
        return trainer.theta.tolist()

    assert trained(1, 3) == trained(numba.config.NUMBA_NUM_THREADS, None)
    shared = Trainer(network, theta, inputs, targets, Racer(), 1, record=True).advance()
    close(shared.gradients[0], trace(network, theta, inputs, targets).gradient)


@pytest.mark.parametrize(("scheme", "variance"), [("he", 2 / 200), ("glorot", 2 / 300), ("normal", 1)])
def test_initial_parameters_have_their_variance(scheme, variance):
    network = Network((200, 100))
    (weights,), (biases,) = network.split(initial_parameters(network, 1, scheme, scale=3))
    assert weights.var() == pytest.approx(9 * variance, rel=0.04)
    assert biases.any() == (scheme == "normal")
