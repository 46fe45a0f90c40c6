"""The settings of a step that differ from student to student, each within a range."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from compute.core.errors import Refusal, suggestion
from compute.core.i18n import _
from compute.core.scene import Scene, Settings

MAX_RANGES = 20


def dotted_keys(table: Any) -> Any:
    """TOML reads `racers.0.lr = …` as tables within tables, unless the key is in quotes."""
    if not isinstance(table, dict):
        return table
    flat: dict[str, Any] = {}
    for key, value in table.items():
        if isinstance(value, dict) and value:
            flat |= dotted_keys({f"{key}.{inner}": each for inner, each in value.items()})
        else:
            path, settings, name = key.partition(".settings.")  # Case matters in a typed rule's names.
            flat[path.lower() + settings + name] = value
    return flat


Ranges = Annotated[dict[str, tuple[float, float]], Field(max_length=MAX_RANGES), BeforeValidator(dotted_keys)]


def numbers_in(value: Any, key: str = "") -> Iterator[tuple[str, int | float]]:
    """Every setting that is a number, by dotted key."""
    if isinstance(value, Settings | dict):
        for name, inner in dict(value).items():
            if name != "format":
                yield from numbers_in(inner, f"{key}{name}.")
    elif isinstance(value, tuple):
        for index, inner in enumerate(value):
            yield from numbers_in(inner, f"{key}{index}.")
    elif isinstance(value, int | float) and not isinstance(value, bool):
        yield key[:-1], value


def is_whole(scene: Scene, key: str) -> bool:
    """A default such as 0 may stand for a fraction, which shows only once it has been validated."""
    if not isinstance(scene.get(key), int):
        return False
    parts = key.split(".")
    holders = (
        (scene.get(".".join(parts[:cut])) if cut else scene, cut) for cut in reversed(range(len(parts)))
    )
    table, cut = next(each for each in holders if isinstance(each[0], Settings))
    return isinstance(table.parse(dict(table)).get(".".join(parts[cut:])), int)


def check_ranges(ranges: Mapping[str, tuple[float, float]], scene: Scene) -> None:
    numbers = dict(numbers_in(scene)) if ranges else {}
    for key, (low, high) in ranges.items():
        place = f"vary.{key}"
        if key not in numbers:
            message = _("The step's scene has no number with this name.")
            raise Refusal(f"{message} {suggestion(key, list(numbers)[:40])}", place)
        if not low < high:
            raise Refusal(_("The first end of a range must be below the second."), place)
        whole = is_whole(scene, key)
        if whole and not (low.is_integer() and high.is_integer()):
            raise Refusal(_("This setting is a whole number, so the ends of its range must be too."), place)
        for end in (low, high):
            try:
                scene.edit({key: int(end) if whole else end})
            except Refusal as refusal:
                raise Refusal(refusal.message, place) from None
