"""The loss seen from above."""

import math
from contextlib import suppress
from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QResizeEvent

from app.system.keyboard import as_printed
from app.widgets import theme
from app.widgets.images import image_of
from app.widgets.segments import clipped
from app.widgets.surface import strokes
from app.widgets.surface.canvas import Canvas
from app.widgets.surface.contours import contours
from app.widgets.surface.scale import DEEP, coloured, contour_colours
from app.widgets.surface.thinning import shares
from app.widgets.ticks import ticks
from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.numbers import shown
from compute.surfaces.grid import Bounds, Surface
from compute.surfaces.scene import checked_domain


def relief(heights: np.ndarray) -> QImage:
    """Colour by height, shaded a little as if lit from the top left."""
    rgba = coloured(heights)
    north, east = np.gradient(heights.clip(0, 1).astype(np.float32), *(1 / n for n in heights.shape))
    light = np.nan_to_num((east - north) / np.sqrt(9 + east * east + north * north))
    rgba[..., :3] = np.minimum(rgba[..., :3] * (0.985 + 0.055 * light)[..., None], 255)
    return image_of(rgba[::-1])


class _Traced:
    """What is worked out once for a surface and its scale, if it is drawn at all."""

    def __init__(self, heights: np.ndarray) -> None:
        self._heights = heights

    @cached_property
    def relief(self) -> QImage:
        return relief(self._heights)

    @cached_property
    def contours(self) -> tuple[np.ndarray, np.ndarray]:
        return contours(self._heights)


class ContourMap(Canvas):
    """It shows its surface's domain, and stays put, until `set_domain` gives it one to pan and zoom."""

    domain_changed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._domain: Bounds | None = None
        self._home: Bounds | None = None
        self._names: tuple[str, str] | None = None
        self._log = (False, False)
        self._image: tuple[np.ndarray, Bounds] | None = None
        self._ground: QImage | None = None
        self._frame: QRectF | None = None
        self._key = ""
        self.second_alone = False  # Whether a second surface's lines replace those of the first.
        self._traced: dict[tuple, _Traced] = {}
        self.setAccessibleName(_("Contour map"))
        self.setAccessibleDescription(
            as_printed(
                _("Arrows move the point, Enter picks the next, Ctrl+arrows pan, + and − zoom, 0 resets.")
            )
        )

    @property
    def domain(self) -> Bounds:
        return self._domain or super().domain

    def set_domain(self, domain: Bounds, home: Bounds | None = None) -> None:
        """Reset view goes to `home`, or else to the last domain that did not come from the user."""
        if domain != self._domain:
            self._domain = self._home = domain
            self.invalidate()
        self._home = home or self._home

    def set_axes(
        self, domain: Bounds, names: tuple[str, str], log: tuple[bool, bool] = (False, False)
    ) -> None:
        """For a map of something other than a surface. Along a log axis, coordinates are powers of ten."""
        self.set_domain(domain)
        if (names, log) != (self._names, self._log):
            self._names, self._log = names, log
            self.invalidate()

    def set_image(self, rgba: np.ndarray | None, domain: Bounds | None = None) -> None:
        """Covers the colours of height. Its pixels are samples laid out as a surface's values are."""
        if rgba is not None or self._image:
            self._image = None if rgba is None else (rgba, domain or self.domain)
            self.invalidate()

    def invalidate(self) -> None:
        self._ground = self._frame = None
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.invalidate()

    def frame(self) -> QRectF:
        if self._frame is None:
            px = theme.now.px
            widest = strokes.widest(self._ticks(1, self.height() - px(50)))
            room = QRectF(self.rect()).adjusted(px(32) + widest, px(8), -px(12), -px(42))
            choices = {"": self._fitted(room)}
            if self.surface and self._image is None:
                beside = px(32) + strokes.widest(self.scale.ticks(6))
                choices = {
                    "right": self._fitted(room.adjusted(0, 0, -beside, 0)),
                    "top": self._fitted(room.adjusted(0, px(24), 0, 0)),
                }
            # The colour key goes on the side that leaves the map larger.
            self._key, self._frame = max(choices.items(), key=lambda item: item[1].width() * item[1].height())
        return self._frame

    def _fitted(self, room: QRectF) -> QRectF:
        (x0, x1), (y0, y1) = self.domain
        aspect = (x1 - x0) / (y1 - y0)
        if self._names or not 0.5 <= aspect <= 2:  # Else keep right angles right.
            aspect = min(max(room.width() / max(room.height(), 1), 0.6), 2)
        width = max(min(room.width(), room.height() * aspect), 10)
        frame = QRectF(0, 0, width, width / aspect)
        frame.moveCenter(room.center())
        return QRectF(frame.toRect())

    def project(self, unit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        frame = self.frame()
        pixels = unit * (frame.width(), -frame.height()) + (frame.left(), frame.bottom())
        return pixels, np.ones(len(unit), dtype=bool)

    def pick(self, pixel: QPointF, clamped: bool) -> np.ndarray | None:
        if not (self.surface or self._names) or not (clamped or self.frame().contains(pixel)):
            return None
        return self._share(pixel).clip(0, 1)

    def slide(self, start: QPointF, end: QPointF) -> None:
        self._move_to((self._share(start) - self._share(end))[:, None] + (0, 1))

    def zoom(self, factor: float, about: QPointF) -> None:
        fixed = self._share(about).clip(0, 1)[:, None]
        self._move_to(fixed + ((0, 1) - fixed) / factor)

    def reset_view(self) -> None:
        if self._home:
            self._show(self._home)

    def is_home(self) -> bool:
        return self._domain == self._home

    def _share(self, pixel: QPointF) -> np.ndarray:
        frame = self.frame()
        return np.array(
            [(pixel.x() - frame.left()) / frame.width(), (frame.bottom() - pixel.y()) / frame.height()]
        )

    def _move_to(self, ends: np.ndarray) -> None:
        """`ends` holds the new range of each axis, as shares of the old."""
        if self._domain is None:
            return
        x, y = (
            tuple(round(low + share * (high - low), 5 - math.floor(math.log10(high - low))) for share in pair)
            for pair, (low, high) in zip(ends.tolist(), self._domain, strict=True)
        )
        with suppress(Refusal):  # At the limit of zoom, stay.
            self._show(checked_domain(((x[0], x[1]), (y[0], y[1]))))

    def _show(self, domain: Bounds) -> None:
        self._domain = domain
        self.invalidate()
        self.domain_changed.emit(domain)

    def draw_ground(self, painter: QPainter, live: bool) -> bool:
        if not (self.surface or self._names):
            return False
        if not live:
            self._draw_ground(painter)
            return True
        ratio = self.devicePixelRatioF()
        if self._ground is None or self._ground.devicePixelRatio() != ratio:
            self._ground = QImage(self.size() * ratio, QImage.Format.Format_RGB32)
            self._ground.setDevicePixelRatio(ratio)
            self._ground.fill(QColor(theme.now.paper))
            with QPainter(self._ground) as cache:
                cache.setRenderHints(painter.renderHints())
                self._draw_ground(cache)
        painter.drawImage(0, 0, self._ground)
        return True

    def _draw_ground(self, painter: QPainter) -> None:
        frame = self.frame()
        painter.fillRect(frame, QColor(theme.now.panel))
        if self.surface:
            if np.isnan(self.surface.values).any():
                painter.fillRect(frame, QBrush(QColor(theme.now.border), Qt.BrushStyle.BDiagPattern))
            self._draw_samples(painter, self._trace(self.surface).relief, self.surface.domain)
        if self._image:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
            self._draw_samples(painter, image_of(self._image[0][::-1]), self._image[1])
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        if self.surface and not (self.second and self.second_alone):
            segments, heights = self._lines(self.surface)
            deep = (heights < DEEP) & (self._image is None)
            for chosen, colour in zip((deep, ~deep), contour_colours(), strict=True):
                strokes.lines(painter, segments[chosen], strokes.pen(colour, 1.1))
        if self.second:
            stroke = strokes.pen(strokes.faded(self.second_colour, 0.6), 1.3)
            strokes.lines(painter, self._lines(self.second)[0], stroke)
        self._traced = {
            key: value for key, value in self._traced.items() if key[0] in (self.surface, self.second)
        }
        self._draw_axes(painter)
        if self._key:
            self._draw_key(painter)

    def _trace(self, surface: Surface) -> _Traced:
        if (surface, self.scale) not in self._traced:
            self._traced[surface, self.scale] = _Traced(self.scale(surface.values))
        return self._traced[surface, self.scale]

    def _lines(self, surface: Surface) -> tuple[np.ndarray, np.ndarray]:
        segments, heights = self._trace(surface).contours
        if surface.domain != self.domain:
            first, last = shares(np.transpose(surface.domain), self.domain)
            segments, inside = clipped(first + segments * (last - first))
            heights = heights[inside]
        return self.project(segments.reshape(-1, 2))[0].reshape(-1, 2, 2), heights

    def _draw_samples(self, painter: QPainter, image: QImage, domain: Bounds) -> None:
        """The outermost samples lie on the domain's edges, so half of each is cut off."""
        whole = QRectF(
            *(QPointF(*corner) for corner in self.project(shares(np.transpose(domain), self.domain))[0])
        )
        whole = whole.normalized()
        part = whole.intersected(self.frame())
        if not part.isEmpty():
            across, down = (image.width() - 1) / whole.width(), (image.height() - 1) / whole.height()
            offset = part.topLeft() - whole.topLeft()
            source = QRectF(
                0.5 + offset.x() * across,
                0.5 + offset.y() * down,
                part.width() * across,
                part.height() * down,
            )
            painter.drawImage(part, image, source)

    def _ticks(self, axis: int, length: float) -> list[tuple[float, str]]:
        low, high = self.domain[axis]
        most = int(length / theme.now.px(45 if axis else 52))
        found = ticks(low, high, most)
        if self._log[axis]:
            powers = [at for at, _text in ticks(low, high, min(most, int(high - low))) if at == round(at)]
            places = powers if len(powers) > 1 else [at for at, _text in found]
            found = [(at, shown(10.0 ** min(at, 300), 3)) for at in places]
        return [((at - low) / (high - low), text) for at, text in found]

    def _draw_axes(self, painter: QPainter) -> None:
        frame, px = self.frame(), theme.now.px
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(strokes.pen(theme.now.faint, 1))
        painter.drawRect(frame.adjusted(-0.5, -0.5, 0.5, 0.5))
        painter.setPen(strokes.pen(theme.now.muted, 1))
        painter.setFont(theme.now.font(13))
        left, reached = frame.left(), -math.inf
        for share, text in self._ticks(0, frame.width()):
            at = QPointF(frame.left() + share * frame.width(), frame.bottom())
            painter.drawLine(at, at + QPointF(0, px(4)))
            if at.x() - strokes.text_box(painter, text).width() / 2 > reached + px(8):
                reached = strokes.text(painter, at + QPointF(0, px(5)), text, 1j).right()
        for share, text in self._ticks(1, frame.height()):
            at = QPointF(frame.left(), frame.bottom() - share * frame.height())
            painter.drawLine(at, at - QPointF(px(4), 0))
            left = min(left, strokes.text(painter, at - QPointF(px(7), 0), text, -1).left())
        across, up = self._names or (self.surface.variables if self.surface else ("", ""))
        painter.setPen(QColor(theme.now.ink))
        painter.setFont(theme.now.font(15))
        strokes.text(painter, QPointF(frame.center().x(), frame.bottom() + px(22)), across, 1j)
        at = QPointF(max(left - px(14), px(11)), frame.center().y())
        if len(up) > 2:
            strokes.upright_text(painter, at, up, self.height())
        else:
            strokes.text(painter, at, up, 0)

    def _draw_key(self, painter: QPainter) -> None:
        frame, px, title = self.frame(), theme.now.px, self.scale.title()
        heights = np.linspace(0, 1, 64)[:, None].repeat(2, axis=1)
        painter.setPen(QColor(theme.now.muted))
        painter.setFont(theme.now.font(13))
        if self._key == "right":
            bar = QRectF(frame.right() + px(8), frame.top(), px(9), frame.height())
            painter.drawImage(bar, image_of(coloured(heights[::-1])))
            right, reached = bar.right(), math.inf
            for height, text in self.scale.ticks(min(6, int(bar.height() / px(50)))):
                at = QPointF(bar.right() + px(4), bar.bottom() - max(height, 0) * bar.height())
                if strokes.beside(at, strokes.text_box(painter, text), 1).bottom() <= reached:
                    box = strokes.text(painter, at, text, 1)
                    right, reached = max(right, box.right()), box.top()
            strokes.upright_text(painter, QPointF(right + px(11), bar.center().y()), title, self.height())
            return
        start = min(frame.left(), max(frame.right() - px(340), px(4)))
        left = strokes.text(painter, QPointF(start, frame.top() - px(15)), title, 1).right() + px(12)
        bar = QRectF(left, frame.top() - px(14), frame.right() - left, px(8))
        if bar.width() >= px(50):
            painter.drawImage(bar, image_of(coloured(heights.T)))
            reached = left - px(14)
            for height, text in self.scale.ticks(min(6, int(bar.width() / px(45)))):
                at = QPointF(bar.left() + max(height, 0) * bar.width(), bar.top())
                box = strokes.beside(at, strokes.text_box(painter, text), -1j)
                if box.left() > reached + px(6) and box.right() <= self.width():
                    reached = strokes.text(painter, at, text, -1j).right()
