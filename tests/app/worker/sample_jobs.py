import os
import time

from compute.core.errors import Refusal
from compute.core.jobs import Update


def count(to):
    for number in range(to):
        yield Update(number, (number + 1) / to)


def slow_to_show():
    yield Update(progress=0.1)
    yield Update("shown", 0.5)
    yield Update("finished")


def wait_for(path):
    while not path.exists():
        time.sleep(0.01)
        yield Update(progress=0.5)
    yield Update("gone")


def refuse():
    raise Refusal("Too many.", "steps")


def fail():
    yield Update(1 / 0)


def wear_out(count):
    from compute.formula.compiled import COMPILED

    COMPILED.update({(str(number), 0): None for number in range(count)})
    yield Update("worn")


def die():
    os._exit(1)


def stall(started, until, compiling=False):
    """One long call, with no chance to cancel it."""
    if compiling:
        import numba

        numba.njit(lambda: 0)()
    started.touch()
    while not until.exists():
        time.sleep(0.01)
    yield Update(os.getpid())
