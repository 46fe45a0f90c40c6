"""All that a window holds, as one value that can be stored and put back."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from app.document import same_settings
from app.lessons.course import Bookmark
from compute.i18n import _
from compute.registry import LABS
from compute.scenes.base import FORMAT, Scene, Settings
from compute.scenes.lesson import Lesson, parse_lesson
from compute.scenes.storage import check_format, parse_scene

if TYPE_CHECKING:
    from app.window import Window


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

    @classmethod
    def of(cls, window: "Window") -> Self:
        tabs: list[TabState] = []
        for tab in window.tabs.values():
            document = tab.document
            if document.set_aside or document.path or document.scene != tab.lab.default_scene():
                states = *document.set_aside, (document.scene, document.origin, document.path)
                tabs += map(TabState._make, states)
        draft = None
        if (editor := window.lessons.editor) and editor.unsaved:
            draft = Draft(editor.lesson, editor.origin, editor.path, editor.isVisible())
        kept = {lab: dict(tab.kept) for lab, tab in window.tabs.items() if tab.kept}
        return cls(window.tab.lab.name, tuple(tabs), window.lessons.bookmark(), draft, kept)

    @property
    def empty(self) -> bool:
        return not (self.tabs or self.bookmark or self.draft)

    def restore(self, window: "Window") -> bool:
        """What the tabs held goes under it, for Undo. False if the writer keeps another lesson instead."""
        lessons = window.lessons
        if (draft := self.draft) and not lessons.edit(draft.shown).load(
            draft.lesson, draft.path, draft.origin
        ):
            return False
        window.welcome.dismiss()
        lessons.leave()
        on_show = {state.scene.lab: state for state in self.tabs}
        with window.shared_data.paused():
            for state in self.tabs:
                if state is not on_show[state.scene.lab]:
                    window.tab_of(state.scene.lab).document.restore(*state)
            if self.bookmark:
                lessons.resume(self.bookmark)
            for lab, state in on_show.items():
                document = window.tab_of(lab).document
                if not (lessons.player and lessons.player.lab == lab and _alike(state, document.scene)):
                    document.restore(*state)
        for lab, kept in self.kept.items():
            window.tab_of(lab).kept.update(kept)
        window.show_lab(self.lab)
        return True

    @staticmethod
    def clear(window: "Window") -> None:
        window.lessons.leave()
        if editor := window.lessons.editor:
            editor.discard()
        with window.shared_data.paused():
            for tab in window.tabs.values():
                tab.playback.pause()
                tab.kept.clear()
                tab.document.clear(tab.lab.default_scene())
        window.show_lab(next(iter(LABS)))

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


def _alike(state: TabState, scene: Scene) -> bool:
    return (
        state.path is None and same_settings(state.scene, scene) and state.scene.view.name == scene.view.name
    )


def _dump(settings: Settings, keys: set[str] | None = None) -> dict[str, Any]:
    return settings.model_dump(include=keys, exclude_none=True)


def _path_in(entry: dict[str, Any]) -> Path | None:
    return Path(entry["path"]) if entry.get("path") else None
