"""Short trips to the screens that single gestures would seldom find. The gestures then go on there."""

from pathlib import Path

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

from app.export.process import exporter
from app.lessons.homework_sheet import HomeworkSheet
from app.system.waiting import wait
from app.view.inspector_pane import FOLD_KEYS
from app.view.tab import views_of
from compute.labs.registry import LABS
from compute.lessons.lesson import course
from compute.practice.catalogue import TOPICS
from scripts.monkey import scratch
from scripts.monkey.hands import JUNK, Hands

SHORTCUTS = (
    *("F5", "F6", "Ctrl+D", "Ctrl+=", "Ctrl+-", "Ctrl+0", "Ctrl+L", "Ctrl+Shift+R", "Ctrl+J", "Ctrl+S"),
    *("Ctrl+V", FOLD_KEYS),
)
PRESENTERS_KEYS = "P", "P", "S", "S", "Z", "Z", "G", "X", "T", "F", "B", "End", "+", "-", "2", "Shift+Left"
QUERIES = "saddle", "adam", "学习率", "η", "what is a batch?", "a", "过拟合 test"
SIZES = (800, 400), (850, 480), (800, 560), (1024, 768), (1280, 720), (1920, 1080), (800, 1080), (1920, 400)


class Errands:
    def __init__(self, hands: Hands, folder: Path) -> None:
        self.hands, self.window, self.random, self.watch = hands, hands.window, hands.random, hands.watch
        self._folder = folder

    def shortcut(self) -> None:
        self.hands.press(self.random.choice(SHORTCUTS))

    def reset(self) -> None:
        self.hands.press("Ctrl+R")

    def view(self) -> None:
        """Each view is as likely as any other, however many its lab has."""
        lab, view = self.random.choice([(lab, view) for lab in LABS.values() for view in views_of(lab)])
        if self.random.random() < 0.6:
            self.window.lessons.leave()
        if (editor := self.window.lessons.editor) and self.random.random() < 0.6:
            editor.put_away()
        self.window.presenter.stop()
        hosts = [each.name for each in LABS.values() if not each.host]
        self.hands.press(f"Ctrl+{hosts.index(lab.host or lab.name) + 1}")
        self.window.tab.view_chosen.emit(lab.name, view.name)
        self.watch.await_picture()

    def home(self) -> None:
        self.hands.press("Ctrl+Shift+H")
        wait(self.random.choice([0, 0.1]))  # The page may not be whole yet.
        self.hands.button(self.window.home)

    def search(self) -> None:
        self.hands.press("Ctrl+K")
        text = self.random.choice(self.random.choice([QUERIES, QUERIES, JUNK]))
        self.watch.note(repr(text[:30]))
        typed = QKeyEvent(QEvent.Type.KeyPress, 0, Qt.KeyboardModifier.NoModifier, text)
        QApplication.sendEvent(self.hands.focused(), typed)
        for _press in range(self.random.randrange(3)):
            self.hands.press(self.random.choice(["Down", "Up", "PgDown"]))
        self.hands.press(self.random.choice(["Return"] * 4 + ["Esc", "Tab"]))

    def guide(self) -> None:
        self.hands.press(self.random.choice(["F1", "Ctrl+G"]))
        wait(self.random.choice([0, 0.1]))
        self.hands.use(self.window.navigation.guide, self.random.randrange(4))

    def menu(self) -> None:
        self.hands.choose_in(self.random.choice(self.window.menuBar().actions()).menu())

    def lesson(self) -> None:
        """One of the course, and then the clicker."""
        self.watch.note(name := self.random.choice(list(course())))
        self.window.lessons.start_shipped(name, self.random.choice([None, self.random.randrange(30)]))
        self._click_through(12)

    def practise(self) -> None:
        self.hands.press("Ctrl+P")
        if page := self.hands.practice_page():
            for _topic in range(self.random.randrange(len(TOPICS))):
                self.hands.press("Down")
            for _answer in range(4):
                self.hands.type(page)
            self.hands.use(page, 2)

    def write(self) -> None:
        """Add a step or open a lesson in the editor, and use the editor's controls."""
        self.window.presenter.stop()
        if self.random.random() < 0.2:
            self._drop(scratch.write_own_copy(self._folder))
        if self.window.lessons.player and self.random.random() < 0.5:
            self.hands.command("Edit this lesson…")
        else:
            steps = "Add this view as a step", "Add a text step", "Add a picture…"
            self.hands.command(*steps, "Copy steps from the course…", "Write a lesson…")
        self.hands.answer_popup()
        if self.random.random() < 0.2:
            self._drop(self._folder / "picture.png")
        self.watch.await_picture()
        self.hands.use(self.window.lessons.editor, 15)

    def edit(self) -> None:
        self.hands.use(self.window.lessons.editor, 3)

    def present(self) -> None:
        if not self.window.lessons.player and self.random.random() < 0.7:
            self.lesson()
        if not self.window.presenter.active:
            self.hands.press("F5")
        if self.random.random() < 0.2:
            self.hands.command("Lecturer's notes")
        self.watch.await_picture()
        for _tool in range(3):
            self.tool()

    def tool(self) -> None:
        if self.window.presenter.active:
            self.hands.press(self.random.choice(PRESENTERS_KEYS))
            self.random.choice([self.hands.drag, self.hands.drag, self.hands.wheel, self.hands.key])()

    def set_homework(self) -> None:
        if self.random.random() < 0.7:
            self._drop(scratch.write_own_copy(self._folder))
        self.hands.command("Save as homework…")

    def do_homework(self) -> None:
        self._drop(self._folder / scratch.STUDENTS_COPY)
        if isinstance(sheet := self.window.lessons.recap, HomeworkSheet):
            self.hands.fill(sheet.name, self.random.choice(["王小明", "Ann", self.random.choice(JUNK)]))
            self.hands.fill(sheet.student, self.random.choice(["b1", "007", self.random.choice(JUNK)]))
            self.hands.click_on(sheet.next)
        for _question in range(self.random.randrange(5)):
            self._click_through(3)
            self.watch.await_picture()
            self.hands.use(self.window.lessons.band)
        if self.random.random() < 0.5:
            self.hands.command("Hand in my homework…")
            if isinstance(sheet := self.window.lessons.recap, HomeworkSheet):
                self.hands.click_on(sheet.save)

    def mark(self) -> None:
        if self.random.random() < 0.8:
            self._drop(scratch.write_own_copy(self._folder))
        if self.random.random() < 0.7:
            self._drop(self._folder / (scratch.HAND_INS + self.random.choice(["", ".zip"])))
        else:
            self.hands.command("Mark a folder of homework…", "Mark a zip of homework…")
        for side in self.hands.side_windows():
            self.hands.use(side, 2)

    def export(self) -> None:
        pictures = "Copy picture", "Save picture…", "Save picture…", "Save animation…"
        papers = "Save the lesson as a handout…", "Save the lesson as a worksheet and key…"
        self.watch.await_picture()
        self.hands.command(*pictures, *papers, "Save numbers…")

    def script(self) -> None:
        self.watch.await_picture()
        self.hands.command("Copy as a PyTorch script", "Save as a PyTorch script…")

    def resize(self) -> None:
        size = self.random.choice([*SIZES, (self.random.randint(800, 1400), self.random.randint(400, 900))])
        self.watch.note(size)
        self.window.resize(*size)

    def drop(self) -> None:
        self._drop(*self.random.sample(sorted(self._folder.iterdir()), self.random.randint(1, 2)))

    def kill(self) -> None:
        if process := self.random.choice([self.window.link.worker.process] * 3 + [exporter().process]):
            process.kill()

    def _drop(self, *paths: Path) -> None:
        self.watch.note([path.name for path in paths])
        self.hands.driver.drop(*paths, settle=False)
        wait(0.001)

    def _click_through(self, most: int) -> None:
        for _step in range(self.random.randrange(most)):
            self.hands.press("PgDown")
