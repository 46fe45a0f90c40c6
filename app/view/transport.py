"""The play controls, the timeline, and the sign that something is being computed."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QEvent, QPointF, QRectF, QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QToolTip, QWidget

from app.view.playback import Playback
from app.view.view import Mark, View
from app.widgets import theme
from app.widgets.controls.icons import icon, icon_button
from app.widgets.controls.inputs import Menu, Track
from app.widgets.text.labels import label, tooltip
from compute.core.i18n import _

SPEEDS = (0.01, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 10.0)
FULL_WIDTH = 510  # With less, only the buttons that play and step stay beside the timeline.


class Timeline(Track):
    def __init__(self) -> None:
        super().__init__()
        self.marks: Sequence[Mark] = ()
        self.setAccessibleName(_("Timeline"))

    def _x(self, frame: int) -> float:
        margin = theme.now.px(9)
        return margin + (self.width() - 2 * margin) * frame / max(1, self.maximum())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent):
            near = [
                mark.text for mark in self.marks if abs(self._x(mark.frame) - event.x()) < theme.now.px(7)
            ]
            QToolTip.showText(event.globalPos(), "".join(map(tooltip, near[:6])), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        size = theme.now.px(4)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for x, colour in {round(self._x(mark.frame) / 2) * 2: mark.colour for mark in self.marks}.items():
                painter.setBrush(QColor(colour))
                painter.drawPolygon([QPointF(x - size, 1), QPointF(x + size, 1), QPointF(x, 1 + 2 * size)])


class Transport(QWidget):
    def __init__(self, playback: Playback, compact: bool) -> None:
        super().__init__()
        self._playback = playback
        px, side = theme.now.px, 30 if compact else 34
        self.play = icon_button("play", _("Play or pause (Space)"), side if compact else 40)
        self.play.setProperty("role", "primary")
        self.first = icon_button("first", _("Go to the start (Home)"), side)
        self.back = icon_button("back", _("Step back (Left arrow)"), side)
        self.forward = icon_button("forward", _("Step forward (Right arrow)"), side)
        self.last = icon_button("last", _("Go to the end (End)"), side)
        self.timeline = Timeline()
        self.timeline.setMinimumHeight(px(side + 2))
        self.position = label(role="muted", wrap=False)
        self.position.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.speed = Menu()
        self.speed.setAccessibleName(_("Speed"))
        self.speed.setToolTip(_("Speed"))
        self.speed.addItems([f"{speed:g}×" for speed in SPEEDS])
        self.speed.setCurrentIndex(SPEEDS.index(playback.speed))
        self.speed.setFixedWidth(px(80))

        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(px(4))
        for button in (self.play, self.first, self.back, self.forward, self.last):
            row.addWidget(button)
        row.addWidget(self.timeline, 1)
        row.addWidget(self.position)
        row.addSpacing(px(6))
        row.addWidget(self.speed)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

        self.play.clicked.connect(playback.toggle)
        self.first.clicked.connect(lambda: playback.go_to(0))
        self.back.clicked.connect(lambda: playback.step(-1))
        self.forward.clicked.connect(lambda: playback.step(1))
        self.last.clicked.connect(lambda: playback.go_to(-1))
        self.timeline.valueChanged.connect(playback.go_to)
        self.speed.activated.connect(lambda index: setattr(playback, "speed", SPEEDS[index]))
        playback.toggled.connect(self._show_playing)
        self._show_playing()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        for extra in (self.first, self.last, self.speed):
            extra.setHidden(self.width() < theme.now.px(FULL_WIDTH))

    def show_state(self, view: View[Any] | None) -> None:
        self.setEnabled(self._playback.usable)
        if view is None:
            return
        self.setHidden(view.frames() < 2 and not (view.tab.results.busy and self.isVisible()))
        with QSignalBlocker(self.timeline):
            self.timeline.setMaximum(view.frames() - 1)
            self.timeline.setValue(view.frame)
        marks = () if view.concealed else view.marks()
        if marks != self.timeline.marks:
            self.timeline.marks = marks
            self.timeline.update()
        self.position.setText(view.frame_label())
        # It only grows, or the timeline would shift under the hand that scrubs it.
        if (width := self.position.sizeHint().width()) > self.position.minimumWidth():
            self.position.setFixedWidth(width + theme.now.px(28))

    def _show_playing(self) -> None:
        self.play.setIcon(icon("pause" if self._playback.playing else "play", theme.now.paper))


class Activity(QWidget):
    """A thin bar along the top of its parent. It appears only when work takes long enough to notice."""

    def __init__(self) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.progress, self.compiling = 0.0, False
        self._timer = QTimer(self, singleShot=True, interval=200)
        self._timer.timeout.connect(self._appear)
        self.hide()

    def show_state(self, busy: bool, progress: float, compiling: bool) -> None:
        self.progress, self.compiling = progress, compiling
        if not busy:
            self._timer.stop()
            self.hide()
        elif not self.isHidden():
            self._appear()
        elif not self._timer.isActive():
            self._timer.start()

    def _appear(self) -> None:
        if stage := self.parentWidget():
            self.setGeometry(0, 0, stage.width(), theme.now.px(30 if self.compiling else 3))
        self.show()
        self.raise_()
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        look = theme.now
        with QPainter(self) as painter:
            painter.fillRect(QRectF(0, 0, self.width(), look.px(3)), QColor(look.border))
            painter.fillRect(QRectF(0, 0, self.width() * self.progress, look.px(3)), QColor(look.accent))
            if self.compiling:
                text = _("Compiling…")
                painter.setFont(look.font(14))
                width = painter.fontMetrics().horizontalAdvance(text) + look.px(20)
                box = QRectF((self.width() - width) / 2, 0, width, self.height() - 1)
                painter.fillRect(box, QColor(look.accent))
                painter.setPen(QColor(look.paper))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
