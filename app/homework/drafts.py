"""A student's answers, kept on this computer until they are handed in and after."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import Field

from app.document import preferences
from compute.core.files import write_atomically
from compute.core.scene import Settings
from compute.homework.variants import plain


class Draft(Settings):
    id: str = ""
    name: str = ""
    step: int = Field(default=0, ge=0)
    answers: dict[str, Any] = Field(default_factory=dict)  # By the question's words, since steps may move.
    saved_as: str = ""  # The hand-in's path, for as long as it has the same answers.


def _digest(text: str) -> str:
    return hashlib.sha256(plain(text).encode()).hexdigest()[:16]


def _folder(title: str) -> Path:
    return preferences.home() / "homework" / _digest(title)


def _read(path: Path) -> Draft | None:
    try:
        return Draft.model_validate(json.loads(path.read_bytes()))
    except (OSError, ValueError, RecursionError):
        return None


def of_student(title: str, student: str) -> Draft | None:
    """Each id has a file of its own, since students may share a computer."""
    return _read(_folder(title) / f"{_digest(student)}.json")


def latest(title: str) -> Draft:
    paths = sorted(_folder(title).glob("*.json"), key=lambda path: -path.stat().st_mtime_ns)
    return next(filter(None, map(_read, paths)), Draft())


def keep(title: str, draft: Draft) -> None:
    with suppress(OSError):  # The writing then reports the failure.
        _folder(title).mkdir(parents=True, exist_ok=True)
    write_atomically(_folder(title) / f"{_digest(draft.id)}.json", json.dumps(draft.model_dump()).encode())
