"""A card for each view: its thumbnail, and the question that it answers."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QVBoxLayout, QWidget

from app.shell.guide.views import THUMBNAIL_SIZE, ViewHelp
from app.shell.parts import Tile, words
from app.widgets import theme
from compute.core.i18n import _

LEAST_WIDTH, GAP, PADDING = 200, 12, 8


class ViewCard(Tile):
    def __init__(self, entry: ViewHelp, run: Callable[[], object]) -> None:
        super().__init__(_(entry.ask), run)
        self.entry = entry
        self._column = QVBoxLayout(self)
        self._column.setSpacing(theme.now.px(2))
        self._column.addWidget(words(_(entry.title), 13, theme.now.accent))
        self._column.addWidget(words(_(entry.ask), 14))
        self._column.addStretch()

    @cached_property
    def thumbnail(self) -> QImage:
        """Read when the card first comes in sight."""
        return QImage(str(self.entry.thumbnail))

    def lay_out(self, width: int) -> int:
        """Returns the height that it needs."""
        padding = theme.now.px(PADDING)
        inner = width - 2 * padding
        self._picture_size = QSize(inner, inner * THUMBNAIL_SIZE[1] // THUMBNAIL_SIZE[0])
        self._column.setContentsMargins(padding, self._picture_size.height() + 2 * padding, padding, padding)
        return self._column.totalHeightForWidth(width)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        padding, size = theme.now.px(PADDING), self._picture_size
        # The painter's own scaling drops pixels, and with them the thin lines.
        scaled = self.thumbnail.scaled(
            size * self.devicePixelRatioF(), mode=Qt.TransformationMode.SmoothTransformation
        )
        with QPainter(self) as painter:
            painter.drawImage(QRectF(padding, padding, size.width(), size.height()), scaled)


class Shelf(QWidget):
    """The cards of one tab, in as many columns as fit."""

    def __init__(self, entries: Sequence[ViewHelp], open_view: Callable[[str, str], object]) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.cards = [ViewCard(entry, partial(open_view, entry.lab, entry.view)) for entry in entries]
        for card in self.cards:
            card.setParent(self)
        self._arrange()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        gap = theme.now.px(GAP)
        columns = max(1, (self.width() + gap) // (theme.now.px(LEAST_WIDTH) + gap))
        pitch = (self.width() + gap) // columns
        height = max(card.lay_out(pitch - gap) for card in self.cards)
        for number, card in enumerate(self.cards):
            card.setGeometry(
                number % columns * pitch, number // columns * (height + gap), pitch - gap, height
            )
        self.setFixedHeight(self.cards[-1].geometry().bottom() + 1)
