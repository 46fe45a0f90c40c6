"""Marks a typed answer, and names the usual slip that explains a wrong one."""

import math
import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

from compute.core.errors import Refusal
from compute.core.i18n import N_, _
from compute.core.numbers import typed
from compute.formula import parse

TOLERANCE = 5e-3  # Three significant figures always come this close.
APART = 0.03  # Values that differ by this share cannot be taken for each other.

_COMMON_SLIPS = {
    "sign": N_("Check the sign."),
    "figures": N_("That is right as far as it goes. Give at least three significant figures."),
    "": N_("That is not one of the usual slips. Check each step, and keep four figures as you work."),
}


@dataclass(frozen=True)
class Verdict:
    right: bool
    slip: str = ""  # Empty if no usual slip explains the answer.

    @property
    def counts(self) -> bool:
        """An answer that is only too short does not use up the first try."""
        return self.slip != "figures"


@dataclass(frozen=True)
class Key:
    """All that is needed to mark one question."""

    right: tuple[float, ...]  # The true value, then any that the rounded numbers on screen lead to.
    slips: tuple[tuple[str, float], ...]  # Each slip's name, and the answer that it gives.
    hints: Mapping[str, str]  # By the slip's name, untranslated.
    exact: bool = False  # A count, or the index of a choice.
    small_change: bool = False  # The answer is an old value and a change that may be within the tolerance.

    @property
    def answer(self) -> float:
        return self.right[0]

    @property
    def is_fair(self) -> bool:
        """Whether the right answer and all the slips can be told apart."""
        values = self.answer, *(value for _slip, value in self.slips), *[-self.answer] * (not self.exact)
        return all(map(math.isfinite, values)) and not any(
            math.isclose(*pair, rel_tol=0 if self.exact else APART, abs_tol=1e-9)
            for pair in combinations(values, 2)
        )

    def hint(self, verdict: Verdict) -> str:
        return _({**_COMMON_SLIPS, **self.hints}[verdict.slip])

    def mark(self, given: float) -> Verdict:
        def near(value: float) -> bool:
            whole = self.exact and (value == round(value) or given == round(given))
            return math.isclose(given, value, rel_tol=1e-12 if whole else TOLERANCE, abs_tol=1e-12)

        def is_rounded_to(figures: int) -> bool:
            return not self.exact and any(given == float(f"{value:.{figures}g}") for value in self.right)

        slips = [*self.slips, *(("sign", -value) for value in self.right)]
        if not any(map(near, self.right)):
            otherwise = "figures" if is_rounded_to(2) else ""
            return Verdict(False, next((slip for slip, value in slips if near(value)), otherwise))
        if self.small_change and not is_rounded_to(3):
            # The change hides inside the tolerance, so a slip that fits far better still counts.
            miss = min(abs(given - value) for value in self.right)
            for slip, value in slips:
                if 10 * abs(given - value) < miss and miss > TOLERANCE / 10 * abs(given):
                    return Verdict(False, slip)
        return Verdict(True)


def read_answer(text: str) -> float:
    """A number, a percentage, or arithmetic such as 3/8 or ln(20)."""
    text = text.strip()
    if text.endswith(("%", "％")):
        return typed(text[:-1]) / 100
    try:
        return typed(text)
    except Refusal:
        if not re.search(r"[-−+*×/÷^(√]", unicodedata.normalize("NFKC", text)):
            raise
    formula = parse(text)
    if formula.tree.varies or not math.isfinite(value := float(formula.value(0.0, 0.0))):
        raise Refusal(_("“{text}” is not a number.").format(text=text[:40]))
    return value
