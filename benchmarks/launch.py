"""Launching, resting and memory. The release is timed too, once `packaging/build.py` has built it."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from app.system.startup import LOG_NAME
from app.system.waiting import wait
from app.view.tab import views_of
from benchmarks.harness import Row, window
from compute.labs.registry import LABS

ROOT = Path(__file__).parent.parent
RELEASE = ROOT / "dist" / "slopewise" / "slopewise"
LAUNCHES = 5
IDLE_SECONDS = 5


@contextmanager
def fresh_checkout() -> Iterator[str]:
    """A copy of the sources, with no compiled kernels and no bytecode."""
    with tempfile.TemporaryDirectory() as folder:
        for package in "app", "benchmarks", "compute", "resources", "scripts":
            shutil.copytree(
                ROOT / package, Path(folder, package), ignore=shutil.ignore_patterns("__pycache__")
            )
        yield folder


def _launch(command: list[str], lab: str, own_cache: bool, folder: str | None = None) -> list[float]:
    """Seconds to the window, the first picture and the first result, for a user who has never run the app."""
    with tempfile.TemporaryDirectory() as home:
        log, scene = Path(home, LOG_NAME), Path(home, "scene.slopewise")
        log.touch()
        scene.write_text(f'lab = "{lab}"')
        environment = os.environ | {"SLOPEWISE_HOME": home} | ({"XDG_CACHE_HOME": home} if own_cache else {})
        environment.pop("PYTHONDONTWRITEBYTECODE", None)  # As on a desktop, Python compiles a module once.
        environment["SLOPEWISE_NO_PRECOMPILE"] = "1"  # It starts after the first result.
        started = time.time()
        with subprocess.Popen(
            [*command, *([str(scene)] if lab else [])], cwd=folder, env=environment
        ) as process:
            while "first result" not in log.read_text() and process.poll() is None:
                time.sleep(0.05)
            process.kill()
        lines = log.read_text().splitlines()
    return [
        next(datetime.fromisoformat(line[:23]).timestamp() - started for line in lines if words in line)
        for words in ("The window is", "first picture", "first result")
    ]


def _launches(name: str, command: list[str], own_cache: bool) -> Iterator[Row]:
    for lab, opened in ("", "Launch"), ("race", "Launch on a race scene"):
        if not own_cache:
            _launch(command, lab, own_cache)  # A checkout compiles its kernels once.
        launches = [_launch(command, lab, own_cache) for _each in range(LAUNCHES)]
        shown, _pictures, results = zip(*launches, strict=True)
        for what, times, limit in ("the window", shown, 1), ("the first result", results, 2):
            detail = f"median of {LAUNCHES}; slowest {max(times):.2f} s"
            yield Row(f"{opened} to {what}, {name}", statistics.median(times), "s", None, limit, detail)


def _first_launches() -> Iterator[Row]:
    for lab in "", "backprop", "race", "networks":
        with fresh_checkout() as folder:
            _shown, picture, result = _launch([sys.executable, "-m", "app"], lab, True, folder)
        page = LABS[lab].title if lab else "the home page"
        what = f"First launch from source, with no kernels, to the first picture of {page}"
        yield Row(what, picture, "s", at_most=3, detail=f"complete after {result:.1f} s")


def _processor_seconds(process: int) -> float:
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def _megabytes(process: int) -> float:
    resident_pages = int(Path(f"/proc/{process}/statm").read_text().split()[1])
    return resident_pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def _after_visiting() -> Iterator[Row]:
    with window(next(iter(LABS))) as driver:
        processes = os.getpid(), driver.window.link.worker.process.pid or 0

        def memory(after: str, limit: int | None) -> Row:
            own, worker = map(_megabytes, processes)
            detail = f"resident: window {own:.0f}, worker {worker:.0f}"
            return Row(f"Memory after visiting {after}", own + worker, "MB", at_most=limit, detail=detail)

        for lab in LABS:
            driver.open(lab)
        yield memory("every lab", 700)
        for lab in LABS.values():
            for view in views_of(lab):
                driver.open(lab.name, view.name)
        yield memory("every view of every lab", None)
        wait(1)
        before = sum(map(_processor_seconds, processes))
        wait(IDLE_SECONDS)
        used = sum(map(_processor_seconds, processes)) - before
        yield Row("Processor use when idle, both processes", 100 * used / IDLE_SECONDS, "%", at_most=1)


def measure() -> Iterator[Row]:
    yield from _launches("from source", [sys.executable, "-m", "app"], own_cache=False)
    yield from _first_launches()
    if RELEASE.exists():
        yield from _launches("release, first launch", [str(RELEASE)], own_cache=True)
    if sys.platform == "linux":
        yield from _after_visiting()
