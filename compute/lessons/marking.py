"""Fills a lesson's text with the run's numbers, and marks answers against them."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from compute.core.errors import Refusal, suggestion
from compute.core.facts import Fact
from compute.core.i18n import N_, _
from compute.core.numbers import shown, shown_pair, typed
from compute.core.scene import Scene, Settings
from compute.lessons.lesson import Condition, Question, Step

Facts = Mapping[str, Fact]
Given = int | float | tuple[float, float]  # A choice's index, a number or a point.

PLACEHOLDER = re.compile(r"\[\[(\w+)(?::([1-9]?)(%?))?\]\]")
LETTERS = "ABCDE"
LOOKS = "view", "title", "note", "domain"  # Keys that only change how a scene looks.


def _value(facts: Facts, name: str) -> Any:
    if name not in facts:
        message = _("The lesson uses “{name}”, which this view does not have.").format(name=name)
        raise Refusal(message + " " + suggestion(name, facts))
    return facts[name].value


def _number(facts: Facts, name: str | float) -> float:
    value = _value(facts, name) if isinstance(name, str) else name
    if isinstance(value, str | tuple):
        raise Refusal(_("The lesson takes “{name}” for a number, which it is not.").format(name=name))
    return value


def written(value: Any, figures: int = 3, percent: bool = False) -> str:
    if isinstance(value, str):
        return _(value)
    if isinstance(value, tuple):
        x, y = (0.0 if abs(part) < 1e-6 * math.hypot(*value) else part for part in value)
        return shown_pair((x, y), figures)
    if percent:
        return shown(100 * value, figures) + "%"
    return f"{value:,}".replace("-", "−") if isinstance(value, int) else shown(value, figures)


def written_answer(question: Question, value: Any) -> str:
    """As a percentage, if the question's reason writes its fact as one."""
    percent = any(
        name == question.fact and sign for name, _figures, sign in PLACEHOLDER.findall(question.reason)
    )
    return written(value, 3 if percent else 4, percent)


def filled(text: str, facts: Facts | None) -> str:
    """Translated, with each [[fact]], [[fact:figures]] or [[fact:%]] filled in, or "…" until known."""

    def fill(match: re.Match[str]) -> str:
        if facts is None:
            return "…"
        return written(_value(facts, match[1]), int(match[2] or 3), bool(match[3]))

    return PLACEHOLDER.sub(fill, _(text))


def hold(conditions: Iterable[Condition], facts: Facts) -> bool:
    return all(
        (each.equals is None or _value(facts, each.fact) == each.equals)
        and (each.at_least is None or _number(facts, each.fact) >= _number(facts, each.at_least))
        and (each.below is None or _number(facts, each.fact) < _number(facts, each.below))
        for each in conditions
    )


@dataclass(frozen=True)
class Outcome:
    """What the finished run says."""

    answer: str = ""
    right_choices: tuple[int, ...] = ()
    as_written: bool = True  # Whether the run bears out the step's text.


def outcome(step: Step, facts: Facts) -> Outcome:
    question, claimed = step.question, hold(step.claims, facts)
    if question is None:
        return Outcome(as_written=claimed)
    if question.sealed:
        raise Refusal(_("This is a students' copy, so it holds no answers."))
    if question.kind == "challenge":
        return Outcome(as_written=claimed and (step.reveal is None or hold(question.goals, facts)))
    if question.kind == "number":
        return Outcome(written_answer(question, _number(facts, question.fact)), as_written=claimed)
    if question.kind == "point":
        if not isinstance(point := question.place or _value(facts, question.fact), tuple):
            raise Refusal(
                _("The lesson takes “{name}” for a point, which it is not.").format(name=question.fact)
            )
        return Outcome(written(point), as_written=claimed)
    choices = question.choices
    right = tuple(
        i for i, each in enumerate(choices) if (hold(each.when, facts) if each.when else each.correct)
    )
    expected = tuple(i for i, each in enumerate(choices) if each.correct)
    answer = "; ".join(f"{LETTERS[i]}. {filled(choices[i].text, facts)}" for i in right)
    return Outcome(answer or _("None of these."), right, claimed and bool(right) and expected in ((), right))


def is_right(step: Step, given: Any, facts: Facts) -> bool:
    question = step.question
    assert question is not None
    if question.kind == "choice":
        return given in outcome(step, facts).right_choices
    if question.kind == "point":
        return math.dist(given, question.place or _value(facts, question.fact)) <= question.within
    return _is_near(question, given, _value(facts, question.fact))


def _is_near(question: Question, given: float, value: float) -> bool:
    return math.isfinite(value) and abs(given - value) <= max(
        question.within, question.tolerance * abs(value)
    )


def hint_for(step: Step, given: Any, facts: Facts) -> str:
    """For a wrong answer, as the lesson has it: the hint for that mistake, or else the question's own."""
    question = step.question
    assert question is not None
    if question.kind == "choice":
        return question.choices[given].hint or question.hint
    if question.kind == "point":
        return question.hint
    slips = sorted(
        (abs(given - (value := _number(facts, each.value))), value, each.hint) for each in question.slips
    )
    if hint := next((hint for _gap, value, hint in slips if _is_near(question, given, value)), question.hint):
        return hint
    truth = _number(facts, question.fact)
    if _is_near(question, -given, truth):
        return N_("Check the sign.")
    return N_("Your number is too high.") if given > truth else N_("Your number is too low.")


def fits(question: Question, given: Given | None) -> bool:
    """Whether it is the kind of answer that the question takes, which may have changed since."""
    if question.kind == "choice":
        return isinstance(given, int) and 0 <= given < len(question.choices)
    return isinstance(given, {"number": int | float, "point": tuple, "challenge": ()}[question.kind])


def read_answer(question: Question, text: str) -> Given:
    if question.kind == "number":
        return typed(text[:-1]) / 100 if text.endswith(("%", "％")) else typed(text)
    inside = text.strip("()（）[] ")
    parts = re.split(r"\s*[;；，]\s*|\s+,\s*|,?\s+", inside)
    parts = parts if len(parts) > 1 else inside.split(",")
    if len(parts) != 2:
        raise Refusal(_("Give a point as two numbers, such as 1.5, −2."))
    return typed(parts[0]), typed(parts[1])


def differences(old: Any, new: Any, key: str = "") -> Iterator[str]:
    """The dotted keys at which two scenes differ."""
    if isinstance(old, Settings) and type(old) is type(new):
        for name, value in old:
            yield from differences(value, getattr(new, name), f"{key}{name}.")
    elif isinstance(old, tuple) and isinstance(new, tuple) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{key}{index}.")
    elif isinstance(old, dict) and isinstance(new, dict):
        for name in old | new:
            yield from differences(old.get(name), new.get(name), f"{key}{name}.")
    elif old != new:
        yield key[:-1]


def is_within(key: str, tables: Iterable[str]) -> bool:
    return any(f"{key}.".startswith(f"{each}.") for each in tables)


def free_keys(question: Question) -> tuple[str, ...]:
    free = question.free
    for racer in [key.removesuffix("rule") for key in free if key.endswith(".rule")]:
        free += tuple(
            racer + key for key in ("optimizer", "settings", "name")
        )  # Typing a rule changes these.
    return free


def broken_rules(step: Step, scene: Scene) -> list[str]:
    """The keys that a challenge does not allow to change, and that have changed."""
    assert step.question is not None
    free = *free_keys(step.question), *LOOKS
    return [key for key in differences(step.scene, scene) if not is_within(key, free)]
