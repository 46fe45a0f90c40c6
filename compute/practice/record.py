"""How each question went, and what that says about a topic."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import count

from compute.practice.marking import Verdict

RECENT = 10
WEAK_BELOW, WEAK_AFTER = 0.6, 3


class Outcome(StrEnum):
    OPEN = "open"
    MISSED = "missed"  # Answered wrongly, and still open.
    RIGHT = "right"  # At the first try.
    CORRECTED = "corrected"
    REVEALED = "revealed"

    @property
    def settled(self) -> bool:
        return self not in (Outcome.OPEN, Outcome.MISSED)

    def after(self, verdict: Verdict) -> "Outcome":
        if verdict.right:
            return Outcome.RIGHT if self is Outcome.OPEN else Outcome.CORRECTED
        return Outcome.MISSED if verdict.counts else self


@dataclass(frozen=True)
class Record:
    """One topic's outcomes by question, oldest first."""

    outcomes: Mapping[str, Outcome] = field(default_factory=dict)

    def outcome(self, question: int | str) -> Outcome:
        return self.outcomes.get(str(question), Outcome.OPEN)

    def accepts(self, question: int | str, outcome: Outcome) -> bool:
        """A question counts once, so meeting it again cannot improve the record."""
        if (old := self.outcome(question)) is Outcome.MISSED:
            return outcome in (Outcome.CORRECTED, Outcome.REVEALED)
        return old is Outcome.OPEN and outcome is not Outcome.OPEN

    def next_question(self, after: int = 0) -> int:
        return next(number for number in count(after + 1) if not self.outcome(number).settled)

    @property
    def tried(self) -> int:
        return len(self.outcomes)

    @property
    def right_at_first_try(self) -> int:
        return [*self.outcomes.values()].count(Outcome.RIGHT)

    @property
    def revealed(self) -> int:
        return [*self.outcomes.values()].count(Outcome.REVEALED)

    @property
    def recent(self) -> list[Outcome]:
        return [*self.outcomes.values()][-RECENT:]

    @property
    def weak(self) -> bool:
        """Only recent questions count, so that a bad start can be outgrown."""
        recent = self.recent
        return len(recent) >= WEAK_AFTER and recent.count(Outcome.RIGHT) < WEAK_BELOW * len(recent)
