"""A panel or a whole stage as a bitmap, SVG or PDF."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from PySide6.QtCore import QBuffer, QMarginsF, QRect, QSizeF
from PySide6.QtGui import QColor, QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

from app.export.relay import paint_widget
from app.view.panel import Panel
from app.widgets import theme
from compute.core.errors import Refusal
from compute.core.i18n import _


@contextmanager
def _without_tools(widget: QWidget) -> Iterator[None]:
    tools = [
        child for child in widget.findChildren(QWidget) if child.property("tool") and not child.isHidden()
    ]
    for tool in tools:
        policy = tool.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        tool.setSizePolicy(policy)
        tool.hide()
    try:
        yield
    finally:
        for tool in tools:
            tool.show()
            policy = tool.sizePolicy()
            policy.setRetainSizeWhenHidden(False)
            tool.setSizePolicy(policy)


@contextmanager
def _without_hints(widget: QWidget) -> Iterator[None]:
    panels = [each for each in (widget, *widget.findChildren(Panel)) if isinstance(each, Panel)]
    titles = [panel.title.text() for panel in panels]
    for panel in panels:
        panel.title.set_text(panel.plain_title)
    try:
        yield
    finally:
        for panel, title in zip(panels, titles, strict=True):
            panel.title.set_text(title)


def paint_figure(widget: QWidget, painter: QPainter) -> None:
    painter.fillRect(widget.rect(), QColor(theme.now.paper))
    with _without_tools(widget), _without_hints(widget):
        paint_widget(widget, painter)


def picture(widget: QWidget, width: int, height: int = 0) -> QImage:
    scale = width / widget.width()
    height = height or max(1, round(widget.height() * scale))
    image = QImage(width, height, QImage.Format.Format_RGB32)
    image.fill(QColor(theme.now.paper))
    with QPainter(image) as painter:
        painter.scale(scale, scale)
        paint_figure(widget, painter)
    return image


def pdf_writer(buffer: QBuffer, page: QPageSize, dots_per_inch: int) -> QPdfWriter:
    writer = QPdfWriter(buffer)
    writer.setCreator("Slopewise")
    writer.setResolution(dots_per_inch)  # Type is the right size only at the screen's own resolution.
    writer.setPageSize(page)
    writer.setPageMargins(QMarginsF())
    return writer


def figure_of(widget: QWidget, suffix: str, size: tuple[int, int]) -> bytes:
    """The size is a bitmap's, in pixels."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    dots = widget.logicalDpiX()
    if suffix == ".svg":
        svg = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)
        svg.setOutputDevice(buffer)
        svg.setResolution(dots)
        svg.setSize(widget.size())
        svg.setViewBox(QRect(widget.rect()))
        svg.setTitle("Slopewise")
        with QPainter(svg) as painter:
            paint_figure(widget, painter)
    elif suffix == ".pdf":
        page = QPageSize(
            QSizeF(widget.size()) / dots, QPageSize.Unit.Inch, "", QPageSize.SizeMatchPolicy.ExactMatch
        )
        writer = pdf_writer(buffer, page, dots)
        with QPainter(writer) as painter:
            paint_figure(widget, painter)
    else:
        image: Any = picture(widget, *size)
        if not image.save(buffer, suffix[1:].upper()):
            raise Refusal(_("There is not enough memory for a picture of this size."))
    return bytes(buffer.data().data())
