"""The Generalization lab: how far the loss on a training set can be trusted."""

from typing import Literal, Self

from pydantic import Field, model_validator

from compute.core.errors import Refusal
from compute.core.i18n import _
from compute.core.jobs import Job, JobHandle, T, by_name
from compute.core.scene import Scene, Seed, ViewSettings
from compute.data.pictures.collection import COUNTS, MAX_EXAMPLES, Page, PictureData
from compute.labs.generalization.results import Draws, Overlap, Sample, Sweep, TradeOff

MAX_N = 1_000_000
MAX_WORK = 10**11
GLANCE = 60  # A training set's pictures are taken from this many of its first examples.

SAMPLE = JobHandle[Sample]("sample", "compute.labs.generalization.jobs:sample")
SAMPLE_PAGE = JobHandle[Page]("page", "compute.labs.generalization.jobs:sample_pictures")
DRAWS = JobHandle[Draws]("draws", "compute.labs.generalization.jobs:draws")
SWEEP = JobHandle[Sweep]("sweep", "compute.labs.generalization.jobs:sweep")
OVERLAP = JobHandle[Overlap]("overlap", "compute.labs.generalization.jobs:overlap")
TRADE_OFF = JobHandle[TradeOff]("trade_off", "compute.labs.generalization.jobs:trade_off")


class GeneralizationViewSettings(ViewSettings):
    name: Literal["draw", "often", "union", "calculator", "trade_off"] = Field(
        default="draw", description="The named view on show."
    )


class GeneralizationScene(Scene):
    lab: Literal["generalization"] = Field(
        default="generalization", description="The lab that the scene sets up."
    )
    data: PictureData = Field(default=PictureData(), description="D_all, as in the Classifier lab.")
    n: int = Field(
        default=200, ge=1, le=MAX_N, description="N, the size of a training set. n × trials is at most 10¹¹."
    )
    epsilon: float = Field(
        default=0.1, ge=1e-6, le=1, description="ε: a training set is bad if some h has a gap above it."
    )
    delta: float = Field(default=0.1, ge=1e-100, lt=1, description="δ, the allowed probability of a bad set.")
    hypotheses: int = Field(
        default=10_000, ge=1, le=10**15, description="|H|. The k-th threshold is ⌈k · top / |H|⌉."
    )
    trials: int = Field(default=100_000, ge=1, le=10_000_000, description="How many training sets are drawn.")
    seed: Seed = Field(default=0, description="Decides every draw.")
    draw: int = Field(default=0, ge=0, le=10**9, description="Which training set is on show, from 0.")
    worst: bool = Field(
        default=False, description="Show instead the one of all trials whose h_train does worst on D_all."
    )
    test: int = Field(
        default=0, ge=0, le=MAX_EXAMPLES, description="The size of the held-out test set; 0 for none."
    )
    trade_off_n: int = Field(default=30, ge=1, le=10_000, description="The small N of the trade-off.")
    view: GeneralizationViewSettings = Field(
        default=GeneralizationViewSettings(), description="What is on show."
    )

    @model_validator(mode="after")
    def _within_reach(self) -> Self:
        if self.n * self.trials > MAX_WORK:
            raise Refusal(_("n × trials must be at most {limit:,}.").format(limit=MAX_WORK), "trials")
        return self

    def job(self, handle: JobHandle[T], *keys: str, **inputs: int) -> Job[T]:
        return handle(**{key: getattr(self, key) for key in ("data", "seed", *keys)}, **inputs)

    def draws_job(self) -> Job[Draws]:
        return self.job(DRAWS, "n", "epsilon", "hypotheses", "trials")

    def jobs(self) -> dict[str, Job]:
        if self.view.name == "calculator":
            return {}
        if self.view.name == "draw":
            among = self.trials if self.worst else 0
            # Only the search for the worst draw makes the pictures depend on the whole set, and on H.
            n, hypotheses = (self.n, self.hypotheses) if among else (min(self.n, GLANCE), 1)
            sample = self.job(SAMPLE, "n", "hypotheses", "draw", "test", among=among)
            jobs: list[Job] = [sample, self.job(SAMPLE_PAGE, "draw", among=among, n=n, hypotheses=hypotheses)]
        elif self.view.name == "often":
            jobs = [self.draws_job(), self.job(SWEEP, "epsilon", "hypotheses", "trials")]
        elif self.view.name == "union":
            jobs = [self.job(OVERLAP, "n", "epsilon", "hypotheses")]
        else:
            jobs = [self.job(TRADE_OFF, n=self.trade_off_n)]
        return by_name(*self.data.first_jobs(), *jobs, COUNTS(data=self.data))
