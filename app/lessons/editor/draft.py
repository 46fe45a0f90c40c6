"""The lesson that is being written, the step in hand, and Undo."""

import time
from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.labs.registry import BOARD
from compute.lessons.lesson import Lesson, Question, Step, UnfinishedQuestion, load_lesson, save_lesson

MAX_UNDO = 200
OF_LESSON, OF_QUESTION = "lesson.", "question."


def lack(question: Question) -> Refusal | None:
    """The first thing that must be written before the question can be asked, with its key."""
    if question.kind == "number" and not question.fact:
        return Refusal(_("Choose the number that is asked for."), "fact")
    if question.kind == "point" and not (question.fact or question.place):
        return Refusal(_("Show where the right place is."), "fact")
    if not question.ask.strip():
        return Refusal(_("Write the question."), "ask")
    for index, choice in enumerate(question.choices):
        if not choice.text.strip():
            return Refusal(_("Write this choice, or remove it."), f"choices.{index}.text")
    if question.kind == "challenge" and not question.goals:
        return Refusal(_("Add a goal."), "goals")
    if question.kind == "challenge" and not question.free:
        return Refusal(_("Choose a setting that students may change."), "free")
    try:
        Question.parse(dict(question))
    except Refusal as refusal:
        return refusal
    return None


class Draft(QObject):
    """Keys are those of the step in hand, as in "question.ask". The lesson's own start with "lesson."."""

    changed = Signal(str)  # The key that was edited, or "" when another step has come to hand.

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.lesson = self.origin = Lesson()  # The origin is what was opened or saved.
        self.path: Path | None = None
        self.row = 0
        self._past: deque[tuple[Lesson, int]] = deque(maxlen=MAX_UNDO)
        self._future: deque[tuple[Lesson, int]] = deque()
        self._typing = ""
        self._last_id = 0

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.row]

    @property
    def question(self) -> Question | None:
        """Finished or not."""
        return self.step.question or self.step.unfinished

    @property
    def kind(self) -> str:
        return self.question.kind if self.question else ""

    @property
    def has_run(self) -> bool:
        """False for a step of text or a picture."""
        return self.step.ending().lab != BOARD.name

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def load(self, lesson: Lesson, path: Path | None, origin: Lesson) -> None:
        self.path, self.origin = path, origin
        self._past.clear()
        self._future.clear()
        self._become(lesson, 0)

    def save(self, path: Path) -> None:
        """From now on it uses the file's own copies of its pictures and tables, as it would if opened."""
        save_lesson(self.lesson, path)
        self.path, self.origin = path, load_lesson(path)
        self._become(self.origin, self.row, f"{OF_LESSON}steps")

    def select(self, row: int) -> None:
        self._become(self.lesson, row)

    def get(self, key: str) -> Any:
        if key.startswith(OF_LESSON):
            return self.lesson.get(key.removeprefix(OF_LESSON))
        if self.question and key.startswith(OF_QUESTION):
            return self.question.get(key.removeprefix(OF_QUESTION))
        return self.step.get(key)

    def lack_at(self, key: str) -> str:
        found = lack(self.step.unfinished) if self.lesson.steps and self.step.unfinished else None
        return found.message if found and OF_QUESTION + found.key == key else ""

    def edit(self, changes: Mapping[str, Any], typing: bool = False) -> None:
        """Raises a `Refusal` and changes nothing if it cannot be. A run of `typing` is undone as one."""
        edits = _under(OF_LESSON, changes)
        of_step = {key: new for key, new in changes.items() if not key.startswith((OF_LESSON, OF_QUESTION))}
        for part in ("scene", "reveal"):  # Only a scene knows which lab's keys it has.
            if inner := _under(f"{part}.", changes):
                of_step = {key: new for key, new in of_step.items() if not key.startswith(f"{part}.")}
                of_step[part] = self.step.get(part).edit(inner)
        if of_question := _under(OF_QUESTION, changes):
            old = of_step.get("question", self.question)
            question = UnfinishedQuestion.parse(dict(old or {"ask": ""})).edit(of_question)
            whole = None if lack(question) else Question.parse(dict(question))
            of_step |= {"question": whole, "unfinished": None if whole else question}
        if of_step:
            step = self.step.edit(of_step)
            if step == self.step:
                return
            steps = self._steps()
            steps[self.row] = step.edit({"id": step.id or steps[self.row].id or self.new_id()})
            edits["steps"] = steps
        key = next(iter(changes))
        self._commit(self.lesson.edit(edits), self.row, key, typing)

    def insert(self, new: Sequence[Step], row: int) -> None:
        steps = self._steps()
        steps[row:row] = [step.edit({"id": self.new_id()}) for step in new]
        self._commit(self.lesson.edit({"steps": steps}), row)

    def remove(self) -> None:
        steps = self._steps()
        del steps[self.row]
        self._commit(self.lesson.edit({"steps": steps}), self.row)

    def move(self, row: int, to: int) -> None:
        steps = self._steps()
        steps.insert(to, steps.pop(row))
        self._commit(self.lesson.edit({"steps": steps}), to)

    def undo(self) -> None:
        if self._past:
            lesson, row = self._past.pop()
            self._future.append((self.lesson, self.row))
            self._become(lesson, row)

    def redo(self) -> None:
        if self._future:
            self._past.append((self.lesson, self.row))
            self._become(*self._future.pop())

    def new_id(self) -> int:
        """From the clock, so that it differs from those of steps that an earlier version of the file had."""
        used = (step.id or 0 for step in self.lesson.steps)
        self._last_id = max(int(time.time()), self._last_id + 1, max(used, default=0) + 1)
        return self._last_id

    def _steps(self) -> list[Step]:
        """In a lesson that has no ids, students' answers know a step by its number, which becomes its id."""
        steps = self.lesson.steps
        if any(step.id for step in steps):
            return list(steps)
        return [step.edit({"id": number}) for number, step in enumerate(steps, 1)]

    def _commit(self, lesson: Lesson, row: int, key: str = "", typing: bool = False) -> None:
        if lesson == self.lesson:
            return
        if not (typing and key == self._typing):
            self._past.append((self.lesson, self.row))
        self._future.clear()
        self._become(lesson, row, key, typing)

    def _become(self, lesson: Lesson, row: int, key: str = "", typing: bool = False) -> None:
        self.lesson, self.row = lesson, max(0, min(row, len(lesson.steps) - 1))
        self._typing = key if typing else ""
        self.changed.emit(key)


def _under(prefix: str, changes: Mapping[str, Any]) -> dict[str, Any]:
    return {key.removeprefix(prefix): new for key, new in changes.items() if key.startswith(prefix)}
