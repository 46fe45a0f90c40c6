"""The user's table, before the networks learn from it."""

from app.labs.batches.data import BatchesView
from app.view.table_view import TableView
from compute.labs.batches.facts import BatchesTableReadout
from compute.labs.batches.scene import BatchesScene


class BatchesTableView(TableView[BatchesScene], BatchesView):
    now: BatchesTableReadout
    trains_in = "training"
