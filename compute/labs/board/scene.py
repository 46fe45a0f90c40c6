"""What is on a board."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from compute.core.jobs import Job, JobHandle, by_name
from compute.core.scene import Scene, ScenePath, ViewSettings

PICTURE = JobHandle[NDArray[np.uint8]]("picture", "compute.labs.board.jobs:picture")


class BoardViewSettings(ViewSettings):
    name: Literal["board"] = Field(default="board", description="The named view on show.")


class BoardScene(Scene):
    lab: Literal["board"] = Field(default="board", description="The lab that the scene sets up.")
    text: str = Field(
        default="",
        max_length=4000,
        description="Paragraphs with `$LaTeX$` and `**bold**`, and equations displayed by `$$…$$`.",
    )
    picture: ScenePath | None = Field(default=None, description="A picture, which stands beside any text.")
    view: BoardViewSettings = Field(default=BoardViewSettings(), description="What is on show.")

    def jobs(self) -> dict[str, Job]:
        return by_name(PICTURE(path=self.picture)) if self.picture else {}
