"""The few icons, as strokes on a 24 × 24 grid."""

from functools import cache

from PySide6.QtCore import QByteArray, QRectF, QSize, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QToolButton

from app.widgets import theme

_FILLED = {
    "play": "M8 5.5v13l11-6.5z",
    "pause": "M7.5 6h2v12h-2zM14.5 6h2v12h-2z",
    "first": "M6 6v12M18 6.5v11L10 12z",
    "last": "M18 6v12M6 6.5v11l8-5.5z",
}
_OUTLINED = {
    "back": "M15 5.5L8.5 12l6.5 6.5",
    "forward": "M9 5.5l6.5 6.5L9 18.5",
    "down": "M6 9l6 6 6-6",
    "up": "M6 15l6-6 6 6",
    "close": "M6.5 6.5l11 11M17.5 6.5l-11 11",
    "add": "M12 5v14M5 12h14",
    "remove": "M5 12h14",
    "enlarge": "M14 5h5v5M19 5l-5.5 5.5M10 19H5v-5M5 19l5.5-5.5",
    "shrink": "M19 10h-5V5M14 10l5.5-5.5M5 14h5v5M10 14l-5.5 5.5",
    "copy": "M9.5 9.5h10v10h-10zM5.5 14.5h-1v-10h10v1",
    "number": "M10 5L8 19M16 5l-2 14M5.5 9.5H19M5 14.5h13.5",
    "more": "M5 12h.6M11.7 12h.6M18.4 12h.6",
    "tick": "M6 12.5l4 4 8-9",
    "bin": "M5 7h14M9.5 7V4.5h5V7M7 7l1 12.5h8L17 7",
    "undo": "M9 5L4.5 9.5 9 14M5 9.5h9.5a4.8 4.8 0 0 1 0 9.6H11",
    "redo": "M15 5l4.5 4.5L15 14M19 9.5H9.5a4.8 4.8 0 0 0 0 9.6H13",
    "home": "M3.5 11.5L12 4l8.5 7.5M6 10v10h4.5v-5.5h3V20H18V10",
    "search": "M4 10.5a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0M15.5 15.5l5 5",
    "help": "M2.5 12a9.5 9.5 0 1 0 19 0a9.5 9.5 0 1 0-19 0M9.3 9.7a2.7 2.7 0 1 1 3.7 2.5l-1 1M12 16.8v.1",
    "present": "M3.5 4.5h17v11h-17zM12 15.5v4M8 20h8",
    "steps": "M4 5h6.5v5.5H4zM13.5 5H20v5.5h-6.5zM4 13.5h6.5V19H4zM13.5 13.5H20V19h-6.5z",
    "pen": "M4.5 19.5l1-4.5L16 4.5L19.5 8L9 18.5z",
    "erase": "M8 19.5l-4-4L14 5l6 6-8.5 8.5zM9 10.5l5.5 5.5M11 19.5h9",
    "spotlight": "M8 12a4 4 0 1 0 8 0a4 4 0 1 0-8 0M12 2.5v2M12 19.5v2M2.5 12h2M19.5 12h2",
    "zoom": "M4 10.5a6.5 6.5 0 1 0 13 0a6.5 6.5 0 1 0-13 0M15.5 15.5l5 5M8.5 10.5h4M10.5 8.5v4",
    "text": "M4.5 6.5h15M4.5 12h15M4.5 17.5h9",
    "frames": "M3.5 19h5.5v-6.5h6V6h5.5",
    "blank": "M3.5 5.5h17v13h-17zM4 18L20 6",
    "controls": "M4 8h16M4 16h16M9 5v6M15 13v6",
    "reset": "M5.5 9A7 7 0 1 1 5.2 14M5 4.5V9.5h5",
}


@cache
def _renderer(name: str, colour: str) -> QSvgRenderer:
    fill = colour if name in _FILLED else "none"
    stroke = f'stroke="{colour}" stroke-width="2.2" stroke-linecap="round" stroke-linejoin="round"'
    path = f'<path d="{(_FILLED | _OUTLINED)[name]}" fill="{fill}" {stroke}/>'
    return QSvgRenderer(QByteArray(f'<svg viewBox="0 0 24 24">{path}</svg>'.encode()))


def paint_icon(painter: QPainter, name: str, box: QRectF, colour: str) -> None:
    _renderer(name, colour).render(painter, box)


def icon(name: str, colour: str = "") -> QIcon:
    return _icon(name, colour or theme.now.muted)


@cache
def _icon(name: str, colour: str) -> QIcon:
    pixmap = QPixmap(96, 96)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        paint_icon(painter, name, QRectF(pixmap.rect()), colour)
    return QIcon(pixmap)


def icon_button(name: str, tip: str, size: int = 26) -> QToolButton:
    button = QToolButton()
    button.setIcon(icon(name))
    button.setIconSize(QSize(1, 1) * theme.now.px(size * 0.62))
    button.setFixedSize(QSize(1, 1) * theme.now.px(size))
    button.setToolTip(tip)
    button.setAccessibleName(tip)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return button
