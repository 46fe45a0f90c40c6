"""The user's table, before the network learns from it."""

from app.labs.backprop.base import TOO_LARGE, NetworkView
from app.view.inspector import Inspector
from app.view.table_view import TableView
from compute.core.i18n import _
from compute.labs.backprop.facts import BackpropTableReadout
from compute.labs.backprop.scene import BackpropScene


class BackpropTableView(TableView[BackpropScene], NetworkView):
    now: BackpropTableReadout
    trains_in = "train"

    def add_offers(self, inspector: Inspector) -> None:
        tip = _("The Networks lab trains on tables that are too large to step through.")
        self._networks = inspector.button(
            _("Open it in Networks"), lambda: self.open_table_in("networks"), tip, "primary"
        )
        self._networks.hide()

    def draw(self) -> None:
        super().draw()
        obstacle = self.now.obstacle
        self._networks.setVisible(obstacle is not None and obstacle.key == TOO_LARGE)
