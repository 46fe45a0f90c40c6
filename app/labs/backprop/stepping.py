"""Stepping through one update, with numbers or with matrices."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from PySide6.QtWidgets import QApplication, QHBoxLayout, QWidget

from app.labs.backprop.base import NetworkView
from app.labs.backprop.diagram import Diagram
from app.labs.backprop.diagram_composer import Moment
from app.labs.backprop.diagram_shapes import Handle
from app.labs.backprop.step_detail import StepDetail
from app.labs.backprop.step_words import STEP_WORDS
from app.labs.backprop.working_card import WorkingCard
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.view.view import Mark
from app.widgets import theme
from compute.core.i18n import N_, _
from compute.core.numbers import shown
from compute.labs.backprop import edits
from compute.labs.backprop.matrices import matrix_working
from compute.labs.backprop.pytorch import pytorch_script
from compute.labs.backprop.results import nudge_check
from compute.labs.backprop.step_facts import MatricesReadout, StepsReadout, UpdateReadout
from compute.labs.backprop.steps import Kind, Step
from compute.labs.backprop.weight_paths import chain_working
from compute.labs.backprop.working import Working, working

PHASES = {
    Kind.START: N_("start, {step} / {steps}"),
    Kind.WEIGHTED_SUM: N_("forward, {step} / {steps}"),
    Kind.ACTIVATION: N_("forward, {step} / {steps}"),
    Kind.COST: N_("cost, {step} / {steps}"),
    Kind.BACKWARD: N_("backward, {step} / {steps}"),
    Kind.GRADIENT: N_("gradients, {step} / {steps}"),
    Kind.TOTAL: N_("sum, {step} / {steps}"),
    Kind.UPDATE: N_("update, {step} / {steps}"),
}


class DiagramView(NetworkView):
    """A view around the diagram of one update."""

    now: UpdateReadout
    words = STEP_WORDS

    def make_diagram(self) -> Diagram:
        self.diagram = Diagram()
        self.diagram.picked.connect(self.pick)
        self.diagram.edited.connect(self._change)
        self.diagram.refused.connect(lambda message: self.tab.notice.say(message, bad=True))
        return self.diagram

    def arrange(self) -> None:
        super().arrange()
        self.diagram.changeable = ("weight",) if self.scene.data else ("weight", "input", "target")

    def pick(self, handle: Handle | None) -> None:
        if handle is not None and handle.what == "weight":
            self.edit({"view.weight": handle.weight})

    def _change(self, handle: Handle, value: float) -> None:
        if handle.what == "weight":
            self.edit(edits.with_weight(self.scene, self.now.state, handle.weight, value))
            return
        rows = self.scene.get(key := f"{handle.what}s")
        example = min(self.example_on_show(), len(rows) - 1)
        if handle.neuron < len(rows[example]):
            self.edit({f"{key}.{example}.{handle.neuron}": value})

    def copy_script(self) -> None:
        if self.tab.ready:
            QApplication.clipboard().setText(pytorch_script(self.now.state))
            self.tab.notice.say(_("Copied a PyTorch script that prints the loss and the gradients."))

    def table(self) -> Mapping[str, Sequence[Any]]:
        state = self.now.state
        sizes = state.network.sizes
        places = [(k + 1, i + 1, j + 1 if j < sizes[k] else _("bias")) for k, i, j in state.weights]
        columns = {
            _("value"): state.parameters,
            "∂C/∂w": [state.gradient(layer) for layer in range(state.last + 1)],
            "ΔC/Δw": state.nudged or [np.full(state.network.parameter_count, np.nan)],
            "∂L/∂w": state.totals,
            _("after the update"): state.updated,
        }
        names = (_("layer"), _("neuron"), _("from"))
        return dict(zip(names, zip(*places, strict=True), strict=True)) | {
            name: np.concatenate(layers, axis=None).tolist() for name, layers in columns.items()
        }

    def stated(self) -> tuple[str, ...]:
        return "activation", "output", "loss"


class StepsView(DiagramView):
    now: StepsReadout
    title = N_("Step by step")
    detail: StepDetail | None = None

    def build(self, stage: Stage, inspector: Inspector) -> Iterator[None]:
        self._chain_frame: int | None = None
        self.add_panels(stage)
        inspector.choice(
            "view.by",
            _("Each step works out"),
            {"neuron": _("One neuron or weight"), "layer": _("A whole layer")},
            write=self._regrouped,
        )
        self._example = inspector.number(
            "view.example",
            _("Example"),
            read=lambda s: min(s.view.example + 1, self.now.state.examples if self.tab.ready else 10**9),
            write=lambda number: {"view.example": max(1, number) - 1},
        )
        inspector.number(
            "view.update",
            _("Updates made so far"),
            tip=_("The network is trained for this many updates. Then you step through the next one."),
            read=lambda scene: min(scene.view.update, scene.train.steps),
        )
        inspector.row(
            inspector.button(_("Next update"), self._next_update, _("Apply this update and start the next.")),
            inspector.button(
                _("Copy as PyTorch"), self.copy_script, _("Copy a script that prints the same gradients.")
            ),
        )
        yield
        self.add_folds(inspector)

    def add_panels(self, stage: Stage) -> None:
        self.card, self.detail, holder = WorkingCard(height=146), StepDetail(), QWidget()
        row = QHBoxLayout(holder)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(theme.now.px(8))
        row.addWidget(self.card, 1)
        row.addWidget(self.detail)
        stage.add("network", "", self.make_diagram())
        stage.add("equation", "", holder, row=1, pinned=True)
        stage.share(rows=(1, 0))

    def arrange(self) -> None:
        super().arrange()
        self._example.setVisible(self.scene.data is not None or len(self.scene.inputs) > 1)

    def frames_per_second(self) -> float:
        return max(0.8, self.frames() / 120)

    def frame_label(self) -> str:
        phase = PHASES[self.now.order.steps[self.frame].kind]
        return _(phase).format(step=self.frame, steps=self.frames() - 1)

    def marks(self) -> Sequence[Mark]:
        look, found = theme.now, self.now.order.frame_of
        return (
            Mark(1, _("The forward pass"), look.forward),
            Mark(found(Kind.COST), _("The cost"), look.ink),
            Mark(found(Kind.BACKWARD, self.now.state.last), _("The backward pass"), look.backward),
            Mark(found(Kind.GRADIENT), _("The gradients"), look.backward),
            Mark(found(Kind.UPDATE), _("The update"), look.good),
        )

    def pick(self, handle: Handle | None) -> None:
        super().pick(handle)
        about_all = self.now.order.steps[self.frame].kind in (Kind.TOTAL, Kind.UPDATE)
        if not self.concealed:
            self.edit({"view.whole_chain": handle is not None and handle.what == "weight" and not about_all})

    def draw(self) -> None:
        if self.scene.view.whole_chain and self._chain_frame not in (None, self.frame):
            self.edit({"view.whole_chain": False})  # Stepping goes on from where it was.
        now, whole_chain = self.now, self.scene.view.whole_chain
        self._chain_frame = now.frame if whole_chain else None
        asking = self.concealed and now.step.kind is not Kind.START and not whole_chain
        if self.fresh("step", now.state, now.frame, whole_chain, asking, step := now.step):
            written = chain_working(now.state, step) if whole_chain else self.written(step)
            self.card.show_working(written.unanswered() if asking else written)
            moment = Moment(now.state, now.order, now.frame, step, whole_chain, asking)
            self.diagram.show_moment(moment)
            if self.detail is not None:
                self.detail.show_moment(moment)

    def written(self, step: Step) -> Working:
        if self.scene.view.by == "layer":
            return matrix_working(self.now.state, step, most=4)
        return working(self.now.state, step)

    def check(self) -> tuple[str, bool]:
        outputs, check = self.now.state.a(-1), nudge_check(self.now.state, self.now.chosen)
        finding = f"outputs {shown(outputs[0], 2)} and {shown(outputs[1], 2)}; ∂C/∂w = {shown(check.exact)}"
        return finding, bool(np.allclose(outputs, (0.62, 0.83), atol=0.005)) and check.agrees

    def _regrouped(self, by: str) -> edits.Changes:
        """Stay at the same place in the update."""
        if not self.tab.ready:
            return {"view.by": by}
        step, other = self.now.order.steps[self.frame], self.now.order_by(by)
        return {"view.by": by, "view.frame": other.frame_of(step.kind, step.layer), "view.whole_chain": False}

    def _next_update(self) -> None:
        update = min(self.scene.view.update, self.scene.train.steps) + 1
        self.edit(
            {"view.update": update, "train.steps": max(update, self.scene.train.steps), "view.frame": 0}
        )


class MatricesView(StepsView):
    now: MatricesReadout
    title = N_("Matrix form")

    def add_panels(self, stage: Stage) -> None:
        self.card = WorkingCard(largest=1.45)
        stage.add("network", "", self.make_diagram())
        stage.add("equation", "", self.card, row=1)

    def draw(self) -> None:
        super().draw()
        self.stage.share(rows=(3, 2) if max(self.now.state.network.sizes) <= 4 else (1, 1))

    def written(self, step: Step) -> Working:
        return matrix_working(self.now.state, step, most=8)
