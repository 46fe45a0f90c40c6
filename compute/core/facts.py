"""What a view shows at one frame, worked out without a window."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

from compute.core.errors import Refusal
from compute.core.jobs import Job, JobHandle, T
from compute.core.scene import Scene, Settings

S = TypeVar("S", bound=Scene)


@dataclass(frozen=True)
class Fact:
    """Something on screen that a lesson can quote, ask for or mark a challenge by."""

    label: str  # Translated, and complete enough to stand in a question: "Adam's final loss".
    value: float | int | str | tuple[float, float]  # A string is a fixed English word, such as "saddle".


class Situation:
    """One thing that a caption claims, with the evidence that its sentence quotes."""

    def __init__(self, name: str, /, **evidence: object) -> None:
        self.name, self.evidence = name, evidence


@dataclass
class Slot:
    """Where a job's results arrive."""

    job: Job | None = None  # The one last asked for.
    value: Any = None  # The newest to arrive, which may be partial, and may answer an earlier job.
    scene: Any = None  # The scene that asked for `value`.
    progress: float = 0.0
    done: bool = False
    refusal: Refusal | None = None
    crash: str = ""  # The traceback, if the job itself was at fault.


class Memo:
    """Values that last for as long as their inputs do. Results and arrays compare by identity."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[tuple[Any, ...], Any]] = {}

    def __call__(self, what: str, make: Callable[[], T], *inputs: Any) -> T:
        if what not in self._known or not _same(self._known[what][0], inputs):
            self._known[what] = inputs, make()
        return self._known[what][1]


def _same(old: Any, new: Any) -> bool:
    if old is new:
        return True
    if isinstance(new, tuple | list):
        return type(old) is type(new) and len(old) == len(new) and all(map(_same, old, new))
    return isinstance(new, int | float | str | Path | Settings) and type(old) is type(new) and old == new


class Readout(Generic[S]):
    """A scene with its results. A new one is made at each change, so it may use `cached_property`."""

    name: str  # As in the scene's `view.name`.
    needs: tuple[JobHandle[Any], ...] = ()  # Nothing is read until these have a result.
    only_drawn: tuple[JobHandle[Any], ...] = ()  # Jobs that no fact depends on.

    def __init__(
        self, scene: S, slots: Mapping[str, Slot], memo: Memo | None = None, concealed: bool = False
    ) -> None:
        self.scene, self._slots = scene, slots
        self.concealed = concealed  # A question is open, so nothing may default to its answer.
        self.memo = memo or Memo()  # Handed on to the next, for what does not change with the frame.

    def __getitem__(self, job: JobHandle[T]) -> T:
        """The newest result of a job in `needs`. It may be partial, and it may lag behind the scene."""
        return self._slots[job.name].value

    def get(self, job: JobHandle[T]) -> T | None:
        return self[job] if job.name in self._slots else None

    def scene_of(self, job: JobHandle[Any]) -> S:
        """The scene that the job's result answers."""
        return self._slots[job.name].scene

    def finished(self, job: JobHandle[Any]) -> bool:
        """Whether the job's result is whole and answers the present scene."""
        slot = self._slots.get(job.name)
        return slot is not None and slot.done and slot.refusal is None and not slot.crash

    def at(self, frame: int) -> Self:
        return type(self)(self.scene.at(frame), self._slots, self.memo, self.concealed)

    @property
    def frame(self) -> int:
        chosen = self.scene.view.frame
        return max(0, min(self.opening_frame() if chosen is None else chosen, self.frames() - 1))

    def frames(self) -> int:
        """How many frames there are to play. With one, the transport is put away."""
        return 1

    def opening_frame(self) -> int:
        """The frame on show until the user chooses one."""
        return self.frames() - 1

    def situations(self) -> Iterable[Situation]:
        """What the caption says, in order. The view has a sentence for each name."""
        raise NotImplementedError

    def facts(self) -> dict[str, Fact]:
        """The numbers and verdicts worth teaching with, by names like `loss` or `racer1_status`."""
        return {}
