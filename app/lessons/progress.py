"""How far the student has come in each lesson, and what they answered."""

import json
import logging
import time
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any

from pydantic import Field

from app.document import preferences
from compute.core.errors import Refusal
from compute.core.files import write_atomically
from compute.core.i18n import _
from compute.core.scene import FORMAT, Settings
from compute.lessons.lesson import Lesson, Step, course, shipped_lesson
from compute.lessons.marking import Given

WEAK_BELOW = 2 / 3  # The share of the questions met that the student has mastered.
NO_ID = 0  # Of a step that has none, in a lesson whose other steps do.


class Answer(Settings):
    step: int
    identity: str  # The question as written, so that an answer survives the reordering of steps.
    question: str
    given: str
    expected: str
    right: bool | None  # None until the run has marked it, which the student need not wait for.
    value: Given | None = None  # What is to be marked.
    setup: str = ""  # Tells apart the same words on different scenes. Version 0.1 did not record it.
    revealed: bool = False  # The student saw the answer in place of a first or a second try.
    step_id: int | None = None  # None if the lesson had no ids, when the step's number stands for it.
    second_given: str = ""
    second_value: Given | None = None
    second_right: bool | None = None  # None if there was no second try.
    redone: bool = False  # It was a mistake, and on a later visit the first try was right.

    @property
    def mastered(self) -> bool:
        return bool(self.right) or self.redone

    @property
    def pending(self) -> bool:
        return self.right is None and not self.revealed

    @property
    def second_try_open(self) -> bool:
        """The first try was wrong, and the student has not seen the answer."""
        return self.right is False and not (self.expected or self.revealed or self.second_given)

    def updated(self, new: "Answer") -> "Answer":
        """What is known stays as it is. A newer copy of the same answer can only add to it."""
        changes: dict[str, Any] = {"redone": self.redone or new.redone}
        if new.value == self.value and (self.value is not None or new.revealed == self.revealed):
            if self.right is None:
                return new
            changes["expected"] = self.expected or new.expected
            if self.second_try_open:
                later = "revealed", "second_given", "second_value", "second_right"
                changes |= {key: getattr(new, key) for key in later}
        return self.edit(changes)


class Record(Settings):
    title: str = ""
    step: int = Field(default=0, ge=0)
    step_id: int | None = None  # As in an answer.
    finished: bool = False
    answers: tuple[Answer, ...] = ()

    def answer_to(self, lesson: Lesson, index: int) -> Answer | None:
        step, wanted = lesson.steps[index], identity(lesson, index)
        if step.question is None:
            return None
        by_id = (each for each in self.answers if step.id == _id_of(each))
        by_words = (
            each for each in self.answers if each.identity == wanted and each.setup in ("", setup(step))
        )
        return next(by_id, None) or next(by_words, None)

    def place_in(self, lesson: Lesson) -> int:
        """The step to carry on from, though others may have been put in before it."""
        ids = [step.id for step in lesson.steps]
        if self.step and _id_of(self) in ids:
            return ids.index(_id_of(self))
        return min(self.step, len(ids) - 1)

    def with_answer(self, new: Answer) -> "Record":
        answers = {(answer.identity, answer.setup): answer for answer in self.answers}
        key = new.identity, new.setup
        answers[key] = answers[key].updated(new) if key in answers else new
        return self.edit({"answers": tuple(answers.values())})


class Progress(Settings):
    format: int = Field(default=FORMAT, le=FORMAT)
    lessons: dict[str, Record] = Field(default_factory=dict)

    def with_records(self, records: Mapping[str, Record]) -> "Progress":
        lessons = dict(self.lessons)
        for key, record in records.items():
            kept = reduce(Record.with_answer, record.answers, lessons.get(key, Record()))
            lessons[key] = record.edit(
                {"answers": kept.answers, "finished": record.finished or kept.finished}
            )
        return Progress(lessons=lessons)


@dataclass(frozen=True)
class Standing:
    """A student's progress and score in one lesson. Steps are counted from 0."""

    steps: int
    step: int
    started: bool
    finished: bool
    questions: int
    first_try: int  # The score: how many were right at the first try.
    second_try: int
    wrong: int
    revealed: int
    mistakes: tuple[int, ...]  # The steps that were not right at the first try, and have not been redone.

    @property
    def answered(self) -> int:
        return self.first_try + self.second_try + self.wrong + self.revealed

    @property
    def weak(self) -> bool:
        return self.answered - len(self.mistakes) < WEAK_BELOW * self.answered


def standing(lesson: Lesson, record: Record) -> Standing:
    answers = {
        index: record.answer_to(lesson, index) for index, step in enumerate(lesson.steps) if step.question
    }
    marked = {index: answer for index, answer in answers.items() if answer and not answer.pending}
    missed = [answer for answer in marked.values() if not answer.right and not answer.revealed]
    return Standing(
        steps=len(lesson.steps),
        step=record.place_in(lesson),
        started=bool(record.step or record.answers or record.finished),
        finished=record.finished,
        questions=len(answers),
        first_try=sum(bool(answer.right) for answer in marked.values()),
        second_try=sum(bool(answer.second_right) for answer in missed),
        wrong=sum(not answer.second_right for answer in missed),
        revealed=sum(answer.revealed for answer in marked.values()),
        mistakes=tuple(index for index, answer in marked.items() if not answer.mastered),
    )


def standings(progress: Progress) -> dict[str, Standing]:
    """For each lesson of the course, by name and in order."""
    return {name: standing(shipped_lesson(name), progress.lessons.get(name, Record())) for name in course()}


def step_id(lesson: Lesson, index: int) -> int | None:
    return (lesson.steps[index].id or NO_ID) if any(step.id for step in lesson.steps) else None


def _id_of(kept: Answer | Record) -> int:
    return kept.step + 1 if kept.step_id is None else kept.step_id


def identity(lesson: Lesson, index: int) -> str:
    """A question that comes again in the same words, on another scene, is numbered."""
    texts = [f"{step.title}\n{step.question.ask if step.question else ''}" for step in lesson.steps]
    repeats = texts[:index].count(texts[index])
    return f"{texts[index]}\n{repeats + 1}" if repeats else texts[index]


def setup(step: Step) -> str:
    """A checksum of the settings, which survives a move of the lesson's folder."""
    settings = step.ending().model_dump(exclude_defaults=True, exclude={"view", "title", "note"})
    return f"{zlib.crc32(json.dumps(settings, default=lambda path: path.name).encode()):08x}"


def _path() -> Path:
    return preferences.home() / "progress.json"


def load(warn: Callable[[str], None] = logging.warning) -> Progress:
    """A damaged file is renamed, so that it is not lost and does not stand in the way of new answers."""
    path = _path()
    try:
        try:
            return Progress.model_validate(json.loads(path.read_bytes()))
        except (ValueError, RecursionError):
            kept = path.rename(path.with_stem(f"progress-damaged-{time.strftime('%Y-%m-%d-%H%M%S')}"))
    except (FileNotFoundError, NotADirectoryError):
        return Progress()
    except OSError as error:
        raise Refusal(_("Cannot read {file}: {reason}.").format(file=path, reason=error.strerror)) from None
    message = _(
        "Your earlier progress could not be read, so it has been kept as {file}. New answers are recorded."
    )
    warn(message.format(file=kept))
    return Progress()


class ProgressFile:
    """One window's use of the file. What could not be written is remembered, and tried again."""

    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn = warn
        self._unwritten = Progress()

    def read(self) -> Progress:
        try:
            return load(self._warn).with_records(self._unwritten.lessons)
        except Refusal as refusal:
            self._warn(refusal.message)
            return self._unwritten

    def keep(self, key: str, record: Record) -> None:
        """The file is read again first, since another window may have written to it."""
        first_failure = not self._unwritten.lessons
        self._unwritten = self._unwritten.with_records({key: record})
        try:
            progress = load(self._warn).with_records(self._unwritten.lessons)
            preferences.make_home()
            write_atomically(_path(), json.dumps(progress.model_dump(), indent=1).encode())
        except Refusal as refusal:
            if first_failure:
                advice = _(
                    "Your answers are not being recorded. Use Lessons ▸ Save my answers before you quit."
                )
                self._warn(f"{advice} {refusal.message}")
        else:
            self._unwritten = Progress()


def answers_table(progress: Progress) -> Mapping[str, Sequence[Any]]:
    rows = [(record, answer) for record in progress.lessons.values() for answer in record.answers]
    return {
        _("Lesson"): [_(record.title) for record, _answer in rows],
        _("Step"): [answer.step + 1 for _record, answer in rows],
        _("Question"): [answer.question for _record, answer in rows],
        _("Your answer"): [answer.given for _record, answer in rows],
        _("The answer"): [answer.expected for _record, answer in rows],
        _("Right"): [
            "" if answer.right is None and not answer.revealed else int(bool(answer.right))
            for _record, answer in rows
        ],
        _("Revealed"): [int(answer.revealed) for _record, answer in rows],
        _("Second try"): [answer.second_given for _record, answer in rows],
        _("Right at the second try"): [
            "" if answer.second_right is None else int(answer.second_right) for _record, answer in rows
        ],
        _("Right when redone"): [int(answer.redone) for _record, answer in rows],
    }
