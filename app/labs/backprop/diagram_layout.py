"""Where the network's neurons and the labels of its weights go."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import product

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF

HEADER = 32
SMALLEST_ROOMY = 0.76  # Of the theme's size; below it, numbers are shown only where attention is.
COMPACT_ROOMY = 0.68  # In a low window, where the theme's size is under 0.9.
WIDE = 250  # Between two columns, for a fan of wires with labels.
LABEL = QSizeF(74, 36)
ALONG = (0.5, 0.3, 0.35, 0.7, 0.65, 0.4, 0.6, 0.27, 0.73, 0.22, 0.78)


@dataclass(frozen=True)
class Geometry:
    """In units that are `unit` pixels long. Column 0 holds the inputs."""

    roomy: bool
    unit: float
    radius: float
    pitch: float
    centres: list[list[QPointF]]
    cost: QPointF
    target_x: float
    places: dict[tuple[int, int, int], QPointF]  # Of the weights whose labels are always on show.

    @property
    def heading_y(self) -> float:
        return max(10, min(column[0].y() for column in self.centres) - 105)

    def fits_labels(self, column: int) -> bool:
        """Whether each neuron of a column can have a number beside it."""
        centres = self.centres[column]
        return len(centres) == 1 or centres[1].y() - centres[0].y() >= 19

    def line(self, layer: int, neuron: int, source: int) -> QLineF:
        return QLineF(self.centres[layer][source], self.centres[layer + 1][neuron])


@lru_cache(maxsize=32)
def geometry(sizes: tuple[int, ...], width: int, height: int, scale: float, widened: int | None) -> Geometry:
    """A crowded network gives more room to the weights of the layer `widened`."""
    layers, rows = len(sizes) - 1, max(sizes)
    fit = min(width / (228 * layers + 240), height / (HEADER + 128 * rows))
    roomy = fit >= (SMALLEST_ROOMY if scale >= 0.9 else COMPACT_ROOMY) * scale
    unit = min(fit, 1.3 * scale) if roomy else scale
    across, down = max(width / unit, 300), max(height / unit, 100) - HEADER
    pitch = min(down / rows, 230 if roomy else 90)
    left, right = (42, across - 196) if roomy else (40, across - 185)
    gaps = [1.0] * layers
    if not roomy and widened is not None and layers > 1 and (right - left) / layers < WIDE:
        gaps[widened] = max(1.0, min(4.5, WIDE * (layers - 1) / max(1.0, right - left - WIDE)))
    gap = min((right - left) / sum(gaps), 380)
    spare = (right - left - gap * sum(gaps)) / 2
    xs = [left + spare + gap * sum(gaps[:column]) for column in range(len(sizes))]
    middle = HEADER + down / 2
    pitches = [pitch if roomy else min(down / count, 90) for count in sizes]
    centres = columns(xs, sizes, pitches, middle)
    radius = 44 if roomy else max(1.5, min(20, 0.38 * min(pitches[1:]), 0.2 * (right - left) / layers))
    target_x = xs[-1] + (88 if roomy else 76)
    shape = Geometry(roomy, unit, radius, pitch, centres, QPointF(across - spare - 38, middle), target_x, {})
    for layer in range(layers if roomy else 0):
        shape.places.update(_label_places(shape, layer))
    return shape


def columns(
    xs: list[float], sizes: tuple[int, ...], pitches: list[float], middle: float
) -> list[list[QPointF]]:
    return [
        [QPointF(x, middle + (row - (count - 1) / 2) * pitch) for row in range(count)]
        for x, count, pitch in zip(xs, sizes, pitches, strict=True)
    ]


def centred(at: QPointF, size: QSizeF) -> QRectF:
    return QRectF(at - QPointF(size.width(), size.height()) / 2, size)


def free_place(line: QLineF, size: QSizeF, taken: list[QRectF], along: tuple[float, ...]) -> QPointF | None:
    places = (line.pointAt(share) for share in along)
    return next((at for at in places if not any(map(centred(at, size).intersects, taken))), None)


def distance(line: QLineF, point: QPointF) -> float:
    along = QPointF.dotProduct(point - line.p1(), line.p2() - line.p1()) / max(line.length() ** 2, 1e-9)
    return QLineF(line.pointAt(min(1.0, max(0.0, along))), point).length()


def _label_places(shape: Geometry, layer: int) -> dict[tuple[int, int, int], QPointF]:
    """For all of a layer's weights, each clear of the other lines, or for none if they do not all fit."""
    before, after = shape.centres[layer : layer + 2]
    lines = {
        (layer, neuron, source): shape.line(layer, neuron, source)
        for neuron, source in product(range(len(after)), range(len(before)))
    }
    if len(lines) > 9:
        return {}
    for clearance in (30, 20, 10):
        taken = [centred(centre, QSizeF(82, 100)) for centre in (*before, *after)]
        places = {}
        for key, line in lines.items():
            others = [other for other in lines.values() if other is not line]
            clear = tuple(
                t for t in ALONG if all(distance(other, line.pointAt(t)) > clearance for other in others)
            )
            if (at := free_place(line, LABEL, taken, clear)) is None:
                break
            places[key] = at
            taken.append(centred(at, LABEL))
        else:
            return places
    return {}
