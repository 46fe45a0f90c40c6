"""Typed formulas and the Critical points lab."""

import time
from collections.abc import Iterator

import numpy as np

from benchmarks.harness import (
    Row,
    best_seconds,
    edit_to_pixels,
    gain_from_two_threads,
    playing_frames_per_second,
    stalls,
    window,
)
from compute.formula import parse
from compute.formula.compiled import block_function
from compute.labs.critical.scene import CriticalScene

RASTRIGIN = "20 + x^2 + y^2 - 10cos(2πx) - 10cos(2πy)"
TYPED = (
    "sin(2x) cos(3y) + 0.1(x^2 + y^2)",
    "log(1 + (x^2 + y - 1)^2 + (x - y^3)^2)",
    "tanh(x y)^2 + sqrt(1 + x^2) - exp(-y^2)",
    "(x^2 - 1)^2 + (y^2 - 1)^2 + 0.3x y",
)


def _search(what: str, formula: str, reach: float, count: int, at_most: float | None = None) -> Row:
    job = CriticalScene.parse({"formula": formula, "domain": [[-reach, reach]] * 2}).points_job()
    found = len(job.result().at)
    if found != count:
        raise AssertionError(f"{what}: {found} points, not {count}")
    return Row(what, 1000 * best_seconds(job.result), "ms", at_most=at_most, detail=f"{count:,} points")


def _compiling(what: str, text: str) -> Row:
    started = time.perf_counter()
    block_function(parse(text), 6)
    return Row(what, 1000 * (time.perf_counter() - started), "ms")


def measure() -> Iterator[Row]:
    # Each axis has two critical points per unit, and one more at 0.
    yield _search("All critical points of Rastrigin's function", RASTRIGIN, 5.12, 21**2, at_most=100)
    yield _search("The same over ten times the area", RASTRIGIN, 16.2, 65**2)
    wide = CriticalScene.parse({"formula": RASTRIGIN, "domain": [[-16.2, 16.2]] * 2}).points_job()
    yield Row("The same, gain from one thread to two", gain_from_two_threads(wide.result), "×")
    yield _search("Hung-yi Lee's saddle and its two curves", "(1 - w1 w2)^2", 2, 1, at_most=100)
    yield _compiling("Reading and compiling a new formula with its Hessian", TYPED[2])
    yield _compiling("The same for 300 terms", " + ".join(f"sin({k}x + y)/{k}" for k in range(1, 301)))

    places = [(float(x), float(0.4 - x / 3)) for x in np.linspace(-1, 1, 40)]
    with window("critical") as driver:
        with stalls() as gaps:
            typed = edit_to_pixels(driver, ({"formula": text} for text in TYPED), "surface")
        yield Row("A typed formula to its surface", typed, "ms", at_most=100)
        yield Row("Longest stall while new formulas compile", max(gaps), "ms", at_most=50)
        for preset in ("lecture", "rastrigin", "taylor", "slices", "by-hand", "monkey-saddle", "near-saddle"):
            view = driver.open("critical", preset=preset)
            moved = edit_to_pixels(driver, ({"probe": place} for place in places), view.name)
            yield Row(f"Dragging the probe to new pixels: {preset}", moved, "ms", at_most=33)
        driver.open("critical", preset="near-saddle")
        yield Row("Playing the escapes in 2D", playing_frames_per_second(driver), "fps", at_least=60)
        driver.open("critical", preset="himmelblau")
        yield Row("Playing a descent in 3D", playing_frames_per_second(driver), "fps", at_least=30)
