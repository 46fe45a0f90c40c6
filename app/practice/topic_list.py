"""The topics down the side of the page, each with its score."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QVBoxLayout, QWidget

from app.widgets import theme
from compute.core.i18n import _
from compute.practice.catalogue import TOPICS
from compute.practice.record import Record


def score_words(record: Record) -> str:
    if not record.tried:
        return ""
    return _("Right at the first try: {right} of {count}").format(
        right=record.right_at_first_try, count=record.tried
    )


class TopicButton(QAbstractButton):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.record = Record()
        self.setText(title)
        self.setCheckable(True)
        self.setAutoExclusive(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # The page gives the list the Up and Down keys.
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)
        self.setMinimumHeight(theme.now.px(26))

    def sizeHint(self) -> QSize:
        return QSize(0, theme.now.px(42))

    def paintEvent(self, _event: QPaintEvent) -> None:
        look, record, box = theme.now, self.record, QRectF(self.rect())
        inside = box.adjusted(look.px(9), 0, -look.px(9), 0)
        score = f"{record.right_at_first_try}/{record.tried}" if record.tried else ""
        colour = look.backward if record.weak else look.good
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            if self.isChecked() or self.underMouse():
                painter.setBrush(look.tint(look.accent, 0.16 if self.isChecked() else 0.08))
                painter.drawRoundedRect(box, look.px(7), look.px(7))
            if record.tried:
                for share, fill in ((1, look.border), (record.right_at_first_try / record.tried, colour)):
                    bar = QRectF(inside.left(), box.bottom() - look.px(7), share * inside.width(), look.px(3))
                    painter.fillRect(bar, QColor(fill))
            painter.setFont(look.font(13, bold=True))
            painter.setPen(QColor(look.backward if record.weak else look.muted))
            painter.drawText(inside, Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignRight, score)
            room = inside.width() - painter.fontMetrics().horizontalAdvance(score + " ")
            fonts = [look.font(size) for size in (15, 14, 13, 12)]
            fitting = (font for font in fonts if QFontMetrics(font).horizontalAdvance(self.text()) <= room)
            painter.setFont(next(fitting, fonts[-1]))
            painter.setPen(QColor(look.accent if self.isChecked() else look.ink))
            title = painter.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, int(room) + 1)
            painter.drawText(inside, Qt.AlignmentFlag.AlignVCenter, title)


class TopicList(QWidget):
    chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.buttons = {name: TopicButton(_(topic.title)) for name, topic in TOPICS.items()}
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for name, button in self.buttons.items():
            button.clicked.connect(partial(self._choose, name))
            column.addWidget(button)

    def _choose(self, name: str) -> None:
        self.chosen.emit(name)

    def show_records(self, current: str, records: Mapping[str, Record]) -> None:
        self.buttons[current].setChecked(True)
        for name, button in self.buttons.items():
            button.record = records[name]
            button.setToolTip(score_words(records[name]))
            button.setAccessibleDescription(score_words(records[name]))
            button.update()
