"""Text that is rewritten step by step, and still knows where each character was typed."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

from compute.core.errors import Refusal
from compute.core.i18n import _


class Mistake(Refusal):
    """A refusal that knows its place in the text."""

    def __init__(self, message: str, key: str = "", place: int = 0, reason: str = "") -> None:
        super().__init__(message, key)
        self.place, self.reason = place, reason


class Source(NamedTuple):
    typed: str
    text: str
    places: Sequence[int]  # In `typed`, of each character of `text` and of its end.

    @classmethod
    def of(cls, typed: str) -> Self:
        return cls(typed, typed, range(len(typed) + 1))

    def sub(self, pattern: str, replacement: str | Callable[[re.Match[str]], str]) -> Self:
        """As `re.sub`. What replaces a match stands at the place of its first character."""
        parts: list[str] = []
        places: list[int] = []
        done = 0
        for match in re.finditer(pattern, self.text):
            new = replacement(match) if callable(replacement) else match.expand(replacement)
            parts += [self.text[done : match.start()], new]
            places += [*self.places[done : match.start()], *[self.places[match.start()]] * len(new)]
            done = match.end()
        if not parts:
            return self
        return self._replace(text="".join(parts) + self.text[done:], places=[*places, *self.places[done:]])

    def fault(self, at: int, reason: str) -> Mistake:
        """A refusal that quotes what was typed, with a mark before what became `text[at]`."""
        typed, place = self.typed, self.places[at]
        start, end = max(0, place - 24), place + 16
        excerpt = "…" * (start > 0) + typed[start:place] + "▸" + typed[place:end] + "…" * (end < len(typed))
        excerpt = "".join(character if character.isprintable() else " " for character in excerpt)
        message = _("{reason} See character {place} of the formula: {excerpt}")
        return Mistake(
            message.format(reason=reason, place=place + 1, excerpt=excerpt), place=place, reason=reason
        )

    def two_readings(self, at: int, first: str, second: str) -> Mistake:
        first, second = (" ".join(reading.split()) for reading in (first, second))
        first, second = (text if len(text) < 60 else f"{text[:28]}…{text[-28:]}" for text in (first, second))
        reason = _("This could mean {first} or {second}. Type the one that you mean.")
        return self.fault(at, reason.format(first=first, second=second))
