"""What the views of a single update show at a frame: their facts, and what their captions claim."""

from collections.abc import Iterator
from functools import cached_property

from compute.core.facts import Fact, Readout, Situation
from compute.core.i18n import _
from compute.core.numbers import shown
from compute.labs.backprop.results import Pass, nudge_check
from compute.labs.backprop.scene import PASS, PRACTICE, BackpropScene
from compute.labs.backprop.steps import Kind, Step, StepOrder, step_order

MOST_FACTS = 60  # Of weights, or of examples. With more weights, only the chosen one is offered.


class UpdateReadout(Readout[BackpropScene]):
    needs = (PASS,)

    @property
    def state(self) -> Pass:
        return self[self.needs[0]]

    @property
    def order(self) -> StepOrder:
        return self.order_by("neuron")

    def order_by(self, by: str) -> StepOrder:
        network = self.state.network
        return step_order(network.sizes, network.output == "softmax", by == "layer", self.state.examples > 1)

    @cached_property
    def chosen(self) -> Step:
        """A choice may outlive the neuron that it named."""
        layer, neuron, source = self.scene.view.weight
        rows, columns = self.state.parameters[layer := min(layer, self.state.last)].shape
        return Step(Kind.GRADIENT, layer, min(neuron, rows - 1), min(source, columns - 1))

    def step_at(self, frame: int) -> Step:
        """The steps that concern every weight show the chosen one's numbers."""
        step = self.order.steps[frame]
        return self.chosen._replace(kind=step.kind) if step.kind in (Kind.TOTAL, Kind.UPDATE) else step

    def explanation(self, step: Step) -> Situation:
        """Why the step is what it is. Unless a case below says more, it is named after its kind."""
        state, network, layer, name = self.state, self.state.network, step.layer, step.kind.name.lower()
        match step.kind:
            case Kind.ACTIVATION if step.neuron is None:
                name = "layer_softmax" if state.function(layer) == "softmax" else "layer_activation"
            case Kind.BACKWARD if step.neuron is None:
                name = "layer_output" if layer == state.last else "layer_backward"
            case Kind.WEIGHTED_SUM | Kind.GRADIENT if step.neuron is None:
                name = f"layer_{name}"
            case Kind.ACTIVATION:
                name, z, a = state.function(layer), state.z(layer)[step.row], state.a(layer)[step.row]
                return Situation("relu_off" if name == "relu" and not z > 0 else name, z=shown(z), a=shown(a))
            case Kind.BACKWARD if layer < state.last:
                gain, count = state.slope(layer)[step.row], network.sizes[layer + 2]
                return Situation("amplified" if gain else "blocked", count=count, gain=shown(gain))
            case Kind.BACKWARD if network.loss == "cross_entropy":
                name = "cancelled"
            case Kind.BACKWARD:
                name = "softmax_output" if network.output == "softmax" else "output"
            case Kind.GRADIENT if state.symbol(step) == "b":
                name = "bias_gradient"
            case Kind.UPDATE:
                before, after = state.trace.loss, state.updated_loss
                rise = "overshoots" if state.train.is_plain_descent else "rises"
                name = "falls" if after < before else "stays" if after == before else rise
                return Situation(name, before=shown(before), after=shown(after))
        return Situation(name, **step.counted)

    def facts(self) -> dict[str, Fact]:
        state, chosen, paths = self.state, self.chosen, self.state.path_count(self.chosen)
        facts = {
            "cost": Fact(_("The cost C of this example"), state.cost),
            "loss": Fact(_("The loss L"), state.trace.loss),
            "loss_after": Fact(_("The loss L after the update"), state.updated_loss),
            "lr": Fact(_("The learning rate η"), state.train.lr),
            "examples": Fact(_("The number of examples"), state.examples),
            "parameters": Fact(_("The number of weights and biases"), state.network.parameter_count),
            "nudged": Fact(
                _("The chosen weight's finite difference ΔC/Δw"), nudge_check(state, chosen).nudged
            ),
            "paths": Fact(_("The number of paths from the chosen weight to the cost"), paths),
        }
        facts |= _weight_facts(state, chosen, "chosen")
        for weight in state.weights if state.network.parameter_count <= MOST_FACTS else ():
            step = Step(Kind.GRADIENT, *weight)
            name = "b{layer}_{neuron}" if state.symbol(step) == "b" else "w{layer}_{neuron}_{source}"
            facts |= _weight_facts(state, step, name.format(**step.counted)) | _neuron_facts(state, step)
        return facts


def _neuron_facts(state: Pass, step: Step) -> dict[str, Fact]:
    label, layer = _("{symbol} of neuron {neuron} in layer {layer}"), state.trace.layers[step.layer]
    return {
        f"{name}{step.layer + 1}_{step.row + 1}": Fact(
            label.format(symbol=symbol, **step.counted), float(getattr(layer, name)[step.row, state.example])
        )
        for name, symbol in {"z": "z", "a": "a", "slope": "σ′(z)", "dC_dz": "∂C/∂z"}.items()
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


class StepsReadout(UpdateReadout):
    name = "steps"

    @property
    def order(self) -> StepOrder:
        return self.order_by(self.scene.view.by)

    @property
    def step(self) -> Step:
        return self.chosen if self.scene.view.whole_chain else self.step_at(self.frame)

    def frames(self) -> int:
        return len(self.order)

    def opening_frame(self) -> int:
        """Where the backward pass first reaches a hidden neuron, which is the heart of the method."""
        return self.order.frame_of(Kind.BACKWARD, max(0, self.state.last - 1))

    def situations(self) -> Iterator[Situation]:
        state, step = self.state, self.step
        if state.overflowed:
            yield Situation("diverged")
        elif self.scene.view.whole_chain:
            count, gradient = state.path_count(step), shown(state.gradient(step.layer)[step.place])
            yield Situation("chain", count=count, symbol=state.symbol(step), gradient=gradient)
        else:
            yield self.explanation(step)


class MatricesReadout(StepsReadout):
    name = "matrices"


class ExamplesReadout(UpdateReadout):
    """A frame for each example, and a last one for their sum."""

    name = "examples"

    @property
    def summing(self) -> bool:
        return self.frame == self.state.examples

    @property
    def example(self) -> int:
        return min(self.frame, self.state.examples - 1)

    def frames(self) -> int:
        return self.state.examples + 1

    def situations(self) -> Iterator[Situation]:
        state, number = self.state, self.example + 1
        shares, symbol = state.shares(self.chosen), state.symbol(self.chosen)
        if state.overflowed:
            name = "diverged"
        elif len(shares) == 1:
            name = "one_example"
        elif not self.summing:
            name = "adds"
        else:
            name = "both_ways" if (shares > 0).any() and (shares < 0).any() else "one_way"
        share, total = shown(shares[number - 1]), shown(shares[:number].sum())
        yield Situation(name, number=number, count=len(shares), share=share, total=total, symbol=symbol)

    def facts(self) -> dict[str, Fact]:
        label = _("The chosen weight's ∂C/∂w in example {number}")
        shares = enumerate(self.state.shares(self.chosen)[:MOST_FACTS].tolist(), 1)
        return super().facts() | {f"share{n}": Fact(label.format(number=n), share) for n, share in shares}


class PracticeReadout(UpdateReadout):
    """Frame 0 is the first question, so each frame is the next step of the update."""

    name, needs = "practice", (PRACTICE,)

    @property
    def step(self) -> Step:
        return self.step_at(self.frame + 1)

    def frames(self) -> int:
        return len(self.order) - 1

    def opening_frame(self) -> int:
        return 0

    def situations(self) -> Iterator[Situation]:
        step = self.step
        yield Situation(f"find_{step.kind.name.lower()}", lr=shown(self.state.train.lr), **step.counted)


STEP_READOUTS = StepsReadout, MatricesReadout, ExamplesReadout, PracticeReadout
