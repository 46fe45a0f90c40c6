"""Practice: the next number is hidden until the student has worked it out."""

import zlib
from typing import NamedTuple

from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QWidget

from app.labs.backprop.diagram_composer import Moment
from app.labs.backprop.stepping import DiagramView
from app.labs.backprop.working_card import WorkingCard
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.widgets import theme
from app.widgets.controls.inputs import push_button
from app.widgets.text.labels import label
from compute.core.errors import Refusal
from compute.core.i18n import N_, _
from compute.core.numbers import shown, typed
from compute.labs.backprop.marking import SLIP_WORDS, answer, mark
from compute.labs.backprop.scene import PRACTICE
from compute.labs.backprop.step_facts import PracticeReadout
from compute.labs.backprop.working import EQUALS, Term, Working, working


class _Sheet(NamedTuple):
    """The student's answers on one network, as frames."""

    network: int = 0  # A checksum of its settings.
    missed: tuple[int, ...] = ()
    found: tuple[int, ...] = ()
    shown: tuple[int, ...] = ()

    @property
    def solved(self) -> tuple[int, ...]:
        return *self.found, *self.shown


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
        self._feedback = ""
        self.card, self.field, self.score = (
            WorkingCard(height=118),
            QLineEdit(),
            label(role="muted", wrap=False),
        )
        self.field.setAccessibleName(_("Your answer"))
        self.field.setPlaceholderText(_("Your answer"))
        self.field.setFixedWidth(theme.now.px(170))
        self.field.setStyleSheet(f"font-size: {theme.now.px(18)}px")
        self.field.returnPressed.connect(self._submit)
        self.submit, self.reveal = push_button(_("Check"), "primary"), push_button(_("Show me"))
        self.submit.setMinimumWidth(theme.now.px(90))
        self.submit.clicked.connect(self._submit)
        self.reveal.clicked.connect(lambda: self._settle(False, ""))
        holder = QWidget()
        row = QHBoxLayout(holder)
        row.setContentsMargins(0, 0, 0, 0)
        for widget in (self.field, self.submit, self.reveal):
            row.addWidget(widget)
        row.addStretch()
        row.addWidget(self.score)
        stage.add("network", "", self.make_diagram())
        stage.add("equation", "", self.card, row=1, pinned=True)
        stage.add("answer", "", holder, row=2, pinned=True)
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

    def _note(self, outcome: str) -> None:
        sheet = self._sheet
        self.tab.kept[PRACTICE.name] = sheet._replace(**{outcome: (*getattr(sheet, outcome), self.frame)})  # type: ignore[arg-type]

    def draw(self) -> None:
        now, sheet = self.now, self._sheet
        if self.fresh("question", now.state, self.frame):
            self._feedback = ""
            self.field.clear()
        asking, written = self.frame not in sheet.solved, working(now.state, now.step)
        if asking:
            wanted = Term("?", symbol=written.pieces[-1].symbol, bold=True)
            written = Working(written.formula, [EQUALS, wanted])
        self.diagram.show_moment(Moment(now.state, now.order, self.frame + 1, now.step, asking=asking))
        self.card.show_working(written)
        self.field.setReadOnly(not asking)
        self.reveal.setEnabled(asking)
        last = self.frame == self.frames() - 1
        self.submit.setText(_("Check") if asking else _("Start again") if last else _("Next"))
        score, right = _("Right at the first try: {right} of {count}"), len({*sheet.found} - {*sheet.missed})
        self.score.setText(score.format(right=right, count=len(sheet.solved)) if sheet.solved else "")

    def caption(self) -> str:
        if self.frame in self._sheet.solved:
            return self._feedback or self._sentence(self.now.explanation(self.now.step))
        return self._feedback or super().caption()

    def _new_network(self) -> None:
        self.edit(self.next_seed() | {"view.frame": None})
        self.field.setFocus()

    def _settle(self, found: bool, feedback: str) -> None:
        if self.tab.ready and self.frame not in self._sheet.solved:
            self._note("found" if found else "shown")
            self._feedback = feedback
            self.field.setFocus()
            self.redraw()

    def _submit(self) -> None:
        if not self.tab.ready:
            return
        if self.frame not in self._sheet.solved:
            self._mark(self.field.text())
        elif self.frame == self.frames() - 1:
            self._new_network()
        else:
            self.edit({"view.frame": self.frame + 1})
        self.field.setFocus()

    def _mark(self, text: str) -> None:
        try:
            verdict = mark(self.now.state, self.now.step, typed(text))
        except Refusal as refusal:
            self._feedback = refusal.message if text.strip() else ""
        else:
            if verdict.right:
                right = _("✓ Right: it is {value}. Press Enter to go on.")
                self._settle(True, right.format(value=shown(answer(self.now.state, self.now.step))))
                return
            self._note("missed")
            hint = _(SLIP_WORDS.get(verdict.slip, N_("Try again with the numbers on the lit path.")))
            self._feedback = _("✗ Not yet. {hint}").format(hint=hint)
        self.field.selectAll()
        self.redraw()
