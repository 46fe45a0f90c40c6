"""Keeps a copy of the work in hand, and offers it at the next launch if this one ends badly.

It is only ever offered, never opened unasked, so a scene that crashes the app cannot crash every launch.
"""

import contextlib
import logging
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import tomli_w
from PySide6.QtCore import QLockFile, QObject, QTimer

from app import preferences
from app.document import same_settings
from compute.errors import Refusal
from compute.files import read_toml, write_atomically
from compute.i18n import _
from compute.scenes.base import Scene
from compute.scenes.lesson import Lesson, parse_lesson
from compute.scenes.storage import as_table, parse_scene

if TYPE_CHECKING:
    from app.window import Window

SAVE_EVERY_MS = 2000


def _lock(path: Path) -> QLockFile:
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # Stale only once its process has gone.
    return lock


class Recovery(QObject):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window = window
        self._folder = preferences.home() / "recovery"
        with contextlib.suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
        self._path = self._folder / f"{uuid.uuid4().hex}.toml"
        self._own_lock = _lock(self._path)
        self._own_lock.tryLock(0)
        self._offered: Path | None = None
        self._saved: Any = None
        self._timer = QTimer(self, interval=SAVE_EVERY_MS)
        self._timer.timeout.connect(self.save)
        self._timer.start()
        window.restyled.connect(self._restyle_offer)

    def offer(self) -> None:
        left = sorted(self._folder.glob("*.toml"), key=lambda path: -path.stat().st_mtime)
        for path in left:
            if path != self._path and (lock := _lock(path)).tryLock(0):
                self._offered, self._offered_lock = path, lock
                self._say_offer()
                return

    def _say_offer(self) -> None:
        message = _("There is unsaved work from the last time.")
        self._window.notice.stand(message, (_("Restore it"), self.restore))

    def _restyle_offer(self) -> None:
        if self._window.notice.standing:
            self._say_offer()

    def restore(self) -> None:
        window = self._window
        if self._offered is None:
            return
        window.welcome.dismiss()
        try:
            table = read_toml(self._offered)
            if draft := table.get("draft"):
                lesson = parse_lesson(draft["lesson"], self._folder)
                origin = parse_lesson(draft["origin"], self._folder) if "origin" in draft else Lesson()
                if not window.lessons.edit().load(lesson, _path_in(draft), origin):
                    self._say_offer()
                    return
            for entry in table.get("tabs", []):
                first, scene = (parse_scene(entry[key], self._folder) for key in ("origin", "scene"))
                window.tab_of(scene.lab).document.restore(scene, first, _path_in(entry))
            window.show_lab(table.get("lab", window.tab.lab.name))
        except Refusal as refusal:
            window.notice.say(str(refusal), bad=True, lasting=True)
            return
        self.save()
        self._forget_offer(taken=True)

    def save(self) -> None:
        window, editor = self._window, self._window.lessons.editor
        draft = editor.lesson if editor and editor.unsaved else None
        work = list(self._scenes()), draft
        if work == self._saved:
            return
        self._saved = work
        table: dict[str, Any] = {"lab": window.tab.lab.name, "tabs": []}
        for scene, origin, path in work[0]:
            scenes = {"scene": as_table(scene, self._folder), "origin": as_table(origin, self._folder)}
            table["tabs"].append({"path": str(path or ""), **scenes})
        if editor and draft:
            table["draft"] = {"path": str(editor.path or ""), "lesson": as_table(draft, self._folder)}
            if editor.origin.steps:
                table["draft"]["origin"] = as_table(editor.origin, self._folder)
        try:
            if work[0] or draft:
                write_atomically(self._path, tomli_w.dumps(table).encode())
            else:
                self._path.unlink(missing_ok=True)
        except (Refusal, OSError) as error:
            logging.warning("The work in hand could not be copied: %s", error)

    def close(self) -> None:
        """Quitting asks no questions: changes to a file, or an unsaved lesson, are offered next time."""
        self._timer.stop()
        self.save()
        editor = self._window.lessons.editor
        changed = any(path and not same_settings(scene, origin) for scene, origin, path in self._scenes())
        if not changed and not (editor and editor.unsaved):
            with contextlib.suppress(OSError):
                self._path.unlink(missing_ok=True)
        self._forget_offer(taken=False)
        self._own_lock.unlock()

    def _scenes(self) -> Iterator[tuple[Scene, Scene, Path | None]]:
        """Each with its origin and file. The one on show comes last, so the others are restored under it."""
        for tab in self._window.tabs.values():
            document = tab.document
            yield from document.set_aside
            if document.modified or document.path:
                yield document.scene, document.origin, document.path

    def _forget_offer(self, taken: bool) -> None:
        """An offer lasts until it is taken or dismissed. A lesson is too much to lose by dismissing."""
        if self._offered is not None:
            with contextlib.suppress(OSError, Refusal):
                if taken or not (self._window.notice.standing or "draft" in read_toml(self._offered)):
                    self._offered.unlink()
            self._offered = None
            self._offered_lock.unlock()


def _path_in(entry: dict[str, Any]) -> Path | None:
    return Path(entry["path"]) if entry.get("path") else None
