"""The text and the picture, side by side if there are both."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.labs.board.writing import Writing
from app.view.inspector import Inspector
from app.view.stage import Stage
from app.view.view import View
from compute.core.i18n import N_, _
from compute.labs.board.facts import BoardReadout
from compute.labs.board.scene import PICTURE, BoardScene


class Picture(QWidget):
    """As large as fits, in its own shape."""

    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self._reduced = QImage()
        self.setAccessibleName(_("Picture"))

    def set_pixels(self, pixels: NDArray[np.uint8] | None) -> None:
        self.image = self._reduced = QImage()
        if pixels is not None:
            rows, columns = pixels.shape[:2]
            self.image = QImage(pixels.data, columns, rows, 3 * columns, QImage.Format.Format_RGB888).copy()
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        if self.image.isNull():
            return
        box = QRectF()
        box.setSize(QSizeF(self.image.size()).scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio))
        box.moveCenter(QRectF(self.rect()).center())
        # A painter skips pixels when it reduces by more than half, which breaks up thin lines.
        width = min(self.image.width(), round(2 * box.width() * self.devicePixelRatioF()))
        if self._reduced.width() != width:
            self._reduced = self.image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(box, self._reduced)


class BoardView(View[BoardScene]):
    now: BoardReadout
    title = N_("Text and picture")

    def build(self, stage: Stage, inspector: Inspector) -> None:
        self.writing, self.picture = Writing(), Picture()
        stage.add("text", "", self.writing)
        stage.add("picture", "", self.picture, column=1)
        inspector.pane.hide()

    def arrange(self) -> None:
        has_text, has_picture = bool(self.scene.text.strip()), self.scene.picture is not None
        self.stage.set_wanted("text", has_text)
        self.stage.set_wanted("picture", has_picture)
        self.stage.share(rows=(1,), columns=(2 * has_text, 3 * has_picture))

    def draw(self) -> None:
        self.writing.set_text(self.scene.text)
        pixels = self.now[PICTURE] if self.now.finished(PICTURE) else None
        if self.fresh("picture", pixels):
            self.picture.set_pixels(pixels)
