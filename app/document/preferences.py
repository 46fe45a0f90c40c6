"""What the app remembers between launches, and where."""

import contextlib
import json
from pathlib import Path
from typing import Any

from pydantic import Field, model_validator

from compute.core.errors import Refusal
from compute.core.files import write_atomically
from compute.core.home import home
from compute.core.scene import Settings

MAX_RECENT = 10


def make_home() -> None:
    with contextlib.suppress(OSError):  # Whatever is then written there reports the failure.
        home().mkdir(parents=True, exist_ok=True)


class Preferences(Settings):
    language: str = ""  # Empty follows the system.
    dark: bool = False
    text_size: float = Field(default=1.0, ge=0.5, le=3)
    folded_when_narrow: bool = True  # The inspector, on a narrow page and on a wide one.
    folded_when_wide: bool = False
    recent: tuple[str, ...] = ()
    folder: str = ""  # Where a file was last opened or saved.
    display: str = ""  # The one to present on.
    at_home: bool = True  # Whether the home page was on show at quitting.
    told_of_no_opengl: bool = False
    lab: str = ""  # The one on show at quitting.
    consents: tuple[str, ...] = ()  # See `app.widgets.controls.consent`.

    @model_validator(mode="before")
    @classmethod
    def _from_version_0_1(cls, table: Any) -> Any:
        """Whoever had left its welcome page was in a lab."""
        if isinstance(table, dict) and "welcomed" in table:
            table = dict(table)
            table["at_home"] = not table.pop("welcomed")
        return table


def load() -> Preferences:
    try:
        return Preferences.model_validate(json.loads((home() / "preferences.json").read_bytes()))
    except (OSError, ValueError, RecursionError):
        return Preferences()


def change(**changes: Any) -> None:
    """A home folder that cannot be written costs only the memory of these settings."""
    global now
    now = now.edit(changes)
    with contextlib.suppress(Refusal):
        make_home()
        # Another window may have changed the others. Unlike pydantic, `json` can write any file's name.
        write_atomically(home() / "preferences.json", json.dumps(load().edit(changes).model_dump()).encode())


def keep_folder_of(path: Path) -> None:
    change(folder=str(path.absolute().parent))


def add_recent(path: Path) -> None:
    name = str(path.absolute())
    change(recent=[name, *(other for other in now.recent if other != name)][:MAX_RECENT])
    keep_folder_of(path)


now = Preferences()
