"""The inspector's place beside the stage. On a narrow page it folds into a handle."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QAbstractButton, QFrame, QHBoxLayout, QScrollArea, QSizePolicy, QWidget
from shiboken6 import isValid

from app.document import preferences
from app.system.keyboard import as_printed
from app.widgets import theme
from app.widgets.controls.icons import paint_icon
from compute.core.i18n import _

WIDTH, HANDLE_WIDTH = 310, 26
SLENDER_WIDTH = 280  # In a presentation's larger type, this takes no more from the picture than WIDTH did.
AMPLE_WIDTH = 1100  # In the design's pixels: a page with room for both the picture and the controls.
NEVER_NARROW = 1000  # In the screen's pixels, so that larger text does not fold the controls away.
FOLD_KEYS = "Ctrl+I"


def _is_narrow(page_width: int) -> bool:
    return page_width < min(theme.now.px(AMPLE_WIDTH), NEVER_NARROW)


def _preference(page_width: int) -> str:
    return "folded_when_narrow" if _is_narrow(page_width) else "folded_when_wide"


class InspectorPane(QWidget):
    def __init__(self, inspector: QWidget, page: QWidget, foldable: bool, presenting: bool) -> None:
        """`page` is the widget whose width it shares with the stage."""
        super().__init__()
        self._page, self.foldable = page, foldable
        self._presenting, self._width = presenting, SLENDER_WIDTH if presenting else WIDTH
        self.handle, self.scroller = _Handle(), _Scroller(inspector)
        self.handle.clicked.connect(self.toggle)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(0)
        row.addWidget(self.handle)
        row.addWidget(self.scroller)
        self._follow()
        page.installEventFilter(self)

    @property
    def folded(self) -> bool:
        return self.folds_at(self._page.width())

    def folds_at(self, page_width: int) -> bool:
        return self.foldable and bool(getattr(preferences.now, _preference(page_width)))

    def toggle(self) -> None:
        if self.foldable:
            preferences.change(**{_preference(self._page.width()): not self.folded})
            self._follow()

    def showEvent(self, _event: QShowEvent) -> None:
        self._follow()

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._follow()
        return False

    def _follow(self) -> None:
        folded, px = self.folded, theme.now.px
        with_handle = not self._presenting and (folded or (self.foldable and _is_narrow(self._page.width())))
        self.handle.setHidden(not with_handle)
        self.handle.setChecked(not folded)
        self.scroller.setHidden(folded)
        self.setFixedWidth(px(HANDLE_WIDTH) * with_handle + px(self._width) * (not folded))


class _Handle(QAbstractButton):
    def __init__(self) -> None:
        super().__init__()
        self.setText(_("Controls"))
        self.setToolTip(f"{_('Show or hide the controls')} ({as_printed(FOLD_KEYS)})")
        self.setCheckable(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Expanding)
        self.setFixedWidth(theme.now.px(HANDLE_WIDTH))

    def paintEvent(self, _event: QPaintEvent) -> None:
        look, side, text = theme.now, self.width(), self.text()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), look.tint(look.accent))
            if self.hasFocus():
                painter.setPen(look.pen(look.ink))
                painter.drawRect(self.rect().adjusted(1, 1, -1, -1))
            arrow = QRectF(0.15 * side, 0.5 * side, 0.7 * side, 0.7 * side)
            paint_icon(painter, "forward" if self.isChecked() else "back", arrow, look.accent)
            painter.setFont(look.font(15))
            painter.setPen(QColor(look.accent))
            painter.translate(0, 1.5 * side)
            if text.isascii():
                painter.rotate(90)
                painter.drawText(QRectF(0, -side, self.height(), side), Qt.AlignmentFlag.AlignVCenter, text)
            else:  # Chinese runs down the page with its characters upright.
                box = QRectF(0, 0, side, self.height())
                painter.drawText(box, Qt.AlignmentFlag.AlignHCenter, "\n".join(text))


class _Scroller(QScrollArea):
    def __init__(self, inspector: QWidget) -> None:
        super().__init__()
        self.setWidget(inspector)
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        inspector.setMinimumWidth(1)  # Long labels wrap or shrink; they never widen the column.
        self.kept_in_sight: Sequence[QWidget] = ()

    def keep_in_sight(self, controls: Sequence[QWidget]) -> None:
        """Now, and whenever the room changes. If they do not all fit, the first ones do."""
        self.kept_in_sight = controls
        QTimer.singleShot(0, self, self._scroll)

    def _scroll(self) -> None:
        for control in reversed(self.kept_in_sight):
            if isValid(control) and control.isVisible():
                self.ensureWidgetVisible(control, 0, theme.now.px(30))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.kept_in_sight:
            self.keep_in_sight(self.kept_in_sight)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()
