"""What the editor's lists offer: facts, the words that a fact can be, settings and the course's steps."""

import re
from collections.abc import Iterable, Iterator
from types import UnionType

from app.lessons.editor.picker import Entry
from app.lessons.editor.words import words_of
from app.view.controls import Control
from compute.core.i18n import N_, _
from compute.core.scene import Scene
from compute.lessons.lesson import course, shipped_lesson
from compute.lessons.marking import Facts, written
from compute.optimizers.dials import DIALS, dial_of
from compute.optimizers.names import names_of
from compute.optimizers.racer import Racer

Kinds = type | UnionType
NUMBER, ANYTHING = int | float, object
_DRAGGED = {"start": N_("the start"), "probe": N_("the probe's position")}
_OF_A_RACER = {"optimizer": N_("Optimizer"), "schedule": N_("Schedule"), "rule": N_("Update rule")}


def facts_of(facts: Facts | None, kinds: Kinds = ANYTHING) -> list[Entry]:
    """Those that share a subject, which their labels name before a colon, stand together."""
    general, by_subject = [], []
    facts = facts or {}
    for name, fact in facts.items():
        if not isinstance(fact.value, kinds):
            continue
        reading = reading_of(name, facts)
        if parts := re.fullmatch(r"(.+?)(?:: |：)(.+)", fact.label):
            by_subject.append(Entry(parts[1], parts[2], reading, name))
        else:
            others = _("Verdicts") if isinstance(fact.value, str) else _("Points and vectors")
            group = _("Numbers") if isinstance(fact.value, NUMBER) else others
            general.append(Entry(group, fact.label, reading, name))
    return general + by_subject


def words_for(name: str, facts: Facts) -> list[Entry]:
    fact = facts[name]
    words = words_of(name, facts) or {str(fact.value): written(fact.value)}
    return [
        Entry(fact.label, text, _("now") if word == fact.value else "", word) for word, text in words.items()
    ]


def reading_of(name: str, facts: Facts) -> str:
    value = facts[name].value
    return words_of(name, facts).get(str(value)) or written(value, 4)


def settings_of(scene: Scene, controls: Iterable[Control]) -> list[Entry]:
    """By the names that their controls have. Only one optimizer has controls at a time."""
    racers = {key: value for key, value in scene if isinstance(value, Racer)}
    racers |= {f"racers.{index}": racer for index, racer in enumerate(getattr(scene, "racers", ()))}
    titles = {key: _(title) for key, title in _DRAGGED.items() if hasattr(scene, key)}
    for control in controls:
        title = control.title.text() or control.accessibleName()
        if title and control.key and not control.key.startswith(("view.", *(f"{key}." for key in racers))):
            titles[control.key] = title
    entries = [Entry(_("Settings"), title, _reading(scene, key), key) for key, title in titles.items()]
    for (key, racer), name in zip(racers.items(), names_of(list(racers.values())), strict=True):
        titles = {each: _(title) for each, title in _OF_A_RACER.items()}
        for each in racer.keys_read:
            if dial := dial_of(each):
                titles[each] = _(dial.title) if each in DIALS else dial.title
        entries.append(Entry(name, _("all its settings"), "", key))
        entries += [
            Entry(name, title, _reading(racer, each), f"{key}.{each}") for each, title in titles.items()
        ]
    return entries


def setting_title(entry: Entry) -> str:
    """Away from its list, an optimizer's setting needs the optimizer's name."""
    if entry.group == _("Settings"):
        return entry.text
    return _("{title}: {hint}").format(title=entry.group, hint=entry.text)


def _reading(settings: Scene | Racer, key: str) -> str:
    try:
        value = settings.get(key)
    except (AttributeError, LookupError):  # A control may stand for several keys, under a name of its own.
        return ""
    return written(value, 4) if isinstance(value, NUMBER) and not isinstance(value, bool) else ""


def course_steps() -> Iterator[Entry]:
    for number, name in enumerate(course(), 1):
        lesson = shipped_lesson(name)
        group = f"{number}. {_(lesson.title)}"
        for step in lesson.steps:
            yield Entry(group, _(step.title), _("Question") if step.question else "", (step,))
        yield Entry(group, _("All the steps of this lesson"), "", lesson.steps)
