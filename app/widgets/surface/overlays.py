"""What can be drawn on a surface. Places are in the domain's coordinates, and sizes in the theme's pixels."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

Place = tuple[float, float] | np.ndarray
Shape = Literal["circle", "ring", "square", "diamond", "triangle", "triangle_down", "cross", "plus", "star"]


@dataclass(frozen=True, eq=False)
class Trail:
    """Pass the whole path at every frame and change only `upto`: its thinning is remembered."""

    points: np.ndarray  # (n, 2), never changed in place; NaN breaks the line.
    colour: str
    upto: int | None = None  # The last index on show.
    width: float = 3
    head: Shape | Literal[""] = "circle"
    label: str = ""
    ghost: bool = False  # A path kept for comparison.
    future: bool = False  # Whether the part after `upto` shows faintly.


@dataclass(frozen=True, eq=False)
class Curve:
    points: np.ndarray  # As for a trail.
    colour: str
    width: float = 3
    dashed: bool = False
    label: str = ""


@dataclass(frozen=True, eq=False)
class Arrow:
    start: Place
    end: Place
    colour: str
    label: str = ""
    width: float = 3
    dashed: bool = False
    label_side: Literal[-1, 0, 1] = 0  # Beside its middle, on the left (1) or right (−1); or at its tip (0).


@dataclass(frozen=True, eq=False)
class Marker:
    at: Place
    colour: str
    shape: Shape = "circle"
    label: str = ""
    size: float = 7


@dataclass(frozen=True, eq=False)
class Dots:
    points: np.ndarray
    colour: str
    size: float = 3


@dataclass(frozen=True, eq=False)
class Handle:
    """A marker that the mouse and the arrow keys move. Its owner hears of it by name, and sets it anew."""

    name: str
    at: Place
    colour: str
    label: str = ""
    shape: Shape = "ring"


Overlay = Trail | Curve | Arrow | Marker | Dots | Handle


def likeness(overlay: Overlay) -> list[object]:
    """Equal for overlays that look the same. A path is known by its memory, and all else by value."""
    found: list[object] = [type(overlay)]
    for value in vars(overlay).values():
        if isinstance(value, np.ndarray):
            value = memory_of(value) if isinstance(overlay, Trail | Curve) else value.tobytes()
        found.append(value)
    return found


def memory_of(points: np.ndarray) -> tuple:
    return points.ctypes.data, points.shape, points.strides
