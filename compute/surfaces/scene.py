"""A loss of two variables: the settings that describe it, and its values on a grid."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.jobs import Job, JobHandle
from compute.core.scene import Scene, Settings, ViewSettings
from compute.formula import FormulaText
from compute.surfaces.grid import Bounds, Surface

FARTHEST = 1e15
NARROWEST = 1e-11  # Relative to the ends; any narrower, and neighbouring grid points would round together.

Coordinate = Annotated[float, Field(ge=-FARTHEST, le=FARTHEST)]
Height = Literal["auto", "linear", "log"]

SURFACE = JobHandle[Surface]("surface", "compute.surfaces.jobs:surface")


def checked_domain(domain: Bounds) -> Bounds:
    for low, high in domain:
        if not low < high:
            raise Refusal(_("Each range must go from a smaller number to a larger one."))
        reach = max(abs(low), abs(high))
        if reach > FARTHEST:
            raise Refusal(_("The ends of a range must lie within ±10¹⁵."))
        if high - low < max(NARROWEST * reach, 1 / FARTHEST):
            raise Refusal(_("This range is too narrow to draw."))
    return domain


Domain = Annotated[Bounds, AfterValidator(checked_domain)]


class Camera(Settings):
    azimuth: float = Field(
        default=-28, ge=-180, le=180, description="The turn about the upright, in degrees."
    )
    elevation: float = Field(default=44, ge=0, le=90, description="The angle above the floor, in degrees.")
    zoom: float = Field(default=1, ge=0.5, le=4, description="The magnification; 1 fits the panel.")


class SurfaceViewSettings(ViewSettings):
    camera: Camera = Field(default=Camera(), description="Where the 3D surface is seen from.")
    height: Height = Field(
        default="auto",
        description="The scale of height and colour; `auto` is `log` where walls dwarf the floor.",
    )


class SurfaceScene(Scene):
    formula: FormulaText = Field(default="x^2 + y^2", description="The loss, as a formula of two variables.")
    domain: Domain = Field(
        default=((-5.0, 5.0), (-5.0, 5.0)),
        description="The range of each variable on show, within ±10¹⁵. It is a view, not a wall.",
    )
    view: SurfaceViewSettings = SurfaceViewSettings()

    def surface_job(self) -> Job[Surface]:
        return SURFACE(formula=self.formula, domain=self.domain)
