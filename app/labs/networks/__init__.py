"""The views of the Networks lab."""

from app.labs.networks.inside import InsideView
from app.labs.networks.overfitting import OverfittingView
from app.labs.networks.race import RaceView
from app.labs.networks.sharpness import EdgeView, FlatView
from app.labs.networks.size import SizeView
from app.labs.networks.table import NetworksTableView

VIEWS = RaceView, OverfittingView, FlatView, EdgeView, SizeView, InsideView, NetworksTableView
