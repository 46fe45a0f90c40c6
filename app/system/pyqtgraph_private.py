"""Every part of pyqtgraph that we use although it is not documented. A test checks each."""

from typing import Any

import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from pyqtgraph.Qt.internals import PrimitiveArray

__all__ = ["PrimitiveArray", "QuickAxis", "Symbols", "is_exporting"]


def is_exporting(item: Any) -> bool:
    return item._exportOpts is not False


class QuickAxis(pg.AxisItem):
    is_set_up = False  # Until then, pyqtgraph would lay the label out ten times.

    def _updateLabel(self) -> None:
        if self.is_set_up:
            super()._updateLabel()

    def forget_ticks(self) -> None:
        self.picture = None
        self.update()
