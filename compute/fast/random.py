"""Random numbers that are a pure function of a seed, an index and a counter.

Nothing is carried from one draw to the next, so a trial gives the same numbers on whichever thread it
runs, and a loop over the counter vectorises. The generator is SplitMix64 (Steele, Lea and Flood, 2014).
"""

import math

import numpy as np

from compute.fast.kernels import inlined, kernel

_GOLDEN_STEP = np.uint64(0x9E3779B97F4A7C15)


@inlined
def _scrambled(word: np.uint64) -> np.uint64:
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@inlined
def bits(key: np.uint64, counter: int) -> np.uint64:
    """64 random bits."""
    return _scrambled(np.uint64(key) + np.uint64(counter + 1) * _GOLDEN_STEP)


@inlined
def stream(seed: int, index: int) -> np.uint64:
    """The key to the numbers of one trial, network or epoch."""
    return bits(bits(np.uint64(seed), 0), index)


@inlined
def uniform(key: np.uint64, counter: int) -> float:
    """In [0, 1)."""
    return float(np.int64(bits(key, counter) >> np.uint64(11))) * 2.0**-53


@inlined
def below(key: np.uint64, counter: int, bound: int) -> np.int64:
    """One of 0, …, bound − 1, for a bound under 2³²: the top word of bits × bound."""
    word, size, half = bits(key, counter), np.uint64(np.uint32(bound)), np.uint64(32)
    low = (word & np.uint64(0xFFFFFFFF)) * size
    return np.int64(((word >> half) * size + (low >> half)) >> half)


@inlined
def normal(key: np.uint64, counter: int) -> float:
    """From N(0, 1), by Box and Muller's method. It uses the counters 2 · counter and the next."""
    radius = math.sqrt(-2.0 * math.log(1.0 - uniform(key, 2 * counter)))
    return radius * math.cos(math.tau * uniform(key, 2 * counter + 1))


@kernel
def shuffle(order: np.ndarray, key: np.uint64) -> None:
    """Fill `order` with a random permutation of its indices."""
    for i in range(order.size):
        j = below(key, i, i + 1)
        order[i] = order[j]
        order[j] = i


@kernel
def permutation(seed: int, index: int, count: int) -> np.ndarray:
    order = np.empty(count, np.int64)
    shuffle(order, stream(seed, index))
    return order


@kernel
def uniforms(seed: int, index: int, count: int) -> np.ndarray:
    key, draws = stream(seed, index), np.empty(count)
    for i in range(count):
        draws[i] = uniform(key, i)
    return draws


@kernel
def normals(seed: int, index: int, count: int) -> np.ndarray:
    key, draws = stream(seed, index), np.empty(count)
    for i in range(count):
        draws[i] = normal(key, i)
    return draws
