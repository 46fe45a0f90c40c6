"""The controls that choose what the sweep's networks learn."""

from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.view.inspector import Section
from app.view.own_data import SourceMenu, TableTaker
from app.widgets import theme
from compute.core.i18n import N_, _
from compute.labs.batches.scene import BatchesScene

DRAWN = ("moons", "circles", "spirals", "xor")
CREDITS = {
    "digits": N_("Digits by E. Alpaydin and C. Kaynak (UCI, CC BY 4.0). Drop a table to use your own."),
    "clothes": N_("Fashion-MNIST, by Zalando Research, at 14 × 14 pixels."),
}


def _built_in(source: str) -> dict[str, Any]:
    return {"data": {"source": source} | ({"examples": 1800} if source in DRAWN else {}), "line": {}}


class BatchesView(TableTaker[BatchesScene]):
    def with_table(self, source: str, path: Path | None = None) -> dict[str, Any]:
        return super().with_table(source, path) | {"line": {}}


class DigitStrip(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.digits = np.zeros((0, 64))
        self.setFixedHeight(theme.now.px(28))
        self.setAccessibleName(_("One picture of each digit"))

    def paintEvent(self, _event: QPaintEvent) -> None:
        side = min(self.width() / 80, self.height() / 8)
        with QPainter(self) as painter:
            for digit, pixel in zip(*self.digits.nonzero(), strict=True):
                cell = QRectF((8 * digit + pixel % 8) * side, pixel // 8 * side, side, side)
                painter.fillRect(cell, theme.now.tint(theme.now.ink, self.digits[digit, pixel]))


class DataControls:
    def __init__(self, view: BatchesView, inspector: Section) -> None:
        self._view = view
        section = inspector.fold(_("Data"))
        self._strip = inspector.add(DigitStrip())
        self._credit = inspector.note()
        section.add(
            SourceMenu(
                view,
                "data.source",
                "",
                ("digits", "clothes", *DRAWN, "penguins"),
                view.use_table,
                write=_built_in,
            )
        )
        self._drawn = section.group()
        self._drawn.slider("data.examples", _("examples"), 20, 20_000, log=True)
        self._drawn.slider("data.noise", _("noise"), 0.0, 0.5)
        self._table = section.button(_("Choose the columns"), lambda: view.edit(view.going_to("table")))
        section.slider(
            "train_share", _("share used for training"), 0.05, 0.95, tip=_("The rest is the test set.")
        )

    def arrange(self) -> None:
        view, data = self._view, self._view.scene.data
        self._drawn.setVisible(data.source in DRAWN)
        self._table.setVisible(view.has_table)
        self._strip.setVisible(data.source == "digits")
        self._credit.setText(_(CREDITS[data.source]) if data.source in CREDITS else "")
        self._credit.setVisible(data.source in CREDITS)

    def show_digits(self, digits: np.ndarray | None) -> None:
        if digits is not None and not np.array_equal(digits, self._strip.digits):
            self._strip.digits = digits
            self._strip.update()
