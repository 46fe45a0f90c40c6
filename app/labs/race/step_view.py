"""Why the chosen racer takes this step: its rule with numbers, as arrows, and what it remembers."""

from itertools import zip_longest

import numpy as np

from app import theme
from app.labs.race import rule
from app.labs.race.base import RacingView
from app.labs.race.charts import RaceChart
from app.labs.race.looks import colour_of
from app.view import Fact
from app.widgets.chart import Chart
from app.widgets.equation import Equation, Plain
from app.widgets.inspector import Inspector, Section
from app.widgets.stage import Stage
from app.widgets.surface.contour_map import ContourMap
from app.widgets.surface.overlays import Dots
from app.widgets.surface.pair import show_surface
from app.widgets.text import FittedText
from compute.formula import parse
from compute.i18n import N_, _
from compute.numbers import shown
from compute.optimizers.explain import REMEMBERED, Account
from compute.scenes.surface import Surface, grid


class StepView(RacingView):
    name, title = "step", N_("Why this step")

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.map = self.start_map()
        stage.add("map", " ", self.map, 0, 0)
        self.close_up = ContourMap()
        stage.add("close", " ", self.close_up, 0, 0)
        sheet = Section(self)
        sheet.column.setSpacing(theme.now.px(2))
        self.summary = sheet.add(FittedText(14, 2, theme.now.muted))
        self.rule = Equation(24, height=40, card=True)
        self.inputs, self.terms = (Equation(size, height=40, tabular=True) for size in (18, 21))
        sheet.column.addWidget(self.rule, 1)
        sheet.column.setStretchFactor(sheet.row(self.inputs, self.terms), 1)
        stage.add("rule", " ", sheet, 0, 1)
        self.memory = Chart("")
        self.memory.x_axis.whole = True
        stage.add("memory", " ", self.memory, 1, 0)
        self.chart = RaceChart(self, stage, "chart", 1, 1)
        self.chart.offer_choice().triggered.connect(
            lambda action: self.edit({"view.step_chart": action.data()})
        )
        stage.share(rows=(69, 31), columns=(1, 1))
        self.add_racers(inspector)
        inspector.toggle("view.close_up", _("Follow the racer close up"))
        self.add_setup(inspector)

    def opening_frame(self) -> int:
        return 13  # Late enough for a past to have built up.

    def frames_per_second(self) -> float:
        return max(2.0, self.frames() / 60)

    def draw(self) -> None:
        if self.unchanged():
            return
        run, step, panels = self.run, self.this_step(), self.tab.stage.panels
        self._show_arrows(rule.StepArrows(run, *step) if step else None)
        if self.fresh("rule", run.racer):
            self.summary.set_text(_(run.racer.entry.summary))
            lines = rule.rule_lines(run.racer)
            if len(lines) > 4:  # Two to a line stay larger than one above the other.
                lines = [
                    [*one, Plain("    "), *other]
                    for one, other in zip_longest(lines[::2], lines[1::2], fillvalue=())
                ]
            self.rule.set_lines(*lines)
        for sheet, terms in ((self.inputs, rule.inputs_of), (self.terms, rule.terms_of)):
            sheet.set_lines(*rule.term_lines(terms(run, *step), 4) if step else ())
        number = step[0] if step else self.frame
        title = _("{name}, from step {step} to {next}")
        panels["rule"].set_title(title.format(name=self.names[self.chosen], step=number, next=number + 1))
        self._show_memory(step)
        self.chart.show_race(self.scene.view.step_chart)
        self.show_readings()

    def _show_arrows(self, terms: rule.StepArrows | None) -> None:
        domain, trails, panels = (
            self.scene.domain,
            self.trails([self.chosen], named=False),
            self.tab.stage.panels,
        )
        near = self.scene.view.close_up and terms is not None
        self.tab.stage.set_wanted("map", not near)
        self.tab.stage.set_wanted("close", near)
        if terms and near:
            domain = terms.close_up(domain)
            if self.fresh("close", self.paths.formula, domain):
                # Only a backdrop, as cheap as a thumbnail; a job could not keep up with the frame.
                formula = parse(self.paths.formula)
                self.close_up.set_surface(
                    Surface.of(formula.value(*grid(domain, 49)), domain, formula.labels)
                )
            frame = min(self.frame, self.run.last)
            trails = [*trails[:-1], Dots(self.run.points[max(frame - 30, 0) : frame], colour_of(self.chosen))]
        else:
            show_surface(self, self.map, self.result("surface"))
        arrows, note = terms.drawn(domain, true_length=near) if terms else ([], "")
        (self.close_up if near else self.map).set_overlays("race", [*trails, *arrows])
        panels["close"].set_title(_("Close up: {note}").format(note=note))
        panels["map"].set_title(_("From above: {note}").format(note=note) if note else _("From above"))

    def _show_memory(self, step: tuple[int, Account] | None) -> None:
        """Each bar is a share of the whole sum, so that m and σ² fit one axis."""
        look, k = theme.now, step[0] + 1 if step else 1
        memories = (
            [("m", step[1].m_memory, look.forward), ("σ²", step[1].sigma_memory, look.series[5])]
            if step
            else []
        )
        kept = [(name, memory, colour) for name, memory, colour in memories if memory]
        first = max(k - REMEMBERED, 0)
        shares = [100 * memory.shares(k) for _name, memory, _colour in kept]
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
            if step and not kept:
                self.memory.bars("g", [k - 1], [100], look.backward, label=_("only this step's gradient"))
        self.tab.stage.panels["memory"].set_title(_("Weight (%) of the gradient from each step"))

    def caption(self) -> str:
        step = self.this_step()
        if step is None or self.frame > self.run.last or not np.isfinite(step[1].step).all():
            return super().caption()
        account, name = step[1], self.names[self.chosen]
        by_role = {term.role: term.value[0] for term in rule.terms_of(self.run, *step)}
        lengths = {role: shown(float(np.hypot(*value)), 3) for role, value in by_role.items()}
        rates = [shown(rate, 3) for rate in np.broadcast_to(account.rate[0], 2)]
        if "pull" in by_role:
            words = _("{name} steps {step}, and then Lookahead pulls it back by {pull}.")
        elif account.sigma is not None and account.rate[0].min() != account.rate[0].max():
            words = _(
                "{name} steps {step}: dividing by σ gives each parameter its own rate, {first} and {second}."
            )
        elif account.sigma is not None:
            words = _("{name} steps {step}, and both parameters have the same rate here, {first}.")
        elif "past" in by_role and by_role["past"].any():
            with np.errstate(all="ignore"):
                opposed = by_role["past"] @ by_role["push"] < 0
            words = (
                _("{name} steps {step}: it carries {past} from before, and the gradient brakes with {push}.")
                if opposed
                else _("{name} steps {step}: it carries {past} from before, and the gradient adds {push}.")
            )
        elif np.array_equal(by_role["step"], by_role["push"]):
            words = _(
                "{name} steps {step} straight against the gradient: its length times the learning rate."
            )
        else:
            words = _("{name} steps {step}, where this gradient's own push is {push}.")
        return words.format(name=name, first=rates[0], second=rates[1], **lengths)

    def facts(self) -> dict[str, Fact]:
        facts, run = super().facts(), self.run
        if run.trace is None or run.last == 0:
            return facts
        step = min(self.frame, run.last - 1)
        account = run.account(step, step + 1)
        pairs = {
            "g": (_("the gradient at this step"), run.trace.gradients[step]),
            "move": (_("this step's change to θ"), account.step[0]),
            "effective_rate": (
                _("the effective rate of each parameter"),
                np.broadcast_to(account.rate[0], 2),
            ),
        }
        pairs |= {t.role: (_(t.meaning), t.value[0]) for t in account.terms if t.role != "number"}
        if account.sigma is not None:
            pairs["sigma"] = _("σ of each parameter"), account.sigma[0]
        facts |= {key: Fact(label, (float(pair[0]), float(pair[1]))) for key, (label, pair) in pairs.items()}
        facts["move_length"] = Fact(_("the length of this step"), float(np.hypot(*account.step[0])))
        facts["eta"] = Fact(_("the learning rate at this step"), float(run.learning_rates(step, step + 1)[0]))
        for key, memory, label in (
            ("newest_in_m", account.m_memory, _("the newest gradient's share of m")),
            ("newest_in_sigma", account.sigma_memory, _("the newest gradient's share of σ²")),
        ):
            if memory:
                facts[key] = Fact(label, float(memory.shares(step + 1)[-1]))
        return facts
