"""The views of the Batches lab."""

from app.labs.batches.line import LineView
from app.labs.batches.table import BatchesTableView
from app.labs.batches.training import TrainingView
from app.labs.batches.twenty import TwentyView
from app.labs.batches.wells import WellsView

VIEWS = [TwentyView, TrainingView, WellsView, LineView, BatchesTableView]
