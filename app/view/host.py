"""What a view and its controls may use of the tab that they are in."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, cast

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from app.document.document import Document
from app.view.playback import Playback
from app.view.results import Results
from app.widgets.controls.notice import Notice
from compute.core.errors import Refusal
from compute.core.facts import S
from compute.core.scene import Scene
from compute.labs.registry import Lab
from compute.lessons.focus import Focus


@dataclass(frozen=True)
class DisplayMode:
    """How much of a tab is on show."""

    folded: bool = False  # The controls are put away, and the equations stay.
    foldable: bool = False  # The user may fold the whole inspector, as a narrow page does by itself.
    compact: bool = False  # The window is low, so the picture gets the room of the chrome.
    slim: bool = False  # The transport and the margins are as low as they can be.
    locked: bool = False  # The mouse only points, so no hint may say what it can drag.
    captioned: bool = True
    bare: bool = False  # No transport either, as in an exported figure.
    concealed: bool = False  # A question is open, and nothing may give it away.
    covered: bool = False  # Even the picture would give it away.
    withheld: str = ""  # The fact that is asked for, where the picture on show already has its value.
    needed_keys: tuple[str, ...] = ()  # The settings that a challenge is about.
    focus: Focus = field(default_factory=Focus)  # What a lesson's step points at, enlarges and hides,
    focused_view: str = ""  # in this view.

    @property
    def keys_in_sight(self) -> tuple[str, ...]:
        """A low window shows only a few controls at once, so it unfolds and scrolls to these."""
        return self.needed_keys if self.compact and not self.folded else ()


class Host(Protocol):
    lab: Lab
    mode: DisplayMode
    document: Document
    results: Results
    playback: Playback
    notice: Notice
    kept: dict[str, Any]  # By view: the user's work that is no setting, as tuples that autosave can keep.

    @property
    def ready(self) -> bool: ...
    def refresh_soon(self) -> None: ...
    def compute_again(self) -> None: ...
    def offer(self, scene: Scene) -> None: ...
    def window(self) -> QWidget: ...


class SceneEditor(QObject, Generic[S]):
    """The part of a view that its panels and controls know."""

    def __init__(self, tab: Host) -> None:
        super().__init__(cast(QObject, tab))
        self.tab = tab

    @property
    def scene(self) -> S:
        return cast(S, self.tab.document.scene)

    def edit(self, changes: Mapping[str, Any]) -> bool:
        """Make a new scene from dotted keys. A refusal is shown as a notice and changes nothing."""
        try:
            self.tab.document.edit(changes)
        except Refusal as refusal:
            self.tab.notice.say(refusal.message, bad=True)
            return False
        return True

    def next_seed(self, key: str = "seed") -> dict[str, int]:
        """The change that draws other random numbers."""
        return {key: (self.scene.get(key) + 1) % 2**63}
