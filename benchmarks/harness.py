"""What the benchmarks share: rows of results, clocks, and a real window."""

import gc
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from app.shell.driver import Driver, wait, wait_until
from app.shell.idle_work import IdleWork
from app.shell.launch import new_window
from app.system.application import application
from app.worker.link import WorkerLink


@dataclass(frozen=True)
class Row:
    what: str
    value: float
    unit: str  # Such as "×", "ms" or "fps".
    at_least: float | None = None
    at_most: float | None = None
    detail: str = ""

    @property
    def met(self) -> bool:
        return (self.at_least is None or self.value >= self.at_least) and (
            self.at_most is None or self.value <= self.at_most
        )


def best_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The quickest of a few runs, after one to warm up."""
    work()
    times = []
    for _repeat in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def through_run(
    scenes: Sequence[str], threads: int | None = None, warm_up: str = ""
) -> list[tuple[float, Any]]:
    """Seconds and result for each TOML scene through a warm `slopewise run`, printing included.

    Each scene is timed after a run of itself or, for a lab that remembers results, of `warm_up`.
    """
    environment = os.environ | ({"NUMBA_NUM_THREADS": str(threads)} if threads else {})
    with tempfile.TemporaryDirectory() as folder:
        scenes = [each for scene in scenes for each in (warm_up or scene, scene)]
        paths = [Path(folder, f"{number}.toml") for number in range(len(scenes))]
        for path, scene in zip(paths, scenes, strict=True):
            path.write_text(scene, "utf-8")
        command = [sys.executable, "-m", "app", "run", *map(str, paths)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
            assert process.stdout is not None
            pieces, ends = [], []  # Joining a long line's pieces would be timed as the program's work.
            while piece := os.read(process.stdout.fileno(), 2**16):
                pieces.append(piece)
                ends += [time.perf_counter()] * piece.count(b"\n")
    lines = b"".join(pieces).splitlines()
    return [
        (end - start, json.loads(line))
        for start, end, line in zip(ends[::2], ends[1::2], lines[1::2], strict=True)
    ]


def gain_from_two_threads(work: Callable[[], object]) -> float:
    """For a kernel that no scene's report spends its time in."""
    import numba

    seconds = []
    for threads in (1, 2):
        numba.set_num_threads(threads)
        seconds.append(best_seconds(work))
    return seconds[0] / seconds[1]


def best_through_run(
    scenes: Sequence[str], threads: int | None = None, repeats: int = 2, warm_up: str = ""
) -> list[tuple[float, Any]]:
    """The quickest of a few rounds of `through_run`, in one process."""
    timed = through_run([*scenes] * repeats, threads, warm_up)
    return [min(timed[index :: len(scenes)], key=lambda run: run[0]) for index in range(len(scenes))]


@contextmanager
def window(lab: str, view: str = "", preset: str = "", settle: bool = True) -> Iterator[Driver]:
    """Settled, it is as a second after its launch: on its final picture, with the other labs loaded."""
    application()
    link = WorkerLink()
    driver = Driver(new_window(link, (1280, 720), lab))
    upkeep = IdleWork(driver.window)
    try:
        if settle:
            driver.open(lab, view, preset)
            wait_until(lambda: upkeep.prepared)
        yield driver
    finally:
        driver.window.close()
        driver.window.deleteLater()
        link.close()
        wait(0)
        gc.enable()


def edit_to_pixels(
    driver: Driver, edits: Iterable[Mapping[str, Any]], job: str = "", settle: bool = True
) -> float:
    """The 95th percentile, in ms, from an edit to a painted picture with the new result of `job`."""
    tab, times, loop = driver.tab, [], QEventLoop()

    def look() -> None:
        answered = not job or driver.result(job) is not before or tab.results.slots[job].done
        if answered and tab.stage.updatesEnabled():
            loop.quit()

    giving_up = QTimer(singleShot=True, interval=60_000)
    giving_up.timeout.connect(loop.quit)
    tab.refreshed.connect(look)
    for changes in edits:
        before, scene = driver.result(job), driver.scene
        started = time.perf_counter()
        tab.document.edit(changes)
        if driver.scene is scene:
            continue
        assert not job or job in tab.results.slots, f"This view has no job called {job}."
        giving_up.start()
        loop.exec()
        assert giving_up.isActive(), f"No picture came for {changes}."
        QApplication.sendPostedEvents()  # Paints.
        times.append(time.perf_counter() - started)
        if settle:
            driver.settle()
    tab.refreshed.disconnect(look)
    return 1000 * float(np.percentile(times, 95))


def frames_per_second(driver: Driver, change: Callable[[int], object], frames: int = 60) -> float:
    """How fast the window can draw and paint when `change(i)` comes before each frame."""
    started = time.perf_counter()
    for index in range(frames):
        change(index)
        wait_until(lambda: QApplication.processEvents() or driver.tab.drawn)
        QApplication.processEvents()
    return frames / (time.perf_counter() - started)


def playing_frames_per_second(driver: Driver, frames: int = 60) -> float:
    last = driver.view.frames() - 1
    return frames_per_second(
        driver,
        lambda i: driver.tab.playback.go_to(i * last // frames if last > frames else i % (last + 1)),
        frames,
    )


@contextmanager
def stalls() -> Iterator[list[float]]:
    """Collects the gaps, in ms, between ticks of a 1 ms timer."""
    gaps: list[float] = []
    last = time.perf_counter()

    def tick() -> None:
        nonlocal last
        now = time.perf_counter()
        gaps.append(1000 * (now - last))
        last = now

    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start()
    yield gaps
    timer.stop()
    tick()
