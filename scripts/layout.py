"""Finds text that is clipped or that overlaps other text, anywhere in a window."""

import itertools
from collections.abc import Iterator
from typing import Any

from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetricsF, QImage, QPainter
from PySide6.QtWidgets import QLineEdit, QMenuBar, QScrollArea, QWidget

from app.export.relay import paint_widget
from app.view.tab import LabTab
from app.view.transport import Activity
from app.widgets.controls.notice import Notice
from app.widgets.text.labels import FittedText
from app.widgets.text.prose import Prose

SLACK = 1.5  # Pixels.
LEAST_PANEL = 130, 45  # Pixels, under its title.
LEAST_PICTURE = 0.2  # Of the window's area: the panels, without those that are pinned.


class _TextSpy(QPainter):
    """Notes where each piece of text lands, and what it is clipped to."""

    def __init__(self, image: QImage) -> None:
        super().__init__(image)
        self.texts: list[tuple[str, QRectF, QRectF]] = []

    def drawText(self, at: Any, text: str) -> None:
        if text.strip():
            box = self.transform().mapRect(QFontMetricsF(self.font()).tightBoundingRect(text).translated(at))
            clip = self.transform().mapRect(self.clipBoundingRect()) if self.hasClipping() else box
            self.texts.append((text, box, clip))

    def drawPath(self, path: Any) -> None:
        """Text under an opaque shape is out of sight."""
        if self.texts and self.brush().isOpaque() and self.opacity() == 1 and path.elementCount() < 30:
            shape = self.transform().map(path)
            clip = (
                self.transform().mapRect(self.clipBoundingRect())
                if self.hasClipping()
                else shape.boundingRect()
            )
            self.texts = [
                each for each in self.texts if not (clip.contains(each[1]) and shape.contains(each[1]))
            ]


def painted_texts(window: QWidget) -> list[tuple[str, QRectF, QRectF]]:
    """Each piece of text, with its box and what it is clipped to."""
    image = QImage(window.size(), QImage.Format.Format_RGB32)
    spy = _TextSpy(image)
    paint_widget(window, spy)
    spy.end()
    return spy.texts


def problems(window: QWidget) -> list[str]:
    for floating in (*window.findChildren(Notice), *window.findChildren(Activity)):
        floating.hide()
    return sorted({*_unfitted(window), *_painted(window)})


def cramped(tab: LabTab) -> list[str]:
    """Panels that are too small to read, and controls of a challenge that are out of sight."""
    if not tab.isVisible():
        return []
    window, found = tab.window(), []
    panels = [each for each in tab.stage.panels.values() if each.isVisible() and not each.pinned]
    for panel in panels:
        seen = panel.content.geometry() & panel.rect()
        if (
            seen != panel.content.geometry()
            or seen.width() < LEAST_PANEL[0]
            or seen.height() < LEAST_PANEL[1]
        ):
            found.append(f"cramped: {panel.name} has {seen.width()} × {seen.height()}")
    share = sum(each.width() * each.height() for each in panels) / (window.width() * window.height())
    if panels and share < LEAST_PICTURE:
        found.append(f"cramped: the picture has {share:.0%} of the window")
    for key in tab.mode.keys_in_sight:
        controls = [each for each in tab.inspector.controls() if f"{each.key}.".startswith(f"{key}.")]
        if not any(each.visibleRegion().boundingRect() == each.rect() for each in controls):
            found.append(f"out of sight: the control of {key}")
    return found


def _unfitted(window: QWidget) -> Iterator[str]:
    for fitted in window.findChildren(FittedText):
        if fitted.isVisible() and fitted.text() and fitted.fitting_font() is None:
            yield f"does not fit: {fitted.text()}"
    for prose in window.findChildren(Prose):
        if prose.isVisible() and prose.fitting_size() is None:
            yield f"does not fit: {prose.text()}"


def _painted(window: QWidget) -> Iterator[str]:
    def boxes_of(kind: type[QWidget]) -> list[QRectF]:
        widgets = [each for each in window.findChildren(kind) if each.isVisible()]
        return [QRectF(each.mapTo(window, each.rect().topLeft()), each.size()) for each in widgets]

    scrolling, fields = boxes_of(QScrollArea), boxes_of(QLineEdit) + boxes_of(QMenuBar)
    seen = [(text, box, clip) for text, box, clip in painted_texts(window) if clip.intersects(box)]
    for text, box, clip in seen:
        room = clip.adjusted(-SLACK, -SLACK, SLACK, SLACK)
        for area in scrolling:  # Text may run off the end of what scrolls.
            if area.intersects(box) and not area.top() <= box.top() <= box.bottom() <= area.bottom():
                room.setTop(box.top())
                room.setBottom(box.bottom())
        if not room.contains(box) and not any(field.intersects(box) for field in fields):
            yield f"clipped: {text}"
    for (one, first, first_clip), (other, second, second_clip) in itertools.combinations(seen, 2):
        if one != other and first.intersects(second):  # The same text twice is a halo.
            shared = first & second & first_clip & second_clip
            if min(shared.width(), shared.height()) > 2 * SLACK:
                yield f"overlap: {one} | {other}"
