"""200 small networks with their spectra, against JAX's `vmap`; and the lab in the window."""

import time
from collections.abc import Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from app.system.waiting import wait_until
from benchmarks.harness import (
    Row,
    best_seconds,
    best_through_run,
    edit_to_pixels,
    frames_per_second,
    playing_frames_per_second,
    stalls,
    window,
)
from compute.labs.minimum_ratio.jobs import start
from compute.labs.minimum_ratio.scene import MinimumRatioScene

jax.config.update("jax_enable_x64", True)

SEED = 31
SCENE = f'format = 1\nlab = "minimum_ratio"\nseed = {SEED}\nnetworks = '


def _loss(theta: Any) -> Any:
    x = jnp.linspace(-2, 2, 16)
    hidden = jnp.tanh(theta[:16, None] * x + theta[16:32, None])
    return jnp.mean(((theta[32:48, None] * hidden).sum(axis=0) + theta[48] - jnp.sin(3 * x)) ** 2)


def _train(theta: Any) -> Any:
    sgd = optax.sgd(0.02, momentum=0.9)

    def step(carried: Any) -> Any:
        theta, state, gradient, t = carried
        change, state = sgd.update(gradient, state)
        return theta + change, state, jax.grad(_loss)(theta + change), t + 1

    def goes_on(carried: Any) -> Any:
        return (jnp.linalg.norm(carried[2]) >= 0.003) & (carried[3] < 5000)

    theta = jax.lax.while_loop(goes_on, step, (theta, sgd.init(theta), jax.grad(_loss)(theta), 0))[0]
    return _loss(theta), (jnp.linalg.eigvalsh(jax.hessian(_loss)(theta)) > 1e-6).mean()


def _through_run() -> Iterator[Row]:
    scenes = [f"{SCENE}{networks}" for networks in (20, 200, 2000)]
    (few, _fewer), (seconds, result), (tenfold, _more) = best_through_run(scenes)
    yield Row("20 networks with their spectra", 1000 * few, "ms")
    yield Row("200 networks with their spectra", seconds, "s", at_most=2)
    yield Row("Time for ten times the networks", tenfold / seconds, "×", at_most=11)
    alone = best_through_run(scenes[1:2], threads=1)[0][0]
    yield Row("200 networks, gain from one thread to two", alone / seconds, "×")

    experiment = MinimumRatioScene(seed=SEED).experiment
    thetas = jnp.array([start(experiment, index)[1] for index in range(200)])
    ours = np.array([(run["loss"], run["ratio"]) for run in result["runs"]])
    # Under vmap every network runs as long as the slowest, so also try them one at a time.
    peers = {"vmap": jax.vmap(_train), "lax.map": lambda thetas: jax.lax.map(_train, thetas)}
    for name, peer in peers.items():
        compiled = jax.jit(peer)
        # Rounding can grow over thousands of steps, so a few runs may part ways.
        agreeing = int(np.isclose(ours, np.column_stack(compiled(thetas)), rtol=1e-4).all(axis=1).sum())
        assert agreeing >= 190
        other = best_seconds(lambda compiled=compiled: jax.block_until_ready(compiled(thetas)), 2)
        detail = f"JAX takes {other:.2f} s; {agreeing} of 200 runs agree"
        yield Row(f"200 networks against JAX {name}", other / seconds, "×", at_least=2, detail=detail)


def in_the_window() -> Iterator[Row]:
    with window("minimum_ratio") as driver:
        waits = []
        with stalls() as gaps:
            for seed in range(1, 6):
                before, started = driver.result("runs"), time.perf_counter()
                driver.tab.document.edit({"seed": seed})
                wait_until(lambda before=before: driver.result("runs") is not before and driver.tab.drawn)
                waits.append(1000 * (time.perf_counter() - started))
                driver.settle()
        yield Row("Minimum ratio: first points", max(waits), "ms", at_most=200)
        yield Row("Minimum ratio: longest stall", max(gaps), "ms", at_most=50)
        tolerances = [{"flat_tolerance": 10 ** (-i / 5)} for i in range(10, 50)]
        yield Row("Minimum ratio: move the tolerance", edit_to_pixels(driver, tolerances), "ms", at_most=33)
        choices = ({"view.run": run} for run in range(2, 42))
        yield Row("Minimum ratio: choose a run", edit_to_pixels(driver, choices, "chosen"), "ms", at_most=33)
        yield Row("Minimum ratio: play", playing_frames_per_second(driver), "fps", at_least=60)
        orbit = frames_per_second(
            driver, lambda i: driver.tab.document.edit({"view.camera.azimuth": float(i)})
        )
        yield Row("Minimum ratio: orbit the slice", orbit, "fps", at_least=30)
        driver.open("minimum_ratio", "reasons")
        yield Row(
            "What the ratio hides: move the tolerance", edit_to_pixels(driver, tolerances), "ms", at_most=33
        )


def measure() -> Iterator[Row]:
    yield from _through_run()
    yield from in_the_window()
