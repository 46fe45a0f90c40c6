"""The views of the Softmax lab."""

from app.labs.softmax.likelihood import LikelihoodView
from app.labs.softmax.losses import LossesView
from app.labs.softmax.one_hot import OneHotView
from app.labs.softmax.shares import SharesView

VIEWS = [LossesView, OneHotView, SharesView, LikelihoodView]
