"""One creature's dice, colours and canvas."""

import math
from colorsys import hls_to_rgb
from random import Random
from typing import TypeVar

from compute.data.pictures.creatures.sketch import INSIDE, STENCIL, Colour, Shape, Sketch, leaf, oval

T = TypeVar("T")
IVORY = (255.0, 247.0, 222.0)


def _colour(hue: float, lightness: float, saturation: float) -> Colour:
    red, green, blue = hls_to_rgb(hue % 1, lightness, saturation)
    return 255 * red, 255 * green, 255 * blue


class Look:
    """`flair` is the chance of each ornament."""

    def __init__(self, seed: int, ornate: bool, number: int) -> None:
        # Only `random()` is used: it alone gives the same numbers in every version of Python.
        self.random = Random((seed << 32) + 2 * number + ornate).random
        self.ornate = ornate
        self.flair = self.between(0.4, 1.0) if ornate else self.between(0.15, 0.85)
        hue = self.pick(0.0, 0.04, 0.08, 0.13, 0.27, 0.4, 0.47, 0.54, 0.6, 0.72, 0.8, 0.93) + self.between(
            -0.02, 0.02
        )
        light = self.between(0.5, 0.62) if ornate else self.between(0.7, 0.8)
        vivid = self.between(0.5, 0.7) if ornate else self.between(0.6, 0.85)
        self.coat, self.shade = _colour(hue, light, vivid), _colour(hue - 0.015, light - 0.07, vivid - 0.08)
        self.dark, self.pale = (
            _colour(hue - 0.02, light - 0.22, vivid - 0.15),
            _colour(hue + 0.04, 0.92, 0.85),
        )
        second = hue + self.pick(0.12, 0.42, 0.5, 0.58, -0.14)
        self.trim, self.bright = _colour(second, 0.62, 0.8), _colour(second + 0.04, 0.82, 0.9)
        self.sketch = Sketch(ink=_colour(hue, 0.17, 0.4))
        self.wide, self.tall = self.between(1.0, 1.15), self.between(0.85, 0.98)

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self.random()

    def pick(self, *choices: T) -> T:
        return choices[int(self.random() * len(choices))]

    def has(self, weight: float = 1.0) -> bool:
        return self.random() < weight * self.flair


def solid(look: Look, shapes: list[Shape]) -> None:
    """A main part, lit from the upper left, on which markings can be painted."""
    look.sketch.part(shapes, look.shade, STENCIL)
    lit = [(k, x - 0.09, y - 0.13, a, b, c, d) for k, x, y, a, b, c, d in shapes[:1]]
    look.sketch.paint(lit, look.coat, INSIDE)


def feather(look: Look, x: float, y: float, angle: float, length: float, width: float) -> None:
    look.sketch.part(leaf(x, y, angle, length, width), look.trim)
    reach = 0.62 * length
    spot = oval(x + reach * math.sin(angle), y - reach * math.cos(angle), 0.4 * width, 0.75 * width, angle)
    look.sketch.paint(spot, look.bright)
