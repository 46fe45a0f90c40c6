"""Fit a line: two columns of a table, the loss bowl over w and b, and a race with and without scaling."""

from functools import partial
from typing import Any

import numpy as np

from app.labs.batches.arrivals import Arrivals
from app.labs.batches.data import BatchesView
from app.labs.batches.surface_panel import SurfacePanel, add_solid_switch
from app.view.inspector import Inspector
from app.view.own_data import SourceMenu
from app.view.racer_looks import colour_of, shape_of
from app.view.stage import Stage
from app.widgets import theme
from app.widgets.charts.chart import DASHED, SOLID, Chart
from app.widgets.controls.notice import Action
from app.widgets.surface.overlays import Handle, Marker, Overlay, Trail
from app.widgets.text.equation import Equation, Plain, Tex
from compute.core.errors import Refusal
from compute.core.i18n import N_, _
from compute.core.numbers import shown
from compute.labs.batches.least_squares import Bowl, LineRun
from compute.labs.batches.line_facts import LineReadout, equation_of
from compute.labs.batches.scene import LINE
from compute.surfaces.grid import Point, window_around

# These are in the units of the two columns, so they go when either does.
AFRESH: dict[str, Any] = {"line.start": None, "line.domain": None, "line.scaled_domain": None}


class LineView(BatchesView):
    now: LineReadout
    title = N_("Fit a line")
    words = {
        "fit": N_("The best line is {best}, with a loss of {least}. Your line, {own}, has a loss of {loss}."),
        "drag_hint": N_("Drag the ring to move your line."),
        "at_best": N_("Your line is as good as the best line, {best}, whose loss is {least}."),
        "stretched": N_(
            "On equal axes, the real bowl is {ratio} times as long as it is wide. The scaled one is round."
        ),
        "round": N_("The bowl is nearly round already, so scaling the input changes little."),
        "start": N_("All optimizers start from the same line."),
        "arrivals": N_(
            "By step {step:,}, the best line is reached by {scaled} of {count} optimizers with scaling, "
            "and by {raw} without."
        ),
    }

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.examples = Chart("", "")
        self._examples_panel = stage.add("examples", _("The examples"), self.examples, 0, 0, rows=2)
        self.raw = SurfacePanel(self, stage, "bowl", 1, "line.start", "line.domain")
        self.scaled = SurfacePanel(self, stage, "scaled", 2, "line.start", "line.scaled_domain")
        self.scaled.start_from = lambda w, b: self.now[LINE].pair.bowl.from_scaled(w, b)
        self.arrivals = Arrivals((_("real input"), _("scaled input")))
        self.equation = Equation(19, height=46, card=True)
        stage.add("arrivals", "", self.arrivals, 2, 0, columns=3, pinned=True)
        stage.add("equation", "", self.equation, 3, 0, columns=3, pinned=True)
        self._build_controls(inspector)

    def _build_controls(self, inspector: Inspector) -> None:
        inspector.add(
            SourceMenu(
                self,
                "data.source",
                _("Table"),
                ("penguins",),
                self.use_table,
                read=lambda scene: "table" if scene.data.source == "table" else "penguins",
                write=self.with_table,
            )
        )
        self._menus = [
            inspector.choice(
                f"line.{key}", title, {}, read=partial(self._chosen, key), write=partial(self._choosing, key)
            )
            for key, title in (("input", _("Input x")), ("target", _("Target ŷ")))
        ]
        tip = _("Each optimizer runs twice from your line: on the real input, and on the scaled one.")
        self._race = inspector.button(_("Race the optimizers"), self._start_race, tip, "primary")
        self._racing = inspector.group()
        self._racing.button(
            _("End the race"), lambda: self.edit({"line.race": False} | self.going_to("line"))
        )
        self._racing.slider("line.steps", _("steps"), 10, 10_000, log=True)
        self._racing.note(_("Each run has the best learning rate η that a search found for it."))
        add_solid_switch(inspector)

    def _chosen(self, key: str, _scene: object) -> str | None:
        return getattr(fit.pair, key) if (fit := self.now.get(LINE)) else None

    def _choosing(self, key: str, name: str) -> dict[str, Any]:
        """Choosing the other axis's column swaps the two."""
        if (fit := self.now.get(LINE)) is None:
            return {}
        names = {"input": fit.pair.input, "target": fit.pair.target}
        swapped = {each: names[key] if old == name else old for each, old in names.items()}
        return {f"line.{each}": new for each, new in (swapped | {key: name}).items()} | AFRESH

    def _start_race(self) -> None:
        self.edit({"line.race": True} | self.going_to("line"))

    def remedy(self, refusal: Refusal) -> Action | None:
        if refusal.key.startswith("line."):
            return _("Use other columns"), lambda: self.edit({"line.input": "", "line.target": ""} | AFRESH)
        return super().remedy(refusal)

    def banner(self) -> str:
        if (fit := self.now.get(LINE)) is None:
            return ""
        pair = fit.pair
        text = _("{file}: predicting “{target}” from “{input}”.")
        named = text.format(file=pair.file[:30], target=pair.target[:30], input=pair.input[:30])
        return f"{named} {self.rows_used(pair.coding.examples, pair.coding.rows_left_out)}"

    def arrange(self) -> None:
        racing = self.scene.line.race
        self._race.setVisible(not racing)
        self._racing.setVisible(racing)
        self.raw.arrange()
        self.scaled.arrange(racing)
        self.stage.set_wanted("arrivals", racing)
        self.stage.share((1, 0, 0, 0), (1, 1, int(racing)))

    def frames_per_second(self) -> float:
        return 8.0

    def frame_label(self) -> str:
        steps = self.now.steps
        return _("step {step} / {steps}").format(step=f"{self.now.step:,}", steps=f"{steps[-1]:,}")

    def draw(self) -> None:
        fit = self.now[LINE]
        pair, bowl = fit.pair, fit.pair.bowl
        for menu in self._menus:
            if self.fresh(menu.key, pair.choices):
                menu.set_options({name: name for name in pair.choices})
            menu.show_scene()
        self._draw_examples()
        title = _("Loss with the real input") if fit.raw else _("The loss of every line, in real units")
        self._draw_bowl(self.raw, title, bowl, fit.start, fit.raw, ("w", "b"))
        if fit.scaled:
            start = bowl.to_scaled(*fit.start)
            self._draw_bowl(
                self.scaled, _("Loss with the scaled input"), bowl.scaled, start, fit.scaled, ("w′", "b′")
            )
        pairs = zip(fit.raw, fit.scaled, strict=True)
        self.arrivals.show_columns([(runs[0].racer.title, *map(self._standing, runs)) for runs in pairs])
        self.equation.set_lines(self._equation(bowl, racing=bool(fit.raw)))

    def _standing(self, run: LineRun) -> str:
        if self.concealed:
            return f"η = {shown(run.rate, 2)}"
        text = _("✓ step {step:,} (η = {rate})") if self.now.has_arrived(run) else _("not yet (η = {rate})")
        return text.format(rate=shown(run.rate, 2), step=run.arrival)

    def _equation(self, bowl: Bowl, racing: bool) -> list[Plain]:
        tip = _("The mean squared error. x is an example's input, and ŷ its target.")
        pieces: list[Plain] = [Tex(r"L = \tfrac{1}{N} \Sigma_n (w x_n + b - \hat y_n)^2", tip=tip)]
        if racing:
            tip = _("The scaled input has mean 0 and s.d. 1. The same line is then w′x′ + b′.")
            shift = f"{'−' if bowl.x_mean >= 0 else '+'} {shown(abs(bowl.x_mean))}"
            pieces += [Plain("     "), Plain(f"x′ = (x {shift}) / {shown(bowl.x_deviation)}", tip=tip)]
        return pieces

    def _draw_bowl(
        self,
        panel: SurfacePanel,
        title: str,
        bowl: Bowl,
        start: Point,
        runs: tuple[LineRun, ...],
        variables: tuple[str, str],
    ) -> None:
        if not panel.is_stale(self.now[LINE], self.now.step):
            return
        look, domain = theme.now, self.scene.get(panel.domain_key)
        surface = self.now.memo(
            panel.domain_key, lambda: bowl.surface(domain, variables), *vars(bowl).values(), domain
        )
        overlays: list[Overlay] = []
        if not self.concealed:
            overlays.append(Marker(bowl.best, look.good, "star", _("best line"), 10))
        for index, run in enumerate(runs):
            overlays.append(Trail(run.points, colour_of(index), self.now.step, 2.5, shape_of(index)))
        overlays.append(Handle("start", start, look.accent, _("start") if runs else _("your line")))
        panel.show(title, surface, overlays, self.scene.view.height)

    def _draw_examples(self) -> None:
        fit, chart, look, step = self.now[LINE], self.examples, theme.now, self.now.step
        pair, bowl = fit.pair, fit.pair.bowl
        across, up = window_around(np.column_stack([pair.x, pair.targets]))
        ends = np.array(across)
        title = _("Dashed: real. Solid: scaled.") if fit.raw else _("The examples and two lines")
        if len(pair.x) < pair.coding.examples:
            text = _("{title} ({shown:,} of {count:,} examples)")
            title = text.format(title=title, shown=len(pair.x), count=pair.coding.examples)
        self._examples_panel.set_title(title)
        chart.set_labels(pair.input[:30], pair.target[:30])

        def line(name: str, at: Any, colour: str, style: Any, label: str = "") -> None:
            with np.errstate(all="ignore"):
                chart.line(name, ends, at[0] * ends + at[1], colour, 2 if fit.raw else 3, style, label)

        with chart.drawing(across, up, "top left" if bowl.correlation >= 0 else "top right"):
            chart.points("examples", pair.x, pair.targets, look.faint, 4 if len(pair.x) > 600 else 7)
            if not fit.raw:
                if not self.concealed:
                    line("best", bowl.best, look.good, SOLID, f"{_('best line')}: {equation_of(bowl.best)}")
                line("own", fit.start, look.accent, DASHED, _("your line"))
            for index, (raw, scaled) in enumerate(zip(fit.raw, fit.scaled, strict=True)):
                line(f"raw {index}", raw.points[step], colour_of(index), DASHED)
                line(f"scaled {index}", bowl.from_scaled(*scaled.points[step]), colour_of(index), SOLID)

    def table(self) -> dict[str, Any]:
        fit = self.now[LINE]
        if not fit.raw:
            w, b = fit.pair.bowl.best
            x, targets = fit.pair.x, fit.pair.targets
            return {"x": x.tolist(), "ŷ": targets.tolist(), _("best line"): (w * x + b).tolist()}
        least, columns = fit.pair.bowl.least_loss, {_("step"): list(range(len(fit.raw[0].excess)))}
        for heading, runs in (
            (_("L of {name}, real input"), fit.raw),
            (_("L of {name}, scaled input"), fit.scaled),
        ):
            columns |= {heading.format(name=run.racer.title): (least + run.excess).tolist() for run in runs}
        return columns
