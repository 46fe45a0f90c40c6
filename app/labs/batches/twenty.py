"""Twenty examples: the full batch beside small batches, each update on its own batch's surface."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from app.labs.batches import twenty_words as words
from app.labs.batches.data import TableTaker
from app.labs.batches.ground import Ground, add_solid_switch
from app.labs.batches.shuffle import ShuffleStrip
from app.view.inspector import Inspector
from app.view.optimizer_controls import OptimizerControls
from app.view.stage import Stage
from app.view.view import Mark
from app.widgets import theme
from app.widgets.charts.chart import DASHED, Chart
from app.widgets.surface.overlays import Arrow, Handle, Overlay, Trail
from app.widgets.text.equation import Equation
from compute.core.facts import Fact
from compute.core.i18n import N_, _
from compute.labs.batches.results import Fit, FitRun

# What suits each model, put in place when it is chosen.
SETUPS: dict[str, dict[str, Any]] = {
    "line": {"noise": 1.8, "start": (-2.0, -3.2), "train.lr": 0.08},
    "wave": {"noise": 0.15, "start": (0.1, 0.7), "train.lr": 0.2},
}
RECENT = 40  # Updates of the small-batch trail that are drawn in full; older ones are thin.


class TwentyView(TableTaker):
    name, title, needs = "twenty", N_("Twenty examples"), ("fit",)

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.stage = stage
        self.full_colour, self.small_colour = theme.now.series[0], theme.now.series[3]
        self.left = Ground(self, stage, "full", 0, "fit.start", "fit.domain")
        self.right = Ground(self, stage, "batch", 1, "fit.start", "fit.domain")
        self.right.map.second_alone = True
        self.examples = Chart(_("input x"), _("target ŷ"))
        self.losses = Chart(_("epoch"), _("loss L"), log_y=True)
        self.losses.x_axis.whole = True
        self.strip = ShuffleStrip(self.small_colour)
        self.strip.picked.connect(self._go_to_batch)
        self.equation = Equation(19, height=46, card=True)
        stage.add("examples", _("Examples and both fits"), self.examples, 0, 2)
        stage.add("loss", _("Loss on all examples"), self.losses, 1, 2, rows=2)
        stage.add("shuffle", _("The shuffle"), self.strip, 2, 0, columns=2, pinned=True)
        stage.add("equation", "", self.equation, 3, 0, columns=3, pinned=True)
        stage.share((10, 7, 0, 0), (10, 10, 9))
        self._build_controls(inspector)

    def _build_controls(self, inspector: Inspector) -> None:
        inspector.choice(
            "fit.model",
            "",
            {"line": _("A line: y = wx + b"), "wave": _("A wave: y = sin(wx + b)")},
            tip=_("Choosing a model also sets a start, a rate and a noise that suit it."),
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

    @property
    def fit(self) -> Fit:
        return self.result("fit")

    @property
    def epoch(self) -> int:
        """How many epochs are complete, which is also how many updates the full batch has made."""
        return self.frame // self.fit.small.per_epoch

    @property
    def batch(self) -> np.ndarray | None:
        """The examples of the next update."""
        return self.fit.small.batch(self.frame) if self.frame < self.fit.small.updates else None

    def arrange(self) -> None:
        self.left.arrange()
        self.right.arrange()

    def frames(self) -> int:
        return self.fit.small.updates + 1

    def opening_frame(self) -> int:
        return min(self.fit.small.per_epoch * 29 // 20, self.frames() - 1)

    def frames_per_second(self) -> float:
        """Slow enough to see each batch's surface."""
        return max(2.0, min(self.fit.small.per_epoch / 3, 6.0), self.frames() / 60)

    def frame_label(self) -> str:
        return _("update {update} / {updates}").format(
            update=f"{self.frame:,}", updates=f"{self.frames() - 1:,}"
        )

    def marks(self) -> Sequence[Mark]:
        update = self.fit.escape_update
        return () if update is None else (Mark(update, _("gets out"), self.small_colour),)

    def _go_to_batch(self, place: int) -> None:
        small = self.fit.small
        self.tab.playback.go_to(min(self.epoch, len(small.orders) - 1) * small.per_epoch + place)

    def draw(self) -> None:
        small = self.fit.small
        self._draw_surfaces()
        self._draw_examples()
        self._draw_losses()
        epoch = min(self.epoch, len(small.orders) - 1)
        self.strip.show_epoch(small.orders[epoch], small.batch_size, self.frame - epoch * small.per_epoch)
        title = _("Epoch {epoch}: the examples, shuffled and cut into batches").format(epoch=epoch + 1)
        self.stage.panels["shuffle"].set_title(title)
        self.equation.set_lines(words.equation(self.fit, self.frame, self.small_colour, self.concealed))

    def _draw_surfaces(self) -> None:
        fit, view, domain, batch = self.fit, self.scene.view, self.scene.fit.domain, self.batch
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
        if self.left.is_stale(fit, self.epoch, self.scene.fit.start):
            title = _("Full batch: loss on all {count}").format(count=len(examples.x))
            overlays = self._overlays(fit.full, self.epoch, self.full_colour)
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
        older = max(0, done - RECENT)
        overlays: list[Overlay] = [
            Trail(run.points, colour, upto=older, width=1.8, head="", future=not self.concealed),
            Trail(run.points[older : done + 1], colour, width=3),
            Handle(
                "start", self.scene.fit.start, theme.now.accent, _("start") if run is self.fit.full else ""
            ),
        ]
        if done < run.updates and not self.concealed and np.isfinite(run.points[done + 1]).all():
            overlays.append(Arrow(run.points[done], run.points[done + 1], colour))
        return overlays

    def _draw_examples(self) -> None:
        fit, chart, batch = self.fit, self.examples, self.batch
        x, targets = fit.examples.x, fit.examples.targets
        along, margin = np.linspace(-2.2, 2.2, 90), 0.25 * np.ptp(targets) + 0.1
        full, small = fit.full.points[self.epoch], fit.small.points[self.frame]
        with chart.drawing((-2.2, 2.2), (targets.min() - margin, targets.max() + margin)):
            chart.points("all", x, targets, theme.now.faint, size=8)
            chart.line("full", along, fit.examples.predict(full, along), self.full_colour, 2, DASHED)
            chart.line("small", along, fit.examples.predict(small, along), self.small_colour)
            if batch is not None:
                errors = [targets[batch], fit.examples.predict(small, x[batch]), np.full(len(batch), np.nan)]
                chart.line("errors", x[batch].repeat(3), np.ravel(errors, "F"), self.small_colour, 1.5)
                chart.points("batch", x[batch], targets[batch], self.small_colour, size=14, symbol="d")

    def _draw_losses(self) -> None:
        fit, chart, future = self.fit, self.losses, not self.concealed
        epochs = np.arange(len(fit.small.losses)) / fit.small.per_epoch
        seen = np.r_[fit.full.losses, fit.small.losses] if future else fit.small.losses[: self.frame + 1]
        top = max(min(np.nanmax(seen), 100 * fit.full.losses[0]), 1e-3)
        bottom = max(min(np.nanmin(seen), fit.examples.true_loss), 1e-6 * top)
        name = _("size {size}").format(size=fit.small.batch_size)
        with chart.drawing((0, fit.full.updates), (bottom / 1.3, top * 1.3 * (top / bottom) ** 0.3)):
            chart.line(
                "small",
                epochs,
                fit.small.losses,
                self.small_colour,
                2,
                label=name,
                upto=self.frame,
                future=future,
            )
            chart.line(
                "full",
                None,
                fit.full.losses,
                self.full_colour,
                2,
                DASHED,
                _("full batch"),
                self.epoch,
                future,
            )
            chart.rule("now", x=epochs[self.frame], width=1)

    def caption(self) -> str:
        return words.caption(self.fit, self.frame)

    def facts(self) -> dict[str, Fact]:
        return words.facts(self.fit, self.frame)

    def table(self) -> Mapping[str, Sequence[Any]]:
        full, small = self.fit.full, self.fit.small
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
        examples, full = self.fit.examples, self.fit.full
        errors = examples.predict(full.points[0], examples.x) - examples.targets
        exact = 2 * np.array([(errors * examples.x).mean(), errors.mean()])
        holds = np.allclose(full.gradients[0], exact) and self.fit.small.per_epoch == 20
        return _("The full batch follows the mean gradient, and size 1 makes 20 updates an epoch."), bool(
            holds
        )
