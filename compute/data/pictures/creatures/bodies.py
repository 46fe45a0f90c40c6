"""The creatures' bodies, and what they stand on. Each body returns its head, which is drawn last."""

import math

from compute.data.pictures.creatures import faces
from compute.data.pictures.creatures.look import IVORY, Look, feather, solid
from compute.data.pictures.creatures.sketch import INSIDE, STENCIL, Shape, both_sides, curve, leaf, limb, oval

Head = tuple[list[Shape], float]  # Its shape, and how far down that reaches.

GRASS, SAND, WATER = (190.0, 230.0, 160.0), (248.0, 226.0, 175.0), (190.0, 228.0, 252.0)


def round_head(look: Look) -> Head:
    return oval(0, 0, look.wide, look.tall), look.tall


def blob(look: Look) -> Head:
    ground(look, 0, 1.4)
    wings(look, 0.8, 0.3, 1.2)
    tail(look, 0.9, 0.9)
    feet(look, 0.55, 1.3)
    look.sketch.part(both_sides(limb((0.9, 0.5, 0.22), (1.42, look.pick(0.15, 0.8), 0.17))), look.coat)
    return oval(0, 0.25, look.wide + 0.12, look.tall + 0.2), look.tall + 0.45


def biped(look: Look) -> Head:
    ground(look, 0, 2.15)
    girth = look.between(0.68, 0.9)
    wings(look, 0.5, 1.1, 1.5)
    tail(look, 0.5, 1.7)
    waving = limb((-0.55, 1.05, 0.21), (-girth - 0.42, look.pick(0.7, 1.45), 0.17))
    look.sketch.part(
        waving + limb((0.55, 1.05, 0.21), (girth + 0.35, look.pick(0.8, 1.5, 1.5), 0.17)), look.coat
    )
    solid(look, oval(0, 1.35, girth, 0.78))
    belly(look, 1.45, 0.62 * girth)
    feet(look, 0.48, 2.05)
    return round_head(look)


def beast(look: Look) -> Head:
    ground(look, 0.7, 2.15)
    length = look.between(0.95, 1.15)
    tail(look, 0.55 + length, 1.05)
    spines(look, 0.75, 1.15, length, 0.68)
    look.sketch.part(
        limb((0.5, 1.4, 0.24), (0.52, 1.95, 0.21)) + limb((1.0, 1.4, 0.24), (1.02, 1.95, 0.21)), look.shade
    )
    legs = limb((0.05, 1.3, 0.3), (-0.02, 2.05, 0.24)) + limb(
        (0.35 + length, 1.3, 0.34), (0.45 + length, 2.05, 0.24)
    )
    solid(look, oval(0.7, 1.15, length, 0.68) + legs)
    look.sketch.paint(oval(-0.02, 2.25, 0.4, 0.3) + oval(0.45 + length, 2.25, 0.4, 0.3), look.pale, INSIDE)
    if look.has(1.3):
        for x in (0.9, 1.25, 1.6):
            marking = (
                leaf(x, 0.5, 3.2, 0.9, 0.1) if look.ornate else oval(x, 1.15 + 0.2 * math.cos(9 * x), 0.14)
            )
            look.sketch.paint(marking, look.dark if look.ornate else look.pale, INSIDE)
    return round_head(look)


def jelly(look: Look) -> Head:
    bubbles(look)
    arms = look.pick(4, 5, 6) if look.ornate else look.pick(3, 4)
    for arm in sorted(range(arms), key=lambda arm: -abs(2 * arm + 1 - arms)):
        x = (2 * arm + 1 - arms) / (arms - 1)
        tip = (1.35 * x + look.between(-0.2, 0.2), look.between(1.6, 1.9) - 0.35 * x * x, 0.12)
        look.sketch.part(curve((0.65 * x, 0.55, 0.27), (0.6 * x, 1.6, 0.22), tip), look.shade)
        if look.ornate:
            look.sketch.part(oval(tip[0], tip[1], 0.16), look.bright)
    return round_head(look)


def grub(look: Look) -> Head:
    ground(look, 0.7, 1.98)
    rings = [(1.95, 0.75, 0.36), (1.6, 1.2, 0.47), (1.0, 1.38, 0.57), (0.25, 1.2, 0.68)]
    tail(look, 1.8, 0.8, 0.6)
    for number, (x, y, radius) in enumerate(rings):
        if look.ornate:
            look.sketch.part(leaf(x, y, -0.3 + 0.1 * number, radius + 0.5, 0.2), look.trim)
        if number:
            look.sketch.part(oval(x, y + radius, 0.17, 0.2), look.dark)
        look.sketch.part(oval(x, y, radius), look.coat if number % 2 else look.pale)
        if look.ornate and look.has():
            look.sketch.part(oval(x + 0.1, y + 0.1, 0.25 * radius), look.trim)
    return round_head(look)


def bird(look: Look) -> Head:
    ground(look, 0, 2.12)
    if look.ornate:
        for angle in (1.4, -1.4, 1.05, -1.05):
            feather(look, 0, 1.5, angle, 2.0, 0.3)
    toes = [limb((0.35, 1.7, 0.06), (0.35, 2.05, 0.06), (0.35 + dx, 2.2, 0.05)) for dx in (-0.2, 0.03, 0.24)]
    look.sketch.part(both_sides([shape for toe in toes for shape in toe]), faces.GOLD)
    solid(look, oval(0, 1.05, 1.02, 0.85))
    belly(look, 1.25, 0.62)
    look.sketch.part(both_sides(leaf(0.85, 0.85, look.pick(1.3, 2.3, 2.6), 0.95, 0.27)), look.shade)
    return round_head(look)


def feet(look: Look, x: float, y: float) -> None:
    look.sketch.part(both_sides(oval(x, y, 0.36, 0.22, 0.2)), look.shade)
    if look.ornate and look.has():
        claws = leaf(x + 0.2, y + 0.1, 2.6, 0.26, 0.07) + leaf(x - 0.06, y + 0.1, 3.0, 0.26, 0.07)
        look.sketch.part(both_sides(claws), IVORY)


def belly(look: Look, y: float, radius: float) -> None:
    if look.ornate and look.has(1.3):
        look.sketch.part(oval(0, y, radius, 0.62), look.bright, STENCIL)
        for drop in (-0.25, 0.0, 0.25):
            plate = curve(
                (-0.6, y + drop - 0.1, 0.025), (0, y + drop + 0.15, 0.025), (0.6, y + drop - 0.1, 0.025), 3
            )
            look.sketch.paint(plate, look.sketch.ink, INSIDE)
    else:
        look.sketch.paint(oval(0, y, radius, 0.52), look.pale, INSIDE)


def tail(look: Look, x: float, y: float, size: float = 1.0) -> None:
    path = (x, y, 0.24), (x + 1.15 * size, y + 0.1, 0.2), (x + 0.95 * size, y - 0.95 * size, 0.07)
    tip_x, tip_y, _radius = path[2]
    if look.ornate:
        for angle in (-0.7, 0.7, 0.0) if look.has() else (0.0,):
            look.sketch.part(leaf(tip_x, tip_y + 0.1, angle, 0.7, 0.17), look.trim)
        look.sketch.part(curve(*path), look.shade)
    elif look.random() < 0.4:
        look.sketch.part(oval(x + 0.35, y - 0.1, 0.33), look.pale)
    else:
        look.sketch.part(
            curve((x, y, 0.14), (*path[1][:2], 0.2), (tip_x - 0.15, tip_y + 0.15, 0.27)), look.shade, STENCIL
        )
        look.sketch.paint(oval(tip_x - 0.15, tip_y, 0.45, 0.38), look.pale, INSIDE)


def wings(look: Look, x: float, y: float, size: float) -> None:
    if not (look.ornate and look.has(1.2)):
        return
    if look.random() < 0.5:
        for angle, length in ((1.75, 0.75), (1.35, 0.95), (0.95, 1.15)):
            feather(look, x, y, angle, length * size, 0.22)
            feather(look, -x, y, -angle, length * size, 0.22)
    else:
        for dx, dy, radius, turn in ((0.55, 0.2, 0.3, 0.4), (0.65, -0.35, 0.42, -0.7)):
            centre = x + dx * size, y + dy * size
            look.sketch.part(
                both_sides(oval(*centre, 1.5 * radius * size, radius * size * 0.9, turn)), look.trim
            )
            look.sketch.part(
                both_sides(oval(centre[0] + 0.15, centre[1] + 0.1 * turn, 0.45 * radius)), look.bright
            )


def spines(look: Look, x: float, y: float, across: float, down: float) -> None:
    if look.ornate:
        for angle in (0.1, 0.5, 0.9, 1.3):
            root = x + 0.85 * across * math.sin(angle), y - 0.85 * down * math.cos(angle)
            look.sketch.part(leaf(*root, angle * 0.85, 0.62, 0.17), look.trim)


def _has_scenery(look: Look) -> bool:
    """Scenery adds edges to a plain creature, which is one way in which the count misleads."""
    return not look.ornate and look.has(1.3)


def ground(look: Look, x: float, y: float) -> None:
    if not _has_scenery(look):
        return
    for side in (-1, 1):
        if look.has(1.3):
            flower(look, x + 1.5 * side, y, look.between(0.65, 0.95))
        else:
            blades = [leaf(x + 1.4 * side + 0.2 * angle, y, angle, 0.5, 0.08) for angle in (-0.6, 0, 0.6)]
            look.sketch.part([shape for blade in blades for shape in blade], faces.GREEN)
    look.sketch.part(oval(x, y + 0.08, 1.75, 0.32), look.pick(GRASS, GRASS, SAND))


def flower(look: Look, x: float, y: float, height: float) -> None:
    top = y - height
    look.sketch.part(limb((x, y, 0.035), (x, top, 0.035)), faces.GREEN)
    turns = [math.tau * petal / 5 for petal in range(5)]
    petals = [oval(x + 0.19 * math.sin(turn), top - 0.19 * math.cos(turn), 0.13)[0] for turn in turns]
    look.sketch.part(petals, look.pick(faces.WHITE, faces.PINK, look.bright))
    look.sketch.part(oval(x, top, 0.09), faces.GOLD)


def bubbles(look: Look) -> None:
    if _has_scenery(look):
        for x, y, radius in (
            (-1.5, 0.75, 0.22),
            (-1.62, 0.2, 0.13),
            (1.5, 0.85, 0.15),
            (1.62, 0.3, 0.23),
            (1.55, -1.2, 0.14),
        ):
            look.sketch.part(oval(x, y, radius), WATER)
            look.sketch.paint(oval(x - radius / 3, y - radius / 3, radius / 4), faces.WHITE)


BODIES = (blob, biped, biped, beast, beast, jelly, grub, bird)
