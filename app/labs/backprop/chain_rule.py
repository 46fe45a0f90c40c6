"""The chain rule, stepped through on the graph of any formula."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from app.labs.backprop.chain_graph import GraphDiagram
from app.view.formula_field import FormulaField
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.view.view import Mark, View
from app.widgets import theme
from app.widgets.text.equation import Equation, Line, Plain, Tex
from compute.core.facts import Fact
from compute.core.i18n import N_, _, ngettext
from compute.core.numbers import shown, shown_factor
from compute.formula import parse
from compute.labs.backprop.chain_scene import ChainRule
from compute.labs.backprop.graph import Graph, Step, Vertex
from compute.labs.backprop.scene import BackpropScene

EXAMPLES = {
    "sin(x^2)": N_("One path"),
    ChainRule.model_fields["formula"].default: N_("Two paths from x"),
    "(x + y)(x - y)": N_("Two paths from each"),
    "(sigmoid(2w + b) - 1)^2": N_("One neuron and its loss"),
    "(1 - w1 w2)^2": N_("The lecture's saddle"),
    "relu(x y) + exp(-x y)": N_("A shared term"),
}
LISTED = 5  # Terms of a sum that are written out.


def partial(top: Vertex, bottom: Vertex) -> str:
    return rf"\frac{{\partial {top.symbol}}}{{\partial {bottom.symbol}}}"


class ChainRuleView(View[BackpropScene]):
    name, title, needs = "chain_rule", N_("Chain rule"), ("graph",)

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.diagram = GraphDiagram()
        self.diagram.chosen.connect(self._go_to)
        self.equation = Equation(25, height=84, centred=True, card=True)
        self.panel = stage.add("graph", _("The graph of the formula"), self.diagram, 0, 0)
        stage.add("equation", "", self.equation, 1, 0, pinned=True)
        stage.share(rows=(1, 0), columns=(1,))
        inspector.add(FormulaField(self, key="chain.formula"))
        examples = inspector.choice(
            "chain.formula", "", {formula: _(title) for formula, title in EXAMPLES.items()}
        )
        examples.menu.setPlaceholderText(_("Examples"))
        examples.menu.setAccessibleName(_("Examples"))
        self.sliders = [inspector.slider(f"chain.at.{i}", name, -4.0, 4.0) for i, name in enumerate("xy")]
        inspector.note(
            _(
                "Each card has its value in blue and, after the arrow, the derivative of L in orange. "
                "On the way back an edge multiplies by its slope, and ⊕ adds the paths that meet."
            )
        )

    def arrange(self) -> None:
        for slider, name in zip(self.sliders, parse(self.scene.chain.formula).labels, strict=True):
            slider.title.setText(name)

    @property
    def graph(self) -> Graph:
        return self.result("graph")

    @property
    def step(self) -> Step:
        return self.graph.steps[self.frame]

    def frames(self) -> int:
        return len(self.graph.steps)

    def frames_per_second(self) -> float:
        return max(0.6, self.frames() / 40)

    def marks(self) -> Sequence[Mark]:
        texts = {"seed": _("the backward pass begins"), "sum": _("paths meet")}
        steps = enumerate(self.graph.steps)
        return [
            Mark(frame, texts[step.kind], theme.now.backward) for frame, step in steps if step.kind in texts
        ]

    def _go_to(self, vertex: int) -> None:
        """The step that finishes a vertex's derivative, or from there the one that finds its value."""
        own = [i for i, step in enumerate(self.graph.steps[:-1]) if step.vertex == vertex and i]
        if own and not self.concealed:
            self.tab.playback.go_to(own[0] if self.frame == own[-1] else own[-1])

    def draw(self) -> None:
        self.diagram.show_step(self.graph, self.frame, self.concealed)
        self.panel.set_title(_("The graph of {formula}").format(formula=self.graph.formula.strip()[:80]))
        self.equation.set_lines(self._line())

    def _answer(self, text: str, colour: str) -> Plain:
        return Plain("= ?" if self.concealed else f"= {text}", colour)

    def _line(self) -> Line:
        graph, step, look = self.graph, self.step, theme.now
        vertex, root = graph.vertices[step.vertex], graph.vertices[-1]
        inputs = [graph.vertices[i] for i in graph.variables.values()]
        tip = _("∂a/∂b is how fast a changes when b does. L is the whole formula, and each v a part of it.")
        line: list[Plain] = []
        match step.kind:
            case "inputs":
                for each in inputs:
                    line += [Tex(each.symbol), Plain(f"= {shown(each.value)}    ", look.forward)]
            case "forward":
                line.append(Tex(f"{vertex.symbol} = {vertex.latex}", "", tip))
                line += [
                    Tex(f"= {vertex.filled_in}", look.forward),
                    self._answer(shown(vertex.value), look.forward),
                ]
            case "seed":
                line = [Tex(partial(root, root), "", tip), self._answer(shown(root.gradient), look.backward)]
            case "edge":
                assert step.edge is not None
                edge = graph.edges[step.edge]
                target, alone = graph.vertices[edge.target], len(graph.leaving(step.vertex)) == 1
                line = [
                    Tex(f"{partial(root, vertex)} =", "", tip)
                    if alone
                    else Plain(_("This path:"), look.muted)
                ]
                line.append(Tex(rf"{partial(target, vertex)} \cdot {partial(root, target)}", "", tip))
                if not self.concealed:
                    loose = (
                        edge.slope_latex.startswith(("-", "{-"))
                        or " + " in edge.slope_latex
                        or " - " in edge.slope_latex
                    )
                    slope = rf"\left({edge.slope_latex}\right)" if loose else edge.slope_latex
                    line.append(Tex(rf"= {slope} \cdot {partial(root, target)}", "", tip))
                    line.append(Plain(f"= {shown_factor(edge.slope)} × {shown_factor(target.gradient)}"))
                line.append(self._answer(shown(edge.share), look.backward))
            case "sum":
                edges = [graph.edges[i] for i in graph.leaving(step.vertex)]
                targets, more = [graph.vertices[edge.target] for edge in edges[:3]], len(edges) > 3
                terms = " + ".join(partial(target, vertex) + partial(root, target) for target in targets)
                line = [Tex(f"{partial(root, vertex)} = {terms}" + r" + \cdots" * more, "", tip)]
                shares = " + ".join(shown_factor(edge.share) for edge in edges[:LISTED]) + " + …" * (
                    len(edges) > LISTED
                )
                line += [Plain(f"= {shares}"), self._answer(shown(vertex.gradient), look.backward)]
            case "done":
                for each in inputs:
                    line += [
                        Tex(partial(root, each), "", tip),
                        self._answer(f"{shown(each.gradient)}    ", look.backward),
                    ]
        return line

    def caption(self) -> str:
        graph, step = self.graph, self.step
        vertex = graph.vertices[step.vertex]
        if not graph.variables:
            return _("The formula has no variable in it, so nothing changes it: its gradient is 0.")
        if step.kind == "inputs":
            return _(
                "Each card is one operation of the formula. First the values flow forward, "
                "from left to right."
            )
        if step.kind == "forward" and math.isfinite(vertex.value):
            text = _(
                "Forward: {name} = {operation} needs only values that are already known, "
                "and comes to {value}."
            )
            return text.format(name=vertex.name, operation=vertex.operation, value=shown(vertex.value))
        if step.kind == "forward" or not math.isfinite(graph.vertices[-1].value):
            broken = (
                vertex
                if step.kind == "forward"
                else next(v for v in graph.vertices if not math.isfinite(v.value))
            )
            text = _("{name} = {operation} has no finite value at this point. Move the point to go on.")
            return text.format(name=broken.name, operation=broken.operation)
        if step.kind == "seed":
            return _("Backward: we start at the end, where the formula changes exactly as fast as itself.")
        if step.edge is not None:
            edge = graph.edges[step.edge]
            text = _(
                "The slope of {target} with respect to {source} is {slope}, "
                "so the derivative is multiplied by that on its way back along this edge."
            )
            return text.format(
                target=graph.vertices[edge.target].name, source=vertex.name, slope=shown(edge.slope)
            )
        if step.kind == "sum":
            count = len(graph.leaving(step.vertex))
            text = ngettext(
                "{name} is used in {count} place, so what comes back is its derivative, {gradient}.",
                "{name} is used in {count} places, so what comes back from each is added up, to {gradient}.",
                count,
            )
            return text.format(name=vertex.name, count=count, gradient=shown(vertex.gradient))
        found = [graph.vertices[vertex].gradient for vertex in graph.variables.values()]
        nudged = [graph.nudged[i] for i in graph.variables]
        slack = 1e-8 * max(abs(graph.vertices[-1].value), 1)
        agrees = all(
            math.isclose(*pair, rel_tol=1e-4, abs_tol=slack) for pair in zip(found, nudged, strict=True)
        )
        if agrees and graph.is_kink:
            text = _("This point is on a kink, where the slope jumps. Its derivative is only a convention.")
        elif agrees:
            text = _(
                "One pass forward and one back gave every derivative. Nudging each variable agrees: {nudged}."
            )
        else:
            text = _(
                "Nudging each variable gives {nudged} instead: "
                "the formula is not smooth on so small a scale here."
            )
        return text.format(nudged=", ".join(map(shown, nudged)))

    def facts(self) -> dict[str, Fact]:
        graph, step = self.graph, self.step
        vertex = graph.vertices[step.vertex]
        answer = vertex.value if step.kind in ("inputs", "forward") else vertex.gradient
        facts = {
            "value": Fact(_("the value of the formula"), graph.vertices[-1].value),
            "answer": Fact(
                _("the result of this step"), answer if step.edge is None else graph.edges[step.edge].share
            ),
            "operations": Fact(_("the number of operations"), len(graph.vertices) - len(graph.variables)),
        }
        keys = {index: "xy"[i] for i, index in graph.variables.items()}
        for index, each in enumerate(graph.vertices):
            key = keys.get(index, f"v{index - len(keys) + 1}")
            facts[f"value_{key}"] = Fact(_("the value of {name}").format(name=each.name), each.value)
            facts[f"gradient_{key}"] = Fact(f"∂L/∂{each.name}", each.gradient)
        return facts

    def table(self) -> Mapping[str, Sequence[Any]]:
        vertices = self.graph.vertices
        return {
            _("name"): [each.name for each in vertices],
            _("operation"): [each.operation for each in vertices],
            _("value"): [each.value for each in vertices],
            _("derivative of L"): [each.gradient for each in vertices],
        }
