"""The Batches lab: a fit to twenty examples, a sweep of batch sizes, and flat and sharp minima."""

from typing import Annotated, Literal

from pydantic import Field

from compute.core.jobs import Job, JobHandle, by_name
from compute.core.scene import Seed
from compute.data.examples import Shape, TrainingData
from compute.data.tables.preview import preview_jobs, table_or_sample
from compute.formula import FormulaText
from compute.labs.batches.least_squares import LineFit
from compute.labs.batches.limits import MAX_BATCH_WORK, MAX_PARAMETERS, MAX_UPDATES, check_limits
from compute.labs.batches.results import Budget, Comparison, Crowd, Fit, Sweep, Wells
from compute.labs.batches.surface_settings import FitSettings, LineSettings, WellsSettings
from compute.network.model import Activation
from compute.optimizers.racer import NetworkRacer
from compute.surfaces.scene import Domain, SurfaceScene, SurfaceViewSettings

EVALUATIONS = 40  # At most this many times, a sweep for the window stops to measure its accuracies.
TWO_WELLS = "0.05(x^2+y^2) - 1.2exp(-((x+1.5)^2+y^2)/0.05) - exp(-((x-1)^2+y^2)/3)"

FIT = JobHandle[Fit]("fit", "compute.labs.batches.fit:fit")
SWEEP = JobHandle[Sweep]("sweep", "compute.labs.batches.sweep:sweep")
WELLS = JobHandle[Wells]("wells", "compute.labs.batches.wells:wells")
CROWD = JobHandle[Crowd]("crowd", "compute.labs.batches.wells:crowd")
LINE = JobHandle[LineFit]("line", "compute.labs.batches.line:line")


class Train(NetworkRacer):
    lr: float = Field(default=0.05, gt=0, le=1e12, description="The learning rate η, the same for all sizes.")


class SweepData(TrainingData):
    source: Literal["xor", "circles", "moons", "spirals", "digits", "clothes", "penguins", "table"] = Field(
        default="digits", description="A built-in data set, or `table`, which naming a table implies."
    )


class BatchesViewSettings(SurfaceViewSettings):
    name: Literal["twenty", "training", "wells", "line", "table"] = Field(
        default="twenty", description="The view on show."
    )
    solid: bool = Field(default=False, description="Draw loss surfaces in 3D, not from above.")
    charts: Literal["time", "learning"] = Field(
        default="time", description="Compare batch sizes: chart the timings, or the learning curves."
    )
    quoted: bool = Field(default=False, description="Compare batch sizes: add Hung-yi Lee's GPU figures.")


class BatchesScene(SurfaceScene):
    lab: Literal["batches"] = Field(default="batches", description="The lab that the scene sets up.")
    seed: Seed = Field(default=0, description="Decides shuffles, noise, the test set and starting weights.")

    fit: FitSettings = Field(
        default=FitSettings(), description="Batches and epochs: the fit of two parameters."
    )

    batch_sizes: tuple[Annotated[int, Field(ge=1, le=10**9)], ...] = Field(
        default=(1, 10, 100, 1000, 1400),
        min_length=1,
        max_length=16,
        description="A network is trained with each. A size above the training set's is the full batch. "
        f"Size × parameters is at most {MAX_BATCH_WORK:,}.",
    )
    compare: Comparison = Field(
        default="epochs",
        description="What all sizes share: the number of `epochs`, of `updates`, or the training `accuracy`.",
    )
    epochs: int = Field(
        default=20,
        ge=1,
        le=1_000_000,
        description=f"Passes over the training set. No size may need more than {MAX_UPDATES:,} updates.",
    )
    updates: int = Field(default=1000, ge=1, le=1_000_000, description="Updates, if they are compared.")
    accuracy: float = Field(
        default=0.98, gt=0, le=1, description="The training accuracy to stop at, if that is compared."
    )
    most_updates: int = Field(
        default=20_000, ge=1, le=1_000_000, description="When a run gives up on reaching `accuracy`."
    )
    hidden: tuple[Annotated[int, Field(ge=1, le=4096)], ...] = Field(
        default=(64,),
        max_length=16,
        description=f"The widths of the hidden layers. A network has at most {MAX_PARAMETERS:,} parameters.",
    )
    activation: Activation = Field(default="relu", description="The hidden layers' activation.")
    train_share: float = Field(
        default=0.779, gt=0, lt=1, description="The share of examples to train on: 1,400 of the digits."
    )
    train: Train = Field(default=Train(), description="The optimizer that trains the networks.")
    data: SweepData = Field(default=SweepData(), description="Examples of two or more classes.")

    formula: FormulaText = Field(default=TWO_WELLS, description="Flat and sharp minima: the training loss.")
    domain: Domain = Field(
        default=((-2.5, 3.0), (-2.4, 2.4)),
        description="Flat and sharp minima: the ranges on show, within ±10¹⁵. Minima are sought inside them.",
    )
    wells: WellsSettings = Field(
        default=WellsSettings(), description="Flat and sharp minima: the shift and the runs."
    )

    line: LineSettings = Field(
        default=LineSettings(), description="Fit a line: two columns of the table, or else of the penguins."
    )

    view: BatchesViewSettings = BatchesViewSettings()

    @property
    def budget(self) -> Budget:
        length = {"epochs": self.epochs, "updates": self.updates, "accuracy": self.most_updates}
        goal = self.accuracy if self.compare == "accuracy" else None
        return Budget(self.compare, length[self.compare], goal)

    def check_run(self) -> None:
        if self.data.shape and self.view.name != "line":
            self.check_shape(self.data.shape)

    def check_shape(self, shape: Shape) -> None:
        check_limits(shape, self.train_share, self.hidden, self.batch_sizes, self.budget)

    def sweep_job(self, evaluations: int = EVALUATIONS) -> Job[Sweep]:
        return SWEEP(
            data=self.data,
            train_share=self.train_share,
            hidden=self.hidden,
            activation=self.activation,
            racer=self.train,
            batch_sizes=self.batch_sizes,
            budget=self.budget,
            seed=self.seed,
            evaluations=evaluations,
        )

    def fit_job(self) -> Job[Fit]:
        """The domain is left out: it changes only the picture."""
        return FIT(**{key: value for key, value in self.fit if key != "domain"}, seed=self.seed)

    def crowd_job(self) -> Job[Crowd]:
        """The shift is left out: runs see only the training loss."""
        inputs = {key: value for key, value in self.wells if key != "shift"}
        return CROWD(formula=self.formula, **inputs, seed=self.seed)

    def line_job(self) -> Job[LineFit]:
        line = self.line
        return LINE(
            data=table_or_sample(self.data),
            names=(line.input, line.target),
            start=line.start,
            optimizers=line.optimizers if line.race else (),
            steps=line.steps,
        )

    def jobs(self) -> dict[str, Job]:
        if self.view.name == "line":
            return by_name(self.line_job())
        if self.view.name == "table":
            return by_name(*preview_jobs(self.data, sample=True))
        if self.view.name == "training":
            return by_name(self.sweep_job(), *preview_jobs(self.data))
        if self.view.name == "wells":
            return by_name(
                self.surface_job(), WELLS(formula=self.formula, domain=self.domain), self.crowd_job()
            )
        return by_name(self.fit_job())
