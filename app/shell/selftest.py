"""The check before a lecture: every lab, the home page and an export, each against a known result."""

import io
import platform
import sys
import time
import traceback
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy
import PySide6
from PIL import Image, ImageSequence

from app import __version__
from app.export.order import FigureOrder, Subject
from app.export.process import exporter
from app.shell.driver import Driver, wait, wait_until
from app.shell.guide.glossary import glossary
from app.shell.home.gallery import ViewCard
from app.shell.launch import new_window
from app.shell.search.index import search
from app.system import opengl
from app.system.application import application
from app.system.collector import collecting_between_events
from app.view.tab import views_of
from app.worker.link import WorkerLink
from app.worker.process import Reply
from compute.core.jobs import Job
from compute.labs.registry import LABS

PLAY_SECONDS = 0.4


def _machine(link: WorkerLink) -> Iterator[str]:
    replies: list[Reply] = []
    link.submit([("kernels", Job("kernels", "compute.fast.kernels:describe", {}), replies.append)])
    wait_until(lambda: replies)
    yield f"Slopewise {__version__} on {platform.platform()}"
    yield f"Python {platform.python_version()}, PySide6 {PySide6.__version__}, NumPy {numpy.__version__}"
    yield replies[0].update.applied_to(None) if replies[0].update else replies[0].crash
    yield f"3D: {'available' if opengl.available() else 'not available, so the labs use their 2D views'}"


def _try_lab(driver: Driver, lab: str, shots: Path | None) -> tuple[str, bool]:
    view = driver.open(lab)
    if not driver.tab.ready:
        return str(driver.tab.results.refusal), False
    if view.frames() > 1:
        playback = driver.tab.playback
        playback.go_to(0)
        playback.play()
        wait(PLAY_SECONDS)
        wait_until(lambda: view.frame > 0, 20)
        playback.go_to(-1)
        driver.settle()
        driver.edit({"view.frame": LABS[lab].default_scene().view.frame})
    if shots:
        shots.mkdir(parents=True, exist_ok=True)
        driver.shot(shots / f"{lab}.png")
    return view.check()


def _try_home(driver: Driver, shots: Path | None) -> tuple[str, bool]:
    navigation = driver.window.navigation
    navigation.home.open()
    navigation.show_formulas()
    driver.settle()
    if shots:
        driver.shot(shots / "home.png")
    pictured = sum(not card.thumbnail.isNull() for card in navigation.home.findChildren(ViewCard))
    views = sum(len(views_of(lab)) for lab in LABS.values())
    found = all(search(name)[0] is glossary()["saddle point"] for name in ("saddle", "鞍点"))
    searched = "finds" if found else "does not find"
    finding = f"{pictured} of {views} views have a thumbnail; the search {searched} a term in both languages"
    return finding, pictured == views and found


def _try_export(_shots: Path | None) -> tuple[str, bool]:
    """With no results sent along, so that the export's process has to start a worker too."""
    subject = Subject(LABS["race"].default_scene().edit({"steps": 2}))
    export = exporter().start(FigureOrder(subject, ".gif", (480, 270)))
    wait_until(export.contents.done)
    with Image.open(io.BytesIO(export.contents.result()[0])) as gif:
        frames = len(ImageSequence.all_frames(gif))
    return f"a race of 2 steps was drawn in another process, as a GIF of {frames} frames", frames == 3


def selftest(shots: Path | None) -> int:
    application()
    with collecting_between_events():
        return _try_everything(shots)


def _try_everything(shots: Path | None) -> int:
    link = WorkerLink()
    driver = Driver(new_window(link))
    sys.excepthook = driver.window.notice.report_exception
    failures = 0
    trials = {lab: partial(_try_lab, driver, lab) for lab in LABS} | {"home": partial(_try_home, driver)}
    trials["export"] = partial(_try_export)
    try:
        for line in _machine(link):
            print(line, flush=True)
        for name, trial in trials.items():
            started = time.monotonic()
            try:
                finding, holds = trial(shots)
            except Exception:
                finding, holds = traceback.format_exc(), False
            failures += not holds
            print(
                f"{'ok  ' if holds else 'FAIL'} {name} ({time.monotonic() - started:.1f} s): {finding}",
                flush=True,
            )
    finally:
        driver.window.close()
        link.close()
    print(f"{len(trials) - failures} passed, {failures} failed")
    return int(failures > 0)
