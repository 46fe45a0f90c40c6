"""What the lab's views share: the surface with its critical points, and the probe."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from app.labs.critical.blocks import matrix
from app.labs.critical.marks import Tally, marks, remark
from app.system import opengl
from app.view.formula_field import FormulaField
from app.view.inspector import Inspector, Section
from app.view.racer_legend import Entry
from app.view.stage import Stage
from app.view.surface_pair import add_height_switch, follow_scene, show_surface
from app.view.view import View
from app.widgets import theme
from app.widgets.controls.inputs import push_button
from app.widgets.surface.canvas import Canvas
from app.widgets.surface.contour_map import ContourMap
from app.widgets.surface.overlays import Handle, Overlay
from app.widgets.surface.view3d import SurfaceView3D
from app.widgets.text.equation import Equation, Line, Plain, Tex
from compute.core.i18n import N_, _
from compute.formula import parse
from compute.labs.critical.facts import CriticalReadout
from compute.labs.critical.scene import CriticalScene
from compute.surfaces.gallery import Landscape
from compute.surfaces.grid import Point
from compute.surfaces.scene import SURFACE

TIPS = {
    "probe": N_("θ′ is the probe: the point that is being examined. L is the loss there."),
    "gradient": N_("The gradient g holds the slopes of the loss along the two axes."),
    "hessian": N_("The Hessian H holds the second derivatives: how the slopes change."),
    "eigenvalue": N_(
        "An eigenvalue λ is the curvature along its eigenvector. The surface curves up if λ is "
        "positive, and down if λ is negative."
    ),
    "eigenvector": N_("An eigenvector u is a vector that H only multiplies by a number: Hu = λu."),
    "lr": N_("The learning rate η multiplies the gradient in each step."),
    "stride": N_("s is the length of a step along the eigenvector u₁."),
}
_SNAP = 0.03  # Of the picture's side.
_LONGEST_SHOWN = 110
_MOST_LABELLED = 30  # Labels would cover more points than this, and the tally names the marks.


def _picked(landscape: Landscape) -> dict[str, Any]:
    automatic = dict.fromkeys(("offset", "radius", "stride", "view.frame"))
    settings = {"formula": landscape.formula, "domain": landscape.domain, "lr": landscape.lr}
    return automatic | settings | {"probe": landscape.start, "slide": False}


class CriticalView(View[CriticalScene]):
    now: CriticalReadout
    words: Mapping[str, str | tuple[str, str]] = {
        "undefined": N_("The loss or its gradient is not defined at the probe. Move the probe."),
        "flat": N_(
            "The surface is flat: the computed gradient is exactly zero here and all around this point."
        ),
        "too_flat": N_(
            "The surface is too flat to judge. The computed g is zero, but rounding error may hide a slope."
        ),
        "kink": N_(
            "This is a kink: the slope jumps here, so there is no true gradient or Hessian. It is "
            "treated as g = 0."
        ),
    }
    prefers_map: ClassVar[bool] = False
    side_by_side: ClassVar[bool] = False

    def add_surface(self, stage: Stage, row: int = 0, rows: int = 1) -> None:
        """In the first column, or the first two if both pictures are shown."""
        self.map = ContourMap()
        self.solid = SurfaceView3D() if opengl.available() else None
        self.canvases: dict[str, Canvas] = {"map": self.map}
        spans = 2 if self.side_by_side and not self.solid else 1
        if self.solid:
            self.canvases["surface"] = self.solid
            stage.add("surface", _("Loss surface"), self.solid, row, 0, rows, hint=_("drag to turn"))
        column = int(self.side_by_side and spans == 1)
        stage.add("map", _("From above"), self.map, row, column, rows, spans, hint=_("drag the probe"))
        for name, canvas in self.canvases.items():
            canvas.click_moves = "probe"
            canvas.dragged.connect(self._dragged)
            follow_scene(self, canvas)
            if self.side_by_side and canvas is (self.solid or self.map):
                add_height_switch(self, stage.panels[name], canvas)
            if self.solid and not self.side_by_side:
                switch = push_button(_("3D") if name == "map" else _("from above"), "link")
                look = "3d" if name == "map" else "above"
                switch.clicked.connect(lambda _on=False, look=look: self.edit({"view.look": look}))
                stage.panels[name].add_tool(switch)

    def add_card(self, stage: Stage, columns: tuple[int, int], height: float = 88, size: float = 20) -> None:
        """Across the foot of the stage, under two `columns` of these widths."""
        self.card = Equation(size, height + 30 * self.presenting, centred=True, card=True)
        stage.add("equation", "", self.card, 1, 0, 1, 2, pinned=True)
        stage.share((1, 0), columns)

    def write_card(self, *pieces: Plain) -> None:
        """Under the formula, if its field is folded away."""
        latex = parse(self.now.reading.formula).latex
        formula = [Tex(f"L = {latex}")] if self.presenting and len(latex) <= _LONGEST_SHOWN else []
        self.card.set_lines(formula, pieces)

    def derivative_blocks(self) -> Line:
        reading = self.now.reading
        return [
            matrix(reading.gradient, heading=_("gradient g"), tip=_(TIPS["gradient"]), least_width=3),
            matrix(reading.hessian, heading=_("Hessian H"), tip=_(TIPS["hessian"]), least_width=2.9),
        ]

    def add_controls(self, inspector: Inspector) -> None:
        inspector.add(FormulaField(self, picked=_picked))
        self.tally = inspector.add(Tally())
        self.remark = inspector.note()
        self.next_button = inspector.button(
            _("Go to the next critical point"),
            self._go_to_next,
            _("Moves the probe exactly onto each critical point in turn."),
        )

    def add_probe_controls(self, inspector: Inspector) -> None:
        fold = inspector.fold(_("Probe"), opened=self.side_by_side)
        self._coordinates = [
            fold.number(
                f"probe.{axis}",
                _("the probe's coordinate {number}").format(number=axis + 1),
                tip=_(TIPS["probe"]),
                write=lambda value, key=f"probe.{axis}": {key: value, "slide": False},  # type: ignore[misc]
            )
            for axis in range(2)
        ]
        fold.toggle("view.snap", _("snap to critical points"))

    def add_offset_controls(self, inspector: Inspector, title: str) -> None:
        fold = inspector.fold(title)
        for axis, name in enumerate((_("θ − θ′, horizontal"), _("θ − θ′, vertical"))):
            key = f"offset.{axis}"
            fold.number(
                key,
                name,
                read=lambda scene, axis=axis: scene.offset_used[axis],  # type: ignore[misc]
                write=lambda value, key=key: {"offset": self.scene.offset_used, key: value},  # type: ignore[misc]
            )

    def add_descent_controls(self, section: Section) -> None:
        section.slider("lr", _("learning rate η"), 1e-4, 1.0, log=True, tip=_(TIPS["lr"]))
        section.slider("steps", _("steps"), 10, 2000, log=True)
        section.number(
            "stride", _("step s along u₁"), tip=_(TIPS["stride"]), read=lambda scene: scene.stride_used
        )

    def arrange(self) -> None:
        for control, name in zip(self._coordinates, parse(self.scene.formula).labels, strict=True):
            control.title.setText(_("probe at {variable} =").format(variable=name))
        if self.solid and not self.side_by_side:
            look = self.scene.view.look
            from_above = self.prefers_map if look == "auto" else look == "above"
            self.stage.set_wanted("map", from_above)
            self.stage.set_wanted("surface", not from_above)

    def frames_per_second(self) -> float:
        return max(4.0, self.frames() / 6)

    @property
    def can_draw_early(self) -> bool:
        return self.now.get(SURFACE) is not None

    def draw_early(self) -> None:
        for canvas in self.canvases.values():
            show_surface(self, canvas, self.now[SURFACE])

    def draw(self) -> None:
        # Even the handles come from the results, so that a move of the mouse is painted once, not twice.
        shown_settings = self.scene.view, self.scene.domain
        if self.fresh(
            "all", self.now.at_probe, self.now[SURFACE], self.now.found, self.frame, shown_settings
        ):
            self.draw_results()

    def draw_results(self) -> None:
        raise NotImplementedError

    def draw_surface(
        self, overlays: Iterable[Overlay], handles: Iterable[Handle] = (), probe_label: str = ""
    ) -> None:
        surface, found = self.now[SURFACE], None if self.concealed else self.now.found
        own = list(overlays) if self.now.reading.formula == surface.formula else []
        own += [Handle("probe", self.now.reading.at, theme.now.ink, probe_label), *handles]
        changed = self.fresh("marks", found, hessian := self.scene.view.hessian)
        for canvas in self.canvases.values():
            show_surface(self, canvas, surface)
            if changed:
                has_room = self.presenting or not found or len(found.at) <= _MOST_LABELLED
                labelled = self.side_by_side and canvas is self.map and has_room
                canvas.set_overlays("marks", marks(found, labelled, hessian) if found else ())
            canvas.set_overlays("probe", own)
        if changed:
            self.tally.show_findings(found)
            self.remark.setText(remark(found) if found else "")
            self.remark.setVisible(bool(self.remark.text()))
            self.next_button.setEnabled(bool(found and (len(found.at) or found.curves)))

    def move_probe(self, place: Point) -> None:
        self.tab.playback.pause()
        self.edit({"probe": place, "slide": False})

    def _dragged(self, name: str, x: float, y: float) -> None:
        if name == "offset":
            self.edit({"offset": (x - self.scene.probe[0], y - self.scene.probe[1])})
        elif name == "radius":
            self.edit({"radius": float(np.hypot(x - self.scene.probe[0], y - self.scene.probe[1])) or None})
        else:
            self.move_probe(self._snapped((x, y)))

    def _snapped(self, place: Point) -> Point:
        found, span = self.now.found, np.ptp(self.scene.domain, axis=1)
        if found is None or not self.scene.view.snap or self.concealed:
            return place
        dragging = QGuiApplication.mouseButtons() != Qt.MouseButton.NoButton
        for targets in (found.at, np.vstack([found.at[:0], *(curve.points for curve in found.curves)])):
            if len(targets):
                distances = np.hypot(*((targets - place) / span).T)
                before = np.hypot(*((targets - self.scene.probe) / span).T).min()
                # An arrow key's step is shorter than the snap's reach, so a step away must be let go.
                jumped = np.hypot(*((np.array(place) - self.scene.probe) / span)) > _SNAP
                if distances.min() < _SNAP and (dragging or jumped or distances.min() < before):
                    return tuple(targets[distances.argmin()].tolist())
        return place

    def _go_to_next(self) -> None:
        if (found := self.now.found) and (len(found.at) or found.curves):
            middles = [curve.points[len(curve.points) // 2] for curve in found.curves]
            places = np.vstack([found.at, *middles])
            distances = np.hypot(*((places - self.scene.probe) / np.ptp(self.scene.domain, axis=1)).T)
            index = (distances.argmin() + (distances.min() < 1e-9)) % len(places)
            self.move_probe(tuple(places[index].tolist()))

    def hidden(self, text: str) -> str:
        return "?" if self.concealed else text

    def stated(self) -> tuple[str, ...]:
        return "probe.0", "probe.1"

    def figure_legend(self) -> list[Entry]:
        marked = any(canvas.isVisible() for canvas in self.canvases.values())
        return [Entry(*each) for each in self.tally.entries if marked]


def with_headroom(*values: Any) -> tuple[float, float] | None:
    """A range for a chart that leaves its top free for the legend."""
    numbers = np.hstack(values)
    numbers = numbers[np.abs(numbers) < 1e150]
    if not numbers.size or not (spread := np.ptp(numbers)):
        return None
    return numbers.min() - 0.05 * spread, numbers.max() + 0.24 * spread
