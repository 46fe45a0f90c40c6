"""P(bad) by drawing training sets, against vectorised NumPy."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.harness import (
    Row,
    best_seconds,
    edit_to_pixels,
    gain_from_two_threads,
    playing_frames_per_second,
    stalls,
    through_run,
    window,
)
from compute.core.jobs import drain
from compute.data.pictures.collection import PictureData
from compute.labs.generalization.jobs import trade_off

TRIALS = 100_000
_random = np.random.default_rng(5)
# As many, and as spread, as the lecture's.
PLAIN = _random.normal(4222, 1010, 819).astype(int).clip(1)
BUSY = _random.normal(5542, 1503, 971).astype(int).clip(1, 9999)


def _scene(n: int, epsilon: float, trials: int = TRIALS) -> str:
    settings = f"format = 1\nlab = 'generalization'\nn = {n}\nepsilon = {epsilon}\ntrials = {trials}\n"
    return f"{settings}[data.counts]\nplain = {PLAIN.tolist()}\nbusy = {BUSY.tolist()}"


def _numpy(n: int, epsilon: float, block: int = 100) -> float:
    """The same running sum over distinct counts, in blocks of draws that stay in the cache."""
    values, place = np.unique(np.concatenate([PLAIN, BUSY]), return_inverse=True)
    sign, width = np.repeat([-1.0, 1.0], [len(PLAIN), len(BUSY)]), len(values) + 1
    whole = (len(PLAIN) + np.bincount(place + 1, sign).cumsum()) / len(sign)
    random, rows, bad = np.random.default_rng(0), width * np.arange(block)[:, None] + 1, 0
    for _block in range(TRIALS // block):
        drawn = random.integers(0, len(sign), (block, n))
        signs = sign[drawn]
        gaps = np.bincount((place[drawn] + rows).ravel(), signs.ravel(), block * width).reshape(block, width)
        gaps[:, 0] = (n - signs.sum(axis=1)) / 2
        np.cumsum(gaps, axis=1, out=gaps)
        gaps -= n * whole
        bad += np.count_nonzero(np.abs(gaps, out=gaps).max(axis=1) > n * epsilon)
    return bad / TRIALS


def _fastest(scene: str, threads: int | None = None) -> tuple[float, float]:
    return min((seconds, result["p_bad"]) for seconds, result in through_run([scene] * 3, threads))


def _through_run() -> Iterator[Row]:
    for n, epsilon in ((200, 0.1), (1000, 0.04)):
        seconds, share = _fastest(_scene(n, epsilon))
        peer, expected = best_seconds(partial(_numpy, n, epsilon), 2), _numpy(n, epsilon)
        if abs(share - expected) > 5 * math.sqrt(2 * expected / TRIALS):
            raise AssertionError(f"P(bad) is {share}, but NumPy finds {expected}.")
        detail = (
            f"{1000 * seconds:.0f} ms against {1000 * peer:.0f} ms; P(bad) {share:.4f} and {expected:.4f}"
        )
        yield Row(f"P(bad), 100,000 draws of {n:,}, against NumPy", peer / seconds, "×", 15, detail=detail)
        if n == 200:
            yield Row("100,000 draws of 200", seconds, "s", at_most=0.3)
            yield Row("1,000 draws of 200", 1000 * _fastest(_scene(n, epsilon, 1000))[0], "ms")
            yield Row(
                "Time for ten times the draws",
                _fastest(_scene(n, epsilon, 10 * TRIALS))[0] / seconds,
                "×",
                at_most=11,
            )
        alone = _fastest(_scene(n, epsilon), 1)[0]
        detail = f"one thread is {peer / alone:.0f}× NumPy, which uses one"
        yield Row(f"Draws of {n:,}, gain from one thread to two", alone / seconds, "×", detail=detail)
    data = PictureData.parse({"counts": {"plain": PLAIN.tolist(), "busy": BUSY.tolist()}})
    gain = gain_from_two_threads(lambda: drain(trade_off(data, 0, 20)))
    yield Row("Random sets of hypotheses, gain from one thread to two", gain, "×")


def in_the_window() -> Iterator[Row]:
    with window("generalization") as driver:
        sizes = [{"n": n} for n in range(100, 400, 10)]
        for view, job in (("draw", "sample"), ("often", "draws"), ("union", "overlap"), ("calculator", "")):
            driver.open("generalization", view)
            yield Row(
                f"A move of N to new pixels, in `{view}`",
                edit_to_pixels(driver, sizes, job),
                "ms",
                at_most=33,
            )
        driver.open("generalization", "trade_off")
        small = [{"trade_off_n": n} for n in range(10, 30)]
        yield Row(
            "A move of N to new pixels, in `trade_off`",
            edit_to_pixels(driver, small, "trade_off"),
            "ms",
            at_most=33,
        )
        driver.open("generalization", "often")
        yield Row("Replaying the draws", playing_frames_per_second(driver), "fps", 60)
        with stalls() as gaps:
            driver.edit({"trials": 1_000_000})
        yield Row("Longest stall during a million draws", max(gaps), "ms", at_most=50)


def measure() -> Iterator[Row]:
    yield from _through_run()
    yield from in_the_window()
