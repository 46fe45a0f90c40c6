"""Round numbers for axes."""

import math
from collections.abc import Callable
from itertools import pairwise

from compute.core.numbers import shown


def round_ticks(low: float, high: float, most: float, whole: bool = False) -> list[float]:
    """Multiples of 1, 2 or 5 times a power of ten, about `most` of them at the most."""
    rough = (high - low) / max(most, 2)
    if not 1e-307 < rough < math.inf:
        return []
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough * 0.99)
    step = max(step, 1.0) if whole else step
    return [k * step for k in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)]


def axis_ticks(low: float, high: float, most: float, whole: bool = False) -> list[float]:
    """At least two, even on a short axis: one number alone gives no scale."""
    if len(values := round_ticks(low, high, most, whole)) > 1:
        return values
    finer = round_ticks(low, high, 5, whole)
    return finer[:: 1 + (len(finer) > 2)]


def log_ticks(low: float, high: float, most: float) -> list[list[float]]:
    """Ways to mark a log axis, the best first. The ends and the ticks are exponents of ten."""
    choices = [round_ticks(low, high, most, whole=True), axis_ticks(low, high, most, whole=True)]
    if high - low < 3:
        decades = range(math.floor(low), math.ceil(high))
        for factors in ((1, 2, 5), (1, 3)):
            choices.append([at for d in decades for f in factors if low <= (at := d + math.log10(f)) <= high])
    if high - low < 1 and high < 308:
        choices.append([math.log10(at) for at in axis_ticks(10**low, 10**high, most) if at > 0])
    return choices


def _apart(places: list[float], rooms: list[float]) -> list[float]:
    kept, reached = [], -math.inf
    for at, room in zip(places, rooms, strict=True):
        if at - room / 2 >= reached:
            kept.append(at)
            reached = at + room / 2
    return kept


def clearest(choices: list[list[float]], room: Callable[[list[float]], list[float]]) -> list[float]:
    """The first with two or more numbers that all have their `room`, or else the most that can be kept."""
    kept = [_apart(places, room(places)) for places in choices]
    whole = (
        places for places, clear in zip(choices, kept, strict=True) if places == clear and len(clear) > 1
    )
    return next(whole, max(kept, key=len))


def tick_texts(values: list[float]) -> list[str]:
    """With as many figures as it takes to be exact: 1000.5 is never marked 1000."""
    gap = min((abs(after - before) for before, after in pairwise(values)), default=0.0)

    def exact(figures: int) -> bool:
        pairs = ((float(f"{value:.{figures}g}"), value) for value in values)
        return all(math.isclose(*pair, rel_tol=1e-14, abs_tol=gap / 1000) for pair in pairs)

    figures = next(filter(exact, range(4, 17)), 17)
    return [shown(value, figures) for value in values]


def ticks(low: float, high: float, most: int) -> list[tuple[float, str]]:
    values = axis_ticks(low, high, most)
    return list(zip(values, tick_texts(values), strict=True))
