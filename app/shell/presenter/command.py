"""One of the presenter's commands, which the keys, the bar of tools and the menu all offer."""

from collections.abc import Callable
from typing import Literal, NamedTuple

Tool = Literal["pointer", "pen", "spotlight", "zoom"]


class Command(NamedTuple):
    icon: str
    title: str
    key_name: str  # As QKeySequence writes it. A, C, D and E are left for answers.
    run: Callable[[], object]
    is_on: Callable[[], bool] | None = None
    applies: Callable[[], bool] = lambda: True
    shortcut: str = ""  # Works even while a field has the keys.
