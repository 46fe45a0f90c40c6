"""Tries a lesson's variants before it is handed out, and says which cannot be solved."""

import itertools
import math
from collections.abc import Generator, Iterator

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.jobs import JobHandle, Update
from compute.homework import answers
from compute.homework.runs import Runs, pausing
from compute.homework.students_copy import give_aways
from compute.homework.variants import Values, drawn_values, possible_values, with_values, written_values
from compute.lessons import marking
from compute.lessons.lesson import Lesson, Step

MOST_TRIED = 200  # Variants of one step. One range alone has no more values, unless it is wide.
MOST_SECONDS = 10.0

WARNINGS = JobHandle[list[str]]("warnings", "compute.homework.checks:warnings")


def _trials(step: Step) -> list[Values]:
    """The corners of the ranges, where trouble is likeliest, then all the others or a sample of them."""
    possible = possible_values(step)
    ends = ((values[0], values[-1]) for values in possible.values())
    trials = list(itertools.islice(itertools.product(*ends), MOST_TRIED // 4))
    trials += (tuple(drawn_values("", step, str(student)).values()) for student in range(MOST_TRIED))
    if math.prod(map(len, possible.values())) <= MOST_TRIED:
        trials += itertools.product(*possible.values())
    return [dict(zip(possible, each, strict=True)) for each in list(dict.fromkeys(trials))[:MOST_TRIED]]


def _fault(step: Step, runs: Runs, varied: bool) -> Generator[None, None, str]:
    question = step.question
    opening = yield from runs.facts(step.opening() if question else step.ending())
    for text in (step.text, *([question.ask, *(each.text for each in question.choices)] if question else [])):
        marking.filled(text, opening)
    facts = yield from runs.facts(step.ending())
    if question and question.kind == "challenge":
        if marking.hold(question.goals, (yield from runs.facts(answers.judged(step, step.scene)))):
            return _("The challenge is already solved at the start.")
        if step.reveal is None:
            return _("The challenge has no solution to try.")
        if not marking.hold(question.goals, facts):
            return _("Your solution misses the goals.")
    elif question and not answers.has_answer(step, facts):
        return (
            _("No choice is right.") if question.kind == "choice" else _("The answer is not a finite number.")
        )
    elif question and question.kind == "number" and varied:
        value = facts[question.fact].value
        if isinstance(value, float) and 0 < abs(value) <= question.within:
            return _("The answer is smaller than the difference that you allow, so 0 counts as right.")
    return "" if marking.hold(step.claims, facts) else _("A claim of the step does not hold.")


def _try_step(step: Step) -> Generator[None, None, list[str]]:
    runs, tried = Runs(), 0
    faults: dict[str, list[Values]] = {}
    trials = _trials(step)
    for values in trials:
        try:
            fault = yield from _fault(with_values(step, values), runs, bool(values))
        except Refusal as refusal:
            fault = str(refusal)
        faults.setdefault(fault, []).append(values)
        tried += 1
        yield
        if runs.seconds > MOST_SECONDS:
            break
    faults.pop("", None)
    if not step.vary:
        return list(faults)
    count = _("This is so for {count} of the {tried} variants that were tried, such as {values}.")
    lines = [
        f"{fault} {count.format(count=len(found), tried=tried, values=written_values(step.scene, found[0]))}"
        for fault, found in faults.items()
    ]
    if tried < len(trials):
        lines.append(
            _("Its run is slow, so the number of variants tried was only {tried}.").format(tried=tried)
        )
    return lines


def warnings(lesson: Lesson) -> Iterator[Update[list[str]]]:
    found = []
    if not lesson.title.strip():
        found.append(_("The lesson has no title, so its hand-ins cannot be told from another lesson's."))
    for number, step in enumerate(lesson.steps, 1):
        if step.unfinished:
            reason = _("Its question is not finished, so students will not get it.")
        elif step.question and step.question.cover:
            reason = _("Its picture stays hidden in homework, so its words must give all that students need.")
        else:
            continue
        found.append(_("Step {number}: {reason}").format(number=number, reason=reason))
    steps = [(number, step) for number, step in enumerate(lesson.steps, 1) if step.question or step.vary]
    for done, (number, step) in enumerate(steps):
        for line in (yield from pausing(_try_step(step), Update(progress=done / len(steps)))):
            found.append(_("Step {number}: {reason}").format(number=number, reason=line))
    yield Update(found + give_aways(lesson))
