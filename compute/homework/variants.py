"""Each student's own values for the settings that a lesson varies."""

import hashlib
import json
import unicodedata
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from math import ceil, floor

from compute.core.errors import Refusal
from compute.core.i18n import N_, _
from compute.core.numbers import shown
from compute.core.scene import Scene
from compute.lessons.lesson import Lesson, Step
from compute.lessons.marking import LOOKS, is_within
from compute.lessons.ranges import check_ranges, is_whole, numbers_in
from compute.optimizers.dials import dial_of
from compute.optimizers.racer import Racer

Values = Mapping[str, int | float]

LEAST_VALUES = 20
MOST_LISTED = 30
WIDE = 100  # Ends that differ by this factor have their values spread over the powers of ten.


_NAMES = {"start.0": N_("the start's first coordinate"), "start.1": N_("the start's second coordinate")}


def plain(text: str) -> str:
    """An id or a title as it is compared: case, spaces and full-width letters do not count, but zeros do."""
    letters = unicodedata.normalize("NFKC", text).lower()
    return "".join(each for each in letters if not each.isspace() and unicodedata.category(each) != "Cf")


@lru_cache(maxsize=200)
def readable_values(low: float, high: float, whole: bool) -> tuple[int | float, ...]:
    """The round numbers of a range. The arithmetic is exact, so every computer finds the same ones."""
    first, last = Fraction(repr(low)), Fraction(repr(high))

    def multiples(unit: Fraction, start: Fraction, end: Fraction) -> list[Fraction]:
        return [unit * count for count in range(ceil(start / unit), floor(end / unit) + 1)]

    unit = Fraction(1)
    while unit < last - first:
        unit *= 10
    values: list[Fraction] = []
    if first > 0 and last >= WIDE * first:
        while 100 * unit > first and (unit >= 1 or not whole):
            values += multiples(unit, max(first, 10 * unit), min(last, 99 * unit))
            unit /= 10
        values += multiples(Fraction(1), first, Fraction(9)) if whole else []
    else:
        while len(values := multiples(unit, first, last)) < LEAST_VALUES and (unit > 1 or not whole):
            unit /= 10
    return tuple(sorted({int(each) if whole else float(each) for each in values}))


def possible_values(step: Step) -> dict[str, tuple[int | float, ...]]:
    return {key: readable_values(*ends, is_whole(step.scene, key)) for key, ends in step.vary.items()}


def drawn_values(title: str, step: Step, student: str) -> Values:
    """Steps that vary a key over the same range get the same value, so questions can follow one run."""
    drawn = {}
    for key, values in possible_values(step).items():
        seed = json.dumps([plain(title), key, step.vary[key], plain(student)]).encode()
        drawn[key] = values[int(hashlib.sha256(seed).hexdigest(), 16) % len(values)]
    return drawn


def with_values(step: Step, values: Values) -> Step:
    """The answer's scene takes them too, except where it has values of its own."""
    if not values:
        return step
    changes = {"scene": step.scene.edit(values), "vary": {}}
    if step.reveal is not None:
        revealed = dict(numbers_in(step.reveal))
        shared = {key: value for key, value in values.items() if revealed.get(key) == step.scene.get(key)}
        changes["reveal"] = step.reveal.edit(shared)
    return step.model_copy(update=changes)


def variant(lesson: Lesson, student: str) -> Lesson:
    steps = tuple(with_values(step, drawn_values(lesson.title, step, student)) for step in lesson.steps)
    return lesson.model_copy(update={"steps": steps})


def _racer_of(scene: Scene, key: str) -> tuple[Racer, str] | None:
    """The optimizer that the key belongs to, and that optimizer's own key."""
    parts = key.split(".")
    for place in (".".join(parts[:cut]) for cut in range(1, len(parts))):
        if isinstance(holder := scene.get(place), Racer):
            return holder, place
    return None


def settings_to_vary(scene: Scene) -> dict[str, tuple[float, float]]:
    """The numbers that affect the run, each with a range to start from. Long lists are left out."""

    def has_effect(key: str) -> bool:
        if found := _racer_of(scene, key):
            own = key.removeprefix(f"{found[1]}.")
            return own in found[0].keys_read or own.partition(".")[0] not in Racer.model_fields
        return not is_within(key, (*LOOKS, "ghosts"))

    keys = [key for key, _value in numbers_in(scene) if has_effect(key)]
    sizes = Counter(key.partition(".")[0] for key in keys)
    listed = (key for key in keys if sizes[key.partition(".")[0]] <= MOST_LISTED or _racer_of(scene, key))
    return {key: ends for key in listed if (ends := _usual_range(scene, key))}


def _usual_range(scene: Scene, key: str) -> tuple[float, float] | None:
    """Around the setting's value, and as wide as its limits allow."""
    value = scene.get(key) if is_whole(scene, key) else float(scene.get(key))
    for share in (0.5, 0.1, 0.01):
        reach = share * (abs(value) or 1)
        reach = ceil(reach) if isinstance(value, int) else reach
        low, high = (
            end if isinstance(end, int) else float(f"{end:.3g}") for end in (value - reach, value + reach)
        )
        for ends in ((low, high), (low, value), (value, high)):
            with suppress(Refusal):
                check_ranges({key: (found := (float(ends[0]), float(ends[1])))}, scene)
                return found
    return None


def setting_name(scene: Scene, key: str) -> str:
    """An optimizer's setting as its slider names it. Most others go by their keys."""
    if (found := _racer_of(scene, key)) is None:
        return _(_NAMES.get(key, key))
    racer, place = found
    own, (racers, _dot, index) = key.removeprefix(f"{place}."), place.rpartition(".")
    name = _(dial.title) if (dial := dial_of(own)) else own
    several = index.isdecimal() and len(scene.get(racers)) > 1
    return f"{name} ({int(index) + 1}. {racer.title})" if several else name


def written_values(scene: Scene, values: Mapping[str, object]) -> str:
    """Lists, tables and long texts are only named."""

    def written(key: str, value: object) -> str:
        name = setting_name(scene, key)
        if isinstance(value, int | float) and not isinstance(value, bool):
            return f"{name} = {shown(value, 8)}"
        return f"{name} = {value}" if isinstance(value, str) and value.isidentifier() else name

    return ", ".join(written(key, value) for key, value in values.items())
