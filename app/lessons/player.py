"""Takes the window through a lesson: show, ask, play, then say what the run gave."""

from collections.abc import Sequence
from contextlib import suppress
from enum import Enum, auto
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from app.document.document import same_settings
from app.lessons import progress
from app.lessons.answer_key import AnswerKey
from app.view.host import DisplayMode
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
        self.always_by_click = False  # The lecturer's switch.
        self.being_written = False  # The editor stands beside it.
        self.given: Given | None = None  # While the question is open, it is waiting to be marked.
        self.missed: Given | None = None  # A wrong first try.
        self.hint = ""
        self.explaining = False  # The step's "why" is open, or the hint of a challenge.
        self.redoing: tuple[int, ...] = ()  # If any, the only steps that are visited.
        self._seen: set[int] = set()  # Questions whose answers have just been on show.
        self._key: AnswerKey | None = None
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
        asked = self.phase is Phase.ASKING and self.asked_facts is not None and self.given is None
        held = self.phase is Phase.PLAYING and self.by_click and not self.tab.playback.playing
        return (asked or held or self.phase is Phase.SHOWN or self.strayed) and not self._looking.isActive()

    @property
    def by_click(self) -> bool:
        """Whether the run waits for a click at each frame."""
        return self.step.play is not None and (self.step.by_click or self.always_by_click)

    @property
    def frames_to_come(self) -> bool:
        if self.phase is Phase.SHOWN:
            return self._frame_after(1) is not None
        return self.phase in (Phase.STARTING, Phase.PLAYING) and not self.strayed

    @property
    def at_end(self) -> bool:
        return self.index == self.route[-1] and self.phase is Phase.SHOWN

    @property
    def route(self) -> Sequence[int]:
        return self.redoing or range(len(self.lesson.steps))

    def mode(self, show_controls: bool) -> DisplayMode:
        """For the step's own lab. A challenge keeps its controls, since they hold the solution."""
        step, question, predicting = self.step, self.step.question, self.predicting
        return DisplayMode(
            folded=predicting or not (self.exploring or self.challenging or show_controls),
            captioned=self.exploring and not (question and question.kind == "challenge"),
            concealed=predicting,
            covered=predicting and question is not None and question.cover,
            withheld=step.withheld if predicting else "",
            needed_keys=question.free if question else (),
            focus=step.focus(answered=self.phase is not Phase.ASKING and not self.solved),
            focused_view=self._scripted.view.name,
        )

    def start(self, index: int | None = None) -> None:
        """With no index, where the student left off."""
        self.record = self._file.read().lessons.get(self.key, self.record)
        if index is None:
            index = 0 if self.record.finished else self.record.place_in(self.lesson)
        self.go_to(index)

    def start_again(self, only_mistakes: bool = False) -> None:
        self.redoing = progress.standing(self.lesson, self.record).mistakes if only_mistakes else ()
        self._seen.clear()
        self.go_to(self.route[0])

    def stop(self) -> None:
        self._drop_key()
        self._looking.stop()
        self.tabs.refreshed.disconnect(self._look_soon)
        self.tab.playback.pause()
        self.deleteLater()

    def go_to(self, index: int) -> None:
        self.index = max(0, min(index, len(self.lesson.steps) - 1))
        self.given, self.solved, self.asked_facts, self.facts = None, False, None, None
        self.exploring, self.outcome, self.typed = False, Outcome(), ""
        self.missed, self.hint, self.explaining = None, "", False
        self._drop_key()
        if self.index not in self.redoing:
            self.redoing = ()
            self._keep(step=self.index, step_id=progress.step_id(self.lesson, self.index))
        if question := self.step.question:
            kept = self.record.answer_to(self.lesson, self.index)
            if kept and kept.second_try_open and not self.redoing and marking.fits(question, kept.value):
                self.given = kept.value  # Marking it again brings back its hint.
            self._show(self.step.opening(), Phase.ASKING)
        else:
            self._run()

    def restore_answer(self) -> None:
        """Show the step as the student left it, answered. A question that has changed since stays open."""
        question, kept = self.step.question, self.record.answer_to(self.lesson, self.index)
        if question and kept and not kept.second_try_open:
            first, second = (
                each if marking.fits(question, each) else None for each in (kept.value, kept.second_value)
            )
            self.missed, self.given = (None, first) if second is None else (first, second)
            self._seen.add(self.index)
            self._run()

    def forward(self) -> None:
        """All that a clicker needs: reveal, skip to the end of the play, then go on."""
        if self.phase is Phase.ASKING:
            if self.typed and self.step.question and self.given is None:
                with suppress(Refusal):
                    self.answer(marking.read_answer(self.step.question, self.typed))
                    return
            self._run()
        elif self.frames_to_come:
            if self.by_click and not self.tab.playback.playing:
                self.step_frame(1)
            else:
                self.finish_run()
        elif self.index < self.route[-1]:
            self.go_to(self.route[self.route.index(self.index) + 1])
        elif self.phase is Phase.SHOWN:
            self.finished.emit()

    def back(self) -> None:
        if not self.step_frame(-1):
            self.go_to(self.route[max(0, self.route.index(self.index) - 1)])

    def step_frame(self, direction: int) -> bool:
        """False if the run is not one that goes by clicks, or has no frame left on that side."""
        if (frame := self._frame_after(direction)) is not None:
            self.tab.playback.go_to(frame)
        return frame is not None

    def finish_run(self) -> None:
        self._show(self.step.ending(), Phase.ENDING)

    def play_on(self) -> None:
        """From the frame on show to the step's last."""
        self.tab.playback.play(until=self.step.last_frame)

    def go_by_click(self, always: bool) -> None:
        self.always_by_click = always
        if self.phase is Phase.PLAYING and not self.strayed:
            (self.tab.playback.pause if self.by_click else self.play_on)()
        self.changed.emit()

    def _frame_after(self, direction: int) -> int | None:
        running = self.by_click and self.phase in (Phase.PLAYING, Phase.SHOWN)
        if not (running and self.step.play and not self.strayed and self.tab.ready):
            return None
        view = self.tab.view
        last = min(self.step.last_frame, view.frames() - 1)
        frame = min(max(view.frame_after(direction), self.step.play[0]), last)
        return frame if direction * (frame - view.frame) > 0 else None

    def answer(self, given: Given) -> None:
        """It is marked off screen, and the picture moves on unless it is a wrong first try."""
        if self.predicting and self.given is None and given != self.missed:
            self.given, self.typed = given, ""
            if self.missed is None:
                self.record_answer()
                self._look_soon()
                self.changed.emit()
            else:
                self._run()

    def explain(self, explaining: bool) -> None:
        self.explaining = explaining
        self.changed.emit()

    def come_back(self) -> None:
        question = self.step.question
        self.exploring = (
            self.phase is not Phase.ASKING and question is not None and question.kind == "challenge"
        )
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
        if question := self.step.question:
            self.record_answer()
            self.exploring |= question.kind == "challenge"
            self.explaining = False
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
            elif self.asked_facts is None:  # Revealed before the question's own picture had come.
                self.asked_facts = tab.view.facts()
            if not self.by_click:
                self.play_on()
            self._looking.start()
        elif self.phase is Phase.ENDING or tab.view.frame >= min(self.step.last_frame, tab.view.frames() - 1):
            self._conclude(tab.view.facts())

    def _read_question(self, tab: LabTab) -> None:
        question = self.step.question
        assert question is not None
        if self.asked_facts is None:
            facts = tab.view.facts()
            for text in (self.step.text, question.ask, *(choice.text for choice in question.choices)):
                marking.filled(text, facts)  # Refuses a fact that is not there.
            self.asked_facts = facts

    def _take_question(self, tab: LabTab) -> None:
        self._read_question(tab)
        question = self.step.question
        assert question is not None
        if self.challenging and marking.hold(question.goals, facts := tab.view.facts()):
            self.solved, self.exploring, self.explaining = True, True, False
            self._conclude(facts)
        elif self.predicting:
            if self._key is None:
                self._key = AnswerKey(self.step.ending(), tab, self)
                self._key.changed.connect(self._look_soon)
            if self.given is not None and not self._key.busy:
                self._mark_first_try(self._key.facts())

    def _mark_first_try(self, facts: Facts | None) -> None:
        if facts is None or marking.is_right(self.step, self.given, facts):
            self._run()
        else:
            self.record_answer(facts)
            self.hint = marking.hint_for(self.step, self.given, facts)
            self.missed, self.given = self.given, None

    def _drop_key(self) -> None:
        if self._key is not None:
            self._key.cancel()
            self._key.deleteLater()
            self._key = None

    def _conclude(self, facts: Facts) -> None:
        step, question = self.step, self.step.question
        if question and self.asked_facts is None:
            self.asked_facts = facts  # Revealed before the question's own picture had come.
        marking.filled(question.reason if question else step.text, facts)
        self.outcome = Outcome() if self.solved else marking.outcome(step, facts)
        self.facts, self.phase = facts, Phase.SHOWN
        if question:
            self.record_answer(facts)
            self._seen.add(self.index)
        if self.at_end and not self.redoing:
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
        return marking.written_answer(question, given)

    @property
    def right(self) -> bool | None:
        """None until there is an answer and a run to mark it by."""
        if self.solved:
            return True
        if self.given is None or self.facts is None:
            return None
        return marking.is_right(self.step, self.given, self.facts)

    def record_answer(self, facts: Facts | None = None) -> None:
        """Call before the answer comes in sight, and again with the `facts` that mark it.

        With no try given, the question is recorded as revealed.
        """
        step, question = self.step, self.step.question
        assert question is not None
        giving_up = self.given is None and not self.solved
        answer = self.record.answer_to(self.lesson, self.index) or progress.Answer(
            step=self.index,
            step_id=progress.step_id(self.lesson, self.index),
            identity=progress.identity(self.lesson, self.index),
            setup=progress.setup(step),
            question="",
            given=_("Solved") if self.solved else self.given_text(self.given),
            expected="",
            right=True if self.solved else None,
            value=self.given,
            revealed=giving_up,
        )
        changes: dict[str, Any] = {"question": self.text(question.ask, asked=True)}
        if answer.second_try_open and giving_up:
            changes["revealed"] = True
        elif answer.second_try_open and self.missed is not None and self._key and (key := self._key.facts()):
            changes |= {
                "second_given": self.given_text(self.given),
                "second_value": self.given,
                "second_right": marking.is_right(step, self.given, key),
            }
        if facts is not None and answer.right is None:
            changes["right"] = marking.fits(question, answer.value) and marking.is_right(
                step, answer.value, facts
            )
        if self.phase is Phase.SHOWN:
            changes["expected"] = self.outcome.answer
            afresh = self.missed is None and self.index not in self._seen
            changes["redone"] = afresh and bool(self.right) and answer.right is False
        elif giving_up or self.missed is not None:
            self._seen.add(self.index)
        self._keep(answers=self.record.with_answer(answer.edit(changes)).answers)

    def _keep(self, **changes: Any) -> None:
        self.record = self.record.edit(changes)
        if self.key:
            self._file.keep(self.key, self.record)
