"""Practice: the next number is hidden until the student has worked it out."""

import zlib
from typing import NamedTuple

from app.labs.backprop.diagram_composer import Moment
from app.labs.backprop.stepping import DiagramView
from app.labs.backprop.working_card import WorkingCard
from app.practice.answer_row import AnswerRow, Question
from app.practice.topic_list import score_words
from app.view.inspector import Inspector
from app.view.stage import Stage
from compute.core.i18n import N_, _
from compute.labs.backprop.marking import key
from compute.labs.backprop.scene import PRACTICE
from compute.labs.backprop.step_facts import PracticeReadout
from compute.labs.backprop.working import working
from compute.practice.record import Outcome, Record


class _Sheet(NamedTuple):
    """The student's answers on one network, as frames."""

    network: int = 0  # A checksum of its settings.
    missed: tuple[int, ...] = ()
    found: tuple[int, ...] = ()
    shown: tuple[int, ...] = ()

    @property
    def solved(self) -> tuple[int, ...]:
        return *self.found, *self.shown

    def outcome(self, frame: int) -> Outcome:
        if frame in self.found:
            return Outcome.CORRECTED if frame in self.missed else Outcome.RIGHT
        return (
            Outcome.REVEALED
            if frame in self.shown
            else Outcome.MISSED
            if frame in self.missed
            else Outcome.OPEN
        )

    def with_outcome(self, frame: int, outcome: Outcome) -> "_Sheet":
        if outcome is self.outcome(frame):
            return self
        name = {Outcome.MISSED: "missed", Outcome.REVEALED: "shown"}.get(outcome, "found")
        return self._replace(**{name: (*getattr(self, name), frame)})  # type: ignore[arg-type]


class PracticeView(DiagramView):
    now: PracticeReadout
    title = N_("Practice")
    words = {
        "find_weighted_sum": N_(
            "Work out z for neuron {neuron} of layer {layer}, to at least three significant figures."
        ),
        "find_activation": N_("Work out the activation of neuron {neuron} of layer {layer} from z."),
        "find_cost": N_("Work out the cost C from the outputs y and their targets ŷ."),
        "find_backward": N_("Work out ∂C/∂z for neuron {neuron} of layer {layer}."),
        "find_gradient": N_("Work out the gradient that is marked with a question mark."),
        "find_update": N_("Work out the marked weight's new value, with the learning rate η = {lr}."),
    }

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.card, self.row = WorkingCard(height=118), AnswerRow(self.tab.notice)
        self.row.answered.connect(self._note)
        self.row.finished.connect(self._go_on)
        stage.add("network", "", self.make_diagram())
        stage.add("equation", "", self.card, row=1, pinned=True)
        self.row.setProperty("tool", True)
        stage.add("answer", "", self.row, row=2, pinned=True)
        stage.share(rows=(1, 0, 0))
        inspector.button(_("A new network"), self._new_network, role="primary")
        inspector.number(
            "seed", _("Seed"), tip=_("The same seed and shape give the whole class the same numbers.")
        )
        network = inspector.fold(_("Network"))
        self.add_shape_controls(network)
        self.add_function_controls(network)

    def arrange(self) -> None:
        """Nothing on this diagram can be changed."""

    def frames_per_second(self) -> float:
        return 0.5

    def frame_label(self) -> str:
        return _("question {number} / {count}").format(number=self.frame + 1, count=self.frames())

    @property
    def _sheet(self) -> _Sheet:
        network = zlib.crc32(repr(self.now.scene_of(PRACTICE).setup).encode())
        kept = _Sheet(*self.tab.kept.get(PRACTICE.name, ()))
        return kept if kept.network == network else _Sheet(network)

    def _note(self) -> None:
        self.tab.kept[PRACTICE.name] = self._sheet.with_outcome(self.frame, self.row.outcome)
        self.redraw()

    def draw(self) -> None:
        now, sheet = self.now, self._sheet
        question = Question("backprop", f"{sheet.network:08x}-{self.frame}", key(now.state, now.step))
        last = self.frame == self.frames() - 1
        self.row.ask(question, sheet.outcome(self.frame), _("Start again") if last else _("Next"))
        asking, written = not self.row.outcome.settled, working(now.state, now.step)
        if asking:
            written = written.unanswered()
        self.diagram.show_moment(Moment(now.state, now.order, self.frame + 1, now.step, asking=asking))
        self.card.show_working(written)
        self.row.score.setText(
            score_words(Record({str(frame): sheet.outcome(frame) for frame in sheet.solved}))
        )

    def caption(self) -> str:
        if self.frame in self._sheet.solved:
            return self.row.feedback or self._sentence(self.now.explanation(self.now.step))
        return self.row.feedback or super().caption()

    def _new_network(self) -> None:
        self.edit(self.next_seed() | {"view.frame": None})
        self.row.take_focus()

    def _go_on(self) -> None:
        if self.frame == self.frames() - 1:
            self._new_network()
        else:
            self.edit({"view.frame": self.frame + 1})
