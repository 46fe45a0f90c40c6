"""Paragraphs and displayed equations, in the middle of their room and in the largest type that fits."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.widgets import theme
from app.widgets.text.equation import Tex
from app.widgets.text.prose import MATH_SCALE, formula_source, paint_prose, prose_height, prose_width
from compute.core.i18n import _

LARGEST = 44
LEAST_PIXELS = 8  # Fonts are hinted too coarsely below this, so the whole is scaled down instead.
MARGIN = 12
GAP = 0.55  # Between blocks, as a share of the size of type.
_DISPLAYED = re.compile(
    r"(\$\$.+?\$\$|(?<!\\)\\\[.+?\\\]|\\begin\{(?:align|equation)\*?\}.+?\\end\{(?:align|equation)\*?\})",
    re.DOTALL,
)


class Block(NamedTuple):
    text: str
    displayed: bool = False

    def size(self, pixels: int, width: float) -> QSizeF:
        if self.displayed:
            return Tex(self.text).box(pixels * MATH_SCALE).size()
        return QSizeF(prose_width(self.text, pixels, width), prose_height(self.text, pixels, width))


def blocks_of(text: str) -> Iterator[Block]:
    """An equation that cannot be set is shown as it was typed."""
    for index, part in enumerate(_DISPLAYED.split(text)):
        latex = part if part.startswith("\\begin") else part[2:-2]
        latex = re.sub(r"\\(begin|end)\{equation\*?\}", "", latex)
        if index % 2 and (source := formula_source(" ".join(latex.split()))):
            yield Block(source, displayed=True)
        else:
            yield from (Block(each.strip()) for each in re.split(r"\n\s*\n", part) if each.strip())


def as_prose(text: str) -> str:
    """For a plain block of text, which gives each equation a line but does not centre it."""
    return "\n".join(f"${block.text}$" if block.displayed else block.text for block in blocks_of(text))


class Layout(NamedTuple):
    pixels: int
    boxes: list[QRectF]  # One for each block, before the scale.
    scale: float


class Writing(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._text = ""
        self.blocks: list[Block] = []
        self.setAccessibleName(_("Text"))

    def set_text(self, text: str) -> None:
        if text != self._text:
            self._text, self.blocks = text, list(blocks_of(text))
            self.setAccessibleDescription(text)
            self.update()

    def _room(self) -> QSizeF:
        return (QSizeF(self.size()) - QSizeF(2, 2) * theme.now.px(MARGIN)).expandedTo(QSizeF(1, 1))

    def _laid_out(self, pixels: int) -> Layout:
        """Paragraphs share a left edge, and each equation is centred."""
        room = self._room()
        sizes = [block.size(pixels, room.width()) for block in self.blocks]
        width = max([1.0, *(size.width() for size in sizes)])
        height = max(1.0, sum(size.height() + GAP * pixels for size in sizes) - GAP * pixels)
        scale = min(1.0, room.width() / width, room.height() / height)
        middle, y, boxes = self.width() / scale / 2, (self.height() / scale - height) / 2, []
        for block, size in zip(self.blocks, sizes, strict=True):
            boxes.append(QRectF(QPointF(middle - (size.width() if block.displayed else width) / 2, y), size))
            y += size.height() + GAP * pixels
        return Layout(pixels, boxes, scale)

    def fitted(self) -> Layout:
        sizes = range(theme.now.px(LARGEST), LEAST_PIXELS, -1)
        too_large = bisect_left(sizes, True, key=lambda pixels: self._laid_out(pixels).scale == 1)
        return self._laid_out(sizes.start - too_large)

    def paintEvent(self, _event: QPaintEvent) -> None:
        (pixels, boxes, scale), width = self.fitted(), self._room().width()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.scale(scale, scale)
            for block, box in zip(self.blocks, boxes, strict=True):
                if block.displayed:
                    formula, size = Tex(block.text), pixels * MATH_SCALE
                    formula.paint(painter, box.topLeft() - formula.box(size).topLeft(), size)
                else:
                    paint_prose(painter, block.text, box.topLeft(), pixels, width, theme.now.ink)
