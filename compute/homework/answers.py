"""Answers as a hand-in writes them: a choice from 1, a number, a point, or a challenge's changes."""

import math
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.scene import Scene, Settings
from compute.homework.hand_in import whole_number
from compute.homework.variants import plain
from compute.lessons import marking
from compute.lessons.lesson import Question, Step
from compute.lessons.marking import LOOKS, Given, differences, is_within
from compute.lessons.named_files import named_paths
from compute.lessons.ranges import dotted_keys

MAX_CHANGES = 1000
ABSENT: dict[str, Any] = {}  # TOML has no null, so this switches off a table such as `lookahead`.


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e308


def read_given(question: Question, value: Any) -> Given:
    """As `marking.is_right` takes it. Text is read as the answer field would read it."""
    if question.kind == "choice":
        letters = list(marking.LETTERS.lower())
        is_letter = isinstance(value, str) and plain(value) in letters
        number = letters.index(plain(value)) + 1 if is_letter else whole_number(value)
        if number is None or not 1 <= number <= len(question.choices):
            raise Refusal(_("The answer is not one of the choices."))
        return number - 1
    if isinstance(value, str):
        return marking.read_answer(question, value.strip()[:200])
    if question.kind == "number":
        if not _is_number(value):
            raise Refusal(_("The answer is not a number."))
        return float(value)
    if not (isinstance(value, list | tuple) and len(value) == 2 and all(map(_is_number, value))):
        raise Refusal(_("The answer is not a point."))
    return float(value[0]), float(value[1])


def written_given(question: Question, given: Given) -> Any:
    return given + 1 if question.kind == "choice" and isinstance(given, int) else given


def attempt(step: Step, changes: Any) -> Scene:
    """The challenge's scene with a student's changes, which may touch only its free keys and no file."""
    assert step.question is not None
    if not isinstance(changes, dict) or len(changes := dotted_keys(changes)) > MAX_CHANGES:
        raise Refusal(_("The answer is not a table of settings."))
    free = marking.free_keys(step.question)
    wanted = {
        key: value
        for key, value in _values(changes).items()
        if is_within(key, free) or not is_within(key, LOOKS)  # Another frame or racer has other facts.
    }
    try:
        scene = step.scene.edit(wanted, Path.cwd())  # With a folder, another computer's files are refused.
    except Refusal:
        raise
    except (LookupError, ValueError, TypeError, OverflowError):
        raise Refusal(_("The answer names a setting that the scene does not have.")) from None
    if broken := marking.broken_rules(step, scene):
        raise Refusal(_("The answer changes {key}, which the challenge keeps fixed.").format(key=broken[0]))
    if not set(named_paths(scene)) <= set(named_paths(step.scene)):
        raise Refusal(_("The answer uses a file that is not part of the homework."))
    return scene


def judged(step: Step, scene: Scene) -> Scene:
    """At the frame where the lecturer's own solution is judged."""
    assert step.question is not None
    frame = step.ending().view.frame
    return scene if frame is None or is_within("view.frame", step.question.free) else scene.at(frame)


def _as_toml(value: Any) -> Any:
    if isinstance(value, Settings | dict):
        return {key: _as_toml(inner) for key, inner in dict(value).items() if inner is not None}
    if isinstance(value, tuple):
        return [_as_toml(inner) for inner in value]
    return str(value) if isinstance(value, Path) else value


def _free_changes(step: Step, start: Scene, scene: Scene) -> Mapping[str, Any]:
    assert step.question is not None
    changes, free = {}, marking.free_keys(step.question)
    for key in differences(start, scene):
        if is_within(key, free):
            with suppress(KeyError):  # A setting that the typed rule no longer has does no harm.
                changes[key] = ABSENT if (value := scene.get(key)) is None else _as_toml(value)
    return changes


def changes_made(step: Step, scene: Scene) -> dict[str, Any]:
    """What `attempt` needs to give this scene again."""
    changes = dict(_free_changes(step, step.scene, scene))
    # Another optimizer brings its own defaults, which the student may have changed back.
    with suppress(Refusal):
        changes |= _free_changes(step, step.scene.edit(_values(changes)), scene)
    attempt(step, changes)
    return changes


def _values(changes: Mapping[str, Any]) -> dict[str, Any]:
    return {key: None if value == ABSENT else value for key, value in changes.items()}


def has_answer(step: Step, facts: marking.Facts) -> bool:
    """Whether any answer to a choice, number or point would be right."""
    assert step.question is not None
    right_choices = marking.outcome(step, facts).right_choices
    if step.question.kind == "choice":
        return bool(right_choices)
    value: Any = step.question.place or facts[step.question.fact].value
    return all(map(math.isfinite, value if isinstance(value, tuple) else [value]))
