"""Takes a student through homework. Nothing is marked or revealed, and any answer can be changed."""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from PySide6.QtCore import QTimer

from app.homework import drafts
from app.homework.drafts import Draft
from app.lessons import progress
from app.lessons.player import Phase, Player
from app.view.tab import LabTab
from app.view.tabs import Tabs
from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.scene import Scene
from compute.homework import answers
from compute.homework.hand_in import HandIn, edition, save_hand_in
from compute.homework.variants import drawn_values, plain, variant, written_values
from compute.lessons import marking
from compute.lessons.lesson import Lesson
from compute.lessons.marking import Given

KEEP_AFTER_MS = 250  # A slider or a typist gives many answers in a row.


class HomeworkPlayer(Player):
    """`finished` asks for the page that takes the student's id and saves the hand-in."""

    def __init__(self, tabs: Tabs, lesson: Lesson, key: str, file: progress.ProgressFile) -> None:
        super().__init__(tabs, lesson, "", file)
        self.copy, self._title = lesson, key  # As every student gets it; `lesson` is this student's variant.
        self.draft = Draft()
        self._keeping = QTimer(self, singleShot=True, interval=KEEP_AFTER_MS)
        self._keeping.timeout.connect(self._keep_draft)
        tabs.edited.connect(self._take_attempt)

    @property
    def at_rest(self) -> bool:
        return super().at_rest and not self._keeping.isActive()

    @property
    def own_values(self) -> str:
        """The settings of this step that were drawn for this student, in words."""
        step = self.copy.steps[self.index]
        return written_values(step.scene, drawn_values(self.copy.title, step, self.draft.id))

    def start(self, index: int | None = None) -> None:
        try:
            self._become(drafts.latest(self._title), index)
        except Refusal:  # This copy has no variant for that id.
            self.go_to(0)

    def sign_in(self, name: str, student: str, keep_answers: bool = False) -> None:
        """Another id has answers of its own. Only those to questions that do not vary can be kept."""
        if plain(student) == plain(self.draft.id):
            self._change(name=name, id=student)
        else:
            self._keep_draft()
            fixed = [self._identity(index) for index, step in enumerate(self.copy.steps) if not step.vary]
            kept = {key: given for key, given in self.draft.answers.items() if keep_answers and key in fixed}
            draft = self.draft_of(student) or Draft(answers=kept)
            self._become(draft.edit({"name": name, "id": student}))
        self._keep_draft()

    def draft_of(self, student: str) -> Draft | None:
        return drafts.of_student(self._title, student)

    def take_up(self, hand_in: HandIn) -> None:
        """Carry on from a hand-in, which may have been saved on another computer. Newer answers stay."""
        self.sign_in(hand_in.name, hand_in.id)
        steps = range(len(self.copy.steps))
        given = {
            self._identity(index): hand_in.answers[index + 1]
            for index in steps
            if index + 1 in hand_in.answers
        }
        self._become(self.draft.edit({"answers": given | self.draft.answers}))
        usable = {self._identity(number - 1): each for number, each in self.answers().items()}
        self._change(answers=usable)

    def stop(self) -> None:
        self.tabs.edited.disconnect(self._take_attempt)
        if self._keeping.isActive():
            self._keep_draft()
        super().stop()

    def go_to(self, index: int) -> None:
        super().go_to(index)
        if self.draft.step != self.index:
            self.draft = self.draft.edit({"step": self.index})
            self._keeping.start()

    def restore_answer(self) -> None:
        """Every step shows its answer as it opens."""

    def start_again(self, only_mistakes: bool = False) -> None:
        self.go_to(0)

    def forward(self) -> None:
        if self.step.question is None and self.phase is not Phase.SHOWN and self.draft.id:
            super().forward()
        elif self.draft.id and self.index + 1 < len(self.lesson.steps):
            self.go_to(self.index + 1)
        else:
            self.finished.emit()

    def answer(self, given: Given) -> None:
        if self.predicting and self.step.question:
            self._answer(answers.written_given(self.step.question, given))
            self._keep_draft()

    def answer_in_words(self, text: str) -> None:
        """While it is being typed. Text that is no answer yet leaves the question unanswered."""
        assert self.step.question is not None
        self.typed = text
        try:
            self._answer(marking.read_answer(self.step.question, text))
        except Refusal:
            self._answer(None)

    def clear_answer(self) -> None:
        self._answer(None)
        self.go_to(self.index)

    def answer_to(self, index: int) -> Any:
        """As a hand-in writes it. None if there is none, or if a corrected copy no longer takes it."""
        step, given = self.lesson.steps[index], self.draft.answers.get(self._identity(index))
        if step.question is None or given in (None, {}):
            return None
        with suppress(Refusal):
            if step.question.kind == "challenge":
                return answers.changes_made(step, answers.attempt(step, given)) or None
            return answers.written_given(step.question, answers.read_given(step.question, given))
        return None

    def answers(self) -> dict[int, Any]:
        """By step number, from 1."""
        found = {index + 1: self.answer_to(index) for index in range(len(self.lesson.steps))}
        return {number: given for number, given in found.items() if given is not None}

    def answer_text(self, index: int) -> str:
        step, given = self.lesson.steps[index], self.answer_to(index)
        if step.question is None or given is None:
            return ""
        if step.question.kind == "challenge":
            return written_values(answers.attempt(step, given), given)
        return marking.LETTERS[given - 1] if step.question.kind == "choice" else marking.written(given, 7)

    def hand_in(self, path: Path) -> None:
        draft, now = self.draft, datetime.now(UTC).replace(microsecond=0)
        save_hand_in(
            HandIn(draft.id, draft.name, self.copy.title, self.answers(), edition(self.copy), now), path
        )
        self.draft = draft.edit({"saved_as": str(path.absolute())})
        self._keep_draft()

    def record_answer(self, facts: marking.Facts | None = None) -> None:
        """Homework leaves no score in the student's progress."""

    def _show(self, scene: Scene, phase: Phase) -> None:
        question = self.step.question
        if question and question.kind == "challenge" and (changes := self.answer_to(self.index)):
            scene = answers.attempt(self.step, changes)
        super()._show(scene, phase)

    def _take_question(self, tab: LabTab) -> None:
        self._read_question(tab)

    def _take_attempt(self) -> None:
        """The settings are the answer. While they break the rules, the last that kept them stands."""
        if self.challenging and self.draft.id and self.lab in self.tabs.opened:
            scene = self.tab.document.scene
            if not marking.broken_rules(self.step, scene):
                try:
                    self._answer(answers.changes_made(self.step, scene) or None)
                except Refusal as refusal:
                    self.tabs.notice.say(refusal.message, bad=True)

    def _identity(self, index: int) -> str:
        return progress.identity(self.copy, index)

    def _answer(self, given: Any) -> None:
        if not self.draft.id:
            self.finished.emit()
            return
        kept = self.draft.answers | {self._identity(self.index): given}
        self._change(answers={key: each for key, each in kept.items() if each is not None})

    def _change(self, **changes: Any) -> None:
        if (draft := self.draft.edit(changes)) != self.draft:
            self.draft = draft.edit({"saved_as": ""})
            self._keeping.start()
            self.changed.emit()

    def _become(self, draft: Draft, index: int | None = None) -> None:
        self.lesson, self.draft = variant(self.copy, draft.id) if draft.id else self.copy, draft
        self.go_to(draft.step if index is None else index)

    def _keep_draft(self) -> None:
        self._keeping.stop()
        try:
            if self.draft.id:
                drafts.keep(self._title, self.draft)
        except Refusal as refusal:
            advice = _("Your answers are not being kept on this computer. Save your hand-in before you quit.")
            self.tabs.notice.say(f"{advice} {refusal.message}", bad=True, lasting=True)
