"""The files and folders that settings name. They are found by their type, so that no key is forgotten."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from compute.core.scene import Settings


def _values(value: object) -> Iterator[object]:
    yield value
    inside = vars(value) if isinstance(value, Settings) else value
    for item in inside.values() if isinstance(inside, dict) else inside if isinstance(inside, tuple) else ():
        if not isinstance(item, int | float | str):
            yield from _values(item)


def named_paths(settings: Settings) -> dict[Path, Path | None]:
    """In order, each with the folder of the other class if it is a folder of pictures."""
    named: dict[Path, Path | None] = {}
    for value in _values(settings):
        match value:
            case Path():
                named.setdefault(value, None)
            case (Path() as first, Path() as second):
                for folder, other in ((first, second), (second, first)):
                    if named.get(folder) is None or folder.name == other.name:
                        named[folder] = other
    return named


def with_paths(value: Any, new: Mapping[Path, Path]) -> Any:
    """A copy that names the new places instead."""
    if isinstance(value, Path):
        return new[value]
    if isinstance(value, Settings):
        return value.model_copy(update=with_paths(vars(value), new))
    if isinstance(value, dict):
        return {key: with_paths(item, new) for key, item in value.items()}
    return tuple(with_paths(item, new) for item in value) if isinstance(value, tuple) else value
