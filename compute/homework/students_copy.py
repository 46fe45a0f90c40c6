"""The copy of a lesson that students get. It is built from what is allowed, so a new key cannot leak."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from compute.core.errors import Refusal
from compute.core.files import suffix_of
from compute.core.i18n import _
from compute.core.scene import Scene, Settings
from compute.labs.registry import BOARD
from compute.labs.storage import SUFFIX
from compute.lessons.lesson import Lesson, Step, load, save_lesson
from compute.lessons.marking import LOOKS, differences, is_within

LESSON_KEYS = "format", "title", "summary"
STEP_KEYS = "id", "title", "text", "enlarge", "hide", "point", "beside", "vary"
PLAY_KEYS = "play", "by_click"  # Only of a step that asks nothing.
QUESTION_KEYS = "kind", "ask", "cover", "worth"


def check_lecturers_copy(lesson: Lesson, file: str) -> None:
    if lesson.homework:
        message = _("{file} is the students' copy, which holds no answers. Use your own copy of the lesson.")
        raise Refusal(message.format(file=file))
    if not any(step.question for step in lesson.steps):
        raise Refusal(_("{file} has no questions, so there is nothing to mark.").format(file=file))


def _allowed(settings: Settings, keys: tuple[str, ...]) -> dict[str, Any]:
    return {key: value for key in keys if (value := getattr(settings, key)) not in (None, "", (), {})}


def _question(step: Step) -> dict[str, Any]:
    question = step.question
    assert question is not None
    table = _allowed(question, QUESTION_KEYS) | {"sealed": True}
    if question.kind == "choice":
        table["choices"] = [{"text": choice.text} for choice in question.choices]
    elif question.kind == "challenge":
        table["free"] = question.free
    elif step.withheld:
        table["fact"] = step.withheld  # The picture would otherwise print the answer.
    return table


def _same_problem(one: Scene, other: Scene) -> bool:
    return all(getattr(one, key, None) == getattr(other, key, None) for key in ("lab", "formula", "data"))


def _inherited(lesson: Lesson) -> Iterator[tuple[int, int, list[str]]]:
    """A question, a later step that carries on from its answer's scene, and the keys that it carries."""
    for asked, step in enumerate(lesson.steps):
        if not (step.question and step.reveal and step.reveal.lab == step.scene.lab):
            continue
        keys = [key for key in differences(step.scene, step.reveal) if not is_within(key, LOOKS)]
        for index, later in enumerate(lesson.steps[asked + 1 :], asked + 1):
            if later.scene.lab == BOARD.name:
                continue
            if not _same_problem(later.scene, step.reveal):
                break
            if not (keys := [key for key in keys if _agree(later.scene, step.reveal, key)]):
                break
            yield asked, index, keys


def _agree(one: Scene, other: Scene, key: str) -> bool:
    try:
        return one.get(key) == other.get(key)
    except (LookupError, AttributeError):
        return False


def _put_back(scene: Scene, before: Scene, keys: list[str]) -> Scene:
    try:
        return scene.edit({key: before.get(key) for key in keys})
    except (Refusal, LookupError):  # The old values do not suit what the step has changed since.
        return before


def students_copy(lesson: Lesson) -> Lesson:
    scenes = [step.opening() if step.question else step.scene for step in lesson.steps]
    for asked, index, keys in reversed(list(_inherited(lesson))):
        earlier = lesson.steps[asked]
        assert earlier.question is not None
        if lesson.steps[index].question is None:
            scenes[index] = _put_back(scenes[index], earlier.scene, keys)
        elif earlier.question.kind == "challenge" and earlier.question.worth:
            # With other settings it would be another question, so only its author can mend it.
            message = _(
                "Step {number} starts from the solution of the challenge in step {challenge}, which students "
                "would see. Give it another value of {keys}, or make that challenge worth 0."
            )
            raise Refusal(message.format(number=index + 1, challenge=asked + 1, keys=", ".join(keys)))
    steps = []
    for step, scene in zip(lesson.steps, scenes, strict=True):
        table = _allowed(step, STEP_KEYS) | {"scene": scene.edit({"title": "", "note": ""})}
        steps.append(table | ({"question": _question(step)} if step.question else _allowed(step, PLAY_KEYS)))
    return Lesson.parse(_allowed(lesson, LESSON_KEYS) | {"homework": True, "steps": steps})


def _shows_ending(later: Step, step: Step) -> bool:
    """Whether the later step's picture is the one that answers the question."""
    shown, answer = later.opening() if later.question else later.ending(), step.ending()
    if (shown.lab, later.vary) != (answer.lab, step.vary) or any(
        not is_within(key, LOOKS) for key in differences(shown, answer)
    ):
        return False
    if shown.view.frame is None or answer.view.frame is None:
        return shown.view.frame is None
    return shown.view.frame >= answer.view.frame


def give_aways(lesson: Lesson) -> list[str]:
    """Warnings of later steps that may tell an answer. Only their author can judge their words."""
    found: dict[int, str] = {}
    for asked, index, _keys in _inherited(lesson):
        if lesson.steps[index].question is None:
            found[index] = _(
                "Step {number} carries on from the answer to step {question}. Students get it with the "
                "settings from before that answer. Check that its text still fits and gives nothing away."
            ).format(number=index + 1, question=asked + 1)
    for asked, step in enumerate(lesson.steps[:-1]):
        hidden = step.question and (step.question.cover or step.withheld or step.opening() != step.ending())
        if hidden and asked + 1 not in found and _shows_ending(lesson.steps[asked + 1], step):
            found[asked + 1] = _(
                "Step {number} shows the run that step {question} asks about. "
                "Check that its picture and its text give nothing away."
            ).format(number=asked + 2, question=asked + 1)
    return [found[index] for index in sorted(found)]


def save_students_copy(lesson: Lesson, path: Path) -> None:
    """No lesson that holds answers is ever replaced, whichever name or link leads to it."""
    suffix_of(path, SUFFIX, ".toml")
    if path.is_file() and path.stat().st_size and not _is_students_copy(path):
        message = _("{file} is not a students' copy, so it was not replaced. Choose another name.")
        raise Refusal(message.format(file=path.name))
    save_lesson(students_copy(lesson), path)


def _is_students_copy(path: Path) -> bool:
    with suppress(Refusal):
        return isinstance(loaded := load(path), Lesson) and loaded.homework
    return False
