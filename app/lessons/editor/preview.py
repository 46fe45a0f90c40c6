"""The lesson's own player, on a lesson that changes under it."""

from contextlib import suppress

from app.lessons import progress
from app.lessons.player import Phase, Player
from app.view.tab import LabTab
from compute.core.errors import Refusal
from compute.lessons import marking
from compute.lessons.lesson import Lesson, Step

AFTER_THE_ANSWER = "question.reason", "question.place", "question.within", "why", "after", "reveal"
BEFORE_THE_ANSWER = "question.", "text", "enlarge", "hide", "point", "beside"


def with_unfinished(lesson: Lesson) -> Lesson:
    """Not validated: its half-written questions stand where whole ones would."""
    steps = list(lesson.steps)
    for index, step in enumerate(steps):
        if half := step.unfinished:
            question = half.model_copy(update={"ask": half.ask.strip() or "…"})
            steps[index] = step.model_copy(update={"question": question})
    return lesson.model_copy(update={"steps": tuple(steps)})


def _staging(step: Step) -> tuple[object, ...]:
    return step.scene, step.reveal, step.play, step.question and step.question.kind


class Preview(Player):
    def revise(self, lesson: Lesson, index: int) -> None:
        """The step starts again only if it must, so that typing leaves the picture alone."""
        old, new = self.step, lesson.steps[index]
        self.lesson, self.record = lesson, progress.Record()
        restaged = index != self.index or _staging(old) != _staging(new)
        if not restaged and old.question and new.question and old.question.goals != new.question.goals:
            attempt = self.tab.document.scene
            self.go_to(index)
            self._show(attempt, Phase.ASKING)  # The writer may be halfway to a solution.
            return
        answered = self.given is not None or self.missed is not None
        if restaged or (answered and old.question != new.question):
            self.go_to(index)
            return
        if self.facts is not None and not self.solved:
            with suppress(Refusal):
                self.outcome = marking.outcome(new, self.facts)
        self.tabs.update_modes()
        self.changed.emit()

    def turn_to(self, key: str, text: str = "") -> None:
        """Go to the moment at which students meet this key of the step, which holds `text`."""
        if self.strayed:
            return
        if self.step.question and key.startswith(AFTER_THE_ANSWER):
            if self.phase is Phase.ASKING:
                self.forward()
            if self.phase in (Phase.STARTING, Phase.PLAYING):
                self.forward()
        elif self.step.question and key.startswith(BEFORE_THE_ANSWER) and self.phase is not Phase.ASKING:
            self.go_to(self.index)
        hinting = key.endswith("hint")
        self.hint = text if hinting else ""
        self.explain(key == "why" or (hinting and self.challenging))

    def _advance(self, tab: LabTab) -> None:
        """The editor marks a missing fact in place, so the step is shown as far as it can be."""
        if not tab.ready or tab.results.refusal:
            super()._advance(tab)
            return
        question = self.step.question
        with suppress(Refusal):
            if not (self.challenging and question and not question.goals):  # No goals would all be met.
                super()._advance(tab)
                return
        self.given = None
        if self.phase is Phase.ASKING:
            self.asked_facts = tab.view.facts()
        else:
            self.facts, self.phase = tab.view.facts(), Phase.SHOWN
            self.outcome = marking.Outcome("…")
