import weakref

from app.system.collector import YOUNG_OBJECTS
from app.system.waiting import wait_until


def test_garbage_is_collected_between_events_and_never_by_allocating():
    """Every test here runs inside `collecting_between_events`."""

    class Cycle:
        pass

    cycle = Cycle()
    cycle.own, alive = cycle, weakref.ref(cycle)
    del cycle
    crowd = [[] for _each in range(2 * YOUNG_OBJECTS)]
    assert crowd and alive() is not None
    wait_until(lambda: alive() is None, 10)
