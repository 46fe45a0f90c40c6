"""Takes the window through a lesson: show, ask, play, then say what the run gave."""

from contextlib import suppress
from enum import Enum, auto
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from app.document.document import same_settings
from app.lessons import progress
from app.view.tab import LabTab
from app.view.tabs import Tabs
from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.scene import Scene
from compute.lessons import marking
from compute.lessons.lesson import Lesson, Step
from compute.lessons.marking import Facts, Given, Outcome


class Phase(Enum):
    ASKING = auto()
    STARTING = auto()  # Waiting for the run that will be played.
    PLAYING = auto()
    ENDING = auto()  # Waiting for the last picture, whose numbers go into the text.
    SHOWN = auto()


class Player(QObject):
    changed = Signal()
    finished = Signal()

    def __init__(self, tabs: Tabs, lesson: Lesson, key: str, file: progress.ProgressFile) -> None:
        """`key` names the lesson in the progress file; with none, nothing is kept."""
        super().__init__(tabs)
        self.tabs, self.lesson, self.key, self._file = tabs, lesson, key, file
        self.record = progress.Record(title=lesson.title)
        self.index = 0
        self.phase = Phase.ENDING
        self.exploring = False
        self.given: Given | None = None
        self.typed = ""  # An answer that has not been entered yet still counts on going on.
        self.solved = False
        self.asked_facts: Facts | None = None
        self.facts: Facts | None = None
        self.outcome = Outcome()
        self._scripted: Scene = self.step.scene
        self._looking = QTimer(self, singleShot=True, interval=0)
        self._looking.timeout.connect(self._look)
        tabs.refreshed.connect(self._look_soon)

    @property
    def step(self) -> Step:
        return self.lesson.steps[self.index]

    @property
    def lab(self) -> str:
        return self._scripted.lab

    @property
    def tab(self) -> LabTab:
        return self.tabs.tab_of(self.lab)

    @property
    def challenging(self) -> bool:
        question = self.step.question
        return self.phase is Phase.ASKING and question is not None and question.kind == "challenge"

    @property
    def predicting(self) -> bool:
        return self.phase is Phase.ASKING and not self.challenging

    @property
    def strayed(self) -> bool:
        """Whether the picture is no longer the one that the text speaks of."""
        scene = self.tabs.current.document.scene
        if scene.lab != self._scripted.lab or scene.view.name != self._scripted.view.name:
            return True
        if self.challenging or self.solved:
            return bool(marking.broken_rules(self.step, scene))
        return not same_settings(scene, self._scripted)

    @property
    def at_rest(self) -> bool:
        asked = self.phase is Phase.ASKING and self.asked_facts is not None
        return (asked or self.phase is Phase.SHOWN or self.strayed) and not self._looking.isActive()

    @property
    def at_end(self) -> bool:
        return self.index == len(self.lesson.steps) - 1 and self.phase is Phase.SHOWN

    def start(self, index: int | None = None) -> None:
        """With no index, where the student left off."""
        self.record = self._file.read().lessons.get(self.key, self.record)
        if index is None:
            index = 0 if self.record.finished else self.record.place_in(self.lesson)
        self.go_to(index)

    def stop(self) -> None:
        self._looking.stop()
        self.tabs.refreshed.disconnect(self._look_soon)
        self.tab.playback.pause()
        self.deleteLater()

    def go_to(self, index: int) -> None:
        self.index = max(0, min(index, len(self.lesson.steps) - 1))
        self.given, self.solved, self.asked_facts, self.facts = None, False, None, None
        self.exploring, self.outcome, self.typed = False, Outcome(), ""
        self._keep(step=self.index, step_id=progress.step_id(self.lesson, self.index))
        if self.step.question:
            self._show(self.step.opening(), Phase.ASKING)
        else:
            self._run()

    def forward(self) -> None:
        """All that a clicker needs: reveal, skip to the end of the play, then go on."""
        if self.phase is Phase.ASKING:
            if self.typed and self.step.question:
                with suppress(Refusal):
                    self.given = marking.read_answer(self.step.question, self.typed)
            self._run()
        elif self.phase in (Phase.STARTING, Phase.PLAYING) and not self.strayed:
            self._show(self.step.ending(), Phase.ENDING)
        elif self.index < len(self.lesson.steps) - 1:
            self.go_to(self.index + 1)
        elif self.phase is Phase.SHOWN:
            self.finished.emit()

    def back(self) -> None:
        self.go_to(self.index - 1)

    def answer(self, given: Given) -> None:
        if self.predicting:
            self.given = given
            self._run()

    def come_back(self) -> None:
        self.exploring = False
        if self.phase is Phase.ASKING:
            self._show(self.step.opening(), Phase.ASKING)
        else:
            self.solved = False
            self._show(self.step.ending(), Phase.ENDING)

    def explore(self, exploring: bool) -> None:
        self.exploring = exploring
        self.tabs.update_modes()
        self.changed.emit()

    def _run(self) -> None:
        if self.step.question:
            self.record_answer()
        self._show(self.step.starting(), Phase.STARTING if self.step.play else Phase.ENDING)

    def _show(self, scene: Scene, phase: Phase) -> None:
        self._scripted, self.phase = scene, phase
        self.tabs.update_modes()
        self.tabs.show_scene(scene)
        self.changed.emit()

    def _look_soon(self) -> None:
        self._looking.start()

    def _look(self) -> None:
        """Move on if what the phase waits for has come."""
        tab = self.tab
        if not self.strayed and tab.settled:
            try:
                self._advance(tab)
            except Refusal as refusal:
                self.facts, self.asked_facts, self.phase = None, None, Phase.SHOWN
                self.tabs.update_modes()
                self.tabs.notice.say(refusal.message, bad=True)
        self.changed.emit()

    def _advance(self, tab: LabTab) -> None:
        if self.phase is Phase.SHOWN:
            return
        if refusal := tab.results.refusal:
            if self.challenging:
                return
            raise refusal
        if not tab.ready:
            raise Refusal(_("This step has no picture."))
        if self.phase is Phase.ASKING:
            self._take_question(tab)
        elif self.phase is Phase.STARTING:
            self.phase = Phase.PLAYING
            if not self.step.question:  # Its words are read while it plays, so they need their numbers now.
                self.facts = tab.facts_at(self.step.last_frame)
            tab.playback.play(until=self.step.last_frame)
            self._looking.start()
        elif self.phase is Phase.ENDING or tab.view.frame >= min(self.step.last_frame, tab.view.frames() - 1):
            self._conclude(tab.view.facts())

    def _take_question(self, tab: LabTab) -> None:
        question = self.step.question
        assert question is not None
        if self.asked_facts is None:
            facts = tab.view.facts()
            for text in (self.step.text, question.ask, *(choice.text for choice in question.choices)):
                marking.filled(text, facts)  # Refuses a fact that is not there.
            self.asked_facts = facts
        if self.challenging and marking.hold(question.goals, facts := tab.view.facts()):
            self.solved = self.exploring = True
            self._conclude(facts)

    def _conclude(self, facts: Facts) -> None:
        step, question = self.step, self.step.question
        if question and self.asked_facts is None:
            self.asked_facts = facts  # Revealed before the question's own picture had come.
        marking.filled(question.reason if question else step.text, facts)
        self.outcome = Outcome() if self.solved else marking.outcome(step, facts)
        self.facts, self.phase = facts, Phase.SHOWN
        if question:
            self.record_answer()
        if self.at_end:
            self._keep(finished=True)

    def text(self, text: str, asked: bool = False) -> str:
        """Filled from the run as it stood at the question, or else from the finished one."""
        try:
            return marking.filled(text, self.asked_facts if asked else self.facts)
        except Refusal:
            return marking.filled(text, None)

    def given_text(self, given: Given | None) -> str:
        question = self.step.question
        if question is None or given is None:
            return ""
        if question.kind == "choice" and isinstance(given, int):
            return f"{marking.LETTERS[given]}. {self.text(question.choices[given].text, asked=True)}"
        return marking.written(given, 4)

    @property
    def right(self) -> bool | None:
        """None until there is an answer and a run to mark it by."""
        if self.solved:
            return True
        if self.given is None or self.facts is None:
            return None
        return marking.is_right(self.step, self.given, self.facts)

    def record_answer(self) -> None:
        """Call before the answer comes in sight. With none given, the question is recorded as revealed."""
        question, answer = self.step.question, self.record.answer_to(self.lesson, self.index)
        assert question is not None
        if answer is not None and answer.right is not None:
            return
        answer = answer or progress.Answer(
            step=self.index,
            step_id=progress.step_id(self.lesson, self.index),
            identity=progress.identity(self.lesson, self.index),
            setup=progress.setup(self.step),
            question="",
            given=_("Solved") if self.solved else self.given_text(self.given),
            expected="",
            right=True if self.solved else None,
            value=self.given,
            revealed=self.given is None and not self.solved,
        )
        changes: dict[str, Any] = {"question": self.text(question.ask, asked=True)}
        if self.facts is not None and answer.right is None:
            # The lesson's file may have been changed since the answer was given.
            fits = isinstance(answer.value, tuple) == (question.kind == "point")
            markable = fits and answer.value is not None and question.kind != "challenge"
            changes["right"] = markable and marking.is_right(self.step, answer.value, self.facts)
            changes["expected"] = self.outcome.answer
        self._keep(answers=self.record.with_answer(answer.edit(changes)).answers)

    def _keep(self, **changes: Any) -> None:
        self.record = self.record.edit(changes)
        if self.key:
            self._file.keep(self.key, self.record)
