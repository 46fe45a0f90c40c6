"""Building a long page one piece to a turn of the event loop, so that the window keeps answering."""

from collections.abc import Iterator

from PySide6.QtCore import QObject, QTimer, Signal

from app.view.tab import BREATH_MS


class Gradual(QTimer):
    finished = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._pieces: Iterator[object] = iter(())
        self.timeout.connect(self._advance)

    def run(self, pieces: Iterator[object], delay_ms: int = BREATH_MS) -> None:
        """In place of whatever was still being built."""
        self._pieces = pieces
        self.start(delay_ms)

    def _advance(self) -> None:
        self.setInterval(BREATH_MS)
        if next(self._pieces, self) is self:
            self.stop()
            self.finished.emit()
