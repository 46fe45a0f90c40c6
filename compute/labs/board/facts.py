"""A board has no facts and no caption."""

from collections.abc import Iterable

from compute.core.facts import Readout, Situation
from compute.labs.board.scene import PICTURE, BoardScene


class BoardReadout(Readout[BoardScene]):
    name = "board"
    only_drawn = (PICTURE,)

    def situations(self) -> Iterable[Situation]:
        return ()


READOUTS = (BoardReadout,)
