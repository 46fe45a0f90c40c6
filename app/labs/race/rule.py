"""One step of the chosen racer: its rule, its numbers, and the same terms as arrows."""

import math
from typing import Literal

import numpy as np

from app.view.rule_lines import rule_lines
from app.widgets import theme
from app.widgets.surface.overlays import Arrow
from app.widgets.text.equation import Line, Plain
from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.numbers import shown
from compute.optimizers.explain import GRADIENT, Account, Term
from compute.optimizers.racer import Racer
from compute.runs.results import Run
from compute.surfaces.grid import Bounds
from compute.surfaces.scene import checked_domain

LONGEST = 0.4  # The longest arrow, as a share of the map.


def role_colour(role: str) -> str:
    look = theme.now
    return {"past": look.forward, "push": look.backward, "sum": look.series[6], "step": look.ink}.get(
        role, look.muted
    )


def _numbers(values: np.ndarray, figures: int) -> str:
    text = ", ".join(shown(value, figures, True).replace(",", "") for value in values)
    return f"= ({text})" if len(values) > 1 else f"= {text}"


def worked_lines(racer: Racer, account: Account | None) -> list[Line]:
    """Each line of the rule with its value."""
    lines = rule_lines(racer)
    if account and racer.update_rule:
        for place, values in enumerate(account.lines[:, 0], start=bool(racer.sam)):
            lines[place] = [*lines[place], Plain(_numbers(values, 3), theme.now.muted)]
    return lines


def inputs_of(run: Run, step: int, account: Account) -> list[Term]:
    """What the rule reads, and the terms that have no arrow."""
    assert run.trace is not None
    uphill = _("the gradient a short distance uphill from θ, including any noise")
    return [
        Term("θ", _("the parameters before this step"), run.points[step : step + 1]),
        Term(
            "g",
            uphill if run.racer.sam else _("the gradient at θ, including any noise"),
            run.trace[GRADIENT, step : step + 1],
        ),
        Term("η", _("the learning rate at this step"), run.learning_rates(step, step + 1)[:, None]),
        *(term for term in account.terms if term.role == "number"),
    ]


def term_lines(terms: list[Term], figures: int) -> list[Line]:
    lines: list[Line] = []
    for term in terms:
        colour, tip = role_colour(term.role), _(term.meaning)
        value = _numbers(term.value[0], figures)
        lines.append([Plain(_(term.symbol), colour, tip), Plain(value, colour, tip)])
    return lines


def _magnification(tips: np.ndarray, origin: np.ndarray, longest: float) -> float:
    """The largest round factor that keeps arrows short and, if it can, in view. Lengths are shares of it."""
    length = float(np.hypot(*tips.T).max())
    if not 1e-300 < length < 1e300:
        return 1.0
    room = np.nanmin(np.where(tips > 0, 0.97 - origin, origin - 0.03) / abs(tips))
    most = min(longest / length, max(longest / length / 4, room))
    power = 10.0 ** math.floor(math.log10(most))
    return max(power * factor for factor in (1, 1.5, 2, 3, 5, 7) if power * factor <= most * 1.001)


class StepArrows:
    """The terms of a step, tip to tail."""

    @np.errstate(all="ignore")
    def __init__(self, run: Run, step: int, account: Account) -> None:
        self._terms, self._origin = run.terms(step, account), run.points[step]
        self._spans: dict[str, np.ndarray] = {}
        for term in self._terms:
            follows = {"push": "past", "pull": "step"}.get(term.role, "")
            tail = self._spans[follows][1] if follows in self._spans else np.zeros(2)
            self._spans[term.role] = np.array([tail, tail + term.value[0]])
        self._before, self._after = (
            np.array([self._spans[role][1] for role in roles if role in self._spans])
            for roles in (("past", "push", "sum"), ("step", "pull"))
        )
        self._all = np.concatenate([self._before, self._after])
        # Dividing by σ can change the length a thousandfold, and one scale would then hide one side.
        ratio = abs(self._after).max() / abs(self._before).max()
        self._one_scale = ("past" in self._spans and "sum" not in self._spans) or 1 / 4 <= ratio <= 4

    @np.errstate(all="ignore")
    def close_up(self, domain: Bounds) -> Bounds:
        """A square in which the step, at its true length, is plain to see."""
        tips = np.vstack([self._all if self._one_scale else self._after, (0, 0)])
        middle = self._origin + (tips.min(axis=0) + tips.max(axis=0)) / 2 * self._one_scale
        reach = np.ptp(tips, axis=0).max() * (0.8 if self._one_scale else 2.0) or np.ptp(domain) / 100
        reach = 2 ** (np.ceil(2 * np.log2(max(reach, 1e-9 * abs(middle).max(), 1e-14))) / 2)
        (x, y), reach = middle.tolist(), float(reach)
        try:
            return checked_domain(((x - reach, x + reach), (y - reach, y + reach)))
        except Refusal:
            return domain

    @np.errstate(all="ignore")
    def drawn(self, domain: Bounds, true_length: bool = False) -> tuple[list[Arrow], str]:
        """The arrows, and a note on how they are scaled."""
        widths = np.ptp(domain, axis=1)
        place = (self._origin - np.min(domain, axis=1)) / widths
        if self._one_scale:
            factor = step_factor = 1.0 if true_length else _magnification(self._all / widths, place, LONGEST)
        else:
            factor = _magnification(self._before / widths, place, LONGEST)
            step_factor = 1.0 if true_length else _magnification(self._after / widths, place, LONGEST / 2)
        # Tips meet, so each name stands beside its shaft, on the outside of the triangle.
        past, push = (self._spans.get(role, np.zeros((2, 2)))[1] for role in ("past", "push"))
        turns_left = past[0] * push[1] > past[1] * push[0]
        arrows = []
        for term in self._terms:
            ends = self._origin + self._spans[term.role] * (
                step_factor if term.role in ("step", "pull") else factor
            )
            if np.isfinite(ends).all():
                width, dashed = 5 if term.role == "step" else 3, term.role in ("sum", "pull")
                side: Literal[-1, 1] = -1 if turns_left == (term.role in ("past", "push")) else 1
                colour = role_colour(term.role)
                arrows.append(Arrow(ends[0], ends[1], colour, _(term.symbol), width, dashed, side))
        arrows.sort(key=lambda arrow: (-arrow.width, not arrow.dashed))  # They often lie along one another.
        if factor != step_factor:
            note = _("the step × {step}, its terms × {factor}")
        else:
            note = _("arrows at their true length") if factor == 1 else _("arrows × {factor}")
        return arrows, note.format(factor=shown(factor), step=shown(step_factor))
