"""The views of the Backprop lab."""

from app.labs.backprop.chain_rule import ChainRuleView
from app.labs.backprop.examples import ExamplesView
from app.labs.backprop.practice import PracticeView
from app.labs.backprop.stepping import MatricesView, StepsView
from app.labs.backprop.table import BackpropTableView
from app.labs.backprop.training import LayersView, TrainView
from app.labs.backprop.work import WorkView

VIEWS = [
    StepsView,
    ChainRuleView,
    MatricesView,
    ExamplesView,
    TrainView,
    LayersView,
    WorkView,
    PracticeView,
    BackpropTableView,
]
