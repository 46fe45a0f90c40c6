"""The chain rule, stepped through on the graph of any formula."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from app.labs.backprop.chain_graph import GraphDiagram
from app.view.formula_field import LONGEST, FormulaField
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.view.view import Mark, View
from app.widgets import theme
from app.widgets.text.equation import Equation, Line, Plain, Tex
from compute.core.i18n import N_, _, plural_forms
from compute.core.numbers import shown, shown_factor
from compute.formula.names import symbol
from compute.formula.reading import read
from compute.labs.backprop.facts import ChainRuleReadout
from compute.labs.backprop.graph import Vertex
from compute.labs.backprop.scene import GRAPH, BackpropScene
from compute.labs.backprop.setup import MAX_VARIABLES, USUAL_POINT, ChainRule
from compute.labs.backprop.working import derivative

THREE_INPUTS, NEURON = "(x + y)z", "(σ(w1 x1 + w2 x2 + b) - y)^2"
POINTS = {THREE_INPUTS: (-2.0, 3.0, -4.0), NEURON: (0.5, 2.0, -1.0, 1.5, 1.0, 1.0)}
EXAMPLES = {
    "sin(x^2)": N_("One path"),
    ChainRule.model_fields["formula"].default: N_("Two paths from x"),
    "(x + y)(x - y)": N_("Two paths from x and from y"),
    THREE_INPUTS: N_("Three inputs"),
    NEURON: N_("A neuron with two inputs"),
    "(sigmoid(2w + b) - 1)^2": N_("One neuron and its loss"),
    "(1 - w1 w2)^2": N_("Hung-yi Lee's saddle"),
    "relu(x y) + exp(-x y)": N_("A shared term"),
}
LISTED = 5  # Terms of a sum that are written out.


def slope_of(top: Vertex, bottom: Vertex) -> str:
    return derivative(top.symbol, bottom.symbol)


class ChainRuleView(View[BackpropScene]):
    now: ChainRuleReadout
    title = N_("Chain rule")
    words = {
        "constant": N_("The formula contains no variable, so it is a constant and its gradient is 0."),
        "inputs": N_(
            "Each card is one operation of the formula. The forward pass computes their values "
            "from left to right."
        ),
        "forward": N_(
            "The forward pass computes {name} = {operation} from values that are already known. "
            "The result is {value}."
        ),
        "undefined": N_(
            "{name} = {operation} has no finite value at this point. Change the inputs to continue."
        ),
        "seed": N_(
            "The backward pass starts at the result L. The derivative of L with respect to itself is 1."
        ),
        "edge": N_(
            "The derivative of {target} with respect to {source} is {slope}. The backward pass "
            "multiplies by this number as it goes back along this edge."
        ),
        "sum": plural_forms(
            "{name} is used in {count} place, so that one path gives its derivative, {gradient}.",
            "{name} is used in {count} places, so its derivative is the sum over those paths: {gradient}.",
        ),
        "agrees": N_(
            "One forward pass and one backward pass gave every derivative. Finite differences give "
            "the same: {nudged}."
        ),
        "kink": N_(
            "This point is on a kink, where the slope jumps. There is no true derivative, so a "
            "conventional value is used."
        ),
        "disagrees": N_(
            "Finite differences give {nudged} instead, because the formula is not smooth very near "
            "this point."
        ),
    }

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.diagram = GraphDiagram()
        self.diagram.chosen.connect(self._go_to)
        self.equation = Equation(25, height=84, centred=True, card=True)
        self.formula = Equation(22, height=40, centred=True)
        stage.add("formula", "", self.formula, 0, 0, pinned=True)
        stage.add("graph", _("The computational graph"), self.diagram, 1, 0)
        stage.add("equation", "", self.equation, 2, 0, pinned=True)
        stage.share(rows=(0, 1, 0), columns=(1,))
        inspector.add(FormulaField(self, key="chain.formula", variables=MAX_VARIABLES))
        examples = inspector.choice(
            "chain.formula",
            "",
            {formula: _(title) for formula, title in EXAMPLES.items()},
            write=lambda text: {"chain": {"formula": text, "at": POINTS.get(text, USUAL_POINT[:2])}},
        )
        examples.menu.setPlaceholderText(_("Examples"))
        examples.menu.setAccessibleName(_("Examples"))
        self.sliders = [inspector.slider(f"chain.at.{i}", "x", -4.0, 4.0) for i in range(MAX_VARIABLES)]
        inspector.note(
            _(
                "Each card shows its value in blue and, after the arrow, the derivative of L in "
                "orange. In the backward pass, each edge multiplies by its own derivative, and ⊕ adds "
                "the paths that meet."
            )
        )

    def arrange(self) -> None:
        reading = read(self.scene.chain.formula, MAX_VARIABLES)
        for slider, name in zip(self.sliders, [*reading.variables, *[""] * MAX_VARIABLES], strict=False):
            slider.setVisible(reading.occurs(name))
            slider.title.setText(symbol(name))
            slider.named(slider.slider)
            slider.named(slider.field)

    def frames_per_second(self) -> float:
        return max(0.6, self.frames() / 40)

    def marks(self) -> Sequence[Mark]:
        texts = {"seed": _("the backward pass begins"), "sum": _("paths meet")}
        steps = enumerate(self.now[GRAPH].steps)
        return [
            Mark(frame, texts[step.kind], theme.now.backward) for frame, step in steps if step.kind in texts
        ]

    def _go_to(self, vertex: int) -> None:
        """The step that finishes a vertex's derivative, or from there the one that finds its value."""
        own = [i for i, step in enumerate(self.now[GRAPH].steps[:-1]) if step.vertex == vertex and i]
        if own and not self.concealed:
            self.tab.playback.go_to(own[0] if self.frame == own[-1] else own[-1])

    def draw(self) -> None:
        graph = self.now[GRAPH]
        self.diagram.show_step(graph, self.frame, self.concealed)
        latex = read(graph.formula, MAX_VARIABLES).latex
        self.formula.set_lines([Tex(f"L = {latex}")] if len(latex) <= LONGEST else [])
        self.equation.set_lines(self._line())

    def _answer(self, text: str, colour: str) -> Plain:
        return Plain("= ?" if self.concealed else f"= {text}", colour)

    def _line(self) -> Line:
        graph, step, look = self.now[GRAPH], self.now.step, theme.now
        vertex, root = graph.vertices[step.vertex], graph.vertices[-1]
        inputs = [graph.vertices[i] for i in graph.variables.values()]
        tip = _(
            "∂a/∂b is the rate at which a changes with b. L is the whole formula, and each v is a part of it."
        )
        tex = partial(Tex, tip=tip)
        line: list[Plain] = []
        match step.kind:
            case "inputs":
                for each in inputs:
                    line += [Tex(each.symbol), Plain(f"= {shown(each.value)}    ", look.forward)]
            case "forward":
                line = [tex(f"{vertex.symbol} = {vertex.latex}"), Tex(f"= {vertex.filled_in}", look.forward)]
                line.append(self._answer(shown(vertex.value), look.forward))
            case "seed":
                line = [tex(slope_of(root, root)), self._answer(shown(root.gradient), look.backward)]
            case "edge":
                assert step.edge is not None
                edge = graph.edges[step.edge]
                target, alone = graph.vertices[edge.target], len(graph.leaving(step.vertex)) == 1
                line = [tex(f"{slope_of(root, vertex)} =") if alone else Plain(_("This path:"), look.muted)]
                line.append(tex(rf"{slope_of(target, vertex)} \cdot {slope_of(root, target)}"))
                if not self.concealed:
                    slope = edge.slope_latex
                    if slope.startswith(("-", "{-")) or " + " in slope or " - " in slope:
                        slope = rf"\left({slope}\right)"
                    line.append(tex(rf"= {slope} \cdot {slope_of(root, target)}"))
                    line.append(Plain(f"= {shown_factor(edge.slope)} × {shown_factor(target.gradient)}"))
                line.append(self._answer(shown(edge.share), look.backward))
            case "sum":
                edges = [graph.edges[i] for i in graph.leaving(step.vertex)]
                targets, more = [graph.vertices[edge.target] for edge in edges[:3]], len(edges) > 3
                terms = " + ".join(slope_of(target, vertex) + slope_of(root, target) for target in targets)
                line = [tex(f"{slope_of(root, vertex)} = {terms}" + r" + \cdots" * more)]
                shares = " + ".join(shown_factor(edge.share) for edge in edges[:LISTED])
                shares += " + …" * (len(edges) > LISTED)
                line += [Plain(f"= {shares}"), self._answer(shown(vertex.gradient), look.backward)]
            case "done" if len(inputs) > 3:  # So many would not fit on a line, each beside its value.
                slopes = ", ".join(slope_of(root, each) for each in inputs)
                values = ", ".join(shown(each.gradient) for each in inputs)
                line = [tex(rf"\left({slopes}\right)"), self._answer(f"({values})", look.backward)]
            case "done":
                for each in inputs:
                    answer = self._answer(f"{shown(each.gradient)}    ", look.backward)
                    line += [tex(slope_of(root, each)), answer]
        return line

    def table(self) -> Mapping[str, Sequence[Any]]:
        vertices = self.now[GRAPH].vertices
        return {
            _("name"): [each.name for each in vertices],
            _("operation"): [each.operation for each in vertices],
            _("value"): [each.value for each in vertices],
            _("derivative of L"): [each.gradient for each in vertices],
        }
