"""Whether memory is level. What is on show decides much of it, so it is read with the same things on show."""

import gc
import re
from contextlib import suppress
from pathlib import Path
from statistics import fmean, linear_regression

from PySide6.QtWidgets import QApplication

from app.document import preferences
from app.shell.driver import Driver
from app.shell.window import Window
from app.system import heap, language
from app.view.tab import views_of
from compute.labs.registry import LABS

LEVEL = 0.05  # The share by which it may grow over the second half of a run.
FEWEST_READINGS = 20  # Until then caches and Undo are still filling.


def megabytes(pid: int | None) -> int:
    """A process's own memory, without the files that it maps. 0 unless the system is Linux."""
    with suppress(OSError, IndexError):
        return int(re.findall(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) // 1024
    return 0


def come_to_rest(window: Window) -> None:
    """Visit every view on its default scene, as a user could. No cache or undo history is emptied."""
    window.presenter.stop()
    window.lessons.leave()
    if window.lessons.editor:
        window.lessons.editor.put_away()
    window.navigation.close_guide()
    QApplication.clipboard().clear()
    preferences.change(dark=False, text_size=1.0, language="en")
    language.speak("en")
    window.showNormal()
    driver = Driver(window)
    window.resize(1024, 768)
    window.restyle()
    for lab in LABS.values():
        for view in views_of(lab):
            window.tabs.show_scene(lab.default_scene().edit({"view.name": view.name}))
            driver.settle()
    gc.collect()
    heap.trim()


def growth(readings: list[int]) -> float:
    """Over the second half of the readings, by the line that fits them, as a share of their mean."""
    late = readings[(len(readings) - 1) // 2 :]
    return linear_regression(range(len(late)), late).slope * (len(late) - 1) / (fmean(late) or 1)
