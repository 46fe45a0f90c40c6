"""The Edges lab: a classifier with one parameter, the threshold on a picture's edge count."""

from typing import Literal

from pydantic import Field

from compute.core.jobs import Job, JobHandle, by_name
from compute.core.scene import Scene, ScenePath, ViewSettings
from compute.data.pictures.collection import COUNTS, MAX_COUNT, Page, PictureData
from compute.labs.edges.results import Specimen

PAGE_SIZES = {"threshold": 6, "counting": 6, "gallery": 16}  # Pictures of each class, by view.

SPECIMEN = JobHandle[Specimen]("specimen", "compute.labs.edges.jobs:specimen")
PAGE = JobHandle[Page]("page", "compute.labs.edges.jobs:pictures")
MISTAKES = JobHandle[Page]("page", "compute.labs.edges.jobs:mistakes")


class EdgesViewSettings(ViewSettings):
    name: Literal["threshold", "counting", "gallery"] = Field(
        default="threshold", description="The named view on show."
    )
    show: Literal["all", "mistakes"] = Field(
        default="all", description="Whether the gallery has all pictures, or only the misclassified ones."
    )
    page: int = Field(default=0, ge=0, le=10**6, description="The gallery's page, from 0.")
    selected: int = Field(
        default=2, ge=0, le=10**6, description="The picture being counted, from 0, first class first."
    )


class EdgesScene(Scene):
    lab: Literal["edges"] = Field(default="edges", description="The lab that the scene sets up.")
    data: PictureData = Field(default=PictureData(), description="The two classes.")
    threshold: int | None = Field(
        default=None, ge=1, le=MAX_COUNT + 1, description="The threshold h on show; the best one if absent."
    )
    picture: ScenePath | None = Field(default=None, description="A picture of your own to classify.")
    view: EdgesViewSettings = Field(default=EdgesViewSettings(), description="What is on show.")

    def jobs(self) -> dict[str, Job]:
        view, data, jobs = self.view, self.data, list[Job](self.data.first_jobs())
        if view.name == "counting":
            jobs.append(
                SPECIMEN(data=data, selected=0 if self.picture else view.selected, picture=self.picture)
            )
        paging = {"data": data, "size": PAGE_SIZES[view.name], "number": view.page}
        if view.show == "all":
            return by_name(*jobs, PAGE(**paging), COUNTS(data=data))
        return by_name(*jobs, COUNTS(data=data), MISTAKES(threshold=self.threshold, **paging))
