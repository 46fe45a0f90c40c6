"""How each kind of critical point is named and drawn."""

from collections.abc import Iterator

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from app.widgets import theme
from app.widgets.surface import strokes
from app.widgets.surface.overlays import Arrow, Curve, Dots, Marker, Overlay, Shape
from compute.core.i18n import N_, _, ngettext, plural_forms
from compute.critical.findings import Findings
from compute.labs.critical.results import Reading
from compute.surfaces.grid import Bounds

NAMES = {
    "minimum": N_("minimum"),
    "maximum": N_("maximum"),
    "saddle": N_("saddle"),
    "degenerate": N_("inconclusive"),
}
SHAPES: dict[str, Shape] = {
    "minimum": "triangle_down",
    "maximum": "triangle",
    "saddle": "diamond",
    "degenerate": "square",
}
_CURVES = {
    "minimum": N_("minima H cannot confirm"),
    "maximum": N_("maxima H cannot confirm"),
    "degenerate": N_("inconclusive points"),
}
_CORNERS = {"minimum": N_("minimum at a kink"), "maximum": N_("maximum at a kink")}
_CREASES = {"minimum": N_("minima along a kink"), "maximum": N_("maxima along a kink")}
_POINT_COUNTS = {
    "minimum": plural_forms("{count} minimum", "{count} minima"),
    "maximum": plural_forms("{count} maximum", "{count} maxima"),
    "saddle": plural_forms("{count} saddle", "{count} saddles"),
    "degenerate": plural_forms("{count} inconclusive point", "{count} inconclusive points"),
}
_CURVE_COUNTS = {
    "minimum": plural_forms("{count} curve of minima", "{count} curves of minima"),
    "maximum": plural_forms("{count} curve of maxima", "{count} curves of maxima"),
    "degenerate": plural_forms("{count} inconclusive curve", "{count} inconclusive curves"),
}
_CORNER_COUNTS = {
    "minimum": plural_forms("{count} minimum at a kink", "{count} minima at kinks"),
    "maximum": plural_forms("{count} maximum at a kink", "{count} maxima at kinks"),
}
_MOST_LABELS, _MOST_SHAPES, _MOST_DOTS, _MOST_CURVES = 6, 300, 3000, 60


def colour_of(kind: str) -> str:
    return theme.now.series[{"minimum": 2, "maximum": 3, "saddle": 1}.get(kind, 6)]


def bend_colour(eigenvalue: float) -> str:
    return theme.now.bad if eigenvalue < 0 else theme.now.accent if eigenvalue > 0 else theme.now.muted


def marks(found: Findings, labelled: bool, hessian: bool = True) -> Iterator[Overlay]:
    """Where there are many, only the first of each kind has its name. Without `hessian`, none mentions H."""
    named: set[str] = set()

    def name(text: str, every: bool = False) -> str:
        wanted = labelled and (every or text not in named)
        named.add(text)
        return _(text) if wanted else ""

    for curve in found.curves[:_MOST_CURVES]:
        label = name((_CURVES if hessian else NAMES)[curve.kind], len(found.curves) <= 2)
        yield Curve(curve.points, colour_of(curve.kind), 3.5, label=label)
    count = len(found.at)
    if count <= _MOST_SHAPES:
        size = 7 if count <= 30 else 4.5 if count <= 100 else 3.2
        for at, kind in zip(found.at, found.kinds.tolist(), strict=True):
            yield Marker(at, colour_of(kind), SHAPES[kind], name(NAMES[kind], count <= _MOST_LABELS), size)
    elif count <= _MOST_DOTS:
        yield from (Dots(found.at[found.kinds == kind], colour_of(kind), 1.6) for kind in NAMES)
    for corner in found.corners[:_MOST_SHAPES]:
        yield Marker(corner.at, colour_of(corner.kind), "star", name(_CORNERS[corner.kind]), 8)
    for kind in _CORNERS:
        if places := [each.at for each in found.creases if each.kind == kind]:
            yield Dots(np.array(places), colour_of(kind), 2.4)


def across(direction: np.ndarray, domain: Bounds, share: float) -> np.ndarray:
    """A step in this direction that covers a share of the picture."""
    return direction * share / np.hypot(*(direction / np.ptp(domain, axis=1)))


def eigenvector_arrows(reading: Reading, domain: Bounds) -> Iterator[Arrow]:
    if reading.kind == "undefined" or not (np.isfinite(reading.eigenvectors).all() and reading.hessian.any()):
        return
    for name, value, vector in zip(("u₁", "u₂"), reading.eigenvalues, reading.eigenvectors, strict=True):
        tip = reading.at + across(vector, domain, 0.16)
        yield Arrow(reading.at, tip, bend_colour(value), name, dashed=bool(value == 0))


def _entries(found: Findings) -> Iterator[tuple[str, str, str]]:
    for kind, forms in _POINT_COUNTS.items():
        if count := found.count(kind):
            yield SHAPES[kind], colour_of(kind), ngettext(*forms, count).format(count=f"{count:,}")
    for kind, forms in _CURVE_COUNTS.items():
        if count := sum(curve.kind == kind for curve in found.curves):
            yield "line", colour_of(kind), ngettext(*forms, count).format(count=count)
    for kind, forms in _CORNER_COUNTS.items():
        if count := sum(each.kind == kind for each in found.corners):
            yield "star", colour_of(kind), ngettext(*forms, count).format(count=count)
        if any(each.kind == kind for each in found.creases):
            yield "circle", colour_of(kind), _(_CREASES[kind])


def remark(found: Findings) -> str:
    """What the marks do not show."""
    if len(found.at) > _MOST_DOTS or len(found.curves) > _MOST_CURVES or len(found.corners) > _MOST_SHAPES:
        return _("There are too many critical points to find and mark them all. Zoom in.")
    if found.crowded:
        return _(
            "The surface is too detailed or too flat for the search, so some points may be "
            "missing. Try zooming in."
        )
    if found.creases:
        return _("The loss is constant along a whole kink here. The dots mark only some of its points.")
    if found.flat_share > 0.005:
        text = _("{share}% of the view is exactly flat as computed, and is not marked.")
        return text.format(share=round(100 * found.flat_share))
    if found.curves:
        return _(
            "Along a curve of critical points one eigenvalue is zero, so the Hessian alone cannot "
            "confirm their kind."
        )
    return "" if len(found.at) else _("There is no critical point in view.")


class Tally(QWidget):
    """What was found, beside the shapes that mark it."""

    def __init__(self) -> None:
        super().__init__()
        self.entries: list[tuple[str, str, str]] = []
        self._row = theme.now.px(21)

    def show_findings(self, found: Findings | None) -> None:
        self.entries = list(_entries(found)) if found else []
        self.setAccessibleName(", ".join(text for _shape, _colour, text in self.entries))
        self.setFixedHeight(self._row * len(self.entries))
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.now.font(15))
            for index, (shape, colour, text) in enumerate(self.entries):
                strokes.shape(painter, QPointF(self._row / 2, self._row * (index + 0.5)), shape, colour, 6)
                painter.setPen(QColor(theme.now.ink))
                box = QRectF(1.25 * self._row, index * self._row, self.width() - 1.25 * self._row, self._row)
                painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, text)
