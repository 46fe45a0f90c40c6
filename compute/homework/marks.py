"""Marks a class's hand-ins afresh, from the lecturer's own copy and each student's variant."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.jobs import JobHandle, Update
from compute.core.pace import Pace
from compute.homework import answers
from compute.homework.gather import gather
from compute.homework.hand_in import HandIn, edition, one_line
from compute.homework.runs import Runs, TooSlow, pausing
from compute.homework.variants import drawn_values, plain, with_values
from compute.lessons import marking
from compute.lessons.lesson import Lesson, Step

# A challenge is rerun for this many seconds, or this many times as long as the lecturer's solution takes.
PATIENCE_SECONDS, PATIENCE_FACTOR = 10.0, 20


@dataclass
class Student:
    file: str
    hand_in: HandIn
    # By step number. A question that was not answered is absent, and one that could not be marked is None.
    right: dict[int, bool | None] = field(default_factory=dict)


@dataclass
class Marks:
    worth: dict[int, float]  # Of each question, by step number.
    students: list[Student] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)  # A line for each file that was not marked.
    remarks: list[str] = field(default_factory=list)  # On files that were.
    title: str = ""  # The lesson's.

    def score(self, student: Student) -> float:
        return sum(self.worth[number] for number, right in student.right.items() if right)

    def count(self, number: int, right: bool | None) -> int:
        return sum(number in each.right and each.right[number] is right for each in self.students)

    def unanswered(self, number: int) -> int:
        return sum(number not in each.right for each in self.students)

    def table(self) -> dict[str, list[Any]]:
        """The headings are not translated, so that a script or a grade book can rely on them."""

        def tidy(marks: float) -> int | float:
            return int(marks) if (marks := round(float(marks), 9)).is_integer() else marks

        columns: dict[str, list[Any]] = {
            "id": [each.hand_in.id for each in self.students],
            "name": [each.hand_in.name for each in self.students],
            "score": [tidy(self.score(each)) for each in self.students],
            "out_of": [tidy(sum(self.worth.values()))] * len(self.students),
        }
        for number, worth in self.worth.items():
            results = (each.right.get(number, False) for each in self.students)
            columns[f"step_{number}"] = ["" if right is None else tidy(worth * right) for right in results]
        return columns


MARKS = JobHandle[Marks]("marks", "compute.homework.marks:mark")


def _line(file: str, text: str) -> str:
    return one_line(f"{file}: {text}")  # A stranger's text must not act on a terminal.


def _collect(lesson: Lesson, places: Sequence[Path], marks: Marks) -> Iterator[None]:
    by_id: dict[str, list[Student]] = {}
    for found in gather(places):
        if found.hand_in is None:
            marks.left_out.append(_line(found.file, found.problem))
        elif found.hand_in.is_for(lesson):
            by_id.setdefault(plain(found.hand_in.id), []).append(Student(found.file, found.hand_in))
        else:
            message = _("It answers another lesson, “{title}”.").format(title=found.hand_in.lesson[:100])
            marks.left_out.append(_line(found.file, message))
        yield
    for _id, same in sorted(by_id.items()):
        marks.students.append(latest := max(same, key=lambda each: each.hand_in.saved))
        message = _("The id {id} is repeated. Only {file} was marked.")
        message = message.format(id=latest.hand_in.id, file=latest.file)
        marks.left_out += [_line(each.file, message) for each in same if each is not latest]


def _remarks(lesson: Lesson, marks: Marks) -> Iterator[str]:
    if others := [each.file for each in marks.students if each.hand_in.edition not in ("", edition(lesson))]:
        yield one_line(
            _(
                "The questions, their choices or their ranges have changed since some students got their "
                "copy, so check their marks. The first is {file}, and there are {count} in all."
            ).format(file=others[0], count=len(others))
        )
    for student in marks.students:
        yield from (_line(student.file, each) for each in student.hand_in.oddities)
        if strays := sorted(student.hand_in.answers.keys() - marks.worth.keys()):
            message = _("Step {number} has no question, so its answer was passed over.")
            yield _line(student.file, message.format(number=strays[0]))


class _Unmarkable(Exception):
    """Through no fault of the answer, so the lecturer must decide."""


def _judge_challenge(step: Step, given: Any, runs: Runs, patience: float) -> Generator[None, None, bool]:
    assert step.question is not None
    try:
        facts = yield from runs.facts(answers.judged(step, answers.attempt(step, given)), patience)
    except TooSlow:
        raise _Unmarkable(_("The run of this answer took too long, and was stopped.")) from None
    return marking.hold(step.question.goals, facts)


def _judge(step: Step, given: Any, runs: Runs) -> Generator[None, None, bool]:
    assert step.question is not None
    answer = answers.read_given(step.question, given)
    try:
        facts = yield from runs.facts(step.ending())
        solvable = answers.has_answer(step, facts)
    except Refusal as refusal:
        raise _Unmarkable(str(refusal)) from None
    if not solvable:
        raise _Unmarkable(_("This student's question has no right answer."))
    return marking.is_right(step, answer, facts)


def _mark_question(lesson: Lesson, number: int, marks: Marks) -> Iterator[int]:
    """Yields how many students are done, whenever it can pause."""
    step, runs = lesson.steps[number - 1], Runs()
    assert step.question is not None
    try:  # A fault in the lecturer's own copy stops the marking, and is not held against every student.
        marking.outcome(step, (yield from pausing(runs.facts(step.ending()), 0)))
    except Refusal as refusal:
        raise Refusal(_("Step {number}: {reason}").format(number=number, reason=refusal)) from None
    patience = max(PATIENCE_SECONDS, PATIENCE_FACTOR * runs.seconds)
    for done, student in enumerate(marks.students):
        if (given := student.hand_in.answers.get(number)) in (None, "", {}):
            continue
        try:
            own = _variant(step, lesson.title, student.hand_in.id)
            is_challenge = step.question.kind == "challenge"
            judging = (
                _judge_challenge(own, given, runs, patience) if is_challenge else _judge(own, given, runs)
            )
            student.right[number] = yield from pausing(judging, done)
        except (Refusal, _Unmarkable) as error:
            by_hand = isinstance(error, _Unmarkable)
            student.right[number] = None if by_hand else False
            result = _("Mark it by hand.") if by_hand else _("It counts as wrong.")
            reason = _("Step {number}: {reason}").format(number=number, reason=f"{str(error)[:300]} {result}")
            marks.remarks.append(_line(student.file, reason))
        yield done + 1


def _variant(step: Step, title: str, student: str) -> Step:
    try:
        return with_values(step, drawn_values(title, step, student))
    except Refusal as refusal:
        raise _Unmarkable(str(refusal)) from None


def mark(lesson: Lesson, places: Sequence[Path]) -> Iterator[Update[Marks]]:
    worth = {number: step.question.worth for number, step in enumerate(lesson.steps, 1) if step.question}
    marks, pace = Marks(worth, title=lesson.title), Pace()
    for _file in _collect(lesson, places, marks):
        if pace.due():
            yield Update(progress=0)
    marks.remarks += _remarks(lesson, marks)
    for finished, number in enumerate(worth if marks.students else ()):
        for done in _mark_question(lesson, number, marks):
            if pace.due():
                yield Update(progress=0.99 * (finished + done / len(marks.students)) / len(worth))
    yield Update(marks)
