"""Send seeded random clicks, drags, keys and junk to the real window, and list every distinct fault.

The monkey does not wait for the picture, so a seed repeats its choices only as far as timing allows.
"""

import argparse
import faulthandler
import os
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QApplication

from app.document import preferences
from app.shell.idle_work import IdleWork
from app.shell.launch import new_window
from app.shell.window import Window
from app.system.application import application
from app.system.waiting import wait, wait_until
from app.worker.link import WorkerLink
from app.worker.precompiler import start_precompiler
from scripts import memory
from scripts.monkey import scratch, screens
from scripts.monkey.dialogs import Dialogs
from scripts.monkey.errands import Errands
from scripts.monkey.hands import Hands

REST_EVERY = 5000


class Monkey(QObject):
    def __init__(self, window: Window, seed: int, folder: Path, often: list[str]) -> None:
        super().__init__(window)
        self.window, self.hands = window, (hands := Hands(window, seed))
        self.random, self.watch = hands.random, hands.watch
        self.done: Counter[str] = Counter()
        self.seconds: defaultdict[str, float] = defaultdict(float)
        errands = Errands(hands, folder)
        weights: dict[Callable[[], None], float] = {
            hands.arrow: 400,
            hands.key: 120,
            hands.hover: 400,
            hands.click: 100,
            hands.wheel: 40,
            hands.drag: 40,
            hands.type: 45,
            hands.button: 25,
            hands.choose: 12,
            hands.row: 4,
            errands.edit: 15,
            errands.tool: 30,
            errands.view: 5,
            errands.home: 1,
            errands.search: 1,
            errands.guide: 1.5,
            errands.reset: 3,
            errands.menu: 1.5,
            errands.shortcut: 1.5,
            errands.resize: 1,
            errands.drop: 1,
            errands.lesson: 0.5,
            errands.practise: 0.5,
            errands.write: 1,
            errands.present: 0.7,
            errands.do_homework: 0.5,
            errands.set_homework: 0.25,
            errands.mark: 0.25,
            errands.export: 0.4,
            errands.script: 0.4,
            errands.kill: 0.2,
        }
        self._actions = list(weights)
        self._weights = [weight + 10 * (action.__name__ in often) for action, weight in weights.items()]
        scratch.fill(folder)
        QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
        self._dialogs = Dialogs(hands, folder)
        self._dialogs.timer.start()
        window.installEventFilter(self)

    def run(self, actions: int) -> None:
        with self.watch:
            for action in self.random.choices(self._actions, self._weights, k=actions):
                name, started = action.__name__, time.process_time()
                self.done[name] += 1
                with self.watch.action(self.done.total(), name):
                    self._tidy()
                    action()
                    if name not in ("arrow", "hover"):  # These pile up, as on a slow computer.
                        wait(0)
                        self.watch.look(closely=self.random.random() < 0.03)
                        screens.count(self.hands)
                self.seconds[name] += time.process_time() - started

    def rest(self) -> None:
        with self.watch, self.watch.action(self.done.total() + 1, "rest"):
            self._tidy()
            self._close_sides()
            memory.come_to_rest(self.window)

    def report(self) -> str:
        costs = (f"{name} {count:,} ({self.seconds[name]:.0f} s)" for name, count in self.done.most_common())
        return f"Actions: {', '.join(costs)}.\n{screens.report(self.hands)}"

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if quitting := event.type() == QEvent.Type.Close:
            event.ignore()
        return quitting

    def _tidy(self) -> None:
        """Dialogs and side windows would otherwise take all the input. There may be no window manager."""
        self.hands.answer_popup(0.2)
        wait_until(lambda: QApplication.activeModalWidget() is None)
        if self.random.random() < 0.02:
            self._close_sides()
        if not (active := QApplication.activeWindow()) or not active.isVisible():
            self.window.activateWindow()

    def _close_sides(self) -> None:
        self.window.navigation.close_search()
        self.window.navigation.close_guide()
        for side in self.hands.side_windows():
            side.close()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--actions", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--often", nargs="+", default=[], metavar="ERRAND", help="such as write or present")
    options = parser.parse_args()
    faulthandler.enable()
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as folder:
        os.environ["SLOPEWISE_HOME"] = home
        application()
        preferences.add_recent(Path(folder, "broken.slopewise"))  # File dialogs then start there.
        link = WorkerLink()
        window = new_window(link, (1024, 768))
        window.activateWindow()
        wait_until(window.isActiveWindow)
        window.autosave.start()
        IdleWork(window)
        start_precompiler()
        monkey = Monkey(window, options.seed, Path(folder), options.often)
        print(f"Seed {options.seed}", flush=True)
        readings = []
        while (left := options.actions - monkey.done.total()) > 0:
            monkey.run(min(left, 1000))
            print(
                f"{monkey.done.total():,} actions, {len(monkey.watch.faults)} distinct faults,",
                f"{time.process_time():.0f} s of CPU, window {memory.megabytes(os.getpid())} MB,",
                f"worker {memory.megabytes(link.worker.process.pid)} MB",
                flush=True,
            )
            if monkey.done.total() % REST_EVERY == 0:
                monkey.rest()
                readings.append(memory.megabytes(os.getpid()))
                print(f"At rest: window {readings[-1]} MB, {len(QApplication.allWidgets())} widgets")
            if monkey.done.total() % (4 * REST_EVERY) == 0 or monkey.done.total() == options.actions:
                print(monkey.report(), flush=True)
        link.close()
    growth = memory.growth(readings) if len(readings) >= memory.FEWEST_READINGS else 0
    if growth:
        print(f"Over the second half, the window's memory at rest changed by {growth:+.1%}.")
    return bool(monkey.watch.faults) or growth > memory.LEVEL


if __name__ == "__main__":
    sys.exit(main())
