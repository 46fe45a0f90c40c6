"""The edits that change several keys of a step together."""

from contextlib import suppress
from typing import Any

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.scene import Scene
from compute.lessons.focus import Focus
from compute.lessons.lesson import Choice, Question, Step
from compute.lessons.marking import PLACEHOLDER, broken_rules, differences
from compute.lessons.ranges import check_ranges

Changes = dict[str, Any]
POINT_SHARE = 0.08  # Of the map's longer side: how near a click must be.


def playing(step: Step, on: bool) -> Changes:
    """Up to the frame that the step shows, or all the way if that is the first."""
    if on:
        return {"play": (0, step.scene.view.frame or -1), "scene": step.scene.edit({"view.frame": None})}
    assert step.play
    return {"play": None, "scene": step.scene.at(step.last_frame)}


def playing_like(asked: Step, scene: Scene) -> Changes:
    """An open question holds its run at the start. So a copy of its `scene` has to play that run."""
    ending = asked.ending()
    if not asked.play or (ending.lab, ending.view.name) != (scene.lab, scene.view.name):
        return {}
    return {"play": asked.play, "scene": scene.edit({"view.frame": None})}


def asking(step: Step, old: Question | None, kind: str, is_still: bool) -> Changes:
    """For a new question, or another kind of one. The words that every kind has are kept.

    A picture that `is_still` has no earlier frame to ask at, so it may show the number that is asked for.
    """
    kept = {key: getattr(old, key) for key in ("ask", "reason", "hint", "worth")} if old else {}
    new: Changes = {"kind": kind, **kept}
    changes: Changes = {"question": None}
    if kind == "challenge":
        changes |= playing(step, False) if step.play else {}
    elif old is None and step.scene.view.frame != 0 and not step.play:
        # The step's own picture shows the answer, so ask at the first frame and then play.
        changes |= playing(step, True)
        if PLACEHOLDER.search(step.text):  # It is read before the run, whose numbers it quotes.
            changes["text"], new["reason"] = "", step.text
    if kind == "choice":
        new["choices"] = Choice(text=""), Choice(text="")
    elif kind == "number":
        new |= {"within": 1e-6, "cover": is_still and not step.reveal}
    elif kind == "point":
        sides = getattr(step.scene, "domain", None) or ((0, 1),)
        new["within"] = float(f"{POINT_SHARE * max(high - low for low, high in sides):.2g}")
    return {f"question.{key}": value for key, value in new.items()} | changes


def not_asking(step: Step, old: Question) -> Changes:
    text = "\n".join(filter(None, (step.text, old.reason)))
    return {"text": text, "question": None, "unfinished": None, "reveal": None, "after": None}


def asking_for(question: Question, name: str, label: str, old_label: str) -> Changes:
    """The question is worded for the fact, unless the writer has worded it."""
    wording = _("Predict this: {fact}.")
    own = question.ask.strip() and question.ask != wording.format(fact=old_label)
    ask = question.ask if own else wording.format(fact=label)
    return {"question.fact": name, "question.place": None, "question.ask": ask}


def showing(step: Step, scene: Scene) -> Changes:
    """For another scene, with as much of the step's staging as still suits it."""
    if (scene.lab, scene.view.name) != (step.scene.lab, step.scene.view.name):
        return {"scene": scene, "reveal": None, "play": None, "after": None, "vary": {}, **dict(Focus())}
    if step.play:
        scene = scene.edit({"view.frame": step.scene.view.frame})
    reveal, vary = None, {}
    if step.reveal:
        with suppress(Refusal, LookupError, AttributeError):  # What it changed may be gone.
            reveal = scene.edit({key: step.reveal.get(key) for key in differences(step.scene, step.reveal)})
    for key, ends in step.vary.items():
        with suppress(Refusal):
            check_ranges({key: ends}, scene)
            vary[key] = ends
    return {"scene": scene, "reveal": reveal, "vary": vary}


def revealing(step: Step, question: Question | None, scene: Scene) -> Changes:
    """Whatever a challenge's solution changes, students are free to change."""
    changes: Changes = {"reveal": scene}
    if question and question.kind == "challenge":
        if scene.lab != step.scene.lab:
            raise Refusal(_("The solution must be in the same lab as the step."))
        changed = broken_rules(step.model_copy(update={"question": question}), scene)
        keys = (key if _is_setting(step.scene, key) else key.rpartition(".")[0] for key in changed)
        changes["question.free"] = tuple(dict.fromkeys((*question.free, *keys)))
    return changes


def _is_setting(scene: Scene, key: str) -> bool:
    """One number of a list, such as the start's x, is not: the list is."""
    return not (key.rpartition(".")[2].isdecimal() and isinstance(scene.get(key), int | float))
