"""What is to be exported, as values that can be sent to another process."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

from app.view.host import DisplayMode
from app.view.tab import LabTab
from compute.core.errors import Refusal
from compute.core.facts import Slot
from compute.core.i18n import _
from compute.core.scene import Scene
from compute.lessons.lesson import Lesson

MAX_WIDTH = 10_000
MAX_PIXELS = 80_000_000
MAX_ANIMATION_WIDTH = 1920
PICTURE_SIZE, ANIMATION_SIZE = (1920, 1080), (960, 540)


@dataclass(frozen=True)
class Subject:
    """A view, or one panel of it."""

    scene: Scene
    panel: str = ""
    mode: DisplayMode = field(default_factory=DisplayMode)
    slots: dict[str, Slot] = field(default_factory=dict)  # Results that need not be computed again.
    kept: dict[str, Any] = field(default_factory=dict)
    speed: float = 1.0

    @classmethod
    def on_screen(cls, tab: LabTab, panel: str = "") -> Self:
        """With the tab's own results, since a second run would measure other times."""
        mode = replace(tab.mode, focus=tab.stage.focus)
        slots = {name: replace(slot) for name, slot in tab.results.slots.items()}
        return cls(tab.document.scene, panel, mode, slots, dict(tab.kept), tab.playback.speed)


@dataclass(frozen=True)
class FigureOrder:
    subject: Subject
    suffix: str  # The kind of file.
    size: tuple[int, int]  # In pixels. A drawing takes only its shape from it.
    text_size: int = 100  # Per cent.

    def __post_init__(self) -> None:
        width, height = self.size
        if self.suffix == ".gif" and width > MAX_ANIMATION_WIDTH:
            message = _("An animation may be at most {width} pixels wide.")
            raise Refusal(message.format(width=MAX_ANIMATION_WIDTH), "--size")
        if self.suffix in (".png", ".gif") and not (
            16 <= width <= MAX_WIDTH and width * height <= MAX_PIXELS
        ):
            message = _("A picture may be 16 to {width} pixels wide, with at most {area} million pixels.")
            raise Refusal(message.format(width=MAX_WIDTH, area=MAX_PIXELS // 1_000_000), "--size")


@dataclass(frozen=True)
class LessonOrder:
    lesson: Lesson
    kind: Literal["handout", "worksheet"]

    def __post_init__(self) -> None:
        if self.lesson.homework:  # Its figures and computed answers would do the homework.
            raise Refusal(_("This is a students' copy, so it holds no answers."))


Order = FigureOrder | LessonOrder
