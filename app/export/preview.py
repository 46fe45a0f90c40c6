"""The dialog that shows a figure before it is saved, and offers its size, shape and text size."""

from dataclasses import dataclass, replace

from PySide6.QtCore import QRect, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QDialog, QHBoxLayout, QSizePolicy, QSpinBox, QVBoxLayout, QWidget

from app.export import order
from app.export.order import FigureOrder, Subject
from app.export.process import Export, exporter
from app.widgets import theme
from app.widgets.controls.inputs import Menu, push_button
from app.widgets.text.labels import label
from compute.core.errors import Refusal
from compute.core.i18n import _

SHAPES = (16, 9), (4, 3), (1, 1), (3, 4), (5, 2)
TEXT_SIZES = range(70, 151, 10)
LEAST_WIDTH = 200
VECTORS = ".svg", ".pdf"


@dataclass(frozen=True)
class Format:
    width: int
    shape: tuple[int, int] = SHAPES[0]
    text_size: int = 100
    suffix: str = ".png"

    @property
    def size(self) -> tuple[int, int]:
        return self.width, round(self.width * self.shape[1] / self.shape[0])

    def order(self, subject: Subject, suffix: str) -> FigureOrder:
        return FigureOrder(subject, suffix, self.size, self.text_size)


class _Proof(QWidget):
    """The figure, as large as it fits, or the reason why there is none."""

    def __init__(self) -> None:
        super().__init__()
        self.image, self.message = QImage(), ""
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.fillRect(self.rect(), QColor(theme.now.border))
            if not self.image.isNull():
                room = self.rect().adjusted(2, 2, -2, -2)
                box = QRect(
                    room.topLeft(), self.image.size().scaled(room.size(), Qt.AspectRatioMode.KeepAspectRatio)
                )
                box.moveCenter(room.center())
                painter.setOpacity(0.15 if self.message else 1)
                painter.drawImage(box, self.image)
                painter.setOpacity(1)
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(self.rect(), flags, self.message)


class Preview(QDialog):
    def __init__(self, parent: QWidget, subject: Subject, start: Format, suffixes: list[str]) -> None:
        super().__init__(parent)
        animated = ".gif" in suffixes
        self.setWindowTitle(_("Save animation") if animated else _("Save picture"))
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self._subject, self._animated = subject, animated
        self._drawing: Export | None = None
        self.proof, self.height_note = _Proof(), label(role="muted", wrap=False)
        self.pixels, self.shape, self.text_size = QSpinBox(), Menu(), Menu()
        self.pixels.setRange(LEAST_WIDTH, order.MAX_WIDTH)
        self.pixels.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
        self.pixels.setSingleStep(100)
        self.pixels.setValue(start.width)
        self.shape.addItems([f"{across}:{down}" for across, down in SHAPES])
        self.shape.setCurrentIndex(SHAPES.index(start.shape))
        self.text_size.addItems([f"{size}%" for size in TEXT_SIZES])
        self.text_size.setCurrentIndex(TEXT_SIZES.index(start.text_size))
        self.kind = Menu()
        self.kind.setAccessibleName(_("File type"))
        for suffix in suffixes:
            self.kind.addItem(suffix[1:].upper(), suffix)
        self.kind.setCurrentIndex(max(0, self.kind.findData(start.suffix)))
        self.save, cancel = push_button(_("Save…"), "primary"), push_button(_("Cancel"))
        self.save.setDefault(True)

        row = QHBoxLayout()
        choices = (_("Shape"), self.shape), (_("Text size"), self.text_size), (_("Width"), self.pixels)
        for title, control in choices:
            control.setAccessibleName(title)
            row.addWidget(label(title, wrap=False))
            row.addWidget(control)
        row.addWidget(self.height_note, 1)
        row.addWidget(self.kind)
        row.addWidget(cancel)
        row.addWidget(self.save)
        column = QVBoxLayout(self)
        column.addWidget(self.proof, 1)
        column.addLayout(row)
        self.resize(parent.window().size() * 0.85)
        self.kind.setVisible(len(suffixes) > 1)
        self.shape.setFocus()

        self._watch = QTimer(self, interval=20)
        self._watch.timeout.connect(self._take_drawing)
        self.save.clicked.connect(self.accept)
        cancel.clicked.connect(self.reject)
        self.pixels.valueChanged.connect(self._show_size)
        self.kind.currentIndexChanged.connect(self._show_size)
        for menu in (self.shape, self.text_size):
            menu.currentIndexChanged.connect(self._draw)
        QTimer.singleShot(0, self, self._draw)  # Once the room for the picture is known.

    @property
    def chosen(self) -> Format:
        shape, text_size = SHAPES[self.shape.currentIndex()], TEXT_SIZES[self.text_size.currentIndex()]
        return Format(self.pixels.value(), shape, text_size, self.kind.currentData())

    def _show_size(self) -> None:
        across, down = self.chosen.shape
        widest = min(order.MAX_WIDTH, int((order.MAX_PIXELS * across / down) ** 0.5) - 1)
        self.pixels.setMaximum(order.MAX_ANIMATION_WIDTH if self._animated else widest)
        in_pixels = self.chosen.suffix not in VECTORS
        self.pixels.setEnabled(in_pixels)
        self.height_note.setText(_("× {height} pixels").format(height=self.chosen.size[1]) * in_pixels)

    def _draw(self) -> None:
        self._show_size()
        if self._drawing:
            self._drawing.contents.cancel()  # If it has not begun.
        across, down = self.chosen.shape
        width = min(self.proof.width(), self.proof.height() * across / down) - 4
        fitted = replace(self.chosen, width=max(LEAST_WIDTH, round(width * self.devicePixelRatioF())))
        self._drawing = exporter().start(fitted.order(self._subject, ".bmp"))
        self.proof.message = _("Drawing the preview…")
        self.proof.update()
        self._watch.start()

    def _take_drawing(self) -> None:
        if self._drawing and self._drawing.contents.done():
            self._watch.stop()
            try:
                self.proof.image, self.proof.message = QImage.fromData(self._drawing.contents.result()[0]), ""
            except Refusal as refusal:
                self.proof.message = refusal.message
            self.proof.update()
