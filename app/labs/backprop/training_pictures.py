"""Pictures of a network in training: its decision boundary or curve, and what each neuron responds to."""

from dataclasses import replace

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPolygonF
from PySide6.QtWidgets import QWidget

from app.labs.backprop.diagram_layout import centred, columns
from app.labs.backprop.diagram_shapes import Text, pen
from app.widgets import theme
from app.widgets.charts.chart import Chart
from app.widgets.images import image_of
from app.widgets.surface.regions import channels, class_colour, regions, washed
from compute.core.i18n import _
from compute.labs.backprop.snapshot import Snapshot, class_scores, grid, labels, real_units, real_window

BOUNDARY_SIZE, TILE_SIZE = 72, 20
MOST_POINTS, MOST_POINTS_ON_A_MAP, MOST_WIRES, MOST_NAMED = 2000, 600, 400, 10
# Probabilities crowd near 0 and 1, so they are placed by their log-odds, in powers of ten.
ODDS_TICKS = {-4.0: "≤ 0.0001", -2: "0.01", 0: "0.5", 2: "0.99", 4: "0.9999", 6: "≥ 0.999999"}
SYMBOLS = ("o", "t1", "s", "d", "t", "p", "h", "star", "+", "x")


class FitChart(Chart):
    """The network's output over its two inputs, against its only one, or else against the targets."""

    def __init__(self) -> None:
        super().__init__("x₁", "x₂")
        self.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)

    def show_snapshot(self, snapshot: Snapshot) -> str:
        """Returns what it shows, as a title."""
        count = len(snapshot.problem.inputs)
        most = MOST_POINTS if snapshot.problem.inputs.shape[1] > 2 else MOST_POINTS_ON_A_MAP
        title = self._show(snapshot, np.linspace(0, count - 1, min(count, most)).astype(int))
        if count <= most:
            return title
        return _("{title} ({shown:,} of {count:,} examples)").format(title=title, shown=most, count=count)

    def _show(self, snapshot: Snapshot, some: np.ndarray) -> str:
        problem = snapshot.problem
        inputs, classes, dataset = problem.inputs, labels(problem), problem.dataset
        names = dataset.features if dataset else ("x₁", "x₂") if inputs.shape[1] > 1 else ("x",)
        target, output = _("target ŷ"), _("output y")
        if dataset and dataset.coding and classes is None:
            target = _("true {name}").format(name=dataset.target[:30])
            output = (
                dataset.target[:30]
                if inputs.shape[1] == 1
                else _("predicted {name}").format(name=dataset.target[:30])
            )
        names, units = tuple(name[:30] for name in names), real_units(problem).inputs
        if inputs.shape[1] == 1:
            self.set_labels(names[0], output)
            self._curve_and_examples(snapshot, some)
            return _("The fitted curve")
        if classes is None:
            self.set_labels(target, output)
            self._outputs_against_targets(snapshot, some)
            return _("Outputs against their targets")
        if inputs.shape[1] > 2:
            self._outputs_by_class(snapshot, some, classes[some])
            return _("Each example's output for its correct class")
        self.set_labels(*names)
        self.set_ticks()
        across, up = real_window(problem)
        with self.drawing(x=across, y=up):
            self._regions(snapshot, across, up)
            for number in np.unique(classes).tolist():
                mine = some[classes[some] == number]
                name = dataset.classes[number] if dataset else str(number)
                label = _("class {name}").format(name=name[:20]) if classes.max() < MOST_NAMED else ""
                size, symbol = 9 if len(some) > 30 else 16, SYMBOLS[number % len(SYMBOLS)]
                x, y = units.undone(inputs[mine]).T
                self.points(f"class {number}", x, y, class_colour(number), size, symbol, label=label)
        return _("The decision boundary")

    def _regions(self, snapshot: Snapshot, across: tuple[float, float], up: tuple[float, float]) -> None:
        network = snapshot.problem.network
        squashed = network.output in ("sigmoid", "softmax")
        if squashed:  # The boundary is the same for z, which varies gently enough to trace it smoothly.
            network = replace(network, output="linear", loss="squared")
        outputs = network.responses(snapshot.theta, grid(snapshot.problem, BOUNDARY_SIZE))[-1]
        scores = class_scores(outputs / 8 + 0.5 if squashed else outputs)
        pixels, segments = regions(scores.T.reshape(-1, BOUNDARY_SIZE, BOUNDARY_SIZE))
        corner, extent = np.array([across[0], up[0]]), np.array([np.ptp(across), np.ptp(up)])
        cell = extent / (BOUNDARY_SIZE - 1)
        image = self.item("regions", lambda: pg.ImageItem(axisOrder="row-major"))
        image.setImage(pixels, autoLevels=False)
        image.setRect(*(corner - cell / 2), *(extent + cell))
        ends = corner + extent * segments.reshape(-1, 2)
        boundary = self.item(
            "boundary", lambda: pg.PlotCurveItem(antialias=True, pen=theme.now.pen(theme.now.ink))
        )
        boundary.setSegmentedLineMode("on")
        boundary.setData(*ends.T, connect="pairs")

    def _curve_and_examples(self, snapshot: Snapshot, some: np.ndarray) -> None:
        problem, look = snapshot.problem, theme.now
        x, units = grid(problem, 140), real_units(problem)
        outputs = units.target.undone(problem.network.responses(snapshot.theta, x)[-1])
        x, inputs = units.inputs.undone(x), units.inputs.undone(problem.inputs[some])
        targets = units.target.undone(problem.targets)
        low, high = targets.min(), targets.max()
        margin = (high - low) / 4 or 1.0
        self.set_ticks()
        with self.drawing(x=real_window(problem)[0], y=(low - margin, high + 1.5 * margin)):
            for output in range(min(outputs.shape[1], MOST_NAMED)):
                several = outputs.shape[1] > 1
                dots, line = [class_colour(output)] * 2 if several else (look.muted, look.forward)
                examples = inputs[:, 0], targets[some, output]
                self.points(f"targets {output}", *examples, dots, 8, label="" if output else _("target ŷ"))
                label = "" if output else _("output y")
                self.line(f"fit {output}", x[:, 0], outputs[:, output], line, 3, label=label)

    def _outputs_against_targets(self, snapshot: Snapshot, some: np.ndarray) -> None:
        """A plane cannot show these inputs, so each example is placed by how well it is answered."""
        look, units, targets = theme.now, real_units(snapshot.problem).target, snapshot.problem.targets[some]
        ends = units.undone(np.array([targets.min() - 0.5, targets.max() + 0.5]))
        outputs, targets = units.undone(snapshot.activations[-1][some]), units.undone(targets)
        self.set_ticks()
        with self.drawing(x=(ends[0], ends[1]), y=(ends[0], ends[1]), legend="top left"):
            self.line("equal", ends, ends, look.faint, 1.5, label="y = ŷ")
            self.points("examples", targets.ravel(), outputs.ravel(), look.forward, 8)

    def _outputs_by_class(self, snapshot: Snapshot, some: np.ndarray, wanted: np.ndarray) -> None:
        problem, look, scores = snapshot.problem, theme.now, class_scores(snapshot.activations[-1][some])
        x = wanted + 0.8 * ((0.618034 * np.arange(len(some))) % 1 - 0.5)  # Spread evenly over each class.
        y, right = scores[np.arange(len(some)), wanted], scores.argmax(axis=1) == wanted
        names = problem.dataset.classes if problem.dataset else tuple(map(str, range(scores.shape[1])))
        classes = (
            {float(at): name[:10] for at, name in enumerate(names)} if len(names) <= MOST_NAMED else None
        )
        if problem.network.output in ("sigmoid", "softmax"):
            low, high = min(ODDS_TICKS), max(ODDS_TICKS)
            with np.errstate(all="ignore"):
                y = np.log10(y / (1 - y)).clip(low, high)
            self.set_labels(_("target class"), _("probability (log-odds scale)"))
            self.set_ticks(x=classes, y=ODDS_TICKS)
        else:
            low, high = np.nanmin([*y.clip(-1e9), 0]), np.nanmax([*y.clip(max=1e9), 1])
            self.set_labels(_("target class"), _("output y"))
            self.set_ticks(x=classes)
        room, size = 0.04 * (high - low), 7 if len(some) <= 300 else 4
        # The legend has the room below.
        with self.drawing(x=(-0.6, len(names) - 0.4), y=(low - 5 * room, high + room), legend="bottom right"):
            self.points("right", x[right], y[right], look.good, size, label=_("classified correctly"))
            size = 8 if (~right).sum() > 300 else 14
            self.points("wrong", x[~right], y[~right], look.bad, size, "x", label=_("misclassified"))


class NeuronPictures(QWidget):
    """The network with a small picture in each neuron, and wires as thick as their weights or gradients."""

    def __init__(self) -> None:
        super().__init__()
        self.snapshot: Snapshot | None = None
        self._tiles: list[np.ndarray] = []

    def show_snapshot(self, snapshot: Snapshot, wires: np.ndarray, colour: str) -> None:
        """`wires` is laid out like θ."""
        self.snapshot, self._colour = snapshot, colour
        network = snapshot.problem.network
        self._wires = [np.nan_to_num(np.abs(layer), posinf=0) for layer in network.split(wires)[0]]
        self._tiles = []
        for a in snapshot.responses(TILE_SIZE):
            with np.errstate(all="ignore"):
                low, spread = a.min(axis=0), np.ptp(a, axis=0)
                self._tiles.append(np.nan_to_num((a - low) / np.where(spread > 1e-12, spread, np.inf)).T)
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        if self.snapshot is None:
            return
        look, sizes = theme.now, self.snapshot.problem.network.sizes
        header = look.px(18)
        pitch = min((self.height() - header) / max(sizes[1:]), look.px(90))
        side = max(1.0, min(0.88 * pitch, 0.55 * self.width() / len(sizes), look.px(72)))
        margin = max(side / 2 + 2, look.px(26))
        xs = np.linspace(margin, self.width() - margin, len(sizes)).tolist()
        pitches = [min(pitch, (self.height() - header) / count) for count in sizes]
        middle = (self.height() + header) / 2
        centres = columns(xs, sizes, pitches, middle)
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            self._paint_wires(painter, centres, QPointF(side / 2, 0))
            for column, (x, boxes) in enumerate(zip(xs, centres, strict=True)):
                wordy = xs[1] - xs[0] > look.px(62)
                name = _("layer {number}").format(number=column) if wordy else str(column)
                heading = Text(name if column else "x", look.muted, look.px(13))
                heading.paint(painter, QPointF(x, header / 2 - 1))
                tile = QSizeF(1, 1) * min(side, 0.88 * pitches[column])
                self._paint_tiles(painter, column, [centred(at, tile) for at in boxes])

    def _paint_wires(self, painter: QPainter, centres: list[list[QPointF]], half: QPointF) -> None:
        """In a few grades of strength, since one pen for many lines is far quicker."""
        look, largest = theme.now, max(layer.max() for layer in self._wires) or 1.0
        grades: list[list[QLineF]] = [[] for _grade in range(6)]
        for layer, sizes in enumerate(self._wires):
            strongest = np.argsort(sizes, axis=None)[-MOST_WIRES // len(self._wires) :]
            for neuron, source in zip(*np.unravel_index(strongest, sizes.shape), strict=True):
                line = QLineF(centres[layer][source] + half, centres[layer + 1][neuron] - half)
                grades[round(5 * float(sizes[neuron, source] / largest))].append(line)
        # Hairlines are many times quicker to draw than wide ones.
        styles = ((0.14, 0), (0.4, 0), (0.8, 0), (0.75, 2), (0.85, 3), (1, 4))
        for lines, (strength, width) in zip(grades, styles, strict=True):
            painter.setPen(pen(look.tint(self._colour, strength), width * look.scale))
            painter.drawLines(lines)

    def _paint_tiles(self, painter: QPainter, column: int, boxes: list[QRectF]) -> None:
        assert self.snapshot is not None
        look, tiles = theme.now, self._tiles[column]
        is_map = tiles.shape[1] > TILE_SIZE
        pixels = washed(0.9 * tiles, channels(look.forward)) if is_map else tiles
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for neuron, box in enumerate(boxes):
            if is_map:
                painter.drawImage(box, image_of(pixels[neuron].reshape(TILE_SIZE, TILE_SIZE, 4)[::-1]))
            else:
                painter.fillRect(box, QColor(look.paper))
                painter.setPen(pen(look.forward, min(2 * look.scale, box.width() / 12)))
                across = np.linspace(box.left() + 2, box.right() - 2, tiles.shape[1])
                up = box.bottom() - (0.12 + 0.76 * tiles[neuron]) * box.height()
                painter.drawPolyline(QPolygonF(list(map(QPointF, across.tolist(), up.tolist()))))
            dead = column > 0 and self.snapshot.dead[column - 1][neuron]
            painter.setPen(pen(look.bad, 2 * look.scale) if dead else pen(look.faint, 0))
            painter.drawRect(box)
            if dead:
                painter.drawLines(
                    [QLineF(box.topLeft(), box.bottomRight()), QLineF(box.topRight(), box.bottomLeft())]
                )
