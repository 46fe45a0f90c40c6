"""The symbols and colours that the softmax views share."""

from app.widgets import theme
from compute.core.i18n import N_
from compute.core.numbers import lowered

SYMBOLS = N_("y is a logit (an output before softmax), y′ its probability, and ŷ the one-hot target.")


def numbered(symbol: str, index: int) -> str:
    return symbol + lowered(index + 1)


def colour_of(index: int) -> str:
    """Blue, green, purple…, leaving the ink for sums."""
    return theme.now.series[(4, 2, 3, 5, 6, 7, 1)[index % 7]]
