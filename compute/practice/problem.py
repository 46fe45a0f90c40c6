"""A problem as data: what is given, what is asked, its key, its working and its picture."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, Literal, NamedTuple

from numpy.typing import ArrayLike

from compute.practice.marking import Key

Line = tuple[str, ...]  # Pieces of LaTeX. A long line may break between them.
GAP = r"\qquad"  # A piece that parts two equations on one line.


def tex(value: Any) -> str:
    """A number to four significant figures, or a list or a matrix of them."""
    if isinstance(value, tuple):
        if isinstance(value[0], tuple):
            rows = (" & ".join(map(tex, row)) for row in value)
            return r"\begin{bmatrix}" + r" \\ ".join(rows) + r"\end{bmatrix}"
        return "(" + r",\, ".join(map(tex, value)) + ")"
    text = f"{value:.0f}" if 1e4 <= abs(value) < 1e7 else f"{value + 0.0:.4g}"
    digits, _mark, exponent = text.partition("e")
    digits = digits.replace("-", r"\text{−}")
    if not exponent:
        return digits
    return (digits + r" \times ") * (digits != "1") + rf"10^{{\text{{{int(exponent)}}}}}".replace("-", "−")


def factor(value: float) -> str:
    """A number after a sign or under a power, and so in brackets unless it is plain."""
    return f"({tex(value)})" if value < 0 or r"\times" in tex(value) else tex(value)


def product(*values: float) -> str:
    return r" \cdot ".join(map(factor, values))


def equal(first: str, *others: str | float) -> Line:
    return first, *("= " + (each if isinstance(each, str) else tex(each)) for each in others)


def signed(random: Random, *sizes: float) -> float:
    return random.choice(sizes) * random.choice((-1, 1))


class Given(NamedTuple):
    symbol: str  # LaTeX.
    value: Any  # A number, a tuple of them, or the text of a formula.
    meaning: str
    latex: str = ""  # For a value that `tex` cannot write.

    @property
    def equation(self) -> str:
        return f"{self.symbol} = {self.latex or tex(self.value)}"


class Mark(NamedTuple):
    shape: Literal["line", "dashes", "dots", "squares", "crosses", "bars", "arrow", "upright", "level"]
    x: ArrayLike
    y: ArrayLike
    role: Literal["first", "second", "answer", "background"] = "first"
    label: str = ""
    late: bool = False  # It would give the answer away, so it waits for the working.


class Plot(NamedTuple):
    x_label: str
    y_label: str
    marks: Sequence[Mark]
    x_ticks: Mapping[float, str] | None = None
    y_ticks: Mapping[float, str] | None = None
    log_y: bool = False


class Flow(NamedTuple):
    """Which variable feeds which. The slopes on the links wait for the working."""

    levels: Sequence[Sequence[str]]
    slopes: Mapping[tuple[str, str], float]
    partial: Sequence[str] = ()  # The variables that depend on more than one other.


@dataclass(frozen=True)
class Problem:
    """Its words are translated, and may hold $LaTeX$."""

    question: str
    givens: Sequence[Given]
    rules: Sequence[str]  # The formulas to use, in LaTeX.
    unknown: str  # Its symbol. Empty if there are choices.
    key: Key
    working: Sequence[Line]
    point: str  # What to remember from it.
    picture: Plot | Flow
    choices: Sequence[str] = ()


Kind = Callable[[Random], Problem | None]  # None if the numbers that it drew make a poor problem.


def key_of(answer: float, hints: Mapping[str, str], exact: bool = False, **slips: float) -> Key:
    return Key((float(answer),), tuple((name, float(value)) for name, value in slips.items()), hints, exact)
