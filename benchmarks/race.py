"""The race: basin maps against JAX with optax, and the window's answer to the hand."""

import json
import time
from collections.abc import Callable, Iterator
from statistics import geometric_mean
from typing import Any

import numpy as np

from app.shell.driver import wait_until
from benchmarks import harness
from benchmarks.harness import Row
from compute.optimizers.catalogue import OPTIMIZERS
from compute.optimizers.racer import Racer
from compute.surfaces.grid import grid

DOMAIN = ((-4.0, 4.0), (-4.0, 4.0))
# Each one's depth, centre and width.
WELLS = (
    (1.2, 2.1, 1.7, 0.8),
    (2, -1.6, 2.3, 1.3),
    (0.9, 0.4, -2.2, 0.6),
    (1.5, -2.5, -1.4, 1.1),
    (0.7, 2.8, -1, 0.5),
)
# Each formula as typed, and for JAX.
SURFACES: dict[str, tuple[str, Callable[..., Any]]] = {
    "powers": (
        "((x^2 + y - 11)^2 + (x + y^2 - 7)^2)/50",
        lambda m, x, y: ((x**2 + y - 11) ** 2 + (x + y**2 - 7) ** 2) / 50,
    ),
    "sin": ("x^2/4 + y^2/2 + sin(2x) cos(y)", lambda m, x, y: x**2 / 4 + y**2 / 2 + m.sin(2 * x) * m.cos(y)),
    "exp": (
        "0.05(x^2 + y^2) - exp(-(x-1)^2 - y^2) - 2exp(-(x+2)^2 - (y-1)^2)",
        lambda m, x, y: (
            0.05 * (x**2 + y**2) - m.exp(-((x - 1) ** 2) - y**2) - 2 * m.exp(-((x + 2) ** 2) - (y - 1) ** 2)
        ),
    ),
    "log": (
        "log(1 + (x-1)^2 + y^2) log(2 + (x+1)^2 + 3y^2)",
        lambda m, x, y: m.log(1 + (x - 1) ** 2 + y**2) * m.log(2 + (x + 1) ** 2 + 3 * y**2),
    ),
    "tanh": (
        "(tanh(x y) - 0.5)^2 + 0.1(x^2 + y^2)",
        lambda m, x, y: (m.tanh(x * y) - 0.5) ** 2 + 0.1 * (x**2 + y**2),
    ),
    "sqrt": ("sqrt(1 + x^2 + 4y^2) + 0.3x", lambda m, x, y: m.sqrt(1 + x**2 + 4 * y**2) + 0.3 * x),
}
# Only for maps. Nothing was tuned on these.
MORE_SURFACES: dict[str, tuple[str, Callable[..., Any]]] = {
    "five wells": (
        "0.02(x^2 + y^2)" + "".join(f" - {d} exp(-((x - {a})^2 + (y - {b})^2)/{w})" for d, a, b, w in WELLS),
        lambda m, x, y: (
            0.02 * (x**2 + y**2) - sum(d * m.exp(-((x - a) ** 2 + (y - b) ** 2) / w) for d, a, b, w in WELLS)
        ),
    ),
    "wells on a plateau": (
        "".join(f" - {d} exp(-((x - {a})^2 + (y - {b})^2)/{w})" for d, a, b, w in WELLS[:3]),
        lambda m, x, y: -sum(d * m.exp(-((x - a) ** 2 + (y - b) ** 2) / w) for d, a, b, w in WELLS[:3]),
    ),
    "bent valley": (
        "((1 - x)^2 + 5(y - x^2/4)^2)/20",
        lambda m, x, y: ((1 - x) ** 2 + 5 * (y - x**2 / 4) ** 2) / 20,
    ),
    "fractions": (
        "(x^2 + y^2)/30 - 3/(2 + (x - 1)^2 + 2y^2) + x y/(4 + x^2 + y^2)",
        lambda m, x, y: (x**2 + y**2) / 30 - 3 / (2 + (x - 1) ** 2 + 2 * y**2) + x * y / (4 + x**2 + y**2),
    ),
    "logistic": (
        "log(1 + exp(x - 2y)) + log(1 + exp(1 - x - y)) + 0.05(x^2 + y^2)",
        lambda m, x, y: m.log(1 + m.exp(x - 2 * y)) + m.log(1 + m.exp(1 - x - y)) + 0.05 * (x**2 + y**2),
    ),
}
RATES = {"adam": 0.01, "momentum": 0.005}


def map_scene(formula: str, optimizer: str, steps: int, size: int = 256) -> str:
    return (
        f'lab = "race"\nformula = "{formula}"\ndomain = {json.dumps(DOMAIN)}\nsteps = {steps}\n'
        f'racers = [{{optimizer = "{optimizer}", lr = {RATES[optimizer]}}}]\nmap = {{size = {size}}}\n'
    )


def jax_map(loss: Callable[..., Any], optimizer: str, steps: int) -> tuple[float, np.ndarray]:
    """Arrays of x and y under one compiled loop: whole, or in blocks that fit the cache if that is faster."""
    import jax
    import jax.numpy as jnp
    import optax

    jax.config.update("jax_enable_x64", True)
    rule = optax.adam(RATES[optimizer]) if optimizer == "adam" else optax.sgd(RATES[optimizer], momentum=0.9)

    def step(_t: Any, carry: Any) -> Any:
        point, state = carry
        change, state = rule.update(jax.grad(lambda p: loss(jnp, *p).sum())(point), state)
        return optax.apply_updates(point, change), state

    @jax.jit
    def final_losses(blocks: Any, steps: Any) -> Any:
        return jax.lax.map(
            lambda point: loss(jnp, *jax.lax.fori_loop(0, steps, step, (point, rule.init(point)))[0]), blocks
        )

    def timed(starts: Any, steps: int) -> tuple[float, np.ndarray]:
        started = time.perf_counter()
        losses = np.asarray(final_losses(starts, steps))
        return time.perf_counter() - started, losses.reshape(256, 256)

    layouts = [tuple(jnp.reshape(axis, (count, -1)) for axis in grid(DOMAIN, 256)) for count in (1, 16)]
    starts = min(layouts, key=lambda starts: min(timed(starts, 50)[0] for _repeat in range(4)))
    seconds, losses = timed(starts, steps)
    return seconds if seconds > 2 else min(seconds, timed(starts, steps)[0]), losses


def against_jax() -> Iterator[Row]:
    surfaces = SURFACES | MORE_SURFACES
    # A run must go on for some hundreds of steps before it can end early, so short maps gain less.
    cases = [("powers", "adam", 1000), ("five wells", "momentum", 500)]
    cases += [(name, rule, 2000) for name in surfaces for rule in RATES]
    ours = harness.best_through_run([map_scene(surfaces[name][0], *case) for name, *case in cases])
    ratios = {}
    for (name, rule, steps), (seconds, result) in zip(cases, ours, strict=True):
        theirs, losses = jax_map(surfaces[name][1], rule, steps)
        # Adam jitters around a minimum, and rounding decides a few starts on the borders of basins.
        agreeing = np.isclose(np.array(result["map"]["losses"], float), losses, atol=1e-4).mean()
        assert agreeing > 0.99, f"{name}, {rule}: only {agreeing:.1%} of the starts agree"
        if steps == 2000:
            ratios[name, rule] = theirs / seconds
        detail = f"{seconds:.3f} s against {theirs:.2f} s; {agreeing:.2%} agree"
        what = f"Basin map, {name}, {rule}, {steps:,} steps, against JAX"
        yield Row(what, theirs / seconds, "×", 2, detail=detail)
    rest = geometric_mean(ratio for (name, _rule), ratio in ratios.items() if name != "sin")
    detail = f"{rest:.1f}× without sin, at which JAX is slowest"
    yield Row(
        "Basin maps against JAX, geometric mean", geometric_mean(ratios.values()), "×", 4, detail=detail
    )


def peak_flops() -> float:
    """Fused multiply-adds on all cores that never wait for memory or for each other."""
    import numba

    @numba.njit(parallel=True, fastmath={"contract"})
    def spin(rows: np.ndarray, rounds: int) -> None:
        for row in numba.prange(rows.shape[0]):
            values = rows[row]
            for _round in range(rounds):
                for i in range(values.size):
                    v = values[i]
                    a, b, c, d = v, v + 0.1, v + 0.2, v + 0.3
                    for _term in range(12):
                        a, b, c, d = a * v + 0.1, b * v + 0.2, c * v + 0.3, d * v + 0.4
                    values[i] = (a * b + c * d) * 0.1

    rows, rounds = np.full((numba.get_num_threads(), 1024), 0.1), 20_000
    return (4 * 12 * 2 + 7) * rows.size * rounds / harness.best_seconds(lambda: spin(rows, rounds))


def scaling() -> Iterator[Row]:
    formula = SURFACES["powers"][0]
    settings = map_scene(formula, "momentum", 2000, 96).replace("{size", '{kind = "settings", size')
    path = f'lab = "race"\nformula = "{formula}"\nracers = [{{optimizer = "adam"}}]\nsteps = '
    scenes = [
        map_scene(formula, "adam", 2000),
        settings,
        # With a schedule no run ends early, so these count every step.
        *(
            map_scene(formula, "momentum", *case).replace("}]", ', schedule = {decay = "linear"}}]')
            for case in ((2000, 256), (20_000, 256), (200, 32))
        ),
    ]
    one = [seconds for seconds, _result in harness.best_through_run(scenes[:2], threads=1)]
    two = [seconds for seconds, _result in harness.best_through_run(scenes, threads=2)]
    paths = [f"{path}{steps}" for steps in (1000, 100_000, 1_000_000)]
    two += [seconds for seconds, _result in harness.best_through_run(paths, warm_up=f"{path}10", repeats=3)]
    yield Row("Basin map, gain from one thread to two", one[0] / two[0], "×")
    yield Row("Settings map, gain from one thread to two", one[1] / two[1], "×", detail=f"{two[1]:.2f} s")
    yield Row("Basin map, 32² starts × 200 steps", 1000 * two[4], "ms")
    yield Row("Basin map, time for ten times the steps", two[3] / two[2], "×", at_most=11)
    yield Row("One path of 1,000 steps", 1000 * two[5], "ms")
    yield Row("One path of 100,000 steps", 1000 * two[6], "ms", detail="mostly printing it")
    yield Row("One path, time for ten times the steps", two[7] / two[6], "×", at_most=11)
    # By hand: the gradient takes at least 14 additions and products, and momentum 4 for each parameter.
    ours, peak = (14 + 8) * 256**2 * 20_000 / two[3], peak_flops()
    detail = f"{ours / 1e9:.0f} of {peak / 1e9:.0f} GFLOP/s measured for pure multiply-adds"
    yield Row("Basin map, share of peak arithmetic (powers, momentum)", 100 * ours / peak, "%", detail=detail)


def typed_rule() -> Iterator[Row]:
    built_in = map_scene(SURFACES["powers"][0], "adam", 2000)
    rule = json.dumps(OPTIMIZERS["adam"].rule, ensure_ascii=False)
    typed = built_in.replace('"adam"', f'"custom", rule = {rule}, settings = {{beta1 = 0.9, beta2 = 0.999}}')
    (ours, _map), (theirs, _same) = harness.best_through_run([built_in, typed], repeats=5)
    yield Row("Basin map, time of a typed Adam over the built-in one", theirs / ours, "×", at_most=1.1)


def _rates(racer: int, around: float, count: int = 40) -> list[dict[str, float]]:
    return [{f"racers.{racer}.lr": around * (0.7 + 0.3 * i / count)} for i in range(count)]


def in_the_window() -> Iterator[Row]:
    with harness.window("race") as driver:
        yield Row(
            "Race, slider to pixels",
            harness.edit_to_pixels(driver, _rates(1, 0.004), "paths"),
            "ms",
            at_most=33,
        )
        starts = [{"start": (-0.6 + 0.02 * i, -0.6)} for i in range(40)]
        yield Row(
            "Race, dragged start to pixels", harness.edit_to_pixels(driver, starts, "paths"), "ms", at_most=33
        )
        yield Row("Race, playing in 3D", harness.playing_frames_per_second(driver), "fps", 30)
        driver.edit({"view.panel": "map"})
        yield Row("Race, playing in 2D", harness.playing_frames_per_second(driver), "fps", 60)

        eight = [Racer(optimizer=name, lr=entry.lr / 2) for name, entry in list(OPTIMIZERS.items())[:8]]
        driver.edit({"racers": eight, "steps": 2000, "view.panel": "", "view.frame": None})
        took = harness.edit_to_pixels(driver, _rates(1, 0.004), "paths")
        yield Row("Race, eight racers × 2,000 steps follow a slider", took, "ms", at_most=33)

        driver.open("race", preset="four-minima")
        with harness.stalls() as gaps:
            for job, limit, words in (("surface", 100, "its surface"), ("paths", 500, "its race")):
                typed = [{"formula": f"{formula} + {limit}"} for formula, _loss in SURFACES.values()]
                took = harness.edit_to_pixels(driver, typed, job)
                yield Row(f"Race, a typed formula to {words}", took, "ms", at_most=limit)
        yield Row("Race, longest stall while formulas compile", max(gaps), "ms", at_most=50)

        driver.open("race", preset="build-adam")
        adam = str(OPTIMIZERS["adam"].rule)
        edits = [{"racers.0.rule": adam.replace("θ − η", f"θ − 1.{i:02} η")} for i in range(1, 20)]
        took = harness.edit_to_pixels(driver, edits, "paths")
        yield Row("Race, an edited rule to pixels", took, "ms", at_most=300)

        driver.open("race", preset="valley")
        took = harness.edit_to_pixels(driver, _rates(3, 1.0, 10), "paths")
        yield Row("Race, the 100,000-step valley follows a slider", took, "ms", at_most=150)
        yield Row("Race, scrubbing the valley", harness.playing_frames_per_second(driver), "fps", 30)

        driver.open("race", preset="basins")
        driver.edit({"steps": 2000})
        with harness.stalls() as gaps:
            took = harness.edit_to_pixels(driver, _rates(0, 0.002, 6), "basins")
        yield Row("Race, first picture of two basin maps", took, "ms", at_most=200)
        yield Row("Race, longest stall while maps run", max(gaps), "ms", at_most=50)
        driver.tab.document.edit({"steps": 50_000})
        wait_until(lambda: driver.result("basins").steps == 50_000)
        took = harness.edit_to_pixels(driver, [{"steps": 100}], "paths")
        yield Row("Race, a long map gives way to a new scene", took, "ms", at_most=100)


def measure() -> Iterator[Row]:
    yield from in_the_window()
    yield from scaling()
    yield from typed_rule()
    yield from against_jax()
