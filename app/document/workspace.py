"""All that a window holds, as one value that can be stored and put back."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Self

from compute.core.i18n import _
from compute.core.scene import FORMAT, Scene, Settings
from compute.labs.registry import LABS
from compute.labs.storage import check_format, parse_scene
from compute.lessons.lesson import Lesson, parse_lesson


class Bookmark(Settings):
    """A place in a lesson of the course, which has a `name`, or in a lesson's file."""

    name: str = ""
    path: str = ""
    step: int = 0
    answered: bool = False
    exploring: bool = False


class TabState(NamedTuple):
    scene: Scene
    origin: Scene
    path: Path | None


class Draft(NamedTuple):
    """A lesson that is being written, and has changes that are not saved."""

    lesson: Lesson
    origin: Lesson
    path: Path | None
    shown: bool


@dataclass(frozen=True)
class Workspace:
    lab: str
    tabs: tuple[TabState, ...]  # A lab's last one is on show, and Undo goes back to the others.
    bookmark: Bookmark | None
    draft: Draft | None
    kept: dict[str, dict[str, Any]] = field(default_factory=dict)  # Each lab's `LabTab.kept`.

    @property
    def empty(self) -> bool:
        return not (self.tabs or self.bookmark or self.draft)

    def as_table(self) -> dict[str, Any]:
        """Paths stay absolute."""
        names = (state.path.name if state.path else _(LABS[state.scene.lab].title) for state in self.tabs)
        table: dict[str, Any] = {"format": FORMAT, "lab": self.lab, "tabs": [], "kept": self.kept}
        table["summary"] = [_("Unsaved lesson")] * bool(self.draft) + list(dict.fromkeys(names))
        for scene, origin, path in self.tabs:
            # Most of a scene is usually as it was in its origin, and may be megabytes long.
            changed = {key for key, value in origin if value != getattr(scene, key)}
            origin_changes = dict.fromkeys(changed) | _dump(origin, changed)
            table["tabs"].append({"path": path, "scene": _dump(scene), "origin_changes": origin_changes})
        if self.bookmark:
            table["bookmark"] = _dump(self.bookmark)
        if draft := self.draft:
            table["draft"] = {"path": draft.path, "lesson": _dump(draft.lesson), "shown": draft.shown}
            if draft.origin.steps:
                table["draft"]["origin"] = _dump(draft.origin)
        return table

    @classmethod
    def parse(cls, table: dict[str, Any], folder: Path | None) -> Self:
        """Version 0.1 wrote each `origin` whole, and paths relative to `folder`."""
        check_format(table)
        tabs = []
        for entry in table["tabs"]:
            origin = entry.get("origin") or entry["scene"] | entry["origin_changes"]
            scenes = parse_scene(entry["scene"], folder), parse_scene(origin, folder)
            tabs.append(TabState(*scenes, _path_in(entry)))
        draft = bookmark = None
        if entry := table.get("draft"):
            first = parse_lesson(entry["origin"], folder) if "origin" in entry else Lesson()
            draft = Draft(
                parse_lesson(entry["lesson"], folder), first, _path_in(entry), entry.get("shown", True)
            )
        if entry := table.get("bookmark"):
            bookmark = Bookmark.parse(entry)
        return cls(LABS[table["lab"]].name, tuple(tabs), bookmark, draft, table.get("kept", {}))


def _dump(settings: Settings, keys: set[str] | None = None) -> dict[str, Any]:
    return settings.model_dump(include=keys, exclude_none=True)


def _path_in(entry: dict[str, Any]) -> Path | None:
    return Path(entry["path"]) if entry.get("path") else None
