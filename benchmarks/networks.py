"""The Networks lab, against JAX with optax in single precision, with each whole run under `scan`."""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
import tomli_w

from app.labs.networks import VIEWS
from benchmarks import harness
from benchmarks.harness import Row, best_seconds
from compute.fast.random import permutation
from compute.labs.networks.runs import Run, trained
from compute.labs.networks.scene import NetworksScene

EXAMPLES, EPOCHS, SIDE, ROUNDS = 4096, 20, 41, 3
SHAPES, BATCH_SIZES = ((32,), (64, 32), (128, 128, 64)), (16, 128, 1024)
RACERS = {"adam": (0.001, optax.adam), "momentum": (0.01, partial(optax.sgd, momentum=0.9))}


def _table(hidden: tuple[int, ...], batch_size: int, **more: Any) -> dict[str, Any]:
    racers = [{"optimizer": name, "lr": lr} for name, (lr, _make) in RACERS.items()]
    shape = {"hidden": hidden, "batch_size": batch_size, "epochs": EPOCHS}
    return {"lab": "networks", "data": {"train_examples": EXAMPLES}, "racers": racers} | shape | more


def _runs(table: dict[str, Any]) -> list[Run]:
    training = trained(NetworksScene.parse(table).recipes)
    try:
        while True:
            next(training)
    except StopIteration as end:
        return end.value


def _layers(run: Run, theta: np.ndarray) -> Any:
    return [(jnp.asarray(w.T), jnp.asarray(b)) for w, b in zip(*run.network.split(theta), strict=True)]


def _loss(layers: Any, inputs: Any, targets: Any) -> Any:
    for weights, biases in layers[:-1]:
        inputs = jax.nn.relu(inputs @ weights + biases)
    return optax.softmax_cross_entropy(inputs @ layers[-1][0] + layers[-1][1], targets).mean()


def _peer(run: Run) -> Callable[[], np.ndarray]:
    """Both losses after each epoch, from the same weights and the same batches, shuffled beforehand."""
    lr, make = RACERS[run.recipe.racer.optimizer]
    optimizer = make(lr)

    @jax.jit
    def train(layers: Any, examples: Any, test: Any, epochs: Any) -> Any:
        def step(carried: Any, batch: Any) -> Any:
            gradient = jax.grad(_loss)(carried[0], *(each[batch] for each in examples))
            change, state = optimizer.update(gradient, carried[1])
            return (optax.apply_updates(carried[0], change), state), None

        def epoch(carried: Any, batches: Any) -> Any:
            carried = jax.lax.scan(step, carried, batches)[0]
            return carried, jnp.stack([_loss(carried[0], *examples), _loss(carried[0], *test)])

        return jax.lax.scan(epoch, (layers, optimizer.init(layers)), epochs)[1]

    orders = np.array([permutation(run.recipe.seed, -1 - epoch, EXAMPLES) for epoch in range(EPOCHS)])
    batches = orders.reshape(EPOCHS, -1, run.recipe.racer.batch_size or 1)
    arguments = jax.tree.map(jnp.asarray, (run.sets.train[:2], run.sets.test[:2], batches))
    return lambda: np.asarray(train(_layers(run, run.kept[0]), *arguments))


def _race(hidden: tuple[int, ...], batch_size: int) -> Row:
    # The lab remembers its runs, so each round has another seed.
    scenes = [tomli_w.dumps(_table(hidden, batch_size, seed=seed)) for seed in range(ROUNDS)]
    timed = harness.through_run(scenes, warm_up=tomli_w.dumps(_table(hidden, batch_size, epochs=1)))
    peers = [_peer(run) for run in _runs(_table(hidden, batch_size))]
    for peer, run in zip(peers, timed[0][1]["runs"], strict=True):
        losses = np.column_stack([run["train_losses"], run["test_losses"]])
        np.testing.assert_allclose(losses[1], peer()[0], rtol=0.02)  # Rounding errors grow from there.
    with ThreadPoolExecutor() as pool:
        theirs = min(best_seconds(partial(_all_of, each, peers), 2) for each in (map, pool.map))
    ours, shape = min(seconds for seconds, _result in timed), "-".join(map(str, (196, *hidden, 10)))
    what = f"Two racers, {shape}, batch {batch_size:,}, against JAX"
    return Row(what, theirs / ours, "×", 1, detail=f"{ours:.2f} s against {theirs:.2f} s")


def _all_of(mapping: Callable[..., Any], peers: list[Callable[[], np.ndarray]]) -> list[np.ndarray]:
    """JAX gets the faster of one racer after the other, and a thread for each."""
    return list(mapping(lambda peer: peer(), peers))


def _landscape() -> Row:
    table, domain = _table((64, 32), 128), [[-0.5, 1.5]] * 2
    scene = tomli_w.dumps(table | {"landscape": {"size": SIDE, "domain": domain}})
    timed = harness.through_run([scene] * ROUNDS, warm_up=tomli_w.dumps(table))
    first, second = _runs(table)
    start = first.kept[0]
    u, v = (run.theta_at(EPOCHS) - start for run in (first, second))
    basis = [_layers(first, each) for each in (start, u, v - u * (u @ v) / (u @ u))]

    @partial(jax.jit, static_argnums=0)
    def plane(together: int | None, basis: Any, places: Any, examples: Any) -> Any:
        def at(place: Any) -> Any:
            return _loss(jax.tree.map(lambda o, u, v: o + place[0] * u + place[1] * v, *basis), *examples)

        return jax.lax.map(at, places, batch_size=together)

    places = jnp.stack(jnp.meshgrid(*[jnp.linspace(-0.5, 1.5, SIDE)] * 2), -1).reshape(-1, 2)
    arguments = basis, places, jax.tree.map(jnp.asarray, first.sets.train[:2])
    np.testing.assert_allclose(np.ravel(timed[0][1]["landscape"]["losses"]), plane(None, *arguments), 1e-3)
    theirs = min(
        best_seconds(lambda count=count: np.asarray(plane(count, *arguments)), 2)  # type: ignore[misc]
        for count in (None, 8)
    )
    ours = min(seconds for seconds, _result in timed)
    detail = f"{ours:.2f} s against {theirs:.2f} s; all heights agree"
    return Row("A 41 × 41 landscape of 196-64-32-10, against JAX", theirs / ours, "×", 3, detail=detail)


def _whole_set() -> Row:
    """The first child of this process, since `ru_maxrss` is the largest of them all."""
    racers = [{"optimizer": "adam", "lr": 0.001 + 0.0002 * place} for place in range(8)]
    table = {"lab": "networks", "data": {"train_examples": 60_000, "test_examples": 10_000}, "racers": racers}
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "scene.toml")).write_text(tomli_w.dumps(table), "utf-8")
        started = time.perf_counter()
        subprocess.run([sys.executable, "-m", "app", "run", path], check=True, stdout=subprocess.DEVNULL)
    detail = f"{EPOCHS} epochs take {time.perf_counter() - started:.1f} s, launch included"
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000
    return Row("Eight racers on 60,000 examples: peak memory", peak, "MB", at_most=1000, detail=detail)


def _in_the_window() -> Iterator[Row]:
    with harness.window("networks") as driver:
        with harness.stalls() as gaps:
            rates = [{"racers.0.lr": 0.002 + 0.0001 * place} for place in range(10)]
            took = harness.edit_to_pixels(driver, rates, "runs")
        yield Row("Networks: a slider to the first new curve", took, "ms", at_most=100)
        yield Row("Networks: longest stall meanwhile", max(gaps), "ms", at_most=50)
        driver.edit({"seeds": 1})  # The claim's other seeds follow the picture.
        seeds = iter(range(10, 100))
        took = best_seconds(lambda: driver.edit({"seed": next(seeds)}))
        yield Row("Networks: all three racers afresh, with their landscape", took, "s", at_most=1.5)
        for view in VIEWS[:-1]:  # The last is the table, which has a benchmark of its own.
            started = time.perf_counter()
            opened = driver.open("networks", preset=view.opens_on or "three-optimizers")
            yield Row(f"Networks: opening “{opened.title}” to its end", time.perf_counter() - started, "s")
            if opened.frames() > 1:
                yield Row(
                    f"Networks: playing “{opened.title}”",
                    harness.playing_frames_per_second(driver),
                    "fps",
                    30,
                )


def measure() -> Iterator[Row]:
    yield _whole_set()
    yield from _in_the_window()
    races = []
    for hidden in SHAPES:
        for batch_size in BATCH_SIZES:
            races.append(_race(hidden, batch_size))
            yield races[-1]
    yield Row("Two racers against JAX, geometric mean", geometric_mean(row.value for row in races), "×", 2)
    yield _landscape()
