"""How racers are told apart: by colour, by shape and by name."""

from app.widgets import theme
from app.widgets.surface.overlays import Shape

_SHAPES: tuple[Shape, ...] = (
    "circle",
    "square",
    "triangle",
    "diamond",
    "triangle_down",
    "star",
    "plus",
    "cross",
)

SYMBOLS = "o", "s", "t1", "d", "t", "star", "+", "x"  # The same shapes, as charts name them.


def colour_of(index: int) -> str:
    return theme.now.series[index % len(theme.now.series)]


def shape_of(index: int) -> Shape:
    return _SHAPES[(index + index // len(_SHAPES)) % len(_SHAPES)]
