"""The user's table, before the racers learn from it."""

from app.labs.networks.base import NetworksView
from app.view.table_view import TableView
from compute.labs.networks.scene import NetworksScene
from compute.labs.networks.table_facts import NetworksTableReadout


class NetworksTableView(TableView[NetworksScene], NetworksView):
    now: NetworksTableReadout
    trains_in = "race"
