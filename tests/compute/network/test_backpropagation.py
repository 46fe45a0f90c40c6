"""The plain passes and the Hessian, against JAX."""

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
from compute.network import hessian as hessian_module
from compute.network.hessian import hessian
from compute.network.model import Network, trace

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
    layers = passes.layers

    def cost(theta, nudges):
        return jax_loss(network, theta, inputs, targets, nudges)

    def everything(*at):
        return jax.value_and_grad(cost, (0, 1))(*at), jax.hessian(cost)(*at)

    (value, (gradient, dC_dz)), curvature = jax.jit(everything)(theta, [0 * layer.z.T for layer in layers])
    close(passes.loss, value)
    close(passes.gradient, gradient)
    close(np.hstack([layer.dC_dz.T for layer in layers]), np.hstack(dC_dz))
    close(hessian(network, theta, inputs, targets), curvature)
    close(np.hstack(network.responses(theta, inputs)), np.hstack([layer.a.T for layer in layers]))
    close(network.costs(theta, inputs, targets).sum(), value)
    elementwise = slice(-1 if output == "softmax" else None)
    for layer, expected in list(zip(layers, dC_dz, strict=True))[elementwise]:
        close(layer.slope * layer.dC_da, expected.T)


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


TINY = math.exp(-100)
SATURATED = [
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
    ("softmax", "cross_entropy", [1e12, -1e12, 0], [0, 0, 1], 1e12, [1, 0, -1]),
    ("relu", "squared", [0], [1], 1, [0]),
]


@pytest.mark.parametrize(("output", "loss", "z", "target", "cost", "dC_dz"), SATURATED)
def test_saturated_outputs_keep_their_digits(output, loss, z, target, cost, dC_dz):
    network = Network((1, len(z)), output=output, loss=loss)
    passes = trace(network, [0] * len(z) + z, [[0]], [target])
    np.testing.assert_allclose([passes.loss, *passes.layers[0].dC_dz[:, 0]], [cost, *dC_dz], rtol=1e-13)


def test_bad_networks_and_shapes_are_refused():
    with pytest.raises(Refusal, match="probabilities"):
        Network((2, 2), output="linear", loss="cross_entropy")
    with pytest.raises(ValueError, match="shapes"):
        trace(Network((2, 2)), np.zeros(6), np.zeros((3, 2)), np.zeros((2, 2)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("output", "loss"), ENDINGS)
def test_overflow_shows_in_the_numbers_and_raises_no_warning(output, loss):
    at = np.array([1e200, 0, 1e200, 1e200, 0, 0, 1e200, -1e200, 1, 1, 0, 0]), np.ones((1, 1)), np.eye(1, 2)
    network = Network((1, 1, 2, 2), "linear", output, loss)
    assert np.isnan([trace(network, *at).loss, *network.costs(*at)]).all()


@pytest.mark.parametrize("name", ["sigmoid", "softmax"])
def test_cross_entropy_has_its_derivative_with_respect_to_the_output(name):
    network = Network((2, 3), output=name, loss="cross_entropy")
    theta, inputs, targets = problem(network, 4)
    (output,) = trace(network, theta, inputs, targets).layers

    def cost(y):
        return -(targets * jnp.log(y) + (name == "sigmoid") * (1 - targets) * jnp.log(1 - y)).sum()

    close(output.dC_da.T, jax.grad(cost)(output.a.T))
