"""What each view shows at a frame: its facts, and what its caption claims. See also `step_facts.py`."""

import math
from collections.abc import Iterator

import numpy as np

from compute.core.facts import Fact, Readout, Situation
from compute.core.i18n import _
from compute.core.numbers import shown
from compute.data.examples import Coding
from compute.data.tables.preview import TableReadout
from compute.labs.backprop.graph import Step
from compute.labs.backprop.scene import GRAPH, TRAINING, WORK, BackpropScene
from compute.labs.backprop.snapshot import Snapshot
from compute.labs.backprop.step_facts import STEP_READOUTS

VANISHING = 100  # The last layer's gradient over the first's.


class ChainRuleReadout(Readout[BackpropScene]):
    name, needs = "chain_rule", (GRAPH,)

    @property
    def step(self) -> Step:
        return self[GRAPH].steps[self.frame]

    def frames(self) -> int:
        return len(self[GRAPH].steps)

    def situations(self) -> Iterator[Situation]:
        graph, step = self[GRAPH], self.step
        vertex, root = graph.vertices[step.vertex], graph.vertices[-1]
        if not graph.variables:
            yield Situation("constant")
        elif step.kind == "forward":
            name = "forward" if math.isfinite(vertex.value) else "undefined"
            yield Situation(name, name=vertex.name, operation=vertex.operation, value=shown(vertex.value))
        elif step.kind != "inputs" and not math.isfinite(root.value):
            first = next(each for each in graph.vertices if not math.isfinite(each.value))
            yield Situation("undefined", name=first.name, operation=first.operation)
        elif step.edge is not None:
            edge = graph.edges[step.edge]
            target = graph.vertices[edge.target].name
            yield Situation("edge", target=target, source=vertex.name, slope=shown(edge.slope))
        elif step.kind == "done":
            pairs = [(graph.vertices[v].gradient, graph.nudged[i]) for i, v in graph.variables.items()]
            slack = 1e-8 * max(abs(root.value), 1)
            agrees = all(math.isclose(*pair, rel_tol=1e-4, abs_tol=slack) for pair in pairs)
            name = "disagrees" if not agrees else "kink" if graph.is_kink else "agrees"
            yield Situation(name, nudged=", ".join(shown(nudged) for _found, nudged in pairs))
        else:
            count = len(graph.leaving(step.vertex))
            yield Situation(step.kind, name=vertex.name, count=count, gradient=shown(vertex.gradient))

    def facts(self) -> dict[str, Fact]:
        graph, step = self[GRAPH], self.step
        vertex = graph.vertices[step.vertex]
        answer = vertex.value if step.kind in ("inputs", "forward") else vertex.gradient
        facts = {
            "value": Fact(_("the value of the formula"), graph.vertices[-1].value),
            "answer": Fact(
                _("the result of this step"), answer if step.edge is None else graph.edges[step.edge].share
            ),
            "operations": Fact(_("the number of operations"), len(graph.vertices) - len(graph.variables)),
        }
        for each in graph.vertices:
            facts[f"value_{each.key}"] = Fact(_("the value of {name}").format(name=each.name), each.value)
            facts[f"gradient_{each.key}"] = Fact(f"∂L/∂{each.name}", each.gradient)
        return facts


class TrainReadout(Readout[BackpropScene]):
    """A frame is an update whose weights were kept: every one, unless the run is very long."""

    name, needs = "train", (TRAINING,)

    @property
    def update(self) -> int:
        return int(self[TRAINING].kept[self.frame])

    @property
    def snapshot(self) -> Snapshot:
        run, frame = self[TRAINING], self.frame
        return self.memo("snapshot", lambda: Snapshot(run.problem, run.thetas[frame]), run, frame)

    @property
    def final_accuracy(self) -> float | None:
        """None unless the targets are classes."""
        run = self[TRAINING]
        right = self.memo("final", lambda: Snapshot(run.problem, run.thetas[-1]), run).right
        return None if right is None else right / len(run.problem.inputs)

    @property
    def fading(self) -> float:
        sizes = self[TRAINING].layer_gradients[self.frame]
        with np.errstate(all="ignore"):
            return float(sizes[-1] / sizes[0])

    @property
    def trouble(self) -> str:
        run, sizes = self[TRAINING], self[TRAINING].layer_gradients[self.frame]
        signs = {
            "diverged": not np.isfinite([*sizes, run.losses[self.update]]).all(),
            "dead": self.snapshot.dead_count > 0,
            "twins": self.snapshot.twins,
            "stuck": sizes[0] == 0,
            "vanishing": self.fading > VANISHING,
            "exploding": self.fading < 1 / VANISHING,
            "flat": sizes.max() < run.layer_gradients[0].max() / 1000,
        }
        return next((name for name, seen in signs.items() if seen), "none")

    def frames(self) -> int:
        return len(self[TRAINING].kept)

    def situations(self) -> Iterator[Situation]:
        run, update, right = self[TRAINING], self.update, self.snapshot.right
        count = len(run.problem.inputs)
        if not np.isfinite(run.losses[update]):
            name = "diverged"
        elif run.problem.dataset is None and count == 1:
            name = "one_example"
        else:
            name = "fitting" if right is None else "classifying"
        loss, first = shown(run.losses[update], steady=True), shown(run.losses[0])
        yield Situation(name, update=update, loss=loss, first=first, right=right, count=count)

    def facts(self) -> dict[str, Fact]:
        run, count = self[TRAINING], len(self[TRAINING].problem.inputs)
        facts = {
            "update": Fact(_("Updates made"), self.update),
            "loss": Fact(_("The loss L"), float(run.losses[self.update])),
            "first_loss": Fact(_("The loss before training"), float(run.losses[0])),
            "final_loss": Fact(_("The loss after training"), float(run.losses[-1])),
            "examples": Fact(_("The number of examples"), count),
            "activation": Fact(_("The activation function"), run.problem.network.activation),
            "dead": Fact(_("The number of dead neurons"), self.snapshot.dead_count),
            "fading": Fact(_("The last layer's gradient divided by the first layer's"), self.fading),
            "trouble": Fact(_("What the gradients show"), self.trouble),
        }
        if (right := self.snapshot.right) is not None:
            facts["accuracy"] = Fact(_("The share of examples classified correctly"), right / count)
            final = self.final_accuracy or 0.0
            facts["final_accuracy"] = Fact(_("The share classified correctly after training"), final)
        label, sizes = _("The size of the gradient in layer {number}"), run.layer_gradients[self.frame]
        return facts | {
            f"gradient{n}": Fact(label.format(number=n), float(g)) for n, g in enumerate(sizes, 1)
        }


class LayersReadout(TrainReadout):
    name = "layers"

    def opening_frame(self) -> int:
        return 0

    def situations(self) -> Iterator[Situation]:
        dead, fading, losses = self.snapshot.dead_count, self.fading, self[TRAINING].losses
        share = 1 / fading if fading else np.inf
        sizes = {"ratio": shown(float(f"{max(fading, share):.2g}")), "share": shown(share, 2)}
        loss, first = shown(losses[self.update]), shown(losses[0])
        yield Situation(self.trouble, count=dead, dead=dead, loss=loss, first=first, **sizes)


class WorkReadout(Readout[BackpropScene]):
    name, needs = "work", (WORK,)

    def frames(self) -> int:
        return len(self[WORK].shapes)

    def opening_frame(self) -> int:
        return self[WORK].own

    def situations(self) -> Iterator[Situation]:
        shape = "-".join(map(str, self[WORK].shapes[self.frame]))
        ratio, passes = self[WORK].ratios(self.frame)
        yield Situation("work", shape=shape, ratio=f"{ratio:,.{int(ratio < 100)}f}", passes=f"{passes:.1f}")

    def facts(self) -> dict[str, Fact]:
        work, at = self[WORK], self.frame
        ratio, passes = work.ratios(at)
        return {
            "parameters": Fact(_("The number of weights and biases"), int(work.parameters[at])),
            "forward": Fact(_("Multiplications in a forward pass"), int(work.forward[at])),
            "nudging": Fact(_("Multiplications for finite differences"), int(work.nudging[at])),
            "backpropagation": Fact(_("Multiplications for backpropagation"), int(work.backpropagation[at])),
            "ratio": Fact(_("The work of finite differences divided by that of backpropagation"), ratio),
            "passes": Fact(_("The work of backpropagation, in forward passes"), passes),
        }


class BackpropTableReadout(TableReadout[BackpropScene]):
    def check(self, coding: Coding) -> None:
        if self.scene.data and self.scene.data.file:  # The sample brings a network of its own.
            self.scene.setup.network(coding.shape)


READOUTS = *STEP_READOUTS, BackpropTableReadout, ChainRuleReadout, TrainReadout, LayersReadout, WorkReadout
