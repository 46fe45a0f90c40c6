"""The settings of the Critical points lab."""

from typing import Literal

from pydantic import Field

from compute.core.jobs import Job, JobHandle, by_name
from compute.core.scene import Seed
from compute.critical.findings import Findings
from compute.formula import FormulaText
from compute.labs.critical.results import METHODS, Descents, Ring, Slices, Taylor, Working
from compute.runs.scene import Noise
from compute.surfaces.grid import Point
from compute.surfaces.scene import FARTHEST, Camera, Coordinate, Domain, SurfaceScene, SurfaceViewSettings

MAX_STEPS = 100_000

POINTS = JobHandle[Findings]("points", "compute.critical.finder:find")
PROBE = JobHandle[Descents]("probe", "compute.labs.critical.escape:descents")
ESCAPE = JobHandle[Descents]("escape", "compute.labs.critical.escape:descents")
TAYLOR = JobHandle[Taylor]("taylor", "compute.labs.critical.local:taylor")
SLICES = JobHandle[Slices]("slices", "compute.labs.critical.local:slices")
WORKING = JobHandle[Working]("hand", "compute.labs.critical.local:working")
RING = JobHandle[Ring]("ring", "compute.labs.critical.local:ring")


class CriticalViewSettings(SurfaceViewSettings):
    name: Literal["probe", "taylor", "slices", "hand", "ring", "escape"] = Field(
        default="probe", description="The named view on show."
    )
    camera: Camera = Field(
        default=Camera(azimuth=24, elevation=42), description="Where the 3D surface is seen from."
    )
    look: Literal["auto", "3d", "above"] = Field(
        default="auto",
        description="How the surface is seen in a view that has room for only one picture of it.",
    )
    eigenvector_slices: bool = Field(default=True, description="Whether the slices along u₁ and u₂ show.")
    hessian: bool = Field(default=True, description="Whether the probe shows H and its eigenvectors.")
    snap: bool = Field(default=True, description="Whether a dragged probe snaps to critical points near it.")


class CriticalScene(SurfaceScene):
    lab: Literal["critical"] = Field(default="critical", description="The lab that the scene sets up.")
    formula: FormulaText = Field(
        default="(1 - w1 w2)^2", description="The loss, as a formula of two variables."
    )
    domain: Domain = Field(
        default=((-2.0, 2.0), (-2.0, 2.0)),
        description="The range of each variable that is shown and searched, within ±10¹⁵.",
    )
    probe: tuple[Coordinate, Coordinate] = Field(
        default=(0.0, 0.0), description="The point θ′ that is examined, and where descents start."
    )
    slide: bool = Field(
        default=False, description="Whether descent from the probe may step along the escape direction."
    )
    offset: tuple[Coordinate, Coordinate] | None = Field(
        default=None,
        description="θ − θ′: where Taylor's formula is tried, and the direction of the third slice. "
        "If absent, it follows the size of the domain.",
    )
    order: int = Field(default=2, ge=0, le=2, description="The highest derivative in Taylor's formula.")
    radius: float | None = Field(
        default=None,
        gt=0,
        le=FARTHEST,
        description="The radius of the ring around the probe. If absent, an eighth of the domain's "
        "shorter side.",
    )
    steps: int = Field(default=80, ge=1, le=MAX_STEPS, description="The length of each descent.")
    lr: float = Field(
        default=0.05, gt=0, le=1e12, description="The learning rate η of all but Newton's method."
    )
    stride: float | None = Field(
        default=None,
        gt=0,
        le=FARTHEST,
        description="The length s of a step along the escape direction. "
        "If absent, a fortieth of the domain's shorter side.",
    )
    noise: Noise = Field(default=0.3, description="The standard deviation of the noisy run's gradient noise.")
    momentum: float = Field(default=0.9, ge=0, lt=1, description="The momentum λ of the run that has it.")
    newton_lr: float = Field(default=0.3, gt=0, le=2, description="The share of Newton's step that is taken.")
    seed: Seed = Field(default=0, description="Decides the noise.")
    view: CriticalViewSettings = CriticalViewSettings()

    @property
    def shorter_side(self) -> float:
        return min(high - low for low, high in self.domain)

    @property
    def offset_used(self) -> Point:
        width, height = (high - low for low, high in self.domain)
        return self.offset or (0.15 * width, 0.05 * height)

    @property
    def radius_used(self) -> float:
        return self.radius or self.shorter_side / 8

    @property
    def stride_used(self) -> float:
        return self.stride or self.shorter_side / 40

    @property
    def methods(self) -> tuple[str, ...]:
        """The descents of the view on show."""
        return tuple(METHODS) if self.view.name == "escape" else ("eigenvector" if self.slide else "gd",)

    def points_job(self) -> Job[Findings]:
        return POINTS(formula=self.formula, domain=self.domain)

    def local_job(self) -> Job:
        """What the view on show needs to know about the probe."""
        probe = {"formula": self.formula, "domain": self.domain, "at": self.probe}
        match self.view.name:
            case "taylor":
                return TAYLOR(**probe, offset=self.offset_used, order=self.order)
            case "slices":
                return SLICES(**probe, offset=self.offset_used)
            case "hand":
                return WORKING(**probe)
            case "ring":
                return RING(**probe, radius=self.radius_used)
        descent = {key: self.get(key) for key in ("steps", "lr", "noise", "momentum", "newton_lr", "seed")}
        handle = ESCAPE if self.view.name == "escape" else PROBE
        return handle(**probe, **descent, stride=self.stride_used, methods=self.methods)

    def jobs(self) -> dict[str, Job]:
        return by_name(self.surface_job(), self.local_job(), self.points_job())
