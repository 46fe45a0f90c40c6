"""Training 64-64-10 on the digits in float64, against JAX with optax, with the whole run under `scan`."""

from collections.abc import Callable, Iterator
from functools import partial
from statistics import geometric_mean
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from benchmarks.harness import Row, best_seconds, best_through_run
from compute.data.datasets import load_dataset, split
from compute.data.examples import TrainingData
from compute.fast.random import permutation
from compute.network.initial import initial_parameters
from compute.network.model import Network

jax.config.update("jax_enable_x64", True)

NETWORK = Network((64, 64, 10), "relu", "softmax", "cross_entropy")
DIGITS, EXAMPLES = 1797, 1024  # Every batch is full, as `scan` needs.
EPOCHS = {1: 30, 16: 150, 128: 300, 1024: 300}
PEERS: dict[str, tuple[float, Callable[..., Any]]] = {
    "gd": (0.01, optax.sgd),
    "momentum": (0.001, partial(optax.sgd, momentum=0.9)),
    "adam": (0.001, optax.adam),
}


def _scene(optimizer: str, size: int, epochs: int) -> str:
    return (
        f'lab = "batches"\nbatch_sizes = [{size}]\nepochs = {epochs}\ntrain_share = {EXAMPLES / DIGITS}\n'
        f'train = {{optimizer = "{optimizer}", lr = {PEERS[optimizer][0]}}}\n'
    )


def _peer(name: str, size: int, epochs: int) -> Callable[[], np.ndarray]:
    """Gives each epoch's mean loss, from the same weights and the same batches, shuffled beforehand."""
    lr, make = PEERS[name]
    optimizer = make(lr)

    def loss(layers: Any, inputs: Any, targets: Any) -> Any:
        (w1, w2), (b1, b2) = layers
        return optax.softmax_cross_entropy(jax.nn.relu(inputs @ w1 + b1) @ w2 + b2, targets).mean()

    @jax.jit
    def train(layers: Any, inputs: Any, targets: Any, batches: Any) -> Any:
        def step(carried: Any, batch: Any) -> Any:
            chosen = (inputs, targets) if size == EXAMPLES else (inputs[batch], targets[batch])
            value, gradient = jax.value_and_grad(loss)(carried[0], *chosen)
            change, state = optimizer.update(gradient, carried[1])
            return (optax.apply_updates(carried[0], change), state), value

        return jax.lax.scan(step, (layers, optimizer.init(layers)), batches)[1]

    digits, _test = split(load_dataset(TrainingData(source="digits")), EXAMPLES, 0)
    weights, biases = NETWORK.split(initial_parameters(NETWORK, 0))
    batches = np.array([permutation(0, -1 - epoch, EXAMPLES) for epoch in range(epochs)]).reshape(-1, size)
    layers = [w.T for w in weights], biases
    arguments = jax.tree.map(jnp.asarray, (layers, digits.inputs, digits.targets(10), batches))
    return lambda: np.asarray(train(*arguments)).reshape(epochs, -1).mean(axis=1)


def _against_jax(name: str) -> Iterator[Row]:
    ours, ratios = best_through_run([_scene(name, *case) for case in EPOCHS.items()]), []
    for (size, epochs), (seconds, result) in zip(EPOCHS.items(), ours, strict=True):
        peer, (run,) = _peer(name, size, epochs), result["runs"]
        np.testing.assert_allclose(run["losses"], peer(), rtol=1e-4)
        own, other = (1e6 * total / run["updates"] for total in (seconds, best_seconds(peer, 2)))
        ratios.append(other / own)
        detail = f"{own:.1f} µs an update against {other:.1f} µs; all {epochs} epochs' losses agree"
        yield Row(f"64-64-10, {name}, batch {size:,}, against JAX", ratios[-1], "×", 1, detail=detail)
    yield Row(f"64-64-10, {name}, against JAX, geometric mean", geometric_mean(ratios), "×", 2)


def momentum_against_jax() -> Iterator[Row]:
    return _against_jax("momentum")


def _scaling() -> Iterator[Row]:
    scenes = [_scene("gd", *case) for case in EPOCHS.items()]
    one = best_through_run(scenes, threads=1)
    *two, small, tenfold = best_through_run([*scenes, _scene("gd", 16, 1), _scene("gd", 16, 1500)], threads=2)
    for size, (alone, _result), (together, _same) in zip(EPOCHS, one, two, strict=True):
        yield Row(f"64-64-10, batch {size:,}, gain from one thread to two", alone / together, "×")
    yield Row("64-64-10, batch 16, one epoch", 1000 * small[0], "ms")
    yield Row("64-64-10, batch 16, time for ten times the epochs", tenfold[0] / two[1][0], "×", at_most=11)


def measure() -> Iterator[Row]:
    for name in PEERS:
        yield from _against_jax(name)
    yield from _scaling()
