"""How sharp the loss is where a run ends, and how that grows on the way."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from app.labs.networks.base import RunsView
from app.view.inspector import Inspector
from app.view.racer_looks import SYMBOLS, colour_of
from app.view.stage import Stage
from app.widgets import theme
from app.widgets.charts.chart import DASHED, Chart
from compute.core.i18n import N_, _, plural_forms
from compute.core.numbers import shown
from compute.labs.networks.facts import EdgeReadout, FlatReadout
from compute.labs.networks.results import SHARPNESS, TEST_ACCURACY, TEST_LOSS, TRAIN_LOSS
from compute.labs.networks.scene import LINE, SHARPENING


class FlatView(RunsView):
    now: FlatReadout
    title, opens_on = N_("Flat and sharp"), "batch-sizes"
    words = {
        "needs_two": N_("Add a second network to compare two solutions."),
        "batch_lower": plural_forms(
            "The smaller batches end flatter: a mean sharpness of {own} against {other}.",
            "The smaller batches end flatter on all {count} seeds: "
            "a mean sharpness of {own} against {other}.",
        ),
        "batch_higher": N_("Here the smaller batches end sharper, not flatter: {own} against {other}."),
        "batch_unclear": N_("Here the smaller batches do not end clearly flatter: {own} against {other}."),
        "sharpness_lower": N_(
            "“{first}” ends flatter than “{second}”: a mean sharpness of {own} against {other}."
        ),
        "sharpness_higher": N_(
            "“{first}” ends sharper than “{second}”: a mean sharpness of {own} against {other}."
        ),
        "sharpness_unclear": N_("Neither ends clearly flatter: their mean sharpness is {own} and {other}."),
        "sharpness_diverged": N_("A run diverged, so the two cannot be compared."),
        "tests_higher": N_("“{first}” tests better: on average {own} against {other}."),
        "tests_lower": N_("“{first}” tests worse: on average {own} against {other}."),
        "tests_unclear": N_("Neither tests clearly better: on average {own} against {other}."),
        "ridge": N_("A ridge with a training loss of {ridge} lies between them."),
        "no_ridge": N_("No ridge lies between them: the training loss stays at or below {ridge}."),
    }

    def build(self, stage: Stage, inspector: Inspector) -> Iterator[None]:
        self.line = Chart(_("place on the line"), _("loss L"), log_y=True)
        stage.add("line", " ", self.line, 0, 0, 2, 1)
        self.sharpness, self.scores = Chart("", self.in_figures(_("sharpness")), log_y=True), Chart("")
        stage.add("sharpness", _("Sharpness on each seed (log scale)"), self.sharpness, 0, 1)
        stage.add("scores", " ", self.scores, 1, 1)
        self.add_legend(stage, 2)
        stage.share(rows=(1, 1, 0), columns=(3, 2))
        inspector.note(
            _("Sharpness is the largest eigenvalue of the Hessian, on the first 1,000 training examples.")
        )
        yield from self.add_controls(inspector)

    def draw(self) -> None:
        now, classes = self.now, bool(self.now.about.classes)
        self._draw_line()
        outcomes = None if self.concealed else now.outcomes
        self.stage.panels["scores"].set_title(
            _("Test accuracy (%) on each seed") if classes else _("Test loss on each seed")
        )
        for chart, measure in (
            (self.sharpness, SHARPNESS),
            (self.scores, TEST_ACCURACY if classes else TEST_LOSS),
        ):
            if measure is not None:
                chart.y_axis.set_name(self.in_figures(_("accuracy, %") if classes else _("loss L")))
            values = (
                np.empty((0, 0))
                if outcomes is None
                else outcomes[..., measure] * (100 if measure == TEST_ACCURACY else 1)
            )
            known = values[np.isfinite(values) & (values > 0)]
            low, high = (known.min(), known.max()) if known.size else (1, 100)
            # Wide enough that a difference of one point does not look large.
            y = (low - 4, min(high + 4, 101)) if measure == TEST_ACCURACY else (low / 2, high * 2)
            chart.set_ticks(
                x={float(racer): name if len(now.names) < 3 else "" for racer, name in enumerate(now.names)}
            )
            with chart.drawing(x=(-0.6, len(now.runs) - 0.4), y=y):
                for racer, row in enumerate(values):
                    places = racer + 0.14 * (np.arange(len(row)) - (len(row) - 1) / 2) * min(1, 4 / len(row))
                    chart.points(f"racer {racer}", places, row, colour_of(racer), 13, SYMBOLS[racer])
        self.legend.show_texts(now.names)
        self.show_inspector()

    def _draw_line(self) -> None:
        now, look = self.now, theme.now
        line = now.current(LINE) if now.finished(LINE) and not self.concealed else None
        title = _("No line joins networks of different shapes, or one that has diverged")
        self.stage.panels["line"].set_title(
            title if line is False else _("The loss on the line between two solutions")
        )
        with self.line.drawing(x=(-0.5, 1.5), legend="top left"):
            if line:
                self.line.line("train", line.places, line.train_losses, look.muted, 3, DASHED, _("training"))
                self.line.line("test", line.places, line.test_losses, look.accent, 3, label=_("test"))
                for place, racer in enumerate(now.scene_of(LINE).pair):
                    heights = [
                        np.interp(place, line.places, losses)
                        for losses in (line.train_losses, line.test_losses)
                    ]
                    self.line.points(
                        f"end {place}", [place] * 2, heights, colour_of(racer), 15, SYMBOLS[racer]
                    )
        ends = [now.names[min(racer, len(now.names) - 1)] for racer in self.scene.pair]
        self.line.set_labels(
            _("0 is “{first}”, and 1 is “{second}”").format(first=ends[0], second=ends[1]),
            _("loss L"),
        )

    def table(self) -> Mapping[str, Sequence[Any]]:
        if not (line := self.now.current(LINE)):
            return super().table()
        columns = _("place on the line"), _("training loss"), _("test loss")
        return dict(zip(columns, (values.tolist() for values in line[:3]), strict=True))


class EdgeView(RunsView):
    now: EdgeReadout
    title, opens_on = N_("Edge of stability"), "edge"
    words = {
        "no_limit": N_(
            "The sharpness at epoch {epoch} is {sharpness}. A limit is known only for gradient descent and "
            "momentum at a steady rate, on a full batch of up to 1,000 examples."
        ),
        "below_limit": N_(
            "The sharpness at epoch {epoch} is {sharpness}, below the limit of {limit} for stable steps."
        ),
        "above_limit": N_(
            "The sharpness at epoch {epoch} is {sharpness}, above the limit of {limit} for stable steps."
        ),
        "at_edge": N_(
            "From epoch {since} on, the sharpness stays near its limit of {limit}, between {low} and {high}."
        ),
        "falls_bouncing": N_("The loss still falls, while ‖g‖ jumps between {low} and {high}."),
        "stuck_bouncing": N_(
            "The loss is no lower than it was then, and ‖g‖ jumps between {low} and {high}."
        ),
    }

    def build(self, stage: Stage, inspector: Inspector) -> Iterator[None]:
        self.sharpness, self.losses, self.norms = (
            self.epoch_chart(_("sharpness")),
            self.epoch_chart(_("loss L"), log=True),
            self.epoch_chart("‖g‖", log=True),
        )
        stage.add("sharpness", " ", self.sharpness, 0, 0, 1, 2)
        stage.add("loss", _("Training loss (log scale)"), self.losses, 1, 0)
        stage.add("gradient", " ", self.norms, 1, 1)
        stage.share(rows=(56, 44), columns=(1, 1))
        yield from self.add_controls(inspector)

    def draw(self) -> None:
        now, run, colour = self.now, self.now.run, colour_of(self.now.chosen)
        x, future, limit = self.epoch_range([run]), not self.concealed, None if self.concealed else now.limit
        found, so_far = now.current(SHARPENING), now.so_far
        title = _("Sharpness of “{name}”: the largest eigenvalue of the Hessian")
        self.stage.panels["sharpness"].set_title(title.format(name=now.names[now.chosen]))
        with self.sharpness.drawing(
            x=x, y=(0, 1.6 * limit) if limit and limit > 0 else None, legend="bottom right"
        ):
            if limit is not None:
                formula = "2 / η = " if run.recipe.racer.optimizer == "gd" and not run.recipe.racer.l2 else ""
                label = _("the limit for stable steps: {limit}").format(limit=formula + shown(limit, 3))
                self.sharpness.rule(
                    "limit", y=limit, colour=theme.now.bad, width=2, style=DASHED, label=label
                )
            if found and so_far:
                upto = len(so_far[0]) - 1
                self.sharpness.line(
                    "sharpness", *found, colour, 3, label=_("sharpness"), upto=upto, future=future
                )
                self.sharpness.points("now", so_far[0][-1:], so_far[1][-1:], colour)
        losses = run.measures[:, TRAIN_LOSS]
        with self.losses.drawing(x=x, y=self.loss_range([run], [TRAIN_LOSS])):
            self.losses.line("loss", None, losses, colour, 2, upto=now.epoch, future=future)
        whole = run.batch_size == run.about.train_examples
        title = (
            _("Gradient norm ‖g‖ (log scale)") if whole else _("‖g‖ of each epoch's last batch (log scale)")
        )
        self.stage.panels["gradient"].set_title(title)
        with self.norms.drawing(x=x):
            self.norms.line("norm", None, run.gradient_norms, colour, 1.5, upto=now.epoch, future=future)
        self.show_inspector()

    def table(self) -> Mapping[str, Sequence[Any]]:
        run, found = self.now.run, self.now.current(SHARPENING)
        measured = dict(zip(found.epochs.tolist(), found.sharpness.tolist(), strict=True)) if found else {}
        return {
            _("epoch"): range(run.last + 1),
            _("training loss"): run.measures[:, TRAIN_LOSS].tolist(),
            "‖g‖": [*run.gradient_norms.tolist(), None],
            _("sharpness"): [measured.get(epoch) for epoch in range(run.last + 1)],
        }
