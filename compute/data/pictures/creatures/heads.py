"""What grows on a creature's head, and its markings."""

import math

from compute.data.pictures.creatures import faces
from compute.data.pictures.creatures.look import IVORY, Look, feather
from compute.data.pictures.creatures.sketch import INSIDE, STENCIL, along, both_sides, curve, leaf, limb, oval


def mane(look: Look) -> None:
    tufts, length = look.pick(9, 11, 13), look.between(0.7, 0.9)
    for tuft in sorted(range(tufts), key=lambda tuft: tuft % 2):
        angle = 4.6 * (tuft / (tufts - 1) - 0.5)
        root = 0.75 * look.wide * math.sin(angle), -0.75 * look.tall * math.cos(angle)
        look.sketch.part(leaf(*root, angle, length, 0.24), look.trim if tuft % 2 else look.bright)


def round_ears(look: Look) -> None:
    radius = look.between(0.3, 0.55)
    centre = 0.6 + 0.5 * radius, -0.55 - 0.5 * radius
    look.sketch.part(both_sides(oval(*centre, radius)), look.coat)
    look.sketch.paint(both_sides(oval(*centre, 0.6 * radius)), faces.PINK)


def long_ears(look: Look) -> None:
    for side in (-1, 1):
        turn = side * look.pick(0.15, 0.25, 0.45, 0.95)
        centre = side * 0.4 + 0.75 * math.sin(turn), -0.55 - 0.75 * math.cos(turn)
        look.sketch.part(oval(*centre, 0.28, 0.68, turn), look.coat)
        look.sketch.paint(oval(*centre, 0.13, 0.48, turn), faces.PINK)


def pointed_ears(look: Look) -> None:
    x, y = look.between(0.8, 1.2), look.between(-1.5, -1.2)
    look.sketch.part(both_sides(limb((0.55, -0.55, 0.42), (x, y, 0.07))), look.coat)
    look.sketch.paint(
        both_sides(limb((0.58, -0.62, 0.25), (0.92 * x, 0.89 * y, 0.03))), look.pick(faces.PINK, look.dark)
    )


def fins(look: Look) -> None:
    for angle in (1.75, 0.65, 1.2):
        look.sketch.part(both_sides(leaf(0.85, -0.25, angle, 0.85, 0.17)), look.bright)


def feelers(look: Look) -> None:
    x = look.between(0.6, 0.95)
    look.sketch.paint(
        both_sides(curve((0.3, -0.7, 0.05), (0.3, -1.4, 0.05), (x, -1.45, 0.04))), look.sketch.ink
    )
    look.sketch.part(both_sides(oval(x, -1.45, 0.19)), look.trim)


def sprout(look: Look) -> None:
    look.sketch.part(limb((0, -0.8, 0.05), (0, -1.2, 0.04)), faces.GREEN)
    look.sketch.part(leaf(0.05, -1.22, 1.1, 0.75, 0.2) + leaf(-0.05, -1.22, -1.0, 0.6, 0.17), faces.GREEN)


def horns(look: Look) -> None:
    path = (0.42, -0.65, 0.24), (look.between(0.7, 1.2), -1.2, 0.2), (look.between(0.3, 0.8), -1.75, 0.02)
    look.sketch.part(both_sides(curve(*path)), IVORY, STENCIL)
    for t in (0.35, 0.6):
        x, y, radius = along(*path, t)
        band = limb((x - 1.3 * radius, y - 0.05, 0.035), (x + 1.3 * radius, y + 0.05, 0.035))
        look.sketch.paint(both_sides(band), look.dark, INSIDE)


def antlers(look: Look) -> None:
    beam = limb((0.3, -0.75, 0.09), (0.5, -1.35, 0.08), (0.95, -1.75, 0.05))
    tines = limb((0.47, -1.3, 0.07), (0.25, -1.72, 0.05)) + limb((0.68, -1.5, 0.06), (0.62, -1.92, 0.05))
    look.sketch.part(both_sides(beam + tines), faces.GOLD)


def crest(look: Look) -> None:
    for angle, length in ((-0.5, 0.85), (0.5, 0.85), (0.0, 1.15)):
        feather(look, 0.3 * angle, -0.7, angle, length, 0.19)


def face(look: Look, reach: float) -> None:
    sketch = look.sketch
    if reach > 1.1:
        sketch.paint(oval(0, reach - 0.15, 0.72, 0.55), look.pale, INSIDE)
    elif look.random() < 0.45:
        sketch.paint(oval(0, 0.62, 0.85, 0.45) + both_sides(oval(0.45, 0.25, 0.42)), look.pale, INSIDE)
    if look.has(0.9):
        stripes = [
            shape
            for x in (-0.26, 0, 0.26)
            for shape in leaf(x, -1.0, math.pi + 0.3 * x, 0.6 - abs(x) / 2, 0.08)
        ]
        spots = oval(-0.5, -0.55, 0.16) + oval(-0.12, -0.68, 0.1) + oval(0.45, -0.58, 0.13)
        sketch.paint(look.pick(stripes, spots), look.dark, INSIDE)
    elif look.ornate:
        sketch.part(limb((0, -0.68, 0.02), (0, -0.5, 0.13), (0, -0.32, 0.02)), look.bright)
    if look.ornate and look.has():
        sketch.paint(
            both_sides(leaf(1.15, 0.15, -1.6, 0.42, 0.07) + leaf(1.08, 0.42, -1.4, 0.38, 0.06)),
            look.dark,
            INSIDE,
        )
    else:
        sketch.paint(both_sides(oval(0.72, 0.36, 0.18, 0.11)), faces.BLUSH, INSIDE)
    look.pick(*(faces.BOLD_EYES if look.ornate else faces.SOFT_EYES))(
        sketch, look.between(0.4, 0.5), look.trim
    )
    look.pick(*(faces.BOLD_MOUTHS if look.ornate else faces.SOFT_MOUTHS))(sketch)


EARS = (round_ears, long_ears, pointed_ears, pointed_ears, fins, feelers, sprout)
CROWNS = (horns, horns, antlers, crest)
