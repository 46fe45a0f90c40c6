"""Who is who, on the stage, so that an exported figure explains itself."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.labs.race.looks import colour_of, shape_of
from app.widgets import theme
from app.widgets.surface import strokes
from compute.core.i18n import _
from compute.core.numbers import shown
from compute.labs.race.facts import names_of
from compute.optimizers.dials import DECAYS, dial, dial_of
from compute.optimizers.racer import Racer


def _differences(racer: Racer, twins: Sequence[Racer]) -> list[str]:
    """What sets a racer apart from others with its optimizer."""
    words = [
        f"{_(dial(key).title)} {shown(racer.get(key))}"
        for key in ("lr", *racer.setting_keys.values())
        if dial_of(key) and len({twin.get(key) for twin in twins}) > 1
    ]
    for extra, used in (
        (_("warm-up"), racer.schedule.warmup),
        (_(DECAYS[racer.schedule.decay][0]), racer.schedule.decay != "constant"),
        (_("Lookahead"), racer.lookahead),
        (_("uncorrected"), "bias_correction" in racer.keys_read and not racer.bias_correction),
    ):
        words += [extra] if used else []
    return words


def _is_twin(one: Racer, other: Racer) -> bool:
    return (one.title, one.setting_keys) == (other.title, other.setting_keys)


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.texts: list[str] = []
        self._lines = 1

    def show_racers(self, racers: Sequence[Racer]) -> None:
        self.texts = [
            ", ".join([name, *_differences(racer, [r for r in racers if _is_twin(r, racer)])])
            for name, racer in zip(names_of(racers), racers, strict=True)
        ][: len(theme.now.series)]
        lines = 1 if sum(len(text) + 5 for text in self.texts) < 115 else 2
        if lines != self._lines:
            self._lines = lines
            self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, theme.now.px(20) * self._lines)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, _event: QPaintEvent) -> None:
        look, px = theme.now, theme.now.px
        across = max(1, -(-len(self.texts) // self._lines))
        for size in range(15, 8, -1):
            metrics = QFontMetricsF(look.font(size))
            widths = [
                max(map(metrics.horizontalAdvance, self.texts[c::across]), default=0) + px(38)
                for c in range(across)
            ]
            if sum(widths) <= self.width() + px(14):
                break
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(look.font(size))
            for index, text in enumerate(self.texts):
                row, column = divmod(index, across)
                box = QRectF(sum(widths[:column]) + px(21), row * px(20), widths[column], px(20))
                at = QPointF(box.left() - px(12), box.center().y())
                strokes.shape(painter, at, shape_of(index), colour_of(index), 6)
                painter.setPen(QColor(look.ink))
                painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, text)
