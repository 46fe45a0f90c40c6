"""A formula's graph, laid out in columns from its variables to its value."""

from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainterPath

# Lengths on the sheet, which is then fitted to the panel.
CARD = QRectF(-55, -41, 110, 82)
GAP, SUM_ROOM, CARD_ROW, LANE_ROW, SUM_RADIUS = 80, 56, 140, 56, 13
CLOSE_ROW = 104  # With more than two variables.


@dataclass(frozen=True)
class Layout:
    centres: list[QPointF]
    sums: dict[int, QPointF]  # Where the paths back to a vertex meet.
    paths: list[QPainterPath]
    bounds: QRectF


@lru_cache(maxsize=8)
def lay_out(count: int, links: tuple[tuple[int, int], ...]) -> Layout:
    """An edge that skips columns gets a lane of its own in each, so that it crosses no card."""
    column = [0] * count
    for source, target in links:
        column[target] = max(column[target], column[source] + 1)
    variables = {*range(count)} - {target for _source, target in links}
    is_crowded = len(variables) > 2
    row = CLOSE_ROW if is_crowded else CARD_ROW
    if is_crowded:  # Each variable stands just before its first use, since one column of them would not fit.
        for variable in variables:
            column[variable] = min(column[target] for source, target in links if source == variable) - 1
    columns: list[list[object]] = [[] for _column in range(max(column) + 1)]
    for vertex in range(count):
        columns[column[vertex]].append(vertex)
    routes: list[list[object]] = []
    before, after = defaultdict(list), defaultdict(list)
    for edge, (source, target) in enumerate(links):
        lanes = [(edge, c) for c in range(column[source] + 1, column[target])]
        for lane in lanes:
            columns[lane[1]].append(lane)
        routes.append([source, *lanes, target])
        for left, right in pairwise(routes[-1]):
            before[right].append(left)
            after[left].append(right)

    y: dict[object, float] = {}

    def stack(items: list[object], neighbours: dict) -> None:
        """Each item goes as near to the middle of its neighbours as the others allow."""
        wish = {
            i: sum(y[n] for n in neighbours[i]) / len(neighbours[i]) if neighbours[i] else y.get(i, 0)
            for i in items
        }
        items.sort(key=lambda item: wish[item])
        floor = -float("inf")
        for item in items:
            half = (row if isinstance(item, int) else LANE_ROW) / 2
            y[item] = max(wish[item], floor + half)
            floor = y[item] + half
        drift = sum(y[item] - wish[item] for item in items) / len(items)
        for item in items:
            y[item] -= drift

    for order, neighbours in ((columns, before), (columns[-2::-1], after), (columns[1:], before)):
        for items in order:
            stack(items, neighbours)

    forks = {vertex for vertex in range(count) if len(after[vertex]) > 1}
    x = [0.0]
    for items in columns:
        x.append(x[-1] + CARD.width() + GAP + SUM_ROOM * any(item in forks for item in items))
    centres = [QPointF(x[column[vertex]], y[vertex]) for vertex in range(count)]
    sums = {vertex: centres[vertex] + QPointF(CARD.right() + 12 + SUM_RADIUS, 0) for vertex in forks}
    paths = []
    for edge, route in enumerate(routes):
        source, target = links[edge]
        rivals = sorted((y[other[-2]], i) for i, other in enumerate(routes) if other[-1] == target)
        port = 44 * ([i for _y, i in rivals].index(edge) - (len(rivals) - 1) / 2)
        path = QPainterPath(sums.get(source, centres[source] + QPointF(CARD.right(), 0)))
        for c, item in enumerate(route[1:], start=column[source] + 1):
            start, end = (
                path.currentPosition(),
                QPointF(x[c] + CARD.left(), y[item] + port * (item == target)),
            )
            pull = QPointF((end.x() - start.x()) / 2, 0)
            path.cubicTo(start + pull * (source not in sums or item != route[1]), end - pull, end)
            if item != target:
                path.lineTo(x[c] + CARD.right(), y[item])
        paths.append(path)
    top, bottom = min(y.values()) - row / 2, max(y.values()) + row / 2
    return Layout(centres, sums, paths, QRectF(CARD.left() - 6, top, x[-2] + CARD.width() + 12, bottom - top))
