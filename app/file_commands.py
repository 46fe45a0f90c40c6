"""Opening, saving and dropping files."""

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox, QWidget

from app import consent, preferences
from app.widgets.question import confirm
from compute.errors import Refusal
from compute.i18n import _
from compute.scenes.base import Scene
from compute.scenes.lesson import Lesson, load
from compute.scenes.storage import SUFFIX, as_table

if TYPE_CHECKING:
    from app.window import Window


def last_folder() -> Path:
    return Path(preferences.now.recent[0]).parent if preferences.now.recent else Path.home()


def may_write(window: QWidget, path: Path) -> bool:
    """For a file that no dialog has asked about."""
    question = _("{file} already exists. Do you want to replace it?").format(file=path.name)
    return not os.path.lexists(path) or confirm(window, question, _("Replace"))


def ask_where_to_save(window: QWidget, title: str, name: str, kinds: dict[str, str]) -> Path | None:
    """`kinds` names each suffix, and the chosen one is added to a name that has none."""
    filters = {f"{kind} (*{suffix})": suffix for suffix, kind in kinds.items()}
    # Qt would add a default suffix after GTK's dialog has checked the name, so we add it and check again.
    dialog = QFileDialog(window, title, str(last_folder() / name), ";;".join(filters))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    try:
        while dialog.exec():
            path = Path(dialog.selectedFiles()[0])
            if path.suffix:
                return path
            path = path.with_suffix(filters.get(dialog.selectedNameFilter(), next(iter(kinds))))
            if may_write(window, path):
                return path
        return None
    finally:
        dialog.deleteLater()


def may_replace(window: QWidget, path: Path, known: Scene | Lesson) -> bool:
    """Asks first if the file no longer holds what was opened from it or saved to it."""
    with suppress(Refusal):
        if not path.exists() or as_table(load(path), path.parent) == as_table(known, path.parent):
            return True
    button = QMessageBox.StandardButton
    question = _("This file has changed since you opened it. Replace it with your version?")
    return QMessageBox.question(window, path.name, question, button.Yes | button.No, button.No) == button.Yes


def place_to_save(window: QWidget, path: Path | None, origin: Scene | Lesson, ask: bool) -> Path | None:
    """For Save, or with `ask` for Save as. None if the user thinks better of it."""
    if path and not ask:
        return path if may_replace(window, path, origin) else None
    if isinstance(origin, Lesson):
        title, name, kind = _("Save lesson"), "lesson", _("Slopewise lesson")
    else:
        title, name, kind = _("Save scene"), origin.lab, _("Slopewise scene")
    return ask_where_to_save(window, title, path.stem if path else name, {SUFFIX: kind})


class FileCommands:
    def __init__(self, window: "Window") -> None:
        self._window = window

    def ask_and_open(self) -> None:
        kinds = f"{_('Scenes and lessons')} (*{SUFFIX} *.toml);;{_('All files')} (*)"
        if name := QFileDialog.getOpenFileName(self._window, _("Open"), str(last_folder()), kinds)[0]:
            self.open(Path(name))

    def open(self, path: Path) -> None:
        try:
            loaded = load(path)
        except Refusal as refusal:
            message = _("{file} was not opened. {reason}").format(file=path.name, reason=refusal)
            self._window.notice.say(message, bad=True, lasting=True)
            return
        if not consent.ask(self._window, path, loaded):
            return
        preferences.add_recent(path)
        self._window.welcome.dismiss()
        if isinstance(loaded, Lesson):
            self._window.lessons.start_file(loaded, path.absolute())
        else:
            self._window.lessons.leave()
            self._window.show_scene(loaded, path.absolute()).compute_again()  # Its files may have changed.

    def save(self, ask: bool = False) -> None:
        tab, editor = self._window.tab, self._window.lessons.editor
        if editor is not None and QApplication.focusWindow() is editor.windowHandle():
            editor.save(ask)
            return
        path = place_to_save(self._window, tab.document.path, tab.document.origin, ask)
        if path is None:
            return
        try:
            tab.document.save(path)
        except Refusal as refusal:
            self._window.notice.say(refusal.message, bad=True, lasting=True)
        else:
            preferences.add_recent(path)
            consent.assume(path, tab.document.scene)

    def drop(self, paths: list[Path]) -> None:
        window = self._window
        if paths[0].suffix.lower() in (SUFFIX, ".toml"):
            self.open(paths[0])
        elif not window.tab.drop(paths):
            self.open(paths[0])  # A scene may have any name; anything else is refused with the reason.
