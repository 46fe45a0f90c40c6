"""Saving the race's figure, its animation and a handout, and how long the window stands still meanwhile."""

import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from app.export.animation import save_gif
from app.export.figure import save_figure
from app.export.handout import save_lesson_pdf
from app.system.waiting import wait
from benchmarks.harness import Row, stalls, window
from compute.lessons.lesson import course, load_lesson


def measure() -> Iterator[Row]:
    with window("race") as driver, tempfile.TemporaryDirectory() as folder:
        tab, out, lesson = driver.tab, Path(folder, "out"), load_lesson(course()["momentum"])

        def figure(suffix: str) -> Callable[[], None]:
            return lambda: save_figure(tab.stage, out.with_suffix(suffix), 2 * tab.stage.width())

        exports = {
            **{f"the race as {kind}": figure(f".{kind.lower()}") for kind in ("PNG", "SVG", "PDF")},
            "the race as GIF": lambda: save_gif(tab, tab.stage, out.with_suffix(".gif"), 960, lambda _: None),
            "a lesson's handout": lambda: save_lesson_pdf(
                lesson, "handout", out.with_suffix(".pdf"), driver.window.link, lambda _: None
            ),
        }
        for name, export in exports.items():
            tab.compute_again()  # So that no export finds the last one's 3D picture.
            driver.settle()
            wait(0.5)
            with stalls() as gaps:
                started = time.perf_counter()
                export()
                detail = f"{time.perf_counter() - started:.2f} s in all"
            yield Row(f"Longest stall while saving {name}", max(gaps), "ms", at_most=50, detail=detail)
