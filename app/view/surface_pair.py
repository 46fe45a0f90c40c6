"""The 3D surface and the contour map on a stage, kept in step with the scene."""

from typing import Any

from PySide6.QtCore import QObject, Signal

from app.system import opengl
from app.view.panel import Panel
from app.view.stage import Stage
from app.view.view import View
from app.widgets.controls.inputs import push_button
from app.widgets.surface.canvas import Canvas
from app.widgets.surface.contour_map import ContourMap
from app.widgets.surface.view3d import SurfaceView3D
from app.widgets.text.labels import tooltip
from compute.core.i18n import _
from compute.surfaces.grid import Surface


def follow_scene(view: View[Any], canvas: Canvas, domain_key: str = "domain") -> None:
    """Orbiting writes `view.camera`; panning and zooming write the domain."""
    if isinstance(canvas, SurfaceView3D):
        canvas.camera_changed.connect(lambda camera: view.edit({"view.camera": camera}))
    elif isinstance(canvas, ContourMap):
        canvas.domain_changed.connect(lambda domain: view.edit({domain_key: domain}))


def show_surface(view: View[Any], canvas: Canvas, surface: Surface) -> None:
    """Call it in `draw`. It costs nothing when nothing has changed."""
    scene = view.scene
    canvas.set_surface(surface, scene.view.height)
    if isinstance(canvas, SurfaceView3D):
        canvas.set_camera(scene.view.camera)
    elif isinstance(canvas, ContourMap) and hasattr(scene, "domain"):
        canvas.set_domain(scene.domain)


def add_height_switch(view: View[Any], panel: Panel, canvas: Canvas) -> None:
    button = push_button(_("linear / log"), "link")
    button.setToolTip(tooltip(_("Switch height and colour between a linear and a logarithmic scale.")))
    button.clicked.connect(lambda: view.edit({"view.height": "linear" if canvas.scale.knee else "log"}))
    if not view.presenting:
        panel.add_tool(button)


class SurfacePair(QObject):
    """Panels "surface" and "map" in two neighbouring cells. Without OpenGL the map takes both."""

    dragged = Signal(str, float, float)

    def __init__(
        self,
        view: View[Any],
        stage: Stage,
        rows: int,
        spans: tuple[int, int],
        click_moves: str,
        domain_key: str = "domain",
    ) -> None:
        """`spans` are the columns that each takes. The scene's view table is a `SurfaceViewSettings`."""
        super().__init__(view)
        self._view = view
        self.solid = SurfaceView3D() if opengl.available() else None
        self.map = ContourMap()
        self.canvases: list[Canvas] = [self.solid, self.map] if self.solid else [self.map]
        title = _("From above")
        if self.solid:
            first = stage.add(
                "surface", _("Loss surface"), self.solid, 0, 0, rows, spans[0], hint=_("drag to turn")
            )
            stage.add("map", title, self.map, 0, spans[0], rows, spans[1])
        else:
            first = stage.add("map", title, self.map, 0, 0, rows, sum(spans))
        add_height_switch(view, first, self.map)
        for canvas in self.canvases:
            canvas.click_moves = click_moves
            canvas.dragged.connect(self.dragged)
            follow_scene(view, canvas, domain_key)

    def set_surface(self, surface: Surface) -> None:
        for canvas in self.canvases:
            show_surface(self._view, canvas, surface)
