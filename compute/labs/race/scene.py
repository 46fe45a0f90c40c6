"""The race: optimizers on one surface, and maps of what they do from every start or with every setting."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.jobs import Job, JobHandle, by_name
from compute.core.scene import Seed, Settings, unknown
from compute.formula import FormulaText
from compute.formula.names import canonical
from compute.labs.race.results import RunMap, Sweep
from compute.optimizers.dials import DIALS, dial, dial_of
from compute.optimizers.racer import MAX_STEPS, Racer
from compute.runs.results import Paths
from compute.runs.scene import PATHS, Noise, paths_job
from compute.surfaces.grid import Point
from compute.surfaces.scene import SurfaceScene, SurfaceViewSettings

MAX_RACERS = 32
MAX_GHOSTS = 4
MAX_RECORDED = 8_000_000  # Steps of all racers together.
MAX_MAP_STEPS = {"basins": 10**11, "settings": 10**10}
MAX_SETTINGS_SIZE = 512
USUAL_SIZE = {"basins": 256, "settings": 96}
NEAR = 0.02  # On a map, a run is near a minimum within this share of the domain.
SEARCH_RATES = (1e-9, 1e3)
SEARCH_BUDGET = 64  # Runs for each racer.


def _known_setting(key: str) -> str:
    name = key.strip().removeprefix("settings.")
    key = name.lower() if name == key.strip() else f"settings.{canonical(name)}"
    if not dial_of(key):
        raise unknown(key, DIALS)
    return key


Setting = Annotated[str, Field(max_length=100), AfterValidator(_known_setting)]
ChartName = Literal["loss", "gradient", "rate", "sigma", "effective", "limit", "distance", "first", "second"]

BASINS = JobHandle[RunMap]("basins", "compute.labs.race.maps:basins")
SETTINGS = JobHandle[RunMap]("settings", "compute.labs.race.maps:settings")
SEARCH = JobHandle[tuple[float | None, tuple[float, ...]]]("search", "compute.labs.race.search:search")
GHOSTS = [JobHandle[Paths](f"ghost{number}", PATHS.function) for number in range(MAX_GHOSTS)]


class Map(Settings):
    """The window shows whichever kind its view names; `slopewise run` maps the first racer."""

    kind: Literal["basins", "settings"] = Field(
        default="basins", description="Whether the start varies over the map, or two settings do."
    )
    size: int | None = Field(
        default=None,
        ge=2,
        le=2048,
        description="Points along each side: 256 for basins and 96 for settings if absent. "
        "size² × steps may be at most 10¹¹ for basins and 10¹⁰ for settings, whose size is at most 512.",
    )
    x: Setting = Field(
        default="lr",
        description="The setting that varies from left to right: any of the racer's numbers, such as "
        "`beta1`, `schedule.warmup` or a typed rule's `settings.beta1`.",
    )
    y: Setting | None = Field(
        default=None, description="The setting that varies upwards; the optimizer's first own if absent."
    )
    x_range: tuple[float, float] | None = Field(default=None, description="Its slider's range if absent.")
    y_range: tuple[float, float] | None = Field(default=None, description="Its slider's range if absent.")

    @model_validator(mode="after")
    def _usable_axes(self) -> Self:
        if self.kind == "settings" and self.side("settings") > MAX_SETTINGS_SIZE:
            message = _("A map over settings may have at most {limit} points along each side.")
            raise Refusal(message.format(limit=MAX_SETTINGS_SIZE), "size")
        if self.x == self.y:
            raise Refusal(_("The two axes need different settings."), "y")
        for name, key, ends in (("x_range", self.x, self.x_range), ("y_range", self.y, self.y_range)):
            if ends is None:
                continue
            if key is None:
                raise Refusal(_("Name the setting that this range is for."), name)
            if not ends[0] < ends[1]:
                raise Refusal(_("Each range must go from a smaller number to a larger one."), name)
            if dial(key).log and ends[0] <= 0:
                raise Refusal(_("This setting is drawn on a log scale, so its range must be above 0."), name)
            try:
                for value in Sweep(key, *ends).values(2).tolist():
                    Racer().edit({key: value})
            except Refusal as refusal:
                raise Refusal(refusal.message, name) from None
        return self

    def side(self, kind: str) -> int:
        return self.size if self.size and kind == self.kind else USUAL_SIZE[kind]

    def sweeps(self, racer: Racer) -> tuple[Sweep, Sweep]:
        """A setting that this racer does not read gives way to one that it does."""
        read = [key for key in racer.keys_read if dial_of(key)]
        x = self.x if self.x in read else next(key for key in read if key != self.y)
        y = self.y if self.y in read else next(key for key in read if key != x)
        across, up = (
            Sweep(key, *(ends if ends and key == asked else (dial(key).low, dial(key).high)))
            for key, asked, ends in ((x, self.x, self.x_range), (y, self.y, self.y_range))
        )
        return across, up


class Ghost(Settings):
    """A pinned run, drawn faintly on whatever surface is on show."""

    racer: Racer = Field(default=Racer(), description="Its optimizer and settings.")
    start: Point = Field(default=(0.0, 0.0), description="Where it starts.")
    steps: int = Field(default=100, ge=1, le=MAX_STEPS, description="How many steps it takes.")


class RaceViewSettings(SurfaceViewSettings):
    name: Literal["race", "step", "standings", "basins", "settings"] = Field(
        default="race", description="The named view on show."
    )
    racer: int = Field(default=1, ge=0, lt=MAX_RACERS, description="The chosen racer, counted from 0.")
    rival: int | None = Field(
        default=None, ge=0, lt=MAX_RACERS, description="The racer whose basins are shown beside it, if any."
    )
    charts: tuple[ChartName, ChartName] = Field(
        default=("loss", "gradient"), description="What the two charts of the race show."
    )
    step_chart: ChartName = Field(default="effective", description="What the chart of the `step` view shows.")
    span: tuple[int, int] | None = Field(
        default=None, description="The steps that charts show; all if absent."
    )
    arrows: bool = Field(default=False, description="Whether the race also draws the terms of a step.")
    close_up: bool = Field(default=True, description="Whether the `step` view follows the racer closely.")
    colour_by: Literal["minimum", "steps"] = Field(default="minimum", description="What colours a basin map.")
    searching: bool = Field(default=False, description="Whether learning rates are being searched.")


class RaceScene(SurfaceScene):
    lab: Literal["race"] = Field(default="race", description="The lab that the scene sets up.")
    formula: FormulaText = Field(
        default="(x^2 + y - 11)^2 + (x + y^2 - 7)^2", description="The loss, as a formula of two variables."
    )
    start: Point = Field(default=(-0.6, -0.7), description="Where every racer starts.")
    steps: int = Field(
        default=150, ge=0, le=MAX_STEPS, description="Steps of each racer; at most 8,000,000 of all together."
    )
    racers: tuple[Racer, ...] = Field(
        default=(
            Racer(optimizer="gd", lr=0.002),
            Racer(optimizer="momentum", lr=0.004),
            Racer(optimizer="adagrad", lr=0.3),
            Racer(optimizer="rmsprop", lr=0.04),
            Racer(optimizer="adam", lr=0.15),
        ),
        min_length=1,
        max_length=MAX_RACERS,
        description="The optimizers that race. The first eight have colours of their own.",
    )
    noise: Noise = Field(
        default=0.0, description="The standard deviation of noise added to each gradient, the same for all."
    )
    seed: Seed = Field(default=0, description="The seed of the noise.")
    target: float | None = Field(
        default=None, description="The loss to reach; if absent, 99.9% of the best racer's fall."
    )
    ghosts: tuple[Ghost, ...] = Field(default=(), max_length=MAX_GHOSTS, description="Pinned runs.")
    map: Map | None = Field(default=None, description="Asks about every start, or every setting.")
    view: RaceViewSettings = RaceViewSettings()

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        if len(self.racers) * self.steps > MAX_RECORDED:
            message = _("All the optimizers together may take at most {limit} steps.")
            raise Refusal(message.format(limit=f"{MAX_RECORDED:,}"), "steps")
        if self.map and self.map.side(self.map.kind) ** 2 * self.steps > MAX_MAP_STEPS[self.map.kind]:
            message = _("The map's size² × steps may be at most {limit}.")
            raise Refusal(message.format(limit=f"{MAX_MAP_STEPS[self.map.kind]:,}"), "map.size")
        return self

    @property
    def chosen(self) -> int:
        return min(self.view.racer, len(self.racers) - 1)

    @property
    def mapped(self) -> tuple[int, ...]:
        """The racers whose basins are on show."""
        rival = self.view.rival
        return (self.chosen,) if rival is None or rival >= len(self.racers) else (self.chosen, rival)

    @property
    def map_settings(self) -> Map:
        return self.map or Map()

    def paths_job(self, traced: int | None = None, goals: bool = False) -> Job[Paths]:
        return paths_job(
            self.formula, self.start, self.racers, self.steps, self.noise, self.seed, traced, goals
        )

    def map_job(self, kind: str, racers: tuple[int, ...], pictures: bool = True) -> Job[RunMap]:
        """Without `pictures` it finds only the final losses and the minima, and yields them once."""
        shared = {
            "formula": self.formula,
            "domain": self.domain,
            "steps": self.steps,
            "noise": self.noise,
            "seed": self.seed if self.noise else 0,
            "size": self.map_settings.side(kind),
            "pictures": pictures,
        }
        if kind == "basins":
            return BASINS(racers=tuple(self.racers[i] for i in racers), **shared)
        racer = self.racers[racers[0]]
        sweeps = self.map_settings.sweeps(racer)
        # The racer's own values of the two do not matter, so loading a run from the map recomputes nothing.
        racer = racer.edit({sweep.key: dial(sweep.key).high for sweep in sweeps})
        return SETTINGS(racer=racer, start=self.start, sweeps=sweeps, **shared)

    def jobs(self) -> dict[str, Job]:
        view = self.view
        charts = {"race": view.charts, "step": (view.step_chart,)}.get(view.name, ())
        traced = self.chosen if view.name in ("race", "step") else None
        jobs: list[Job] = [self.surface_job(), self.paths_job(traced, "distance" in charts)]
        for handle, ghost in zip(GHOSTS, self.ghosts, strict=False):
            run = ghost.start, [ghost.racer], ghost.steps, self.noise, self.seed
            jobs.append(paths_job(self.formula, *run, handle=handle))
        if view.searching and view.name == "standings":
            keys = "formula", "start", "racers", "steps", "noise", "seed", "target"
            jobs.append(SEARCH(**{key: getattr(self, key) for key in keys}))
        if view.name in ("basins", "settings"):
            jobs.append(self.map_job(view.name, self.mapped))
        return by_name(*jobs)
