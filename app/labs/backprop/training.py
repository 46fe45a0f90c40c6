"""Training the network, and what goes wrong in it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from app.labs.backprop.base import NetworkView
from app.labs.backprop.training_pictures import FitChart, NeuronPictures
from app.view.inspector import Inspector
from app.view.rule_lines import rule_in_a_row
from app.view.stage import Stage
from app.widgets import theme
from app.widgets.charts.chart import DASHED, Chart
from app.widgets.text.equation import Equation, Plain, Tex
from compute.core.i18n import N_, _, plural_forms
from compute.core.numbers import shown
from compute.labs.backprop.facts import LayersReadout, TrainReadout
from compute.labs.backprop.scene import TRAINING

STEEPEST = {"sigmoid": r"\le 1/4", "tanh": r"\le 1", "relu": r"\in \{0, 1\}", "linear": "= 1"}


class RunView(NetworkView):
    """A view of a whole run, at one of its updates."""

    now: TrainReadout

    def add_controls(self, inspector: Inspector) -> None:
        self.add_source_control(inspector)
        tip = _("Go through the forward and backward pass of the update that is shown.")
        inspector.button(_("Step through this update"), self._step_through, tip)
        self.add_folds(inspector, source_on_show=True)

    def add_rule(self, stage: Stage, rows: tuple[int, int]) -> None:
        self.rule = Equation(size=20, height=44, centred=True, card=True, most_height=100)
        stage.add("equation", "", self.rule, row=2, columns=2, pinned=True)
        stage.share(rows=(*rows, 0), columns=(1, 1))

    def make_timeline(self, y_label: str) -> Chart:
        chart = Chart(_("update"), y_label, log_y=True)
        chart.x_axis.whole = True
        chart.dragged.connect(self._scrub)
        return chart

    def frame_label(self) -> str:
        updates = self.now[TRAINING].train.steps
        return _("update {update:,} / {updates:,}").format(update=self.now.update, updates=updates)

    def _scrub(self, update: float, _value: float) -> None:
        self.tab.playback.go_to(int(np.abs(self.now[TRAINING].kept - update).argmin()))

    def _step_through(self) -> None:
        if self.tab.ready:
            self.tab.playback.pause()
            opening = {"view.name": "steps", "view.frame": None, "view.panel": ""}
            self.edit({"view.update": self.now.update} | opening)

    def table(self) -> Mapping[str, Sequence[Any]]:
        run, heading = self.now[TRAINING], _("The size of the gradient in layer {number}")
        sizes = {heading.format(number=n): each for n, each in enumerate(run.layer_gradients.T.tolist(), 1)}
        return {_("update"): run.kept.tolist(), _("loss L"): run.losses[run.kept].tolist()} | sizes

    def stated(self) -> tuple[str, ...]:
        return "data", "data.examples", "draw.hidden", "activation", "output", "loss", "train"


class TrainView(RunView):
    title, opens_on = N_("Training"), "circles"
    words = {
        "one_example": N_(
            "At update {update:,} the loss on the single example is {loss}. Choose a data set to "
            "train on a real task."
        ),
        "fitting": N_("At update {update:,} the loss is {loss}; it started at {first}."),
        "classifying": N_(
            "At update {update:,} the loss is {loss}, and {right:,} of {count:,} examples are "
            "classified correctly."
        ),
    }

    def build(self, stage: Stage, inspector: Inspector) -> Iterator[None]:
        self.fit, self.neurons, self.losses = FitChart(), NeuronPictures(), self.make_timeline("L")
        self._fit_panel = stage.add("fit", _("The decision boundary"), self.fit, rows=2)
        self._neurons_panel = stage.add("neurons", _("What each neuron responds to"), self.neurons, column=1)
        stage.add("loss", _("The loss L, summed over the examples"), self.losses, row=1, column=1)
        stage.share_when_low({"fit": 1, "neurons": 1, "loss": 1})
        self.add_rule(stage, rows=(3, 2))
        self.neurons.setToolTip(
            _(
                "Each small picture shows one neuron's activation over the same inputs, on its own "
                "scale. Bluer or higher means larger. A thicker line is a larger weight, and a cross "
                "marks a dead neuron."
            )
        )
        yield
        self.add_controls(inspector)

    def draw(self) -> None:
        run, look, snapshot, update = self.now[TRAINING], theme.now, self.now.snapshot, self.now.update
        self._fit_panel.set_title(self.fit.show_snapshot(snapshot))
        self.neurons.show_snapshot(snapshot, snapshot.theta, look.muted)
        if run.problem.inputs.shape[1] > 2:
            self._neurons_panel.set_title(_("Activations on the examples, sorted by target"))
        else:
            self._neurons_panel.set_title(_("Each neuron's activation, on its own scale"))
        with self.losses.drawing(x=(0, max(1, run.train.steps))):
            self.losses.line("loss", None, run.losses, look.ink, upto=update, future=not self.concealed)
            self.losses.points("now", [update], [run.losses[update]], look.ink)
        self.rule.set_lines([Plain(run.train.title, look.muted), *rule_in_a_row(run.train)])


class LayersView(RunView):
    now: LayersReadout
    title, opens_on = N_("Training problems"), "vanishing"
    words = {
        "dead": plural_forms(
            "{dead} neuron is dead: its z is never positive, so σ′(z) = 0 and no gradient gets through.",
            "{dead} neurons are dead: their z is never positive, so σ′(z) = 0 and no gradient passes.",
        ),
        "twins": N_(
            "The neurons of a hidden layer are identical and get the same gradient, so they stay identical."
        ),
        "stuck": N_("No gradient at all reaches the first layer, so it cannot learn."),
        "vanishing": N_(
            "The gradient shrinks as it goes back: it is {ratio} times smaller in the first layer "
            "than in the last."
        ),
        "exploding": N_(
            "The gradient grows as it goes back: it is {ratio} times larger in the first layer "
            "than in the last."
        ),
        "flat": N_("The gradient is almost zero in every layer. The loss is {loss}; it started at {first}."),
        "none": N_("The gradient in the first layer is {share} times as large as in the last layer."),
    }

    def build(self, stage: Stage, inspector: Inspector) -> Iterator[None]:
        self.neurons, self.history = NeuronPictures(), self.make_timeline(_("size"))
        self.bars = Chart(_("layer"), _("size"), log_y=True)
        self.bars.x_axis.whole = True
        stage.add("neurons", _("Activations; a thicker line is a larger gradient"), self.neurons, rows=2)
        stage.add("layers", _("Gradient size: root mean square of ∂L/∂w"), self.bars, column=1)
        stage.add("history", _("Gradient size during training"), self.history, row=1, column=1)
        self.add_rule(stage, rows=(1, 1))
        yield
        self.add_controls(inspector)

    def banner(self) -> str:
        accuracy = self.now.final_accuracy if self.tab.ready and not self.concealed else None
        if accuracy is None:
            return super().banner()
        text = _("Accuracy at the end of training: {accuracy}%.").format(accuracy=shown(100 * accuracy, 3))
        return f"{text} {super().banner()}".strip()

    def draw(self) -> None:
        run, look, frame = self.now[TRAINING], theme.now, self.frame
        sizes = run.layer_gradients[: frame + 1 if self.concealed else None]
        self.neurons.show_snapshot(self.now.snapshot, run.gradients[frame], look.backward)
        seen = sizes[np.isfinite(sizes) & (sizes > 0)]
        high = float(min(seen.max(), 1e100)) if len(seen) else 1.0
        low = float(np.clip(seen.min(), high * 1e-15, high)) if len(seen) else 1.0
        span = (low / 3, high * max(3, (high / low) ** 0.35))
        numbers = np.arange(1, sizes.shape[1] + 1)
        self.bars.set_ticks(x={number: str(number) for number in numbers.tolist()})
        with self.bars.drawing(x=(0.4, len(numbers) + 0.6), y=span):
            self.bars.bars("sizes", numbers, sizes[frame], look.backward, 0.6)
            for number, size in enumerate(sizes[frame].tolist(), 1):
                if len(numbers) <= 4 or size == 0:
                    self.bars.text(f"size {number}", number, max(size, span[0]), shown(size, 2))
        with self.history.drawing(x=(0, max(1, run.train.steps)), y=span):
            for layer in (*range(1, len(numbers) - 1), *sorted({0, len(numbers) - 1})):
                at_an_end = layer in (0, len(numbers) - 1)
                colour = look.faint if not at_an_end else look.ink if layer else look.backward
                label = _("layer {number}").format(number=layer + 1) if at_an_end else ""
                kept, values, width = run.kept[: len(sizes)], sizes[:, layer], 2.5 if at_an_end else 1
                self.history.line(f"layer {layer}", kept, values, colour, width, label=label)
            self.history.rule("now", x=self.now.update, style=DASHED)
        tip = _(
            "δ is ∂C/∂z for a layer's neurons, δ′ is the same for the next layer, and σ′(z) is the "
            "slope of the activation function."
        )
        steepest = STEEPEST[run.problem.network.activation]
        self.rule.set_lines(
            [Tex(rf"\delta = \sigma'(z) \odot (W^{{T}} \delta'), \qquad \sigma'(z) {steepest}", tip=tip)]
        )
