"""How far the student has come in each lesson, and what they answered."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import Field

from app import preferences
from compute.errors import Refusal
from compute.files import read_text, write_atomically
from compute.i18n import _
from compute.scenes.base import FORMAT, Settings
from compute.scenes.lesson import Lesson


class Answer(Settings):
    step: int
    identity: str  # The question as written, so that an answer survives the reordering of steps.
    question: str
    given: str
    expected: str
    right: bool


class Record(Settings):
    title: str = ""
    step: int = Field(default=0, ge=0)
    finished: bool = False
    answers: tuple[Answer, ...] = ()

    def answer_to(self, lesson: Lesson, index: int) -> Answer | None:
        wanted = identity(lesson, index)
        return next((each for each in self.answers if each.identity == wanted), None)


class Progress(Settings):
    format: int = Field(default=FORMAT, le=FORMAT)
    lessons: dict[str, Record] = Field(default_factory=dict)


def identity(lesson: Lesson, index: int) -> str:
    """A question that comes again in the same words, on another scene, is numbered."""
    texts = [f"{step.title}\n{step.question.ask if step.question else ''}" for step in lesson.steps]
    repeats = texts[:index].count(texts[index])
    return f"{texts[index]}\n{repeats + 1}" if repeats else texts[index]


def _path() -> Path:
    return preferences.home() / "progress.json"


def load() -> Progress:
    if not _path().exists():
        return Progress()
    try:
        return Progress.model_validate_json(read_text(_path(), 20_000_000))
    except ValueError:
        message = _("Your progress in {file} cannot be read. It has been left as it is.")
        raise Refusal(message.format(file=_path())) from None


def keep(key: str, record: Record) -> None:
    """The file is read again first, since another window may have written to it."""
    lessons = load().lessons
    kept = lessons.get(key, Record())
    known = {answer.identity for answer in kept.answers}
    answers = *kept.answers, *(answer for answer in record.answers if answer.identity not in known)
    record = record.edit({"answers": answers, "finished": record.finished or kept.finished})
    progress = Progress(lessons={**lessons, key: record})
    preferences.make_home()
    write_atomically(_path(), progress.model_dump_json(indent=1).encode())


def answers_table(progress: Progress) -> Mapping[str, Sequence[Any]]:
    rows = [(record, answer) for record in progress.lessons.values() for answer in record.answers]
    return {
        _("Lesson"): [_(record.title) for record, _answer in rows],
        _("Step"): [answer.step + 1 for _record, answer in rows],
        _("Question"): [answer.question for _record, answer in rows],
        _("Your answer"): [answer.given for _record, answer in rows],
        _("The answer"): [answer.expected for _record, answer in rows],
        _("Right"): [int(answer.right) for _record, answer in rows],
    }
