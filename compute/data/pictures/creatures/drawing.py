"""A whole creature: a round plain one, or an ornate one with horns and wings.

Its head is a circle of radius about 1 at the origin. Size, scenery and ornaments vary enough that the
two families' edge counts overlap.
"""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from compute.data.pictures.collection import SIDE, Creatures
from compute.data.pictures.creatures import bodies, heads
from compute.data.pictures.creatures.look import Look, solid


def _drawn(family: Creatures, index: int, side: int) -> Image.Image:
    ornate, number = divmod(index, family.each)
    look = Look(family.seed, bool(ornate), number)
    head, reach = look.pick(*bodies.BODIES)(look)
    if ornate and look.has(0.7):
        heads.mane(look)
    look.pick(*heads.EARS)(look)
    if ornate:
        look.pick(*heads.CROWNS)(look)
    solid(look, head)
    heads.face(look, reach)
    fill = look.between(0.77 if ornate else 0.74, 0.96)
    planes = look.sketch.pixels(side, fill, look.between(-0.08, 0.08), look.random() < 0.5)
    return Image.merge("RGB", [Image.fromarray(plane) for plane in planes])


def colour_square(family: Creatures, index: int, side: int) -> NDArray[np.uint8]:
    return np.asarray(_drawn(family, index, side))


def grey_square(family: Creatures, index: int) -> NDArray[np.uint8]:
    return np.asarray(_drawn(family, index, SIDE).convert("L"))
