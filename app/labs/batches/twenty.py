"""Twenty examples: the full batch beside small batches, each update on its own batch's surface."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from app.labs.batches.data import BatchesView
from app.labs.batches.shuffle import ShuffleStrip
from app.labs.batches.surface_panel import SurfacePanel, add_solid_switch
from app.view.inspector import Inspector
from app.view.optimizer_controls import OptimizerControls
from app.view.racer_legend import Entry
from app.view.rule_lines import rule_in_a_row
from app.view.stage import Stage
from app.view.view import Mark
from app.widgets import theme
from app.widgets.charts.chart import DASHED, SOLID, Chart
from app.widgets.surface.overlays import Arrow, Handle, Overlay, Trail
from app.widgets.text.equation import Equation, Plain, Tex
from compute.core.i18n import N_, _, plural_forms
from compute.core.numbers import shown_pair
from compute.labs.batches.facts import TwentyReadout
from compute.labs.batches.results import Fit, FitRun
from compute.labs.batches.scene import FIT

# What suits each model, put in place when it is chosen.
SETUPS: dict[str, dict[str, Any]] = {
    "line": {"noise": 1.8, "start": (-2.0, -3.2), "train.lr": 0.08},
    "wave": {"noise": 0.15, "start": (0.1, 0.7), "train.lr": 0.2},
}
PREDICTIONS = {"line": "w x_n + b", "wave": r"\sin(w x_n + b)"}
RECENT = 40  # Updates of the small-batch trail that are drawn in full; older ones are thin.


class TwentyView(BatchesView):
    now: TwentyReadout
    title = N_("Batches and epochs")
    words = {
        "start": plural_forms(
            "Both runs start here. In each epoch the full batch makes one update, and batch size "
            "{size} makes {count}.",
            "Both runs start here. In each epoch the full batch makes one update, and batch size "
            "{size} makes {count}, each on a different loss surface.",
        ),
        "out_of_dip": N_(
            "The full batch is in a local minimum with a loss of {full}. Batch size {size} is "
            "outside it, with a loss of {small}."
        ),
        "in_dip": N_(
            "The full batch is in a local minimum, where ‖g‖ = {whole}. Batch size {size} uses "
            "this batch's own surface, where ‖g‖ = {own}."
        ),
        "uphill_for_batch": N_(
            "The next update uses only this batch, and raises the loss on all examples from "
            "{small} to {next}."
        ),
        "uphill": N_("The next update raises the loss on all examples from {small} to {next}."),
        "after_epoch": N_(
            "After epoch {epoch}, batch size {size} is at update {updates} with a loss of {small}. "
            "The full batch is at update {epoch} with a loss of {full}."
        ),
        "no_gain": N_("The next update does not lower even this batch's own loss, {loss}."),
        "steps_down": N_(
            "Batch size {size} moves down this batch's surface; its loss on all examples is "
            "{small}. The full batch stays at {full} until it has seen every example."
        ),
        "full_diverged": N_("Even the full batch diverges: the learning rate is too large."),
        "full_climbs": N_(
            "Even with the full batch the loss rises, from {first} to {last}: the learning rate is too large."
        ),
        "diverged": N_(
            "Batch size {size} diverges, because some batches have much steeper surfaces. The full "
            "batch goes from a loss of {first} to {last}."
        ),
        "same": N_(
            "A batch of {size} is the full batch, so both runs are the same and end at a loss of {full}."
        ),
        "escaped": N_(
            "The full batch is stuck at a loss of {full}. Batch size {size} escaped and reached {small}."
        ),
        "escaped_counted": N_(
            "The full batch is stuck at a loss of {full}. Batch size {size} escaped and reached "
            "{small}. It escapes with {escapes} of {shuffles} shuffles."
        ),
        "stuck": N_(
            "The full batch is stuck at a loss of {full}, and batch size {size} ends no better, at {small}."
        ),
        "stuck_counted": N_(
            "The full batch is stuck at a loss of {full}. Batch size {size} ends at {small}, still "
            "a poor fit. It escapes with {escapes} of {shuffles} shuffles."
        ),
        "small_climbs": N_(
            "With batch size {size} the loss rises from {first} to {small}, while the full batch "
            "ends at {full}. The learning rate is too large for this batch size."
        ),
        "same_loss": N_("Both runs end at about the same loss, {full}."),
        "small_lower": N_(
            "In the same number of epochs, {updates} noisy updates reach a loss of {small}, while "
            "the full batch is still at {full}."
        ),
        "full_lower": N_(
            "The full batch ends with the lower loss, {full}. Batch size {size} ends at {small}, "
            "because each batch moves it in a different direction."
        ),
    }

    def build(self, stage: Stage, inspector: Inspector) -> Iterator[None]:
        self.full_colour, self.small_colour = theme.now.series[0], theme.now.series[3]
        self.left = SurfacePanel(self, stage, "full", 0, "fit.start", "fit.domain")
        self.right = SurfacePanel(self, stage, "batch", 1, "fit.start", "fit.domain")
        self.right.map.second_alone = True
        self.examples = Chart(_("input x"), _("target ŷ"))
        self.losses = Chart(_("epoch"), _("loss L"), log_y=True)
        self.losses.x_axis.whole = True
        self.strip = ShuffleStrip(self.small_colour)
        self.strip.picked.connect(self._go_to_batch)
        self.equation = Equation(19, height=46, card=True, most_height=100)
        stage.add("examples", _("Examples and both fits"), self.examples, 0, 2)
        stage.add("loss", _("Loss on all examples"), self.losses, 1, 2, rows=2)
        stage.add("shuffle", _("The shuffled examples"), self.strip, 2, 0, columns=2, pinned=True)
        stage.add("equation", "", self.equation, 3, 0, columns=3, pinned=True)
        stage.share((10, 7, 0, 0), (10, 10, 9))
        yield
        self._build_controls(inspector)

    def _build_controls(self, inspector: Inspector) -> None:
        inspector.choice(
            "fit.model",
            "",
            {"line": _("A line: y = wx + b"), "wave": _("A wave: y = sin(wx + b)")},
            tip=_("Choosing a model also sets a suitable start, learning rate and noise."),
            write=lambda model: {f"fit.{key}": new for key, new in {"model": model, **SETUPS[model]}.items()},
        ).menu.setAccessibleName(_("Model"))
        inspector.slider(
            "fit.batch_size", _("batch size"), 1, 20, tip=_("How many examples each update uses.")
        )
        inspector.slider("fit.epochs", _("epochs"), 1, 60, tip=_("An epoch uses every example once."))
        inspector.add(OptimizerControls(self, "fit.train", rates=(1e-3, 1.0)))
        inspector.button(_("Shuffle differently"), lambda: self.edit(self.next_seed()))
        add_solid_switch(inspector)
        more = inspector.fold(_("The examples"))
        more.slider("fit.examples", _("number of examples"), 2, 40)
        more.slider("fit.noise", _("noise on the targets"), 0.0, 2.0)
        more.button(_("Draw new examples"), lambda: self.edit(self.next_seed("fit.data_seed")))

    def arrange(self) -> None:
        self.left.arrange()
        self.right.arrange()

    def frames_per_second(self) -> float:
        """Slow enough to see each batch's surface."""
        return max(2.0, min(self.now[FIT].small.per_epoch / 3, 6.0), self.frames() / 60)

    def frame_label(self) -> str:
        text = _("update {update} / {updates}")
        return text.format(update=f"{self.frame:,}", updates=f"{self.frames() - 1:,}")

    def marks(self) -> tuple[Mark, ...]:
        update = self.now[FIT].escape_update
        return () if update is None else (Mark(update, _("escapes"), self.small_colour),)

    def _go_to_batch(self, place: int) -> None:
        small = self.now[FIT].small
        self.tab.playback.go_to(min(self.now.epoch, len(small.orders) - 1) * small.per_epoch + place)

    def draw(self) -> None:
        small = self.now[FIT].small
        self._draw_surfaces()
        self._draw_examples()
        self._draw_losses()
        epoch = min(self.now.epoch, len(small.orders) - 1)
        self.strip.show_epoch(small.orders[epoch], small.batch_size, self.frame - epoch * small.per_epoch)
        title = _("Epoch {epoch}: the examples, shuffled and cut into batches").format(epoch=epoch + 1)
        self.stage.panels["shuffle"].set_title(title)
        self.equation.set_lines(self._equation(self.now[FIT]))

    def _equation(self, fit: Fit) -> list[Plain]:
        prediction, colour = PREDICTIONS[fit.examples.model], self.small_colour
        loss = rf"L_B = \tfrac{{1}}{{|B|}} \Sigma_{{n \in B}} ({prediction} - \hat y_n)^2"
        tip = _("The mean squared error on the batch B. x is an example's input, and ŷ its target.")
        pieces: list[Plain] = [Tex(loss, tip=tip)]
        pieces += rule_in_a_row(fit.racer)
        tip = _("The gradient of the batch's loss with respect to (w, b).")
        pieces += [Plain("   "), Tex(r"g = \nabla L_B", colour, tip)]
        if self.now.batch is not None and not self.concealed:
            pieces.append(Plain(f"= {shown_pair(fit.small.gradients[self.frame], 3, steady=True)}", colour))
        return pieces

    def _draw_surfaces(self) -> None:
        fit, view, domain, batch = self.now[FIT], self.scene.view, self.scene.fit.domain, self.now.batch
        examples = fit.examples
        data = examples.model, examples.targets.tolist(), domain
        if self.fresh("whole", *data):
            self._whole = examples.surface(domain)
            # A batch can be fitted better than the whole set, so the colours they share start at zero.
            self._scale = replace(self._whole, values=self._whole.values.copy())
            self._scale.values.flat[self._whole.values.argmin()] = 0
        own = batch is not None and fit.small.per_epoch > 1
        if self.fresh("part", *data, batch.tolist() if batch is not None and own else None):
            self._part = examples.surface(domain, batch) if batch is not None and own else self._whole

        height = "log" if view.height == "auto" and examples.model == "line" else view.height
        if self.left.is_stale(fit, self.now.epoch, self.scene.fit.start):
            title = _("Full batch: loss on all {count}").format(count=len(examples.x))
            overlays = self._overlays(fit.full, self.now.epoch, self.full_colour)
            self.left.show(title, self._whole, overlays, height, self._scale)
        if not own:
            title = _("Size {size}: loss on all examples")
        elif self.right.canvas is self.right.map:
            title = _("Size {size}: batch loss (lines: full loss)")
        else:
            title = _("Size {size}: batch loss (grey: full loss)")
        overlays = self._overlays(fit.small, self.frame, self.small_colour)
        self.right.show(title.format(size=fit.small.batch_size), self._part, overlays, height, self._scale)
        self.right.canvas.set_second(self._whole if own else None, theme.now.muted)

    def _overlays(self, run: FitRun, done: int, colour: str) -> list[Overlay]:
        older, label = max(0, done - RECENT), _("start") if run is self.now[FIT].full else ""
        overlays: list[Overlay] = [
            Trail(run.points, colour, upto=older, width=1.8, head="", future=not self.concealed),
            Trail(run.points[older : done + 1], colour, width=3),
            Handle("start", self.scene.fit.start, theme.now.accent, label),
        ]
        if done < run.updates and not self.concealed and np.isfinite(run.points[done + 1]).all():
            overlays.append(Arrow(run.points[done], run.points[done + 1], colour))
        return overlays

    def _draw_examples(self) -> None:
        fit, chart, batch = self.now[FIT], self.examples, self.now.batch
        title = _("Examples and both fits") if fit.small.per_epoch > 1 else _("The examples")
        self.stage.panels["examples"].set_title(title)
        x, targets = fit.examples.x, fit.examples.targets
        along, margin = np.linspace(-2.2, 2.2, 90), 0.25 * np.ptp(targets) + 0.1
        full, small = fit.full.points[self.now.epoch], fit.small.points[self.frame]
        with chart.drawing((-2.2, 2.2), (targets.min() - margin, targets.max() + margin)):
            chart.points("all", x, targets, theme.now.faint, size=8)
            chart.line("full", along, fit.examples.predict(full, along), self.full_colour, 2, DASHED)
            chart.line("small", along, fit.examples.predict(small, along), self.small_colour)
            if batch is not None:
                errors = [targets[batch], fit.examples.predict(small, x[batch]), np.full(len(batch), np.nan)]
                chart.line("errors", x[batch].repeat(3), np.ravel(errors, "F"), self.small_colour, 1.5)
                chart.points("batch", x[batch], targets[batch], self.small_colour, size=14, symbol="d")

    def _draw_losses(self) -> None:
        fit, chart, future = self.now[FIT], self.losses, not self.concealed
        full, small = fit.full, fit.small
        epochs = np.arange(len(small.losses)) / small.per_epoch
        seen = np.r_[full.losses, small.losses] if future else small.losses[: self.frame + 1]
        top = max(min(np.nanmax(seen), 100 * full.losses[0]), 1e-3)
        bottom = max(min(np.nanmin(seen), fit.examples.true_loss), 1e-6 * top)
        name, whole = _("size {size}").format(size=small.batch_size), _("full batch")
        with chart.drawing((0, full.updates), (bottom / 1.3, top * 1.3 * (top / bottom) ** 0.3)):
            chart.line("small", epochs, small.losses, self.small_colour, 2, SOLID, name, self.frame, future)
            chart.line("full", None, full.losses, self.full_colour, 2, DASHED, whole, self.now.epoch, future)
            chart.rule("now", x=epochs[self.frame], width=1)

    def table(self) -> dict[str, Any]:
        full, small = self.now[FIT].full, self.now[FIT].small
        updates = np.arange(small.updates + 1)
        epochs = updates // small.per_epoch
        batches = [" ".join(map(str, small.batch(update) + 1)) for update in range(small.updates)]
        return {
            _("update"): updates.tolist(),
            _("epochs complete"): epochs.tolist(),
            _("examples of the next batch"): [*batches, ""],
            "w": small.points[:, 0].tolist(),
            "b": small.points[:, 1].tolist(),
            _("loss L"): small.losses.tolist(),
            _("w with the full batch"): full.points[epochs, 0].tolist(),
            _("b with the full batch"): full.points[epochs, 1].tolist(),
            _("loss L with the full batch"): full.losses[epochs].tolist(),
        }

    def check(self) -> tuple[str, bool]:
        examples, full = self.now[FIT].examples, self.now[FIT].full
        errors = examples.predict(full.points[0], examples.x) - examples.targets
        exact = 2 * np.array([(errors * examples.x).mean(), errors.mean()])
        holds = np.allclose(full.gradients[0], exact) and self.now[FIT].small.per_epoch == 20
        return _(
            "The full batch follows the mean gradient, and batch size 1 makes 20 updates per epoch."
        ), holds

    def stated(self) -> tuple[str, ...]:
        return "fit.model", "fit.examples", "fit.train"

    def figure_legend(self) -> list[Entry]:
        size = _("batch size {size:,}").format(size=self.now[FIT].small.batch_size)
        return [Entry("line", self.full_colour, _("full batch")), Entry("line", self.small_colour, size)]
