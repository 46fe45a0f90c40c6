"""Running the scenes that come with Slopewise, only so that their kernels are compiled."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, Literal, get_args, get_origin

from compute.core.errors import Refusal
from compute.core.jobs import Job
from compute.core.scene import Scene
from compute.labs.registry import LABS
from compute.labs.storage import presets
from compute.lessons.lesson import course, load_lesson

# Enough of a job to reach the kernels that a changed setting brings in.
FIRST_UPDATES = 4


class Rehearsal:
    """Runs each job once, however many scenes have it."""

    def __init__(self) -> None:
        self._done: list[Job] = []

    def run(self, scenes: Iterable[Scene], updates: int | None = None) -> None:
        for scene in scenes:
            with suppress(Refusal):  # Not every view suits every scene.
                for job in scene.jobs().values():
                    if job not in self._done:
                        self._done.append(job)
                        list(islice(job.updates(), updates))


def default_scenes() -> Iterator[Scene]:
    """Each lab as it opens, and then its other views."""
    scenes = [lab.default_scene() for lab in LABS.values()]
    yield from scenes
    for scene in scenes:
        yield from in_every_view(scene)


def written_scenes() -> Iterator[Scene]:
    """Those of the lessons and the presets."""
    for path in course().values():
        for step in load_lesson(path).steps:
            yield from filter(None, (step.scene, step.reveal))
    for lab in LABS:
        yield from presets(lab).values()


def choices(settings: Any, prefix: str = "") -> Iterator[dict[str, Any]]:
    """Each edit that picks one entry of a menu, or flips one switch."""
    for name, field in type(settings).model_fields.items():
        key, value = prefix + name, getattr(settings, name)
        if isinstance(value, tuple) and value:
            key, value = f"{key}.0", value[0]
        if get_origin(field.annotation) is Literal:
            yield from ({key: option} for option in get_args(field.annotation))
        elif isinstance(value, bool):
            yield {key: not value}
        elif hasattr(type(value), "model_fields"):
            yield from choices(value, f"{key}.")


def edited(scene: Any, edits: Iterator[dict[str, Any]]) -> Iterator[Any]:
    yield scene
    for edit in edits:
        with suppress(Refusal):
            yield scene.edit(edit)


def in_every_view(scene: Any) -> Iterator[Any]:
    return edited(scene, (edit for edit in choices(scene.view, "view.") if "view.name" in edit))
