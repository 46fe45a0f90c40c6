"""A map of runs as a picture, and the key to its colours."""

import math
from dataclasses import dataclass
from string import ascii_uppercase

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.widgets import theme
from app.widgets.images import image_of
from compute.core.i18n import _
from compute.core.numbers import shown, shown_pair
from compute.critical.ground import Ground
from compute.labs.race.facts import percent
from compute.labs.race.results import OTHER_ENDS, RunMap

LETTERED = 8  # With more minima than this, the key counts them together.
MARKED = 2500  # With more than this, marks would hide the map.


def _rgba(colour: str, strength: float) -> np.ndarray:
    return np.array(theme.now.tint(colour, strength).toTuple(), np.uint8)


def _ramp(shares: np.ndarray) -> np.ndarray:
    """From few steps to many, in colours that cannot be taken for the loss."""
    look = theme.now
    stops = np.array([_rgba(look.series[6], 1), _rgba(look.series[3], 0.65), _rgba(look.series[1], 0.3)])
    table = np.column_stack([np.interp(np.linspace(0, 2, 256), range(3), part) for part in stops.T])
    return table.astype(np.uint8).take((255 * shares).astype(int), axis=0)


def letter(basin: int) -> str:
    return ascii_uppercase[basin]


def basin_colours(found: RunMap) -> np.ndarray:
    """Each minimum takes the colour whose other owners are farthest from it."""
    palette = np.array([_rgba(theme.now.series[index], 0.55) for index in (4, 1, 2, 3, 5, 6)])
    places = found.minima[:, :2] / np.ptp(found.domain, axis=1) @ (1, 1j)
    if len(places) > MARKED:
        return palette[np.arange(len(places)) % len(palette)]
    nearest = np.full((len(palette), len(places)), np.inf)
    chosen = np.zeros(len(places), int)
    for basin, place in enumerate(places):
        chosen[basin] = colour = nearest[:, basin].argmax()
        np.minimum(nearest[colour], abs(places - place), out=nearest[colour])
    return palette[chosen]


def _texture(end: str, size: int) -> np.ndarray:
    """Divergence is striped, so that colour is not its only sign."""
    look = theme.now
    plain = {
        "moving": _rgba(look.faint, 0.25),
        "plateau": _rgba(look.muted, 0.55),
        "saddle": _rgba(look.ink, 0.85),
        "diverged": _rgba(look.ink, 0.3),
    }
    texture = np.tile(plain[end], (size, size, 1))
    if end == "diverged":
        width = max(size // 90, 1)
        texture[np.add.outer(np.arange(size), np.arange(size)) // width % 4 == 0] = _rgba(look.ink, 0.6)
    return texture


def step_range(found: RunMap) -> tuple[float, float]:
    arrivals = found.arrivals[found.ground == Ground.MINIMUM]
    low = max(float(np.quantile(arrivals[:: 1 + arrivals.size // 4000], 0.02)), 1.0) if arrivals.size else 1.0
    return low, max(float(arrivals.max(initial=0)), 2 * low)


def map_image(found: RunMap, racer: int, by_steps: bool) -> np.ndarray:
    ground = found.ground[racer]
    if by_steps:
        low, high = step_range(found)
        image = _ramp(np.log(np.clip(found.arrivals[racer], low, high) / low) / math.log(high / low))
    else:
        image = np.vstack([basin_colours(found), np.zeros((1, 4), np.uint8)]).take(found.basin[racer], axis=0)
    for end, (_label, kinds) in OTHER_ENDS.items():
        if (where := np.isin(ground, kinds)).any():
            np.copyto(image, _texture(end, len(ground)), where=where[..., None])
    return image


@dataclass(frozen=True)
class _Entry:
    swatch: QImage
    label: str
    shares: np.ndarray


class MapKey(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.entries: list[_Entry] = []
        self._steps: tuple[float, float] | None = None

    def show_key(self, found: RunMap, by_steps: bool) -> None:
        colours = basin_colours(found)
        arrived = found.share_of(Ground.MINIMUM)
        self._steps = step_range(found) if by_steps and arrived.any() else None
        if by_steps:
            self.entries = [_Entry(self._bar(), _("near a minimum"), arrived)]
        elif len(colours) > LETTERED:
            label = _("near one of {count} minima").format(count=len(colours))
            self.entries = [_Entry(image_of(colours[:4].reshape(2, 2, 4)), label, arrived)]
        else:
            # What is only rounding error would hide where a minimum is.
            places = np.where(
                abs(found.minima[:, :2]) < 1e-4 * np.ptp(found.domain, axis=1), 0, found.minima[:, :2]
            )
            self.entries = []
            for basin, (colour, place) in enumerate(zip(colours, places, strict=True)):
                where = _("(a curve of minima)") if found.minima[basin, 3] else shown_pair(place, 3)
                shares = (found.basin == basin).mean(axis=(1, 2))
                self.entries.append(_Entry(image_of(colour[None, None]), f"{letter(basin)} {where}", shares))
        for end, (label, kinds) in OTHER_ENDS.items():
            if (shares := found.share_of(*kinds)).any():
                self.entries.append(_Entry(image_of(_texture(end, 10)[::-1]), _(label), shares))
        self.update()

    @staticmethod
    def _bar() -> QImage:
        return image_of(_ramp(np.linspace(0, 1, 64)[None].repeat(2, axis=0)))

    def paintEvent(self, _event: QPaintEvent) -> None:
        look, px, align = theme.now, theme.now.px, Qt.AlignmentFlag
        across = max(1, min(self.width() // px(290), len(self.entries) + bool(self._steps)))
        width, rows = self.width() / across, math.ceil(len(self.entries) / across)
        line = min(px(24), max(px(15), (self.height() - px(58) * bool(self._steps)) / max(rows, 1)))
        side = min(px(17), line - 2)
        with QPainter(self) as painter:
            painter.setPen(QColor(look.ink))
            texts = [f"{entry.label}:  {' | '.join(map(percent, entry.shares))}" for entry in self.entries]
            for size in range(15, 10, -1):
                painter.setFont(look.font(size))
                if max(map(painter.fontMetrics().horizontalAdvance, texts), default=0) <= width - px(32):
                    break
            for index, entry in enumerate(self.entries):
                box = QRectF(index % across * width, index // across * line, width - px(8), line)
                painter.drawImage(QRectF(box.left(), box.center().y() - side / 2, side, side), entry.swatch)
                painter.drawText(box.adjusted(px(24), 0, 0, 0), align.AlignVCenter, texts[index])
            if self._steps:
                top = rows * line + px(4)
                painter.setFont(look.font(14))
                bar = QRectF(0, top + px(22), min(self.width() - px(8), px(420)), px(12))
                painter.drawText(QPointF(0, top + px(16)), _("steps to get there (log scale)"))
                painter.drawImage(bar, self._bar())
                (low, high), below = self._steps, bar.translated(0, px(13)).adjusted(0, 0, 0, px(10))
                for steps, side in (
                    (low, align.AlignLeft),
                    (math.sqrt(low * high), align.AlignHCenter),
                    (high, align.AlignRight),
                ):
                    painter.drawText(below, side, shown(round(steps)))
