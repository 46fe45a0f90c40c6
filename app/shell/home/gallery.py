"""A card for each view: its thumbnail, and the question that it answers."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from app.shell.guide.views import THUMBNAIL_SIZE, ViewHelp
from app.widgets import theme
from app.widgets.text.labels import FittedText
from compute.core.i18n import _

LEAST_WIDTH, GAP, PADDING = 200, 12, 8


class ViewCard(QPushButton):
    def __init__(self, entry: ViewHelp, parent: QWidget) -> None:
        super().__init__(parent, autoDefault=True)
        self.entry = entry
        self.setAccessibleName(_(entry.ask))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._question, self._title = FittedText(14, lines=3), FittedText(13, 1, theme.now.accent)
        for words, text in ((self._question, entry.ask), (self._title, entry.title)):
            words.setParent(self)
            words.set_text(_(text))

    @cached_property
    def thumbnail(self) -> QImage:
        """Read when the card first comes in sight."""
        return QImage(str(self.entry.thumbnail))

    def lay_out(self, width: int) -> None:
        padding = theme.now.px(PADDING)
        inner = width - 2 * padding
        self._picture_size = QSize(inner, inner * THUMBNAIL_SIZE[1] // THUMBNAIL_SIZE[0])
        top = self._picture_size.height() + 2 * padding
        for words in (self._title, self._question):
            words.setGeometry(padding, top, inner, words.sizeHint().height())
            top += words.height()
        self.resize(width, top + padding // 2)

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
        self.cards = [ViewCard(entry, self) for entry in entries]
        for card in self.cards:
            card.clicked.connect(partial(open_view, card.entry.lab, card.entry.view))
        self._arrange()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        gap = theme.now.px(GAP)
        columns = max(1, (self.width() + gap) // (theme.now.px(LEAST_WIDTH) + gap))
        pitch = (self.width() + gap) // columns
        for number, card in enumerate(self.cards):
            card.lay_out(pitch - gap)
            card.move(number % columns * pitch, number // columns * (card.height() + gap))
        self.setFixedHeight(self.cards[-1].geometry().bottom() + 1)
