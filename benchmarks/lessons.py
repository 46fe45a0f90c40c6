"""The longest stall at each stop of every lesson, taken with Page Down alone."""

from collections.abc import Iterator

from app.system.waiting import wait, wait_until
from benchmarks.harness import Row, stalls, window
from benchmarks.window import worst
from compute.labs.registry import LABS
from compute.lessons.lesson import course, shipped_lesson
from scripts.tour import lesson_stops

READING_SECONDS = 0.5  # At each stop. The work that is done meanwhile is timed too.


def measure() -> Iterator[Row]:
    every = {}
    with window(next(iter(LABS))) as driver:
        driver.window.activateWindow()  # Or Page Down would not reach it.
        wait_until(driver.window.isActiveWindow, 10)
        for name in course():
            own = {}
            with stalls() as gaps:
                for stop in lesson_stops(driver, shipped_lesson(name)):
                    wait(READING_SECONDS)
                    own[f"step {stop}"] = every[f"{name}, step {stop}"] = max(gaps, default=0)
                    gaps.clear()
            yield worst(f"Longest stall in the lesson “{name}”", own)
    yield worst("Longest stall in any lesson", every)
