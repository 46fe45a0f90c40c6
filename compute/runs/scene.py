"""How a lab asks for runs on a surface."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from compute.core.jobs import Job, JobHandle
from compute.optimizers.racer import Racer
from compute.runs.results import Paths

Noise = Annotated[float, Field(ge=0, le=1e12)]

PATHS = JobHandle[Paths]("paths", "compute.runs.jobs:paths")


def paths_job(
    formula: str,
    start: tuple[float, float],
    racers: Sequence[Racer],
    steps: int,
    noise: float = 0.0,
    seed: int = 0,
    traced: int | None = None,
    goals: bool = False,
    handle: JobHandle[Paths] = PATHS,
) -> Job[Paths]:
    """Every racer gets the same noise. The one at index `traced` keeps what `Run.account` needs."""
    return handle(
        formula=formula,
        start=start,
        racers=tuple(racers),
        steps=steps,
        noise=noise,
        seed=seed if noise else 0,
        traced=traced,
        goals=goals,
    )
