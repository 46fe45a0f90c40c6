"""The loss as a lit surface.

OpenGL draws only the ground, into a picture that is kept, so playing costs no more than it does on the map.
While the view changes the mesh is coarse; at rest, a few finer passes are averaged, one at a time.
"""

import math
from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QResizeEvent

from app.system.keyboard import as_printed
from app.widgets import theme
from app.widgets.surface import box_axes, strokes
from app.widgets.surface.canvas import Canvas
from app.widgets.surface.projection import FLOOR, Projection
from app.widgets.surface.renderer import LARGEST, Mesh, renderer
from app.widgets.surface.thinning import shares
from compute.core.i18n import _
from compute.surfaces.grid import interpolated
from compute.surfaces.scene import Camera

PASSES = ((-0.125, -0.375), (0.375, -0.125), (0.125, 0.375), (-0.375, 0.125))  # Shifts, in pixels.
REST_MS = 120
COARSE = 70  # Points along a side of the mesh while it moves, at most.
LIFT = 0.035  # A point counts as in sight if it would be when raised by this much.
PIECES = 1000


def _thinned(heights: np.ndarray, most: int) -> np.ndarray:
    rows, columns = (np.linspace(0, 1, min(side, most)) for side in heights.shape)
    return heights if max(heights.shape) <= most else interpolated(heights, columns, rows[:, None])


class Terrain:
    """What is worked out once for a surface and its scale."""

    def __init__(self, heights: np.ndarray) -> None:
        self.heights = heights.clip(FLOOR, 1.0)
        self.filled = np.nan_to_num(self.heights)

    @cached_property
    def coarse(self) -> Mesh:
        return Mesh.of(_thinned(self.heights, COARSE))

    @cached_property
    def fine(self) -> Mesh:
        return Mesh.of(self.heights)


class SurfaceView3D(Canvas):
    camera_changed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.camera = self._home = Camera()
        self._terrain: tuple[tuple, Terrain] | None = None
        self._projection: Projection | None = None
        self._sheet: tuple[Mesh, str] | None = None
        self._mesh_image = QImage()
        self._ground: QImage | None = None
        self._depths = np.ones((1, 1), dtype=np.float32)
        self._still: tuple[float, QImage] | None = None
        self._passes = 0
        self._refiner = QTimer(self, singleShot=True)
        self._refiner.timeout.connect(self._refine)
        self.setAccessibleName(_("3D loss surface"))
        self.setAccessibleDescription(
            as_printed(
                _("Arrows move the point, Enter picks the next, Ctrl+arrows orbit, + and − zoom, 0 resets.")
            )
        )

    def set_camera(self, camera: Camera) -> None:
        if camera != self.camera:
            self.camera = self._home = camera
            self.invalidate()

    def link(self, other: "SurfaceView3D") -> None:
        """Turning either view turns both."""
        self.camera_changed.connect(other._follow)
        other.camera_changed.connect(self._follow)

    def _follow(self, camera: Camera) -> None:
        self.camera = camera
        self.invalidate()

    @property
    def sharpening(self) -> bool:
        return self._refiner.isActive()

    def invalidate(self) -> None:
        self._projection = self._ground = self._sheet = self._still = None
        self._refiner.stop()
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.invalidate()

    def frame(self) -> QRectF:
        return QRectF(self.rect())

    @property
    def terrain(self) -> Terrain:
        key = self.surface, self.scale
        if self._terrain is None or self._terrain[0] != key:
            self._terrain = (
                key,
                Terrain(self.scale(self.surface.values) if self.surface else np.zeros((2, 2))),
            )
        return self._terrain[1]

    @property
    def projection(self) -> Projection:
        if self._projection is None:
            model = self.scale_of.values if self.scale_of else np.zeros((2, 2))
            u, v = np.meshgrid(*[np.linspace(0, 1, 17)] * 2)
            heights = np.nan_to_num(self.scale(interpolated(model, u, v))).clip(0, 1)
            outline = np.concatenate(
                [np.dstack([u, v, heights]).reshape(-1, 3), box_axes.outline(self.camera)]
            )
            self._projection = Projection(self.camera, outline, box_axes.room(self.frame(), self.scale))
        return self._projection

    def project(self, unit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        places = np.column_stack([unit, interpolated(self.terrain.filled, unit[:, 0], unit[:, 1])])
        lifted, distance = self.projection(places + np.array([0, 0, LIFT]))
        rows, columns = self._depths.shape
        i, j = (lifted * (columns / self.width(), rows / self.height())).astype(int).T
        ground = self._depths[j.clip(0, rows - 1), i.clip(0, columns - 1)]
        return self.projection(places)[0], self.projection.depth(distance - 2 * LIFT) <= ground

    def draped(self, segments: np.ndarray) -> np.ndarray:
        steps = segments[:, 1] - segments[:, 0]
        lengths = np.hypot(steps[:, 0], steps[:, 1])
        counts = (lengths / max(0.012, lengths.sum() / PIECES)).astype(int) + 1
        owner = np.repeat(np.arange(len(segments)), counts)
        piece = np.arange(len(owner)) - (counts.cumsum() - counts)[owner]
        times = (piece[:, None] + np.array([0, 1])) / counts[owner, None]
        return segments[owner, :1] + times[..., None] * steps[owner, None]

    def pick(self, pixel: QPointF, clamped: bool) -> np.ndarray | None:
        if self.surface is None:
            return None
        return self.projection.pick(np.array([pixel.x(), pixel.y()]), self.terrain.heights, clamped)

    def slide(self, start: QPointF, end: QPointF) -> None:
        turn = (end - start) * (0.35 / theme.now.scale)
        azimuth = (self.camera.azimuth - turn.x() + 180) % 360 - 180
        elevation = min(max(self.camera.elevation + turn.y(), 0), 90)
        self._look(self.camera.edit({"azimuth": round(azimuth, 2), "elevation": round(elevation, 2)}))

    def zoom(self, factor: float, about: QPointF) -> None:
        self._look(
            self.camera.edit({"zoom": round(min(max(self.camera.zoom * math.sqrt(factor), 0.5), 4), 3)})
        )

    def reset_view(self) -> None:
        self._look(self._home)

    def is_home(self) -> bool:
        return self.camera == self._home

    def _look(self, camera: Camera) -> None:
        self._follow(camera)
        self.camera_changed.emit(camera)

    def draw_ground(self, painter: QPainter, live: bool) -> bool:
        if self.surface is None:
            return False
        if not live:
            # Drawn double and halved, for smooth edges. A page may be enlarged, so it gets more pixels.
            ratio = 2 * max(painter.deviceTransform().m11() if strokes.is_raster(painter) else 2, 1)
            if self._still is None or self._still[0] < ratio:  # An animation asks at every frame.
                image = self._render(self.terrain.fine, ratio, (0, 0))
                smooth = Qt.TransformationMode.SmoothTransformation
                self._still = ratio, image.scaledToWidth(image.width() // 2, smooth)
            self._compose(painter, self._still[1])
            return True
        ratio = self.devicePixelRatioF()
        if self._ground is None or self._ground.devicePixelRatio() != ratio:
            self._passes = 0
            self._keep(self._render(self.terrain.coarse, 1, (0, 0)))
            self._refiner.start(REST_MS)
        assert self._ground is not None
        painter.drawImage(0, 0, self._ground)
        return True

    def _render(self, mesh: Mesh, ratio: float, shift: tuple[float, float]) -> QImage:
        ratio = min(ratio, LARGEST / max(self.width(), self.height()))
        if self.second and self._sheet is None:
            corners = shares(np.transpose(self.second.domain), self.domain)
            heights = _thinned(self.scale(self.second.values), COARSE + 11)
            self._sheet = Mesh.of(heights, corners), self.second_colour
        matrix = self.projection.matrix(self.width(), self.height(), (shift[0] / ratio, shift[1] / ratio))
        size = (self.size() * ratio).expandedTo(QSize(1, 1))
        thickness = ratio * theme.now.scale
        image, self._depths = renderer().render(
            size, matrix, self.projection.axes, thickness, mesh, self._sheet
        )
        return image

    def _refine(self) -> None:
        if not self.isVisible():
            self.invalidate()
            return
        if "fine" not in vars(self.terrain):  # Making the mesh gets a turn of its own.
            _mesh = self.terrain.fine
            self._refiner.start(10)
            return
        image = self._render(self.terrain.fine, self.devicePixelRatioF(), PASSES[self._passes])
        self._passes += 1
        if self._passes == 1:
            self._mesh_image = image
        else:
            with QPainter(self._mesh_image) as average:
                average.setCompositionMode(QPainter.CompositionMode.CompositionMode_Source)
                average.setOpacity(1 / self._passes)
                average.drawImage(0, 0, image)
        if self._passes < len(PASSES):
            self._refiner.start(10)
        else:
            self._keep(self._mesh_image)
            self.update()

    def _keep(self, mesh_image: QImage) -> None:
        ratio = self.devicePixelRatioF()
        self._ground = QImage(self.size() * ratio, QImage.Format.Format_RGB32)
        self._ground.setDevicePixelRatio(ratio)
        self._ground.fill(QColor(theme.now.paper))
        with QPainter(self._ground) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            self._compose(painter, mesh_image)

    def _compose(self, painter: QPainter, mesh_image: QImage) -> None:
        assert self.surface is not None
        axes = box_axes.BoxAxes(painter, self.frame(), self.projection, self.camera, self.surface, self.scale)
        axes.draw_behind()
        painter.drawImage(self.frame(), mesh_image)
        axes.draw_in_front()
        self.axis_labels = axes.written
