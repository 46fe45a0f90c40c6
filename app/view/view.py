"""The base of every named view: it draws results and turns gestures into scenes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, cast, get_type_hints

from app.view.host import Host, SceneEditor
from app.view.inspector import Inspector
from app.view.racer_legend import Entry
from app.view.stage import Stage
from app.widgets.controls.notice import Action
from compute.core.errors import Refusal
from compute.core.facts import Fact, Memo, Readout, S, Situation
from compute.core.i18n import _, ngettext
from compute.core.numbers import shown

if TYPE_CHECKING:
    from app.widgets.text.equation import Plain


@dataclass(frozen=True)
class Mark:
    """An event on the timeline."""

    frame: int
    text: str
    colour: str


class View(SceneEditor[S]):
    """One arrangement of panels and controls. A subclass names its `Readout` as the type of `now`."""

    readout: ClassVar[type[Readout]] = Readout
    title: ClassVar[str]  # Marked with N_.
    # A sentence for each situation, added to the base class's. Exports leave out those named "…_hint".
    words: Mapping[str, str | tuple[str, str]] = {}
    opens_on: ClassVar[str] = ""  # A preset that suits it better than the untouched default scene.
    name: ClassVar[str]
    explained_by: Mapping[str, tuple[str, ...]] = {}  # By panel, the others that are exported with it.

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.readout = get_type_hints(cls).get("now", Readout)
        cls.words = {**super(cls, cls).words, **cls.words}  # type: ignore[misc]
        cls.name = getattr(cls.readout, "name", "")

    def __init__(self, tab: Host) -> None:
        super().__init__(tab)
        self.stage = Stage(self)
        self._drawn, self._memo = Memo(), Memo()
        self._now, self._version = self.readout(self.scene, tab.results.slots, self._memo), -1

    # What a view provides.

    def build(self, stage: Stage, inspector: Inspector) -> Iterator[None] | None:
        """Add the panels and controls. Called once. With many, `yield` now and then to let input through."""
        raise NotImplementedError

    def arrange(self) -> None:
        """Add, remove or hide controls and panels to suit the scene. Not called when only the frame moves."""

    def draw(self) -> None:
        """Show the results at `self.frame`. Called after every change, so guard slow parts with `fresh`."""
        raise NotImplementedError

    @property
    def can_draw_early(self) -> bool:
        return False

    def draw_early(self) -> None:
        """While the rest waits for the compiler, show what needs no kernel."""

    def slow_formulas(self) -> Iterator["Plain"]:
        """Those that are typeset ahead of the first `draw`, each in a turn of its own."""
        return iter(())

    def caption(self) -> str:
        hintless = self.tab.mode.bare or self.tab.mode.locked
        said = (each for each in self.now.situations() if not (hintless and "_hint" in each.name))
        return " ".join(map(self._sentence, said))

    def _sentence(self, situation: Situation) -> str:
        words, evidence = self.words[situation.name], situation.evidence
        text = _(words) if isinstance(words, str) else ngettext(*words, cast(int, evidence["count"]))
        return text.format(**evidence)

    def frames(self) -> int:
        return self.now.frames()

    def frame_after(self, direction: int) -> int:
        """Where a step forward (1) or back (-1) leads."""
        return self.frame + direction

    def frames_per_second(self) -> float:
        return max(1.0, self.frames() / 8)

    def frame_label(self) -> str:
        return _("step {step} / {steps}").format(step=f"{self.frame:,}", steps=f"{self.frames() - 1:,}")

    def marks(self) -> Sequence[Mark]:
        return ()

    def facts(self) -> dict[str, Fact]:
        return self.now.facts()

    def table(self) -> Mapping[str, Sequence[Any]]:
        """The numbers behind the picture, as columns by heading, for saving as CSV."""
        return {}

    def stated(self) -> tuple[str, ...]:
        """The keys of the settings that an exported figure states. Each has a control, or is an optimizer."""
        return ()

    def figure_notes(self) -> list[str]:
        """What else it states, in a few words each."""
        return []

    def figure_legend(self) -> list[Entry]:
        """What its colours mean, where a panel alone does not say. It replaces a legend on the stage."""
        return []

    def drop(self, paths: list[Path]) -> bool:
        """Take files or folders (never scenes) dropped on the window, and say whether they were of use."""
        return False

    def banner(self) -> str:
        """A line above the panels, on what data they show."""
        return ""

    def remedy(self, refusal: Refusal) -> Action | None:
        """A button for the notice that says why a job was refused."""
        return None

    def check(self) -> tuple[str, bool]:
        """For the self-test, in a lab's first view on its default scene: a known result, and if it holds."""
        raise NotImplementedError

    # What a view can use.

    @property
    def now(self) -> Any:
        """The `Readout` of the scene and the results as they stand."""
        scene, results, hidden = self.scene, self.tab.results, self.concealed
        if scene is not self._now.scene or (results.version, hidden) != (self._version, self._now.concealed):
            self._now, self._version = self.readout(scene, results.slots, self._memo, hidden), results.version
        return self._now

    @property
    def presenting(self) -> bool:
        return self.tab.mode.folded

    @property
    def frame(self) -> int:
        return self.now.frame

    @property
    def concealed(self) -> bool:
        """A question is open: draw nothing past this frame, and no verdict or answer."""
        return self.tab.mode.concealed

    def in_figures(self, name: str) -> str:
        """The name of an axis or a line. On screen the title or another panel gives it, which saves room."""
        return name if self.tab.mode.bare else ""

    def reading(self, value: float) -> str:
        """A number for the inspector, or a question mark if it is the answer to the open question."""
        asked = self.facts().get(self.tab.mode.withheld) if self.tab.mode.withheld else None
        return "?" if asked is not None and asked.value == float(value) else shown(value, 3, steady=True)

    def fresh(self, what: str, *inputs: Any) -> bool:
        """Whether `inputs` differ from the last call for `what`. Results and arrays compare by identity."""
        made = object()
        return self._drawn(what, lambda: made, *inputs) is made

    def redraw(self) -> None:
        """Ask for `draw` after a change that the scene does not keep, such as a hover."""
        self.tab.refresh_soon()
