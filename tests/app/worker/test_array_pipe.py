import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from app.worker.array_pipe import PIECE, ArrayPipe


@pytest.fixture
def carry():
    near, far = map(ArrayPipe, multiprocessing.Pipe())

    def carry(message):
        pool.submit(far.send, message)
        return near.receive()

    with ThreadPoolExecutor(1) as pool:
        yield carry


@pytest.mark.parametrize("rows", [0, 3, PIECE // 16, PIECE // 16 + 1, 100_000])
def test_arrays_of_any_size_and_layout_arrive_whole(carry, rows):
    table = np.random.default_rng(0).normal(size=(rows, 2))
    sent = [table, table.T, table[:, 0], table > 0, table[: rows // 2]]
    for theirs, ours in zip(carry(sent), sent, strict=True):
        np.testing.assert_array_equal(theirs, ours, strict=True)
    assert carry("next") == "next"


def test_only_a_read_only_array_is_known_again(carry):
    fixed, other, growing = (np.full(PIECE, number) for number in (1.0, 2.0, 3.0))
    fixed.flags.writeable = other.flags.writeable = False
    first = carry([other, fixed, growing])
    carry("progress")
    growing += 1
    second = carry([growing, fixed, fixed[: PIECE // 2]])
    assert np.shares_memory(first[1], second[1])
    assert [(each.size, each[-1]) for each in second] == [(PIECE, 4), (PIECE, 1), (PIECE // 2, 1)]
    assert first[2][-1] == 3
    np.testing.assert_array_equal(carry(other), other)
