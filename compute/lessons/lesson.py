"""A lesson: steps that each show a scene, say a few sentences and perhaps ask a question."""

from collections.abc import Iterator, Mapping
from functools import cache, partial
from operator import not_
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    SerializeAsAny,
    SerializerFunctionWrapHandler,
    field_validator,
    model_serializer,
    model_validator,
)

import resources
from compute.core.errors import Refusal
from compute.core.files import checked_toml, is_archive, read_toml, write_atomically
from compute.core.i18n import _
from compute.core.scene import FORMAT, Scene, Settings, lowered, unknown
from compute.labs.registry import BOARD, LABS
from compute.labs.storage import SUFFIX, as_table, check_format, is_lesson, parse_scene, presets
from compute.lessons import carried
from compute.lessons.focus import Focus, Name
from compute.lessons.ranges import Ranges, check_ranges

MAX_STEPS = 200
Text = Annotated[str, Field(max_length=2000)]


class Condition(Settings):
    fact: Name = Field(description="The name of a fact of the step's view.")
    equals: float | Name | None = Field(default=None, description="A word or a whole number.")
    at_least: float | Name | None = Field(default=None, description="A number, or another fact's name.")
    below: float | Name | None = Field(default=None, description="A number, or another fact's name.")

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.equals is None and self.at_least is None and self.below is None:
            raise Refusal(_("A condition needs equals, at_least or below."))
        return self


Conditions = Annotated[tuple[Condition, ...], Field(max_length=20)]


class Choice(Settings):
    text: Name = Field(description="What the student reads.")
    when: Conditions = Field(default=(), description="If given, the run decides: it is right when all hold.")
    correct: bool = Field(default=False, description="Whether the author expects it to be right.")
    hint: Text = Field(default="", description="Shown if it is picked and is wrong, before the second try.")


class Slip(Settings):
    value: float | Name = Field(description="The number that a usual mistake gives, or a fact's name.")
    hint: Text = Field(description="Shown if the student's wrong answer is near that number.")


class Question(Settings):
    kind: Literal["choice", "number", "point", "challenge"] = Field(
        default="choice", description="What the student gives."
    )
    ask: Text = Field(description="The question.")
    reason: Text = Field(default="", description="Shown with the answer.")
    hint: Text = Field(default="", description="For a wrong answer that has no hint of its own.")
    slips: tuple[Slip, ...] = Field(default=(), max_length=10, description="For a number: usual mistakes.")
    choices: tuple[Choice, ...] = Field(default=(), max_length=5, description="For a choice: two or more.")
    fact: Name = Field(default="", description="For a number or a point: the fact that is asked for.")
    place: tuple[float, float] | None = Field(
        default=None, description="For a point that is no fact: the right place on the map."
    )
    tolerance: float = Field(
        default=0.05, ge=0, description="For a number: the share of it by which an answer may be off."
    )
    within: float = Field(
        default=0.0, ge=0, description="A difference, or for a point a distance, that is always accepted."
    )
    goals: Conditions = Field(default=(), description="For a challenge: what must hold.")
    free: tuple[Name, ...] = Field(
        default=(), max_length=50, description="For a challenge: the keys that may change, as `racers.0.lr`."
    )
    cover: bool = Field(default=False, description="Hide the whole picture until the answer.")
    worth: float = Field(default=1.0, ge=0, le=1000, description="The marks that it earns as homework.")
    sealed: bool = Field(
        default=False, exclude_if=not_, description="In a students' copy: whatever marks it is left out."
    )

    @model_validator(mode="after")
    def _can_be_marked(self) -> Self:
        if self.sealed:
            return self
        if self.kind == "choice" and (
            len(self.choices) < 2 or not any(choice.correct or choice.when for choice in self.choices)
        ):
            raise Refusal(_("Give at least two choices, and say which is correct."), "choices")
        if self.place and (self.fact or self.kind != "point"):
            raise Refusal(
                _("Only a question that asks for a point, and names no fact, has a place."), "place"
            )
        if self.kind in ("number", "point") and not (self.fact or self.place):
            raise Refusal(_("Name the fact that is asked for."), "fact")
        if self.slips and self.kind != "number":
            raise Refusal(_("Only a question that asks for a number can have slips."), "slips")
        if self.kind == "point" and not self.within:
            raise Refusal(_("Say how near a point must be."), "within")
        if self.kind == "challenge" and not (self.goals and self.free):
            raise Refusal(_("A challenge needs goals, and the keys that are free to change."), "goals")
        return self


class UnfinishedQuestion(Question):
    """Its parts are valid, though together they may not be enough to mark an answer by."""

    @model_validator(mode="after")
    def _can_be_marked(self) -> Self:
        return self


Frame = Annotated[int, Field(ge=-1)]


class Step(Focus):
    id: int | None = Field(
        default=None, ge=1, description="Keeps students' answers with the step when it is moved or reworded."
    )
    title: Name = Field(default="", description="The step's one idea, in a few words.")
    text: Text = Field(default="", description="A few sentences, with $LaTeX$, **bold** and [[facts]].")
    why: Text = Field(default="", description="The student's explanation, which “Why?” opens.")
    notes: Text = Field(default="", description="For the lecturer's own display.")
    scene: SerializeAsAny[Scene] = Field(
        description="What is shown: a whole scene, or changes to the step's `preset` or to the step before."
    )
    reveal: SerializeAsAny[Scene] | None = Field(
        default=None, description="What is shown once the question is answered; a challenge's solution."
    )
    play: tuple[Frame, Frame] | None = Field(
        default=None, description="Play from one frame to another (-1 is the last), after any question."
    )
    by_click: bool = Field(default=False, description="Whether `play` advances one frame for each click.")
    question: Question | None = Field(default=None, description="A prediction to make first.")
    unfinished: UnfinishedQuestion | None = Field(
        default=None, description="A question that is still being written. Students are not asked it."
    )
    claims: Conditions = Field(default=(), description="What the text relies on. The app says if one fails.")
    after: Focus | None = Field(
        default=None, description="Replaces `enlarge`, `hide`, `point` and `beside` after the answer."
    )
    vary: Ranges = Field(
        default_factory=dict,
        exclude_if=not_,
        description="As homework: settings that are drawn by student id, as `racers.0.lr = [0.01, 0.05]`.",
    )

    @model_validator(mode="after")
    def _can_vary(self) -> Self:
        check_ranges(self.vary, self.scene)
        return self

    @field_validator("play")
    @classmethod
    def _forwards(cls, play: tuple[int, int] | None) -> tuple[int, int] | None:
        if play and (play[0] < 0 or 0 <= play[1] < play[0]):
            raise Refusal(_("The first frame must come before the second."))
        return play

    @model_validator(mode="after")
    def _a_board_has_no_run(self) -> Self:
        question = self.question
        by_run = question and (question.kind != "choice" or any(each.when for each in question.choices))
        if (self.reveal or self.scene).lab == BOARD.name and (by_run or self.claims):
            message = _(
                "A step of text or a picture has no run to check. It can ask only for a choice, "
                "with the right answer marked as correct."
            )
            raise Refusal(message, "question" if by_run else "claims")
        return self

    def focus(self, answered: bool) -> Focus:
        if answered and self.after:
            return self.after
        return Focus(**{key: getattr(self, key) for key in Focus.model_fields})

    def opening(self) -> Scene:
        """As it stands while the question is open."""
        return self.scene.at(self.play[0]) if self.play and self.scene.view.frame is None else self.scene

    def starting(self) -> Scene:
        """As it stands when the answer starts to play."""
        scene = self.reveal or self.scene
        return scene.at(self.play[0]) if self.play else scene

    def ending(self) -> Scene:
        scene = self.reveal or self.scene
        return scene.at(self.last_frame) if self.play else scene

    @property
    def withheld(self) -> str:
        """The fact that is asked for, if it has the same value before the answer as after it."""
        before, after = self.opening(), self.ending()
        unchanged = before.view.frame == after.view.frame and before.jobs() == after.jobs()
        return self.question.fact if self.question and unchanged else ""

    @property
    def last_frame(self) -> int:
        """Views clamp a frame that is past their end."""
        return self.play[1] if self.play and self.play[1] >= 0 else 10**9


def _given_only(value: Any, dumped: Any) -> Any:
    if isinstance(value, tuple):
        return [_given_only(*pair) for pair in zip(value, dumped, strict=True)]
    if isinstance(value, Settings) and not isinstance(value, Scene):
        given = (key for key in dumped if key in value.model_fields_set)
        return {key: _given_only(getattr(value, key), dumped[key]) for key in given}
    return dumped


class Lesson(Settings):
    format: int = Field(default=FORMAT, ge=1, le=FORMAT, description="The version of the file format.")
    title: Name = Field(default="", description="The lesson's name.")
    summary: Text = Field(default="", description="A sentence for the list of lessons.")
    steps: tuple[Step, ...] = Field(
        default=(),
        max_length=MAX_STEPS,
        description="The steps, in order. Each may name a `preset`, such as `race/valley`.",
    )
    recap: tuple[Text, ...] = Field(
        default=(), max_length=10, description="The points to remember, shown with the score at the end."
    )
    homework: bool = Field(
        default=False, exclude_if=not_, description="Marks the students' copy, which holds no answers."
    )

    @model_validator(mode="after")
    def _sealed_only_as_homework(self) -> Self:
        if not self.homework and any(step.question and step.question.sealed for step in self.steps):
            raise Refusal(_("This is a students' copy, so it holds no answers."), "homework")
        return self

    @model_serializer(mode="wrap")
    def _as_written(self, dump: SerializerFunctionWrapHandler) -> Any:
        """In a students' copy even `correct = false` would mislead, so only what was given is written."""
        return _given_only(self, dump(self)) if self.homework else dump(self)

    @field_validator("steps")
    @classmethod
    def _ids_differ(cls, steps: tuple[Step, ...]) -> tuple[Step, ...]:
        ids = [step.id for step in steps if step.id]
        if repeated := next((each for each in ids if ids.count(each) > 1), None):
            raise Refusal(_("Two steps have the id {id}.").format(id=repeated))
        return steps


def _dotted(table: Mapping[str, Any], base: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Changes by dotted key: tables merge into the base's tables, and numbered keys into its lists."""
    for key, value in table.items():
        key = key.lower()
        if isinstance(base, tuple):
            if not (key.isdecimal() and int(key) < len(base)):
                raise Refusal(_("There is no item with this number."), prefix + key)
            inner = base[int(key)]
        else:
            inner = dict(base).get(key)
        if isinstance(value, dict) and isinstance(inner, Settings | tuple):
            yield from _dotted(value, inner, f"{prefix}{key}.")
        elif "." in key:
            raise Refusal(_("Write this key without quotes."), prefix + key)
        else:
            yield prefix + key, value


def _check_is_table(value: Any) -> None:
    if not isinstance(value, dict):
        raise Refusal(_("It must be a table of settings, but is {given}.").format(given=repr(value)[:60]))


def _scene(table: Any, base: Scene | None, folder: Path | None) -> Scene:
    """A table that names its lab is a whole scene. Any other changes the base."""
    _check_is_table(table)
    if base is None or "lab" in map(str.lower, table):
        return parse_scene(table, folder)
    return base.edit(dict(_dotted(table, base)), folder)


def _preset(name: Any) -> Scene:
    lab, _slash, preset = str(name).lower().partition("/")
    if lab not in LABS or preset not in presets(lab):
        known = [f"{lab}/{each}" for each in presets(lab)] if lab in LABS else LABS
        raise unknown(str(name), known)
    return presets(lab)[preset]


def _resolved(step: Any, previous: Scene | None, folder: Path | None) -> dict[str, Any]:
    _check_is_table(step)
    step = lowered(step)
    part = "preset"
    try:
        base = _preset(step.pop("preset")) if "preset" in step else previous
        part = "scene"
        step["scene"] = _scene(step.get("scene", {}), base, folder)
        part = "reveal"
        if "reveal" in step:
            step["reveal"] = _scene(step["reveal"], step["scene"], folder)
    except Refusal as refusal:
        raise Refusal(refusal.message, f"{part}.{refusal.key}".rstrip(".")) from None
    return step


def parse_lesson(table: Mapping[str, Any], folder: Path | None = None) -> Lesson:
    table = lowered(table)
    check_format(table)
    if not is_lesson(table) or not 1 <= len(table["steps"]) <= MAX_STEPS:
        raise Refusal(_("A lesson has 1 to {most} steps.").format(most=MAX_STEPS), "steps")
    steps: list[Step] = []
    for number, step in enumerate(table["steps"], 1):
        endings = (each.reveal or each.scene for each in reversed(steps))
        previous = next((scene for scene in endings if scene.lab != BOARD.name), None)
        try:
            steps.append(Step.parse(_resolved(step, previous, folder)))
        except Refusal as refusal:
            raise Refusal(_("Step {number}: {reason}").format(number=number, reason=refusal)) from None
    return Lesson.parse({**table, "steps": steps})


def load(path: Path) -> Scene | Lesson:
    if is_archive(path):
        return load_lesson(path)
    table = read_toml(path)
    return (parse_lesson if is_lesson(table) else parse_scene)(table, path.absolute().parent)


def save_lesson(lesson: Lesson, path: Path) -> None:
    """As plain TOML if it names no file, and otherwise as an archive that holds its files too."""
    folder = path.absolute().parent
    moved, files = carried.gathered(lesson, folder)
    text = checked_toml(as_table(moved, folder), path.name, partial(parse_lesson, folder=folder), True)
    write_atomically(path, carried.packed(text, files) if files else text)


@cache
def course() -> dict[str, Path]:
    """The lessons that come with the app, by name and in order."""
    paths = sorted((resources.ROOT / "lessons").glob(f"*{SUFFIX}"))
    return {path.stem.partition("-")[2]: path for path in paths}


def load_lesson(path: Path) -> Lesson:
    if is_archive(path):
        return carried.unpacked(path, parse_lesson)
    return parse_lesson(read_toml(path), path.absolute().parent)


@cache
def shipped_lesson(name: str) -> Lesson:
    return load_lesson(course()[name])
