"""Stepping through one update, with numbers or with matrices."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from PySide6.QtWidgets import QApplication, QHBoxLayout, QWidget

from app.labs.backprop.aside import Aside
from app.labs.backprop.base import OVERFLOWED, LabView
from app.labs.backprop.card import Card
from app.labs.backprop.composer import Moment
from app.labs.backprop.diagram import Diagram
from app.labs.backprop.shapes import Handle
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.view.view import Mark
from app.widgets import theme
from compute.core.facts import Fact
from compute.core.i18n import N_, _
from compute.core.numbers import shown
from compute.labs.backprop import edits
from compute.labs.backprop.matrices import matrix_working
from compute.labs.backprop.results import Pass, nudge_check
from compute.labs.backprop.routes import chain_working
from compute.labs.backprop.script import pytorch_script
from compute.labs.backprop.steps import Kind, Step, Walk, walk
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
MOST_FACTS = 60  # Weights and biases. Past that, only the chosen one is offered.


class DiagramView(LabView):
    """A view around the diagram of one update."""

    needs = ("pass",)

    @property
    def state(self) -> Pass:
        return self.result(self.needs[0])

    @property
    def walk(self) -> Walk:
        return self.walk_by(self.scene.view.by if self.name in ("steps", "matrices") else "neuron")

    def walk_by(self, by: str) -> Walk:
        network = self.state.network
        return walk(network.sizes, network.output == "softmax", by == "layer", self.state.examples > 1)

    @property
    def chosen(self) -> Step:
        return Step(Kind.GRADIENT, *self.state.nearest(self.scene.view.weight))

    def step_at(self, frame: int) -> Step:
        """The steps that concern every weight show the chosen one's numbers."""
        step = self.walk.steps[frame]
        return self.chosen._replace(kind=step.kind) if step.kind in (Kind.TOTAL, Kind.UPDATE) else step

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
            self.edit(edits.with_weight(self.scene, self.state, handle.weight, value))
            return
        rows = self.scene.get(key := f"{handle.what}s")
        example = min(self.example_on_show(), len(rows) - 1)
        if handle.neuron < len(rows[example]):
            self.edit({f"{key}.{example}.{handle.neuron}": value})

    def copy_script(self) -> None:
        if self.tab.ready:
            QApplication.clipboard().setText(pytorch_script(self.state))
            self.tab.notice.say(_("Copied a PyTorch script that prints the loss and the gradients."))

    def facts(self) -> dict[str, Fact]:
        state, chosen = self.state, self.chosen
        facts = {
            "cost": Fact(_("The cost C of this example"), state.cost),
            "loss": Fact(_("The loss L"), state.trace.loss),
            "loss_after": Fact(_("The loss L after the update"), state.updated_loss),
            "lr": Fact(_("The learning rate η"), state.racer.lr),
            "examples": Fact(_("The number of examples"), state.examples),
            "parameters": Fact(_("The number of weights and biases"), state.network.parameter_count),
            "nudged": Fact(_("The chosen weight's ΔC/Δw, by nudging"), nudge_check(state, chosen).nudged),
            "paths": Fact(
                _("The number of paths from the chosen weight to the cost"),
                int(np.prod(state.network.sizes[chosen.layer + 2 :], dtype=object)),
            ),
        }
        facts |= _weight_facts(state, chosen, "chosen")
        if state.network.parameter_count > MOST_FACTS:
            return facts
        for layer, parameters in enumerate(state.parameters):
            for neuron, source in np.ndindex(parameters.shape):
                step = Step(Kind.GRADIENT, layer, neuron, source)
                name = "b{layer}_{neuron}" if state.symbol(step) == "b" else "w{layer}_{neuron}_{source}"
                facts |= _weight_facts(state, step, name.format(**step.counted))
                facts |= _neuron_facts(state, step)
        return facts

    def table(self) -> Mapping[str, Sequence[Any]]:
        state = self.state
        places = [
            (layer + 1, neuron + 1, source + 1 if source < parameters.shape[1] - 1 else _("bias"))
            for layer, parameters in enumerate(state.parameters)
            for neuron, source in np.ndindex(parameters.shape)
        ]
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


def _neuron_facts(state: Pass, step: Step) -> dict[str, Fact]:
    label = _("{symbol} of neuron {neuron} in layer {layer}")
    named = {
        "z": ("z", state.z),
        "a": ("a", state.a),
        "slope": ("σ′(z)", state.slope),
        "dC_dz": ("∂C/∂z", state.dC_dz),
    }
    return {
        "{name}{layer}_{neuron}".format(name=name, **step.counted): Fact(
            label.format(symbol=symbol, **step.counted), float(values(step.layer)[step.row])
        )
        for name, (symbol, values) in named.items()
    }


def _weight_facts(state: Pass, step: Step, name: str) -> dict[str, Fact]:
    symbol = state.symbol(step)
    if symbol == "b":
        label = _("{symbol} for the bias of neuron {neuron} in layer {layer}")
    else:
        label = _("{symbol} for weight {source} of neuron {neuron} in layer {layer}")
    named = {
        name: (symbol, state.parameters[step.layer]),
        f"dC_d{name}": (f"∂C/∂{symbol}", state.gradient(step.layer)),
        f"dL_d{name}": (f"∂L/∂{symbol}", state.totals[step.layer]),
        f"new_{name}": (_("The new {symbol}").format(symbol=symbol), state.updated[step.layer]),
    }
    return {
        key: Fact(label.format(symbol=text, **step.counted), float(values[step.place]))
        for key, (text, values) in named.items()
    }


class StepsView(DiagramView):
    name, title = "steps", N_("Step by step")
    aside: Aside | None = None

    def build(self, stage: Stage, inspector: Inspector) -> None:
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
            read=lambda scene: min(scene.view.example + 1, self.state.examples if self.tab.ready else 10**9),
            write=lambda number: {"view.example": max(1, number) - 1},
        )
        inspector.number(
            "view.update",
            _("Updates made so far"),
            tip=_("Train for this many updates, and step through the next."),
            read=lambda scene: min(scene.view.update, scene.train.steps),
        )
        inspector.row(
            inspector.button(_("Next update"), self._next_update, _("Apply this update and start the next.")),
            inspector.button(
                _("Copy as PyTorch"), self.copy_script, _("A script that prints the same gradients.")
            ),
        )
        self.add_folds(inspector)

    def add_panels(self, stage: Stage) -> None:
        self.card, self.aside, holder = Card(height=146), Aside(), QWidget()
        row = QHBoxLayout(holder)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(theme.now.px(8))
        row.addWidget(self.card, 1)
        row.addWidget(self.aside)
        stage.add("network", "", self.make_diagram())
        stage.add("equation", "", holder, row=1, pinned=True)
        stage.share(rows=(1, 0))

    def arrange(self) -> None:
        super().arrange()
        self._example.setVisible(self.scene.data is not None or len(self.scene.inputs) > 1)

    def frames(self) -> int:
        return len(self.walk)

    def opening_frame(self) -> int:
        """Where the backward pass first reaches a hidden neuron, which is the heart of the method."""
        return self.walk.frame_of(Kind.BACKWARD, max(0, self.state.last - 1))

    def frames_per_second(self) -> float:
        return max(0.8, self.frames() / 120)

    def frame_label(self) -> str:
        return _(PHASES[self.walk.steps[self.frame].kind]).format(step=self.frame, steps=self.frames() - 1)

    def marks(self) -> Sequence[Mark]:
        look, found = theme.now, self.walk.frame_of
        return (
            Mark(1, _("The forward pass"), look.forward),
            Mark(found(Kind.COST), _("The cost"), look.ink),
            Mark(found(Kind.BACKWARD, self.state.last), _("The backward pass"), look.backward),
            Mark(found(Kind.GRADIENT), _("The gradients"), look.backward),
            Mark(found(Kind.UPDATE), _("The update"), look.good),
        )

    def pick(self, handle: Handle | None) -> None:
        super().pick(handle)
        about_all = self.walk.steps[self.frame].kind in (Kind.TOTAL, Kind.UPDATE)
        if not self.concealed:
            self.edit({"view.whole_chain": handle is not None and handle.what == "weight" and not about_all})

    def draw(self) -> None:
        if self.scene.view.whole_chain and self._chain_frame not in (None, self.frame):
            self.edit({"view.whole_chain": False})  # Stepping goes on from where it was.
        whole_chain = self.scene.view.whole_chain
        self._chain_frame = self.frame if whole_chain else None
        step = self.chosen if whole_chain else self.step_at(self.frame)
        if self.fresh("step", self.state, self.frame, whole_chain, step):
            self._working = chain_working(self.state, step) if whole_chain else self.written(step)
            self.card.show_working(self._working)
            moment = Moment(self.state, self.walk, self.frame, step, whole_chain)
            self.diagram.show_moment(moment)
            if self.aside is not None:
                self.aside.show_moment(moment)

    def written(self, step: Step) -> Working:
        if self.scene.view.by == "layer":
            return matrix_working(self.state, step, most=4)
        return working(self.state, step)

    def caption(self) -> str:
        return _(OVERFLOWED) if self.state.overflowed else self._working.caption

    def check(self) -> tuple[str, bool]:
        outputs, check = self.state.a(self.state.last), nudge_check(self.state, self.chosen)
        finding = f"outputs {shown(outputs[0], 2)} and {shown(outputs[1], 2)}; ∂C/∂w = {shown(check.exact)}"
        return finding, bool(np.allclose(outputs, (0.62, 0.83), atol=0.005)) and check.agrees

    def _regrouped(self, by: str) -> edits.Changes:
        """Stay at the same place in the update."""
        if not self.tab.ready:
            return {"view.by": by}
        step, other = self.walk.steps[self.frame], self.walk_by(by)
        return {"view.by": by, "view.frame": other.frame_of(step.kind, step.layer), "view.whole_chain": False}

    def _next_update(self) -> None:
        update = min(self.scene.view.update, self.scene.train.steps) + 1
        self.edit(
            {"view.update": update, "train.steps": max(update, self.scene.train.steps), "view.frame": 0}
        )


class MatricesView(StepsView):
    name, title = "matrices", N_("Matrices")

    def add_panels(self, stage: Stage) -> None:
        self.card = Card(largest=1.45)
        stage.add("network", "", self.make_diagram())
        stage.add("equation", "", self.card, row=1)

    def draw(self) -> None:
        super().draw()
        self.stage.share(rows=(3, 2) if max(self.state.network.sizes) <= 4 else (1, 1))

    def written(self, step: Step) -> Working:
        return matrix_working(self.state, step, most=8)
