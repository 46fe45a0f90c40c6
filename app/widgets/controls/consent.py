"""A file from someone else reads nothing outside its own folder until the user agrees, once."""

import hashlib
import os
from pathlib import Path

from PySide6.QtWidgets import QWidget

from app.document import preferences
from app.widgets.controls.question import confirm
from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.scene import Settings
from compute.lessons.outside import outside_paths

MAX_CONSENTS = 1000
MAX_LISTED = 6


def ask(parent: QWidget, file: Path, settings: Settings) -> bool:
    """Whether the scene or lesson that was loaded from `file` may be used."""
    paths = outside_paths(settings, file)
    if not paths or _digest(file, paths) in preferences.now.consents:
        return True
    lines = [_one_line(path) for path in paths[:MAX_LISTED]]
    if len(paths) > MAX_LISTED:
        lines.append(_("There are {count:,} in all.").format(count=len(paths)))
    question = _(
        "{file} wants to read these files or folders, which are outside its own folder:\n\n{paths}\n\n"
        "What they hold may appear on the screen and in exports. Allow this only if you trust the file."
    ).format(file=_one_line(Path(file.name)), paths="\n".join(lines))
    if agreed := confirm(parent, question, _("Allow and open")):
        _remember(file, paths)
    return agreed


def require(file: Path, settings: Settings) -> None:
    """For a command that passes the files on to others, and has no window to ask in."""
    paths = outside_paths(settings, file)
    if paths and _digest(file, paths) not in preferences.load().consents:
        message = _(
            "{file} reads {path}, which is outside its own folder. "
            "Open the lesson in the window once, and allow this."
        )
        raise Refusal(message.format(file=file.name, path=_one_line(paths[0])))


def assume(file: Path, settings: Settings) -> None:
    """The user chose what a file of their own reads."""
    if paths := outside_paths(settings, file):
        _remember(file, paths)


def _digest(file: Path, paths: list[Path]) -> str:
    """Consent ends if the file comes to name other places."""
    return hashlib.sha256(b"\0".join(map(os.fsencode, [Path(os.path.realpath(file)), *paths]))).hexdigest()


def _remember(file: Path, paths: list[Path]) -> None:
    known = *preferences.load().consents, *preferences.now.consents, _digest(file, paths)
    preferences.change(consents=list(dict.fromkeys(known))[-MAX_CONSENTS:])


def _one_line(path: Path) -> str:
    text = "".join(character if character.isprintable() else "?" for character in str(path))
    return text if len(text) <= 160 else f"{text[:60]}…{text[-99:]}"
