"""The creatures' eyes and mouths, for a head of radius 1 at the origin."""

from compute.data.pictures.creatures.sketch import (
    INSIDE,
    STENCIL,
    Colour,
    Sketch,
    both_sides,
    curve,
    limb,
    oval,
)

WHITE = (255.0, 255.0, 255.0)
PINK = (255.0, 196.0, 205.0)
BLUSH = (255.0, 140.0, 155.0)
GOLD = (255.0, 196.0, 70.0)
GREEN = (120.0, 200.0, 100.0)
LINE = 0.035


def _bead(sketch: Sketch, x: float) -> None:
    sketch.paint(oval(x, 0.05, 0.15, 0.2), sketch.ink)
    sketch.paint(oval(x - 0.045, -0.03, 0.06), WHITE)


def _arch(sketch: Sketch, x: float, rise: float) -> None:
    ends = 0.05 + rise / 3
    sketch.paint(curve((x - 0.17, ends, 0.04), (x, ends - rise, 0.05), (x + 0.17, ends, 0.04), 4), sketch.ink)


def beady(sketch: Sketch, gap: float, iris: Colour) -> None:
    _bead(sketch, -gap)
    _bead(sketch, gap)


def winking(sketch: Sketch, gap: float, iris: Colour) -> None:
    _bead(sketch, -gap)
    _arch(sketch, gap, 0.26)


def laughing(sketch: Sketch, gap: float, iris: Colour) -> None:
    _arch(sketch, -gap, 0.28)
    _arch(sketch, gap, 0.28)


def sleepy(sketch: Sketch, gap: float, iris: Colour) -> None:
    _arch(sketch, -gap, -0.2)
    _arch(sketch, gap, -0.2)


def shining(sketch: Sketch, gap: float, iris: Colour) -> None:
    sketch.paint(both_sides(oval(gap, 0.02, 0.22, 0.26)), sketch.ink, STENCIL)
    sketch.paint(both_sides(oval(gap, 0.19, 0.14, 0.07)), iris, INSIDE)
    sketch.paint(oval(gap - 0.06, -0.08, 0.085) + oval(-gap - 0.06, -0.08, 0.085), WHITE)


def staring(sketch: Sketch, gap: float, iris: Colour) -> None:
    sketch.part(both_sides(oval(gap, 0.0, 0.25, 0.28)), WHITE)
    sketch.paint(both_sides(oval(gap - 0.04, 0.03, 0.16, 0.19)), sketch.ink)
    sketch.paint(oval(gap - 0.09, -0.04, 0.06) + oval(-gap - 0.01, -0.04, 0.06), WHITE)


def daring(sketch: Sketch, gap: float, iris: Colour) -> None:
    shining(sketch, gap, iris)
    sketch.paint(both_sides(limb((gap - 0.22, -0.2, 0.05), (gap + 0.27, -0.35, 0.035))), sketch.ink)


def smile(sketch: Sketch) -> None:
    sketch.paint(curve((-0.17, 0.34, LINE), (0, 0.53, LINE), (0.17, 0.34, LINE), 4), sketch.ink)


def muzzle(sketch: Sketch) -> None:
    lips = both_sides(curve((0, 0.32, LINE), (0.1, 0.54, LINE), (0.23, 0.38, LINE), 3))
    sketch.paint(lips + oval(0, 0.27, 0.09, 0.06), sketch.ink)


def laugh(sketch: Sketch) -> None:
    sketch.paint(
        oval(0, 0.46, 0.17, 0.17) + limb((-0.13, 0.36, 0.07), (0.13, 0.36, 0.07)), sketch.ink, STENCIL
    )
    sketch.paint(oval(0, 0.53, 0.1, 0.065), BLUSH, INSIDE)


def beak(sketch: Sketch) -> None:
    sketch.part(limb((0, 0.33, 0.12), (0, 0.53, 0.02)) + oval(0, 0.32, 0.18, 0.09), GOLD)


def fangs(sketch: Sketch) -> None:
    sketch.part(both_sides(limb((0.2, 0.5, 0.055), (0.19, 0.65, 0.01))), WHITE)
    sketch.paint(curve((-0.36, 0.38, LINE), (0, 0.6, 0.045), (0.36, 0.38, LINE), 4), sketch.ink)


SOFT_EYES = (beady, beady, beady, shining, shining, staring, winking, laughing, sleepy)
BOLD_EYES = (daring, daring, shining, staring, staring, winking)
SOFT_MOUTHS = (smile, muzzle, muzzle, laugh, laugh, beak)
BOLD_MOUTHS = (fangs, fangs, muzzle, laugh, beak)
