"""Runs independent tasks on every core, and stops them all now and then so that the job can report."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache

from numba import config, get_num_threads

from compute.core.pace import SLICE

# Each step of a task does a few milliseconds of work outside Python's lock. It yields True if it has to wait.
Task = Iterator[bool | None]
THREADS: int = config.NUMBA_NUM_THREADS


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(THREADS)


def in_shares(work: Callable[[int, int], None], worth: int) -> None:
    """Call `work(share, shares)` on each core, but on no more than it is `worth`. Small work wakes no thread.

    Numba's own `prange` always wakes them, which without OpenMP takes longer than many a kernel does.
    """
    shares = min(worth, get_num_threads()) if worth > 1 else 1
    others = [_pool().submit(work, share, shares) for share in range(1, shares)]
    work(0, shares)
    for other in others:
        other.result()


def _take_turns(queue: deque[Task], until: float) -> None:
    waits = 0
    while time.perf_counter() < until:
        try:
            task = queue.popleft()
        except IndexError:  # Other threads hold whatever is left.
            return
        try:
            waits = waits + 1 if next(task) else 0
        except StopIteration:
            continue
        queue.append(task)
        if waits > len(queue):
            time.sleep(0.0005)


def side_by_side(tasks: Iterable[Task]) -> Iterator[None]:
    """No task is running when this yields, so another job may carry on with the same tasks."""
    queue, seconds = deque(tasks), SLICE
    while queue:
        until = time.perf_counter() + seconds
        for turn in wait([_pool().submit(_take_turns, queue, until) for _thread in range(THREADS)]).done:
            turn.result()
        yield
        seconds = 3 * SLICE  # The first picture is out. Each stop leaves a core idle for a moment.
