"""The racers in the inspector. It is also the legend; the chosen one opens to show its settings."""

from typing import Any

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton

from app.view.inspector import Section
from app.view.optimizer_controls import OptimizerControls
from app.view.racer_looks import colour_of, shape_of
from app.view.view import View
from app.widgets import theme
from app.widgets.controls.icons import icon_button
from app.widgets.controls.inputs import push_button
from app.widgets.surface import strokes
from app.widgets.text.labels import label, tooltip
from compute.core.i18n import _
from compute.optimizers.catalogue import OPTIMIZERS
from compute.optimizers.names import names_of
from compute.optimizers.racer import Racer


class RacerRow(QAbstractButton):
    def __init__(self, index: int) -> None:
        super().__init__()
        self.index, self.reading, self.chosen = index, "", False
        self.setFixedHeight(theme.now.px(26))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_reading(self, reading: str) -> None:
        if reading != self.reading:
            self.reading = reading
            self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        look, px = theme.now, theme.now.px
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.text():
                edge = look.ink if self.hasFocus() else colour_of(self.index) if self.chosen else look.border
                painter.setPen(look.pen(edge, 1))
                painter.setBrush(QColor(look.paper))
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), px(6), px(6))
            at = QPointF(px(17) if self.text() else self.width() / 2, self.height() / 2)
            strokes.shape(painter, at, shape_of(self.index), colour_of(self.index), 6.5)
            room, middle = self.rect().adjusted(px(32), 0, -px(8), 0), Qt.AlignmentFlag.AlignVCenter
            painter.setFont(look.font(13))
            painter.setPen(QColor(look.muted))
            taken = painter.drawText(room, middle | Qt.AlignmentFlag.AlignRight, self.reading).width()
            painter.setFont(look.font(14))
            painter.setPen(QColor(look.ink))
            name = painter.fontMetrics().elidedText(
                self.text(), Qt.TextElideMode.ElideMiddle, room.width() - taken
            )
            painter.drawText(room, middle, name)


class RacerList(Section):
    """For a scene that has `racers`, and `view.racer` to choose one."""

    def __init__(self, view: View[Any], rates: tuple[float, float] = (1e-5, 10.0)) -> None:
        super().__init__(view)
        self.column.setSpacing(theme.now.px(3))
        self.rows: list[RacerRow] = []
        self._shown: tuple[object, ...] = ()
        self.add_button = push_button(_("+ Add"), "link")
        self.add_button.clicked.connect(lambda: self._append(self.new_racer()))
        heading = self.row(label(_("Optimizers"), "heading"), self.add_button)
        heading.layout().setStretch(0, 1)  # type: ignore[union-attr]

        self.card_of_chosen = self.card()
        self.card_of_chosen.column.setContentsMargins(*[theme.now.px(6)] * 4)
        self.controls = self.card_of_chosen.add(OptimizerControls(view, f"racers.{view.scene.chosen}", rates))
        self._swatch = RacerRow(0)
        self._swatch.setAccessibleName(_("Optimizers"))
        self._swatch.setFixedWidth(theme.now.px(20))
        self._swatch.setEnabled(False)
        self.remove_button = icon_button("close", _("Remove this optimizer"))
        self.remove_button.clicked.connect(self._remove)
        self.copy_button = icon_button("copy", _("Add a copy of this optimizer"))
        self.copy_button.clicked.connect(lambda: self._append(view.scene.racers[view.scene.chosen]))
        top = self.controls.row(self._swatch, self.controls.menu, self.copy_button, self.remove_button)
        self.controls.column.insertWidget(0, top)
        self._editable = not view.presenting
        heading.setVisible(self._editable)
        self.card_of_chosen.setVisible(self._editable)

    def names(self) -> list[str]:
        return names_of(self.view.scene.racers)

    def arrange(self) -> None:
        scene = self.view.scene
        names, chosen = self.names(), scene.chosen
        if self._shown == (names, chosen):
            return
        self._shown = (names, chosen)
        while len(self.rows) < len(names):
            row = self.add(RacerRow(len(self.rows)))
            row.clicked.connect(lambda _on=False, index=row.index: self.view.edit({"view.racer": index}))
            self.rows.append(row)
        for row, name, racer in zip(self.rows, names, scene.racers, strict=False):
            row.setText(name)
            row.setToolTip(tooltip(_(racer.entry.summary)))
            row.chosen = row.index == chosen
        for row in self.rows:
            row.setVisible(row.index < len(names) and not (row.chosen and self._editable))
        self.column.removeWidget(self.card_of_chosen)
        self.column.insertWidget(1 + chosen, self.card_of_chosen)
        self.controls.key, self._swatch.index = f"racers.{chosen}", chosen
        for button in (self.add_button, self.copy_button):
            button.setEnabled(len(names) < len(theme.now.series))
        self.remove_button.setEnabled(len(names) > 1)
        self.update()

    def new_racer(self) -> Racer:
        racers = self.view.scene.racers
        racing = {racer.optimizer for racer in racers}
        name = next(name for name in OPTIMIZERS if name not in racing)
        # A rate that multiplies the raw gradient depends on the surface, so borrow one that suits it.
        plain = [racer.lr for racer in racers if racer.entry.stable_below and OPTIMIZERS[name].stable_below]
        return Racer(optimizer=name, lr=min(plain, default=OPTIMIZERS[name].lr))

    def _append(self, new: Racer) -> None:
        racers = self.view.scene.racers
        self.view.edit({"racers": (*racers, new), "view.racer": len(racers)})

    def _remove(self) -> None:
        racers, chosen = self.view.scene.racers, self.view.scene.chosen
        rest = racers[:chosen] + racers[chosen + 1 :]
        rival = {"view.rival": None} if hasattr(self.view.scene.view, "rival") else {}
        self.view.edit({"racers": rest, "view.racer": max(chosen - 1, 0)} | rival)
