"""Training the network, and what goes wrong in it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from app.labs.backprop.base import OVERFLOWED, LabView
from app.labs.backprop.responses import Fit, Neurons
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.widgets import theme
from app.widgets.charts.chart import DASHED, SOLID, Chart
from app.widgets.text.equation import Equation, Plain, Tex
from compute.core.facts import Fact
from compute.core.i18n import N_, _, ngettext
from compute.core.numbers import shown
from compute.labs.backprop.readings import VANISHING, Reading
from compute.labs.backprop.results import Training

STEEPEST = {"sigmoid": r"\le 1/4", "tanh": r"\le 1", "relu": r"\in \{0, 1\}", "linear": "= 1"}


class RunView(LabView):
    """A frame is an update whose weights were kept: every one, unless the run is very long."""

    needs = ("training",)

    @property
    def run(self) -> Training:
        return self.result("training")

    @property
    def update(self) -> int:
        return int(self.run.kept[self.frame])

    @property
    def reading(self) -> Reading:
        if self.fresh("reading", self.run, self.frame):
            self._reading = Reading(self.run.problem, self.run.thetas[self.frame])
        return self._reading

    @property
    def layer_gradients(self) -> np.ndarray:
        if self.fresh("gradients", self.run):
            self._layer_gradients = self.run.layer_gradients()
        return self._layer_gradients

    def add_controls(self, inspector: Inspector) -> None:
        self.add_source_control(inspector)
        tip = _("Go through the forward and the backward pass of the update on show.")
        inspector.button(_("Step through this update"), self._step_through, tip)
        self.add_folds(inspector, source_on_show=True)

    def make_timeline(self, y_label: str) -> Chart:
        chart = Chart(_("update"), y_label, log_y=True)
        chart.x_axis.whole = True
        chart.dragged.connect(self._scrub)
        return chart

    def frames(self) -> int:
        return len(self.run.kept)

    def frame_label(self) -> str:
        return _("update {update:,} / {updates:,}").format(update=self.update, updates=self.run.train.steps)

    def _scrub(self, update: float, _value: float) -> None:
        self.tab.playback.go_to(int(np.abs(self.run.kept - update).argmin()))

    def _step_through(self) -> None:
        if self.tab.ready:
            self.tab.playback.pause()
            self.edit(
                {"view.update": self.update, "view.name": "steps", "view.frame": None, "view.panel": ""}
            )

    def facts(self) -> dict[str, Fact]:
        run, sizes, count = self.run, self.layer_gradients[self.frame], len(self.run.problem.inputs)
        facts = {
            "update": Fact(_("Updates made"), self.update),
            "loss": Fact(_("The loss L"), float(run.losses[self.update])),
            "first_loss": Fact(_("The loss before training"), float(run.losses[0])),
            "final_loss": Fact(_("The loss after training"), float(run.losses[-1])),
            "examples": Fact(_("The number of examples"), count),
            "dead": Fact(_("The number of dead neurons"), self.reading.dead_count),
            "fading": Fact(_("The last layer's gradient over the first's"), self.fading),
            "trouble": Fact(_("What the gradients show"), self.trouble),
        }
        if (right := self.reading.right) is not None:
            facts["accuracy"] = Fact(_("The share of examples put in their own class"), right / count)
            final = Reading(run.problem, run.thetas[-1]).right or 0
            facts["final_accuracy"] = Fact(
                _("The share put in their own class after training"), final / count
            )
        label = _("The size of the gradient in layer {number}")
        return facts | {
            f"gradient{n}": Fact(label.format(number=n), float(size)) for n, size in enumerate(sizes, 1)
        }

    @property
    def fading(self) -> float:
        sizes = self.layer_gradients[self.frame]
        with np.errstate(all="ignore"):
            return float(sizes[-1] / sizes[0])

    @property
    def trouble(self) -> str:
        sizes = self.layer_gradients[self.frame]
        signs = {
            "diverged": not np.isfinite([*sizes, self.run.losses[self.update]]).all(),
            "dead": self.reading.dead_count > 0,
            "twins": self.reading.twins,
            "stuck": sizes[0] == 0,
            "vanishing": self.fading > VANISHING,
            "exploding": self.fading < 1 / VANISHING,
            "flat": sizes.max() < self.layer_gradients[0].max() / 1000,
        }
        return next((name for name, seen in signs.items() if seen), "none")

    def table(self) -> Mapping[str, Sequence[Any]]:
        columns = {_("update"): self.run.kept.tolist(), _("loss L"): self.run.losses[self.run.kept].tolist()}
        heading = _("The size of the gradient in layer {number}")
        return columns | {
            heading.format(number=n): sizes.tolist() for n, sizes in enumerate(self.layer_gradients.T, 1)
        }


class TrainView(RunView):
    name, title = "train", N_("Train")
    opens_on = "circles"

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.fit, self.neurons, self.losses = Fit(), Neurons(), self.make_timeline("L")
        self.rule = Equation(size=20, height=44, centred=True, card=True)
        self._fit_panel = stage.add("fit", _("The decision boundary"), self.fit, rows=2)
        self._neurons_panel = stage.add("neurons", _("What each neuron responds to"), self.neurons, column=1)
        stage.add("loss", _("The loss L, summed over the examples"), self.losses, row=1, column=1)
        stage.add("equation", "", self.rule, row=2, columns=2, pinned=True)
        stage.share(rows=(3, 2, 0), columns=(1, 1))
        self.neurons.setToolTip(
            _(
                "Each picture covers the same inputs, on its own scale: bluer, or higher, is a larger "
                "activation. A thicker wire is a larger weight, and a cross is a dead neuron."
            )
        )
        self.add_controls(inspector)

    def draw(self) -> None:
        run, look, reading = self.run, theme.now, self.reading
        self._fit_panel.set_title(self.fit.show_reading(reading))
        self.neurons.show_reading(reading, reading.theta, look.muted)
        if run.problem.inputs.shape[1] > 2:
            self._neurons_panel.set_title(_("Each neuron across the examples, sorted by target"))
        else:
            self._neurons_panel.set_title(_("What each neuron responds to, each on its own scale"))
        with self.losses.drawing(x=(0, max(1, run.train.steps))):
            self.losses.line("loss", None, run.losses, look.ink, upto=self.update, future=not self.concealed)
            self.losses.points("now", [self.update], [run.losses[self.update]], look.ink)
        tip = _("θ: every weight and bias; g: the gradient ∂L/∂θ; η: the learning rate")
        lines = run.train.entry.equations(run.train)
        self.rule.set_lines(
            [Plain(run.train.title, look.muted), *(Tex(r"\quad " + line, tip=tip) for line in lines)]
        )

    def caption(self) -> str:
        run, update, right = self.run, self.update, self.reading.right
        if not np.isfinite(run.losses[update]):
            return _(OVERFLOWED)
        if run.problem.dataset is None and len(run.problem.inputs) == 1:
            text = _(
                "At update {update:,} the one example's loss is {loss}. Choose a data set for a real task."
            )
        elif right is None:
            text = _("At update {update:,} the loss is {loss}; it started at {first}.")
        else:
            text = _(
                "At update {update:,} the loss is {loss}, and {right:,} of {count:,} examples are right."
            )
        loss, first = shown(run.losses[update], steady=True), shown(run.losses[0])
        return text.format(update=update, loss=loss, first=first, right=right, count=len(run.problem.inputs))


class LayersView(RunView):
    name, title = "layers", N_("Pitfalls")
    opens_on = "vanishing"

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.neurons, self.history = Neurons(), self.make_timeline(_("size"))
        self.bars = Chart(_("layer"), _("size"), log_y=True)
        self.bars.x_axis.whole = True
        self.rule = Equation(size=20, height=44, centred=True, card=True)
        stage.add(
            "neurons", _("Each neuron's response; thicker wires, larger gradients"), self.neurons, rows=2
        )
        stage.add("layers", _("Gradient size: root mean square of ∂L/∂w"), self.bars, column=1)
        stage.add("history", _("The same, during training"), self.history, row=1, column=1)
        stage.add("equation", "", self.rule, row=2, columns=2, pinned=True)
        stage.share(rows=(1, 1, 0), columns=(1, 1))
        self.add_controls(inspector)

    def opening_frame(self) -> int:
        return 0

    def draw(self) -> None:
        run, look, frame = self.run, theme.now, self.frame
        sizes = self.layer_gradients[: frame + 1 if self.concealed else None]
        self.neurons.show_reading(self.reading, run.gradients[frame], look.backward)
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
                kept, values = run.kept[: len(sizes)], sizes[:, layer]
                self.history.line(
                    f"layer {layer}", kept, values, colour, 2.5 if at_an_end else 1, SOLID, label
                )
            self.history.rule("now", x=self.update, style=DASHED)
        tip = _(
            "δ: ∂C/∂z of a layer's neurons; δ′: the same for the next layer; σ′(z): the activation's slope"
        )
        steepest = STEEPEST[run.problem.network.activation]
        self.rule.set_lines(
            [Tex(rf"\delta = \sigma'(z) \odot (W^{{T}} \delta'), \qquad \sigma'(z) {steepest}", tip=tip)]
        )

    def caption(self) -> str:
        dead, fading = self.reading.dead_count, self.fading
        texts = {
            "diverged": _(OVERFLOWED),
            "dead": ngettext(
                "{dead} neuron is dead: its z is never positive, so σ′(z) = 0 and no gradient gets through.",
                "{dead} neurons are dead: their z is never positive, so σ′(z) = 0 and no gradient passes.",
                dead,
            ),
            "twins": _(
                "The neurons of a hidden layer are alike and get the same gradient, so they stay alike."
            ),
            "stuck": _("No gradient at all reaches the first layer, so it cannot learn."),
            "vanishing": _(
                "The gradient fades going back: it is {ratio} times smaller in the first layer than the last."
            ),
            "exploding": _(
                "The gradient swells going back: it is {ratio} times larger in the first layer than the last."
            ),
            "flat": _(
                "Every layer's gradient has all but gone, with the loss at {loss}; it started at {first}."
            ),
            "none": _("The gradient reaches the first layer at {share} times its size in the last."),
        }
        share, losses = 1 / fading if fading else np.inf, self.run.losses
        return texts[self.trouble].format(
            dead=dead,
            ratio=shown(float(f"{max(fading, share):.2g}")),
            share=shown(share, 2),
            loss=shown(losses[self.update]),
            first=shown(losses[0]),
        )
