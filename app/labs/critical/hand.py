"""The Hessian worked out by hand, from the formula down to uᵀHu = λ‖u‖²."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from app.labs.critical.base import NO_DERIVATIVES, CriticalView, plain
from app.labs.critical.blocks import Blank, matrix
from app.labs.critical.marks import across, bend_colour
from app.view.formula_field import LONGEST, terms
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.widgets import theme
from app.widgets.surface.overlays import Arrow
from app.widgets.text.equation import Equation, Line, Plain, Tex
from compute.core.facts import Fact
from compute.core.i18n import N_, _
from compute.core.numbers import shown, shown_factor, shown_pair
from compute.formula import parse
from compute.labs.critical.results import Working

LOSS, SLOPES, BENDS, GRADIENT, HESSIAN, DETERMINANT, EIGENVALUES, EIGENVECTOR, FORM, CHECK = range(10)
_VERDICTS = {
    "minimum": N_("Both eigenvalues, {low} and {high}, are positive, so this is a minimum."),
    "maximum": N_("Both eigenvalues, {low} and {high}, are negative, so this is a maximum."),
    "saddle": N_("The eigenvalues {low} and {high} have opposite signs, so this is a saddle."),
    "degenerate": N_(
        "The eigenvalues are {low} and {high}. With a zero among them the test is inconclusive."
    ),
}


def _signed(value: float) -> str:
    return f"{'−' if value < 0 else '+'} {shown(abs(value), 3)}"


class HandView(CriticalView):
    name, title = "hand", N_("By hand")
    prefers_map = True
    local: Working

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.symbols, self.numbers = Equation(23, height=60, card=True), Equation(28, height=60, card=True)
        stage.add("symbols", _("Everywhere, in symbols"), self.symbols, 0, 0)
        self.add_surface(stage, row=1)
        self.panel = stage.add("numbers", _("At the probe, in numbers"), self.numbers, 0, 1, rows=2)
        stage.share(rows=(1, 1), columns=(4, 5))
        self.add_controls(inspector)
        self.add_probe_controls(inspector)

    def frames(self) -> int:
        return CHECK + 1

    def frames_per_second(self) -> float:
        return 0.4

    def _symbol_lines(self) -> list[tuple[int, Line]]:
        local, (x, y) = self.local, parse(self.reading.formula).symbols
        seconds = rf"\partial {x}^2", rf"\partial {x} \partial {y}", rf"\partial {y}^2"
        rows = [
            (LOSS, "L", local.loss),
            *(
                (SLOPES, rf"\partial L / \partial {v}", text)
                for v, text in zip((x, y), local.gradient, strict=True)
            ),
            *((BENDS, rf"\partial^2 L / {v}", text) for v, text in zip(seconds, local.hessian, strict=True)),
        ]
        return [
            (
                step,
                [
                    Tex(f"{name} ="),
                    *(map(Tex, terms(text)) if len(text) <= LONGEST else [Plain(_("too long to show"))]),
                ],
            )
            for step, name, text in rows
        ]

    def _number_lines(self) -> list[tuple[int, Line]]:
        local, reading = self.local, self.reading
        (a, b), (_b, c) = reading.hessian
        (low, high), u, colour = reading.eigenvalues, local.u, bend_colour(reading.eigenvalues[0])
        shifted = [[f"{shown(a, 3)} − λ", shown(b, 3)], [shown(b, 3), f"{shown(c, 3)} − λ"]]
        linear = f" {_signed(-(a + c))} λ" if a + c else ""
        constant = f" {_signed(low * high)}" if low * high else ""
        t = shown(local.step)
        tilt = "" if reading.is_critical else f" + {t} uᵀg"
        return [
            (GRADIENT, [plain("g =", "gradient"), matrix(reading.gradient)]),
            (HESSIAN, [plain("H =", "hessian"), matrix(reading.hessian)]),
            (
                DETERMINANT,
                [plain("det", "eigenvalue"), matrix(shifted), Plain(f"= λ²{linear}{constant} = 0")],
            ),
            (
                EIGENVALUES,
                [
                    plain(f"λ₁ = {shown(low, 3)}", "eigenvalue", colour),
                    plain(f"   λ₂ = {shown(high, 3)}", "eigenvalue", bend_colour(high)),
                ],
            ),
            (
                EIGENVECTOR,
                [
                    plain("Hu =", "eigenvector"),
                    matrix(reading.hessian),
                    matrix(u, colour),
                    Plain("="),
                    matrix(low * u),
                    plain("= λ₁u", "eigenvector", colour),
                ],
            ),
            (
                FORM,
                [
                    plain("uᵀHu = λ₁‖u‖²", "eigenvalue"),
                    Plain(f"= {shown_factor(low, 3)} × {shown(u @ u, 3)} = {shown(local.form, 3)}", colour),
                ],
            ),
            (CHECK, [plain(f"L(θ′ + {t} u) ≈ L(θ′){tilt} + ½ × {t}² uᵀHu", "probe")]),
            (CHECK, [Plain(f"      = {shown(local.estimate)}")]),
        ]

    def _revealed(self, rows: list[tuple[int, Line]]) -> Iterator[list[Plain]]:
        """Lines still to come keep their room, so that nothing moves as they appear."""
        pointer, steps = Plain("▸", theme.now.accent), [step for step, _line in rows]
        for index, (step, line) in enumerate(rows):
            marker = (
                pointer if step == self.frame and steps.index(step) == index else Blank("", piece=pointer)
            )
            yield [marker, *(line if step <= self.frame else (Blank("", piece=piece) for piece in line))]

    def draw_results(self) -> None:
        reading = self.reading
        self.symbols.set_lines(*self._revealed(self._symbol_lines()))
        first, second, *rest = self._revealed(self._number_lines())
        self.numbers.set_lines(first + second, *rest)
        self.panel.set_title(
            _("At the probe θ′ = {place}, in numbers").format(place=shown_pair(reading.at, 3))
        )
        arrows = []
        if self.frame >= EIGENVECTOR and np.isfinite(self.local.u).all():
            tip = reading.at + across(self.local.u, self.scene.domain, 0.25)
            arrows.append(Arrow(reading.at, tip, bend_colour(reading.eigenvalues[0]), "u"))
        self.draw_surface(arrows)

    def caption(self) -> str:
        local, reading = self.local, self.reading
        if self.frame >= GRADIENT and reading.kind in NO_DERIVATIVES:
            return _(NO_DERIVATIVES[reading.kind])
        if local.form < 0:
            form = _("Since Hu = λu, uᵀHu = λ‖u‖². This is negative, so the surface bends down along u.")
        elif local.form > 0:
            form = _(
                "Since Hu = λu, uᵀHu = λ‖u‖². Even for the lower eigenvalue this is positive: no way "
                "bends down."
            )
        else:
            form = _("Since Hu = λu, uᵀHu = λ‖u‖². This is zero, so H says nothing about the loss along u.")
        texts = (
            _("Start from the loss as a formula of its two parameters."),
            _("Differentiate once by each parameter. The two slopes make the gradient g."),
            _(
                "Differentiate each slope again. The mixed derivative is the same either way round, "
                "so H is symmetric."
            ),
            _("Put in the probe's numbers: both slopes are zero, so this is a critical point.")
            if reading.is_critical
            else _("Put in the probe's numbers. This is not a critical point, so H can give only the bend."),
            _("The same numbers in the second derivatives give the Hessian H."),
            _("An eigenvalue λ is a number for which H − λI has determinant zero."),
            _(_VERDICTS.get(reading.kind, N_("The eigenvalues are {low} and {high}."))),
            _("The eigenvector u = {u} is only stretched by H, by the eigenvalue {low}."),
            form,
            _(
                "Check it: a step of {step} u should change the loss from {before} to about "
                "{estimate}. It really gives {after}."
            ),
        )
        return texts[self.frame].format(
            u=shown_pair(tuple(local.u), 3),
            step=shown(local.step),
            before=shown(reading.value),
            estimate=shown(local.estimate),
            after=shown(local.stepped_loss),
            **self.eigenvalue_texts(),
        )

    def facts(self) -> dict[str, Fact]:
        local = self.local
        return super().facts() | {
            "u": Fact(_("the eigenvector u"), tuple(local.u.tolist())),
            "u_squared": Fact("‖u‖²", float(local.u @ local.u)),
            "form": Fact("uᵀHu", local.form),
            "t": Fact(_("the length t of the step"), local.step),
            "estimate": Fact(_("the predicted loss after the step"), local.estimate),
            "stepped_loss": Fact(_("the real loss after the step"), local.stepped_loss),
        }

    def table(self) -> Mapping[str, Sequence[Any]]:
        reading = self.reading
        columns: dict[str, Any] = {"θ′": reading.at, "g": reading.gradient}
        columns |= {
            "H₁": reading.hessian[0],
            "H₂": reading.hessian[1],
            "λ": reading.eigenvalues,
            "u": self.local.u,
        }
        return columns
