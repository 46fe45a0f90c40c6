"""The Hessian worked out by hand, from the formula down to uᵀHu = λ‖u‖²."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from app.labs.critical.base import TIPS, CriticalView
from app.labs.critical.blocks import Blank, matrix
from app.labs.critical.marks import across, bend_colour
from app.view.formula_field import LONGEST, terms
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.widgets import theme
from app.widgets.surface.overlays import Arrow
from app.widgets.text.equation import Equation, Line, Plain, Tex
from compute.core.i18n import N_, _
from compute.core.numbers import shown, shown_factor, shown_pair
from compute.formula import parse
from compute.labs.critical.facts import HandReadout, Step
from compute.labs.critical.scene import WORKING


def _term(text: str, tip: str, colour: str = "") -> Plain:
    return Plain(text, colour, _(TIPS[tip]))


def _formula(name: str, latex: str) -> Line:
    pieces = map(Tex, terms(latex)) if len(latex) <= LONGEST else [Plain(_("too long to show"))]
    return [Tex(f"{name} ="), *pieces]


def _signed(value: float) -> str:
    return f"{'−' if value < 0 else '+'} {shown(abs(value), 3)}"


class HandView(CriticalView):
    now: HandReadout
    title, prefers_map = N_("Hessian by hand"), True
    words = {
        "loss": N_("Start by writing the loss as a formula of its two parameters."),
        "slopes": N_(
            "Differentiate with respect to each parameter. The two partial derivatives form the gradient g."
        ),
        "bends": N_(
            "Differentiate each partial derivative again. The order does not matter for the mixed "
            "derivative, so H is symmetric."
        ),
        "zero_gradient": N_(
            "Substitute the probe's coordinates. Both partial derivatives are zero, so this "
            "is a critical point."
        ),
        "slope": N_(
            "Substitute the probe's coordinates. This is not a critical point, so H tells us "
            "only the curvature."
        ),
        "hessian": N_("Substitute the same coordinates into the second derivatives to get the Hessian H."),
        "determinant": N_("An eigenvalue λ is a number for which H − λI has determinant zero."),
        "minimum": N_("Both eigenvalues, {low} and {high}, are positive, so this is a minimum."),
        "maximum": N_("Both eigenvalues, {low} and {high}, are negative, so this is a maximum."),
        "saddle": N_("The eigenvalues {low} and {high} have opposite signs, so this is a saddle."),
        "degenerate": N_(
            "The eigenvalues are {low} and {high}. At least one is zero, so the test is inconclusive."
        ),
        "eigenvalues": N_("The eigenvalues are {low} and {high}."),
        "eigenvector": N_(
            "Multiplying the eigenvector u = {u} by H is the same as multiplying it by the eigenvalue {low}."
        ),
        "bends_down": N_(
            "Since Hu = λu, uᵀHu = λ‖u‖². This is negative, so the surface curves down along u."
        ),
        "bends_up": N_(
            "Since Hu = λu, uᵀHu = λ‖u‖². This is positive even for the lower eigenvalue, so the "
            "surface curves up in every direction."
        ),
        "no_bend": N_("Since Hu = λu, uᵀHu = λ‖u‖². This is zero, so H says nothing about the loss along u."),
        "check": N_(
            "As a check, a step of {step} u should change the loss from {before} to about "
            "{estimate}. The real loss there is {after}."
        ),
    }

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.symbols, self.numbers = Equation(28, height=60, card=True), Equation(28, height=60, card=True)
        stage.add("symbols", _("At any point, in symbols"), self.symbols, 0, 0)
        self.add_surface(stage, row=1)
        self.panel = stage.add("numbers", _("At the probe, in numbers"), self.numbers, 0, 1, rows=2)
        stage.share(rows=(1, 1), columns=(4, 5))
        stage.share_when_low({"symbols": 3, "map surface": 3, "numbers": 4})
        self.add_controls(inspector)
        self.add_probe_controls(inspector)

    def frames_per_second(self) -> float:
        return 0.4

    def _symbol_lines(self) -> Iterator[tuple[Step, Line]]:
        working, (x, y) = self.now[WORKING], parse(self.now.reading.formula).symbols
        yield Step.LOSS, _formula("L", working.loss)
        for by, latex in zip((x, y), working.gradient, strict=True):
            yield Step.SLOPES, _formula(rf"\partial L / \partial {by}", latex)
        for by, latex in zip((f"{x}^2", rf"{x} \partial {y}", f"{y}^2"), working.hessian, strict=True):
            yield Step.BENDS, _formula(rf"\partial^2 L / \partial {by}", latex)

    def _number_lines(self) -> Iterator[tuple[Step, Line]]:
        working, reading = self.now[WORKING], self.now.reading
        (a, b), (_b, c) = reading.hessian
        (low, high), u, colour = reading.eigenvalues, working.u, bend_colour(reading.eigenvalues[0])
        yield Step.GRADIENT, [_term("g =", "gradient"), matrix(reading.gradient)]
        yield Step.HESSIAN, [_term("H =", "hessian"), matrix(reading.hessian)]
        shifted = matrix([[f"{shown(a, 3)} − λ", shown(b, 3)], [shown(b, 3), f"{shown(c, 3)} − λ"]])
        linear = f" {_signed(-(a + c))} λ" if a + c else ""
        constant = f" {_signed(low * high)}" if low * high else ""
        yield Step.DETERMINANT, [_term("det", "eigenvalue"), shifted, Plain(f"= λ²{linear}{constant} = 0")]
        higher = _term(f"   λ₂ = {shown(high, 3)}", "eigenvalue", bend_colour(high))
        yield Step.EIGENVALUES, [_term(f"λ₁ = {shown(low, 3)}", "eigenvalue", colour), higher]
        product = matrix(reading.hessian), matrix(u, colour), Plain("="), matrix(low * u)
        yield (
            Step.EIGENVECTOR,
            [_term("Hu =", "eigenvector"), *product, _term("= λ₁u", "eigenvector", colour)],
        )
        form = f"= {shown_factor(low, 3)} × {shown(u @ u, 3)} = {shown(working.form, 3)}"
        yield Step.FORM, [_term("uᵀHu = λ₁‖u‖²", "eigenvalue"), Plain(form, colour)]
        t = shown(working.step)
        tilt = "" if reading.is_critical else f" + {t} uᵀg"
        yield Step.CHECK, [_term(f"L(θ′ + {t} u) ≈ L(θ′){tilt} + ½ × {t}² uᵀHu", "probe")]
        yield Step.CHECK, [Plain(f"      = {shown(working.estimate)}")]

    def _revealed(self, rows: Iterable[tuple[Step, Line]]) -> Iterator[list[Plain]]:
        """Lines still to come keep their room, so that nothing moves as they appear."""
        pointer, before = Plain("▸", theme.now.accent), None
        for step, line in rows:
            marker = pointer if step == self.frame != before else Blank("", piece=pointer)
            yield [marker, *(line if step <= self.frame else (Blank("", piece=piece) for piece in line))]
            before = step

    def draw_results(self) -> None:
        reading, u = self.now.reading, self.now[WORKING].u
        self.symbols.set_lines(*self._revealed(self._symbol_lines()))
        first, second, *rest = self._revealed(self._number_lines())
        self.numbers.set_lines(first + second, *rest)
        title = _("At the probe θ′ = {place}, in numbers")
        self.panel.set_title(title.format(place=shown_pair(reading.at, 3)))
        arrows = []
        if self.frame >= Step.EIGENVECTOR and np.isfinite(u).all():
            tip, name, domain = reading.at + u, "u", self.scene.domain
            low, high = np.transpose(domain)
            if not ((low <= tip) & (tip <= high)).all() or np.hypot(*(u / (high - low))) < 0.08:
                tip, name = reading.at + across(u, domain, 0.25), _("direction of u")
            arrows.append(Arrow(reading.at, tip, bend_colour(reading.eigenvalues[0]), name))
        self.draw_surface(arrows)

    def table(self) -> dict[str, Any]:
        reading = self.now.reading
        columns = {
            "θ′": reading.at,
            "g": reading.gradient,
            "H₁": reading.hessian[0],
            "H₂": reading.hessian[1],
        }
        return columns | {"λ": reading.eigenvalues, "u": self.now[WORKING].u}
