"""What is written about each view, and its thumbnail."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import resources
from app.view.tab import view_type
from compute.core.files import read_toml
from compute.labs.registry import LABS

FOLDER = resources.ROOT / "guide"
THUMBNAIL_SIZE = 432, 243


@dataclass(frozen=True)
class ViewHelp:
    lab: str
    view: str
    ask: str  # The question that the view answers.
    text: str  # What it shows.
    note: str  # What to try.
    terms: list[str]
    panel: str = ""  # The part that its thumbnail shows, if not the whole stage.

    @property
    def title(self) -> str:
        return view_type(LABS[self.lab], self.view).title

    @property
    def tab_title(self) -> str:
        return LABS[LABS[self.lab].host or self.lab].title

    @property
    def thumbnail(self) -> Path:
        return FOLDER / "thumbnails" / f"{self.lab}-{self.view}.jpg"


@cache
def view_helps() -> dict[tuple[str, str], ViewHelp]:
    """By lab and view."""
    return {
        (lab, view): ViewHelp(lab, view, **entry)
        for lab, entries in read_toml(FOLDER / "views.toml").items()
        for view, entry in entries.items()
    }
