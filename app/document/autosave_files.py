"""The folder of autosaves. A file's name says which window wrote it, and how that ended."""

import json
import logging
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QLockFile

from app.document import preferences
from app.document.workspace import Workspace
from compute.core.errors import Refusal
from compute.core.files import read_toml, write_atomically
from compute.core.i18n import _

# With no ending, the window is still open or it crashed. The user has put the "earlier" ones aside.
Ending = Literal["", "quit", "earlier", "damaged"]


@dataclass(frozen=True)
class AutosaveFile:
    path: Path

    @staticmethod
    def new() -> "AutosaveFile":
        return AutosaveFile(_folder() / f"{uuid.uuid4().hex[:12]}.json")

    @property
    def ending(self) -> str:
        return self.path.stem.partition(".")[2]

    def ended(self, ending: Ending) -> "AutosaveFile":
        parts = self.path.name.partition(".")[0], ending
        return AutosaveFile(self.path.with_stem(".".join(filter(None, parts))))

    def mark(self, ending: Ending) -> bool:
        """Of two windows that try at once, only one succeeds. A file that stays as it was is offered."""
        with suppress(OSError):
            self.path.replace(self.ended(ending).path)
            return True
        return False

    def make_folder(self) -> None:
        with suppress(OSError):  # Writing then reports the failure.
            self.path.parent.mkdir(parents=True, exist_ok=True)

    def lock(self) -> QLockFile:
        lock = QLockFile(str(self.ended("").path.with_suffix(".lock")))
        lock.setStaleLockTime(0)  # Stale only once its process has gone.
        return lock

    def in_use(self) -> bool:
        lock = self.lock()
        return not lock.tryLock(0) and lock.error() == QLockFile.LockError.LockFailedError

    def modified(self) -> float:
        with suppress(OSError):  # Another window may just have taken it.
            return self.path.stat().st_mtime
        return 0

    def date(self) -> str:
        return time.strftime("%Y-%m-%d %H:%M", time.localtime(self.modified()))

    def title(self) -> str:
        with suppress(OSError, ValueError, LookupError, TypeError):
            return f"{self.date()}  ·  {', '.join(json.loads(self.path.read_bytes())['summary'])[:80]}"
        return self.date()

    def write(self, workspace: Workspace) -> None:
        self.make_folder()
        write_atomically(self.path, json.dumps(workspace.as_table(), default=str).encode())

    def read(self) -> Workspace:
        """There is no limit on its size, since there was none on writing it."""
        try:
            if self.path.suffix == ".toml":  # From version 0.1.
                return Workspace.parse(read_toml(self.path, self.path.stat().st_size), self.path.parent)
            return Workspace.parse(json.loads(self.path.read_bytes()), None)
        except OSError as error:
            message = _("Cannot read {file}: {reason}.").format(file=self.path, reason=error.strerror)
        except (ValueError, LookupError, TypeError, AttributeError):
            logging.exception("%s could not be read.", self.path)
            message = _("The autosave from {date} could not be read. It has been kept as {file}.")
            message = message.format(date=self.date(), file=self.ended("damaged").path)
            self.mark("damaged")
        raise Refusal(message)


def _folder() -> Path:
    return preferences.home() / "recovery"


def _all_files() -> list[AutosaveFile]:
    return [AutosaveFile(path) for pattern in ("*.json", "*.toml") for path in _folder().glob(pattern)]


def left_behind() -> list[AutosaveFile]:
    """Those of no open window, the newest first."""
    usable = [file for file in _all_files() if file.ending != "damaged" and not file.in_use()]
    return sorted(usable, key=AutosaveFile.modified, reverse=True)


def may_need(name: str) -> bool:
    """Whether any autosave, even a damaged one, holds this name. An open window's Undo may hold any."""
    files = _all_files()
    try:
        return any(file.in_use() or name.encode() in file.path.read_bytes() for file in files)
    except OSError:
        return True
