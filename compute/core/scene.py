"""What all scenes share: frozen, strictly validated settings that are edited by dotted key."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, Literal, Self, get_args, get_origin

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    SerializationInfo,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from compute.core.errors import Refusal, suggestion
from compute.core.files import backslash_advice
from compute.core.i18n import _
from compute.core.jobs import Job
from compute.core.validation import refusal_for

FORMAT = 1


def lowered(table: Mapping[str, Any]) -> dict[str, Any]:
    return {key.lower(): value for key, value in table.items()}


def unknown(name: str, choices: Iterable[str], key: str = "") -> Refusal:
    return Refusal(_("“{name}” is not known.").format(name=name[:100]) + " " + suggestion(name, choices), key)


def _frozen(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _frozen(item) for key, item in value.items()}
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value


def _resolved(path: Any, info: ValidationInfo) -> Any:
    if not isinstance(path, str | Path):
        return path
    if isinstance(path, str):
        path = path.replace("\\", "/")  # A scene may come from Windows.
    folder = (info.context or {}).get("folder")
    resolved = Path(os.path.normpath(Path(folder or Path.cwd(), path)))
    # Windows would log in to any host that a stranger's file names.
    share = PureWindowsPath(str(resolved)).drive
    if folder and share.startswith("\\\\") and share != PureWindowsPath(str(folder)).drive:
        message = _("{path} is on another computer. Keep the scene beside it, or give it a drive letter.")
        raise Refusal(message.format(path=path))
    if "\0" in str(resolved):
        raise Refusal(_("This is not a valid path."))
    # TOML reads "data\train.csv" with a tab in it.
    if isinstance(path, str) and set(path) & set("\b\t\n\f\r") and not os.path.exists(resolved):  # noqa: PTH110
        raise Refusal(backslash_advice())
    return resolved


def _relative(path: Path, info: SerializationInfo) -> str | Path:
    if not info.context:
        return path
    folder = info.context["folder"]
    return (Path(os.path.relpath(path, folder)) if path.drive == folder.drive else path).as_posix()


# Absolute in memory, and relative to the scene's file on disk.
ScenePath = Annotated[Path, BeforeValidator(_resolved), PlainSerializer(_relative, return_type=Any)]
Seed = Annotated[int, Field(ge=0, lt=2**63)]


class Settings(BaseModel):
    """A table of a scene. Use tuples for lists, and `Literal` for names, which may come in any case."""

    model_config = ConfigDict(frozen=True, strict=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        known = {}
        for key, value in table.items():
            if key.lower() not in cls.model_fields:
                advice = suggestion(key, cls.model_fields)
                raise Refusal(_("There is no such setting.") + " " + advice, key[:100])
            if key.lower() in known:
                raise Refusal(_("This setting is given twice."), key)
            known[key.lower()] = _frozen(value)
        return known

    @field_validator("*", mode="before")
    @classmethod
    def _as_people_type(cls, value: Any, info: ValidationInfo) -> Any:
        annotation = cls.model_fields[str(info.field_name)].annotation
        if annotation is int and isinstance(value, float) and value.is_integer():
            return int(value)  # steps = 1e5
        if get_origin(annotation) is Literal and isinstance(value, str):
            names = [str(name) for name in get_args(annotation)]
            if value.strip().lower() not in names:
                raise unknown(value, names)
            return value.strip().lower()
        return value

    @classmethod
    def parse(cls, table: Mapping[str, Any], folder: Path | None = None) -> Self:
        """Validate a table whose paths are relative to `folder`, or raise a `Refusal`."""
        try:
            return cls.model_validate(dict(table), context={"folder": folder} if folder else None)
        except ValidationError as error:
            raise refusal_for(error) from None

    def get(self, key: str) -> Any:
        """The setting at a dotted key such as "racers.0.lr"."""
        value: Any = self
        for part in key.split("."):
            if isinstance(value, tuple):
                value = value[int(part)]
            else:
                value = value[part] if isinstance(value, dict) else getattr(value, part)
        return value

    def kept_in_edits(self) -> dict[str, Any]:
        """The keys that an edit starts from."""
        return dict(self)

    def edit(self, changes: Mapping[str, Any], folder: Path | None = None) -> Self:
        """A validated copy with new values at these dotted keys."""
        table: Any = self
        for key, value in changes.items():
            table = _replaced(table, key.split("."), value)
        return _sharing(self.parse(dict(table), folder), self)


def _sharing(new: Any, old: Any) -> Any:
    """Validation copies every list, and each step of Undo would keep the copies."""
    if new is old or type(new) is not type(old):
        return new
    if isinstance(new, tuple):
        return old if new == old else (*map(_sharing, new, old), *new[len(old) :])
    if isinstance(new, Settings):
        vars(new).update({key: _sharing(value, vars(old)[key]) for key, value in vars(new).items()})
    elif isinstance(new, dict):
        return {key: _sharing(value, old.get(key)) for key, value in new.items()}
    return new


def _replaced(node: Any, parts: list[str], value: Any) -> Any:
    """Opens only the tables on the way, so that untouched ones are not validated again."""
    if not parts:
        return value
    if isinstance(node, tuple | list):
        items = list(node)
        items[int(parts[0])] = _replaced(items[int(parts[0])], parts[1:], value)
        return items
    table = node.kept_in_edits() if isinstance(node, Settings) else dict(node or {})
    table[parts[0]] = _replaced(table.get(parts[0]), parts[1:], value)
    return table


class ViewSettings(Settings):
    """What changes only the picture. A lab narrows `name` to its own views and adds its selections."""

    name: str = Field(default="", description="The named view on show.")
    frame: int | None = Field(default=None, ge=0, description="The frame on show; the view's own if absent.")
    panel: str = Field(default="", max_length=100, description="The panel that fills the stage, if any.")


class Scene(Settings):
    """Everything that sets up one lab. A lab narrows `lab` and `view`, and gives every key a default."""

    format: int = Field(default=FORMAT, ge=1, le=FORMAT, description="The version of the file format.")
    lab: str = Field(description="The lab that the scene sets up.")
    title: str = Field(default="", max_length=200, description="The scene's name in the list of presets.")
    note: str = Field(default="", max_length=2000, description="A sentence or two on what to look for.")
    view: ViewSettings = ViewSettings()

    def at(self, frame: int) -> Self:
        return self.model_copy(update={"view": self.view.edit({"frame": frame})})

    def check_run(self) -> None:
        """Refuse at once what `run` could not do. Such a scene still opens, so that it can be changed."""

    def jobs(self) -> dict[str, Job]:
        """The jobs that the view on show needs, by name, the most urgent first."""
        raise NotImplementedError
