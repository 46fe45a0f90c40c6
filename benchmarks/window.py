"""Stalls that belong to no one lab: opening views, restyling and compiling. Also cancelling."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from statistics import median

from app.document import preferences
from app.shell.driver import Driver
from app.system.waiting import wait, wait_until
from app.view.tab import views_of
from benchmarks.harness import Row, edit_to_pixels, stalls, window
from benchmarks.launch import fresh_checkout
from compute.labs.registry import LABS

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


def worst(what: str, figures: Mapping[str, float], limit: float | None = LONGEST_STALL) -> Row:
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
        yield worst(f"Longest stall on a {visit} visit to a view", {n: t[0] for n, t in timed.items()})
    yield worst("A later visit to its first picture", {n: t[1] for n, t in timed.items()}, None)
    from_home = {}
    for lab, view in views:
        driver.window.home.open()
        driver.settle()
        opening = partial(driver.window.navigation.open_view, lab, view)
        from_home[f"{lab}/{view}"] = _stall_and_wait(driver, opening)[0]
    yield worst("Longest stall on opening a view from the home page", from_home)
    tabs = {lab: _stall_and_wait(driver, partial(driver.window.tabs.show_lab, lab))[0] for lab in LABS}
    yield worst("Longest stall on going back to a tab", tabs)


def _themes(driver: Driver) -> Iterator[Row]:
    figures = {}
    for lab in LABS:
        driver.open(lab)
        preferences.now = preferences.now.edit({"dark": not preferences.now.dark})
        figures[lab] = _stall_and_wait(driver, driver.window.restyle)[0]
    yield worst("Longest stall on a change of theme", figures)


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
    yield worst("First partial picture of a long job", first, 200)
    yield worst("Cancelling it, until the worker answers the next request", cancelled, 100)


def _print_stall_while_compiling() -> None:
    with window("race", settle=False) as driver:
        wait_until(lambda: driver.window.link.compiling)
        started = time.perf_counter()
        with stalls() as gaps:
            driver.settle()
        print(max(gaps), time.perf_counter() - started)


def _compiling() -> Iterator[Row]:
    with fresh_checkout() as folder:
        code = f"import {__name__} as benchmark; benchmark._print_stall_while_compiling()"
        environment = os.environ | {"XDG_CACHE_HOME": folder}
        printed = subprocess.check_output(
            [sys.executable, "-c", code], cwd=folder, env=environment, text=True
        )
    stall, seconds = map(float, printed.split())
    detail = f"over the {seconds:.1f} s that the race takes"
    yield Row("Longest stall while kernels compile", stall, "ms", at_most=LONGEST_STALL, detail=detail)


def measure() -> Iterator[Row]:
    with window(next(iter(LABS))) as driver:
        yield from _visits(driver)
        yield from _themes(driver)
        yield from _cancelling(driver)
    yield from _compiling()
