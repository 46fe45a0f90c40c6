import numpy as np
import pytest
from scipy import stats

from compute.fast.random import below, bits, normals, permutation, stream, uniforms


def splitmix64(state, count):
    for _draw in range(count):
        state = (state + 0x9E3779B97F4A7C15) % 2**64
        word = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        word = (word ^ word >> 27) * 0x94D049BB133111EB % 2**64
        yield word ^ word >> 31


@pytest.mark.parametrize("key", [0, 1234567, 2**64 - 1])
def test_any_draw_can_be_had_without_those_before(key):
    for counter, word in enumerate(splitmix64(key, 50)):
        assert bits(np.uint64(key), counter) == word
        for bound in (1, 7, 2**32 - 1):
            assert below(np.uint64(key), counter, bound) == word * bound >> 64


def test_distributions():
    assert stats.kstest(uniforms(3, 0, 100_000), "uniform").pvalue > 0.001
    assert stats.kstest(normals(2**63 - 1, 5, 100_000), "norm").pvalue > 0.001
    orders = np.array([permutation(0, index, 4) for index in range(12_000)])
    assert (np.sort(orders) == np.arange(4)).all()
    counts = np.unique(orders, axis=0, return_counts=True)[1]
    assert len(counts) == 24
    assert stats.chisquare(counts).pvalue > 0.001


def test_neighbouring_seeds_and_indices_are_unrelated():
    pairs = [(seed, index) for seed in range(8) for index in range(-4, 4)]
    assert len({stream(*pair) for pair in pairs}) == len(pairs)
    correlations = np.corrcoef([uniforms(*pair, 10_000) for pair in pairs]) - np.eye(len(pairs))
    assert np.abs(correlations).max() < 0.05
