"""Asking where to save, and before a file is replaced."""

import os
from contextlib import suppress
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from app.document import preferences
from app.widgets.controls.question import confirm
from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.scene import Scene
from compute.labs.storage import SUFFIX, as_table
from compute.lessons.lesson import Lesson, load


def last_folder() -> Path:
    return Path(preferences.now.folder or Path.home())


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
            preferences.keep_folder_of(path)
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


def place_to_save(
    window: QWidget, path: Path | None, origin: Scene | Lesson, ask: bool, suggested: str = ""
) -> Path | None:
    """For Save, or with `ask` for Save as. None if the user thinks better of it."""
    if path and not ask:
        return path if may_replace(window, path, origin) else None
    if isinstance(origin, Lesson):
        title, name, kind = _("Save lesson"), "lesson", _("Slopewise lesson")
    else:
        title, name, kind = _("Save scene"), origin.lab, _("Slopewise scene")
    return ask_where_to_save(window, title, path.stem if path else suggested or name, {SUFFIX: kind})
