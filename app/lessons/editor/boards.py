"""Steps that are only text and equations, or a picture from a file or the clipboard."""

import hashlib
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QBuffer, QMimeData
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFileDialog, QWidget

from app.document import preferences
from app.lessons.editor.desk import Desk
from app.lessons.editor.fields import TextField
from app.lessons.editor.form import Form, button
from app.widgets.controls.file_dialogs import last_folder
from compute.core.files import write_atomically
from compute.core.i18n import _
from compute.data.pictures.opening import FILE_PATTERNS, SUFFIXES, opened
from compute.labs.board.scene import BoardScene
from compute.lessons.lesson import Step


def board_step(picture: Path | None = None) -> Step:
    return Step(scene=BoardScene.parse({"picture": picture and _readable(picture)}))


def _readable(picture: Path) -> Path:
    with opened(str(picture)):
        return picture


def ask_for_picture(parent: QWidget) -> Path | None:
    kinds = f"{_('Pictures')} ({FILE_PATTERNS})"
    name = QFileDialog.getOpenFileName(parent, _("Add a picture"), str(last_folder()), kinds)[0]
    return Path(name) if name else None


def picture_files(data: QMimeData) -> list[Path]:
    paths = (Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile())
    return list(filter(is_picture_file, paths))


def is_picture_file(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def holds_picture(data: QMimeData) -> bool:
    """Word processors put a picture of the text beside the text itself, which is what is meant."""
    return bool(picture_files(data)) or (data.hasImage() and (data.hasUrls() or not data.hasText()))


def pictures_in(data: QMimeData) -> list[Path]:
    """One that has no file is given one, which the lesson carries once it is saved."""
    if files := picture_files(data):
        return files
    buffer = QBuffer()
    QImage(data.imageData()).save(buffer, "PNG")  # type: ignore[call-overload]
    content = bytes(buffer.data().data())
    path = preferences.home() / "pasted" / f"{hashlib.sha256(content).hexdigest()[:16]}.png"
    with suppress(OSError):  # Writing then reports the failure.
        path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, content)
    return [path]


class BoardForm(Form):
    def __init__(self, desk: Desk, key: str, title: str) -> None:
        """For the board at `key`, which is "scene" or "reveal"."""
        super().__init__(desk)
        self._key = key = f"{key}.picture"
        hint = _("Write $x^2$ for mathematics in a line, and $$y = x^2$$ for an equation on its own line.")
        self.add(TextField(desk, key.replace("picture", "text"), title, 5, quotes=False, hint=hint))
        line = self.row()
        line.add(button(_("Choose a picture…"), self._choose)).setProperty("edits", key)
        line.add(button(_("Remove the picture"), lambda: desk.edit({key: None})), lambda: self.draft.get(key))
        line.box.addStretch()

    def _choose(self) -> None:
        if path := ask_for_picture(self):
            self.desk.attempt(lambda: self.draft.edit({self._key: _readable(path)}))
