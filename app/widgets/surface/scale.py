"""From loss to height and colour."""

import math
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Self

import numpy as np
from PySide6.QtGui import QColor

from app.widgets import theme
from app.widgets.surface.strokes import faded
from app.widgets.ticks import ticks
from compute.core.i18n import _
from compute.core.numbers import shown
from compute.surfaces.scene import Height

LEVELS = 18  # Contour lines lie at equal steps of height, half a step from each end.
DEEP = 5 / LEVELS  # Below this height the ground is dark, and its lines pale.
HUGE = 1e300


def _short(loss: float, text: str) -> str:
    """5×10⁶ for 5,000,000."""
    if 1e5 <= abs(loss) < 1e7 and float(f"{loss:.2g}") == round(loss):
        exponent = math.floor(math.log10(abs(loss)))
        return f"{shown(loss / 10**exponent)}×10{'⁵⁶'[exponent - 5]}"
    return text


def _is_spike(values: np.ndarray, inner_top: float, inner_span: float) -> bool:
    """Whether the highest point towers over the rest, and is too sharp for the grid to follow."""
    row, column = np.unravel_index(np.nanargmax(values), values.shape)
    excess = values[row, column] - inner_top
    if not excess > 6 * inner_span > 0:
        return False
    around = values[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2]
    return bool(np.nanmin(around) - inner_top < 0.4 * excess)


@dataclass(frozen=True)
class HeightScale:
    """Height 0 is `low` and height 1 is `high`. On a log scale it grows as ln(1 + (L − low) / knee)."""

    low: float = 0.0
    high: float = 1.0
    knee: float = 0.0  # 0 on a linear scale.
    cut: bool = False  # Whether a spike goes beyond the ends. The grid cannot tell if it is a pole.

    @classmethod
    def fitted(cls, values: np.ndarray, height: Height) -> Self:
        values = np.clip(values, -HUGE, HUGE)
        ordered = np.sort(values[~np.isnan(values)])
        if ordered.size == 0:
            return cls()
        low, bottom, floor, middle, top, high = (
            float(ordered[round(share * (ordered.size - 1))]) for share in (0, 0.015, 0.04, 0.5, 0.985, 1)
        )
        cut_low, cut_high = _is_spike(-values, -bottom, top - bottom), _is_spike(values, top, top - bottom)
        low, high = bottom if cut_low else low, top if cut_high else high
        if high - low <= max(1e-13 * abs(low), 1 / HUGE):  # Constant, but for rounding.
            margin = max(abs(low), 1)
            return cls(low - margin, low + margin)
        log = height == "log" or (height == "auto" and middle - low < 0.17 * (high - low))
        knee = min(max(floor - low, 1e-12 * (high - low)), 0.02 * (high - low))
        return cls(low, high, knee if log else 0.0, cut_low or cut_high)

    def __call__(self, values: np.ndarray | float) -> np.ndarray:
        rise, span = np.clip(values, -HUGE, HUGE) - self.low, self.high - self.low
        with np.errstate(over="ignore"):
            if self.knee:
                rise, span = np.sign(rise) * np.log1p(abs(rise) / self.knee), math.log1p(span / self.knee)
            return np.clip(rise / span, -9, 9)

    @lru_cache(maxsize=32)  # noqa: B019 (a scale is four numbers)
    def ticks(self, most: int) -> list[tuple[float, str]]:
        """Heights of round losses, with their text."""
        if not self.knee:
            slack = 0.002 * (self.high - self.low)  # So that a top of 1.9999 is marked 2.
            return [
                (float(self(loss)), _short(loss, text))
                for loss, text in ticks(self.low - slack, self.high + slack, most)
            ]
        found: list[tuple[float, str]] = []
        for height in np.linspace(0, 0.95, max(most, 2)):
            rise = self.knee * math.expm1(height * math.log1p((self.high - self.low) / self.knee))
            power = 10.0 ** math.floor(math.log10(rise + self.knee))
            near = [
                round((self.low + rise) / unit) * unit for unit in (10 * power, 5 * power, 2 * power, power)
            ]
            for loss in near:
                at = float(self(loss))
                if abs(at - height) < 0.4 / max(most, 2) and -0.03 <= at <= 1.01:
                    figures = max(4, math.ceil(math.log10(abs(loss) / power or 1)) + 1)
                    found.append((at, _short(loss, shown(loss, figures))))
                    break
        return found

    def title(self) -> str:
        if self.cut:
            return _("Loss L (log, extremes cut)") if self.knee else _("Loss L (linear, extremes cut)")
        return _("Loss L (shifted log)") if self.knee else _("Loss L (linear scale)")


@cache
def _palette(stops: tuple[str, ...]) -> np.ndarray:
    colours = np.array([(c.red(), c.green(), c.blue(), 255) for c in map(QColor, stops)])
    at, known = np.linspace(0, 1, 256), np.linspace(0, 1, len(stops))
    return np.stack([np.interp(at, known, channel) for channel in colours.T], axis=1).round().astype(np.uint8)


def coloured(heights: np.ndarray) -> np.ndarray:
    """RGBA bytes, clear where there is no height."""
    holes = np.isnan(heights)
    rgba = _palette(theme.now.heights).take(
        (np.where(holes, 0, heights).clip(0, 1) * 255).astype(int), axis=0
    )
    rgba[holes] = 0
    return rgba


def contour_colours() -> tuple[QColor, QColor]:
    """For lines below and above the height `DEEP`."""
    high = faded(theme.now.ink, 0.27)
    return high if theme.now.dark else faded(theme.now.paper, 0.5), high
