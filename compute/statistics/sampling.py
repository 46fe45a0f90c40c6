"""Drawing many training sets, and finding each one's error rate under every threshold at once.

Walk up the thresholds. Below all counts, every plain example is wrong. Each example that the threshold
passes then adds one error if it is busy, and removes one if it is plain: the errors are a running sum.
"""

import numpy as np
from numba import get_num_threads, prange
from numpy.typing import NDArray

from compute.fast.kernels import inlined, kernel, parallel_kernel
from compute.fast.random import below, bits, stream

LANES = 32  # Training sets that walk up the thresholds side by side, one to each lane of a vector.
STRIDE = 4  # Thresholds that they pass without leaving the registers.

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]


@inlined
def _pair(key: np.uint64, counter: int, size: int) -> tuple[np.uint32, np.uint32]:
    """Two of `size` examples, one from each half of a random word."""
    word, bound, half = bits(key, counter), np.uint64(np.uint32(size)), np.uint64(32)
    return np.uint32((word >> half) * bound >> half), np.uint32(np.uint64(np.uint32(word)) * bound >> half)


@kernel
def training_set(seed: int, trial: int, n: int, size: int) -> Ints:
    """Which n of `size` examples a trial draws, with replacement."""
    key, drawn = stream(seed, trial), np.empty(n + 1, np.int64)
    for i in range(0, n, 2):
        drawn[i], drawn[i + 1] = _pair(key, i, size)
    return drawn[:n]


def crossings(counts: Ints, busy: NDArray[np.bool_], thresholds: Ints) -> NDArray[np.uint32]:
    """For each example: twice the index of the first threshold above it, plus one if it is busy."""
    return (2 * np.searchsorted(thresholds, counts, side="right") + busy).astype(np.uint32)


@kernel
def _draw(key: np.uint64, n: int, effects: NDArray, changes: NDArray, drawn: NDArray) -> int:
    """Draw one training set. Note how its errors change at each threshold, and return those below all."""
    total, size, half = 0, effects.shape[1], len(drawn) // 2
    places, signs = effects[0], effects[1]
    firsts, seconds = drawn[:half], drawn[half:]
    for start in range(0, n, len(drawn)):
        count = min(len(drawn), n - start)
        for i in range((count + 1) // 2):
            firsts[i], seconds[i] = _pair(key, start + 2 * i, size)
        for examples in (firsts[: (count + 1) // 2], seconds[: count // 2]):
            for i in range(len(examples)):
                place, sign = np.uint32(places[examples[i]]), signs[examples[i]]
                changes[place] += sign
                total += sign
    return (n - total) // 2


@kernel
def _walk(
    seed: int, first: int, n: int, crossing: NDArray, all_errors: Ints, gaps: Floats, best: Floats
) -> None:
    size, thresholds = float(len(crossing)), len(all_errors)
    changes, errors = np.zeros((thresholds + 1) * LANES, np.int32), np.empty(LANES)
    drawn, effects = np.empty(1024, np.uint32), np.empty((2, len(crossing)), np.int32)
    for example, code in enumerate(crossing):  # Where it changes the errors, and which way.
        effects[0, example], effects[1, example] = (code >> 1) * LANES, 1 if code & 1 else -1
    for start in range(0, len(gaps), LANES):
        for lane in range(LANES):
            errors[lane] = _draw(stream(seed, first + start + lane), n, effects, changes[lane:], drawn)
        widest, least = gaps[start : start + LANES], best[start : start + LANES]
        for low in range(0, thresholds, STRIDE):
            change, whole = changes[low * LANES :], all_errors[low:]
            expected = float(whole[0] * n), float(whole[1] * n), float(whole[2] * n), float(whole[3] * n)
            for lane in range(len(widest)):
                wrong, gap, fewest = errors[lane], widest[lane], least[lane]
                for h in range(STRIDE):
                    wrong += change[h * LANES + lane]
                    gap = max(gap, abs(wrong * size - expected[h]))
                    fewest = min(fewest, wrong * thresholds + (low + h))
                errors[lane], widest[lane], least[lane] = wrong, gap, fewest
        changes[:] = 0


@parallel_kernel
def _walk_all(
    seed: int, first: int, n: int, crossing: NDArray, all_errors: Ints, gaps: Floats, best: Floats, tasks: int
) -> None:
    blocks = len(gaps) // LANES
    for task in prange(tasks):
        start, end = LANES * (blocks * task // tasks), LANES * (blocks * (task + 1) // tasks)
        if start < end:
            _walk(seed, first + start, n, crossing, all_errors, gaps[start:end], best[start:end])


def run_trials(
    seed: int, first: int, trials: int, n: int, crossing: NDArray[np.uint32], all_errors: Ints
) -> tuple[Floats, Ints]:
    """Each trial's widest gap, in units of 1 / (N · |D_all|), and the index of its h_train."""
    # Repeat the last threshold up to a whole stride. Examples above it stay above the repeats.
    extra = -len(all_errors) % STRIDE
    crossing = np.where(crossing >> 1 == len(all_errors), crossing + 2 * extra, crossing)
    all_errors = np.concatenate([all_errors, all_errors[-1:].repeat(extra)])
    gaps, best = np.zeros(trials + -trials % LANES), np.full(trials + -trials % LANES, np.inf)
    _walk_all(seed, first, n, crossing, all_errors, gaps, best, get_num_threads())
    return gaps[:trials], best[:trials].astype(np.int64) % len(all_errors)


@kernel
def _grow_one(
    seed: int, trial: int, n: int, crossing: NDArray, losses: Floats, pool: NDArray, sizes: Ints, out: Floats
) -> None:
    errors = np.zeros(len(losses) + 1, np.int64)
    for example in training_set(seed, trial, n, len(crossing)):
        busy = np.int64(crossing[example] & 1)
        errors[crossing[example] >> 1] += 2 * busy - 1
        errors[0] += 1 - busy
    for h in range(1, len(losses)):
        errors[h] += errors[h - 1]
    key, best_loss, widest, least, drawn = bits(stream(seed, trial), -2), 1.0, 0.0, 2**62, 0
    for place in range(len(sizes)):
        while drawn < sizes[place]:
            h = pool[below(key, drawn, len(pool))]
            drawn += 1
            best_loss = min(best_loss, losses[h])
            widest = max(widest, abs(errors[h] * (1 / n) - losses[h]))
            least = min(least, errors[h] * len(losses) + h)
        out[0, place], out[1, place], out[2, place] = best_loss, widest, losses[least % len(losses)]


@parallel_kernel
def grow_hypotheses(
    seed: int, first: int, n: int, crossing: NDArray, losses: Floats, pool: NDArray, sizes: Ints, out: Floats
) -> None:
    """For each trial, draw a training set and add random thresholds from `pool` to H, one at a time.

    At each of the `sizes` it notes L(h_all, D_all), the widest gap and L(h_train, D_all).
    """
    for trial in prange(len(out)):
        _grow_one(seed, first + trial, n, crossing, losses, pool, sizes, out[trial])
