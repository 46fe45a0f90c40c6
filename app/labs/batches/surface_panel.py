"""A loss surface in one cell of the stage: a contour map, or in 3D when the scene asks for that."""

from collections.abc import Callable, Iterable

from app.system import opengl
from app.view.inspector import Section
from app.view.stage import Stage
from app.view.surface_pair import follow_scene
from app.view.view import View
from app.widgets.surface.canvas import Canvas
from app.widgets.surface.contour_map import ContourMap
from app.widgets.surface.overlays import Overlay
from app.widgets.surface.view3d import SurfaceView3D
from compute.core.i18n import _
from compute.labs.batches.scene import BatchesScene
from compute.surfaces.grid import Point, Surface
from compute.surfaces.scene import Height


def add_solid_switch(section: Section) -> None:
    if opengl.available():
        section.toggle("view.solid", _("Show in 3D"))


class SurfacePanel:
    def __init__(
        self, view: View[BatchesScene], stage: Stage, name: str, column: int, start_key: str, domain_key: str
    ) -> None:
        """It takes the first two rows. Clicks and drags write `start_key`, and zooming `domain_key`."""
        self._view, self._stage, self.domain_key = view, stage, domain_key
        self.start_from: Callable[[float, float], Point] = lambda x, y: (x, y)  # If its axes are others.
        self.map = ContourMap()
        self.map.domain_changed.connect(lambda domain: view.edit({domain_key: domain}))
        self._canvases: dict[str, Canvas] = {name: self.map}
        self.solid = SurfaceView3D() if opengl.available() else None
        if self.solid:
            self._canvases[f"{name}_3d"] = self.solid
            follow_scene(view, self.solid)
        for key, canvas in self._canvases.items():
            stage.add(key, _("Loss surface"), canvas, 0, column, rows=2)
            canvas.click_moves = "start"
            canvas.dragged.connect(lambda _name, x, y: view.edit({start_key: self.start_from(x, y)}))

    @property
    def canvas(self) -> Canvas:
        return self.solid if self.solid and self._view.scene.view.solid else self.map

    def is_stale(self, *inputs: object) -> bool:
        """Whether these inputs, or the way of looking, have changed: painting a surface is not cheap."""
        scene = self._view.scene
        looking = self.canvas, scene.view.camera, scene.view.height, scene.get(self.domain_key)
        return self._view.fresh(next(iter(self._canvases)), *looking, *inputs)

    def arrange(self, wanted: bool = True) -> None:
        for key, canvas in self._canvases.items():
            self._stage.set_wanted(key, wanted and canvas is self.canvas)

    def show(
        self,
        title: str,
        surface: Surface,
        overlays: Iterable[Overlay],
        height: Height,
        scale_of: Surface | None = None,
        hint: str = "",
    ) -> None:
        scene = self._view.scene
        for key in self._canvases:
            self._stage.panels[key].set_title(title, hint)
        self.map.set_domain(scene.get(self.domain_key) or surface.domain)
        if self.solid:
            self.solid.set_camera(scene.view.camera)
        self.canvas.set_surface(surface, height, scale_of)
        self.canvas.set_overlays("runs", overlays)
