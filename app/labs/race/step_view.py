"""Why the chosen racer takes this step: its rule with numbers, as arrows, and what it remembers."""

from collections.abc import Iterator

import numpy as np

from app.labs.race import rule
from app.labs.race.base import RacingView
from app.labs.race.charts import RaceChart
from app.view.inspector import Inspector, Section
from app.view.racer_looks import colour_of
from app.view.stage import Stage
from app.view.surface_pair import show_surface
from app.widgets import theme
from app.widgets.charts.chart import Chart
from app.widgets.surface.contour_map import ContourMap
from app.widgets.surface.overlays import Dots
from app.widgets.text.equation import Equation
from app.widgets.text.labels import FittedText
from compute.core.i18n import N_, _
from compute.formula import parse
from compute.labs.race.facts import StepReadout
from compute.optimizers.explain import REMEMBERED, Account
from compute.runs.results import Run
from compute.surfaces.grid import Surface, grid
from compute.surfaces.scene import SURFACE


class StepView(RacingView):
    now: StepReadout
    title = N_("One step explained")
    words = {
        "pulled_back": N_("{name} moves by {step}, and then Lookahead pulls it back by {pull}."),
        "own_rates": N_(
            "{name} moves by {step}. Dividing by σ gives each parameter its own learning rate: "
            "{first} and {second}."
        ),
        "same_rate": N_("{name} moves by {step}. Here both parameters have the same learning rate, {first}."),
        "braked": N_(
            "{name} moves by {step}. Earlier steps contribute {past}, and the gradient acts "
            "against them with {push}."
        ),
        "pushed_on": N_(
            "{name} moves by {step}. Earlier steps contribute {past}, and the gradient adds {push}."
        ),
        "plain_step": N_(
            "{name} moves by {step} in the direction opposite to the gradient. This is the "
            "gradient's length times the learning rate."
        ),
        "other_step": N_("{name} moves by {step}, where gradient descent would move by {plain}."),
        "turned": N_(
            "{name} moves by {step}. The gradient contributes {push}, which outweighs the "
            "{past} from earlier steps."
        ),
    }

    def build(self, stage: Stage, inspector: Inspector) -> Iterator[None]:
        self.map = self.start_map()
        stage.add("map", " ", self.map, 0, 0)
        self.close_up = ContourMap()
        stage.add("close", " ", self.close_up, 0, 0)
        sheet = self._sheet = Section(self)
        sheet.column.setSpacing(theme.now.px(2))
        self.summary = sheet.add(FittedText(14, 2, theme.now.muted))
        self.rule = Equation(32, height=40, tabular=True, card=True)
        self.inputs, self.terms = (Equation(size, height=40, tabular=True) for size in (18, 21))
        sheet.column.addWidget(self.rule, 4)
        sheet.column.setStretchFactor(sheet.row(self.inputs, self.terms), 3)
        stage.add("rule", " ", sheet, 0, 1)
        self.memory = Chart(self.in_figures(_("step")), self.in_figures(_("weight, %")))
        self.memory.x_axis.whole = True
        stage.add("memory", " ", self.memory, 1, 0)
        self.chart = RaceChart(self, stage, "chart", 1, 1)
        self.chart.offer_choice().triggered.connect(
            lambda action: self.edit({"view.step_chart": action.data()})
        )
        stage.share(rows=(71, 29), columns=(1, 1))
        yield
        self.add_racers(inspector)
        inspector.toggle("view.close_up", _("Zoom in on the optimizer"))
        yield
        self.add_setup(inspector)

    def frames_per_second(self) -> float:
        return max(2.0, self.frames() / 60)

    def draw(self) -> None:
        if self.unchanged():
            return
        run, step, panels = self.now.run, self.this_step(), self.stage.panels
        self._show_arrows(rule.StepArrows(run, *step) if step else None)
        self.summary.set_text(_(run.racer.entry.summary))
        self.rule.set_lines(*rule.worked_lines(run.racer, step[1] if step else None))
        self.summary.setVisible(len(self.rule.lines) < 6 and run.racer.optimizer != "custom")
        self._sheet.column.setStretchFactor(self.rule, max(4, len(self.rule.lines)))
        for sheet, terms in ((self.inputs, rule.inputs_of), (self.terms, Run.terms)):
            sheet.set_lines(*rule.term_lines(terms(run, *step), 4) if step else ())
        number = step[0] if step else self.frame
        title = _("{name}, from step {step} to {next}")
        panels["rule"].set_title(
            title.format(name=self.now.names[self.now.chosen], step=number, next=number + 1)
        )
        self._show_memory(step)
        self.chart.show_race(self.scene.view.step_chart)
        self.show_readings()

    def _show_arrows(self, terms: rule.StepArrows | None) -> None:
        domain, trails, panels = (
            self.scene.domain,
            self.trails([self.now.chosen], named=False),
            self.stage.panels,
        )
        near = self.scene.view.close_up and terms is not None
        self.stage.set_wanted("map", not near)
        self.stage.set_wanted("close", near)
        if terms and near:
            domain = terms.close_up(domain)
            if self.fresh("close", self.now.paths.formula, domain):
                # Only a backdrop, as cheap as a thumbnail; a job could not keep up with the frame.
                formula = parse(self.now.paths.formula)
                self.close_up.set_surface(
                    Surface.of(formula.value(*grid(domain, 49)), domain, formula.labels)
                )
            frame = min(self.frame, self.now.run.last)
            trails = [
                *trails[:-1],
                Dots(self.now.run.points[max(frame - 30, 0) : frame], colour_of(self.now.chosen)),
            ]
        else:
            show_surface(self, self.map, self.now[SURFACE])
        arrows, note = terms.drawn(domain, true_length=near) if terms else ([], "")
        (self.close_up if near else self.map).set_overlays("race", [*trails, *arrows])
        panels["close"].set_title(_("Close up: {note}").format(note=note))
        panels["map"].set_title(_("From above: {note}").format(note=note) if note else _("From above"))

    def _show_memory(self, step: tuple[int, Account] | None) -> None:
        """Each bar is a share of the whole sum, so that m and σ² fit one axis."""
        look, k = theme.now, step[0] + 1 if step else 1
        both = (step[1].m_memory, step[1].sigma_memory) if step else ()
        memories = zip(step[1].remembered if step else (), both, (look.forward, look.series[5]), strict=False)
        kept = [(name, memory, colour) for name, memory, colour in memories if memory]
        first = max(k - REMEMBERED, 0)
        shares = [100 * memory() for _name, memory, _colour in kept]
        top = max((float(each.max()) for each in shares), default=100.0)
        with self.memory.drawing(
            x=(first - 0.7, max(k - 1, 9) + 0.7),
            y=(0, 1.08 * top),
            legend="top left" if k > 9 else "top right",
        ):
            for place, ((name, _memory, colour), heights) in enumerate(zip(kept, shares, strict=True)):
                width = 0.84 / len(kept)
                places = np.arange(first, k) + width * (place - (len(kept) - 1) / 2)
                self.memory.bars(name, places, heights, colour, width, label=_("in {sum}").format(sum=name))
            remembers = bool(self.now.run.racer.state_rows)
            if step and not kept and not remembers:
                self.memory.bars("g", [k - 1], [100], look.backward, label=_("only this step's gradient"))
        unweighted = _("This rule gives the past gradients no fixed weights")
        title = _("Weight (%) of the gradient from each step")
        self.stage.panels["memory"].set_title(unweighted if step and remembers and not kept else title)

    def racers_drawn(self) -> list[int]:
        return sorted({self.now.chosen, *(each.racer for each in self.chart.series)})
