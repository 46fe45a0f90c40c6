"""Grids of small pictures: decision boundaries, misclassified examples, and the first layer's neurons."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.widgets import theme
from app.widgets.images import image_of
from app.widgets.surface import strokes
from app.widgets.surface.regions import channels, class_colour, regions, washed
from compute.labs.networks.results import Fit

Array = np.ndarray


def grey_picture(values: Array) -> QImage:
    return image_of(washed((values - values.min()) / (np.ptp(values) or 1), channels(theme.now.ink)))


@np.errstate(all="ignore")
def signed_picture(values: Array) -> QImage:
    colours = np.where(values[..., None] > 0, channels(theme.now.forward), channels(theme.now.backward))
    return image_of(washed(abs(values) / abs(values).max(), colours))


class Cell(NamedTuple):
    image: QImage | None
    lines: tuple[tuple[str, str], ...] = ()  # Texts under it, with their colours.


class PictureGrid(QWidget):
    """As many rows as make the pictures largest. With `least`, those that would be smaller are left out."""

    def __init__(self, size: float = 14, least: float = 0) -> None:
        super().__init__()
        self.cells: Sequence[Cell] = ()
        self._size, self._least = size, theme.now.px(least) if least else 0

    def show_cells(self, cells: Sequence[Cell]) -> None:
        self.cells = cells
        self.setAccessibleDescription("\n".join(" ".join(text for text, _ in cell.lines) for cell in cells))
        self.update()

    def boxes(self) -> list[QRectF]:
        if not self.cells:
            return []
        gap, image = theme.now.px(8 if self.cells[0].lines else 3), self.cells[0].image
        below = len(self.cells[0].lines) * theme.now.px(self._size + 4)
        aspect = max(image.height() / image.width(), 0.12) if image else 1

        def side(count: int, columns: int) -> float:
            rows = math.ceil(count / columns)
            return min(
                (self.width() + gap) / columns - gap, ((self.height() + gap) / rows - gap - below) / aspect
            )

        for count in range(len(self.cells), 0, -1):
            columns = max(range(1, count + 1), key=lambda columns: (side(count, columns), columns))
            if (width := max(1.0, side(count, columns) - 1)) >= self._least:
                break
        pitch = self.width() / columns if below else width + gap
        left = (self.width() - pitch * columns + pitch - width) / 2
        places = (divmod(index, columns) for index in range(count))
        return [
            QRectF(left + column * pitch, row * (width * aspect + below + gap), width, width * aspect)
            for row, column in places
        ]

    def paint_cell(self, painter: QPainter, index: int, box: QRectF) -> None:
        if (image := self.cells[index].image) is not None:
            painter.drawImage(box, image)

    def paintEvent(self, _event: QPaintEvent) -> None:
        look, boxes = theme.now, self.boxes()
        room = (
            boxes[1].left() - boxes[0].left()
            if boxes[1:] and boxes[1].left() > boxes[0].left()
            else self.width()
        )
        with QPainter(self) as painter:
            painter.setFont(look.font(self._size))
            for index, (cell, box) in enumerate(zip(self.cells, boxes, strict=False)):
                painter.save()
                painter.setClipRect(box)
                self.paint_cell(painter, index, box)
                painter.restore()
                painter.setPen(look.pen(look.border, 1))
                painter.drawRect(box)
                for row, (text, colour) in enumerate(cell.lines):
                    height = look.px(self._size + 4)
                    line = QRectF(box.center().x() - room / 2, box.bottom() + row * height, room, height)
                    painter.setPen(QColor(colour))
                    short = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(room) - 2)
                    painter.drawText(line, Qt.AlignmentFlag.AlignCenter, short)


class FitGrid(PictureGrid):
    """Each network's boundary over two inputs, or its curve over one, with its training examples."""

    clicked = Signal(float, float)

    def __init__(self) -> None:
        super().__init__(15)
        self.fits: Sequence[Fit] = ()
        self._drawn: list[tuple[QImage | None, Array]] = []

    def show_fits(self, fits: Sequence[Fit], texts: Sequence[tuple[tuple[str, str], ...]]) -> None:
        if list(map(id, fits)) != list(map(id, self.fits)):
            self.fits, self._drawn = fits, [self._prepared(fit) for fit in fits]
        self.show_cells(
            [Cell(image, lines) for (image, _segments), lines in zip(self._drawn, texts, strict=True)]
        )

    def _window(self, fit: Fit) -> Array:
        if len(fit.window) == 2:
            return np.array(fit.window)
        margin = np.ptp(fit.values) / 4 or 1
        return np.array([fit.window[0], (fit.values.min() - margin, fit.values.max() + margin)])

    def _prepared(self, fit: Fit) -> tuple[QImage | None, Array]:
        """Its colours, and its lines in shares of the picture."""
        if len(fit.window) == 1:
            (low, high), outputs = self._window(fit)[1], fit.outputs
            y = outputs.argmax(axis=1) if outputs.shape[1] > 1 else np.nan_to_num(outputs[:, 0])
            points = np.column_stack([np.linspace(0, 1, len(y)), ((y - low) / (high - low)).clip(-9, 9)])
            return None, np.stack([points[:-1], points[1:]], axis=1)
        side = math.isqrt(len(fit.outputs))
        pixels, segments = regions(fit.outputs.T.reshape(-1, side, side) / 8)
        return image_of(pixels[::-1]), segments

    def paint_cell(self, painter: QPainter, index: int, box: QRectF) -> None:
        look, fit = theme.now, self.fits[index]
        painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        super().paint_cell(painter, index, box)
        corner, extent = np.array([box.left(), box.bottom()]), np.array([box.width(), -box.height()])
        window, is_plane = self._window(fit), len(fit.window) == 2
        places = fit.inputs if is_plane else np.column_stack([fit.inputs, fit.values])
        pixels = corner + extent * (places - window[:, 0]) / np.ptp(window, axis=1)
        size = min(7.0, max(2.5, 0.3 * box.width() / look.scale / math.sqrt(len(pixels))))
        for number in np.unique(fit.values).astype(int).tolist() if is_plane else [0]:
            pen = look.pen(
                class_colour(number) if is_plane else look.muted, size * (0.9 if number % 2 else 1)
            )
            pen.setCapStyle(Qt.PenCapStyle.SquareCap if number % 2 else Qt.PenCapStyle.RoundCap)
            strokes.dots(painter, pixels[fit.values == number] if is_plane else pixels, pen)
        strokes.lines(painter, corner + extent * self._drawn[index][1], strokes.pen(look.ink, 2))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        for fit, box in zip(self.fits, self.boxes(), strict=False):
            if event.button() == Qt.MouseButton.LeftButton and box.contains(at):
                shares = (at.x() - box.left()) / box.width(), (box.bottom() - at.y()) / box.height()
                window = self._window(fit)
                self.clicked.emit(*(window[:, 0] + shares * np.ptp(window, axis=1)).round(3).tolist())
                return
        super().mousePressEvent(event)
