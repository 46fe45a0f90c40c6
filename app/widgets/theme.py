"""Every colour and size. Widgets read `theme.now` when built; a change of theme rebuilds them."""

from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QPen


@dataclass(frozen=True)
class Theme:
    dark: bool
    paper: str  # The stage, and the halo around trails.
    panel: str  # The inspector and equation cards.
    border: str  # Frames and grids, never data.
    ink: str
    muted: str  # Secondary text and axes.
    faint: str  # Data that is out of focus; still 3:1 on paper.
    accent: str
    forward: str
    backward: str
    good: str
    bad: str
    highlight: str  # What a lesson points at.
    series: tuple[str, ...]  # Eight colours for racers, runs and classes.
    heights: tuple[str, ...]  # The loss, from low to high.
    scale: float = 1.0
    density: float = 1.0  # Device pixels to each of ours. Qt scales everything by it but cosmetic pens.

    def px(self, size: float) -> int:
        """A length designed for a 1280 × 720 window, at the present text size."""
        return max(1, round(size * self.scale))

    def font(self, size: float = 15, bold: bool = False) -> QFont:
        """13 is the smallest for ticks, 15 is for labels and 19 for captions."""
        font = QFont()
        font.setPixelSize(self.px(size))
        font.setBold(bold)
        return font

    def pen(self, colour: str | QColor, width: float = 2, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
        """A pen whose width is in pixels whatever the zoom."""
        pen = QPen(
            QColor(colour),
            width * self.scale * self.density,
            style,
            Qt.PenCapStyle.RoundCap,
            Qt.PenJoinStyle.RoundJoin,
        )
        pen.setCosmetic(True)
        return pen

    def tint(self, colour: str, strength: float = 0.12) -> QColor:
        """An opaque wash of a colour on the paper."""
        ends = zip(QColor(colour).toTuple()[:3], QColor(self.paper).toTuple()[:3], strict=True)  # type: ignore[index]
        return QColor(*(round(strength * top + (1 - strength) * under) for top, under in ends))


LIGHT = Theme(
    dark=False,
    paper="#ffffff",
    panel="#f3f5f9",
    border="#d5dae3",
    ink="#1b2230",
    muted="#535d6e",
    faint="#8a93a3",
    accent="#1f5fd1",
    forward="#0069a8",
    backward="#b84700",
    good="#00734f",
    bad="#c01f2f",
    highlight="#ffb800",
    series=("#1b2230", "#c24e00", "#007a58", "#a63d84", "#0069a8", "#856a00", "#6a4bd0", "#7a4a32"),
    heights=("#3a6494", "#6aa0c2", "#a9cfd3", "#d5e4d3", "#f7f3df"),
)
DARK = Theme(
    dark=True,
    paper="#14181f",
    panel="#1e242e",
    border="#39424f",
    ink="#eef1f6",
    muted="#aeb7c6",
    faint="#6f7a8b",
    accent="#7aabff",
    forward="#5cb8f0",
    backward="#ff9d55",
    good="#4fd1a1",
    bad="#ff8590",
    highlight="#ffd93d",
    series=("#eef1f6", "#ff9d55", "#4fd1a1", "#ee8fcd", "#5cb8f0", "#e3cb4f", "#b3a0ff", "#d3a58c"),
    heights=("#101f3d", "#1d3f66", "#2b6078", "#477a7a", "#74876f"),
)

now = LIGHT
