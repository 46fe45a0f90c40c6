"""The fast passes against the plain ones, and training against optax."""

import jax
import numba
import numpy as np
import optax
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from compute.fast.random import permutation
from compute.network.evaluation import costs_on_plane, evaluate, mean_losses
from compute.network.initial import initial_parameters
from compute.network.model import Network, trace
from compute.network.training import Trainer
from compute.optimizers.racer import Racer
from tests.compute.network.test_backpropagation import (
    ACTIVATIONS,
    ENDINGS,
    SATURATED,
    close,
    jax_loss,
    problem,
)


def fast_pass(network, theta, inputs, targets):
    """The loss and its gradient."""
    stretch = Trainer(network, theta, inputs, targets, Racer(), 1, record=True).advance()
    return stretch.losses[0], stretch.gradients[0]


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize(("output", "loss"), ENDINGS)
@settings(derandomize=True, max_examples=15, deadline=None)
@given(
    sizes=st.lists(st.integers(1, 12), min_size=2, max_size=5).map(tuple),
    examples=st.integers(1, 70),
    scale=st.sampled_from([1, 10]),
)
def test_the_fast_passes_give_what_the_plain_ones_do(activation, output, loss, sizes, examples, scale):
    network = Network(sizes, activation, output, loss)
    theta, *data = problem(network, examples)
    at = network, scale * theta, *data
    plain, (value, gradient) = trace(*at), fast_pass(*at)
    (cost,), (given,) = evaluate(network, [scale * theta], *data)
    close([value, cost], [plain.loss] * 2)
    close(gradient, plain.gradient)
    z = plain.layers[-1].z
    close(z[given, np.arange(examples)], z.max(axis=0))
    thetas = np.array([theta, -theta])
    close(mean_losses(network, thetas, *data), network.costs(thetas, *data).mean(axis=1))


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
    close(fast_pass(network, theta, inputs, targets)[1], expected)
    close(evaluate(network, [theta], inputs, targets)[0], [(error**2).sum() / 4])
    single = fast_pass(network, theta, inputs.astype(np.float32), targets)[1]
    assert abs(single - expected).max() <= 2e-5 * abs(expected).max()


@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize(("output", "loss"), ENDINGS)
@pytest.mark.parametrize("scale", [1, 30])
def test_single_precision_and_the_plane_give_what_the_plain_passes_do(activation, output, loss, scale):
    network = Network((5, 9, 7, 3), activation, output, loss)
    theta, inputs, targets = problem(network, 101)
    theta[:54] *= scale  # The first layer saturates.
    plain, single = trace(network, theta, inputs, targets), inputs.astype(np.float32)
    value, gradient = fast_pass(network, theta, single, targets)
    assert value == pytest.approx(plain.loss, rel=1e-5)
    assert abs(gradient - plain.gradient).max() <= 1e-4 * abs(plain.gradient).max()
    plane, places = np.array([theta, np.cos(theta), np.sin(theta)]), np.array([[0, 0], [0.3, -0.2], [-1, 2]])
    expected = network.costs(theta + places @ plane[1:], inputs, targets).sum(axis=1)
    close(costs_on_plane(network, plane, places, inputs, targets), expected)
    assert costs_on_plane(network, plane, places, single, targets) == pytest.approx(expected, rel=1e-4)


def test_dropout_silences_its_share_and_keeps_the_mean():
    network, inputs = Network((1, 400, 1), "linear", "linear"), np.ones((1, 1))
    theta = network.join([np.ones((400, 1)), np.ones((1, 400))], [np.zeros(400), [0]])
    still = Racer(lr=1e-300)
    stretch = Trainer(network, theta, inputs, [[0]], still, 200, record=True, dropout=0.3).advance(200)
    first, second = network.split(stretch.gradients)[0]
    kept = second[:, 0] != 0
    assert np.array_equal(kept, first[..., 0] != 0)
    assert np.sqrt(stretch.losses) == pytest.approx(kept.sum(axis=1) / 0.7)
    assert kept.mean() == pytest.approx(0.7, abs=0.01)
    assert 0.55 < kept.mean(axis=0).min() < kept.mean(axis=0).max() < 0.85


@pytest.mark.parametrize(("output", "loss", "z", "target", "cost", "dC_dz"), SATURATED)
def test_saturated_outputs_keep_their_digits_in_the_fast_passes(output, loss, z, target, cost, dC_dz):
    network = Network((1, len(z)), output=output, loss=loss)
    value, gradient = fast_pass(network, [0] * len(z) + z, [[0]], [target])
    np.testing.assert_allclose([value, *gradient[len(z) :]], [cost, *dC_dz], rtol=1e-13)


def test_kernels_never_get_arrays_of_the_wrong_shape():
    for function in (evaluate, fast_pass):
        with pytest.raises(ValueError, match="Expected the shapes"):
            function(Network((2, 2)), np.zeros(6), np.zeros((3, 2)), np.zeros((2, 2)))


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


@pytest.mark.parametrize("optimizer", ["momentum", "adam", "swats"])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_one_example_at_a_time_takes_the_same_steps_without_a_stored_gradient(optimizer, dtype):
    network = Network((37, 11, 5, 3), "relu", "softmax", "cross_entropy")
    theta, inputs, targets = problem(network, 30)
    racer = Racer(optimizer=optimizer, lr=0.01, schedule={"decay": "cosine", "warmup": 3})
    run = network, theta, inputs.astype(dtype), targets, racer, 40, 1
    factored, recorded = Trainer(*run), Trainer(*run, record=True)
    np.testing.assert_array_equal(factored.advance(40).losses, recorded.advance(40).losses)
    np.testing.assert_array_equal(factored.theta, recorded.theta)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    sizes=st.tuples(*[st.sampled_from([5, 32, 64, 75, 140])] * 2),
    examples=st.sampled_from([16, 37, 64, 100, 150]),
    bias=st.sampled_from([-9.0, -1.0, 0.0, 2.0]),
)
def test_skipping_silent_neurons_gives_the_plain_gradient(sizes, examples, bias):
    network = Network((*sizes, 3), "relu", "linear")
    theta, inputs, targets = problem(network, examples)
    network.split(theta)[1][0][:] = bias
    expected = trace(network, theta, inputs, targets).gradient
    close(fast_pass(network, theta, inputs, targets)[1], expected)
    single = fast_pass(network, theta, inputs.astype(np.float32), targets)[1]
    assert abs(single - expected).max() <= 2e-5 * abs(expected).max()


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
