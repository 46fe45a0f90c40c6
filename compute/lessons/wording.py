"""The words of a lesson, as against its settings and the names of its facts."""

from typing import Any, TypeVar

from compute.core.i18n import _
from compute.core.scene import Scene, Settings

T = TypeVar("T", bound=Settings)
WORDED_KEYS = {"title", "note", "summary", "text", "notes", "ask", "reason", "hint", "why", "recap"}


def translated(part: T) -> T:
    """A lesson of the course, or a part of one, in the language on screen."""
    return part.edit({key: _translated(value, key in WORDED_KEYS) for key, value in part})


def _translated(value: Any, worded: bool) -> Any:
    if isinstance(value, tuple):
        return tuple(_translated(each, worded) for each in value)
    if isinstance(value, Settings) and not isinstance(value, Scene):
        return translated(value)
    return _(value) if worded and value and isinstance(value, str) else value
