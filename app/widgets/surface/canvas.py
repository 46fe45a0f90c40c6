"""What the contour map and the 3D view share: overlays, handles, the keyboard and export."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QMargins, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QToolButton, QWidget

from app.widgets import theme
from app.widgets.surface import strokes
from app.widgets.surface.overlay_painter import OverlayPainter
from app.widgets.surface.overlays import Curve, Handle, Overlay, Place, Trail, likeness
from app.widgets.surface.scale import HeightScale
from app.widgets.surface.thinning import Thinner, shares
from compute.core.i18n import _
from compute.core.numbers import shown, shown_pair
from compute.surfaces.grid import Bounds, Point, Surface
from compute.surfaces.scene import Height

ARROWS: dict[int, Point] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}
ZOOMS: dict[int, float] = {Qt.Key.Key_Plus: 1.25, Qt.Key.Key_Equal: 1.25, Qt.Key.Key_Minus: 0.8}
KEYS = {*ARROWS, *ZOOMS, Qt.Key.Key_0, Qt.Key.Key_Return, Qt.Key.Key_Enter}
SMOOTH = QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform


class Canvas(QWidget):
    dragged = Signal(str, float, float)

    def __init__(self) -> None:
        super().__init__()
        self.click_moves = ""  # The handle that jumps to a click.
        self.axis_labels: list[QRectF] = []  # Those inside the frame, which other labels keep off.
        self.surface: Surface | None = None
        self.scale = HeightScale()
        self.second: Surface | None = None
        self.second_colour = theme.now.accent
        self.layers: dict[str, list[Overlay]] = {}
        self.thinned = Thinner()
        self.kept_lines: tuple[list[Any], QImage | None] = ([], None)
        self._looks: dict[str, list[list[object]]] = {}
        self.scale_of: Surface | None = None
        self._height: Height = "auto"
        self._active = ""
        self._keyboard = False
        self._hover: Point | None = None
        self._pressed: QPointF | None = None
        self._grip: QPointF | None = None  # From the pointer to the handle that it holds.
        self._moved = False
        self.reset_button = QToolButton(self)
        self.reset_button.setProperty("tool", True)
        self.reset_button.setText(_("Reset view"))
        self.reset_button.setFont(theme.now.font(13))
        self.reset_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.reset_button.setCursor(Qt.CursorShape.ArrowCursor)
        self.reset_button.clicked.connect(self._reset)
        self.reset_button.hide()
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(theme.now.px(120), theme.now.px(100))

    def set_surface(
        self, surface: Surface | None, height: Height = "auto", scale_of: Surface | None = None
    ) -> None:
        """`scale_of` lends its heights and colours, so that they hold still while `surface` changes."""
        model = scale_of or surface
        if surface is self.surface and (model, height) == (self.scale_of, self._height):
            return
        if model and (model, height) != (self.scale_of, self._height):
            self.scale = HeightScale.fitted(model.values, height)
        self.surface, self.scale_of, self._height = surface, model, height
        self.invalidate()

    def set_second(self, surface: Surface | None, colour: str = "") -> None:
        colour = colour or theme.now.accent
        if (surface, colour) != (self.second, self.second_colour):
            self.second, self.second_colour = surface, colour
            self.invalidate()

    def set_overlays(self, name: str, overlays: Iterable[Overlay]) -> None:
        """Replaces one layer. Layers lie in the order in which they were first set."""
        layer = list(overlays)
        looks = [likeness(overlay) for overlay in layer]
        if looks != self._looks.get(name):
            self.layers[name], self._looks[name] = layer, looks
            self.thinned.keep_only([item.points for item in self.overlays(Trail | Curve)])
            self.update()

    def overlays(self, kind: Any) -> list[Any]:
        return [item for layer in self.layers.values() for item in layer if isinstance(item, kind)]

    def to_pixel(self, point: Place) -> QPointF:
        return QPointF(*self.project(shares(np.array([point]), self.domain))[0][0])

    def place_pixel(self, x: float, y: float) -> QPointF:
        return self.to_pixel((x, y))

    def from_pixel(self, pixel: QPointF, clamped: bool = False) -> Point | None:
        unit = self.pick(pixel, clamped)
        return None if unit is None else self._tidy(unit)

    def draw(self, painter: QPainter, live: bool = False) -> None:
        """Paints in the widget's coordinates. Unless `live`, at full quality however long that takes."""
        painter.save()
        # At 150% the widget's edge may fall inside a pixel, which must be filled too.
        painter.fillRect(self.rect().marginsAdded(QMargins() + int(live)), QColor(theme.now.paper))
        painter.setRenderHints(SMOOTH)
        if self.draw_ground(painter, live):
            OverlayPainter(self, painter, live).draw(self._handle() if live and self._steering() else None)
        painter.restore()

    def prepare(self) -> None:
        """Draw the ground ahead of the first painting, which has every other panel to paint as well."""
        if not self.window().testAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen):
            with QPainter(_nowhere := QImage(1, 1, QImage.Format.Format_RGB32)) as painter:
                painter.setRenderHints(SMOOTH)
                self.draw_ground(painter, live=True)

    # What each kind of view supplies. Places are shares of the domain, 0 to 1.

    @property
    def domain(self) -> Bounds:
        return self.surface.domain if self.surface else ((0, 1), (0, 1))

    def frame(self) -> QRectF:
        """The part of the widget that the picture may use."""
        raise NotImplementedError

    def invalidate(self) -> None:
        """What lies under the overlays has changed."""
        raise NotImplementedError

    def draw_ground(self, painter: QPainter, live: bool) -> bool:
        """False while there is nothing to draw on."""
        raise NotImplementedError

    def project(self, unit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Pixels for (n, 2) places, and which of them are in sight."""
        raise NotImplementedError

    def draped(self, segments: np.ndarray) -> np.ndarray:
        """The segments in pieces short enough to follow the ground."""
        return segments

    def pick(self, pixel: QPointF, clamped: bool) -> np.ndarray | None:
        raise NotImplementedError

    def slide(self, start: QPointF, end: QPointF) -> None:
        """The pointer has dragged the ground."""
        raise NotImplementedError

    def zoom(self, factor: float, about: QPointF) -> None:
        raise NotImplementedError

    def reset_view(self) -> None:
        raise NotImplementedError

    def is_home(self) -> bool:
        raise NotImplementedError

    # Events.

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            # `render` may send this painter to a file or a larger picture, too fine for the cache.
            plain = painter.deviceTransform().m11() == self.devicePixelRatioF()
            on_screen = not self.window().testAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
            live = strokes.is_raster(painter) and plain and on_screen
            self.draw(painter, live)
            if not live:
                return
            if self._hover and self.surface and self.underMouse():
                painter.setFont(theme.now.font(13))
                loss = shown(float(self.surface.value_at(*self._hover)), 3)
                words = f"{shown_pair(self._hover)}   L ≈ {loss}"
                box = strokes.tag_box(painter, words)
                box.moveBottomRight(self.frame().bottomRight() - QPointF(4, 4))
                strokes.tag(painter, box, words, theme.now.ink)
            if self._steering():
                painter.setPen(strokes.pen(theme.now.accent, 2))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(self.frame().adjusted(1, 1, -1, -1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            event.ignore()
            return
        self._pressed, self._moved, self._keyboard, self._hover = event.position(), False, False, None
        if handle := self._handle_at(event.position()):
            self._active, self._grip = handle.name, self.to_pixel(handle.at) - event.position()
        self.setCursor(Qt.CursorShape.ClosedHandCursor)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        if self._pressed is None:
            self._hover = self.from_pixel(at)
            self._show_cursor(at)
            self.update()
        elif self._moved or (at - self._pressed).manhattanLength() > 3:
            self._moved = True
            if self._grip is None:
                self.slide(self._pressed, at)
            elif point := self.from_pixel(at + self._grip, clamped=True):
                self.dragged.emit(self._active, *point)
            self._pressed = at

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None or event.button() != Qt.MouseButton.LeftButton:
            return
        held, self._pressed, self._grip = self._grip is not None, None, None
        if self.click_moves and not self._moved and not held and (point := self.from_pixel(event.position())):
            self._active = self.click_moves
            self.dragged.emit(self.click_moves, *point)
        self._show_cursor(event.position())

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(1.2 ** min(max(event.angleDelta().y() / 120, -5), 5), event.position())
        self._show_cursor(event.position())

    def event(self, event: QEvent) -> bool:
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.ShortcutOverride
            and self._wants(event)
        ):
            event.accept()
            return True
        if event.type() == QEvent.Type.Leave:
            self._hover = None
            self.reset_button.hide()
            self.update()
        if event.type() == QEvent.Type.FocusIn:
            self._keyboard = event.reason() in (  # type: ignore[attr-defined]
                Qt.FocusReason.TabFocusReason,
                Qt.FocusReason.BacktabFocusReason,
            )
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if not self._wants(event):
            event.ignore()
            return
        key, handle, self._keyboard = event.key(), self._handle(), True
        if key in ARROWS and handle and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            step = 0.002 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 0.02
            unit = (shares(np.array(handle.at), self.domain) + step * np.array(ARROWS[key])).clip(0, 1)
            moved = np.where(ARROWS[key], self._tidy(unit), handle.at)
            self.dragged.emit(handle.name, *moved.tolist())
        elif key in ARROWS:
            centre = self.frame().center()
            self.slide(centre, centre + QPointF(-ARROWS[key][0], ARROWS[key][1]) * theme.now.px(24))
        elif key in ZOOMS:
            self.zoom(ZOOMS[key], self.frame().center())
        elif key == Qt.Key.Key_0:
            self.reset_view()
        elif handle:
            handles = self.overlays(Handle)
            self._active = handles[(handles.index(handle) + 1) % len(handles)].name
        self.update()

    @staticmethod
    def _wants(event: QKeyEvent) -> bool:
        """Ctrl with +, − and 0 sets the window's text size."""
        control = event.modifiers() & Qt.KeyboardModifier.ControlModifier
        return event.key() in (ARROWS if control else KEYS)

    def _steering(self) -> bool:
        return self._keyboard and self.hasFocus()

    def _reset(self) -> None:
        self.reset_view()
        self.reset_button.hide()

    def _handle(self) -> Handle | None:
        handles = self.overlays(Handle)
        return next(
            (handle for handle in handles if handle.name == self._active), handles[0] if handles else None
        )

    def _handle_at(self, pixel: QPointF) -> Handle | None:
        def distance(handle: Handle) -> float:
            return math.hypot(*(self.to_pixel(handle.at) - pixel).toTuple())

        near = [handle for handle in self.overlays(Handle) if distance(handle) <= theme.now.px(16)]
        return min(near, key=distance, default=None)

    def _show_cursor(self, at: QPointF) -> None:
        ground = (
            Qt.CursorShape.CrossCursor if self.click_moves and self._hover else Qt.CursorShape.ArrowCursor
        )
        self.setCursor(Qt.CursorShape.OpenHandCursor if self._handle_at(at) else ground)
        self.reset_button.adjustSize()
        corner = self.frame().topRight().toPoint()
        self.reset_button.move(corner.x() - self.reset_button.width() - 4, corner.y() + 4)
        self.reset_button.setVisible(not self.is_home())

    def _tidy(self, unit: np.ndarray) -> Point:
        """A place rounded to about a pixel, so that it reads well in a field or a file."""
        x, y = (
            round(low + float(share) * (high - low), 3 - math.floor(math.log10(high - low))) + 0.0
            for share, (low, high) in zip(unit, self.domain, strict=True)
        )
        return x, y
