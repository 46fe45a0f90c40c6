"""Everything that can be searched for, in all our languages at once, and the order of the results."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from app.shell.guide.glossary import Term, folded, glossary, named_in
from app.shell.guide.views import ViewHelp, view_helps
from compute.core.i18n import in_every_language
from compute.core.scene import Scene
from compute.labs.registry import LABS
from compute.labs.storage import presets
from compute.lessons.lesson import course, shipped_lesson

_FACT_OR_FORMULA = re.compile(r"\[\[.*?\]\]|\$[^$]*\$")


@dataclass(frozen=True)
class Place:
    """In the course. With no step, it is where the student left the lesson."""

    lesson: str
    step: int | None = None


Target = ViewHelp | Term | Place | Scene


@dataclass(frozen=True, eq=False)
class Entry:
    target: Target
    names: frozenset[str]  # Folded, as is the body.
    body: str

    def rank(self, query: str) -> int | None:
        """Lower is better. None unless every word is there: a Latin word must start one of ours."""
        if query in self.names:
            return 0
        words = [f" {word}" if word.isascii() else word for word in query.split()]
        if any(all(word in f" {name}" for word in words) for name in self.names):
            return 1
        return 2 if all(word in self.body for word in words) else None


def _spoken(texts: Iterable[str]) -> set[str]:
    return {folded(_FACT_OR_FORMULA.sub(" ", each)) for text in texts for each in in_every_language(text)}


def _entry(target: Target, names: Iterable[str], body: Iterable[str]) -> Entry:
    own = frozenset(_spoken(names))
    return Entry(target, own, " " + " ".join(own | _spoken(body)))


def _entries() -> Iterator[Entry]:
    for term in glossary().values():
        symbols = (re.sub(r"\\(var|mathrm)?", "", symbol) for symbol in term.symbols)
        yield _entry(term, [*term.names, *symbols], [term.text])
    for view in view_helps().values():
        terms = (name for term in view.terms for name in glossary()[term].names)
        yield _entry(view, [view.title, view.ask], [view.tab_title, view.text, *terms])
    for name in course():
        lesson = shipped_lesson(name)
        yield _entry(Place(name), [lesson.title], [lesson.summary])
    for lab in LABS:
        for scene in presets(lab).values():
            yield _entry(scene, [scene.title], [scene.note])
    for name in course():
        for index, step in enumerate(shipped_lesson(name).steps):
            yield _entry(
                Place(name, index), [step.title], [step.text, step.question.ask if step.question else ""]
            )


@cache
def index() -> list[Entry]:
    return list(_entries())


def _matching(query: str) -> list[Target]:
    ranked = [(rank, entry) for entry in index() if (rank := entry.rank(query)) is not None]
    return [entry.target for _rank, entry in sorted(ranked, key=lambda pair: pair[0])]


def search(query: str) -> list[Target]:
    """A whole question, such as "what is a saddle point?", finds the terms that it names."""
    if not (wanted := folded(query)):
        return []
    found = [*named_in(query), *(matches := _matching(wanted))]
    if not matches:
        found += (target for term in named_in(query) for target in _matching(folded(term.name)))
    exact = [entry.target for entry in index() if wanted in entry.names]
    return list({id(target): target for target in (*exact, *found)}.values())
