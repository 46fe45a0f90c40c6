"""Stalls that belong to no one lab: opening views, restyling, a lesson, and compiling. Also cancelling."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from statistics import median

from app.document import preferences
from app.shell.driver import Driver
from app.system.waiting import wait, wait_until
from app.view.tab import views_of
from benchmarks.harness import Row, edit_to_pixels, stalls, window
from compute.labs.registry import LABS
from compute.lessons.lesson import course, load_lesson
from scripts.tour import lesson_stops

ROOT = Path(__file__).parent.parent
LONGEST_STALL = 50
# A lab, its view, the job, an edit that makes the job long, and one that makes it short.
LONG_JOBS = (
    ("race", "basins", "basins", {"steps": 20_000}, {"steps": 1}),
    ("batches", "training", "sweep", {"epochs": 500}, {"epochs": 1}),
    ("minimum_ratio", "ratio", "runs", {"networks": 2000}, {"networks": 2}),
    ("generalization", "often", "draws", {"trials": 1_000_000, "n": 2000}, {"trials": 10, "n": 10}),
)


def _stall_and_wait(driver: Driver, action: Callable[[], object]) -> tuple[float, float]:
    """The longest stall until the final picture, and the wait for the first, in ms."""
    with stalls() as gaps:
        started = time.perf_counter()
        action()
        wait_until(lambda: driver.tab.ready and driver.tab.stage.updatesEnabled())
        wait(0)
        waited = 1000 * (time.perf_counter() - started)
        driver.settle()
    return max(gaps), waited


def _worst(what: str, figures: Mapping[str, float], limit: float | None = LONGEST_STALL) -> Row:
    name = max(figures, key=figures.__getitem__)
    detail = f"at {name}; median {median(figures.values()):.0f}"
    if limit:
        detail += f"; {sum(figure > limit for figure in figures.values())} of {len(figures)} over"
    return Row(what, figures[name], "ms", at_most=limit, detail=detail)


def _visits(driver: Driver) -> Iterator[Row]:
    views = [(lab.name, view.name) for lab in LABS.values() for view in views_of(lab)]
    for visit in "first", "later":
        timed = {
            f"{lab}/{view}": _stall_and_wait(driver, partial(driver.window.show_view, lab, view))
            for lab, view in views
        }
        yield _worst(f"Longest stall on a {visit} visit to a view", {n: t[0] for n, t in timed.items()})
    yield _worst("A later visit to its first picture", {n: t[1] for n, t in timed.items()}, None)
    tabs = {lab: _stall_and_wait(driver, partial(driver.window.tabs.show_lab, lab))[0] for lab in LABS}
    yield _worst("Longest stall on going back to a tab", tabs)


def _themes(driver: Driver) -> Iterator[Row]:
    figures = {}
    for lab in LABS:
        driver.open(lab)
        preferences.now = preferences.now.edit({"dark": not preferences.now.dark})
        figures[lab] = _stall_and_wait(driver, driver.window.restyle)[0]
    yield _worst("Longest stall on a change of theme", figures)


def _lesson(driver: Driver, name: str) -> Iterator[Row]:
    figures = {}
    driver.window.activateWindow()  # Or Page Down would not reach it.
    wait_until(driver.window.isActiveWindow, 10)
    with stalls() as gaps:
        for stop in lesson_stops(driver, load_lesson(course()[name])):
            figures[f"step {stop}"] = max(gaps, default=0)
            gaps.clear()
    yield _worst(f"Longest stall in the lesson “{name}”", figures)


def _cancelling(driver: Driver) -> Iterator[Row]:
    first, cancelled = {}, {}
    for lab, view, job, long, short in LONG_JOBS:
        driver.window.tabs.show_scene(LABS[lab].default_scene())
        driver.open(lab, view)
        first[lab] = edit_to_pixels(driver, [long], job, settle=False)
        assert driver.tab.results.busy, f"The job of {lab} is not long."
        started = time.perf_counter()
        driver.tab.document.edit(short)
        wait_until(lambda job=job: driver.tab.results.slots[job].scene == driver.scene)
        cancelled[lab] = 1000 * (time.perf_counter() - started)
        driver.settle()
    yield _worst("First partial picture of a long job", first, 200)
    yield _worst("Cancelling it, until the worker answers the next request", cancelled, 100)


def _print_stall_while_compiling() -> None:
    with window("backprop", settle=False) as driver:
        wait_until(lambda: driver.window.link.compiling)
        started = time.perf_counter()
        with stalls() as gaps:
            driver.settle()
        print(max(gaps), time.perf_counter() - started)


def _compiling() -> Iterator[Row]:
    """In a copy of the sources, which has no compiled kernels."""
    with tempfile.TemporaryDirectory() as folder:
        for package in "app", "benchmarks", "compute", "resources", "scripts":
            shutil.copytree(ROOT / package, Path(folder, package), ignore=shutil.ignore_patterns("kernels"))
        code = f"import {__name__} as benchmark; benchmark._print_stall_while_compiling()"
        environment = os.environ | {"XDG_CACHE_HOME": folder}
        printed = subprocess.check_output(
            [sys.executable, "-c", code], cwd=folder, env=environment, text=True
        )
    stall, seconds = map(float, printed.split())
    detail = f"the first launch, over {seconds:.1f} s until its first picture"
    yield Row("Longest stall while kernels compile", stall, "ms", at_most=LONGEST_STALL, detail=detail)


def measure() -> Iterator[Row]:
    with window(next(iter(LABS))) as driver:
        yield from _visits(driver)
        yield from _themes(driver)
        yield from _cancelling(driver)
        yield from _lesson(driver, "momentum")
    yield from _compiling()
