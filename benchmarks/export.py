"""Saving the race's figure, its animation and a handout, and how long the window stands still meanwhile."""

import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from unittest.mock import patch

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from app.export.preview import Preview
from app.shell import export_commands as commands
from app.system.waiting import wait
from benchmarks.harness import Row, stalls, window
from compute.lessons.lesson import course, load_lesson


def _accept_the_preview() -> None:
    """Once it shows the figure."""
    dialog = QApplication.activeModalWidget()
    if isinstance(dialog, Preview) and not dialog.proof.image.isNull():
        dialog.accept()


def measure() -> Iterator[Row]:
    with window("race") as driver, tempfile.TemporaryDirectory() as folder:
        tabs, lesson = driver.window.tabs, load_lesson(course()["momentum"])
        user = QTimer(tabs, interval=50)
        user.timeout.connect(_accept_the_preview)
        user.start()
        picture = partial(commands.save_picture, tabs)
        exports = (
            *((f"the race as {kind}", f"race.{kind.lower()}", picture) for kind in ("PNG", "SVG", "PDF")),
            ("the race as GIF", "race.gif", partial(commands.save_animation, tabs)),
            ("a lesson's handout", "handout.pdf", partial(commands.save_on_paper, tabs, lesson, "handout")),
        )
        for name, file, export in exports:  # The first also starts the process that draws them.
            path = Path(folder, file)
            wait(0.5)
            with patch.object(commands, "ask_where_to_save", return_value=path), stalls() as gaps:
                started = time.perf_counter()
                export()
                detail = f"{time.perf_counter() - started:.2f} s in all, {path.stat().st_size // 1000:,} kB"
            yield Row(f"Longest stall while saving {name}", max(gaps), "ms", at_most=50, detail=detail)
