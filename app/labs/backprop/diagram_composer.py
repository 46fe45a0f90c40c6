"""Decides what the network diagram shows at one step: which wires are lit, and which numbers stand where."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QSizeF

from app.labs.backprop.diagram_layout import HEADER, Geometry, centred, free_place
from app.labs.backprop.diagram_shapes import Body, Flow, Handle, Picture, Tag, Text
from app.widgets import theme
from compute.core.i18n import _
from compute.core.numbers import shown
from compute.labs.backprop.results import Pass
from compute.labs.backprop.steps import Kind, Step, StepOrder
from compute.labs.backprop.working import MEANINGS

MOST_LABELS = 12
MOST_FLOWS = 600
FROM_THE_OPEN_END = (0.3, 0.26, 0.34, 0.22, 0.38, 0.44, 0.5, 0.56, 0.62, 0.68, 0.74)


@dataclass(frozen=True)
class Moment:
    state: Pass
    order: StepOrder
    frame: int
    step: Step
    whole_chain: bool = False  # `step` then names a weight, and all its paths to the cost are lit.
    asking: bool = False  # The step's own result is hidden.

    @property
    def widened(self) -> int | None:
        """The layer whose weights the step uses."""
        if self.step.kind in (Kind.START, Kind.COST):
            return None
        return min(self.step.layer + (self.step.kind is Kind.BACKWARD), self.state.last)


def compose(moment: Moment, shape: Geometry, attended: set[Handle]) -> Picture:
    """`attended` are the numbers under the pointer or the keyboard's cursor."""
    return _Composer(moment, shape, attended).picture


class _Composer:
    def __init__(self, moment: Moment, shape: Geometry, attended: set[Handle]) -> None:
        self.moment, self.shape, self.attended = moment, shape, attended
        self.state, self.step, self.kind, self.look = moment.state, moment.step, moment.step.kind, theme.now
        self.sizes = self.state.network.sizes
        self.about_weights = self.kind in (Kind.GRADIENT, Kind.TOTAL, Kind.UPDATE)
        self.gradients = [self.state.gradient(layer) for layer in range(self.state.last + 1)]
        self.picture = Picture()
        self.lit: list[tuple[int, int, int]] = []
        self.roles: dict[tuple[int, int], str] = {}  # The one number that matters, by layer and neuron.
        self.outputs_in_use: list[int] = []  # Those whose wires to the cost are lit.
        self._find_attention()
        self._wires()
        self._headings()
        for source in range(self.sizes[0]):
            self._input(source)
        self._cost()
        for layer, count in enumerate(self.sizes[1:]):
            for neuron in sorted(range(count), key=lambda neuron: self._in_focus(layer, neuron)):
                (self._roomy_neuron if shape.roomy else self._small_neuron)(layer, neuron)
        self._weight_labels()

    def _focus(self) -> range | list[int]:
        return range(self.sizes[self.step.layer + 1]) if self.step.neuron is None else [self.step.neuron]

    def _in_focus(self, layer: int, neuron: int) -> bool:
        is_local = self.kind not in (Kind.START, Kind.COST)
        return is_local and layer == self.step.layer and self.step.neuron in (None, neuron)

    def _find_attention(self) -> None:
        layer, last, sizes = self.step.layer, self.state.last, self.sizes

        def attend(layer: int, neurons: range | list[int], role: str) -> None:
            self.roles.update({(layer, neuron): role for neuron in neurons})

        if self.kind is Kind.START:
            attend(-1, range(sizes[0]), "a")
        elif self.kind is Kind.COST:
            attend(last, range(sizes[-1]), "a")
        elif self.kind is Kind.ACTIVATION:
            if self.state.function(layer) == "softmax":
                attend(layer, range(sizes[-1]), "z")
            attend(layer, self._focus(), "a")
        elif self.kind is Kind.BACKWARD:
            if layer < last:
                self.lit = list(product([layer + 1], range(sizes[layer + 2]), self._focus()))
                attend(layer + 1, range(sizes[layer + 2]), "δ")
            elif self.state.network.output == "softmax" and self.state.network.loss == "squared":
                attend(layer, range(sizes[-1]), "a")
            attend(layer, self._focus(), "δ")
        else:
            every = range(sizes[layer])
            sources = every if self.step.source is None else [j for j in every if j == self.step.source]
            self.lit = list(product([layer], self._focus(), sources))
            if self.kind not in (Kind.TOTAL, Kind.UPDATE):
                attend(layer - 1, sources, "a")
                attend(layer, self._focus(), "δ" if self.about_weights else "z")
        if self.kind is Kind.COST or (self.kind is Kind.BACKWARD and layer == last):
            self.outputs_in_use = [neuron for _last, neuron in self.roles]

    def _number(self, value: float, kind: Kind, layer: int = 0, neuron: int = 0, source: int = 0) -> str:
        """Empty if it has not been worked out yet."""
        found_at = self.moment.order.frame_of(kind, layer, neuron, source)
        if found_at == self.moment.frame and self.moment.asking:
            return "?"
        return shown(value) if found_at <= self.moment.frame or self.moment.whole_chain else ""

    def _values(self, layer: int, neuron: int) -> dict[str, str]:
        state = self.state
        return {
            "z": self._number(state.z(layer)[neuron], Kind.WEIGHTED_SUM, layer, neuron),
            "a": self._number(state.a(layer)[neuron], Kind.ACTIVATION, layer, neuron),
            "δ": self._number(state.dC_dz(layer)[neuron], Kind.BACKWARD, layer, neuron),
        }

    def _wires(self) -> None:
        shape, look, picture = self.shape, self.look, self.picture
        for before, after in zip(shape.centres, [*shape.centres[1:], [shape.cost]], strict=True):
            picture.wires += [QLineF(start, end) for start, end in product(before, after)]
        lit = self.lit[:MOST_FLOWS]
        width = (4.5 if shape.roomy else 3) if len(lit) <= MOST_LABELS else 0.9

        def flow(line: QLineF, backward: bool, width: float = width) -> None:
            line, colour = (QLineF(line.p2(), line.p1()), look.backward) if backward else (line, look.forward)
            slant = min(1.5, line.length() / abs(line.dx())) if self.kind is Kind.BACKWARD else 1
            short = 1.1 * shape.radius * slant + 2  # An amplifier has a flat back.
            picture.flows.append(Flow(line, colour, width, short if width > 1 else None))

        if self.moment.whole_chain:
            onward: list[QLineF] = []
            reached = [shape.centres[self.step.layer + 1][self.step.row]]
            for column in [*shape.centres[self.step.layer + 2 :], [shape.cost]]:
                onward += [QLineF(start, end) for start, end in product(reached, column)]
                reached = column
            for line in onward[:MOST_FLOWS]:
                flow(line, True, 3 if len(onward) <= 30 else 0.9)
        for key in lit:
            line = shape.line(*key)
            if self.about_weights:  # The forward value meets the backward value.
                picture.flows.append(Flow(QLineF(line.p1(), line.center()), look.forward, width))
                picture.flows.append(Flow(QLineF(line.center(), line.p2()), look.backward, width))
            else:
                flow(line, self.kind is Kind.BACKWARD)
        for neuron in self.outputs_in_use:
            flow(QLineF(shape.centres[-1][neuron], shape.cost), self.kind is Kind.BACKWARD)

    def _headings(self) -> None:
        xs = [column[0].x() for column in self.shape.centres]
        wordy = min(np.diff(xs)) > 62
        names = [
            _("layer {number}").format(number=number) if wordy else str(number) for number in range(len(xs))
        ]
        names[0] = _("input") if wordy else "x"
        if self.state.examples > 1:
            names[0] = (_("example {number}") if wordy else "n = {number}").format(
                number=self.state.example + 1
            )
        places = zip(
            [*xs, self.shape.target_x, self.shape.cost.x()], [*names, _("target"), _("cost")], strict=True
        )
        for x, name in places:
            self.picture.tags.append(
                Tag(QPointF(x, self.shape.heading_y), [Text(name, self.look.muted, 14).within(80)], bare=True)
            )

    def _input(self, source: int) -> None:
        look, shape, lit = self.look, self.shape, (-1, source) in self.roles
        at, handle = shape.centres[0][source], Handle("input", neuron=source)
        if shape.roomy or not shape.fits_labels(0):
            radius, fill = min(36, 0.4 * shape.pitch), look.tint(look.forward, 0.1)
            self.picture.bodies.append(Body(at, radius, look.forward, fill, lit, "square"))
        if shape.fits_labels(0) or handle in self.attended:
            text = Text(shown(self.state.entering(0)[source]), look.forward, 19 if shape.roomy else 14, lit)
            rim, tip = look.forward, _(MEANINGS["x"])
            self.picture.tags.append(Tag(at, [text.within(66)], rim, shape.roomy, handle, tip))

    def _cost(self) -> None:
        look, shape, lit = self.look, self.shape, self.kind is Kind.COST
        cost = self._number(self.state.cost, Kind.COST)
        rim = look.forward if cost else look.faint
        self.picture.bodies.append(Body(shape.cost, 35, rim, look.tint(rim, 0.1 * bool(cost)), lit, "square"))
        lines = [Text("C", look.muted), *[Text(cost, look.forward, 17, lit).within(62)] * bool(cost)]
        self.picture.tags.append(Tag(shape.cost, lines, bare=True, tip=_(MEANINGS["C"])))
        for neuron, centre in enumerate(shape.centres[-1]):
            handle = Handle("target", neuron=neuron)
            if shape.fits_labels(-1) or handle in self.attended:
                text = Text(f"ŷ = {shown(self.state.target[neuron])}", look.ink, 16 if shape.roomy else 14)
                rim = look.ink if neuron in self.outputs_in_use else look.border
                at = QPointF(shape.target_x, centre.y())
                self.picture.tags.append(Tag(at, [text.within(70)], rim, handle=handle, tip=_(MEANINGS["ŷ"])))

    def _body(self, layer: int, neuron: int, values: dict[str, str]) -> Body:
        look, role = self.look, self.roles.get((layer, neuron))
        amplifier = self.kind is Kind.BACKWARD and bool(values["δ"])
        rim = look.backward if amplifier or role == "δ" else look.forward if values["z"] else look.faint
        strength = 0.1 if values["z"] else 0.0
        if not self.shape.roomy and not amplifier and values["a"] not in ("", "?"):
            strength = 0.75 * min(1.0, abs(float(self.state.a(layer)[neuron])))
        at = self.shape.centres[layer + 1][neuron]
        body = Body(at, self.shape.radius, rim, look.tint(rim, strength), role is not None)
        body.shape = "amplifier" if amplifier else "circle"
        self.picture.bodies.append(body)
        return body

    def _gain(self, layer: int, neuron: int) -> str:
        """Empty where the output's ∂C/∂z is not σ′(z) times something."""
        network = self.state.network
        if layer == self.state.last and (network.loss == "cross_entropy" or network.output == "softmax"):
            return ""
        return shown(self.state.slope(layer)[neuron])

    def _roomy_neuron(self, layer: int, neuron: int) -> None:
        look, tags, values = self.look, self.picture.tags, self._values(layer, neuron)
        body, role = self._body(layer, neuron, values), self.roles.get((layer, neuron))
        at, name = body.at, self.state.activation_symbol(layer)

        def inside(symbol: str, text: Text, x: float, y: float, width: float) -> None:
            tags.append(Tag(at + QPointF(x, y), [text.within(width)], bare=True, tip=_(MEANINGS[symbol])))

        if body.shape == "amplifier":
            gain = self._gain(layer, neuron)
            instead = "Σ" if self.state.network.loss == "squared" else "y − ŷ"
            inside("σ′(z)", Text(f"×{gain}" if gain else instead, look.backward, 15), 10, 0, 68)
            bias = self._parameter((layer, neuron, self.sizes[layer]), at + QPointF(16, -58))
            bias.lines.append(Text(f"{name}={values['a']}", look.forward, 14).within(78))
            tags.append(bias)
        else:
            for symbol, key, y, size in (("z", "z", -13, 15), (name, "a", 11, 17)):
                colour = look.forward if values[key] else look.muted
                inside(
                    symbol, Text(f"{symbol}={values[key]}".rstrip("="), colour, size, role == key), 0, y, 76
                )
            tags.append(self._parameter((layer, neuron, self.sizes[layer]), at + QPointF(0, -51)))
        if values["δ"] and self.kind not in (Kind.TOTAL, Kind.UPDATE):
            lines = [Text(values["δ"], look.backward, 16).within(80)]
            at_the_tip = body.shape == "amplifier"  # Under it, the tag would touch the next neuron's.
            if at_the_tip or self.shape.pitch >= 140:
                lines.insert(0, Text("∂C/∂z", look.backward, 13))
            place = QPointF(-57, -22) if at_the_tip else QPointF(0, 38 + 8 * len(lines))
            tags.append(Tag(at + place, lines, look.backward, tip=_(MEANINGS["∂C/∂z"])))

    def _small_neuron(self, layer: int, neuron: int) -> None:
        look, values = self.look, self._values(layer, neuron)
        at, role = self._body(layer, neuron, values).at, self.roles.get((layer, neuron))
        name, bias = self.state.activation_symbol(layer), (layer, neuron, self.sizes[layer])
        texts = {
            "z": Text(f"z={values['z']}", look.forward, 14),
            "a": Text(f"{name}={values['a']}", look.forward, 14),
            "δ": Text(values["δ"], look.backward, 14),
        }
        alone = self._in_focus(layer, neuron) and self.step.neuron is not None
        if Handle("weight", *bias) in self.attended:
            lines, with_bias = [texts[key] for key in texts if values[key]], True
        elif alone:
            lines = [texts[role]._replace(bold=True)] if role else []
            if self.kind is Kind.ACTIVATION:
                lines.insert(0, texts["z"])
            elif self.kind is Kind.BACKWARD:
                gain = self._gain(layer, neuron)
                lines[:0] = [texts["a"], *[Text(f"×{gain}", look.backward, 14)] * bool(gain)]
            with_bias = self.kind is Kind.WEIGHTED_SUM or self.step.source == bias[2]
        elif role and self.shape.fits_labels(layer + 1):
            lines, with_bias = [texts[role]], False
        else:
            return
        above = 0.0
        if lines:
            meanings = "\n".join(_(MEANINGS[symbol]) for symbol in ("z", name, "σ′(z)", "∂C/∂z"))
            tag = Tag(at, lines, lines[-1].colour, handle=Handle("weight", *bias), tip=meanings)
            self.picture.tags.append(tag)
            above = tag.size.height() / 2 + (18 if self.about_weights else 10)
            if at.y() - above < HEADER + 10:
                above = -above
        if with_bias:
            self.picture.tags.append(self._parameter(bias, at - QPointF(0, above)))

    def _parameter(self, key: tuple[int, int, int], at: QPointF) -> Tag:
        """A weight or a bias, and under it its gradient or its new value."""
        look, state, (layer, neuron, source) = self.look, self.state, key
        is_bias = source == self.sizes[layer]
        uses_bias = self.kind is Kind.WEIGHTED_SUM or (
            self.about_weights and self.step.source in (None, source)
        )
        lit = self._in_focus(layer, neuron) and uses_bias if is_bias else key in self.lit
        value = shown(state.parameters[layer][neuron, source])
        size = 14 if is_bias or not self.shape.roomy else 17
        lines = [Text(f"b = {value}" if is_bias else value, look.ink, size, lit)]
        symbol = "b" if is_bias else "w"
        meanings = [symbol]
        gradient = self._number(self.gradients[layer][neuron, source], Kind.GRADIENT, *key)
        if self.kind is Kind.UPDATE and not self.moment.asking:
            lines.append(Text(f"→ {shown(state.updated[layer][neuron, source])}", look.good, 14, lit))
        elif self.kind is Kind.TOTAL:
            lines.append(Text(shown(state.totals[layer][neuron, source]), look.backward, 14, lit))
            meanings.append(f"∂L/∂{symbol}")
        elif gradient and (key == self.step[1:] or not self.moment.whole_chain):
            lines.append(Text(gradient, look.backward, 14, lit))
            meanings.append(f"∂C/∂{symbol}")
        rim = (look.forward if self.kind is Kind.WEIGHTED_SUM else look.backward) if lit else ""
        rim = rim or look.border * is_bias
        if is_bias and len(lines) > 1:
            at = at - QPointF(0, 4)
        tip = "\n".join(_(MEANINGS[meaning]) for meaning in meanings)
        lines = [line.within(84 if is_bias else 70) for line in lines]
        return Tag(at, lines, rim, handle=Handle("weight", *key), tip=tip)

    def _weight_labels(self) -> None:
        shape, tags = self.shape, self.picture.tags
        tags += [self._parameter(key, at) for key, at in shape.places.items()]
        pointed = [
            handle.weight
            for handle in self.attended
            if handle.what == "weight" and handle.source < self.sizes[handle.layer]
        ]
        wanted = dict.fromkeys([*(self.lit if len(self.lit) <= MOST_LABELS else []), *pointed])
        taken = [tag.box for tag in tags] + [
            centred(body.at, QSizeF(2, 2) * body.radius) for body in self.picture.bodies if body.lit
        ]
        for key in (key for key in wanted if key not in shape.places):
            line = shape.line(*key)
            if self.kind is Kind.BACKWARD:
                line = QLineF(line.p2(), line.p1())
            tag = self._parameter(key, line.center())
            at = free_place(line, tag.size, taken, FROM_THE_OPEN_END)
            if at is None and key not in pointed and not self.moment.asking and len(self.lit) > 1:
                continue  # The equation has it.
            tag.at = at or tag.at
            taken.append(tag.box)
            tags.append(tag)
