"""A tab's scene, with its history and its file."""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from compute.core.scene import Scene
from compute.labs.storage import save_scene
from compute.lessons import carried

MAX_UNDO = 500
MAX_SET_ASIDE = 20  # Scenes that never had a file. Changes to a file are all kept.


def same_settings(one: Scene, other: Scene) -> bool:
    """Whether two scenes compute the same thing."""
    return type(one) is type(other) and all(
        value == getattr(other, key) for key, value in one if key not in ("view", "title", "note")
    )


@dataclass(eq=False)
class _Source:
    """Shared by all the Undo steps since it was opened, so that saving moves them to the new file too."""

    origin: Scene
    path: Path | None


class Document(QObject):
    changed = Signal()
    left_unsaved = Signal(str)  # The name of a file whose changes something else has displaced.

    def __init__(self, scene: Scene, gesture: Callable[[], int | None], parent: QObject) -> None:
        super().__init__(parent)
        self.scene = scene
        self.just_edited = False  # Whether the last change was an edit, and no loading, Reset or Undo.
        self._aside: list[tuple[Scene, _Source]] = []
        self._source = _Source(scene, None)
        self._gesture = gesture
        self._last_gesture: int | None = None
        self._past: deque[tuple[Scene, _Source]] = deque(maxlen=MAX_UNDO)
        self._future: deque[tuple[Scene, _Source]] = deque()

    @property
    def origin(self) -> Scene:
        """What was opened, saved or picked; Reset goes back to it."""
        return self._source.origin

    @property
    def path(self) -> Path | None:
        return self._source.path

    @property
    def modified(self) -> bool:
        return not same_settings(self.scene, self.origin)

    @property
    def set_aside(self) -> list[tuple[Scene, Scene, Path | None]]:
        """Unsaved changes that have left the screen, each with its origin and file. Autosave keeps them."""
        return [(scene, source.origin, source.path) for scene, source in self._aside]

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def edit(self, changes: Mapping[str, Any]) -> None:
        """Raises a `Refusal` and changes nothing if the result would be invalid."""
        if all(key.startswith("view.") for key in changes):
            # Playing and orbiting come through here: validate only the view, and leave no undo step.
            view = self.scene.view.edit({key.removeprefix("view."): new for key, new in changes.items()})
            scene = self.scene.model_copy(update={"view": view})
        else:
            scene = self.scene.edit(changes)
            if not same_settings(scene, self.scene):
                gesture = self._gesture()
                if gesture is None or gesture != self._last_gesture:
                    self._remember()
                self._last_gesture = gesture
        if scene != self.scene:
            self.scene, self.just_edited = scene, True
            self.changed.emit()

    def load(self, scene: Scene, path: Path | None = None) -> None:
        self.restore(scene, scene, path)

    def restore(self, scene: Scene, origin: Scene, path: Path | None) -> None:
        unsaved = self.path if self.modified else None
        if scene != self.scene or unsaved:
            self._remember()
        self._become(scene, _Source(origin, path))
        if unsaved:
            self.left_unsaved.emit(unsaved.name)

    def clear(self, scene: Scene) -> None:
        """Undo still goes back, but nothing stays set aside."""
        self.load(scene)
        self._aside.clear()

    def reset(self) -> None:
        if self.origin != self.scene:
            self._remember()
        self._become(self.origin, self._source)

    def save(self, path: Path) -> None:
        scene = self.scene
        if self.modified and self.path is None:
            scene = scene.edit({"title": "", "note": ""})  # They described the preset, not this.
        save_scene(scene, path)
        carried.keep_for_good(scene)
        self._source.path = path
        self._aside = [kept for kept in self._aside if kept[1].path != path]
        for _scene, source in (*self._past, *self._future, (scene, self._source)):
            if source.path == path:
                source.origin = scene
        self._become(scene, self._source)

    def undo(self) -> None:
        if self._past:
            self._future.append((self.scene, self._source))
            self._become(*self._past.pop())

    def redo(self) -> None:
        if self._future:
            self._past.append((self.scene, self._source))
            self._become(*self._future.pop())

    def _remember(self) -> None:
        self._past.append((self.scene, self._source))
        self._future.clear()

    def _become(self, scene: Scene, source: _Source) -> None:
        if source is not self._source:
            # Undo has to pass through a file's changes to get to the file before it. That does not drop them.
            latest = next((undone for undone, its in self._future if its is self._source), self.scene)
            if not same_settings(latest, self.origin):
                self._aside.append((latest, self._source))
        oldest = [kept for _scene, kept in self._aside if kept.path is None][:-MAX_SET_ASIDE]
        self._aside = [kept for kept in self._aside if kept[1] not in (source, *oldest)]
        self.scene, self._source, self._last_gesture, self.just_edited = scene, source, None, False
        self.changed.emit()
