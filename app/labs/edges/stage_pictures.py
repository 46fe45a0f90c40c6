"""One picture at one stage of the edge detector, large, beside all six stages, small."""

import numpy as np
from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.labs.edges.gallery import Picture, paint_label
from app.widgets import theme
from compute.core.i18n import _
from compute.labs.edges.facts import STAGES
from compute.labs.edges.results import Specimen


def _painted(*layers: tuple[np.ndarray, str]) -> np.ndarray:
    """Colours laid on the paper, each as strongly as its layer says."""
    pixels = np.array(QColor(theme.now.paper).getRgb()[:3], np.float32)  # type: ignore[index]
    shades = np.linspace(0, 1, 256, dtype=np.float32)[:, None]
    palette, index = [], np.zeros(layers[0][0].shape, np.intp)
    for number, (strength, colour) in enumerate(layers):
        palette.append(pixels + shades * (QColor(colour).getRgb()[:3] - pixels))  # type: ignore[index]
        index = np.where(strength > 0, 256 * number + (255 * strength).astype(np.intp), index)
    return np.concatenate(palette).astype(np.uint8).take(index, axis=0)


def _pictures(specimen: Specimen) -> list[Picture]:
    steps, look = specimen.stages, theme.now
    if steps is None or specimen.pixels is None:
        return []
    gradient = np.minimum(steps.gradient / max(float(steps.gradient.max()), 1e-6) * 1.3, 1)
    arrays = (
        specimen.pixels,
        np.dstack([steps.grey] * 3),
        np.dstack([steps.blurred] * 3),
        _painted((gradient, look.ink)),
        _painted((steps.weak, look.backward), (steps.strong, look.ink)),
        _painted((steps.edges, look.ink)),
    )
    return [Picture(pixels) for pixels in arrays]


class StagePictures(QWidget):
    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.pictures: list[Picture] = []
        self._specimen: Specimen | None = None
        self._stage, self._last = 0, 0

    def show_stage(self, specimen: Specimen, stage: int, last: int) -> None:
        """Stages after `last` are left blank."""
        if specimen is not self._specimen:
            self.pictures = _pictures(specimen)
        elif (stage, last) == (self._stage, self._last):
            return
        self._specimen, self._stage, self._last = specimen, stage, last
        self.update()

    def places(self) -> tuple[QRect, list[QRect]]:
        """The small pictures stand in two columns on the left, or in a row below, whichever leaves more."""
        px, width, height = theme.now.px, self.width(), self.height()
        gap, words = px(8), px(21)
        small = max(1, min(height // 3 - words, width // 6))
        large = max(1, min(height - 2, width - 2 * (small + gap) - gap))
        tiny = max(1, min(width // 6 - gap, height // 5))
        tall = max(1, min(width - 2, height - tiny - words - gap))
        if tall > large:
            left = (width - 6 * (tiny + gap) + gap) // 2
            row = [QRect(left + stage * (tiny + gap), tall + gap, tiny, tiny) for stage in range(6)]
            return QRect((width - tall) // 2, 1, tall, tall), row
        left, top = (width - large - 2 * (small + gap) - gap) // 2 + 2, (height - large) // 2
        pitch = max(small + words, (large - small - words) // 2)
        grid = [
            QRect(left + stage % 2 * (small + gap), top + 1 + stage // 2 * pitch, small, small)
            for stage in range(6)
        ]
        return QRect(left + 2 * small + 3 * gap - 4, top, large, large), grid

    def paintEvent(self, _event: QPaintEvent) -> None:
        look, px = theme.now, theme.now.px
        with QPainter(self) as painter:
            if not self.pictures:
                painter.setFont(look.font(17))
                painter.setPen(QColor(look.muted))
                text = _("These data are only counts. Drop a picture on the window to see its edges counted.")
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, text)
                return
            large, small = self.places()
            self.pictures[self._stage].paint(painter, large)
            painter.setPen(look.pen(look.border, 1))
            painter.drawRect(large)
            for stage, box in enumerate(small):
                current = stage == self._stage
                if stage <= self._last:
                    self.pictures[stage].paint(painter, box)
                painter.setPen(look.pen(look.accent, 3) if current else look.pen(look.border, 1))
                painter.drawRect(box)
                under = QRect(box.left() - px(4), box.bottom() + px(2), box.width() + px(8), px(19))
                paint_label(painter, under, _(STAGES[stage]), look.accent if current else look.ink, 14)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        for stage, box in enumerate(self.places()[1]):
            if box.contains(event.position().toPoint()):
                self.chosen.emit(stage)
